package httpapi

import (
	"net/http"
	"strings"
	"testing"

	"example.com/numero/api"
)

// startTwoCompanies gives every text of the company "rival" that word, and its numbers a 77.
func startTwoCompanies(t *testing.T) (root, acme testClient) {
	root = startSingleNode(t)
	root.defineSequence("bills", `{"format": "B-{seq}", "scoped": true}`).requireSuccess()
	root.defineSequence("rival-plain", `{"format": "P-{seq}", "category": "rival"}`).requireSuccess()
	root.reserve("rival-plain", "").requireSuccess()
	root.post("/v1/sequences/rival-plain/close", `{"through": "2020-12-31"}`).requireSuccess()
	root.post("/v1/sequences/bills/advance", `{"scope": "rival", "last": 7700}`).requireSuccess()
	root.withIdempotencyKey("shared").reserve("bills", `{"scope": "rival", "count": 77, "reference": "rival-1", "actor": "rival"}`).requireSuccess()
	root.reserve("bills", `{"scope": "rival", "reference": "rival-2", "date": "2999-01-01"}`).requireProblem(api.CodeInvalidRequest)
	root.post("/v1/sequences/bills/void", `{"scope": "rival", "number": "B-7701", "reason": "rival"}`).requireSuccess()
	root.createToken(`{"name": "rival", "role": "read", "scopes": ["rival"]}`)
	root.post("/v1/sequences/bills/close", `{"through": "2020-12-31"}`).requireSuccess()
	acme = root.withToken(root.createToken(`{"name": "acme", "role": "admin", "scopes": ["acme", "acme-eu"]}`).Token)
	acme.reserve("bills", `{"scope": "acme", "count": 2}`).assertNumbers("B-1", "B-2")
	acme.reserve("bills", `{"scope": "acme-eu"}`).assertNumbers("B-1")
	return root, acme
}

func TestScopeBoundTokenReadsNothingOfOtherScopes(t *testing.T) {
	_, acme := startTwoCompanies(t)
	for _, route := range listRoutes() {
		if route.method != get || !strings.HasPrefix(route.path, "/v1/") {
			continue
		}
		path := strings.NewReplacer("{key}", "bills", "{name}", "default").Replace(route.path) + "?"
		if strings.Contains(route.query, "number") {
			path += "number=B-7702&"
		}
		queries := []string{""}
		for _, query := range []string{"sort=name", "order=desc", "format=csv", "period=all", "date_from=1970-01-01", "reference=rival-1"} {
			if name, _, _ := strings.Cut(query, "="); strings.Contains(" "+route.query+" ", " "+name+" ") {
				queries = append(queries, query)
			}
		}
		for _, query := range queries {
			response := acme.get(path + query)
			body := response.Body.String()
			if strings.Contains(body, "rival") || strings.Contains(body, `"77`) && response.Code == http.StatusOK && strings.Contains(body, `"issued"`) {
				t.Errorf("GET %s%s shows another scope: %s", path, query, body)
			}
			if strings.Contains(route.query, "scope") {
				acme.get(path + "scope=rival&" + query).requireProblem(api.CodeForbidden)
			}
		}
		if strings.Contains(route.path, "{key}") {
			acme.get(strings.Replace(path, "bills", "rival-plain", 1)).requireProblem(api.CodeForbidden)
		}
	}
	for _, path := range []string{"/v1/sequences/bills/activity", "/v1/sequences/bills/audit-export", "/v1/sequences/bills/checkpoints", "/v1/audit-log", "/v1/snapshot", "/metrics"} {
		acme.get(path).requireProblem(api.CodeForbidden)
	}
	assertEqual(t, decodeResponse[api.Sequence](acme.get("/v1/sequences/bills")).Issued, 0)
	assertEqual(t, len(listAllPages[api.Counter](acme, "/v1/sequences/bills/counters?", 1)), 2)
	assertEqual(t, len(listAllPages[api.ReportItem](acme, "/v1/sequences/bills/report?order=desc", 1)), 2)
	feed := convertSlice(decodeResponse[api.Feed](acme.get("/v1/ledger")).Items, func(record api.Record) string { return record.Kind + " " + record.Scope })
	assertEqual(t, feed, []string{"closed ", "issued acme", "issued acme-eu"})
}

