package e2e

import (
	"context"
	"fmt"
	"slices"
	"sync"
	"testing"
	"time"

	"example.com/numero/client"
	"example.com/numero/internal/loadgen"
	"example.com/numero/internal/testcluster"
)

// externalRecords are the numbers that callers got from the sequence "orders".
type externalRecords struct {
	mu       sync.Mutex
	numbers  []string
	failures []error
}

func (b *externalRecords) addResult(number string, err error) {
	b.mu.Lock()
	defer b.mu.Unlock()
	if err != nil {
		b.failures = append(b.failures, err)
	} else {
		b.numbers = append(b.numbers, number)
	}
}

func (b *externalRecords) countNumbers() int {
	b.mu.Lock()
	defer b.mu.Unlock()
	return len(b.numbers)
}

func (b *externalRecords) assertNoDuplicates(t testing.TB) {
	t.Helper()
	slices.Sort(b.numbers)
	for i := 1; i < len(b.numbers); i++ {
		if b.numbers[i] == b.numbers[i-1] {
			t.Fatalf("%s was issued twice", b.numbers[i])
		}
	}
}

// assertContiguous asserts that no request failed, and that callers got exactly the numbers from 1 on.
func (b *externalRecords) assertContiguous(t testing.TB) {
	t.Helper()
	if len(b.failures) > 0 {
		t.Fatalf("%d calls failed, the first with: %v", len(b.failures), b.failures[0])
	}
	b.assertNoDuplicates(t)
	for i, number := range b.numbers {
		if number != formatOrder(i+1) {
			t.Fatalf("nobody got %s, of %d numbers", formatOrder(i+1), len(b.numbers))
		}
	}
}

// thinkTime precedes each request of a backgroundLoad, and leaves the processor to parallel tests.
const thinkTime = 4 * time.Millisecond

// A caller reserves one number of "orders".
type caller func() (string, error)

// newRetryingCaller calls through the Go client, which resends with an idempotency key.
func newRetryingCaller(api *client.Client) caller {
	return func() (string, error) { return api.Reserve(context.Background(), "orders") }
}

// newDirectCaller calls one node once, with no idempotency key.
func newDirectCaller(c *testcluster.Cluster, n *testcluster.Node) caller {
	url := n.URL()
	return func() (string, error) { return reserveOnce(url, c.Token, "") }
}

// backgroundLoad is a set of callers that run until stop.
type backgroundLoad struct {
	*externalRecords
	t    testing.TB
	stop func()
}

// startLoad runs three goroutines for each of callers, and returns once they receive numbers.
func startLoad(t testing.TB, records *externalRecords, callers ...caller) *backgroundLoad {
	t.Helper()
	send := func(_ context.Context, callerIndex int, _ int64, response *loadgen.Response) error {
		time.Sleep(thinkTime)
		number, err := callers[callerIndex%len(callers)]()
		records.addResult(number, err)
		response.AddNumber(number)
		return err
	}
	l := &backgroundLoad{externalRecords: records, t: t}
	stop := loadgen.Start(loadgen.NewGoroutineDriver(3*len(callers), send))
	l.stop = func() { _, _ = stop() } // records has every outcome
	t.Cleanup(l.stop)
	l.waitForProgress()
	return l
}

// waitForProgress waits for more numbers than can have been in flight.
func (l *backgroundLoad) waitForProgress() {
	l.t.Helper()
	expected := l.countNumbers() + 30
	waitUntil(l.t, func() error {
		l.mu.Lock()
		defer l.mu.Unlock()
		if len(l.numbers) < expected {
			return fmt.Errorf("the callers have stalled; their last failures: %v", l.failures[max(0, len(l.failures)-3):])
		}
		return nil
	})
}

// stopAndAssertContiguous stops a load that still gets numbers, and checks its records.
func (l *backgroundLoad) stopAndAssertContiguous() {
	l.t.Helper()
	l.waitForProgress()
	l.stop()
	l.assertContiguous(l.t)
}
