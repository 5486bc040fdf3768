package httpapi

import (
	"bufio"
	"context"
	"errors"
	"io"
	"log/slog"
	"net"
	"net/http"
	"testing"
	"time"

	"github.com/valyala/fasthttp"
)

func startServer(t testing.TB, o ServerOptions, api fasthttp.RequestHandler) *Server {
	t.Helper()
	o.Addr, o.Logger = "127.0.0.1:0", slog.New(slog.DiscardHandler)
	s, err := Listen(o)
	if err != nil {
		t.Fatal(err)
	}
	served := make(chan error, 1)
	go func() { served <- s.serveWithHandler(api) }()
	t.Cleanup(func() {
		if err := errors.Join(s.Drain(context.Background(), 0), <-served); err != nil {
			t.Error(err)
		}
	})
	return s
}

// rawConnection is one connection, on which a test controls the exact bytes sent.
type rawConnection struct {
	net.Conn
	t testing.TB
}

func dialServer(t testing.TB, s *Server) rawConnection {
	t.Helper()
	conn, err := net.Dial("tcp", s.Addr().String())
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { conn.Close() })
	return rawConnection{conn, t}
}

func (c rawConnection) get(path, headers string) (status int, closing bool) {
	c.t.Helper()
	if _, err := io.WriteString(c, "GET "+path+" HTTP/1.1\r\nHost: localhost\r\n"+headers+"\r\n"); err != nil {
		c.t.Error(err)
	}
	answer, err := http.ReadResponse(bufio.NewReader(c), nil)
	if err != nil {
		c.t.Errorf("GET %s: %v", path, err)
		return 0, false
	}
	defer answer.Body.Close()
	return answer.StatusCode, answer.Close
}

func respondOK(*fasthttp.RequestCtx) {}

func TestServerAtItsLimitClosesTheQuietestConnection(t *testing.T) {
	s := startServer(t, ServerOptions{MaxConnections: 2}, respondOK)
	busy, quiet := dialServer(t, s), dialServer(t, s)
	quiet.get("/", "")
	busy.get("/", "")

	if status, _ := dialServer(t, s).get("/", ""); status != http.StatusOK {
		t.Errorf("the newcomer got %d", status)
	}
	if status, _ := busy.get("/", ""); status != http.StatusOK {
		t.Errorf("the busy caller got %d", status)
	}
	if _, err := quiet.Read(make([]byte, 1)); err == nil || s.listener.CountEvictions() != 1 {
		t.Errorf("the quiet caller read %v after %d evictions, want one eviction", err, s.listener.CountEvictions())
	}
}

func TestDrainFinishesTheCallInFlight(t *testing.T) {
	entered := make(chan struct{})
	s := startServer(t, ServerOptions{}, func(request *fasthttp.RequestCtx) {
		close(entered)
		<-request.Done() // the shutdown has begun
	})
	caller, answered, drained := dialServer(t, s), make(chan int), make(chan error)
	go func() {
		status, _ := caller.get("/", "")
		answered <- status
	}()
	<-entered
	go func() { drained <- s.Drain(t.Context(), 0) }()
	if status, err := <-answered, <-drained; status != http.StatusOK || err != nil {
		t.Errorf("the call got %d and Drain gave %v", status, err)
	}
}

func TestDrainNoticeAnswersAndEndsConnections(t *testing.T) {
	s := startServer(t, ServerOptions{}, respondOK)
	ctx, cancel := context.WithCancel(t.Context())
	drained := make(chan error)
	go func() { drained <- s.Drain(ctx, time.Hour) }()
	waitUntil(t, "the drain begins", s.draining.Load)
	if status, closing := dialServer(t, s).get("/v1/cluster", ""); status != http.StatusOK || !closing {
		t.Errorf("a call got %d, closing %v; want 200 and the end of its connection", status, closing)
	}
	cancel()
	if err := <-drained; err != nil && !errors.Is(err, context.Canceled) {
		t.Errorf("a drain that was cut short gave %v", err)
	}
}
