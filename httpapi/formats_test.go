package httpapi

import (
	"net/http"
	"testing"

	"example.com/numero/api"
)

func TestFormatFieldsCanBeSentBack(t *testing.T) {
	c := startSingleNode(t)
	saved := c.defineSequence("s", `{"format": "{$kind}{yyMMddHH}{seq:2:custom}", "alphabet": "01", "reset": "hourly", "day_start": "4:00",
		"fiscal_start_month": 4, "fiscal_start_day": 6, "vars": {"kind": {"values": ["INV", "CN"]}}}`).requireStatus(http.StatusCreated)
	saved.assertBodyContains(`"day_start":"04:00"`, `"fiscal_start_day":6`, `"values":["INV","CN"]`, `"resolved_reset":"hourly"`)
	c.defineSequence("s", saved.Body.String()).assertHeader("ETag", `"1"`)
	c.reserve("s", `{"vars": {"kind": "CN"}, "date": "2024-03-15T01:30:00Z"}`).assertNumbers("CN2403140101").assertBodyContains(`"period":"2024-03-14T01"`)
	c.defineSequence("t", `{"format": "{seq}", "day_start": "24:00"}`).requireProblem(api.CodeInvalidDefinition, "day_start")
	c.defineSequence("t", `{"format": "{seq}", "fiscal_start_day": 0}`).requireProblem(api.CodeInvalidDefinition, "fiscal_start_day")
	c.withHeader("Accept-Language", "zh").defineSequence("t", `{"format": "单号｛seq：4｝"}`).requireProblem(api.CodeInvalidDefinition, "全角", "{seq:4}")
	c.defineSequence("t", `{"format": "｛yyyy｝-{seq}"}`).assertBodyContains(`"code":"full_width_token"`)
	c.sendRequest(post, "/v1/sequences/s/preview", `{"vars": {"kind": "CN"}, "date": "2024-03-15T09:30:00Z"}`).assertBodyContains(`"period":"2024-03-15T10"`)
}

func TestRanges(t *testing.T) {
	c := startSingleNode(t)
	const path, granted = "/v1/sequences/s/ranges", `{"label": "B", "first": 11, "last": "20", "valid_from": "2024-01-01"}`
	c.sendRequest(post, "/v1/preview", `{"definition": {"format": "{range}{seq}", "ranges": true, "vars": {"range": {"length": 2}}}}`).assertBodyContains(`"AA1"`)
	c.defineSequence("s", `{"format": "{range}-{seq}", "ranges": true}`).requireSuccess()
	c.reserve("s", "").requireProblem(api.CodeExhausted, "add a range")
	c.sendRequest(post, path, `{"label": "B", "first": 11}`).requireProblem(api.CodeInvalidRequest, "first and last")
	c.sendRequest(post, path, `{"label": "B\u200b", "first": 11, "last": 20}`).requireProblem(api.CodeInvalidRequest, "invisible")
	c.sendRequest(post, path, granted).requireStatus(http.StatusCreated).assertBodyContains(`"status":"active"`, `"next":"11"`)
	c.sendRequest(post, path, granted).requireStatus(http.StatusOK)
	c.sendRequest(post, path, `{"label": "B", "first": 20, "last": 30}`).requireProblem(api.CodeConflict, "overlaps")
	c.sendRequest(post, path, `{"label": "A", "first": 1, "last": 30, "valid_through": "2020-01-01"}`).assertBodyContains(`"status":"expired"`)
	c.reserve("s", `{"count": 8}`).assertBodyContains(`"warnings":[]`)
	c.reserve("s", "").assertNumbers("B-19").assertBodyContains(`"code":"range_low"`)
	c.get("/v1/sequences/s").assertBodyContains(`"next":"B-20"`)
	c.get("/v1/sequences/s/counters").assertBodyContains(`"range":{"first":"11","last":"20"}`, `"max_used":0.9`)
	c.get("/metrics").assertBodyContains(`numero_range_remaining_values{sequence="s",tenant="default"} 1`, `numero_range_used_ratio{sequence="s",tenant="default"} 0.9`)
	c.get("/v1/audit-log").assertBodyContains(`"range.add"`)
	assertEqual(t, convertSlice(listAllPages[api.Range](c, path+"?", 1), func(r api.Range) string { return r.Label }), []string{"B", "A"})
}

func TestRestart(t *testing.T) {
	c := startSingleNode(t)
	const path = "/v1/sequences/s?restart=true"
	c.defineSequence("s", `{"format": "A{fy}-{seq}"}`).requireSuccess()
	c.reserve("s", `{"date": "2024-03-15"}`).assertNumbers("A2024-1")
	c.sendRequest(put, path, `{"format": "A{fy}-{seq}"}`).requireProblem(api.CodeUnsafeDefinition, "two requests would print")
	c.sendRequest(put, path, `{"format": "A{fy}-{seq}", "fiscal_start_month": 2}`).requireProblem(api.CodeUnsafeDefinition, `"A2024-1"`)
	c.sendRequest(post, "/v1/preview", `{"sequence": "s", "restart": true, "date": "2024-03-15", "definition": {"format": "B{fy}-{seq}"}}`).assertBodyContains(`"B2024-1"`)
	for range 2 {
		c.sendRequest(put, path, `{"format": "B{fy}-{seq}", "fiscal_start_month": 2}`).assertHeader("ETag", `"2"`)
	}
	c.reserve("s", `{"date": "2024-03-15"}`).assertNumbers("B2024-1")
	c.get("/v1/sequences/s/counters").assertBodyContains(`"period_start":"2024-01-01"`, `"period_start":"2024-02-01"`, `"restarts":1`)
	c.get("/v1/audit-log").assertBodyContains(`"sequence.restart"`)
}

func TestDeleteScope(t *testing.T) {
	c := startSingleNode(t)
	const path = "/v1/sequences/s/scopes/"
	c.defineSequence("s", `{"format": "{seq}", "scoped": true}`).requireSuccess()
	c.reserve("s", `{"scope": "é/1"}`).requireSuccess()
	c.reserve("s", `{"scope": "other"}`).requireSuccess()
	c.sendRequest(del, path+"unknown", "").requireProblem(api.CodeNotFound)
	for range 2 {
		c.sendRequest(del, path+"e%CC%81%2F1", "").requireStatus(http.StatusNoContent)
	}
	c.reserve("s", `{"scope": "é/1"}`).requireProblem(api.CodeConflict, "cannot be used again")
	assertEqual(t, convertSlice(listAllPages[api.Counter](c, "/v1/sequences/s/counters?", 5), func(counter api.Counter) string { return counter.Scope }), []string{"other"})
	c.get("/v1/audit-log").assertBodyContains(`"scope.delete"`)
}
