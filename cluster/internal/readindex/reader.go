// Package readindex implements Raft's ReadIndex protocol: a linearizable read without a
// log entry and without a lease. The leader confirms with a majority that it is still the
// leader, and returns its commit index. Concurrent reads at a node share one such round.
package readindex

import (
	"context"
	"slices"
	"sync"
	"time"

	"github.com/hashicorp/raft"

	"example.com/numero/cluster/internal/consensus"
	"example.com/numero/cluster/internal/nodeerror"
	"example.com/numero/cluster/internal/peer"
	"example.com/numero/cluster/internal/raftlog"
	"example.com/numero/cluster/internal/replication"
	"example.com/numero/cluster/internal/rpc"
	"example.com/numero/cluster/internal/wait"
)

const (
	// getReadIndexRPC takes the sender's current term.
	getReadIndexRPC = rpc.Method[uint64, readIndex](rpc.KindGetReadIndex)
	getTermRPC      = rpc.Method[rpc.Empty, uint64](rpc.KindGetTerm)

	firstRetryInterval = time.Millisecond
	// maxBatchAge bounds how much of its timeout a read loses by joining an older batch.
	maxBatchAge = 500 * time.Millisecond
)

// Raft is the part of consensus.Group that a Reader reads.
type Raft interface {
	State() raft.RaftState
	CurrentTerm() uint64
	CommitIndex() uint64
	GetLeadership() *consensus.Leadership
	ListVoterIDs() []string
}

// Log is the part of raftlog.Log that a Reader reads.
type Log interface {
	GetLog(index uint64, entry *raft.Log) error
	GetSnapshot() raftlog.Snapshot
}

// Followers is the part of replication.Transport that a Reader uses.
type Followers interface {
	GetProgress(id string) replication.Progress
	DisableAppendDelay(id string)
	AdvanceCommitIndex(leaderID string, term, commitIndex uint64)
}

// Options configure a Reader.
type Options struct {
	LocalID   string
	Timeouts  consensus.Timeouts
	Raft      Raft
	Log       Log
	Followers Followers
	Peers     rpc.Caller
	// GetAppliedIndex returns the index of the last command entry that the state holds.
	GetAppliedIndex func() uint64
}

// readBatch is a group of reads that share a result and a timeout.
type readBatch struct {
	createdAt time.Time
	done      chan struct{} // closed once index or err is set
	index     uint64
	err       error
}

// Reader obtains read indexes. It is safe for concurrent use.
type Reader struct {
	Options
	ctx        context.Context
	wake       wait.Signal
	probeSlots probeSlots

	mutex sync.Mutex
	// queued holds the batches that no round has covered yet, oldest first. A new read may join the last.
	queued []*readBatch
}

// NewReader returns a Reader that works until ctx ends, and registers its RPC handlers. Call Run.
func NewReader(ctx context.Context, options Options, router *rpc.Router) *Reader {
	r := &Reader{Options: options, ctx: ctx, wake: wait.NewSignal(), probeSlots: probeSlots{slots: map[string]chan struct{}{}}}
	getTermRPC.Register(router, func(*peer.NodeInfo, rpc.Empty) (uint64, error) { return r.Raft.CurrentTerm(), nil })
	getReadIndexRPC.Register(router, func(from *peer.NodeInfo, term uint64) (readIndex, error) {
		index, err := r.resolveOnLeader(from.ID, term)
		if err == nil && r.Followers.GetProgress(from.ID).MatchIndex < index.CommitIndex {
			r.Followers.DisableAppendDelay(from.ID)
		}
		return index, err
	})
	return r
}

// GetReadIndex returns an index such that a state which has applied it holds every write
// that was committed before the call. Without a leader it fails with ErrNoLeader after the
// request timeout.
func (r *Reader) GetReadIndex(ctx context.Context) (uint64, error) {
	joined := r.joinBatch()
	select {
	case <-joined.done:
		return joined.index, joined.err
	case <-ctx.Done():
		return 0, ctx.Err()
	case <-r.ctx.Done():
		return 0, nodeerror.ErrStopping
	}
}

// RefreshCommitIndex makes a follower learn the leader's commit index soon, and does not wait.
func (r *Reader) RefreshCommitIndex() { r.joinBatch() }

func (r *Reader) joinBatch() *readBatch {
	r.mutex.Lock()
	defer r.mutex.Unlock()
	if len(r.queued) == 0 || time.Since(r.queued[len(r.queued)-1].createdAt) > maxBatchAge {
		r.queued = append(r.queued, &readBatch{createdAt: time.Now(), done: make(chan struct{})})
		r.wake.Notify()
	}
	return r.queued[len(r.queued)-1]
}

// Run executes one round at a time until the context ends. A round covers the reads
// that began before it, including those of earlier rounds that failed.
func (r *Reader) Run() {
	var covered []*readBatch
	retryInterval := firstRetryInterval
	for r.ctx.Err() == nil {
		r.mutex.Lock()
		covered = append(covered, r.queued...)
		r.queued = slices.Delete(r.queued, 0, len(r.queued))
		r.mutex.Unlock()
		if len(covered) == 0 {
			retryInterval = firstRetryInterval
			select {
			case <-r.wake:
			case <-r.ctx.Done():
			}
			continue
		}
		leadership := r.Raft.GetLeadership()
		index, err := r.resolveOnce(leadership)
		covered = slices.DeleteFunc(covered, func(batch *readBatch) bool { return r.completeBatch(batch, index, err) })
		if err != nil {
			wait.Sleep(r.ctx, retryInterval, leadership.Context.Done())
			retryInterval = min(2*retryInterval, r.Timeouts.Failure/8)
		}
	}
}

// completeBatch takes the outcome of a round. After a failure, it completes only a batch that has timed out.
func (r *Reader) completeBatch(batch *readBatch, index readIndex, err error) (isComplete bool) {
	switch {
	case err == nil:
		batch.index = index.CommandIndex
	case time.Since(batch.createdAt) > r.Timeouts.Request:
		batch.err = nodeerror.ErrNoLeader
	default:
		return false
	}
	close(batch.done)
	return true
}

func (r *Reader) resolveOnce(leadership *consensus.Leadership) (readIndex, error) {
	switch {
	case leadership.IsLocal:
		return r.resolveOnLeader("", 0)
	case leadership.LeaderID == "":
		return readIndex{}, nodeerror.ErrNoLeader
	}
	index, err := getReadIndexRPC.Call(leadership.Context, r.Peers, leadership.LeaderID, r.Raft.CurrentTerm(), r.Timeouts.RPC)
	if err == nil && r.Raft.CommitIndex() < index.CommandIndex {
		r.Followers.AdvanceCommitIndex(leadership.LeaderID, index.Term, index.CommitIndex)
	}
	return index, err
}
