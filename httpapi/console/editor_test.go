//go:build unix

package console_test

import (
	"reflect"
	"regexp"
	"testing"

	"example.com/numero/api"
)

func testCreate(t *testing.T, env *environment) {
	tab := env.signInAs("ann", api.RoleManage)
	tab.waitForText(".empty", "No sequences yet")
	tab.saveScreenshot("no-sequences")
	tab.click("New sequence")
	tab.click("Monthly invoices")
	tab.waitForText(".preview", "INV", "-0001", "-0003", "Every month", "Next period")

	tab.typeInto("name", "Crédit notes")
	tab.typeInto("format", "CN-")
	tab.waitForText(".field:has([name=format]) .form-error", "not valid")
	tab.click("Year")
	tab.click("Variable")
	tab.waitForText("[name=format]", "CN-{yyyy}{$name}")
	tab.typeInto("format", "CN-{$shop}-")
	tab.click("Counter")
	tab.typeInto("vars.shop", "OSLO")
	tab.waitForText(".preview", "CN-OSLO-0001", "Never")

	tab.saveScreenshot("variables")
	tab.click("Cancel")
	tab.waitForText("h2", "Leave without saving?")
	tab.click("Cancel")
	tab.click("Create")
	tab.waitForText("h1", "Crédit notes")
	if actual := env.getSequence("credit-notes"); actual.Format != "CN-{$shop}-{seq:4}" || actual.Used {
		t.Errorf("saved %+v", actual)
	}
}

func testFormatTools(t *testing.T, env *environment) {
	tab := env.signInAs("ann", api.RoleManage)
	tab.openPage("new")
	tab.typeInto("start", "500")
	tab.click("Random code")
	tab.click("For each customer")
	tab.waitForText(".preview li", "-500")
	tab.typeInto("width", "7")
	tab.waitForText("[name=format]", "{$customer}-{yyyy}-{seq:7}")

	// The variable is renamed by deleting its name and typing another.
	tab.typeInto("rule.customer.length", "2")
	tab.waitForScript[bool]("select the name", `() => {
		const [format] = findVisible("[name=format]");
		format.focus();
		return !format.setSelectionRange(2, 10);
	}`)
	tab.pressKeys("\bclient")
	tab.waitForText("[name='rule.client.per']:checked")
	tab.waitForText("[name='rule.client.length']", "2")

	tab.click("Fiscal year")
	tab.waitForText("h2", "Fiscal year")
	tab.click("Cancel")
	tab.typeInto("format", "单-｛seq：4｝")
	tab.waitForText(".notice", "full-width", "单-{seq:4}")
	tab.typeInto("format", "INV/2026-27/00001")
	tab.waitForText(".notice", "looks like a number", "INV/{fy}-{fyend:2}/{seq:5}")
	tab.saveScreenshot("sample-number")
	tab.click("Use this format")
	tab.setValue("month", "4")
	tab.click("Done")
	tab.waitForText(".preview", "INV/", "/00500", "-04-01")

	tab.typeInto("timezone", "Beijing")
	tab.waitForScript[bool]("suggest zones", `() => ["Kolkata", "Beijing"].every((city) => [...document.activeElement.list.options].some(({ value, label }) => (value + label).includes(city)))`)
	tab.typeInto("key", "bills")
	tab.waitForText("[name=timezone]", "Asia/Shanghai")
	tab.typeInto("timezone", "kolkata\r")
	tab.waitForToast("Sequence created")
	saved := env.getSequence("bills")
	assertEqual(t, "timezone", saved.Timezone, "Asia/Kolkata")
	assertEqual(t, "fiscal_start_month", *saved.FiscalStartMonth, 4)

	for sample, expectedFormat := range map[string]string{
		"ORD-20240315-000001": "ORD-{yyyyMMdd}-{seq:6}", "24-25/0001": "{fy:2}-{fyend:2}/{seq:4}", "PO2026000123": "PO{yyyy}{seq:6}",
		"001/INV/2026": "{seq:3}/INV/{yyyy}", "２０２６年０３月-００１": "{yyyy}年{MM}月-{seq:3}", "INV-1234": "INV-{seq:4}", "{A}-7": "{{A}}-{seq}",
	} {
		format := tab.waitForScript[string]("infer a format", `async (sample) =>
			(await import(new URL("editor/infer-format.js", document.querySelector("script").src))).inferFormat(sample)`, sample)
		assertEqual(t, "format of "+sample, format, expectedFormat)
	}
}

