package httpapi

import (
	"bufio"
	"bytes"
	"compress/gzip"
	"errors"
	"io"
	"net/http"
	"strings"
	"testing"
	"unicode"

	"example.com/numero/api"
	"example.com/numero/cluster"
	"example.com/numero/httpapi/wire"
)

func TestQuotedAndBareIdempotencyKeysAreOneKey(t *testing.T) {
	c := startSingleNode(t)
	c.defineSequence("s", `{"format": "{seq}"}`).requireSuccess()
	c.withIdempotencyKey(`a"b`).reserve("s", "").assertNumbers("1")
	c.withIdempotencyKey(`"a\"b"`).reserve("s", "").assertHeader(wire.HeaderReplayed, "true").assertNumbers("1")
	c.withIdempotencyKey(`"abc"`).reserve("s", "").assertNumbers("2")
	c.withIdempotencyKey(`abc`).reserve("s", "").assertNumbers("2")
	c.post("/v1/reserve/each", `{"calls": [{"sequence": "s", "idempotency_key": "\"abc\""}]}`).assertBodyContains(`"replayed":true`, `["2"]`)
	c.withIdempotencyKey(`""`).reserve("s", "").requireProblem(api.CodeInvalidRequest, "not empty")
}

func TestWeakEntityTagMatchesOnlyInIfNoneMatch(t *testing.T) {
	c := startSingleNode(t)
	c.defineSequence("s", `{"format": "{seq}"}`).requireSuccess()
	const edit = `{"format": "{seq}", "name": "edited"}`
	c.withHeader("If-Match", `W/"1"`).defineSequence("s", edit).requireProblem(api.CodePreconditionFailed, "weak")
	c.withHeader("If-Match", `W/"1", "7"`).sendRequest(del, "/v1/sequences/s", "").requireProblem(api.CodePreconditionFailed, "revision 1")
	c.withHeader("If-None-Match", `W/"1"`).defineSequence("s", edit).requireProblem(api.CodePreconditionFailed, "exists")
	c.withHeader("If-Match", `W/"9", "1"`).defineSequence("s", edit).assertHeader("ETag", `"2"`)
}

func TestCompressedBodyGets415(t *testing.T) {
	c := startSingleNode(t)
	c.defineSequence("s", `{"format": "{seq}"}`).requireSuccess()
	var body bytes.Buffer
	compressor := gzip.NewWriter(&body)
	_, err := io.WriteString(compressor, `{"count": 2}`)
	requireNoError(t, errors.Join(err, compressor.Close()))
	for _, sender := range []testClient{c, c.withHeader("Content-Encoding", "gzip")} {
		response := sender.reserve("s", body.String()).requireStatus(http.StatusUnsupportedMediaType).assertHeader("Accept-Encoding", "identity")
		if !strings.Contains(response.Body.String(), `Content-Encoding \"gzip\"`) {
			t.Errorf("the problem does not name the encoding: %s", response.Body)
		}
	}
	c.reserve("s", "").assertNumbers("1")
}

func TestCORSCoversTheHeadersOfARetry(t *testing.T) {
	c := startSingleNode(t)
	allowed := c.sendRequest(http.MethodOptions, "/v1/sequences/s/holds", "").Header().Get("Access-Control-Allow-Headers")
	exposed := c.post("/v1/sequences/s/holds", "").Header().Get("Access-Control-Expose-Headers")
	for _, check := range [][2]string{{allowed, "Idempotency-Key"}, {allowed, "X-Request-Id"}, {exposed, "Retry-After"}, {exposed, "X-Request-Id"}} {
		if !strings.Contains(check[0], check[1]) {
			t.Errorf("the header list %q lacks %s", check[0], check[1])
		}
	}
}

func TestFailedReadinessProbeIsNotCountedAsARequest(t *testing.T) {
	c := startSingleNode(t)
	c.node.Drain(t.Context())
	c.get("/readyz").requireProblem(api.CodeNoLeader)
	c.get("/v1/whoami").requireSuccess()
	page := c.get("/metrics").assertBodyContains(`route="GET /v1/whoami"`).Body.String()
	if strings.Contains(page, `code="503"`) {
		t.Error("numero_http_requests_total counts the failed probe")
	}
}

