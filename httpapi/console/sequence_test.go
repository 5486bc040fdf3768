//go:build unix

package console_test

import (
	"fmt"
	"net/url"
	"os"
	"strings"
	"testing"

	"github.com/chromedp/chromedp"

	"example.com/numero/api"
	"example.com/numero/client"
)

func testReserves(t *testing.T, env *environment) {
	env.defineSequence("order", api.Definition{Format: "O-{seq:2}", Max: new(api.Value(10))})
	tab := env.signInAs("ann", api.RoleReserve)
	tab.openPage("sequences/order")
	tab.typeInto("count", "2")
	tab.click("Simulate")
	tab.waitForText(".reserve-result", "simulated", "O-01", "O-02")
	tab.click("Reserve for real")
	tab.waitForText("form", "Reserve for real?", "O-01")
	tab.click("Cancel")
	if env.getSequence("order").Used {
		t.Fatal("a simulated or cancelled reserve took a number")
	}

	tab.click("Reserve for real")
	tab.waitForText("h2", "Reserve for real?")
	tab.click("Reserve")
	tab.waitForText(".reserve-result", "issued", "O-01", "O-02")
	tab.waitForText(".tiles", "O-03", "20%")
	tab.waitForText(".chart", "In all: 2")
	tab.typeInto("count", "9")
	tab.click("Simulate")
	tab.waitForText(".form-error", "No numbers are left")
	tab.click("Ledger")
	tab.waitForText("tbody tr", "O-01", "O-02", "ann", "console")
}

func testHugeValues(t *testing.T, env *environment) {
	tab := env.signInAs("ann", api.RoleManage)
	tab.openPage("new")
	tab.typeInto("key", "huge")
	tab.typeInto("format", "H{seq}")
	tab.typeInto("start", "9007199254740993")
	tab.waitForText(".preview", "H9007199254740993", "H9007199254740995")
	tab.click("Create")
	tab.waitForText(".facts", "9007199254740993")
	if actual := env.reserveNumber("huge"); actual != "H9007199254740993" {
		t.Errorf("reserved %s", actual)
	}
	tab.click("Counters")
	tab.waitForText("tbody tr", "9007199254740993")
}

const byteOrderMark = "\uFEFF"

func testLedger(t *testing.T, env *environment) {
	env.defineSequence("order", api.Definition{Format: "O-{seq:2}"})
	var request api.ItemsRequest
	for i := range 60 {
		reserve := api.Draw{Date: "2024-03-15", Reference: fmt.Sprint("doc-", i+1), Actor: []string{"odd", "even"}[i%2]}
		request.Items = append(request.Items, api.Item{Sequence: "order", Draw: reserve})
	}
	requireValue(env.client.ReserveAll(t.Context(), request))(t)

	tab := env.signInAs("ann", api.RoleRead)
	tab.openPage("sequences/order/ledger")
	tab.waitForText("tbody tr:first-child", "O-60", "doc-60", "2024-03-15")
	tab.click("Next")
	tab.waitForText("tbody tr:first-child", "O-10")
	tab.waitForCount("tbody tr", 10)
	tab.typeInto("actor", "odd")
	tab.waitForText("tbody tr:first-child", "O-59")
	tab.waitForCount("tbody tr", 30)
	tab.runActions(chromedp.Reload())
	tab.waitForText("tbody tr:first-child", "O-59")

	csv := string(requireValue(os.ReadFile(tab.downloadFile("Download CSV", "order-ledger.csv")))(t))
	if !strings.HasPrefix(csv, byteOrderMark+"time,") || strings.Count(csv, "\n") != 31 || !strings.Contains(csv, "O-01") || strings.Contains(csv, "O-02") {
		t.Errorf("expected a byte order mark, a header and the 30 odd numbers, actual\n%s", csv)
	}
	tab.openPage("sequences/order/ledger?from=2020-01-01&to=2020-01-02")
	tab.waitForText(".empty", "Nothing matches")
}

