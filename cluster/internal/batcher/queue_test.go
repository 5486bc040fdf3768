package batcher

import (
	"errors"
	"slices"
	"testing"
	"time"

	"github.com/hashicorp/raft"

	"example.com/numero/cluster/internal/nodeerror"
	"example.com/numero/cluster/internal/wait"
	"example.com/numero/fsm"
)

var testCommand = []byte("command")

func newEchoResult(pending *pendingBatch) fsm.BatchResult {
	return fsm.BatchResult{Session: pending.batch.Session, Serial: pending.batch.Serial, Results: pending.batch.Commands}
}

func addCallers(t *testing.T, q *queue, callerCount int, commands ...[]byte) {
	t.Helper()
	for range callerCount {
		if _, _, err := q.addCommands(time.Now(), commands...); err != nil {
			t.Fatal(err)
		}
	}
}

func completeBatch(q *queue) *pendingBatch {
	pending := q.startAttempt()
	q.finishAttempt(pending, newEchoResult(pending), nil)
	return pending
}

func TestQueueIsBoundedAndRecovers(t *testing.T) {
	for size, capacity := range map[int]int{1: maxQueuedCommands, 1 << 20: maxQueuedBytes >> 20} {
		q, command := newQueue(NewSessionID()), make([]byte, size)
		addCallers(t, q, capacity, command)
		if _, _, err := q.addCommands(time.Now(), command); !errors.Is(err, nodeerror.ErrOverloaded) {
			t.Errorf("command %d of %d bytes: error = %v", capacity+1, size, err)
		}
		for !q.isEmpty() {
			pending := completeBatch(q)
			if len(pending.batch.Commands) > maxBatchCallers || pending.byteCount > maxBatchBytes {
				t.Errorf("a batch has %d commands and %d bytes", len(pending.batch.Commands), pending.byteCount)
			}
		}
		if q.requestCount != 0 || q.byteCount != 0 {
			t.Errorf("the empty queue counts %d commands and %d bytes", q.requestCount, q.byteCount)
		}
	}
	_, _, err := newQueue(NewSessionID()).addCommands(time.Now(), make([]byte, MaxSubmissionBytes+1))
	if !errors.Is(err, nodeerror.ErrTooLarge) {
		t.Errorf("oversized command: error = %v", err)
	}
}

func TestBatchIsDelayedOnlyForManyConcurrentRequests(t *testing.T) {
	q := newQueue(NewSessionID())
	for _, test := range []struct {
		callerCount, commandCount int
		isDelayed                 bool
	}{{1, 100, false}, {8, 1, false}, {8, 100, true}} {
		addCallers(t, q, test.callerCount, slices.Repeat([][]byte{testCommand}, test.commandCount)...)
		completeBatch(q)
		if q.shouldDelay() != test.isDelayed {
			t.Errorf("shouldDelay is wrong for %+v", test)
		}
	}
	addCallers(t, q, 64, testCommand)
	completeBatch(q)
	addCallers(t, q, 55, testCommand)
	if !q.shouldDelay() || len(q.delayExpired) > 0 {
		t.Error("the batch is not delayed with 55 of 64 callers back")
	}
	addCallers(t, q, 1, testCommand)
	if len(q.delayExpired) == 0 || q.shouldDelay() {
		t.Error("the batch is still delayed with 56 of 64 callers back")
	}
}

func TestBatchIsResentUnchanged(t *testing.T) {
	q, command := newQueue(NewSessionID()), []byte("a")
	first, _, _ := q.addCommands(time.Now(), command)
	command[0] = 'x' // the caller may reuse its buffer
	needsRetry := q.finishAttempt(q.startAttempt(), fsm.BatchResult{}, nodeerror.ErrOutcomeUnknown)
	second, _, _ := q.addCommands(time.Now(), []byte("b"))
	resent := q.startAttempt()
	if !needsRetry || resent != first || resent == second || resent.batch.Serial != 1 || len(resent.batch.Commands) != 1 || string(resent.batch.Commands[0]) != "a" {
		t.Errorf("resent batch = %+v", resent.batch)
	}
}

func TestErrorSaysWhetherTheCommandMayHaveBeenApplied(t *testing.T) {
	notLeader, unknown, upgrade := nodeerror.ErrNotLeader, nodeerror.ErrOutcomeUnknown, nodeerror.ErrUpgradePending
	for name, test := range map[string]struct {
		attempts []error
		expected error
	}{
		"never sent":              {nil, nodeerror.ErrNoLeader},
		"not the leader":          {[]error{notLeader, notLeader}, nodeerror.ErrNoLeader},
		"lost, then not a leader": {[]error{unknown, notLeader}, unknown},
		"rejected":                {[]error{upgrade}, upgrade},
		"lost, then rejected":     {[]error{unknown, upgrade}, unknown},
		"result of another batch": {[]error{nil}, unknown},
	} {
		q, now := newQueue(NewSessionID()), time.Now()
		pending, _, _ := q.addCommands(now, testCommand)
		for _, err := range test.attempts {
			q.finishAttempt(q.startAttempt(), fsm.BatchResult{}, err)
		}
		q.expireBatches(now.Add(time.Second))
		if !wait.IsClosed(pending.done) || !errors.Is(pending.err, test.expected) {
			t.Errorf("%s: error = %v, expected %v", name, pending.err, test.expected)
		}
	}
}

type resolvedFuture struct{ err error }

func (f resolvedFuture) Error() error { return f.err }

func TestProposerRecordsWhenATransferBlocksEntries(t *testing.T) {
	proposer := new(Proposer)
	transferring := resolvedFuture{raft.ErrLeadershipTransferInProgress}
	err := proposer.waitForEntry(transferring)
	blockedSince := proposer.blockedSince.Load()
	_ = proposer.waitForEntry(transferring)
	if !errors.Is(err, nodeerror.ErrNotLeader) || blockedSince == nil || proposer.blockedSince.Load() != blockedSince {
		t.Errorf("during a transfer: error = %v, blockedSince = %v", err, blockedSince)
	}
	err = proposer.waitForEntry(resolvedFuture{raft.ErrLeadershipLost})
	if !errors.Is(err, nodeerror.ErrOutcomeUnknown) || proposer.blockedSince.Load() != nil {
		t.Errorf("after the transfer: error = %v, blockedSince = %v", err, proposer.blockedSince.Load())
	}
}
