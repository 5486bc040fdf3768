package httpapi

import (
	"fmt"
	"net/http"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"example.com/numero/api"
	"example.com/numero/cluster"
	"example.com/numero/httpapi/wire"
)

// recordedRequest is a request that changes state, and the record that it must leave:
// a ledger kind, or an action of the audit log, which has a dot.
type recordedRequest struct{ route, path, body, expected string }

// recordedRequests run in order. A new route that changes state needs a row here.
var recordedRequests = []recordedRequest{
	{"POST /v1/cluster/init", "", `{}`, "cluster.init"},
	{"POST /v1/cluster/join", "", `{"gossip": "$GOSSIP"}`, "cluster.join"},
	{"PUT /v1/sequences/{key}", "", `{"format": "B-{yyyy}-{seq}", "scoped": true}`, "sequence.create"},
	{"PUT /v1/sequences/{key}", "", `{"format": "B-{yyyy}-{seq}", "scoped": true, "name": "Bills"}`, "sequence.update"},
	{"POST /v1/sequences/{key}/scopes", "", `{"scope": "a"}`, "scope"},
	{"POST /v1/sequences/{key}/reserve", "", `{"scope": "a", "date": "2020-01-01", "reference": "r"}`, "issued"},
	{"POST /v1/reserve", "", `{"items": [{"sequence": "bills", "scope": "a", "date": "2020-01-01"}]}`, "issued"},
	{"POST /v1/reserve/each", "", `{"calls": [{"sequence": "bills", "scope": "a", "date": "2020-01-01"}]}`, "issued"},
	{"POST /v1/sequences/{key}/holds", "", `{"scope": "a", "date": "2020-01-01", "holder": "h"}`, "held"},
	{"POST /v1/sequences/{key}/holds/confirm", "", `{"scope": "a", "holder": "h", "number": "B-2020-4"}`, "confirmed"},
	{"POST /v1/sequences/{key}/claim", "", `{"scope": "a", "number": "B-2020-9"}`, "claimed"},
	{"POST /v1/sequences/{key}/void", "", `{"scope": "a", "number": "B-2020-2"}`, "voided"},
	{"POST /v1/sequences/{key}/advance", "", `{"scope": "a", "number": "B-2020-6"}`, "skipped"},
	{"POST /v1/sequences/{key}/import", "", `{"rows": [{"scope": "a", "number": "B-2020-7"}]}`, "imported"},
	{"POST /v1/sequences/{key}/close", "", `{"through": "2020-12-31"}`, "period.close"},
	{"POST /v1/sequences/{key}/close", "", `{"through": "2019-12-31", "reopen": true}`, "period.reopen"},
	{"POST /v1/sequences/{key}/erase", "", `{"reference": "r"}`, "ledger.erase"},
	{"DELETE /v1/sequences/{key}/scopes/{scope}", "/v1/sequences/bills/scopes/a", "", "scope.delete"},
	{"PUT /v1/sequences/{key}", "/v1/sequences/granted", `{"format": "G-{seq}", "scoped": true, "ranges": true}`, "sequence.create"},
	{"POST /v1/sequences/{key}/ranges", "/v1/sequences/granted/ranges", `{"scope": "a", "first": 1, "last": 9}`, "range.add"},
	{"DELETE /v1/sequences/{key}", "/v1/sequences/bills?force=true", "", "sequence.delete"},
	{"POST /v1/tenants", "", `{"name": "acme"}`, "tenant.create"},
	{"POST /v1/tokens", "", `{"name": "app", "role": "read"}`, "token.create"},
	{"DELETE /v1/tokens/{id}", "/v1/tokens/$TOKEN", "", "token.revoke"},
	{"DELETE /v1/tenants/{name}", "/v1/tenants/acme", "", "tenant.delete"},
	{"GET /v1/snapshot", "", "", "backup.download"},
	{"POST /v1/cluster/seal", "", "", "cluster.seal"},
	{"POST /v1/cluster/unseal", "", `{"skip": 10, "old_cluster_stopped": true}`, "cluster.unseal"},
	{"POST /v1/cluster/lift-floor", "", "", "cluster.lift_floor"},
	{"POST /v1/cluster/transfer", "", `{"name": "$MEMBER"}`, "cluster.transfer"},
	{"POST /v1/cluster/leave", "", `{"name": "$MEMBER"}`, "cluster.leave"},
}

// readOnlyPosts are the routes that change nothing although their method is not GET.
var readOnlyPosts = []string{"POST /v1/sequences/{key}/preview", "POST /v1/preview", "POST /v1/cluster/verify"}

