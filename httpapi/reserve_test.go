package httpapi

import (
	"fmt"
	"net/http"
	"slices"
	"sync"
	"testing"
	"time"

	"example.com/numero/httpapi/wire"
)

func TestReserveAnswer(t *testing.T) {
	c := startSingleNode(t)
	c.defineSequence("orders", `{"format": "ORD-{yyyyMMdd}-{seq:6}"}`).requireStatus(http.StatusCreated)
	assertEqual(t, c.reserve("orders", "").Body.String(), `{"numbers":["ORD-20240315-000001"],"first":"1","last":"1","period":"2024-03-15","warnings":[]}`+"\n")
	assertEqual(t, decodeResponse[wire.Reservation](c.reserve("orders", `{"count": 2}`)).CurrentForMS, (14*time.Hour - time.Second).Milliseconds())

	c.defineSequence("a:b", `{"format": "\"{$v}\\<{seq:2}", "start": 99}`).requireSuccess()
	c.reserve("a:b", `{"count": 2, "vars": {"v": "№"}}`).assertNumbers(`"№\<99`, `"№\<100`).assertBodyContains("width_exceeded")

	c.defineSequence("big", `{"format": "{seq}", "start": 9007199254740993}`).assertBodyContains(`"start":"9007199254740993"`)
	c.reserve("big", "").assertBodyContains(`"first":"9007199254740993"`)

	c.defineSequence("jakarta", `{"format": "{yyyyMM}-{seq:4}", "timezone": "Asia/Jakarta"}`).requireSuccess()
	c.reserve("jakarta", `{"date": "2021-01-31T23:48Z"}`).assertNumbers("202102-0001")
	c.reserve("jakarta", `{"date": "2021-01-31"}`).assertNumbers("202101-0001")
}

func TestLongBatchPassesOverClaims(t *testing.T) {
	c := startSingleNode(t)
	for key, prefix := range map[string]string{"plain": "N-", "escaped": `N"`} {
		c.defineSequence(key, fmt.Sprintf(`{"format": %q, "step": 2}`, prefix+"{seq}")).requireSuccess()
		var numbers []string
		for value := 1; len(numbers) < wire.MaxCount; value += 2 {
			if number := fmt.Sprint(prefix, value); slices.Contains([]int{1, 5, 7, 999, 20_005}, value) {
				c.post("/v1/sequences/"+key+"/claim", fmt.Sprintf(`{"number": %q}`, number)).requireSuccess()
			} else {
				numbers = append(numbers, number)
			}
		}
		c.reserve(key, fmt.Sprintf(`{"count": %d}`, len(numbers))).assertNumbers(numbers...)
	}
}

func TestBatchIsCurrentOnlyUntilTheClocksChange(t *testing.T) {
	c := startSingleNode(t)
	c.defineSequence("s", `{"format": "{yyyy}-{seq}", "timezone": "Europe/Berlin"}`).requireSuccess()
	summer := time.Date(2024, 3, 31, 1, 0, 0, 0, time.UTC)
	assertEqual(t, decodeResponse[wire.Reservation](c.reserve("s", `{"count": 2}`)).CurrentForMS, summer.Sub(testEpoch).Milliseconds())
}

func TestEachRefusalHasItsOwnCode(t *testing.T) {
	c := startSingleNode(t)
	c.defineSequence("s", `{"format": "{yyyy}-{seq}", "start": 99, "max": 100}`).requireSuccess()
	assertEqual(t, c.reserve("s", `{"count": 3}`).requireProblem(wire.CodeExhausted).Item, nil)
	c.post("/v1/sequences/s/close", `{"through": "2023-12-31"}`).requireSuccess()
	c.reserve("s", `{"date": "2023-06-01"}`).requireProblem(wire.CodePeriodClosed)
	c.reserve("s", `{"count": 2}`).assertNumbers("2024-99", "2024-100")
	c.defineSequence("s", `{"format": "{yyyy}-{seq}", "enabled": false}`).requireSuccess()
	c.reserve("s", "").requireProblem(wire.CodeDisabled)
	codes := convertSlice(listAllPages[wire.Refusal](c, "/v1/sequences/s/refusals?", 2), func(r wire.Refusal) wire.Code { return r.Code })
	assertEqual(t, codes, []wire.Code{wire.CodeDisabled, wire.CodePeriodClosed, wire.CodeExhausted})
}