func testSharedFormatOrKey(t *testing.T, env *environment) {
	env.defineSequence("invoice", api.Definition{Format: "INV-{seq:4}", Name: "Invoices"})
	env.defineSequence("retired", api.Definition{Format: "OLD-{seq:4}"})
	env.reserveNumber("invoice")
	env.reserveNumber("retired")
	requireNoError(t, env.client.DeleteSequence(t.Context(), "retired", true))
	tab := env.signInAs("ann", api.RoleManage)
	tab.openPage("sequences/invoice")
	tab.click("Duplicate")
	tab.waitForText(".preview .notice", "Another sequence can print INV-0001 too", "Invoices", "issued")
	tab.waitForCount(".verdict.good", 0)
	tab.saveScreenshot("shared-format")

	tab.typeInto("key", "invoice\r")
	tab.waitForText(".field:has([name=key]) .form-error", "Another sequence has the key invoice")
	assertEqual(t, "revision", env.getSequence("invoice").Revision, 1)
	tab.typeInto("key", "retired")
	tab.waitForText(".preview .notice", "A deleted sequence had the key retired", "OLD-{seq:4}")

	tab.typeInto("key", "credit")
	tab.waitForCount(".preview .notice", 1)
	tab.click("Share a namespace")
	tab.typeInto("namespace", "finance\r")
	tab.waitForText(".field:has([name=namespace]) .form-error", "same number twice")
	assertEqual(t, "namespace", env.getSequence("invoice").Namespace, "finance")
	tab.typeInto("format", "CN-{seq:4}")
	tab.waitForText(".verdict.good")
}

func testTranslatedErrors(t *testing.T, env *environment) {
	env.defineSequence("order", api.Definition{Format: "O-{seq}", Max: new(api.Value(1))})
	tab := env.signInAs("ann", api.RoleManage)
	latinWord := regexp.MustCompile(`[a-z_]{3,}`)
	formatToken := regexp.MustCompile(`\{[^{}]*\}|order`)
	assertTranslated := func(selector string) {
		t.Helper()
		text := tab.readText(selector)
		if latinWord.MatchString(formatToken.ReplaceAllString(text, "")) {
			t.Errorf("the error has English text or an API name: %s", text)
		}
	}
	for _, language := range []string{"zh", "ru"} {
		tab.setLanguage(language)
		tab.openPage("sequences/order")
		tab.typeInto("count", "2\r")
		assertTranslated(".form-error")
		tab.openPage("new")
		tab.typeInto("start", "10")
		tab.typeInto("max", "5")
		assertTranslated(".field:has([name=max]) .form-error")
		tab.typeInto("max", "500")
		tab.typeInto("format", "D{MMdd}-{seq:3}")
		tab.setValue("reset", "daily")
		assertTranslated(".form-error:has(.collision)")
		tab.saveScreenshot("collision-" + language)
		tab.setValue("reset", "auto")
		tab.typeInto("key", "saved-"+language+"\r")
		tab.waitForText(".tiles")
	}
}

func testRecipes(t *testing.T, env *environment) {
	tab := env.signInAs("ann", api.RoleManage)
	tab.openPage("new")
	titles := tab.waitForScript[[]string]("recipes", `() => findVisible(".recipes button").map((title) => title.innerText)`)
	if len(titles) == 0 {
		t.Fatal("there are no recipes")
	}
	for _, title := range titles {
		tab.click(title)
		// The dates differ, so only the shape is compared.
		tab.waitForScript[bool](title, `() => {
			const shape = (selector) => findVisible(selector)[0]?.innerText.replace(/[0-9A-Z]/g, "x");
			return findVisible(".verdict.good").length > 0 && shape(".preview li") === shape(".recipes [aria-pressed=true] .mono");
		}`)
	}
}

