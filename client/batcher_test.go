package client_test

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"net/http"
	"runtime"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"example.com/numero/client"
	"example.com/numero/httpapi/wire"
	"example.com/numero/internal/testcluster"
)

// gate blocks reserves at a proxy until it is opened, so that later ones must queue.
type gate struct {
	*client.Client
	requests atomic.Int64
	open     func()
	callers  sync.WaitGroup
}

func newGate(t *testing.T, definition wire.Definition) *gate {
	opened := make(chan struct{})
	g := &gate{open: sync.OnceFunc(func() { close(opened) })}
	g.Client = connect(t, behindProxy(t, func(w http.ResponseWriter, r *http.Request, node http.Handler) {
		if strings.Contains(r.URL.Path, "/reserve") {
			g.requests.Add(1)
			<-opened
		}
		node.ServeHTTP(w, r)
	}), definition)
	t.Cleanup(g.open)
	must(g.PutSequence(t.Context(), "other", plain))
	for range client.MaxInFlightRequests {
		g.callers.Go(func() { must(g.Reserve(t.Context(), "other")) })
	}
	waitForCount(t, "requests at the gate", client.MaxInFlightRequests, func() int { return int(g.requests.Load()) })
	return g
}

func waitForCount(t *testing.T, what string, expected int, count func() int) {
	t.Helper()
	err := testcluster.WaitUntil(t.Context(), func() error {
		if got := count(); got != expected {
			return fmt.Errorf("%d %s, expected %d", got, what, expected)
		}
		return nil
	})
	if err != nil {
		t.Fatal(err)
	}
}

func TestConcurrentCallsShareARequestAndSucceedOrFailAlone(t *testing.T) {
	t.Parallel()
	const callers = 200
	g := newGate(t, wire.Definition{Format: "{$who}/{seq}", Per: []string{"who"}})
	for i := range callers {
		g.callers.Go(func() {
			who := fmt.Sprint([]string{"a", "№", `"`, "<"}[i%4], i)
			if i%10 == 0 {
				if _, err := g.Reserve(t.Context(), "s"); !errors.Is(err, client.ErrInvalidRequest) {
					t.Errorf("a call with no variable gave %v", err)
				}
			} else if got, err := g.ReserveN(t.Context(), "s", 2, client.Var("who", who)); fmt.Sprint(got) != fmt.Sprintf("[%s/1 %[1]s/2]", who) {
				t.Errorf("%s got %q, %v", who, got, err)
			}
		})
	}
	waitForCount(t, "queued reserves", callers, g.CountQueued)
	g.open()
	g.callers.Wait()
	if got := g.requests.Load(); got != client.MaxInFlightRequests+1 {
		t.Errorf("%d requests, expected %d", got, client.MaxInFlightRequests+1)
	}
}

func TestCallCancelledInTheQueueTakesNoNumber(t *testing.T) {
	t.Parallel()
	g := newGate(t, plain)
	ctx, cancel := context.WithCancel(t.Context())
	result := make(chan error)
	go func() {
		_, err := g.Reserve(ctx, "s")
		result <- err
	}()
	waitForCount(t, "queued reserves", 1, g.CountQueued)
	cancel()
	if err := <-result; !errors.Is(err, context.Canceled) || errors.Is(err, client.ErrOutcomeUnknown) {
		t.Errorf("got %v", err)
	}
	g.open()
	g.callers.Wait()
	wantEachOnce(t, reserveAtOnce(t, g.Client, 10))
}

func TestBatchedCallsKeepTheCallersKey(t *testing.T) {
	t.Parallel()
	g := newGate(t, plain)
	for range 5 {
		g.callers.Go(func() {
			if number, err := g.Reserve(t.Context(), "s", client.IdempotencyKey("webhook-7")); number != "000000001" {
				t.Errorf("got %q, %v", number, err)
			}
		})
	}
	waitForCount(t, "queued reserves", 5, g.CountQueued)
	g.open()
	g.callers.Wait()
	if alone := must(g.Draw(t.Context(), "s", wire.Draw{}, client.IdempotencyKey("webhook-7"))); !alone.Replayed || alone.First != 1 {
		t.Errorf("the same key in a request of its own got %+v", alone)
	}
}

// BenchmarkBatchedReserve is 256 goroutines on one client, one number a call.
func BenchmarkBatchedReserve(b *testing.B) {
	c := connect(b, newTenant(), wire.Definition{Format: "ORD-{yyyyMMdd}-{seq:9}"})
	b.ReportAllocs()
	b.SetParallelism(max(256/runtime.GOMAXPROCS(0), 1))
	b.ResetTimer()
	b.RunParallel(func(pb *testing.PB) {
		for ctx := b.Context(); pb.Next(); {
			must(c.Reserve(ctx, "s"))
		}
	})
	b.ReportMetric(float64(b.N)/b.Elapsed().Seconds(), "numbers/s")
}

// TestTheFastPathParsesANodesResponses fails if the node's layout and the client's scanner drift apart.
func TestTheFastPathParsesANodesResponses(t *testing.T) {
	t.Parallel()
	node := shared.Nodes[0]
	if err := node.DefineSequence(t.Context(), "layout", wire.Definition{Format: "№-{yyyyMMdd}-{seq:9}"}); err != nil {
		t.Fatal(err)
	}
	var single, batch bytes.Buffer
	calls := []wire.Call{{Sequence: "layout", IdempotencyKey: "k"}, {Sequence: "layout", IdempotencyKey: "k"}, {Sequence: "layout", Count: new(2)}}
	err := errors.Join(
		node.Post(t.Context(), "/v1/sequences/layout/reserve", wire.Draw{Count: new(3)}, &single),
		node.Post(t.Context(), "/v1/reserve/each", wire.CallsRequest{Calls: calls}, &batch),
	)
	if err != nil {
		t.Fatal(err)
	}
	if !client.IsScannedReservation(single.Bytes()) {
		t.Errorf("the fast path rejects %s", &single)
	}
	if !client.IsScannedBatch(batch.Bytes(), len(calls)) || !strings.Contains(batch.String(), "replayed") {
		t.Errorf("the fast path rejects %s, or it has no replay", &batch)
	}
}
