package cluster

import (
	"sync"
	"testing"

	"github.com/hashicorp/raft"
)

func TestFollowersSyncBesideTheLeaderButNothingCommitsBeforeIt(t *testing.T) {
	leader, followers := waitForLeader(t, startCluster(t, 3, withFailureTimeout(testTimeout)))
	leader.assertNextValues(1, 1)
	before := leader.group.LastIndex()
	for _, n := range followers {
		waitUntil(t, "the follower is idle, with a pooled connection", func() bool {
			leader.peers.IsStopped(t.Context(), n.group.LocalID, testTimeout)
			progress := leader.replication.GetProgress(n.group.LocalID)
			return !progress.IsAppending && progress.MatchIndex == before
		})
		leader.peers.IsStopped(t.Context(), n.group.LocalID, testTimeout)
	}
	synced, reserved := make(chan struct{}), make(chan error, 1)
	release := sync.OnceFunc(func() { close(synced) })
	defer release()
	leader.disk.set(func() error { <-synced; return nil })
	go func() {
		_, err := reserveValue(t.Context(), leader.Node)
		reserved <- err
	}()
	waitUntil(t, "both followers hold the entry", func() bool {
		return followers[0].group.LastIndex() > before && followers[1].group.LastIndex() > before
	})
	if len(reserved) > 0 || leader.group.CommitIndex() > before {
		t.Error("the entry was committed before the leader had synced it")
	}
	release()
	requireNoError(t, <-reserved)
	followers[0].assertNextValues(3, 3)
}

// Raft's wait doubles with each failure that it hears of, up to ten seconds.
func TestFailedAppendIsHeldBackUntilTheFollowerReturns(t *testing.T) {
	leader, followers := waitForLeader(t, startCluster(t, 3))
	down, id := followers[0], raft.ServerID(followers[0].group.LocalID)
	down.kill()
	leader.assertNextValues(1, 20)
	failed := make(chan error, 1)
	go func() {
		request := raft.AppendEntriesRequest{Term: leader.group.CurrentTerm(), PrevLogEntry: 1, PrevLogTerm: 1}
		failed <- leader.replication.AppendEntries(id, "", &request, new(raft.AppendEntriesResponse))
	}()
	if leader.assertNextValues(21, 100); len(failed) > 0 {
		t.Fatal("Raft heard of the failure at once")
	}
	down.start().waitUntilReady()
	waitUntil(t, "Raft hears of it", func() bool { return len(failed) > 0 })
}

func TestAppendRightAfterASnapshotMayComeTwice(t *testing.T) {
	leader := newTestNode(t, "n1", withSecrets()).start() // its log begins with a snapshot
	leader.waitUntilReady()
	own, err := ReadSecrets(leader.directory.GetPath(SecretFile))
	requireNoError(t, err)
	learner := newTestNode(t, "n2", withSecrets(own...)).start(withJoin(leader))
	waitForVoters(t, leader, learner)
	snapshot, next := learner.log.GetSnapshot(), new(raft.Log)
	requireNoError(t, leader.log.GetLog(snapshot.Index+1, next))
	request := raft.AppendEntriesRequest{Term: leader.group.CurrentTerm(), PrevLogEntry: snapshot.Index, PrevLogTerm: snapshot.Term, Entries: []*raft.Log{next}}
	response, err := learner.replication.DeliverAppendEntries(newAppendRequest(leader, request))
	requireNoError(t, err)
	if snapshot.Index == 0 || !response.Success {
		t.Errorf("after the snapshot at %d: %+v", snapshot.Index, response)
	}
}

// newAppendRequest returns request with the header that leader would give it.
func newAppendRequest(leader *testNode, request raft.AppendEntriesRequest) *raft.AppendEntriesRequest {
	id := []byte(leader.group.LocalID)
	request.RPCHeader = raft.RPCHeader{ProtocolVersion: raft.ProtocolVersionMax, ID: id, Addr: id}
	return &request
}
