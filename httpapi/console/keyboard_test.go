//go:build unix

package console_test

import (
	"strings"
	"testing"

	"example.com/numero/api"
)

// tabTo presses Tab until the focused element's name, label or text starts with target.
func (tab *browserTab) tabTo(target string) {
	tab.t.Helper()
	const maxTabStops = 100
	tab.waitForText("main h1")
	for range maxTabStops {
		focused := tab.waitForScript[string]("read the focus", `() => document.activeElement.name || document.activeElement.matches("a, button") && document.activeElement.innerText || "-"`)
		if strings.HasPrefix(focused, target) {
			return
		}
		tab.pressKeys("\t")
	}
	tab.t.Fatalf("%q is not among %d tab stops", target, maxTabStops)
}

// testKeyboardOnly creates a sequence, reserves a number and voids it, with key events alone.
func testKeyboardOnly(t *testing.T, env *environment) {
	tab := env.signInAs("ann", api.RoleManage)
	tab.tabTo("New sequence")
	tab.pressKeys("\r")
	tab.waitForText(":focus", "New sequence")
	tab.waitForText(".editor")
	tab.tabTo("sample")
	tab.pressKeys("K-001\r")
	tab.waitForText(":focus[name=format]", "K-{seq:3}")
	tab.tabTo("name")
	tab.pressKeys("Keys\r")
	tab.waitForText("h1:focus", "Keys")

	tab.tabTo("Reserve for real")
	tab.pressKeys("\r")
	tab.waitForText(":focus", "Cancel")
	tab.pressKeys("\t\r")
	tab.waitForText(".reserve-result a", "K-001")
	tab.tabTo("K-001")
	tab.pressKeys("\r")
	tab.waitForText(":focus[name=number]", "K-001")
	tab.tabTo("Void")
	tab.pressKeys("\r")
	tab.waitForText(":focus[name=reason]")
	tab.pressKeys("typo\r")
	tab.waitForToast("Number voided")
	assertEqual(t, "status", requireValue(env.client.Explain(t.Context(), "keys", "K-001", ""))(t).Status, api.StatusVoided)
}
