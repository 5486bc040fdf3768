package httpapi

import (
	"fmt"
	"maps"
	"net/http"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"example.com/numero/httpapi/wire"
)

// allowedRolesByRoute lists, for every route, the roles that it accepts. "open" needs no token, and
// "whole" rejects a token that is bound to a tenant or sequences.
var allowedRolesByRoute = map[string]string{
	"POST /v1/sequences/{key}/reserve":          "reserve manage admin",
	"POST /v1/reserve":                          "reserve manage admin",
	"POST /v1/reserve/each":                     "reserve manage admin",
	"POST /v1/sequences/{key}/holds":            "hold reserve manage admin",
	"POST /v1/sequences/{key}/holds/confirm":    "reserve manage admin",
	"POST /v1/sequences/{key}/preview":          "hold read reserve manage admin",
	"POST /v1/preview":                          "read reserve manage admin",
	"POST /v1/sequences/{key}/claim":            "reserve manage admin",
	"POST /v1/sequences/{key}/void":             "reserve manage admin",
	"GET /v1/sequences":                         "read reserve manage admin",
	"GET /v1/categories":                        "read reserve manage admin",
	"GET /v1/sequences/{key}":                   "read reserve manage admin",
	"PUT /v1/sequences/{key}":                   "manage admin",
	"DELETE /v1/sequences/{key}":                "manage admin",
	"GET /v1/sequences/{key}/revisions":         "read reserve manage admin",
	"GET /v1/sequences/{key}/counters":          "read reserve manage admin",
	"POST /v1/sequences/{key}/advance":          "manage admin",
	"POST /v1/sequences/{key}/import":           "manage admin",
	"POST /v1/sequences/{key}/close":            "manage admin",
	"GET /v1/sequences/{key}/scopes":            "read reserve manage admin",
	"DELETE /v1/sequences/{key}/scopes/{scope}": "admin",
	"GET /v1/sequences/{key}/ranges":            "read reserve manage admin",
	"POST /v1/sequences/{key}/ranges":           "manage admin",
	"POST /v1/sequences/{key}/scopes":           "manage admin",
	"GET /v1/sequences/{key}/ledger":            "read reserve manage admin",
	"GET /v1/sequences/{key}/gaps":              "read reserve manage admin",
	"GET /v1/sequences/{key}/refusals":          "read reserve manage admin",
	"GET /v1/sequences/{key}/activity":          "read reserve manage admin",
	"GET /v1/sequences/{key}/explain":           "read reserve manage admin",
	"GET /v1/explain":                           "read reserve manage admin",
	"POST /v1/sequences/{key}/erase":            "admin",
	"GET /v1/sequences/{key}/report":            "read reserve manage admin",
	"GET /v1/sequences/{key}/checkpoints":       "read reserve manage admin",
	"GET /v1/sequences/{key}/audit-export":      "read reserve manage admin",
	"GET /v1/ledger":                            "read reserve manage admin",
	"GET /v1/audit-key":                         "read reserve manage admin",
	"GET /v1/audit-log":                         "admin",
	"GET /v1/whoami":                            "hold read reserve manage admin",
	"GET /v1/tokens":                            "admin",
	"POST /v1/tokens":                           "admin",
	"DELETE /v1/tokens/{id}":                    "admin",
	"GET /v1/tenants":                           "admin",
	"POST /v1/tenants":                          "admin whole",
	"GET /v1/tenants/{name}":                    "read reserve manage admin",
	"DELETE /v1/tenants/{name}":                 "admin",
	"GET /v1/cluster":                           "read reserve manage admin",
	"POST /v1/cluster/init":                     "admin whole",
	"POST /v1/cluster/join":                     "admin whole",
	"POST /v1/cluster/leave":                    "admin whole",
	"POST /v1/cluster/transfer":                 "admin whole",
	"POST /v1/cluster/verify":                   "admin whole",
	"POST /v1/cluster/seal":                     "admin whole",
	"POST /v1/cluster/unseal":                   "admin whole",
	"POST /v1/cluster/lift-floor":               "admin whole",
	"GET /v1/snapshot":                          "admin whole",
	"GET /metrics":                              "read reserve manage admin whole",
	"GET /debug/pprof/{profile:[a-z]*}":         "admin whole",
	"GET /livez":                                "open",
	"GET /readyz":                               "open",
	"GET /openapi.yaml":                         "open",
	"GET /":                                     "open",
	"GET /console/{file:.*}":                    "open",
}

