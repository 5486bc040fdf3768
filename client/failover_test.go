package client_test

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"example.com/numero/client"
	"example.com/numero/httpapi/wire"
	"example.com/numero/internal/testcluster"
)

// lastReserve records the host that responded to the latest reserve.
type lastReserve struct {
	http.Transport
	host atomic.Value
}

func (l *lastReserve) RoundTrip(r *http.Request) (*http.Response, error) {
	response, err := l.Transport.RoundTrip(r)
	if err == nil && strings.Contains(r.URL.Path, "/reserve") {
		l.host.Store(r.URL.Host)
	}
	return response, err
}

func TestDeathOfTheClientsNodeCostsNothing(t *testing.T) {
	t.Parallel()
	cluster, last := testcluster.Start(t, 3), new(lastReserve)
	c := connect(t, client.Config{URLs: cluster.URLs(), Token: cluster.Token, HTTPClient: &http.Client{Transport: last}}, plain)
	var (
		mu      sync.Mutex
		numbers []string
		stop    atomic.Bool
		callers sync.WaitGroup
	)
	for range 32 {
		callers.Go(func() {
			for !stop.Load() {
				number, err := c.Reserve(t.Context(), "s")
				if err != nil {
					t.Error(err)
					return
				}
				mu.Lock()
				numbers = append(numbers, number)
				mu.Unlock()
			}
		})
	}
	reservedCount := func() int {
		mu.Lock()
		defer mu.Unlock()
		return len(numbers)
	}
	leaderInUse := func() (leader *testcluster.Node) {
		goal := reservedCount() + 500
		err := testcluster.WaitUntil(t.Context(), func() error {
			leader = must(cluster.WaitForLeader(t.Context()))
			if !t.Failed() && (reservedCount() < goal || last.host.Load() != leader.HTTP) {
				return fmt.Errorf("%d numbers reserved, the last at %v; expected %d, at the leader %s", reservedCount(), last.host.Load(), goal, leader.HTTP)
			}
			return nil
		})
		if err != nil {
			t.Error(err)
		}
		return leader
	}
	victim := leaderInUse()
	victim.Kill()
	leaderInUse()
	if err := errors.Join(victim.Start(), victim.WaitReady(t.Context())); err != nil {
		t.Error(err)
	}
	leaderInUse().Kill()
	leaderInUse()
	stop.Store(true)
	callers.Wait()
	wantEachOnce(t, append(numbers, must(c.Reserve(t.Context(), "s"))))
}

func TestLostAnswersAreReplayed(t *testing.T) {
	t.Parallel()
	// Each kind loses every third answer. Under one count, bursts of equal length would never lose a joined one.
	var lone, joined atomic.Int64
	c := connect(t, behindProxy(t, func(w http.ResponseWriter, r *http.Request, node http.Handler) {
		requests := &lone
		if strings.HasSuffix(r.URL.Path, "/each") {
			requests = &joined
		}
		if !strings.Contains(r.URL.Path, "/reserve") || requests.Add(1)%3 != 1 {
			node.ServeHTTP(w, r)
			return
		}
		node.ServeHTTP(httptest.NewRecorder(), r)
		w.WriteHeader(http.StatusBadGateway)
	}), plain)
	first := must(c.Draw(t.Context(), "s", wire.Draw{}))
	if !first.Replayed {
		t.Error("the first answer was lost, yet the second is no replay")
	}
	numbers := first.Numbers
	for joined.Load() < 3*5 {
		numbers = append(numbers, reserveAtOnce(t, c, 50)...)
	}
	wantEachOnce(t, append(numbers, must(c.Reserve(t.Context(), "s"))))
}

func reserveAtOnce(t *testing.T, c *client.Client, count int) []string {
	numbers := make([]string, count)
	var callers sync.WaitGroup
	for i := range numbers {
		callers.Go(func() { numbers[i] = must(c.Reserve(t.Context(), "s")) })
	}
	callers.Wait()
	return numbers
}

func TestFrozenNodeIsLeft(t *testing.T) {
	t.Parallel()
	frozen := behindProxy(t, func(_ http.ResponseWriter, r *http.Request, node http.Handler) {
		node.ServeHTTP(httptest.NewRecorder(), r)
		<-r.Context().Done()
	})
	config := newTenant()
	direct := connect(t, config, plain)
	config.URLs = []string{frozen.URLs[0], config.URLs[0]}
	numbers := reserveAtOnce(t, must(client.New(config)), 20)
	wantEachOnce(t, append(numbers, must(direct.Reserve(t.Context(), "s"))))
}

func TestGivingUpSaysWhetherTheCallMayHaveTakenEffect(t *testing.T) {
	t.Parallel()
	var requests atomic.Int64
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.Method == http.MethodPost {
			requests.Add(1)
		}
		w.WriteHeader(http.StatusBadGateway)
	}))
	c := must(client.New(client.Config{URLs: []string{server.URL}, RetryFor: 50 * time.Millisecond}))
	if _, err := c.Transfer(t.Context(), "n1"); !errors.Is(err, client.ErrOutcomeUnknown) || requests.Load() != 1 {
		t.Errorf("a call with no key was sent %d times and gave %v", requests.Load(), err)
	}
	if _, err := c.Reserve(t.Context(), "s"); !errors.Is(err, client.ErrUnavailable) || !errors.Is(err, client.ErrOutcomeUnknown) {
		t.Errorf("a reserve that a proxy failed gave %v", err)
	}
	if _, err := c.Sequence(t.Context(), "s"); !errors.Is(err, client.ErrUnavailable) || errors.Is(err, client.ErrOutcomeUnknown) {
		t.Errorf("a read that a proxy failed gave %v", err)
	}
	server.Close()
	c = must(client.New(client.Config{URLs: []string{server.URL}, FailFast: true}))
	if _, err := c.Reserve(t.Context(), "s"); !errors.Is(err, client.ErrUnavailable) || errors.Is(err, client.ErrOutcomeUnknown) {
		t.Errorf("a reserve that reached no node gave %v", err)
	}
	ended, cancel := context.WithCancel(t.Context())
	cancel()
	if _, err := c.Reserve(ended, "s"); !errors.Is(err, context.Canceled) || errors.Is(err, client.ErrOutcomeUnknown) {
		t.Errorf("a reserve that was never sent gave %v", err)
	}
}
