package httpapi

import (
	"testing"
	"time"

	"example.com/numero/api"
)

func TestLookalikeScopeIsNamedOnlyToATokenThatMayListScopes(t *testing.T) {
	c := startSingleNode(t)
	c.defineSequence("s", `{"format": "{seq}", "scoped": true}`).requireSuccess()
	c.reserve("s", `{"scope": "Acme"}`).assertNumbers("1")
	c.reserve("s", `{"scope": "acme\u200b"}`).requireProblem(api.CodeConflict, `existing scope "Acme"`)
	c.post("/v1/reserve/each", `{"calls": [{"sequence": "s", "scope": "ACME"}]}`).assertBodyContains(`existing scope \"Acme\"`)
	c.post("/v1/sequences/s/preview", `{"scope": "ACME"}`).requireProblem(api.CodeConflict, `existing scope "Acme"`)

	browser := c.withToken(c.createToken(`{"name": "form", "role": "hold"}`).Token)
	browser.post("/v1/sequences/s/holds", `{"scope": "ACME", "holder": "ann"}`).requireProblem(api.CodeConflict, "from an existing scope only")
	browser.post("/v1/sequences/s/preview", `{"scope": "ACME"}`).requireProblem(api.CodeConflict, "from an existing scope only")

	c.post("/v1/sequences/s/scopes", `{"scope": "ACME", "distinct": true}`).requireSuccess()
	c.reserve("s", `{"scope": "ACME"}`).assertNumbers("1")
}

func TestNeighbourIsNamedOnlyToATokenThatMayAccessIt(t *testing.T) {
	c := startSingleNode(t)
	c.defineSequence("low", `{"format": "N{seq:6}", "max": 499999, "namespace": "n"}`).requireSuccess()
	c.defineSequence("high", `{"format": "N{seq:6}", "start": 500000, "namespace": "n"}`).requireSuccess()
	const rows = `{"rows": [{"number": "N500001"}, {"number": "N000001"}]}`
	problem := c.post("/v1/sequences/high/import", rows).requireProblem(api.CodeConflict, `sequence "low"`)
	assertEqual(t, *problem.Item, 1)
	bound := c.withToken(c.createToken(`{"name": "importer", "role": "manage", "sequence": "high"}`).Token)
	bound.post("/v1/sequences/high/import", rows).requireProblem(api.CodeConflict, "another sequence")
}

func TestImportDryRunReportsEachKindOfProblemAtItsRow(t *testing.T) {
	c := startSingleNode(t)
	c.defineSequence("low", `{"format": "{$dept}-{seq:3}", "max": 99, "namespace": "n"}`).requireSuccess()
	c.defineSequence("s", `{"format": "{$dept}-{seq:3}", "start": 100, "namespace": "n"}`).requireSuccess()
	report := decodeResponse[api.Import](c.post("/v1/sequences/s/import", `{"dry_run": true, "rows": [
		{"number": "?"}, {"number": "HR-107"}, {"number": "HR-007"}, {"number": "IT-107"}, {"number": "HR-107"}, {"last": 3}, {"number": "IT-108"}]}`))
	assertEqual(t, report.RowCounters, []int{-1, 0, -1, -1, 0, -1, 0})
	codes := convertSlice(report.Problems, func(problem api.ImportProblem) api.Code { return problem.Code })
	assertEqual(t, codes, []api.Code{api.CodeInvalidRequest, api.CodeConflict, api.CodeConflict, api.CodeInvalidRequest})
	assertEqual(t, []int{report.Imported, report.Known}, []int{2, 1})
}

