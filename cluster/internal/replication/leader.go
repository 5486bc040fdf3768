package replication

import (
	"context"
	"errors"
	"sync"
	"time"

	"github.com/hashicorp/raft"

	"example.com/numero/cluster/internal/consensus"
	"example.com/numero/cluster/internal/nodeerror"
	"example.com/numero/cluster/internal/peer"
	"example.com/numero/cluster/internal/raftlog"
	"example.com/numero/cluster/internal/rpc"
	"example.com/numero/cluster/internal/wait"
)

const (
	// MaxAppendEntries and maxAppendBytes bound one RPC, so that catching up does not starve heartbeats.
	MaxAppendEntries = raftlog.CachedEntries
	maxAppendBytes   = 4 << 20
	// maxEarlyAppendBytes fits in an idle socket's buffer, so that a frozen follower cannot block the write.
	maxEarlyAppendBytes = 64 << 10
	// appendDelay is the minimum interval between appends to a follower that the
	// quorum does not need. It also bounds the added commit latency if a faster follower fails.
	appendDelay = 3 * time.Millisecond
)

// AppendEntries sends entries, the commit index or a heartbeat.
func (t *Transport) AppendEntries(id raft.ServerID, _ raft.ServerAddress, request *raft.AppendEntriesRequest, response *raft.AppendEntriesResponse) error {
	set := t.getFollowerSet()
	if !set.leadership.IsLocal {
		return nodeerror.ErrNotLeader
	}
	f := set.getFollower(string(id))
	startedAt := time.Now()
	isHeartbeat := request.PrevLogEntry == 0 && len(request.Entries) == 0
	var early earlyAppend
	if len(request.Entries) > 0 {
		early = f.startAppend()
		defer f.finishAppend()
	}
	isComplete := limitAppendRequest(request)
	if early.readResponse(request, response, t.group.Timeouts.RPC) {
		isComplete = isComplete && len(request.Entries) == 1
		request.Entries = request.Entries[:1]
	} else if err := t.sendAppendRequest(f.id, request, response); err != nil {
		if !isHeartbeat {
			t.waitForHeartbeat(set.leadership, f)
		}
		return err
	}
	f.recordResponse()
	if isHeartbeat || !response.Success {
		return nil
	}
	lastIndex := request.PrevLogEntry + uint64(len(request.Entries))
	f.matchIndex.Store(lastIndex)
	// Other members committed these entries first, so the next ones can accumulate and share an fsync.
	if len(request.Entries) > 0 && isComplete && lastIndex <= t.group.CommitIndex() {
		f.delayNextAppend(set.leadership.Context, appendDelay-time.Since(startedAt))
	}
	return nil
}

func (f *follower) delayNextAppend(ctx context.Context, delay time.Duration) {
	f.delayDisabled.Clear()
	if delay > 0 && f.lastDelayDisabled.getAge() >= delayDisabledDuration {
		wait.Sleep(ctx, delay, f.delayDisabled)
	}
}

// limitAppendRequest truncates request in place, because Raft reads it afterwards to
// see what was sent, and reports whether it was below both limits. It also lowers the
// commit index to the last entry that the request covers: the follower would commit
// up to its own last entry, which may be a deposed leader's.
func limitAppendRequest(request *raft.AppendEntriesRequest) (isComplete bool) {
	byteCount := 0
	for index, entry := range request.Entries {
		byteCount += len(entry.Data)
		if index > 0 && byteCount > maxAppendBytes {
			request.Entries = request.Entries[:index]
			break
		}
	}
	request.LeaderCommitIndex = min(request.LeaderCommitIndex, request.PrevLogEntry+uint64(len(request.Entries)))
	return byteCount <= maxAppendBytes && len(request.Entries) < MaxAppendEntries
}

var appendBuffers = sync.Pool{New: func() any { return new([]byte) }}

func (t *Transport) sendAppendRequest(id string, request *raft.AppendEntriesRequest, response *raft.AppendEntriesResponse) error {
	// Heartbeats do not touch the disk, and would keep a leader with a stalled disk from being replaced.
	if startedAt := t.log.GetWriteStartTime(); startedAt != nil && time.Since(*startedAt) > t.group.Timeouts.Raft {
		return errors.New("this leader's log is stalled")
	}
	buffer := appendBuffers.Get().(*[]byte)
	defer appendBuffers.Put(buffer)
	*buffer = encodeAppendRequest((*buffer)[:0], request, t.group.CommitIndex())
	payload, err := t.peers.Call(context.Background(), id, rpc.KindAppendEntries, *buffer, t.group.Timeouts.RPC+rpc.GetTransferTimeout(len(*buffer)))
	if err != nil {
		return err
	}
	return decodeAppendResponse(payload, response)
}

// earlyAppend is one entry that was sent before Raft asked. The zero value is none.
type earlyAppend struct {
	term, index uint64
	call        *peer.PendingCall
}

// SendEarlyAppends runs on Raft's main goroutine just before it stores entries. Raft
// would sync them and only then send them; sending first lets the followers sync
// concurrently. Their responses stay unread until Raft asks for them, which is after
// its own sync, so the commit rule is unchanged.
//
// If the leader crashes in between, a follower holds an entry that the leader lost.
// That is an ordinary uncommitted entry, because no node leads a term twice.
func (t *Transport) SendEarlyAppends(entries []*raft.Log) {
	entry := entries[0]
	if !t.group.GetLeadership().IsLocal || t.group.State() != raft.Leader || entry.Type != raft.LogCommand || len(entry.Data) > maxEarlyAppendBytes {
		return
	}
	var previous raft.Log
	if t.log.GetLog(entry.Index-1, &previous) != nil {
		return
	}
	commitIndex := t.group.CommitIndex()
	t.earlyAppendBuffer = encodeAppendRequest(t.earlyAppendBuffer[:0], &raft.AppendEntriesRequest{
		Term: entry.Term, PrevLogEntry: previous.Index, PrevLogTerm: previous.Term, LeaderCommitIndex: commitIndex, Entries: entries[:1],
	}, commitIndex)
	for _, f := range t.getFollowerSet().listFollowers() {
		f.mutex.Lock()
		if !f.isAppending && !f.isClosed && f.earlyAppend.call == nil && f.matchIndex.Load() == previous.Index {
			call := t.peers.StartCall(f.id, rpc.KindAppendEntries, t.earlyAppendBuffer, t.group.Timeouts.Failure/8)
			f.earlyAppend = earlyAppend{entry.Term, entry.Index, call}
		}
		f.mutex.Unlock()
	}
}

// readResponse reports whether the early append supplied the response for the first entry of request.
func (e earlyAppend) readResponse(request *raft.AppendEntriesRequest, response *raft.AppendEntriesResponse, timeout time.Duration) bool {
	if e.call == nil {
		return false
	}
	if request.Term != e.term || request.Entries[0].Index != e.index {
		e.call.Cancel()
		return false
	}
	payload, err := e.call.ReadResponse(timeout)
	return err == nil && decodeAppendResponse(payload, response) == nil
}

// waitForHeartbeat delays the report of a failure until the follower responds again.
// Raft backs off exponentially with each failure, for up to ten seconds.
func (t *Transport) waitForHeartbeat(leadership *consensus.Leadership, f *follower) {
	f.responded.Clear() // a response from before the failure does not count
	for {
		select {
		case <-f.responded:
			return
		case <-leadership.Context.Done():
			return
		case <-time.After(t.group.Timeouts.RPC):
			if !t.group.IsMember(f.id) {
				return
			}
		}
	}
}