func testLookup(t *testing.T, env *environment) {
	env.defineSequence("order", api.Definition{Format: "ORD-{seq:4}"})
	env.defineSequence("rent", api.Definition{Format: "№+{seq:4}", Scoped: true})
	env.reserveNumber("order")
	number := env.reserveNumber("rent", client.Scope("acme"), client.Actor("maria"), client.Reference("lease-7"))
	tab := env.signInAs("ann", api.RoleReserve)
	tab.click("Find a number")
	tab.typeInto("number", "ord\u2011 00\u200b01.\r")
	tab.waitForText(".explanation", "Near match", "ORD-0001", "issued")
	tab.saveScreenshot("near-match")
	tab.click("Void")
	requireValue(env.client.Void(t.Context(), "order", api.VoidRequest{Number: "ORD-0001", Reason: "first reason"}))(t)
	tab.typeInto("reason", "second reason\r")
	tab.waitForToast("It was voided already")
	tab.waitForText(".explanation", "voided", "first reason")

	tab.typeInto("scope", "Acme")
	tab.typeInto("number", " "+number+" \r")
	tab.waitForText(".explanation", "unknown scope", "There is no scope Acme")
	tab.click("acme")
	tab.waitForText(".explanation", number, "issued", "rent", "acme", "maria", "lease-7")
	tab.click("Void")
	tab.waitForText(".facts", "rent", "acme")
	tab.typeInto("reason", "   \r")
	tab.waitForText("[name=reason]:invalid")
	tab.typeInto("reason", "torn up\r")
	tab.waitForText(".explanation", "voided", "torn up")
	tab.typeInto("number", "ORD-0007\r")
	tab.waitForText(".explanation", "order", "not issued")
	tab.typeInto("number", "X-1\r")
	tab.waitForText(".empty", "No sequence prints this number")
}

func testSequenceList(_ *testing.T, env *environment) {
	env.defineSequence("order", api.Definition{Format: "O-{seq}", Name: "Orders", Category: "Sales", Max: new(api.Value(4))})
	env.defineSequence("quote", api.Definition{Format: "Q-{seq}", Category: "Sales", Enabled: new(false)})
	env.defineSequence("pallet", api.Definition{Format: "P-{seq}", Category: "Stock"})
	env.reserveNumber("order")
	tab := env.signInAs("ann", api.RoleRead)
	tab.waitForText("tbody tr", "Orders", "O-2", "Sales", "25%", "enabled")
	tab.setValue("category", "Sales")
	tab.waitForCount("tbody tr", 2)
	tab.setValue("enabled", "false")
	tab.waitForCount("tbody tr", 1)
	tab.waitForText("tbody tr", "quote")

	tab.openPage("sequences")
	tab.pressKeys("/")
	tab.waitForText(":focus[name=q]")
	tab.typeInto("q", "o-2")
	tab.waitForText("tbody tr:only-child", "Orders")
	tab.typeInto("q", "stock PALL")
	tab.waitForText("tbody tr:only-child", "pallet")
	tab.pressKeys("\t\t\t\r")
	tab.waitForText("h1", "pallet")
	tab.waitForScript[bool]("click the back link", `() => !findVisible(".back")[0].click()`)
	tab.waitForText("[name=q]", "stock PALL")
}

func testTextStaysText(_ *testing.T, env *environment) {
	const markup = `<i id="x">&amp;</i>`
	env.defineSequence("odd", api.Definition{Format: markup + "{$v}-{seq}", Name: markup, Description: markup, Category: markup, Scoped: true})
	number := env.reserveNumber("odd", client.Scope(markup), client.Var("v", markup), client.Actor(markup), client.Source(markup), client.Reference(markup))
	tab := env.signInAs("ann", api.RoleManage)
	for path, selector := range map[string]string{
		"sequences":                                "tbody",
		"sequences/odd":                            ".description",
		"sequences/odd/counters":                   "tbody",
		"sequences/odd/scopes":                     "tbody",
		"sequences/odd/ledger":                     "tbody",
		"sequences/odd/revisions":                  "tbody",
		"sequences/odd/edit":                       ".preview",
		"lookup?number=" + url.QueryEscape(number): ".explanation",
	} {
		tab.openPage(path)
		tab.waitForText(selector, markup)
		tab.waitForCount("i", 0)
	}
}
