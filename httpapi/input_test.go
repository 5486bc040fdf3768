package httpapi

import (
	"io"
	"net/http"
	"strings"
	"testing"

	"example.com/numero/cluster"
	"example.com/numero/httpapi/wire"
	"example.com/numero/service"
)

func TestBadDrawNamesItsCauseAndConsumesNothing(t *testing.T) {
	c := startSingleNode(t)
	c.defineSequence("orders", `{"format": "{$shop|A}-{seq}"}`).requireSuccess()
	long := strings.Repeat("x", 256)
	for body, cause := range map[string]string{
		`{"count": 1`:                     "not valid JSON",
		`count=1`:                         "not valid JSON",
		`{} {}`:                           "not valid JSON",
		"{\"actor\": \"\xff\"}":           "UTF-8",
		`[]`:                              "JSON object",
		`{"cuont": 2}`:                    `unknown field "cuont"; the fields here are count, scope`,
		`{"Count": 2}`:                    `unknown field "Count"`,
		`{"count": 1, "count": 2}`:        "twice",
		`{"count": 0}`:                    "count is 0",
		`{"count": -1}`:                   "count is -1",
		`{"count": 10001}`:                "between 1 and 10000",
		`{"count": 1.5}`:                  "count must be a whole number",
		`{"count": "2"}`:                  "count must be a whole number",
		`{"count": 99999999999999999999}`: "count is out of range",
		`{"date": "15.03.2024"}`:          "2024-03-15",
		`{"date": "2024-02-30"}`:          "2024-02-30",
		`{"date": "2024-03-15T10:00:00"}`: "instant",
		`{"date": "0001-01-01"}`:          "1970",
		`{"date": "2024-03-17"}`:          "future_days",
		`{"scope": "acme"}`:               "not scoped",
		`{"scope": "acme "}`:              "space",
		`{"scope": "a\u0000b"}`:           "control character",
		`{"scope": "` + long + `"}`:       "255",
		`{"reference": "` + long + `"}`:   "255",
		`{"actor": "\u001b[2J"}`:          "control character",
		`{"vars": {"shop": 7}}`:           "vars.shop must be a string",
		`{"vars": {"shpo": "B"}}`:         "shpo",
		`{"vars": {"shop": "\u0378"}}`:    "does not assign",
		strings.Repeat(`{"vars":`, 20000): "depth",
	} {
		c.reserve("orders", body).requireProblem(wire.CodeInvalidRequest, cause)
	}
	c.reserve("orders", strings.Repeat(" ", wire.MaxBodyBytes+1)).requireProblem(wire.CodeTooLarge, "1 MiB")
	c.withIdempotencyKey(long).reserve("orders", "").requireProblem(wire.CodeInvalidRequest, "Idempotency-Key")
	c.withIdempotencyKey("").reserve("orders", "").requireProblem(wire.CodeInvalidRequest, "Idempotency-Key")
	c.withHeader(wire.HeaderTenant, "a b").reserve("orders", "").requireProblem(wire.CodeInvalidRequest, "Numero-Tenant")
	c.withToken("").reserve("orders", "").assertHeader("WWW-Authenticate", "Bearer").requireProblem(wire.CodeUnauthenticated, "Authorization")
	c.reserve("order", "").requireProblem(wire.CodeNotFound, `"order"`)
	c.reserve("a%3Ab", "").requireProblem(wire.CodeNotFound, `"a:b"`)
	c.reserve("a%2Fb", "").requireProblem(wire.CodeInvalidRequest, `"a/b"`)
	c.post("/v1/sequences/orders/reserve?count=2", "").requireProblem(wire.CodeInvalidRequest, "JSON body")
	c.post("/v1/sequences/orders//reserve", "").requireProblem(wire.CodeNotFound)
	c.post("/v1/sequences/orders/holds/reserve", "").requireProblem(wire.CodeNotFound)
	c.get("/v1/sequences/orders/reserve").assertHeader("Allow", "POST").requireProblem(wire.CodeMethodNotAllowed, "POST")
	c.post("/v1/reserve", `{"items": []}`).requireProblem(wire.CodeInvalidRequest, "at least one")
	c.post("/v1/reserve", `{"items": [`+strings.Repeat(`{"sequence": "orders", "count": 10000},`, 10)+`{"sequence": "orders"}]}`).requireProblem(wire.CodeTooLarge, "100000")
	c.withIdempotencyKey("k").post("/v1/reserve/each", `{"calls": [{"sequence": "orders"}]}`).requireProblem(wire.CodeInvalidRequest, "idempotency_key")

	c.reserve("orders", "\ufeff{\r\n}\r\n").assertNumbers("A-1")
}

func TestBodyOfUnknownLengthIsBounded(t *testing.T) {
	c := startSingleNode(t)
	c.defineSequence("orders", `{"format": "{seq}"}`).requireSuccess()
	for size, status := range map[int]int{wire.MaxBodyBytes: http.StatusOK, wire.MaxBodyBytes + 1: http.StatusRequestEntityTooLarge} {
		r := c.newRequest(post, "/v1/sequences/orders/reserve", "")
		r.Body, r.ContentLength = io.NopCloser(strings.NewReader(strings.Repeat(" ", size))), -1
		assertEqual(t, c.serveRequest(r).Code, status)
	}
	waitUntil(t, "the memory is given back", func() bool { return c.getUsage() == service.Usage{} })
}

