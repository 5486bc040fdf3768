//go:build unix

package console_test

import (
	"context"
	"strings"
	"testing"

	"example.com/numero/api"
	"example.com/numero/client"
	"example.com/numero/internal/testcluster"
)

// environment is the shared browser and cluster, and the tenant of one test.
type environment struct {
	t        testing.TB
	chromium context.Context
	cluster  *testcluster.Cluster
	tenant   string
	// client has the root credential.
	client *client.Client
}

func newEnvironment(chromium context.Context, t testing.TB, cluster *testcluster.Cluster, tenant string) *environment {
	rootClient := requireValue(client.New(client.Config{URLs: cluster.URLs(), Token: cluster.Token, Tenant: tenant}))(t)
	t.Cleanup(func() { rootClient.Close() })
	requireValue(rootClient.CreateTenant(t.Context(), tenant))(t)
	return &environment{t: t, chromium: chromium, cluster: cluster, tenant: tenant, client: rootClient}
}

func (env *environment) defineSequence(key string, definition api.Definition) {
	env.t.Helper()
	requireValue(env.client.PutSequence(env.t.Context(), key, definition))(env.t)
}

func (env *environment) reserveNumber(key string, options ...client.Option) string {
	env.t.Helper()
	return requireValue(env.client.Reserve(env.t.Context(), key, options...))(env.t)
}

func (env *environment) getSequence(key string) api.Sequence {
	env.t.Helper()
	return requireValue(env.client.Sequence(env.t.Context(), key))(env.t)
}

func (env *environment) listScopes(key string) []api.Scope {
	env.t.Helper()
	return requireValue(client.Collect(env.client.Scopes(env.t.Context(), key, client.SortBy(api.SortByName))))(env.t)
}

// createToken returns the secret of a token that is bound to the environment's tenant.
func (env *environment) createToken(name string, role api.Role) string {
	env.t.Helper()
	return requireValue(env.client.CreateToken(env.t.Context(), api.TokenRequest{Name: name, Role: role}))(env.t).Token
}

func (env *environment) openTab() *browserTab {
	env.t.Helper()
	return env.openTabAt(env.cluster.Nodes[0].URL())
}

func (env *environment) openTabAt(baseURL string) *browserTab {
	env.t.Helper()
	return newBrowserTab(env.chromium, env.t, baseURL, env.tenant)
}

// signInAs opens a tab with a new token.
func (env *environment) signInAs(name string, role api.Role) *browserTab {
	env.t.Helper()
	return env.openTab().signIn(env.createToken(name, role))
}

func (env *environment) signInAsRoot() *browserTab {
	env.t.Helper()
	return env.openTab().signIn(env.cluster.Token)
}

func TestInChromium(t *testing.T) {
	chromium := startChromium(t)
	cluster := testcluster.Start(t, 3, "--backup-dir", t.TempDir())
	for _, test := range []struct {
		name string
		run  func(*testing.T, *environment)
	}{
		{"Create", testCreate},
		{"Recipes", testRecipes},
		{"FormatTools", testFormatTools},
		{"Collision", testCollision},
		{"SharedFormatOrKey", testSharedFormatOrKey},
		{"TwoEditors", testTwoEditors},
		{"EditKeepsEverySetting", testEditKeepsEverySetting},
		{"EveryToken", testEveryToken},
		{"Ranges", testRanges},
		{"Restart", testRestart},
		{"ReportAndAuditExport", testReportAndAuditExport},
		{"AuditLogAndScopeBoundToken", testAuditLogAndScopeBoundToken},
		{"Reserves", testReserves},
		{"HugeValues", testHugeValues},
		{"Counters", testCounters},
		{"UnknownScopes", testUnknownScopes},
		{"ClosePeriods", testClosePeriods},
		{"Ledger", testLedger},
		{"Lookup", testLookup},
		{"SequenceList", testSequenceList},
		{"LongLists", testLongLists},
		{"TextStaysText", testTextStaysText},
		{"TranslatedErrors", testTranslatedErrors},
		{"Tokens", testTokens},
		{"TokenBounds", testTokenBounds},
		{"SessionRenewal", testSessionRenewal},
		{"Roles", testRoles},
		{"Tenants", testTenants},
		{"NoAuth", testNoAuth},
		{"PlainHTTPHostName", testPlainHTTPHostName},
		{"LostResponsesBehindTLSProxy", testLostResponsesBehindTLSProxy},
		{"KeyboardOnly", testKeyboardOnly},
		{"SealCauses", testSealCauses},
		{"EveryPage", testEveryPage},
		// These stop nodes or seal the cluster, so they come last.
		{"LeaderKill", testLeaderKill},
		{"Outages", testOutages},
		{"BackupAndSeal", testBackupAndSeal},
	} {
		t.Run(test.name, func(t *testing.T) { test.run(t, newEnvironment(chromium, t, cluster, strings.ToLower(test.name))) })
	}
}
