//go:build unix

package console_test

import (
	"regexp"
	"strings"
	"testing"

	"example.com/numero/api"
	"example.com/numero/client"
)

func testRanges(t *testing.T, env *environment) {
	tab := env.signInAs("ann", api.RoleManage)
	tab.openPage("new")
	tab.typeInto("format", "{seq:3}/")
	tab.click("More parts")
	tab.click("Range label")
	tab.typeInto("rule.range.length", "2")
	tab.waitForText(".preview li", "001/")
	tab.saveScreenshot("more-parts")
	tab.typeInto("key", "granted\r")
	tab.waitForText(".empty", "No ranges yet")
	assertEqual(t, "length of the label", env.getSequence("granted").Vars["range"].Length, 2)

	tab.click("Add a range")
	tab.typeInto("first", "500")
	tab.typeInto("last", "599")
	tab.typeInto("label", "TOO-LONG\r")
	tab.waitForText(".field:has([name=label]) .form-error")
	tab.typeInto("label", "AB\r")
	tab.waitForText("tbody tr", "500", "599", "AB", "active", "100")
	assertEqual(t, "number", env.reserveNumber("granted"), "500/AB")
	tab.click("Counters")
	tab.waitForText("tbody tr", "500", "599")
}

func testRestart(t *testing.T, env *environment) {
	env.defineSequence("order", api.Definition{Format: "A-{seq:3}"})
	env.reserveNumber("order")
	tab := env.signInAs("ann", api.RoleManage)
	tab.openPage("sequences/order/edit")
	tab.waitForText("[name=scoped]:disabled")
	tab.click("Restart the counters")
	tab.waitForText(".form-error .collision", "A-")
	tab.typeInto("format", "B-{$shop}-{seq:3}")
	tab.click("Count separately for each value")
	tab.typeInto("rule.shop.values", "OSLO\nBERGEN")
	tab.waitForText(".preview li", "B-OSLO-001")
	tab.click("Save")
	tab.waitForToast("Sequence saved")
	assertEqual(t, "number", env.reserveNumber("order", client.Var("shop", "BERGEN")), "B-BERGEN-001")
	tab.click("Counters")
	tab.waitForCount("tbody tr", 2)
	tab.waitForCount("tbody .badge", 1)

	// A save that leaves the counter above the maximum says so.
	requireValue(env.client.ReserveN(t.Context(), "order", 5, client.Var("shop", "OSLO")))(t)
	tab.click("Edit")
	tab.typeInto("max", "3\r")
	tab.waitForToast("Warning")
}

// testEveryToken saves nothing. It checks that the server knows the token of each button.
func testEveryToken(t *testing.T, env *environment) {
	tab := env.signInAs("ann", api.RoleManage)
	tab.openPage("new")
	tab.click("More parts")
	tokens := tab.waitForScript[[]string]("list tokens", `() => findVisible(".token-groups button").map((button) => button.title)`)
	if len(tokens) == 0 {
		t.Fatal("there are no token buttons")
	}
	for _, token := range tokens {
		definition := api.Definition{Format: "123-" + token + "-{seq:4}", Reset: "never", Ranges: token == "{range}"}
		if bodyToken.MatchString(token) {
			definition.Format = token
		}
		if strings.Contains(token, "custom") {
			definition.Alphabet = "XYZ"
		}
		if _, err := env.client.PutSequence(t.Context(), "tokens", definition, client.DryRun()); err != nil {
			t.Errorf("%s: %v", token, err)
		}
	}
}

var bodyToken = regexp.MustCompile(`^\{(seq|random|uuid)`)
