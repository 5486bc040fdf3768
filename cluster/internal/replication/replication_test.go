package replication

import (
	"bytes"
	"context"
	"errors"
	"testing"
	"testing/synctest"
	"time"

	"github.com/hashicorp/raft"

	"example.com/numero/cluster/internal/consensus"
	"example.com/numero/cluster/internal/raftlog"
	"example.com/numero/cluster/internal/rpc"
	"example.com/numero/cluster/internal/wait"
)

func TestAppendCommitsOnlyTheEntriesThatItCovers(t *testing.T) {
	large := make([]byte, maxAppendBytes/2+1)
	for _, test := range []struct {
		entries     []*raft.Log
		sentCount   int
		commitIndex uint64
		isComplete  bool
	}{
		{nil, 0, 10, true},
		{[]*raft.Log{{}, {}}, 2, 12, true},
		{[]*raft.Log{{Data: large}, {Data: large}, {}}, 1, 11, false},
	} {
		request := raft.AppendEntriesRequest{PrevLogEntry: 10, LeaderCommitIndex: 50, Entries: test.entries}
		isComplete := limitAppendRequest(&request)
		if isComplete != test.isComplete || len(request.Entries) != test.sentCount || request.LeaderCommitIndex != test.commitIndex {
			t.Errorf("%d of %d entries are sent, with commit index %d", len(request.Entries), len(test.entries), request.LeaderCommitIndex)
		}
	}
}

func FuzzAppendCodec(f *testing.F) {
	f.Add(encodeAppendRequest(nil, &raft.AppendEntriesRequest{Term: 2, PrevLogEntry: 7, Entries: []*raft.Log{{Term: 2, Data: []byte("data")}, {Term: 2}}}, 6))
	f.Fuzz(func(t *testing.T, payload []byte) {
		request, leaderCommit, err := decodeAppendRequest("leader", payload)
		if err == nil && !bytes.Equal(encodeAppendRequest(nil, request, leaderCommit), payload) {
			t.Errorf("%x does not round-trip", payload)
		}
	})
}

// snapshotOnlyLog is a Log that holds a snapshot and no entry.
type snapshotOnlyLog struct{ snapshot raftlog.Snapshot }

func (snapshotOnlyLog) GetLog(uint64, *raft.Log) error  { return raft.ErrLogNotFound }
func (l snapshotOnlyLog) GetSnapshot() raftlog.Snapshot { return l.snapshot }
func (l snapshotOnlyLog) GetLastEntry() (term, index uint64) {
	return l.snapshot.Term, l.snapshot.Index
}
func (snapshotOnlyLog) GetWriteStartTime() *time.Time { return nil }

func newTestTransport(ctx context.Context, log Log) *Transport {
	group := consensus.NewGroup(ctx, "local", consensus.NewTimeouts(time.Hour), nil)
	return NewTransport(group, log, nil, nil, nil, rpc.NewRouter(nil))
}

// receiveAppend returns a request as Raft's main goroutine receives it.
func receiveAppend(transport *Transport, request raft.AppendEntriesRequest) *raft.AppendEntriesRequest {
	go func() { _, _ = transport.DeliverAppendEntries(&request) }()
	received := <-transport.Consumer()
	received.Respond(new(raft.AppendEntriesResponse), nil)
	return received.Command.(*raft.AppendEntriesRequest)
}

func TestRaftsUnsafeFastPathsAreNotTaken(t *testing.T) {
	transport := newTestTransport(t.Context(), snapshotOnlyLog{})
	transport.SetHeartbeatHandler(func(raft.RPC) { t.Error("a heartbeat bypassed Raft's main goroutine") })
	receiveAppend(transport, raft.AppendEntriesRequest{Term: 1})
	if _, err := transport.AppendEntriesPipeline("", ""); !errors.Is(err, raft.ErrPipelineReplicationNotSupported) {
		t.Errorf("AppendEntriesPipeline returned %v", err)
	}
}

func TestAppendIsCheckedAgainstTheSnapshot(t *testing.T) {
	transport := newTestTransport(t.Context(), snapshotOnlyLog{raftlog.Snapshot{Index: 7, Term: 2}})
	for previousTerm, expectedIndex := range map[uint64]uint64{2: 0, 3: 7} {
		received := receiveAppend(transport, raft.AppendEntriesRequest{Term: 3, PrevLogEntry: 7, PrevLogTerm: previousTerm})
		if received.PrevLogEntry != expectedIndex {
			t.Errorf("previous term %d: Raft checks entry %d, expected %d", previousTerm, received.PrevLogEntry, expectedIndex)
		}
	}
}

func TestResentEntriesBelowTheSnapshotAreSkipped(t *testing.T) {
	transport := newTestTransport(t.Context(), snapshotOnlyLog{raftlog.Snapshot{Index: 7, Term: 2}})
	received := receiveAppend(transport, raft.AppendEntriesRequest{Term: 2, PrevLogEntry: 5, PrevLogTerm: 2, Entries: []*raft.Log{{Index: 6}, {Index: 7}, {Index: 8}}})
	if received.PrevLogEntry != 0 || len(received.Entries) != 1 || received.Entries[0].Index != 8 {
		t.Errorf("Raft received %+v, expected only entry 8", received)
	}
}

func TestKnownCommitIndexAppliesOnlyToEntriesOfThatLeader(t *testing.T) {
	transport := newTestTransport(t.Context(), snapshotOnlyLog{})
	transport.knownCommit.Store(&commitPoint{term: 2, index: 9})
	for term, expected := range map[uint64]uint64{2: 6, 3: 4} {
		received := receiveAppend(transport, raft.AppendEntriesRequest{Term: term, PrevLogEntry: 5, LeaderCommitIndex: 4, Entries: []*raft.Log{{Index: 6}}})
		if received.LeaderCommitIndex != expected {
			t.Errorf("term %d: commit index = %d, expected %d", term, received.LeaderCommitIndex, expected)
		}
	}
}

func TestFailureIsReportedOnlyAfterANewResponse(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		transport := newTestTransport(t.Context(), snapshotOnlyLog{})
		set := transport.getFollowerSet()
		f := set.getFollower("follower")
		f.recordResponse()
		returned := make(chan struct{})
		go func() {
			transport.waitForHeartbeat(set.leadership, f)
			close(returned)
		}()
		synctest.Wait()
		if wait.IsClosed(returned) {
			t.Error("a response from before the failure ended the wait")
		}
		f.recordResponse()
		<-returned
	})
}