func testCollision(t *testing.T, env *environment) {
	tab := env.signInAs("ann", api.RoleManage)
	tab.openPage("new")
	tab.typeInto("key", "daily")
	tab.typeInto("format", "D{MMdd}-{seq:3}")
	tab.setValue("reset", "daily")
	tab.waitForText(".field:has([name=reset]) .form-error", "same number twice")
	tab.waitForText(".field:has([aria-invalid]) .collision > .mono", "D", "-001")
	tab.waitForCount(".collision li", 2)
	tab.saveScreenshot("collision")
	tab.click("Go to “Start over”")
	tab.waitForText(":focus[name=reset]")
	tab.click("Create")
	tab.waitForText(":focus[name=reset]")
	if _, err := env.client.Sequence(t.Context(), "daily"); err == nil {
		t.Error("an unsafe definition was saved")
	}
	tab.typeInto("format", "D{yyMMdd}-{seq:3}")
	tab.waitForText(".verdict.good")
	tab.waitForCount(".form-error, [aria-invalid]", 0)
}

func testTwoEditors(t *testing.T, env *environment) {
	definition := api.Definition{Format: "{$shop}-{$till}-{seq:4}"}
	env.defineSequence("order", definition)
	tab := env.signInAs("bob", api.RoleManage)
	tab.openPage("sequences/order/edit")
	tab.typeInto("rule.shop.length", "3")
	tab.typeInto("name", "Orders")

	// The other editor renames the variable whose rule is being set, and sets a rule on the other one.
	definition = api.Definition{Format: "{$store}-{$till}-{seq:4}", Name: "Sales", Vars: map[string]api.VarRule{"till": {Charset: "digits"}}}
	env.defineSequence("order", definition)
	tab.click("Save")
	tab.waitForText("form", "Someone else changed this first", "{$store}", "You both changed these")
	assertEqual(t, "revision after the conflict", env.getSequence("order").Revision, 2)
	tab.saveScreenshot("two-editors")
	tab.click("Review")
	tab.click("Save")
	tab.click("Revisions")
	tab.waitForText("tbody tr:first-child", "bob", "Sales", "Orders", "Exact length: 3")
	merged := env.getSequence("order")
	assertEqual(t, "format", merged.Format, definition.Format)
	assertEqual(t, "length of store", merged.Vars["store"].Length, 3)
	assertEqual(t, "charset of till", merged.Vars["till"].Charset, "digits")

	// A rule on a variable that the other editor removed is reported as dropped.
	tab.click("Edit")
	tab.typeInto("rule.till.length", "2")
	env.defineSequence("order", api.Definition{Format: "{$store}-{seq:4}"})
	tab.click("Save")
	tab.waitForText(".notice", "were dropped", "$till: Exact length")
}

func testEditKeepsEverySetting(t *testing.T, env *environment) {
	tab := env.signInAs("ann", api.RoleManage)
	for key, definition := range map[string]api.Definition{
		"full": {
			Format: " {$z}/{$a}/{yyyyMMdd}/{seq:5:custom}", Alphabet: "0123456789XY", Description: "two\nlines", Category: "Sales",
			Reset: "weekly", Timezone: "Asia/Jakarta", DayStart: "04:00", WeekStart: "sunday", FiscalStartMonth: new(4), FiscalStartDay: new(6),
			Start: new(api.Value(0)), Step: new(api.Value(3)), Max: new(api.Value(99999)), Overflow: "extend",
			Scoped: true, NewScopes: "refuse", ExactScopes: true, Per: []string{"z", "a"}, Namespace: "docs", MaxLength: new(40),
			FutureDays: new(0), PastDays: new(0), Chronological: true, Enabled: new(false), Ledger: new(false), Retention: "90d",
			Vars: map[string]api.VarRule{"a": {Length: 2, Charset: "upper_alnum"}, "z": {Values: []string{"north", "south, east"}}},
		},
		"ranged": {Format: "{range}-{seq}", Ranges: true, Vars: map[string]api.VarRule{"range": {MaxLength: 4, Charset: "lower"}}},
	} {
		env.defineSequence(key, definition)
		expected := env.getSequence(key).Definition
		expected.Name = "Renamed"
		tab.openPage("sequences/" + key + "/edit")
		tab.waitForText(".verdict.good")
		tab.typeInto("name", "Renamed\r")
		tab.waitForToast("Sequence saved")
		if actual := env.getSequence(key).Definition; !reflect.DeepEqual(actual, expected) {
			t.Errorf("actual %+v\nexpected %+v", actual, expected)
		}
	}
}
