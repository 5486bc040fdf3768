package httpapi

import (
	"encoding/csv"
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"example.com/numero/httpapi/wire"
)

func ledgerNumbers(c testClient, query string, size int) string {
	c.t.Helper()
	return strings.Join(convertSlice(listAllPages[wire.Record](c, "/v1/sequences/s/ledger?"+query, size), func(r wire.Record) string { return r.Number }), " ")
}

func TestLedgerFiltersExpandsAndPages(t *testing.T) {
	c := startSingleNode(t)
	c.defineSequence("s", `{"format": "{seq}", "timezone": "Asia/Tokyo"}`).requireSuccess()
	c.reserve("s", `{"count": 5, "actor": "u1"}`).requireSuccess()
	c.reserve("s", `{"reference": "doc", "source": "web"}`).requireSuccess()
	c.clock.Add(int64(5 * time.Hour)) // midnight in Tokyo
	c.withToken(c.createToken(`{"name": "shop", "role": "reserve"}`).Token).reserve("s", `{"count": 3}`).requireSuccess()
	for query, expected := range map[string]string{
		"": "1 6 7", "order=desc": "7 6 1", "expand=true": "1 2 3 4 5 6 7 8 9", "expand=true&order=desc": "9 8 7 6 5 4 3 2 1",
		"actor=u1": "1", "source=web": "6", "reference=doc": "6", "caller=shop": "7", "kind=voided": "",
		"to=2024-03-15": "1 6", "from=2024-03-16": "7", "from=2024-03-16T00:00:00+09:00": "7", "to=1960-01-01": "",
	} {
		for size := 1; size <= 5; size++ {
			if got := ledgerNumbers(c, query, size); got != expected {
				t.Errorf("%s in pages of %d: %q, expected %q", query, size, got, expected)
			}
		}
	}
	assertEqual(t, listAllPages[wire.Activity](c, "/v1/sequences/s/activity?", 1), []wire.Activity{{Hour: testEpoch, Issued: 6}, {Hour: testEpoch.Add(5 * time.Hour), Issued: 3}})
}

func TestExportHasEveryNumberAndNoFormula(t *testing.T) {
	c := startSingleNode(t)
	c.defineSequence("s", `{"format": "{$v}{seq:4}", "max": 9999}`).requireSuccess()
	c.reserve("s", `{"count": 2500, "vars": {"v": "=A"}, "actor": " @SUM(1)", "source": "x;+1", "reference": "a,\"b\"\nc-d"}`).requireSuccess()
	rows, err := csv.NewReader(c.get("/v1/sequences/s/ledger?format=csv").assertHeader("Content-Type", "text/csv; charset=utf-8").Body).ReadAll()
	requireNoError(t, err)
	assertEqual(t, len(rows), 2501)
	cells := convertSlice([]string{"number", "actor", "source", "reference", "vars"}, func(name string) string { return rows[2500][slices.Index(rows[0], name)] })
	assertEqual(t, cells, []string{"'=A2500", "' @SUM(1)", "x;'+1", "a,\"b\"\nc-d", `{"v":"=A"}`})
	assertEqual(t, strings.Count(c.withHeader("Accept", "text/csv").get("/v1/sequences/s/ledger?expand=false").Body.String(), "issued"), 1)
	c.get("/v1/sequences/none/ledger?format=csv").requireProblem(wire.CodeNotFound)
}

func TestExplainAndSearch(t *testing.T) {
	c := startSingleNode(t)
	c.defineSequence("s", `{"format": "N{seq}"}`).requireSuccess()
	c.defineSequence("other", `{"format": "X{seq}"}`).requireSuccess()
	c.defineSequence("scoped", `{"format": "N{seq}", "scoped": true}`).requireSuccess()
	c.reserve("s", `{"count": 3, "actor": "u1"}`).requireSuccess()
	c.post("/v1/sequences/s/void", `{"number": "N3", "reason": "rolled back"}`).requireSuccess()
	c.post("/v1/sequences/s/claim", `{"number": "N9"}`).requireSuccess()
	for i := range 6 {
		c.reserve("scoped", fmt.Sprintf(`{"scope": "c%d", "count": %d}`, i, 1+i%2)).requireSuccess()
	}
	c.get("/v1/sequences/s/explain?number=N2").assertBodyContains(`"status":"issued"`, `"number":"N2","count":1`, `"actor":"u1"`)
	c.get("/v1/sequences/s/explain?number=N3").assertBodyContains(`"status":"voided"`, "rolled back")
	c.get("/v1/sequences/s/explain?number=Z").assertBodyContains(`"status":"unissued"`, "no format")
	c.get("/v1/sequences/s/gaps").assertBodyContains(`"cause":"voided"`, `"number":"N3","reason":"rolled back"`)
	assertEqual(t, decodeResponse[wire.Explanation](c.get("/v1/sequences/s/explain?number=N9")).Records[0].Date, "")
	for query, expected := range map[string]string{"": "[s/ scoped/c1 scoped/c3 scoped/c5]", "&scope=c0": "[s/ scoped/c0]"} {
		for size := 1; size < 4; size++ {
			found := convertSlice(listAllPages[wire.Explanation](c, "/v1/explain?number=N2"+query, size), func(e wire.Explanation) string { return e.Sequence + "/" + e.Scope })
			assertEqual(t, fmt.Sprint(slices.Sorted(slices.Values(found))), expected)
		}
	}
}

func TestEraseLeavesNoTextAndKeepsCounting(t *testing.T) {
	c := startSingleNode(t)
	c.defineSequence("s", `{"format": "{$who}-{seq}", "per": ["who"]}`).requireSuccess()
	c.reserve("s", `{"vars": {"who": "private"}, "actor": "private", "reference": "private"}`).requireSuccess()
	c.post("/v1/sequences/s/erase", `{}`).requireProblem(wire.CodeInvalidRequest, "name what")
	c.post("/v1/sequences/s/erase", `{"vars": {"who": "PRIVATE"}}`).assertBodyContains(`{"records":1,"counters":1}`)
	for _, list := range []string{"ledger", "ledger?format=csv", "counters", "gaps"} {
		if body := c.get("/v1/sequences/s/" + list).requireSuccess().Body.String(); strings.Contains(body, "private") {
			t.Errorf("%s still has the text: %s", list, body)
		}
	}
	c.reserve("s", `{"vars": {"who": "private"}}`).assertNumbers("private-2")
}

func TestHoldIsExpiredAsSoonAsItsTimeIsUp(t *testing.T) {
	c := startSingleNode(t)
	c.defineSequence("s", `{"format": "H{seq}"}`).requireSuccess()
	c.post("/v1/sequences/s/holds", `{"holder": "a", "ttl": "1s"}`).requireSuccess()
	c.post("/v1/sequences/s/holds", `{"holder": "b", "ttl": "2s"}`).requireSuccess()
	c.post("/v1/sequences/s/holds", `{"holder": "c", "ttl": "3s"}`).requireSuccess()
	c.clock.Add(int64(time.Second))
	c.get("/v1/sequences/s/gaps").assertBodyContains(`"last":"1","cause":"expired"`, `"cause":"held"`)
	c.clock.Add(int64(time.Second))
	c.get("/v1/sequences/s/explain?number=H2").assertBodyContains(`"status":"expired"`)
	c.clock.Add(int64(time.Second))
	c.get("/v1/explain?number=H3").assertBodyContains(`"status":"expired"`)
}
