package batcher

import (
	"context"
	"errors"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/hashicorp/raft"

	"example.com/numero/cluster/internal/consensus"
	"example.com/numero/cluster/internal/nodeerror"
	"example.com/numero/cluster/internal/wait"
	"example.com/numero/fsm"
)

// maxEntryBytes of batches share a log entry. A single batch may exceed it.
const maxEntryBytes = 2 << 20

// EntryEncoder builds the data of a log entry. A Proposer calls it from one
// goroutine at a time, and only once the state has applied every earlier entry.
type EntryEncoder interface {
	EncodeEntry(batches []fsm.Batch) ([]byte, error)
}

// Proposer is the leader's group commit: one entry is in flight, and the batches
// that arrive meanwhile share the next. It has no goroutine. The caller that
// acquires commitLock commits for all that wait.
type Proposer struct {
	group    *consensus.Group
	encoder  EntryEncoder
	onCommit func(commandCount int)

	// commitLock is a mutex that a select statement can acquire.
	commitLock chan struct{}

	mutex   sync.Mutex
	waiting []*proposal

	blockedSince atomic.Pointer[time.Time]

	// The holder of commitLock owns the remaining fields.
	initializedLeadership *consensus.Leadership
	proposals             []*proposal
	batches               []fsm.Batch
}

type proposal struct {
	batch     fsm.Batch
	byteCount int
	done      chan struct{} // closed once result or err is set
	result    fsm.BatchResult
	err       error
}

// NewProposer returns a Proposer that calls onCommit after each entry that it commits.
func NewProposer(group *consensus.Group, encoder EntryEncoder, onCommit func(commandCount int)) *Proposer {
	return &Proposer{group: group, encoder: encoder, onCommit: onCommit, commitLock: make(chan struct{}, 1)}
}

// ProposeBatch blocks until batch is applied. After ErrNotLeader it is not in the log.
func (p *Proposer) ProposeBatch(batch fsm.Batch, byteCount int) (fsm.BatchResult, error) {
	own := &proposal{batch: batch, byteCount: byteCount, done: make(chan struct{})}
	p.mutex.Lock()
	p.waiting = append(p.waiting, own)
	p.mutex.Unlock()
	for !wait.IsClosed(own.done) {
		select {
		case p.commitLock <- struct{}{}:
			if !wait.IsClosed(own.done) {
				p.commitWaitingProposals()
			}
			<-p.commitLock
		case <-own.done:
		case <-p.group.Context.Done():
			return fsm.BatchResult{}, nodeerror.ErrOutcomeUnknown
		}
	}
	return own.result, own.err
}

// RunBetweenEntries calls run while no entry is in flight. Proposals wait until it returns.
func (p *Proposer) RunBetweenEntries(ctx context.Context, run func() error) error {
	select {
	case p.commitLock <- struct{}{}:
	case <-ctx.Done():
		return ctx.Err()
	}
	defer func() { <-p.commitLock }()
	return run()
}

// GetBlockedSince returns when Raft began to reject this leader's entries because
// of a leadership transfer, or nil. Each such period has its own pointer.
func (p *Proposer) GetBlockedSince() *time.Time {
	if !p.group.GetLeadership().IsLocal {
		p.blockedSince.Store(nil)
	}
	return p.blockedSince.Load()
}

func (p *Proposer) commitWaitingProposals() {
	p.mutex.Lock()
	byteCount, commandCount := 0, 0
	for _, next := range p.waiting {
		byteCount += next.byteCount
		if len(p.proposals) > 0 && byteCount > maxEntryBytes {
			break
		}
		p.proposals = append(p.proposals, next)
		p.batches = append(p.batches, next.batch)
		commandCount += len(next.batch.Commands)
	}
	count := len(p.proposals)
	p.waiting = slices.Delete(p.waiting, 0, count)
	p.mutex.Unlock()

	results, err := p.commitEntry(p.batches)
	if err == nil {
		p.onCommit(commandCount)
	}
	for index, completed := range p.proposals {
		completed.err = err
		if err == nil {
			completed.result = results[index]
		}
		close(completed.done)
	}
	p.proposals = slices.Delete(p.proposals, 0, count)
	p.batches = slices.Delete(p.batches, 0, count)
}

func (p *Proposer) commitEntry(batches []fsm.Batch) ([]fsm.BatchResult, error) {
	leadership := p.group.GetLeadership()
	if !leadership.IsLocal {
		return nil, nodeerror.ErrNotLeader
	}
	// The encoder reads the state, and a new leader may not have applied its predecessor's last entries.
	if p.initializedLeadership != leadership {
		if p.waitForEntry(p.group.Barrier(0)) != nil {
			return nil, nodeerror.ErrNotLeader
		}
		p.initializedLeadership = leadership
	}
	entry, err := p.encoder.EncodeEntry(batches)
	if err != nil { // the state has failed, and the node is stopping
		return nil, nodeerror.ErrNotLeader
	}
	future := p.group.Apply(entry, 0)
	if err := p.waitForEntry(future); err != nil {
		return nil, err
	}
	results, _ := future.Response().([]fsm.BatchResult)
	if len(results) != len(batches) { // the state has failed, and the node is stopping
		return nil, nodeerror.ErrOutcomeUnknown
	}
	return results, nil
}

// waitForEntry returns ErrNotLeader if the entry is not in the log, and ErrOutcomeUnknown if it may be.
func (p *Proposer) waitForEntry(future raft.Future) error {
	err := future.Error()
	if errors.Is(err, raft.ErrLeadershipTransferInProgress) {
		p.blockedSince.CompareAndSwap(nil, new(time.Now()))
		return nodeerror.ErrNotLeader
	}
	p.blockedSince.Store(nil)
	switch {
	case err == nil:
		return nil
	case errors.Is(err, raft.ErrNotLeader):
		return nodeerror.ErrNotLeader
	}
	return nodeerror.ErrOutcomeUnknown
}