func TestEveryRouteThatChangesStateLeavesARecord(t *testing.T) {
	for _, route := range listRoutes() {
		name := route.method + " " + route.path
		hasRow := slices.ContainsFunc(recordedRequests, func(request recordedRequest) bool { return request.route == name })
		if !hasRow && route.method != get && !slices.Contains(readOnlyPosts, name) {
			t.Errorf("%s has no row in recordedRequests: give its command a ledger record or a describeAction method", name)
		}
	}

	t.Parallel()
	clock := new(atomic.Int64)
	root := startNode(t, cluster.Config{DataDir: t.TempDir(), Name: "n1"}, clock, testOptions{})
	joiningNode := startNode(t, cluster.Config{DataDir: t.TempDir(), Name: "n2"}, clock, testOptions{})
	var seenActions []string
	var cursor string
	for _, request := range recordedRequests {
		method, path, _ := strings.Cut(strings.Replace(request.route, "{key}", "bills", 1), " ")
		replacer := strings.NewReplacer("$GOSSIP", joiningNode.node.GetGossipAddr(), "$MEMBER", "n2")
		if request.path != "" {
			path = request.path
		}
		if before, after, hasToken := strings.Cut(path, "$TOKEN"); hasToken {
			path = before + listAllPages[api.Token](root, "/v1/tokens?", 10)[0].ID + after
		}
		root.sendRequest(method, path, replacer.Replace(request.body)).requireSuccess()

		actions := convertSlice(listAllPages[api.AuditRecord](root, "/v1/audit-log?", 100), func(record api.AuditRecord) string {
			return record.Action + " by " + record.Caller
		})
		feed := decodeResponse[api.Feed](root.get("/v1/ledger?after=" + cursor))
		kinds := convertSlice(feed.Items, func(record api.Record) string { return record.Kind + " by " + record.Caller })
		added := slices.Concat(actions[len(seenActions):], kinds)
		if !slices.Contains(added, request.expected+" by root") {
			t.Errorf("%s recorded %q, expected %s by root", request.route, added, request.expected)
		}
		seenActions, cursor = actions, feed.NextCursor
	}
	for _, expected := range []string{"member.add by cluster", "member.remove by cluster"} {
		if !slices.Contains(seenActions, expected) {
			t.Errorf("the audit log %q lacks %q", seenActions, expected)
		}
	}
}

func TestAuditLogNamesTokensAndOutlivesTheTenant(t *testing.T) {
	root := startSingleNode(t)
	first := root.createToken(`{"name": "ops", "role": "admin"}`)
	second := root.withToken(first.Token).createToken(`{"name": "intruder", "role": "admin"}`)
	assertEqual(t, []string{second.CreatedBy, second.CreatedByID}, []string{"ops", first.ID})
	acme := root.withToken(root.createToken(`{"name": "acme-admin", "role": "admin", "tenant": "acme"}`).Token)
	acme.defineSequence("bills", `{"format": "B{seq}"}`).requireSuccess()
	acme.defineSequence("bills", `{"format": "B{seq}"}`).requireSuccess()
	acme.defineSequence("bills", `{"format": "B"}`).requireStatus(http.StatusUnprocessableEntity)
	acme.reserve("bills", "").assertNumbers("B1")
	record := decodeResponse[api.Feed](acme.get("/v1/ledger")).Items[0]
	assertEqual(t, []string{record.Caller, record.CallerID}, []string{"acme-admin", decodeResponse[api.Token](acme.get("/v1/whoami")).ID})

	listActions := func(client testClient, query string) []string {
		return convertSlice(listAllPages[api.AuditRecord](client, "/v1/audit-log?"+query, 2), func(record api.AuditRecord) string {
			return fmt.Sprint(record.Caller, " ", record.Action, " ", record.Target)
		})
	}
	ofAcme := []string{"root tenant.create acme", "root token.create acme-admin", "acme-admin sequence.create bills"}
	assertEqual(t, listActions(acme, ""), ofAcme)

	intruder := root.withToken(second.Token)
	intruder.sendRequest(del, "/v1/tenants/acme", "").requireSuccess()
	intruder.get("/v1/snapshot").requireSuccess()
	assertEqual(t, listActions(root.withHeader(wire.HeaderTenant, "acme"), ""), append(ofAcme, "intruder tenant.delete acme"))
	assertEqual(t, listActions(root, "action=token&order=desc"), []string{"root token.create acme-admin", "ops token.create intruder", "root token.create ops"})
	downloads := listAllPages[api.AuditRecord](root, "/v1/audit-log?action=backup.download", 10)
	assertEqual(t, convertSlice(downloads, func(record api.AuditRecord) string { return record.CallerID }), []string{second.ID})
}

func TestPeriodSelectionRejectsBadInput(t *testing.T) {
	root := startSingleNode(t)
	root.defineSequence("bills", `{"format": "B-{yyyy}-{seq}"}`).requireSuccess()
	for _, list := range []string{"ledger", "gaps", "counters", "report"} {
		path := "/v1/sequences/bills/" + list
		root.get(path+"?period=december").requireProblem(api.CodeInvalidRequest, "december", "2026-12")
		root.get(path+"?date_to=2026-02-30").requireProblem(api.CodeInvalidRequest, "2026-02-30")
		root.get(path+"?period=2026&date_from=2027-01-01").requireProblem(api.CodeInvalidRequest, "no date in common")
	}
	root.get("/v1/sequences/bills/report?format=csv&period=x").requireProblem(api.CodeInvalidRequest)
	root.get("/v1/sequences/bills/audit-export?period=2026-12").requireProblem(api.CodeInvalidRequest, "no counter period")
	root.get("/v1/sequences/bills/audit-export").requireProblem(api.CodeInvalidRequest, "period is required")
	root.get("/v1/ledger?after=17").requireProblem(api.CodeInvalidRequest, "next_cursor")
	root.get("/v1/ledger?after=0000000000ff-0000-000000000001").requireProblem(api.CodeCursorDiverged)
	root.get("/v1/ledger?wait=2m").requireProblem(api.CodeInvalidRequest, "at most 1m")
	root.get("/v1/ledger?sequence=missing").requireProblem(api.CodeNotFound)
}
