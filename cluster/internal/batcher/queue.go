package batcher

import (
	"errors"
	"slices"
	"sync"
	"time"

	"example.com/numero/cluster/internal/nodeerror"
	"example.com/numero/cluster/internal/wait"
	"example.com/numero/fsm"
)

// Bounds on the commands that wait at one node.
const (
	maxQueuedCommands = 65_536
	maxQueuedBytes    = 32 << 20
	// A batch is full at either of these. A single submission may exceed maxBatchBytes.
	maxBatchCommands = 4096
	maxBatchBytes    = 1 << 20
	// maxBatchCallers bounds how many goroutines wake at once. Go's scheduler has
	// no priorities, so heartbeats would wait behind all of them.
	maxBatchCallers = 1024
	// MaxSubmissionBytes limits the total size of the commands of one submission.
	MaxSubmissionBytes = 8 << 20
	// maxBatchAge bounds how much of its timeout a command loses by joining an older batch.
	maxBatchAge = 500 * time.Millisecond
	// maxArenaBytes bounds the space that a batch allocates ahead for copies of commands.
	maxArenaBytes = 16 << 10
)

// If several callers have at least minConcurrentRequests among them, the next batch is
// delayed so that they share one fsync. A pipelining caller has many requests.
const minConcurrentRequests = 16

// barrierCommand is the content of a batch for which only readers wait.
var barrierCommand = fsm.EncodeBarrier()

// pendingBatch is a batch and the callers that wait for its result.
type pendingBatch struct {
	// coalescer has the submitted commands, of which there are commandCount. They stand
	// for requestCount requests. It is nil once the batch has completed.
	coalescer                  *fsm.Coalescer
	commandCount, requestCount int
	batch                      fsm.Batch // set, with its serial, at the first attempt
	byteCount                  int
	callerCount                int
	arena                      []byte // unused space for copies of commands
	createdAt                  time.Time
	// isInFlight is set during an attempt. isInDoubt is set if an earlier attempt may have reached the log.
	isInFlight, isInDoubt bool

	done   chan struct{}   // closed once result or err is set
	result fsm.BatchResult // with a result for each submitted command
	err    error
}

// queue is the sender's half of exactly-once delivery. Commands are appended to
// batches, and only the oldest batch is sent, repeatedly under one serial, until it
// completes. The state stores each session's last serial and result, so it replays
// a resent batch and drops a delayed one.
//
// A queue has no clock, goroutine or network.
type queue struct {
	session      fsm.SessionID
	nonEmpty     wait.Signal // notified when the first batch is created
	delayExpired wait.Signal // notified when shouldDelay becomes false

	mutex                                sync.Mutex
	serial                               uint64
	batches                              []*pendingBatch
	requestCount, byteCount, callerCount int
	// expectedCallers is 7/8 of the callers that were waiting when the last batch completed, its own included.
	expectedCallers int
	// hadManyRequests is set if those callers had at least minConcurrentRequests.
	hadManyRequests bool
	// spareCoalescer is that of a completed batch, for the next.
	spareCoalescer *fsm.Coalescer
	// lastByteCount is the capacity hint of the next batch.
	lastByteCount int
	closeErr      error
}

func newQueue(session fsm.SessionID) *queue {
	return &queue{session: session, nonEmpty: wait.NewSignal(), delayExpired: wait.NewSignal()}
}

// addCommands copies commands into one batch, and returns the index of the first in
// it. With no commands it adds a barrier, which any unsent batch satisfies.
func (q *queue) addCommands(now time.Time, commands ...[]byte) (pending *pendingBatch, firstIndex int, err error) {
	size, requestCount := 0, 0
	for _, command := range commands {
		size += len(command)
		requestCount += fsm.CountRequests(command)
	}
	if size > MaxSubmissionBytes || requestCount > maxBatchCommands {
		return nil, 0, nodeerror.ErrTooLarge
	}
	q.mutex.Lock()
	defer q.mutex.Unlock()
	if q.closeErr != nil {
		return nil, 0, q.closeErr
	}
	if q.requestCount+requestCount > maxQueuedCommands || q.byteCount+size > maxQueuedBytes {
		return nil, 0, nodeerror.ErrOverloaded
	}
	pending = q.selectBatch(now, requestCount, size)
	firstIndex = pending.commandCount
	if len(pending.arena) < size {
		pending.arena = make([]byte, max(size, min(max(q.lastByteCount, pending.byteCount), maxArenaBytes)))
	}
	pending.coalescer.BeginRequest()
	for _, command := range commands {
		end := copy(pending.arena, command)
		pending.coalescer.AddCommand(pending.arena[:end:end])
		pending.arena = pending.arena[end:]
	}
	pending.byteCount += size
	pending.callerCount++
	pending.commandCount += len(commands)
	pending.requestCount += requestCount
	q.requestCount += requestCount
	q.byteCount += size
	q.callerCount++
	if q.callerCount == q.expectedCallers || len(q.batches) > 1 && pending.callerCount == 1 {
		q.delayExpired.Notify()
	}
	return pending, firstIndex, nil
}