var pathVariable = regexp.MustCompile(`\{[^}]*\}`)

func TestEveryRouteAdmitsItsRolesAndNoOthers(t *testing.T) {
	root := startSingleNode(t)
	byRole := map[wire.Role]testClient{}
	for _, role := range []wire.Role{wire.RoleHold, wire.RoleRead, wire.RoleReserve, wire.RoleManage, wire.RoleAdmin} {
		byRole[role] = root.withToken(root.createToken(fmt.Sprintf(`{"name": "t", "role": %q}`, role)).Token)
	}
	ofAcme := root.withToken(root.createToken(`{"name": "t", "role": "admin", "tenant": "acme"}`).Token)
	ofOrders := root.withToken(root.createToken(`{"name": "t", "role": "admin", "sequence": "orders-*"}`).Token)
	revoked := root.createToken(`{"name": "t", "role": "admin"}`)
	root.sendRequest(del, "/v1/tokens/"+revoked.ID, "").requireSuccess()

	assertEqual(t, len(allowedRolesByRoute), len(listRoutes()))
	for _, rt := range listRoutes() {
		name := rt.method + " " + rt.path
		may := strings.Fields(allowedRolesByRoute[name])
		if len(may) == 0 {
			t.Errorf("%s has no row in whoMay", name)
		}
		expected := func(c testClient, who string, refusal int) {
			t.Helper()
			// The body is invalid, so an authorized request changes nothing.
			status := c.sendRequest(rt.method, pathVariable.ReplaceAllString(rt.path, "invoices"), map[bool]string{true: "["}[rt.method != get && rt.method != del]).Code
			if turnedAway := status == http.StatusUnauthorized || status == http.StatusForbidden; turnedAway != (refusal != 0) || turnedAway && status != refusal {
				t.Errorf("%s answered %s with %d", name, who, status)
			}
		}
		if slices.Contains(may, "open") {
			expected(root.withToken(""), "no token", 0)
			continue
		}
		forbiddenIf := func(refused bool) int { return map[bool]int{true: http.StatusForbidden}[refused] }
		expected(root.withToken(""), "no token", http.StatusUnauthorized)
		expected(root.withToken("nmr_unknown"), "an unknown token", http.StatusUnauthorized)
		expected(root.withToken(revoked.Token), "a revoked token", http.StatusUnauthorized)
		for role, c := range byRole {
			expected(c, string(role), forbiddenIf(!slices.Contains(may, string(role))))
		}
		whole := slices.Contains(may, "whole") || strings.Contains(rt.path, "{name}")
		expected(ofAcme.withHeader(wire.HeaderTenant, "other"), "another tenant's token", http.StatusForbidden)
		expected(ofAcme, "a tenant's token", forbiddenIf(whole))
		expected(ofOrders, "another sequence's token", forbiddenIf(whole && name != "GET /v1/tenants/{name}" || strings.Contains(rt.path, "{key}") || rt.path == "/v1/audit-log"))
	}
}

func TestEveryRouteIsInTheSpec(t *testing.T) {
	doc, _ := loadSpec()
	described := map[string]string{}
	for path, item := range doc.Paths.Map() {
		for method, operation := range item.Operations() {
			var names []string
			for _, p := range operation.Parameters {
				if p.Value.In == "query" {
					names = append(names, p.Value.Name)
				}
			}
			described[method+" "+path] = strings.Join(slices.Sorted(slices.Values(names)), " ")
		}
	}
	for _, rt := range listRoutes() {
		name := rt.method + " " + rt.path
		query, found := described[name]
		if rt.query != anyQuery && (!found || query != strings.Join(slices.Sorted(strings.FieldsSeq(rt.query)), " ")) {
			t.Errorf("%s takes %q; the spec has it: %t, with %q", name, rt.query, found, query)
		}
		delete(described, name)
	}
	assertEqual(t, slices.Collect(maps.Keys(described)), nil)
}

