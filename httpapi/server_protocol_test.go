package httpapi

import (
	"bufio"
	"bytes"
	"encoding/json/v2"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"net"
	"net/http"
	"strings"
	"testing"
	"time"

	"example.com/numero/cluster"
	"example.com/numero/httpapi/wire"
	"example.com/numero/internal/testcluster"
	"example.com/numero/service"
)

// exchangeRawBytes sends bytes, closes the write side, and reads every response.
func (c testClient) exchangeRawBytes(sent string) (responses []string) {
	c.t.Helper()
	conn := dialServer(c.t, c.server)
	_, err := io.WriteString(conn, sent)
	requireNoError(c.t, errors.Join(err, conn.Conn.(*net.TCPConn).CloseWrite()))
	for reader := bufio.NewReader(conn); ; {
		got, err := http.ReadResponse(reader, nil)
		if err != nil {
			return responses
		}
		var body struct {
			Numbers []string `json:"numbers"`
			Detail  string   `json:"detail"`
		}
		_ = json.UnmarshalRead(got.Body, &body) // an interim response has no body
		requireNoError(c.t, got.Body.Close())
		responses = append(responses, strings.TrimSpace(fmt.Sprint(got.StatusCode, " ", strings.Join(body.Numbers, " "), body.Detail)))
	}
}

func buildReserveHead(version string) string {
	return "POST /v1/sequences/s/reserve HTTP/" + version + "\r\nHost: localhost\r\nauthorization: Bearer " + cluster.RootCredential(testSecret) + "\r\n"
}

func TestRequestsAsClientsFrameThem(t *testing.T) {
	t.Parallel()
	head, two := buildReserveHead("1.1"), `{"count":2}`
	const malformed, cutShort = "400 the request is not valid HTTP/1.1", "400 the body did not arrive whole"
	smuggled := head + "\r\n"
	for name, test := range map[string]struct {
		sent     string
		expected []string
		next     string
	}{
		"no length":          {head + "\r\n", []string{"200 1"}, "2"},
		"HTTP/1.0":           {buildReserveHead("1.0") + "Content-Length: 11\r\n\r\n" + two, []string{"200 1 2"}, "3"},
		"pipelined":          {head + "\r\n" + head + "Content-Length: 11\r\n\r\n" + two + head + "\r\n", []string{"200 1", "200 2 3", "200 4"}, "5"},
		"chunked":            {head + "Transfer-Encoding: chunked\r\n\r\n5\r\n{\"cou\r\n6\r\nnt\":2}\r\n0\r\n\r\n", []string{"200 1 2"}, "3"},
		"asks to continue":   {head + "Expect: 100-continue\r\nContent-Length: 11\r\n\r\n" + two, []string{"100", "200 1 2"}, "3"},
		"asks to send a lot": {head + "Expect: 100-continue\r\nContent-Length: 5000000\r\n\r\n", []string{"413 the body is larger than 1 MiB; split the call"}, "1"},
		"called a form":      {head + "Content-Type: multipart/form-data; boundary=x\r\nContent-Length: 11\r\n\r\n" + two, []string{"200 1 2"}, "3"},
		"long body is cut":   {head + "Content-Length: 9000\r\n\r\n" + strings.Repeat(" ", 8999), []string{cutShort}, "1"},
		"chunks are cut":     {head + "Transfer-Encoding: chunked\r\n\r\n2\r\n{}\r\n", []string{cutShort}, "1"},
		"short body is cut":  {head + "Content-Length: 11\r\n\r\n{}", []string{malformed}, "1"},
		"two lengths":        {head + "Content-Length: 0\r\nContent-Length: 2\r\n\r\n{}", []string{malformed}, "1"},
		"huge headers":       {head + "Cookie: " + strings.Repeat("x", maxHeaderBytes) + "\r\n\r\n", []string{"431 the URL and headers are larger than 12 KiB"}, "1"},
		"two keys":           {head + "Idempotency-Key: a\r\nIdempotency-Key: b\r\n\r\n", []string{"400 send one Idempotency-Key that is not empty, or none"}, "1"},
		"a request in an unread body": {
			fmt.Sprintf("GET /livez HTTP/1.1\r\nHost: localhost\r\nContent-Length: %d\r\n\r\n%s", len(smuggled), smuggled), []string{"200"}, "1",
		},
	} {
		t.Run(name, func(t *testing.T) {
			c := startSingleNode(t)
			c.defineSequence("s", `{"format": "{seq}"}`).requireSuccess()
			assertEqual(t, c.exchangeRawBytes(test.sent), test.expected)
			c.reserve("s", "").assertNumbers(test.next)
		})
	}
}

func TestPageIsServedWithoutReadingItsBody(t *testing.T) {
	c := startSingleNode(t)
	status, closing := dialServer(t, c.server).get("/", fmt.Sprintf("Content-Length: %d\r\n\r\n%s", 1<<30, strings.Repeat(" ", service.FreeBufferBytes)))
	if status != http.StatusOK || !closing {
		t.Errorf("got %d, closing %v", status, closing)
	}
}