func TestAcceptLanguageSelectsEveryText(t *testing.T) {
	root := startSingleNode(t)
	root.defineSequence("s", `{"format": "{seq}", "max": 10}`).requireSuccess()
	root.reserve("s", `{"count": 10}`).requireSuccess()
	root.reserve("s", "").requireProblem(api.CodeExhausted)
	root.defineSequence("near", `{"format": "{seq}", "max": 10}`).requireSuccess()
	for _, test := range []struct {
		header, tag string
		script      *unicode.RangeTable
	}{{"zh-CN,zh;q=0.9", "zh", unicode.Han}, {"de, ru;q=0.8", "ru", unicode.Cyrillic}, {"de", "en", unicode.Latin}} {
		c := root.withHeader("Accept-Language", test.header)
		checkHeaders := func(response testResponse) testResponse {
			return response.assertHeader("Content-Language", test.tag).assertHeader("Vary", "Accept-Language")
		}
		unsafe := checkHeaders(c.defineSequence("t", `{"format": "{yyyyMM}-{seq}", "reset": "daily"}`)).requireProblem(api.CodeUnsafeDefinition)
		for source, text := range map[string]string{
			"title":          unsafe.Title,
			"rule":           unsafe.Detail,
			"collision":      unsafe.Collision.First,
			"authentication": c.withToken("").get("/v1/whoami").requireProblem(api.CodeUnauthenticated).Detail,
			"decoding":       c.reserve("s", `{"count": "x"}`).requireProblem(api.CodeInvalidRequest).Detail,
			"validation":     c.reserve("s", `{"count": 0}`).requireProblem(api.CodeInvalidRequest).Detail,
			"apply":          c.reserve("s", "").requireProblem(api.CodeExhausted).Detail,
			"call":           decodeResponse[api.CallsResponse](checkHeaders(c.post("/v1/reserve/each", `{"calls": [{"sequence": "s"}]}`))).Results[0].Error.Detail,
			"warning":        decodeResponse[api.Preview](checkHeaders(c.post("/v1/sequences/near/preview", `{"count": 10}`))).Warnings[0].Detail,
			"explain":        decodeResponse[api.Explanation](checkHeaders(c.get("/v1/sequences/near/explain?number=3"))).Detail,
			"refusal":        decodeResponse[api.Page[api.Refusal]](checkHeaders(c.get("/v1/sequences/s/refusals"))).Items[0].Detail,
		} {
			if !strings.ContainsFunc(text, func(r rune) bool { return unicode.Is(test.script, r) }) {
				t.Errorf("the %s text is not in language %s: %q", source, test.tag, text)
			}
		}
	}
}

// requestOverHTTP10 sends a GET as nginx's proxy does by default.
func requestOverHTTP10(c testClient, path string) *http.Response {
	c.t.Helper()
	conn := dialServer(c.t, c.server)
	_, err := io.WriteString(conn, "GET "+path+" HTTP/1.0\r\nHost: localhost\r\nAuthorization: Bearer "+cluster.RootCredential(testSecret)+"\r\n\r\n")
	requireNoError(c.t, err)
	response, err := http.ReadResponse(bufio.NewReader(conn), nil)
	requireNoError(c.t, err)
	return response
}

func TestExportToHTTP10HasItsContentLength(t *testing.T) {
	c := startSingleNode(t)
	c.defineSequence("s", `{"format": "ORDER-{seq}"}`).requireSuccess()
	c.reserve("s", `{"count": 5000}`).requireSuccess()
	for _, path := range []string{"/v1/sequences/s/ledger?format=csv", "/v1/sequences/s/ledger?format=csv&kind=voided"} {
		expected := c.serveRequest(c.newRequest(get, path, "")).Body.String()
		response := requestOverHTTP10(c, path)
		actual, err := io.ReadAll(response.Body)
		requireNoError(t, errors.Join(err, response.Body.Close()))
		if response.ContentLength != int64(len(expected)) || string(actual) != expected {
			t.Errorf("%s: Content-Length = %d with %d bytes, expected %d", path, response.ContentLength, len(actual), len(expected))
		}
	}
}

func TestExportThatChangesItsLengthArrivesTruncated(t *testing.T) {
	const length = 4
	for text, isComplete := range map[string]bool{"abcd": true, "abc": false, "abcde": false} {
		var sent bytes.Buffer
		err := writeExactLength(&sent, length, func(file io.Writer) error {
			for _, char := range []byte(text) {
				if _, err := file.Write([]byte{char}); err != nil {
					return err
				}
			}
			return nil
		})
		if (err == nil) != isComplete || (sent.Len() == length) != isComplete {
			t.Errorf("%q: sent %q with error %v", text, &sent, err)
		}
	}
}