func TestBoundTokenSeesAndDrawsNothingElse(t *testing.T) {
	root := startSingleNode(t)
	root.defineSequence("orders-eu", `{"format": "O{seq}"}`).requireSuccess()
	root.defineSequence("payroll", `{"format": "P{seq}", "category": "secret"}`).requireSuccess()
	root.withIdempotencyKey("k").reserve("payroll", "").assertNumbers("P1")
	shop := root.withToken(root.createToken(`{"name": "shop", "role": "reserve", "sequence": "orders-*"}`).Token)

	shop.post("/v1/reserve", `{"items": [{"sequence": "orders-eu"}, {"sequence": "payroll"}]}`).requireProblem(wire.CodeForbidden)
	shop.post("/v1/reserve/each", `{"calls": [{"sequence": "orders-eu"}, {"sequence": "payroll"}]}`).assertBodyContains(`["O1"]`, `"forbidden"`)
	shop.post("/v1/preview", `{"sequence": "payroll", "definition": {"format": "P{seq}"}}`).requireProblem(wire.CodeForbidden)
	assertEqual(t, shop.withIdempotencyKey("k").reserve("orders-eu", "").requireProblem(wire.CodeKeyReused).Numbers, nil)
	assertEqual(t, len(listAllPages[wire.Sequence](shop, "/v1/sequences?", 10)), 1)
	shop.get("/v1/categories").assertBodyContains(`[]`)
	shop.get("/v1/explain?number=P1").assertBodyContains(`[]`)
	root.reserve("payroll", "").assertNumbers("P2")
}

func TestTenantsAreIndependent(t *testing.T) {
	root := startSingleNode(t)
	acme := root.withToken(root.createToken(`{"name": "a", "role": "admin", "tenant": "acme"}`).Token)
	for _, c := range []testClient{root, acme} {
		c.defineSequence("orders", `{"format": "{seq}"}`).requireStatus(http.StatusCreated)
		c.withIdempotencyKey("k").reserve("orders", "").assertNumbers("1").assertHeader(wire.HeaderReplayed, "")
	}
	assertEqual(t, len(listAllPages[wire.Tenant](root, "/v1/tenants?", 1)), 2)
	assertEqual(t, len(listAllPages[wire.Tenant](acme, "/v1/tenants?", 1)), 1)
	root.sendRequest(del, "/v1/tenants/acme", "").requireStatus(http.StatusNoContent)
	acme.reserve("orders", "").requireProblem(wire.CodeUnauthenticated)
	root.withHeader(wire.HeaderTenant, "acme").defineSequence("orders", `{"format": "{seq}"}`).requireProblem(wire.CodeConflict, "cannot be used again")
	root.reserve("orders", "").assertNumbers("2")
}

func TestNoTokenManagesAWiderOne(t *testing.T) {
	root := startSingleNode(t)
	wide := root.createToken(`{"name": "wide", "role": "read"}`)
	own := root.createToken(`{"name": "own", "role": "admin", "tenant": "acme", "sequence": "o-*", "ttl": "1h", "rate": 10}`)
	c := root.withToken(own.Token)
	for _, wider := range []string{`"tenant": "other"`, `"sequence": "*"`, `"sequence": "o*"`, `"ttl": "2h"`, `"rate": 11`} {
		c.post("/v1/tokens", `{"name": "t", "role": "read", `+wider+`}`).requireProblem(wire.CodeForbidden)
	}
	made := c.createToken(`{"name": "t", "role": "admin"}`)
	assertEqual(t, fmt.Sprint(made.Tenant, made.Sequence, made.Rate, made.ExpiresAt), fmt.Sprint(own.Tenant, own.Sequence, own.Rate, own.ExpiresAt))
	assertEqual(t, c.createToken(`{"name": "t", "role": "read", "sequence": "o-eu-*"}`).CreatedBy, "own")
	listed := listAllPages[wire.Token](c, "/v1/tokens?", 2)
	if len(listed) != 3 || slices.ContainsFunc(listed, func(t wire.Token) bool { return t.Token != "" || t.ID == wide.ID }) {
		t.Errorf("listed %v", listed)
	}
	c.sendRequest(del, "/v1/tokens/"+wide.ID, "").requireProblem(wire.CodeNotFound)

	c.get("/v1/whoami").assertBodyContains(own.ID)
	root.clock.Add(int64(time.Hour))
	c.get("/v1/whoami").requireProblem(wire.CodeUnauthenticated, "expired")
}

