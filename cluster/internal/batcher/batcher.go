// Package batcher gets commands into the Raft log exactly once. The Batcher of each
// node groups them and sends them to the leader, whose Proposer commits the batches
// of all nodes in shared log entries (group commit).
package batcher

import (
	"bytes"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"time"

	"example.com/numero/cluster/internal/consensus"
	"example.com/numero/cluster/internal/nodeerror"
	"example.com/numero/cluster/internal/peer"
	"example.com/numero/cluster/internal/rpc"
	"example.com/numero/cluster/internal/wait"
	"example.com/numero/fsm"
)

const (
	// A batch waits for returning callers for at most batchDelayFactor times
	// the latency of the last commit, and at most maxBatchDelay.
	batchDelayFactor = 3
	maxBatchDelay    = 4 * time.Millisecond

	firstRetryInterval = time.Millisecond
)

// NewSessionID returns a random id for one run of a node.
func NewSessionID() (session fsm.SessionID) {
	_, _ = rand.Read(session[:]) // never fails
	return session
}

// Options configure a Batcher.
type Options struct {
	Session  fsm.SessionID
	Group    *consensus.Group
	Peers    rpc.Caller
	Proposer *Proposer
	// GetCommandFormat returns the highest command format that every member can apply.
	GetCommandFormat func() int
	// OnRemoteRead is called on the leader when a reader waits at a follower.
	OnRemoteRead func(followerID string)
}

// Batcher queues a node's commands and delivers them to the leader. It is safe for concurrent use.
type Batcher struct {
	options Options
	queue   *queue
	// forwardBuffer belongs to the goroutine that calls Run.
	forwardBuffer []byte
}

// New returns a Batcher, and registers the leader's handler of forwarded batches.
func New(options Options, router *rpc.Router) *Batcher {
	b := &Batcher{options: options, queue: newQueue(options.Session)}
	router.Register(rpc.KindForwardBatch, b.handleForwardedBatch)
	return b
}

// Submit applies commands in order in one log entry, and returns their results and
// the index of the last entry that changed what reads see. With no commands it commits
// a barrier. After any error but ErrOutcomeUnknown, no command is ever applied.
func (b *Batcher) Submit(ctx context.Context, commands ...[]byte) (results [][]byte, writtenIndex uint64, err error) {
	if err := b.checkFormat(commands); err != nil {
		return nil, 0, err
	}
	if err := ctx.Err(); err != nil {
		return nil, 0, err
	}
	pending, first, err := b.queue.addCommands(time.Now(), commands...)
	if err != nil {
		return nil, 0, err
	}
	select {
	case <-pending.done:
	case <-ctx.Done():
		return nil, 0, fmt.Errorf("%w (%w)", nodeerror.ErrOutcomeUnknown, ctx.Err())
	}
	if pending.err != nil {
		return nil, 0, pending.err
	}
	end := first + len(commands)
	return pending.result.Results[first:end:end], pending.result.Written, nil
}

// RequestEntry causes a log entry soon, and does not wait for it.
func (b *Batcher) RequestEntry() {
	_, _, _ = b.queue.addCommands(time.Now()) // it fails only if entries are flowing or the node is stopping
}

func (b *Batcher) checkFormat(commands [][]byte) error {
	format := b.options.GetCommandFormat()
	for _, command := range commands {
		if fsm.GetCommandFormat(command) > format {
			return nodeerror.ErrUpgradePending
		}
	}
	return nil
}

// ExpireBatches fails the batches that have waited for longer than the request timeout.
func (b *Batcher) ExpireBatches() {
	b.queue.expireBatches(time.Now().Add(-b.options.Group.Timeouts.Request))
}

// Drain rejects further commands with err, and waits for the queued ones while there is a leader.
func (b *Batcher) Drain(ctx context.Context, err error) {
	group := b.options.Group
	b.queue.close(err)
	ctx, cancel := group.WithTimeout(ctx, group.Timeouts.RPC)
	defer cancel()
	wait.Until(ctx, func() bool { return b.queue.isEmpty() || group.GetLeadership().LeaderID == "" })
}

// Close fails the queued and all further commands with err.
func (b *Batcher) Close(err error) {
	b.queue.close(err)
	b.queue.failAll(err)
}

// Run sends one batch at a time to the current leader until the node stops. Commands
// that arrive meanwhile share the next batch. It can block in a Raft future for ever.
func (b *Batcher) Run() {
	group := b.options.Group
	retryInterval := firstRetryInterval
	for group.Context.Err() == nil {
		leadership := group.GetLeadership()
		if leadership.LeaderID == "" {
			<-leadership.Context.Done()
			continue
		}
		pending := b.queue.startAttempt()
		if pending == nil {
			select {
			case <-b.queue.nonEmpty:
			case <-group.Context.Done():
			}
			continue
		}
		startedAt := time.Now()
		result, err := b.sendBatch(leadership, pending)
		if b.queue.finishAttempt(pending, result, err) {
			wait.Sleep(leadership.Context, retryInterval, nil)
			retryInterval = min(2*retryInterval, group.Timeouts.Failure/8)
			continue
		}
		retryInterval = firstRetryInterval
		if b.queue.shouldDelay() {
			wait.Sleep(leadership.Context, min(batchDelayFactor*time.Since(startedAt), maxBatchDelay), b.queue.delayExpired)
		}
	}
}

// sendBatch makes one attempt, which a change of leader cancels. Its errors are those of finishAttempt.
func (b *Batcher) sendBatch(leadership *consensus.Leadership, pending *pendingBatch) (fsm.BatchResult, error) {
	if leadership.IsLocal {
		return b.options.Proposer.ProposeBatch(pending.batch, pending.byteCount)
	}
	b.forwardBuffer = pending.batch.AppendTo(b.forwardBuffer[:0])
	timeout := b.options.Group.Timeouts.RPC + rpc.GetTransferTimeout(len(b.forwardBuffer))
	response, err := b.options.Peers.Call(leadership.Context, leadership.LeaderID, rpc.KindForwardBatch, b.forwardBuffer, timeout)
	remoteError, isRemote := errors.AsType[*peer.RemoteError](err)
	_, isResent := errors.AsType[*peer.ResentError](err)
	switch {
	case err == nil:
		if result, err := fsm.ParseBatchResult(response); err == nil {
			return result, nil
		}
	case errors.Is(err, peer.ErrNotSent):
		return fsm.BatchResult{}, nodeerror.ErrNotLeader
	case isRemote && !isResent:
		return fsm.BatchResult{}, rpc.DecodeError(remoteError)
	}
	return fsm.BatchResult{}, nodeerror.ErrOutcomeUnknown
}

func (b *Batcher) handleForwardedBatch(request peer.Request) ([]byte, error) {
	batch, err := fsm.ParseBatch(request.Payload)
	if err != nil {
		return nil, err
	}
	if err := b.checkFormat(batch.Commands); err != nil {
		return nil, err
	}
	if len(batch.Commands) == 1 && bytes.Equal(batch.Commands[0], barrierCommand) {
		b.options.OnRemoteRead(request.From.ID)
	}
	result, err := b.options.Proposer.ProposeBatch(batch, len(request.Payload))
	if err != nil {
		return nil, err
	}
	size := 64
	for _, commandResult := range result.Results {
		size += len(commandResult) + 4
	}
	return result.AppendTo(make([]byte, 0, size)), nil
}