func TestCallerWhoLeavesALongAnswerHoldsNothing(t *testing.T) {
	c := startSingleNode(t)
	c.defineSequence("s", `{"format": "`+strings.Repeat("x", 200)+`{seq}", "max_length": 300}`).requireSuccess()
	body := `{"items": [` + strings.Repeat(`{"sequence": "s", "count": 10000},`, 9) + `{"sequence": "s"}]}`
	got, err := c.client.Do(c.newRequest(post, "/v1/reserve", body))
	requireNoError(t, err)
	assertEqual(t, []int{got.StatusCode, int(c.getUsage().BufferBytes)}, []int{http.StatusOK, chunkBytes})
	requireNoError(t, got.Body.Close())
	waitUntil(t, "all is given back", func() bool {
		return c.getUsage() == service.Usage{}
	})
}

// logLines delivers each logged line to a test.
type logLines chan []byte

func (l logLines) Write(line []byte) (int, error) {
	l <- bytes.Clone(line)
	return len(line), nil
}

func TestFailureOfAHandlerIsToldAndLogged(t *testing.T) {
	t.Parallel()
	lines := make(logLines, 1)
	c := startNodes(t, 1, testOptions{Logger: slog.New(slog.NewTextHandler(lines, nil))})[0]
	written := 0
	c.api.router.unknownRoute.handle = func(request *requestContext) error {
		return request.response.sendFile("text/plain", "file", func(file io.Writer) error {
			for range written {
				_, _ = io.WriteString(file, "a piece")
			}
			panic("a fault")
		})
	}
	c.get("/fails").assertHeader("Content-Disposition", "").requireProblem(wire.CodeInternal)
	// The fault harness and the process tests find a recovered panic by this line.
	if line := <-lines; !strings.Contains(testcluster.FindCrash(string(line)), "a fault") {
		t.Errorf("FindCrash does not match the logged line %s", line)
	}

	written = 2
	got, err := c.client.Do(c.newRequest(get, "/fails", ""))
	requireNoError(t, err)
	defer got.Body.Close()
	if half, err := io.ReadAll(got.Body); !errors.Is(err, io.ErrUnexpectedEOF) {
		t.Errorf("half an answer read as %q, %v", half, err)
	}
	// The fault harness and the process tests find a recovered panic by this line.
	if line := <-lines; !strings.Contains(testcluster.FindCrash(string(line)), "a fault") {
		t.Errorf("FindCrash does not match the logged line %s", line)
	}
}

func TestUnusedConnectionIsEndedWithA408(t *testing.T) {
	t.Parallel()
	server := newProtocolServer(slog.New(slog.DiscardHandler))
	server.ReadTimeout = time.Millisecond
	ours, theirs := net.Pipe()
	go func() { _ = server.ServeConn(theirs) }() // it times out
	got, err := io.ReadAll(ours)
	if err != nil || !bytes.HasPrefix(got, []byte("HTTP/1.1 408 ")) || !bytes.Contains(got, []byte(`"retryable":true`)) {
		t.Errorf("read %q, %v", got, err)
	}
}

func TestLongAnswerToHTTP10IsNotChunked(t *testing.T) {
	c := startSingleNode(t)
	c.defineSequence("s", `{"format": "ORDER-{seq}"}`).requireSuccess()
	conn := dialServer(t, c.server)
	_, err := io.WriteString(conn, buildReserveHead("1.0")+"Connection: keep-alive\r\nContent-Length: 15\r\n\r\n"+`{"count":10000}`)
	requireNoError(t, err)
	got, err := io.ReadAll(conn)
	requireNoError(t, err)
	head, body, _ := strings.Cut(string(got), "\r\n\r\n")
	var response wire.Reservation
	requireNoError(t, json.Unmarshal([]byte(body), &response))
	head = strings.ToLower(head)
	if len(response.Numbers) != 10_000 || strings.Contains(head, "content-length") || strings.Contains(head, "transfer-encoding") {
		t.Errorf("got %d numbers after\n%s", len(response.Numbers), head)
	}
	waitUntil(t, "all is given back", func() bool { return c.getUsage() == service.Usage{} })
}

func TestUnreadableRequestLeavesNoTokenInTheLog(t *testing.T) {
	lines := make(logLines, 1)
	server := newProtocolServer(slog.New(slog.NewTextHandler(lines, &slog.HandlerOptions{Level: slog.LevelDebug})))
	for _, line := range []string{"Authorization Bearer secret", "Authorization : Bearer secret", "Authorization: Bearer secret\x00"} {
		ours, theirs := net.Pipe()
		go func() { _ = server.ServeConn(theirs) }() // it fails, and says so in the log
		_, err := io.WriteString(ours, "GET / HTTP/1.1\r\nHost: localhost\r\n"+line+"\r\n\r\n")
		requireNoError(t, err)
		if logged := <-lines; bytes.Contains(logged, []byte("secret")) {
			t.Errorf("it logged %s", logged)
		}
		requireNoError(t, ours.Close())
	}
}