func TestRateLimitKeepsACallerFromBurningASeries(t *testing.T) {
	root := startSingleNode(t)
	root.defineSequence("orders", `{"format": "{seq}"}`).requireSuccess()
	slow := root.withToken(root.createToken(`{"name": "slow", "role": "reserve", "rate": 3}`).Token)
	slow.reserve("orders", `{"count": 4}`).requireProblem(wire.CodeForbidden, "3 numbers a second")
	slow.post("/v1/reserve/each", `{"calls": [{"sequence": "orders", "count": 3}, {"sequence": "orders", "count": 3}]}`).
		assertBodyContains(`["1","2","3"]`, `"rate_limited"`)
	root.reserve("orders", "").assertNumbers("4")
}

func TestNodeWithoutTokensIgnoresOtherOrigins(t *testing.T) {
	t.Parallel()
	c := startNodes(t, 1, testOptions{NoAuth: true})[0].withToken("")
	c.defineSequence("orders", `{"format": "{seq}"}`).requireSuccess()
	for _, page := range []testClient{
		c.withHeader("Origin", "https://example.com"), c.withHeader("Origin", "null"), c.withHeader("Origin", "http://localhost:8080"),
		c.withHeader("Sec-Fetch-Site", "cross-site"), c.withHeader("Host", "example.com:7400").withHeader("Origin", "http://example.com:7400"),
	} {
		page.reserve("orders", "").assertHeader("Access-Control-Allow-Origin", "").requireProblem(wire.CodeForbidden)
		page.get("/v1/snapshot").requireProblem(wire.CodeForbidden)
	}
	c.sendRequest(http.MethodOptions, "/v1/sequences/orders/holds", "").requireProblem(wire.CodeMethodNotAllowed)
	c.withHeader("Origin", "http://localhost:7400").withHeader("Sec-Fetch-Site", "same-origin").reserve("orders", "").assertNumbers("1")
	c.withHeader("Host", "[::1]:7400").reserve("orders", "").assertNumbers("2")
}

func TestFormOnAnyPageCanHold(t *testing.T) {
	root := startSingleNode(t)
	root.defineSequence("orders", `{"format": "{seq}"}`).requireSuccess()
	form := root.withToken(root.createToken(`{"name": "form", "role": "hold"}`).Token).withHeader("Origin", "https://example.com")
	form.withToken("").sendRequest(http.MethodOptions, "/v1/sequences/orders/holds", "").requireSuccess().assertHeader("Access-Control-Allow-Origin", "*")
	form.post("/v1/sequences/orders/holds", `{"holder": "tab"}`).assertBodyContains(`"1"`).assertHeader("Access-Control-Allow-Origin", "*")
	form.post("/v1/sequences/orders/preview", `{"reference": "doc-1"}`).requireProblem(wire.CodeForbidden)
}

func TestBoundTokenLearnsNoNeighbourOfItsNamespace(t *testing.T) {
	c := startSingleNode(t)
	c.defineSequence("payroll", `{"format": "WAGE-{seq}", "namespace": "docs"}`).requireSuccess()
	const probe = `{"format": "{$any}-{seq}", "namespace": "docs"}`
	c.defineSequence("orders", probe).requireProblem(wire.CodeUnsafeDefinition, "payroll", "WAGE")
	bound := c.withToken(c.createToken(`{"name": "shop", "role": "manage", "sequence": "orders"}`).Token)
	for _, a := range []testResponse{bound.defineSequence("orders", probe), bound.post("/v1/preview", `{"definition": `+probe+`}`)} {
		a.requireProblem(wire.CodeUnsafeDefinition, "docs")
		if body := a.Body.String(); strings.Contains(body, "payroll") || strings.Contains(body, "WAGE") {
			t.Errorf("%s tells of the neighbour: %s", a.call, body)
		}
	}
}