func TestScopeBoundTokenChangesNothingOfOtherScopes(t *testing.T) {
	root, acme := startTwoCompanies(t)
	before := root.get("/v1/ledger").Body.String()
	for _, request := range recordedRequests {
		method, path, _ := strings.Cut(strings.Replace(request.route, "{key}", "bills", 1), " ")
		body := strings.NewReplacer(`"scope": "a"`, `"scope": "rival"`, "B-2020-", "B-", "B-{yyyy}-", "B-", "2020-01-01", "").Replace(request.body)
		if request.path != "" {
			path = strings.NewReplacer("/scopes/a", "/scopes/rival", "granted", "bills").Replace(request.path)
		}
		if request.expected == "token.create" || request.expected == "token.revoke" || request.expected == "sequence.create" {
			continue // the first two are tested below, and the definition would not change
		}
		response := acme.sendRequest(method, path, body)
		if !strings.Contains(response.Body.String(), `"forbidden"`) {
			t.Errorf("%s returned %d: %s", request.route, response.Code, response.Body)
		}
	}
	acme.post("/v1/sequences/bills/preview", `{"scope": "rival"}`).requireProblem(api.CodeForbidden)
	acme.post("/v1/preview", `{"sequence": "bills", "scope": "rival", "definition": {"format": "B-{seq}", "scoped": true}}`).requireProblem(api.CodeForbidden)
	acme.post("/v1/sequences/bills/advance?dry_run=true", `{"scope": "rival", "last": 1}`).requireProblem(api.CodeForbidden)
	acme.post("/v1/sequences/bills/import", `{"dry_run": true, "rows": [{"scope": "rival", "number": "B-1"}]}`).requireProblem(api.CodeForbidden)
	acme.post("/v1/reserve", `{"items": [{"sequence": "bills", "scope": "acme"}, {"sequence": "bills", "scope": "rival"}]}`).requireProblem(api.CodeForbidden)
	acme.reserve("rival-plain", "").requireProblem(api.CodeForbidden)
	reused := acme.withIdempotencyKey("shared").reserve("bills", `{"scope": "acme"}`).requireProblem(api.CodeKeyReused)
	assertEqual(t, len(reused.Numbers), 0)
	assertEqual(t, root.get("/v1/ledger").Body.String(), before)

	acme.post("/v1/sequences/bills/void", `{"scope": "acme", "number": "B-1"}`).requireSuccess()
	acme.post("/v1/sequences/bills/close", `{"scope": "acme", "through": "2021-12-31"}`).requireSuccess()
	acme.post("/v1/sequences/bills/erase", `{"scope": "acme-eu"}`).requireSuccess()

	assertEqual(t, acme.createToken(`{"name": "child", "role": "read"}`).Scopes, []string{"acme", "acme-eu"})
	assertEqual(t, acme.createToken(`{"name": "child", "role": "read", "scopes": ["acme", "acme"]}`).Scopes, []string{"acme"})
	acme.post("/v1/tokens", `{"name": "child", "role": "read", "scopes": ["acme", "rival"]}`).requireProblem(api.CodeForbidden)
	root.post("/v1/tokens", `{"name": "child", "role": "read", "scopes": []}`).requireProblem(api.CodeInvalidRequest, "at least one scope")
	rival := listAllPages[api.Token](root, "/v1/tokens?q=rival", 10)[0]
	acme.sendRequest(del, "/v1/tokens/"+rival.ID, "").requireProblem(api.CodeNotFound)
	lookalike := root.withToken(root.createToken(`{"name": "t", "role": "reserve", "scopes": ["RIVAL"]}`).Token)
	if detail := lookalike.reserve("bills", `{"scope": "RIVAL"}`).requireProblem(api.CodeConflict).Detail; strings.Contains(detail, "rival") {
		t.Errorf("the error names another scope: %s", detail)
	}
}

func TestScopeBoundTokenGetsNoCollisionAnalysis(t *testing.T) {
	root, acme := startTwoCompanies(t)
	root.post("/v1/sequences/bills/import", `{"keep_unmatched": true, "rows": [{"scope": "rival", "number": "rival-77"}]}`).requireSuccess()
	root.defineSequence("rival-member", `{"format": "N-{seq}", "namespace": "shared"}`).requireSuccess()
	for _, definition := range []string{`{"format": "rival-{seq}", "scoped": true}`, `{"format": "N-{seq}", "scoped": true, "namespace": "shared"}`} {
		acme.defineSequence("bills", definition).requireProblem(api.CodeForbidden)
		acme.post("/v1/preview", `{"sequence": "bills", "scope": "acme", "definition": `+definition+`}`).requireProblem(api.CodeForbidden)
	}
}

func TestScopeBoundTokenChangesOnlyItsOwnRefusals(t *testing.T) {
	root, acme := startTwoCompanies(t)
	root.reserve("bills", `{"scope": "rival", "actor": "clerk", "date": "2999-01-01"}`).requireProblem(api.CodeInvalidRequest)
	root.reserve("rival-plain", `{"date": "2999-01-01"}`).requireProblem(api.CodeInvalidRequest)
	readOtherScopes := func() string {
		return root.get("/v1/sequences/bills/refusals").Body.String() + root.get("/v1/sequences/rival-plain/refusals").Body.String() +
			root.get("/v1/sequences/rival-plain/ledger").Body.String()
	}
	expected := readOtherScopes()

	acme.reserve("rival-plain", `{"scope": "acme"}`).requireProblem(api.CodeInvalidRequest)
	acme.post("/v1/sequences/rival-plain/erase", `{"scope": "acme"}`).requireProblem(api.CodeForbidden)
	acme.post("/v1/sequences/bills/erase", `{"scope": "acme", "actor": "clerk"}`).requireSuccess()
	for _, scope := range []string{"acme", "acme-eu"} {
		acme.reserve("bills", `{"scope": "`+scope+`", "date": "2999-01-01"}`).requireProblem(api.CodeInvalidRequest)
	}
	acme.post("/v1/sequences/bills/erase", `{"scope": "acme"}`).requireSuccess()
	acme.sendRequest(del, "/v1/sequences/bills/scopes/acme-eu", "").requireSuccess()
	assertEqual(t, readOtherScopes(), expected)
}