func TestScarceMemoryTurnsAwayOnlyLargeBodies(t *testing.T) {
	c := startSingleNode(t)
	c.defineSequence("orders", `{"format": "ORD-{seq:6}"}`).requireSuccess()
	principal, err := c.api.service.Authenticator.Authenticate(t.Context(), service.Credentials{Token: cluster.RootCredential(testSecret)})
	requireNoError(t, err)
	lease := c.api.service.Admission.NewLease(principal)
	requireNoError(t, lease.ReserveBufferBytes(service.MaxTenantBufferBytes))
	c.reserve("orders", strings.Repeat(" ", 2*service.FreeBufferBytes)).assertHeader("Retry-After", "1").requireProblem(wire.CodeOverloaded)
	numbers := decodeResponse[wire.Reservation](c.reserve("orders", `{"count": 10000}`)).Numbers
	assertEqual(t, []string{numbers[0], numbers[9999]}, []string{"ORD-000001", "ORD-010000"})
}

func TestBadDefinitionNamesItsField(t *testing.T) {
	c := startSingleNode(t)
	for field, rest := range map[string]string{
		"step": `"step": 0`, "start": `"start": "-1"`, "reset": `"reset": "minutely"`, "timezone": `"timezone": "Mars/Olympus"`,
		"week_start": `"week_start": "friday"`, "overflow": `"overflow": "ignore"`, "retention": `"retention": "1h"`,
		"future_days": `"future_days": -1`, "namespace": `"namespace": "a b"`, "new_scopes": `"new_scopes": "refuse"`,
		"fiscal_start_month": `"fiscal_start_month": 13`, "max_length": `"max_length": 0`, "per": `"per": ["shop"]`,
		"name": `"name": "` + strings.Repeat("x", 256) + `"`,
	} {
		assertEqual(t, c.defineSequence("s", `{"format": "{seq}", `+rest+`}`).requireProblem(wire.CodeInvalidDefinition, field).Field, field)
	}
	c.defineSequence("s", ``).requireProblem(wire.CodeInvalidDefinition, "format")
	c.defineSequence("s", `{"format": "{YYYYMMDD}{seq}"}`).requireProblem(wire.CodeInvalidDefinition, "yyyyMMdd")
	c.defineSequence("s", `{"format": "{seq}", "start": "9223372036854775808"}`).requireProblem(wire.CodeInvalidRequest, "start", "whole number")
	if p := c.defineSequence("s", `{"format": "{yyyyMM}-{seq}", "reset": "daily"}`).requireProblem(wire.CodeUnsafeDefinition); p.Collision == nil {
		t.Errorf("no example in %+v", p)
	}
	c.get("/v1/sequences/s").requireProblem(wire.CodeNotFound)
}

func TestBadQueryNamesItsParameter(t *testing.T) {
	c := startSingleNode(t)
	c.defineSequence("s", `{"format": "{seq}"}`).requireSuccess()
	for _, query := range []string{"page_size=0", "page_size=1001", "page_token=x", "from=yesterday", "kind=lost", "order=up", "expand=maybe", "format=xml", "scpoe=a", "scope=a&scope=b"} {
		name, _, _ := strings.Cut(query, "=")
		c.get("/v1/sequences/s/ledger?"+query).requireProblem(wire.CodeInvalidRequest, name)
	}
	c.get("/v1/sequences/s/explain").requireProblem(wire.CodeInvalidRequest, "number is required")
	c.withHeader(wire.HeaderRequestID, "trace-7").get("/v1/sequences/s").requireSuccess().assertHeader(wire.HeaderRequestID, "trace-7")
}

func FuzzRequestNeverFailsTheNode(f *testing.F) {
	c := startNodes(f, 1, testOptions{})[0]
	c.defineSequence("s", `{"format": "{$v|a}-{yyyy}-{seq:3}", "per": ["v"]}`).requireSuccess()
	var paths []string
	for _, rt := range listRoutes() {
		if rt.method == post && !strings.Contains(rt.path, "/cluster/") {
			paths = append(paths, strings.Replace(rt.path, "{key}", "s", 1))
		}
	}
	for i := range paths {
		for _, body := range []string{
			`{"count": 2, "vars": {"v": "é"}, "date": "2020-01-01T00:00:00+14:00"}`, `{"number": "a-2024-007"}`, `{"last": 9}`, `{"holder": "h"}`,
			`{"rows": [{"number": "b-2023-002", "reference": "r"}, {"last": "4"}], "dry_run": true}`, `{"items": [{"sequence": "s"}]}`,
			`{"definition": {"format": "{random:4}{check:luhn}"}}`,
		} {
			f.Add(uint8(i), body)
		}
	}
	f.Fuzz(func(t *testing.T, path uint8, body string) {
		w := c.withTest(t).serveRequest(c.withTest(t).newRequest(post, paths[int(path)%len(paths)], body))
		if w.Code >= http.StatusInternalServerError {
			t.Fatalf("%d %s", w.Code, w.Body)
		}
	})
}