// shouldDelay reports whether many callers have just received results and have not
// submitted again. Without a delay they would split into two groups that alternate
// indefinitely, at twice the number of fsyncs.
func (q *queue) shouldDelay() bool {
	q.mutex.Lock()
	defer q.mutex.Unlock()
	q.delayExpired.Clear()
	return q.hadManyRequests && q.expectedCallers > 1 && q.callerCount < q.expectedCallers && len(q.batches) <= 1
}

// selectBatch returns the newest batch if the submission fits in it, or else a new one.
func (q *queue) selectBatch(now time.Time, requestCount, size int) *pendingBatch {
	if len(q.batches) == 0 {
		q.nonEmpty.Notify()
	} else if newest := q.batches[len(q.batches)-1]; newest.canAccept(now, requestCount, size) {
		return newest
	}
	pending := &pendingBatch{createdAt: now, done: make(chan struct{}), coalescer: q.spareCoalescer}
	q.spareCoalescer = nil
	if pending.coalescer == nil {
		pending.coalescer = new(fsm.Coalescer)
	}
	q.batches = append(q.batches, pending)
	return pending
}

func (p *pendingBatch) canAccept(now time.Time, requestCount, size int) bool {
	return p.batch.Serial == 0 && now.Sub(p.createdAt) < maxBatchAge && p.callerCount < maxBatchCallers &&
		p.requestCount+requestCount <= maxBatchCommands && p.byteCount+size <= maxBatchBytes
}

// startAttempt returns the oldest batch, to be sent, or nil if the queue is empty.
func (q *queue) startAttempt() *pendingBatch {
	q.mutex.Lock()
	defer q.mutex.Unlock()
	if len(q.batches) == 0 {
		return nil
	}
	pending := q.batches[0]
	if pending.batch.Serial == 0 {
		q.serial++
		q.lastByteCount = pending.byteCount
		if pending.commandCount == 0 {
			pending.coalescer.AddCommand(barrierCommand)
		}
		pending.batch = fsm.Batch{Session: q.session, Serial: q.serial, Commands: pending.coalescer.BuildCommands()}
	}
	pending.isInFlight = true
	return pending
}

// finishAttempt records the outcome of an attempt. ErrNotLeader and ErrOutcomeUnknown
// need a retry; any other error fails the batch.
func (q *queue) finishAttempt(pending *pendingBatch, result fsm.BatchResult, err error) (needsRetry bool) {
	q.mutex.Lock()
	defer q.mutex.Unlock()
	if len(q.batches) == 0 || q.batches[0] != pending {
		return false // it expired during the attempt
	}
	pending.isInFlight = false
	switch {
	case errors.Is(err, nodeerror.ErrNotLeader):
		return true
	case errors.Is(err, nodeerror.ErrOutcomeUnknown):
		pending.isInDoubt = true
		return true
	case err != nil:
		q.failOldest(err)
	case result.Dropped || result.Session != q.session || result.Serial != pending.batch.Serial:
		q.failOldest(nodeerror.ErrOutcomeUnknown)
	default:
		pending.result = result
		pending.result.Results, err = pending.coalescer.SplitResults(result.Results)
		if err != nil { // as when a purge has dropped the results that a resent batch would replay
			pending.err = nodeerror.ErrOutcomeUnknown
		}
		q.completeOldest()
	}
	return false
}

// expireBatches fails the batches that were created before cutoff.
func (q *queue) expireBatches(cutoff time.Time) {
	q.mutex.Lock()
	defer q.mutex.Unlock()
	for len(q.batches) > 0 && q.batches[0].createdAt.Before(cutoff) {
		q.failOldest(nodeerror.ErrNoLeader)
	}
}

func (q *queue) failAll(err error) {
	q.mutex.Lock()
	defer q.mutex.Unlock()
	for len(q.batches) > 0 {
		q.failOldest(err)
	}
}

// close makes addCommands return err. Only the first call has an effect.
func (q *queue) close(err error) {
	q.mutex.Lock()
	defer q.mutex.Unlock()
	if q.closeErr == nil {
		q.closeErr = err
	}
}

func (q *queue) isEmpty() bool {
	q.mutex.Lock()
	defer q.mutex.Unlock()
	return len(q.batches) == 0
}

// failOldest replaces err with ErrOutcomeUnknown if any attempt may have reached the log.
func (q *queue) failOldest(err error) {
	oldest := q.batches[0]
	oldest.err = err
	if oldest.isInFlight || oldest.isInDoubt {
		oldest.err = nodeerror.ErrOutcomeUnknown
	}
	q.completeOldest()
}

func (q *queue) completeOldest() {
	oldest := q.batches[0]
	q.batches = slices.Delete(q.batches, 0, 1)
	q.hadManyRequests = q.requestCount >= minConcurrentRequests
	q.requestCount -= oldest.requestCount
	oldest.coalescer.Reset()
	q.spareCoalescer, oldest.coalescer = oldest.coalescer, nil
	q.byteCount -= oldest.byteCount
	q.expectedCallers = q.callerCount * 7 / 8
	q.callerCount -= oldest.callerCount
	close(oldest.done)
}
