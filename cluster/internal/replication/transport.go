// Package replication is the raft.Transport of a node. It changes when entries
// are sent, never what counts as committed: Raft receives each response unchanged.
package replication

import (
	"context"
	"io"
	"sync"
	"sync/atomic"
	"time"

	"github.com/hashicorp/raft"

	"example.com/numero/cluster/internal/consensus"
	"example.com/numero/cluster/internal/nodeerror"
	"example.com/numero/cluster/internal/peer"
	"example.com/numero/cluster/internal/raftlog"
	"example.com/numero/cluster/internal/rpc"
)

// Raft's own RPCs, other than AppendEntries and InstallSnapshot.
const (
	RequestVoteRPC    = rpc.Method[raft.RequestVoteRequest, raft.RequestVoteResponse](rpc.KindRequestVote)
	requestPreVoteRPC = rpc.Method[raft.RequestPreVoteRequest, raft.RequestPreVoteResponse](rpc.KindRequestPreVote)
	// TimeoutNowRPC is handled by package election.
	TimeoutNowRPC = rpc.Method[raft.TimeoutNowRequest, raft.TimeoutNowResponse](rpc.KindTimeoutNow)
)

// Log is the part of raftlog.Log that a Transport reads.
type Log interface {
	GetLog(index uint64, entry *raft.Log) error
	GetSnapshot() raftlog.Snapshot
	GetLastEntry() (term, index uint64)
	GetWriteStartTime() *time.Time
}

// Peers is the part of peer.Transport that a Transport uses.
type Peers interface {
	rpc.Caller
	StartCall(id string, kind peer.Kind, payload []byte, timeout time.Duration) *peer.PendingCall
}

// SnapshotSender sends the state to a follower.
type SnapshotSender interface {
	SendSnapshot(ctx context.Context, id string, request *raft.InstallSnapshotRequest) (raft.InstallSnapshotResponse, error)
}

// SenderCheck returns an error if an RPC that sender made in term must not reach Raft.
type SenderCheck func(sender *peer.NodeInfo, term uint64) error

// Transport is a raft.Transport that dials peers by id. What Raft calls an address
// is the member's name in a configuration and its id everywhere else, so a vote
// is recorded for an id.
type Transport struct {
	group       *consensus.Group
	log         Log
	peers       Peers
	snapshots   SnapshotSender
	checkSender SenderCheck

	encodedLocalID []byte
	incoming       chan raft.RPC
	// appendMutex is read-locked while Raft handles an append from the leader.
	appendMutex       sync.RWMutex
	leaderCommitIndex atomic.Uint64
	knownCommit       atomic.Pointer[commitPoint]

	followerSetMutex sync.Mutex
	followerSet      *followerSet
	// earlyAppendBuffer belongs to Raft's main goroutine.
	earlyAppendBuffer []byte
}

var _ raft.WithPreVote = (*Transport)(nil) // without it Raft silently disables pre-vote

// NewTransport returns a Transport, and registers its RPC handlers.
func NewTransport(group *consensus.Group, log Log, peers Peers, snapshots SnapshotSender, checkSender SenderCheck, router *rpc.Router) *Transport {
	t := &Transport{group: group, log: log, peers: peers, snapshots: snapshots, checkSender: checkSender, incoming: make(chan raft.RPC)}
	t.encodedLocalID = []byte(group.LocalID)
	router.Register(rpc.KindAppendEntries, t.handleAppendEntries)
	RequestVoteRPC.Register(router, t.handleRequestVote)
	requestPreVoteRPC.Register(router, func(_ *peer.NodeInfo, request raft.RequestPreVoteRequest) (raft.RequestPreVoteResponse, error) {
		return t.deliverRPC[raft.RequestPreVoteResponse](raft.RPC{Command: &request})
	})
	return t
}

// Consumer implements raft.Transport.
func (t *Transport) Consumer() <-chan raft.RPC { return t.incoming }

// LocalAddr implements raft.Transport.
func (t *Transport) LocalAddr() raft.ServerAddress { return raft.ServerAddress(t.group.LocalID) }

// EncodePeer implements raft.Transport.
func (t *Transport) EncodePeer(id raft.ServerID, _ raft.ServerAddress) []byte {
	if string(id) == t.group.LocalID { // Raft asks for it in every RPC
		return t.encodedLocalID
	}
	return []byte(id)
}

// DecodePeer implements raft.Transport.
func (*Transport) DecodePeer(id []byte) raft.ServerAddress { return raft.ServerAddress(id) }

// SetHeartbeatHandler ignores Raft's fast path, which changes the term concurrently
// with the main goroutine and can make logs diverge.
func (*Transport) SetHeartbeatHandler(func(raft.RPC)) {}

// AppendEntriesPipeline is not supported: a pipeline can deadlock a follower, and only one entry is in flight.
func (*Transport) AppendEntriesPipeline(raft.ServerID, raft.ServerAddress) (raft.AppendPipeline, error) {
	return nil, raft.ErrPipelineReplicationNotSupported
}

// RequestVote implements raft.Transport.
func (t *Transport) RequestVote(id raft.ServerID, _ raft.ServerAddress, request *raft.RequestVoteRequest, response *raft.RequestVoteResponse) (err error) {
	*response, err = RequestVoteRPC.Call(t.group.Context, t.peers, string(id), *request, t.group.Timeouts.Raft)
	return err
}

// RequestPreVote implements raft.WithPreVote.
func (t *Transport) RequestPreVote(id raft.ServerID, _ raft.ServerAddress, request *raft.RequestPreVoteRequest, response *raft.RequestPreVoteResponse) (err error) {
	*response, err = requestPreVoteRPC.Call(t.group.Context, t.peers, string(id), *request, t.group.Timeouts.Raft)
	return err
}

// TimeoutNow implements raft.Transport.
func (t *Transport) TimeoutNow(id raft.ServerID, _ raft.ServerAddress, request *raft.TimeoutNowRequest, response *raft.TimeoutNowResponse) (err error) {
	*response, err = TimeoutNowRPC.Call(t.group.Context, t.peers, string(id), *request, t.group.Timeouts.Raft)
	return err
}

// InstallSnapshot sends the current state, which may be ahead of the snapshot in request.
func (t *Transport) InstallSnapshot(id raft.ServerID, _ raft.ServerAddress, request *raft.InstallSnapshotRequest, response *raft.InstallSnapshotResponse, _ io.Reader) (err error) {
	set := t.getFollowerSet()
	if !set.leadership.IsLocal {
		return nodeerror.ErrNotLeader
	}
	f := set.getFollower(string(id))
	f.snapshotIndex.Store(request.LastLogIndex)
	defer f.snapshotIndex.Store(0)
	*response, err = t.snapshots.SendSnapshot(set.leadership.Context, f.id, request)
	if err != nil {
		t.waitForHeartbeat(set.leadership, f)
		return err
	}
	if response.Success {
		f.matchIndex.Store(request.LastLogIndex)
	}
	return nil
}
