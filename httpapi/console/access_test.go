//go:build unix

package console_test

import (
	"errors"
	"slices"
	"testing"
	"time"

	"example.com/numero/api"
	"example.com/numero/client"
	"example.com/numero/internal/testcluster"
)

// identifyToken returns the token that has secret.
func (env *environment) identifyToken(secret string) api.Token {
	env.t.Helper()
	tokenClient := requireValue(client.New(client.Config{URLs: env.cluster.URLs(), Token: secret}))(env.t)
	defer tokenClient.Close()
	return requireValue(tokenClient.WhoAmI(env.t.Context()))(env.t)
}

func testTokens(t *testing.T, env *environment) {
	tab := env.openTab()
	tab.typeInto("token", "not-a-token\r")
	tab.waitForText(".notice", "wrong, expired or revoked")
	tab.saveScreenshot("sign-in")
	tab.signIn(env.cluster.Token)
	tab.click("Tokens")
	tab.click("New token")
	tab.typeInto("name", "auditor")
	tab.setValue("role", "read")
	tab.typeInto("tenant", "tokenz\r")
	tab.waitForText(".form-error", "There is no tenant tokenz")
	tab.saveScreenshot("new-token")
	tab.setValue("tenant", "")
	tab.click("Create")
	auditor := env.identifyToken(tab.readText(".secret"))
	if auditor.Name != "auditor" || auditor.Role != api.RoleRead || auditor.Tenant != "" {
		t.Errorf("expected an unbound read token, actual %+v", auditor)
	}
	if _, err := env.client.Tenant(t.Context(), "tokenz"); !errors.Is(err, api.CodeNotFound) {
		t.Errorf("the mistyped tenant: expected not_found, actual %v", err)
	}
}

func testTokenBounds(t *testing.T, env *environment) {
	request := api.TokenRequest{Name: "temporary", Role: api.RoleAdmin, TTL: api.Duration(10 * 24 * time.Hour), Rate: 50}
	admin := requireValue(env.client.CreateToken(t.Context(), request))(t)
	tab := env.openTab().signIn(admin.Token)
	tab.click("Tokens")
	tab.click("New token")
	tab.waitForText("form", "No later than your own token", "At most 50")
	assertEqual(t, "lifetimes", tab.readText("[name=ttl]"), admin.ExpiresAt.Format("Jan 2, 2006, 3:04:05 PM")+"\nIn a day")
	tab.saveScreenshot("token-bounds")
	tab.typeInto("rate", "51")
	tab.waitForText("[name=rate]:invalid")
	tab.click("Cancel")

	tab.click("Revoke")
	tab.waitForText("form", "will be signed out")
	tab.click("Revoke")
	tab.waitForText("h1", "Sign in")
}

func testSessionRenewal(t *testing.T, env *environment) {
	secret := env.createToken("ann", api.RoleManage)
	tab := env.openTab().signIn(secret)
	tab.openPage("new")
	tab.typeInto("name", "Draft")
	tab.click("Sign out")
	tab.waitForText("h2", "Leave without saving?")
	tab.click("Cancel")
	tab.typeInto("format", "D-{seq}")
	tab.waitForText(".preview li", "D-1")

	requireNoError(t, env.client.RevokeToken(t.Context(), env.identifyToken(secret).ID))
	tab.waitForText("h2", "Your token has expired or was revoked")
	tab.saveScreenshot("session-renewal")
	tab.typeInto("token", env.createToken("ann-renewed", api.RoleManage)+"\r")
	tab.waitForText(".identity", "ann-renewed")
	tab.click("Create")
	tab.waitForToast("Sequence created")
	assertEqual(t, "format", env.getSequence("draft").Format, "D-{seq}")
}

func testRoles(t *testing.T, env *environment) {
	env.defineSequence("order", api.Definition{Format: "O-{seq}"})
	env.reserveNumber("order")
	roles := []api.Role{api.RoleRead, api.RoleReserve, api.RoleManage, api.RoleAdmin, "operator"}
	offers := []struct {
		page, label string
		minRole     api.Role
	}{
		{"sequences", "New sequence", api.RoleManage},
		{"sequences", "Tokens", api.RoleAdmin},
		{"sequences", "Audit log", api.RoleAdmin},
		{"sequences", "Tenants", "operator"},
		{"sequences/order", "Simulate", api.RoleRead},
		{"sequences/order", "Reserve for real", api.RoleReserve},
		{"sequences/order", "Edit", api.RoleManage},
		{"sequences/order", "Delete", api.RoleManage},
		{"sequences/order/counters", "Claim a number", api.RoleReserve},
		{"sequences/order/counters", "Advance", api.RoleManage},
		{"sequences/order/edit", "Save", api.RoleManage},
		{"lookup?number=O-1", "Void", api.RoleReserve},
		{"cluster", "Download a backup", "operator"},
	}
	tab := env.openTab()
	tab.typeInto("token", env.createToken("form", api.RoleHold)+"\r")
	tab.waitForText(".notice", "cannot use the console")
	for rank, role := range roles[:4] {
		tab.signIn(env.createToken(string(role), role))
		for _, offer := range offers {
			tab.openPage(offer.page)
			labels := tab.waitForScript[[]string]("labels", `() => findVisible("button, a").map((each) => each.innerText.trim())`)
			if expected := rank >= slices.Index(roles, offer.minRole); slices.Contains(labels, offer.label) != expected {
				t.Errorf("%s on %s: expected %q offered = %v, actual %q", role, offer.page, offer.label, expected, labels)
			}
		}
		tab.click("Sign out")
	}
}

func testTenants(t *testing.T, env *environment) {
	env.defineSequence("order", api.Definition{Format: "FIRST-{seq}"})
	tab := env.signInAsRoot()
	tab.openPage("sequences/order")
	tab.click("Tenant\n")
	tab.typeInto("tenant", "tenantz\r")
	tab.waitForText(".form-error", "There is no tenant tenantz")
	tab.typeInto("tenant", "default\r")
	tab.waitForText(".empty", "No sequences yet")
	tab.goBack()
	tab.waitForText(".tiles", "FIRST-1")
	tab.waitForText(".tenant", env.tenant)

	tab.click("Tenants")
	tab.click("New tenant")
	tab.typeInto("name", env.tenant+"\r")
	tab.waitForText(".form-error", "already exists")
	tab.typeInto("name", "second\r")
	tab.waitForText(".tenant", "second")
	secondToken := requireValue(env.client.CreateToken(t.Context(), api.TokenRequest{Name: "ann", Role: api.RoleManage, Tenant: "second"}))(t)
	env.openTab().signIn(secondToken.Token).waitForText(".empty", "belongs to tenant tenants, and the token to tenant second")

	tab = env.signInAsRoot()
	tab.click("Tenants")
	tab.waitForScript[bool]("click Delete", `() => findVisible("tr:has(.badge) button").some((button) => !button.click())`)
	tab.typeInto("confirmation", env.tenant+"\r")
	tab.waitForToast("Tenant deleted")
	tab.click("New tenant")
	tab.typeInto("name", env.tenant+"\r")
	tab.waitForText(".form-error", "was deleted")
	tab.click("Cancel")
	tab.openPage("new")
	tab.waitForText(".empty", "There is no tenant tenants")
}

func testNoAuth(t *testing.T, env *environment) {
	tab := newBrowserTab(env.chromium, t, testcluster.Start(t, 1, "--no-auth").Nodes[0].URL(), api.DefaultTenant)
	tab.click("New sequence")
	tab.typeInto("name", "First\r")
	tab.waitForText(".tiles", "ORD-", "-000001")
	tab.waitForCount(".identity button", 0)
}