func TestKeysAndReferencesReplay(t *testing.T) {
	c := startSingleNode(t)
	c.defineSequence("s", `{"format": "{yyyyMMdd}-{seq}"}`).requireSuccess()
	c.withIdempotencyKey("k").reserve("s", "").assertNumbers("20240315-1").assertHeader(wire.HeaderReplayed, "")
	c.reserve("s", `{"reference": "doc"}`).assertNumbers("20240315-2")
	c.clock.Add(int64(20 * time.Hour))
	c.defineSequence("s", `{"format": "N{yyyyMMdd}-{seq}"}`).requireSuccess()
	c.withIdempotencyKey("k").reserve("s", "").assertNumbers("20240315-1").assertHeader(wire.HeaderReplayed, "true")
	c.reserve("s", `{"reference": "doc"}`).assertNumbers("20240315-2").assertHeader(wire.HeaderReplayed, "true")
	assertEqual(t, c.withIdempotencyKey("k").reserve("s", `{"count": 2}`).requireProblem(wire.CodeKeyReused).Numbers, []string{"20240315-1"})
	c.post("/v1/sequences/s/void", `{"number": "20240315-2"}`).assertBodyContains(`"voided"`)
	c.reserve("s", `{"reference": "doc"}`).requireProblem(wire.CodeConflict, "voided")
}

func TestFormWithAHeldHeaderAndRows(t *testing.T) {
	c := startSingleNode(t)
	c.defineSequence("head", `{"format": "H{seq}"}`).requireSuccess()
	c.defineSequence("row", `{"format": "R{seq}"}`).requireSuccess()
	for range 2 {
		assertEqual(t, decodeResponse[wire.Hold](c.post("/v1/sequences/head/holds", `{"holder": "form"}`)), wire.Hold{Number: "H1", ExpiresAt: testEpoch.Add(30 * time.Minute)})
	}
	const form = `{"actor": "u7", "items": [{"sequence": "row", "count": 2}, {"sequence": "head", "holder": "form", "number": "%s"}]}`
	assertEqual(t, c.post("/v1/reserve", fmt.Sprintf(form, "H2")).requireProblem(wire.CodeConflict).Item, new(1))
	for range 2 {
		c.withIdempotencyKey("save").post("/v1/reserve", fmt.Sprintf(form, "H1")).assertBodyContains(`["R1","R2"]`, `["H1"]`)
	}
	c.post("/v1/sequences/head/holds/confirm", `{"holder": "form", "number": "H1"}`).requireProblem(wire.CodeConflict)
	c.get("/v1/sequences/head/ledger?kind=confirmed").assertBodyContains(`"actor":"u7","source":"hold"`)

	c.post("/v1/sequences/head/holds", `{"holder": "other", "ttl": 60}`).assertBodyContains(`"H2"`)
	c.post("/v1/sequences/head/holds/confirm", `{"holder": "other", "number": "H2", "reference": "doc"}`).assertNumbers("H2")
}

func TestJoinedCallsSucceedOrFailAlone(t *testing.T) {
	c := startSingleNode(t)
	c.defineSequence("s", `{"format": "{seq}"}`).requireSuccess()
	results := decodeResponse[wire.CallsResponse](c.post("/v1/reserve/each", `{"calls": [
		{"sequence": "s", "idempotency_key": "a"}, {"sequence": "none"}, {"sequence": "s", "date": "soon"},
		{"sequence": "s", "idempotency_key": "a"}, {"sequence": "s", "idempotency_key": "a", "count": 2}, {"sequence": "s", "count": 2}]}`)).Results
	assertEqual(t, convertSlice(results, func(r wire.CallResult) string {
		if r.Error != nil {
			return fmt.Sprint(string(r.Error.Code), r.Error.Numbers)
		}
		return fmt.Sprint(r.Reservation.Numbers, r.Replayed)
	}), []string{"[1] false", "not_found[]", "invalid_request[]", "[1] true", "key_reused[1]", "[2 3] false"})
}

