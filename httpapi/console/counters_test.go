//go:build unix

package console_test

import (
	"fmt"
	"os"
	"strings"
	"testing"

	"example.com/numero/api"
	"example.com/numero/client"
)

func testCounters(t *testing.T, env *environment) {
	env.defineSequence("bill", api.Definition{Format: "B{yyyy}-{seq:4}", Scoped: true})
	reserveIn2024 := func() string { return env.reserveNumber("bill", client.Scope("acme"), client.Date("2024-03-15")) }
	env.reserveNumber("bill", client.Scope("acme"), client.Date("2023-03-15"))
	reserveIn2024()
	tab := env.signInAs("ann", api.RoleManage)
	tab.openPage("sequences/bill/counters")
	tab.click("Advance")
	tab.typeInto("last", "1\r")
	tab.waitForText(".notice", "Nothing changes")

	// The counter passes the value between the dry run and the confirmation.
	tab.typeInto("last", "2\r")
	tab.waitForText(".notice", "cannot be undone")
	assertEqual(t, "number after a dry run", reserveIn2024(), "B2024-0002")
	tab.click("Advance")
	tab.waitForText(".notice", "Nothing changes")

	tab.typeInto("last", "4999\r")
	tab.waitForText(".notice", "cannot be undone", "4999")
	tab.saveScreenshot("advance")
	tab.click("Advance")
	tab.waitForToast("Counter advanced to 4999")
	tab.waitForText("tbody tr:first-child", "acme", "2024", "4999")
	assertEqual(t, "document dates", tab.readText("tbody tr:first-child td:nth-child(5)"), "2024-03-15")

	tab.click("Claim a number")
	tab.typeInto("scope", "acme")
	tab.typeInto("number", "B2024-5000\r")
	tab.waitForToast("Number claimed")
	assertEqual(t, "number after the claim", reserveIn2024(), "B2024-5001")
	tab.click("Gaps")
	tab.waitForText("tbody tr", "3", "4999", "counter advanced", "ann")
	csv := string(requireValue(os.ReadFile(tab.downloadFile("Download CSV", "bill-gaps.csv")))(t))
	if !strings.HasPrefix(csv, byteOrderMark+"scope,") || !strings.Contains(csv, "acme,,2024,3,4999,advance,") {
		t.Errorf("expected a byte order mark and the gap from 3 to 4999, actual %q", csv)
	}

	tab.click("Disable")
	tab.waitForText("h2", "Disable bill?")
	tab.click("Disable")
	tab.waitForText(".subtitle", "disabled")
	assertEqual(t, "enabled", *env.getSequence("bill").Enabled, false)
	tab.click("Delete")
	tab.typeInto("confirmation", "bill\r")
	tab.waitForText(".empty", "No sequences yet")
}

func testUnknownScopes(t *testing.T, env *environment) {
	env.defineSequence("bill", api.Definition{Format: "B-{seq:4}", Scoped: true})
	env.reserveNumber("bill", client.Scope("globex"))
	tab := env.signInAs("ann", api.RoleManage)
	tab.openPage("sequences/bill/counters")
	for _, dialog := range []struct{ button, field, value string }{
		{"Close periods", "through", "2020-12-31"}, {"Advance a counter", "last", "50"}, {"Claim a number", "number", "B-0090"},
	} {
		tab.click(dialog.button)
		tab.setValue(dialog.field, dialog.value)
		tab.typeInto("scope", "Globex\r")
		tab.waitForText(".form-error", "There is no scope Globex", "globex")
		tab.saveScreenshot("unknown-scope")
		tab.click("globex")
		tab.waitForText("[name=scope]", "globex")
		tab.click("Cancel")
	}
	assertEqual(t, "scope count", len(env.listScopes("bill")), 1)

	tab.click("Claim a number")
	tab.typeInto("number", "B-0090")
	tab.typeInto("scope", "initech\r")
	tab.click("Create it as a new scope")
	tab.click("Claim")
	tab.waitForToast("Number claimed")
	assertEqual(t, "scope count", len(env.listScopes("bill")), 2)

	requireValue(env.client.PutScope(t.Context(), "bill", api.ScopeRequest{Scope: "globex", Enabled: new(false)}))(t)
	tab.click("Scopes")
	tab.click("Register a scope")
	tab.typeInto("scope", "globex\r")
	tab.waitForText(".form-error", "exists and is disabled")
	assertEqual(t, "globex is enabled", env.listScopes("bill")[0].Enabled, false)
	tab.typeInto("scope", "INITECH\r")
	tab.waitForText(".form-error", "initech")
	tab.click("It is a different scope")
	tab.click("Register")
	tab.waitForToast("INITECH is registered")
	tab.click("Enable")
	tab.waitForToast("globex is enabled")
}

