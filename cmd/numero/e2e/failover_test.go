package e2e

import (
	"errors"
	"fmt"
	"net/http"
	"sync"
	"sync/atomic"
	"syscall"
	"testing"
	"time"

	"example.com/numero/client"
	"example.com/numero/httpapi/wire"
)

// compactOften makes a few dozen calls outlast the log.
var compactOften = []string{"--snapshot-entries", "32", "--trailing-entries", "8"}

func TestWorkersOnEveryNodeGetEachNumberOnce(t *testing.T) {
	t.Parallel()
	c := startWithOrders(t, 3)
	var b externalRecords
	var calls atomic.Int64
	var workers sync.WaitGroup
	for i := range 32 {
		workers.Go(func() {
			for call := newDirectCaller(c, c.Nodes[i%3]); calls.Add(1) <= 200; {
				b.addResult(call())
			}
		})
	}
	workers.Wait()
	b.assertContiguous(t)
	if b.countNumbers() != 200 {
		t.Fatalf("got %d numbers", b.countNumbers())
	}
}

func TestCallersOfSurvivorsDoNotNoticeAKilledLeader(t *testing.T) {
	t.Parallel()
	c := startWithOrders(t, 3)
	var b externalRecords
	for range 3 {
		leader, followers := findRoles(t, c)
		l := startLoad(t, &b, newDirectCaller(c, followers[0]), newDirectCaller(c, followers[1]))
		leader.Kill()
		l.waitForProgress()
		startNodes(t, leader)
		l.stopAndAssertContiguous()
	}
	assertMembers(t, c, c.Nodes...)
}

func TestKillingEveryNodeLosesNothing(t *testing.T) {
	t.Parallel()
	for name, flags := range map[string][]string{"from the log": nil, "after compaction": compactOften} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			c := startWithOrders(t, 3, flags...)
			api := c.NewClient()
			assertNextNumber(t, api, formatOrder(1), client.IdempotencyKey("first"))
			recordNumbers(t, api, new(externalRecords), 99)
			if flags != nil {
				for _, n := range c.Nodes {
					waitForCompaction(t, n, 1)
				}
			}
			killNodes(c.Nodes...)
			startNodes(t, c.Nodes...)
			assertNextNumber(t, api, formatOrder(101))
			assertNextNumber(t, api, formatOrder(1), client.IdempotencyKey("first"))

			// Calls in flight are resent with their keys, so these leave no gap either.
			b := new(externalRecords)
			for value := range 101 {
				b.addResult(formatOrder(value+1), nil)
			}
			l := startLoad(t, b, newRetryingCaller(api))
			killNodes(c.Nodes...)
			startNodes(t, c.Nodes...)
			l.stopAndAssertContiguous()
			assertMembers(t, c, c.Nodes...)
		})
	}
}

func TestAMinorityIssuesNothing(t *testing.T) {
	t.Parallel()
	c := startWithOrders(t, 3)
	assertNextNumber(t, c.NewClient(), formatOrder(1))
	survivor, others := findRoles(t, c)
	killNodes(others...)

	began := time.Now()
	number, err := reserveOnce(survivor.URL(), c.Token, "lonely")
	if problem, ok := errors.AsType[*wire.Problem](err); !ok || problem.Status != http.StatusServiceUnavailable || !problem.Retryable {
		t.Fatalf("expected a retryable 503, got %q and %v", number, err)
	}
	// The node gives up after 4 s. The rest is for a loaded machine.
	if took := time.Since(began); took > 10*time.Second {
		t.Fatalf("the refusal took %s", took)
	}
	assertContains(t, runNumeroExpectingError(t, c, "health", "--http", survivor.HTTP), "no leader")
	runNumero(t, c, "health", "--http", survivor.HTTP, "--live")

	startNodes(t, others[0])
	assertNextNumber(t, c.NewClient(survivor), formatOrder(2), client.IdempotencyKey("lonely"))
	assertNextNumber(t, c.NewClient(survivor), formatOrder(3))
}

func TestANodeThatOutlastedTheLogCatchesUp(t *testing.T) {
	t.Parallel()
	c := startWithOrders(t, 3, compactOften...)
	leader, followers := findRoles(t, c)
	away := followers[0]
	away.Kill()
	l := startLoad(t, new(externalRecords), newDirectCaller(c, leader))
	// A leader keeps entries for a follower that it heard from lately. Its successor has kept none.
	waitForCompaction(t, followers[1], 4)
	runNumero(t, c, "cluster", "transfer", followers[1].Name)
	startNodes(t, away)
	waitUntil(t, checkLogContains(away, "caught up from a snapshot"))
	assertMembers(t, c, c.Nodes...)
	runNumero(t, c, "cluster", "transfer", away.Name)
	l.stopAndAssertContiguous()
}

func TestARollingRestartShowsNoError(t *testing.T) {
	t.Parallel()
	c := startWithOrders(t, 3)
	l := startLoad(t, new(externalRecords), newRetryingCaller(c.NewClient()))
	for range c.Nodes { // always the leader, which is the hard case
		leader, _ := findRoles(t, c)
		requireNoError(t, leader.Stop())
		l.waitForProgress()
		startNodes(t, leader)
	}
	for _, n := range c.Nodes {
		requireNoError(t, n.Stop())
		startNodes(t, n)
	}
	l.stopAndAssertContiguous()
}

func TestADrainingNodeStillIssues(t *testing.T) {
	t.Parallel()
	c := startWithOrders(t, 3, "--drain-delay", "1h")
	leader, followers := findRoles(t, c)
	l := startLoad(t, new(externalRecords), newDirectCaller(c, leader))
	requireNoError(t, leader.Signal(syscall.SIGTERM))
	waitUntil(t, func() error {
		if status, err := c.NewClient(followers[0]).Cluster(t.Context()); err != nil || status.Leader == leader.Name {
			return errors.Join(fmt.Errorf("%s still leads", leader.Name), err)
		}
		return nil
	})
	assertContains(t, runNumeroExpectingError(t, c, "health", "--http", leader.HTTP), "stopping")
	l.stopAndAssertContiguous()

	requireNoError(t, leader.Signal(syscall.SIGTERM))
	assertExitCode(t, leader.Wait(t.Context()), -1, "a second signal")
}