func TestPreviewConsumesAndRecordsNothing(t *testing.T) {
	c := startSingleNode(t)
	c.post("/v1/preview", `{"definition": {"format": "{yyyyMM}-{seq}", "enabled": false}, "count": 2}`).
		assertNumbers("202403-1", "202403-2").assertBodyContains(`"resolved_reset":"monthly"`, `"starts":"2024-04-01","number":"202404-1"`)
	c.post("/v1/preview", `{"format": "{$a}-{seq}", "start": 5, "count": 2, "vars": {"a": "X"}}`).assertNumbers("X-5", "X-6")
	c.post("/v1/preview", `{"format": "{$a|XY}{seq}", "per": ["a"], "vars": {"a": {"length": 2}}}`).assertNumbers("XY1")
	c.post("/v1/preview", `{"format": "{seq}", "cuont": 2}`).requireProblem(wire.CodeInvalidRequest, "cuont")
	c.get("/v1/tenants").assertBodyContains("[]")
	c.defineSequence("s", `{"format": "{seq}"}`).requireSuccess()
	c.reserve("s", "").assertNumbers("1")
	c.post("/v1/sequences/s/preview", "").assertNumbers("2")
	c.post("/v1/sequences/s/preview", `{"scope": "x"}`).requireProblem(wire.CodeInvalidRequest)
	c.post("/v1/preview", `{"sequence": "s", "definition": {"format": "A{seq:2}"}}`).assertNumbers("A02")
	c.post("/v1/preview", `{"sequence": "s", "definition": {"format": "1{seq}"}}`).requireProblem(wire.CodeUnsafeDefinition)
	c.get("/v1/sequences/s/refusals").assertBodyContains("[]")
	c.reserve("s", "").assertNumbers("2")
}

func TestEveryNodeSeesWhatAnotherAcknowledged(t *testing.T) {
	t.Parallel()
	nodes := startNodes(t, 3, testOptions{})
	for i := range 9 {
		here, there, key := nodes[i%3], nodes[(i+1)%3], fmt.Sprint("s", i)
		token := here.createToken(`{"name": "t", "role": "reserve"}`)
		there.withToken(token.Token).get("/v1/whoami").requireSuccess()
		here.defineSequence(key, `{"format": "{yyyyMMdd}-{seq}", "timezone": "Asia/Tokyo"}`).requireSuccess()
		there.withToken(token.Token).reserve(key, `{"date": "2024-03-14T20:00:00Z"}`).assertNumbers("20240315-1")
		here.defineSequence(key, `{"format": "{yyyyMMdd}-{seq}", "timezone": "America/Lima"}`).requireSuccess()
		there.post("/v1/reserve/each", `{"calls": [{"sequence": "`+key+`"}, {"sequence": "`+key+`", "date": "2024-03-14T20:00:00Z"}]}`).assertBodyContains("20240315-2", "20240314-1")
		here.get("/v1/sequences/" + key).assertBodyContains(`"issued":"3"`)
		here.sendRequest(del, "/v1/tokens/"+token.ID, "").requireSuccess()
		there.withToken(token.Token).get("/v1/sequences").requireProblem(wire.CodeUnauthenticated)
	}
	nodes[2].post("/v1/cluster/verify", "").assertBodyContains(`"equal":true`)
}

func TestConcurrentEditsOfANamespaceAllLand(t *testing.T) {
	c := startSingleNode(t)
	var group sync.WaitGroup
	for i := range 16 {
		group.Go(func() {
			assertEqual(t, c.defineSequence(fmt.Sprint("s", i), fmt.Sprintf(`{"format": "N%d-{seq}", "namespace": "n"}`, i)).Code, http.StatusCreated)
		})
	}
	group.Wait()
	c.defineSequence("other", `{"format": "N7-{seq:2}", "namespace": "n"}`).requireProblem(wire.CodeUnsafeDefinition, "s7")
}