func testClosePeriods(t *testing.T, env *environment) {
	env.defineSequence("bill", api.Definition{Format: "B{yyyyMM}-{seq:4}"})
	requireValue(env.client.ClosePeriods(t.Context(), "bill", api.CloseRequest{Through: "2024-06-30"}))(t)
	tab := env.signInAs("ann", api.RoleManage)
	tab.openPage("sequences/bill/counters")
	tab.click("Close periods")
	tab.waitForText(".facts", "2024-06-30")
	for _, effect := range [][2]string{
		{"2024-06-30", "Nothing changes"}, {"2999-12-31", "every reserve will be refused"}, {"2024-03-31", "reopens every date after 2024-03-31"},
	} {
		tab.setValue("through", effect[0])
		tab.click("Close periods")
		tab.waitForText(".notice", effect[1])
	}
	tab.saveScreenshot("reopen")
	assertEqual(t, "closed_through before the confirmation", env.getSequence("bill").ClosedThrough, "2024-06-30")
	tab.click("Close periods")
	tab.waitForToast("Reopened after 2024-03-31")
	assertEqual(t, "closed_through", env.getSequence("bill").ClosedThrough, "2024-03-31")

	tab.click("Overview")
	tab.setValue("date", "2024-02-01")
	tab.click("Reserve for real")
	tab.waitForText(".notice", "expected to be refused")
	tab.click("Reserve")
	tab.waitForText(".form-error", "The period is closed")
	tab.click("Cancel")
	tab.click("Refusals")
	tab.waitForText("tbody tr", "The period is closed", "ann", "console")

	env.defineSequence("rent", api.Definition{Format: "R{yyyyMM}-{seq:4}", Scoped: true})
	env.reserveNumber("rent", client.Scope("acme"))
	requireValue(env.client.ClosePeriods(t.Context(), "rent", api.CloseRequest{Through: "2024-12-31", Scope: "acme"}))(t)
	tab.openPage("sequences/rent/counters")
	tab.click("Close periods")
	tab.setValue("through", "2024-03-31")
	for _, noticeText := range []string{"This closes", "some scope is closed through a later date", "This closes"} {
		tab.click("Close periods")
		tab.waitForText(".notice", noticeText)
	}
	tab.click("Close periods")
	tab.waitForToast("Closed through 2024-03-31")
	assertEqual(t, "closed_through of acme", env.listScopes("rent")[0].ClosedThrough, "2024-12-31")
}

// reserveInScopes creates the scopes branch-000000, branch-000001 and so on, with one number each.
func (env *environment) reserveInScopes(key string, scopeCount int) {
	for first := 0; first < scopeCount; first += api.MaxItems {
		var request api.ItemsRequest
		for index := first; index < min(first+api.MaxItems, scopeCount); index++ {
			request.Items = append(request.Items, api.Item{Sequence: key, Draw: api.Draw{Scope: fmt.Sprintf("branch-%06d", index)}})
		}
		requireValue(env.client.ReserveAll(env.t.Context(), request))(env.t)
	}
}

func testLongLists(_ *testing.T, env *environment) {
	env.defineSequence("rent", api.Definition{Format: "R-{seq}", Scoped: true})
	env.reserveInScopes("rent", 300)
	env.createToken("zeta", api.RoleRead)
	tab := env.signInAs("ann", api.RoleAdmin)
	tab.openPage("sequences/rent/scopes")
	tab.waitForText("tbody tr:first-child", "branch-000000")
	tab.typeInto("q", "BRANCH 0001")
	tab.setValue("order", "desc")
	tab.waitForText("tbody tr:first-child", "branch-000199")
	tab.click("Next")
	tab.click("branch-000149")
	tab.waitForText("th", "Last value")
	tab.waitForCount("tbody tr", 1)
	tab.goBack()
	tab.waitForText("tbody tr:first-child", "branch-000149")
	tab.waitForText("[name=q]", "BRANCH 0001")
	tab.click("Previous")
	tab.waitForText("tbody tr:first-child", "branch-000199")

	tab.click("Counters")
	tab.waitForText("tbody tr:first-child", "branch-000000")
	tab.typeInto("q", "0277")
	tab.waitForText("tbody tr:only-child", "branch-000277")
	tab.click("Tokens")
	tab.waitForText("tbody tr:first-child", "ann")
	tab.typeInto("q", "ZET")
	tab.waitForText("tbody tr:only-child", "zeta")
}