func TestUnprintedPeriodIsTodayInTheSequencesZone(t *testing.T) {
	c := startSingleNode(t)
	c.defineSequence("tickets", `{"format": "A{seq:2}", "reset": "daily", "allow_repeats": true, "timezone": "Pacific/Kiritimati"}`).requireSuccess()
	today := decodeResponse[api.Reservation](c.reserve("tickets", "")).Period
	c.get("/v1/sequences/tickets/explain?number=A01").assertBodyContains(`"status":"issued"`)
	assertEqual(t, decodeResponse[api.Marked](c.post("/v1/sequences/tickets/claim", `{"number": "A02"}`)).Period, today)
	c.reserve("tickets", "").assertNumbers("A03")

	c.clock.Add(int64(24 * time.Hour))
	c.post("/v1/sequences/tickets/void", `{"number": "A01"}`).requireProblem(api.CodeConflict)
	c.post("/v1/sequences/tickets/void", `{"number": "A01", "date": "`+today+`"}`).assertBodyContains(`"changed":true`)
	c.get("/v1/explain?number=A01&date=" + today).assertBodyContains(`"status":"voided"`)
}

func TestCloseRespondsAfterItsHoldsHaveExpired(t *testing.T) {
	c := startSingleNode(t)
	c.defineSequence("s", `{"format": "{yyyy}-{seq}", "scoped": true}`).requireSuccess()
	c.post("/v1/sequences/s/holds", `{"scope": "a", "holder": "ann", "date": "2020-12-31"}`).requireSuccess()
	c.post("/v1/sequences/s/close", `{"scope": "a", "through": "2020-12-31"}`).requireSuccess()
	c.get("/v1/sequences/s/ledger?kind=expired").assertBodyContains(`"number":"2020-1"`)

	c.post("/v1/sequences/s/close", `{"through": "2020-06-30"}`).requireProblem(api.CodeConflict, "keep_later", "reopen")
	c.post("/v1/sequences/s/close", `{"through": "2020-06-30", "keep_later": true}`).requireSuccess()
	c.reserve("s", `{"scope": "a", "date": "2020-12-31"}`).requireProblem(api.CodePeriodClosed)
	c.post("/v1/sequences/s/close", `{"through": "2020-06-30", "reopen": true}`).assertBodyContains(`"reopen":true`)
	c.reserve("s", `{"scope": "a", "date": "2020-12-31"}`).assertNumbers("2020-2")
}

func TestCounterReportsDocumentDatesAndShareFromStart(t *testing.T) {
	c := startSingleNode(t)
	c.defineSequence("s", `{"format": "{yyyy}-{seq}", "start": 901, "max": 1000}`).requireSuccess()
	c.reserve("s", `{"date": "2020-03-15"}`).requireSuccess()
	c.post("/v1/sequences/s/advance", `{"last": 925, "date": "2020-01-01"}`).requireSuccess()
	counter := listAllPages[api.Counter](c, "/v1/sequences/s/counters?", 10)[0]
	assertEqual(t, []string{counter.FirstDate, counter.LastDate}, []string{"2020-03-15", "2020-03-15"})
	assertEqual(t, *counter.MaxUsed, 0.25)
}

func TestLiftFloorListsTheSequencesThatKeepIt(t *testing.T) {
	source := startSingleNode(t)
	source.defineSequence("stores", `{"format": "{$store}-{seq}", "per": ["store"]}`).requireSuccess()
	c := startRestoredNode(t, source)
	c.post("/v1/cluster/unseal", `{"skip": 100, "old_cluster_stopped": true}`).requireSuccess()
	c.defineSequence("short", `{"format": "{seq}", "max": 99}`).assertBodyContains(`"code":"floor_exhausts"`)

	assertEqual(t, decodeResponse[api.Cluster](c.post("/v1/cluster/lift-floor", "")).FloorSequences, []string{"default/stores"})
	c.reserve("stores", `{"vars": {"store": "B"}}`).assertNumbers("B-101")
	c.post("/v1/cluster/lift-floor", `{"sequences": ["store"]}`).requireProblem(api.CodeNotFound, "store")
	assertEqual(t, decodeResponse[api.Cluster](c.post("/v1/cluster/lift-floor", `{"sequences": ["stores"]}`)).FloorSequences, nil)
	c.reserve("stores", `{"vars": {"store": "C"}}`).assertNumbers("C-1")
}
