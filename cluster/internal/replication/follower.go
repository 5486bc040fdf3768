package replication

import (
	"strings"
	"sync"

	"github.com/hashicorp/raft"

	"example.com/numero/cluster/internal/nodeerror"
	"example.com/numero/cluster/internal/peer"
	"example.com/numero/cluster/internal/raftlog"
)

// This file is the receiving side: it passes RPCs to the local Raft instance.

func (t *Transport) handleAppendEntries(incoming peer.Request) ([]byte, error) {
	request, leaderCommit, err := decodeAppendRequest(incoming.From.ID, incoming.Payload)
	if err != nil {
		return nil, err
	}
	if err := t.checkSender(incoming.From, request.Term); err != nil {
		return nil, err
	}
	response, err := t.DeliverAppendEntries(request)
	if err != nil {
		return nil, err
	}
	if response.Term <= request.Term {
		t.leaderCommitIndex.Store(leaderCommit)
	}
	return encodeAppendResponse(&response), nil
}

func (t *Transport) handleRequestVote(candidate *peer.NodeInfo, request raft.RequestVoteRequest) (raft.RequestVoteResponse, error) {
	// Raft itself rejects a candidate whose log is less recent.
	lastTerm, lastIndex := t.log.GetLastEntry()
	if request.LastLogTerm > lastTerm || request.LastLogTerm == lastTerm && request.LastLogIndex >= lastIndex {
		if err := t.checkSender(candidate, request.Term); err != nil {
			return raft.RequestVoteResponse{}, err
		}
	}
	return t.deliverRPC[raft.RequestVoteResponse](raft.RPC{Command: &request})
}

// DeliverAppendEntries passes request, which it may modify, to the local Raft instance.
func (t *Transport) DeliverAppendEntries(request *raft.AppendEntriesRequest) (raft.AppendEntriesResponse, error) {
	t.appendMutex.RLock()
	defer t.appendMutex.RUnlock()
	if known := t.knownCommit.Load(); known != nil && known.term == request.Term {
		lastIndex := request.PrevLogEntry + uint64(len(request.Entries))
		request.LeaderCommitIndex = max(request.LeaderCommitIndex, min(known.index, lastIndex))
	}
	trimToSnapshot(request, t.log.GetSnapshot())
	return t.deliverRPC[raft.AppendEntriesResponse](raft.RPC{Command: request})
}

// trimToSnapshot removes the part of request that the snapshot covers, which is committed
// and so matches. Raft looks for those entries only in the log. It would reject the
// request, and be sent the same snapshot indefinitely.
func trimToSnapshot(request *raft.AppendEntriesRequest, snapshot raftlog.Snapshot) {
	if request.PrevLogEntry > snapshot.Index || request.PrevLogEntry == snapshot.Index && request.PrevLogTerm != snapshot.Term {
		return
	}
	coveredCount := min(snapshot.Index-request.PrevLogEntry, uint64(len(request.Entries)))
	request.Entries = request.Entries[coveredCount:]
	request.PrevLogEntry, request.PrevLogTerm = 0, 0
}

// commitPoint is a commit index of the leader of term, at an entry of that term.
type commitPoint struct{ term, index uint64 }

// AdvanceCommitIndex commits the local log up to the commit index that a leader reported
// outside an append: now if the log has that entry, and otherwise when it arrives.
func (t *Transport) AdvanceCommitIndex(leaderID string, term, commitIndex uint64) {
	t.knownCommit.Store(&commitPoint{term, commitIndex})
	t.WaitForAppends() // one in progress may not have seen knownCommit
	if t.group.CurrentTerm() != term || t.group.CommitIndex() >= commitIndex || t.group.LastIndex() < commitIndex {
		return
	}
	id := []byte(leaderID)
	_, _ = t.DeliverAppendEntries(&raft.AppendEntriesRequest{ // after a failure, the leader's next append has the same effect
		ProtocolVersion: raft.ProtocolVersionMax, ID: id, Addr: id,
		Term: term, PrevLogEntry: commitIndex, PrevLogTerm: term, LeaderCommitIndex: commitIndex,
	})
}

// DeliverInstallSnapshot tells the local Raft instance that the state has been replaced.
func (t *Transport) DeliverInstallSnapshot(request *raft.InstallSnapshotRequest) (raft.InstallSnapshotResponse, error) {
	return t.deliverRPC[raft.InstallSnapshotResponse](raft.RPC{Command: request, Reader: strings.NewReader("")})
}

// DeliverTimeoutNow makes the local Raft instance a candidate, whatever its state.
func (t *Transport) DeliverTimeoutNow() error {
	_, err := t.deliverRPC[raft.TimeoutNowResponse](raft.RPC{Command: &raft.TimeoutNowRequest{ProtocolVersion: raft.ProtocolVersionMax}})
	return err
}

// WaitForAppends blocks until Raft has handled the appends that have arrived.
func (t *Transport) WaitForAppends() {
	t.appendMutex.Lock()
	defer t.appendMutex.Unlock()
}

// GetLeaderCommitIndex returns the leader's own commit index, as of its last append to this node.
func (t *Transport) GetLeaderCommitIndex() uint64 { return t.leaderCommitIndex.Load() }

// responseChannels holds empty channels. Raft responds to each RPC exactly once.
var responseChannels = sync.Pool{New: func() any { return make(chan raft.RPCResponse, 1) }}

// deliverRPC passes an RPC to Raft's main goroutine and waits for the response.
func (t *Transport) deliverRPC[Response any](request raft.RPC) (response Response, err error) {
	results := responseChannels.Get().(chan raft.RPCResponse)
	request.RespChan = results
	select {
	case t.incoming <- request:
	case <-t.group.Context.Done():
		return response, nodeerror.ErrStopping
	}
	select {
	case result := <-results:
		responseChannels.Put(results)
		if result.Error != nil {
			return response, result.Error
		}
		return *result.Response.(*Response), nil
	case <-t.group.Context.Done():
		return response, nodeerror.ErrStopping
	}
}
