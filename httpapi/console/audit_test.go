//go:build unix

package console_test

import (
	"os"
	"strings"
	"testing"

	"example.com/numero/api"
	"example.com/numero/client"
)

func testReportAndAuditExport(t *testing.T, env *environment) {
	env.defineSequence("bill", api.Definition{Format: "B{yyyy}-{seq:3}"})
	env.reserveNumber("bill", client.Date("2023-12-31"))
	requireValue(env.client.ReserveN(t.Context(), "bill", 5, client.Date("2024-03-15")))(t)
	requireValue(env.client.Void(t.Context(), "bill", api.VoidRequest{Number: "B2024-002", Reason: "misprint"}))(t)
	tab := env.signInAs("auditor", api.RoleRead)
	tab.openPage("sequences/bill/report")
	tab.waitForText("tbody tr:only-child", "2024", "B2024-001", "B2024-005", "voided: 1")
	assertEqual(t, "issued count", tab.readText("td.number"), "4")

	tab.click("Audit export")
	publicKey := tab.readText(".secret")
	tab.saveScreenshot("audit-export")
	export := tab.downloadFile("Download", "bill-audit-2024.zip")
	if output, err := env.cluster.NewCommand(t.Context(), "audit", "verify", export, "--public-key", publicKey).CombinedOutput(); err != nil {
		t.Errorf("audit verify: %v\n%s", err, output)
	}

	tab.typeInto("period", "2023")
	tab.waitForText("tbody tr:only-child", "B2023-001")
	csv := string(requireValue(os.ReadFile(tab.downloadFile("Download CSV", "bill-report.csv")))(t))
	if !strings.Contains(csv, "B2023-001") || strings.Contains(csv, "B2024") {
		t.Errorf("expected the report of 2023 alone, actual %q", csv)
	}
	tab.openPage("sequences/bill/ledger?period=2023-12")
	tab.waitForText("tbody tr:only-child", "B2023-001", "2023-12-31")
}

func testAuditLogAndScopeBoundToken(t *testing.T, env *environment) {
	env.defineSequence("rent", api.Definition{Format: "R-{seq}", Scoped: true})
	const leavingScope = "a/b 100%"
	for _, scope := range []string{"acme", "globex", leavingScope} {
		env.reserveNumber("rent", client.Scope(scope))
	}
	tab := env.signInAs("ann", api.RoleAdmin)
	tab.openPage("sequences/rent/scopes?q=100")
	tab.waitForScript[bool]("click the row's Delete", `() => findVisible("tbody button").slice(1).some((button) => !button.click())`)
	tab.typeInto("confirmation", leavingScope+"\r")
	tab.waitForToast("Scope deleted")
	assertEqual(t, "scope count", len(env.listScopes("rent")), 2)

	tab.click("Tokens")
	tab.click("New token")
	tab.typeInto("scopes", "acme")
	tab.typeInto("name", "acme-app\r")
	secret := tab.readText(".secret")
	tab.click("Done")
	tab.waitForText("tbody tr", "acme-app", "Scopes acme")
	tab.click("Audit log")
	tab.waitForText("tbody tr:first-child", "Token created", "acme-app", "ann")
	tab.setValue("action", "scope.delete")
	tab.waitForText("tbody tr:only-child", "Scope deleted", "rent", "console")

	tab.click("Sign out")
	tab.signIn(secret)
	for _, name := range []string{"scopes", "counters", "ledger", "report"} {
		tab.openPage("sequences/rent/" + name)
		tab.waitForText("tbody tr:only-child", "acme")
	}
	tab.openPage("sequences/rent")
	tab.waitForText("pre", `"scope":"acme"`)
	tab.waitForCount(".notice.bad", 0)
}
