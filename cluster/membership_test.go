package cluster

import (
	"errors"
	"fmt"
	"sync"
	"testing"

	"github.com/hashicorp/raft"

	"example.com/numero/cluster/internal/health"
	"example.com/numero/cluster/internal/peer"
	"example.com/numero/cluster/internal/replication"
	"example.com/numero/cluster/internal/rpc"
)

func TestEmptyNodeWithASecretWaits(t *testing.T) {
	n := newTestNode(t, "n1").start()
	if _, err := reserveValue(t.Context(), n.Node); !errors.Is(err, ErrNoCluster) || !errors.Is(n.CheckReady(), ErrNoCluster) {
		t.Errorf("a call gives %v, and Ready %v", err, n.CheckReady())
	}
	n.kill()
	if status := n.start().GetStatus(t.Context()); status.ID != "" || len(status.Members) != 0 {
		t.Errorf("after a restart: %+v", status)
	}
}

func TestInitHappensOnce(t *testing.T) {
	nodes := startCluster(t, 2)
	for _, n := range nodes {
		err := n.InitCluster(newTestContext(t), InitOptions{})
		if assertErrorContains(t, err, "already in cluster"); !errors.Is(err, ErrRefused) {
			t.Errorf("%v is not a refusal", err)
		}
		requireNoError(t, n.InitCluster(newTestContext(t), InitOptions{IfNeeded: true}))
	}
	// With no leader to invite it, an empty node could be tempted.
	nodes[0].kill()
	nodes[1].kill()
	empty := newTestNode(t, "n3").start(withJoin(nodes[1].start(withJoin())))
	assertErrorContains(t, empty.InitCluster(newTestContext(t), InitOptions{}), "n2 is already in cluster")
}

func TestInitNeedsEveryJoinAddress(t *testing.T) {
	t.Parallel()
	up, down := newTestNode(t, "up").start(), newTestNode(t, "down").start()
	down.kill()
	n := newTestNode(t, "n1").start(withJoin(up, down))
	assertErrorContains(t, n.InitCluster(newTestContext(t), InitOptions{IfNeeded: true}), "must answer", down.GetGossipAddr())
}

func TestInitOnEveryNodeAtOnceMakesOneCluster(t *testing.T) {
	nodes := []*testNode{newTestNode(t, "n1").start()}
	nodes = append(nodes, newTestNode(t, "n2").start(withJoin(nodes...)))
	nodes = append(nodes, newTestNode(t, "n3").start(withJoin(nodes...)))
	var all sync.WaitGroup
	for _, n := range nodes {
		all.Go(func() {
			if err := n.InitCluster(newTestContext(t), InitOptions{IfNeeded: true}); err != nil {
				t.Error(err)
			}
		})
	}
	all.Wait()
	waitForVoters(t, nodes...)
}

func TestGrowToFiveAndShrinkToOneUnderLoad(t *testing.T) {
	first := newTestNode(t, "n1", withSecrets()).start()
	first.waitUntilReady()
	defineSequence(t, first)
	own, err := ReadSecrets(first.directory.GetPath(SecretFile))
	requireNoError(t, err)
	second := newTestNode(t, "n2", withSecrets(own...)).start(withJoin(first))
	second.waitUntilReady()
	load := startLoad(t, second)

	nodes := []*testNode{first, second}
	for i := 3; i <= 5; i++ {
		n := newTestNode(t, fmt.Sprint("n", i), withSecrets(own...)).start()
		if i%2 == 0 {
			requireNoError(t, n.JoinNode(newTestContext(t), second.GetGossipAddr()))
		} else {
			requireNoError(t, second.JoinNode(newTestContext(t), n.GetGossipAddr()))
		}
		nodes = append(nodes, n)
	}
	waitForVoters(t, nodes...)
	assertEqualStates(t, second, 5)

	requireNoError(t, second.TransferLeadership(newTestContext(t), "n1"))
	requireNoError(t, first.RemoveMember(newTestContext(t), "n1")) // the leader, asked itself
	requireNoError(t, second.TransferLeadership(newTestContext(t), "n3"))
	requireNoError(t, second.RemoveMember(newTestContext(t), "n3")) // the leader, asked of another
	requireNoError(t, nodes[3].RemoveMember(newTestContext(t), "n4"))
	requireNoError(t, second.RemoveMember(newTestContext(t), "n5"))
	load.finish()
	assertErrorContains(t, second.RemoveMember(newTestContext(t), "n2"), "only voting member")
	for _, n := range []*testNode{first, nodes[2], nodes[3], nodes[4]} {
		if err := n.waitUntilStopped(); !errors.Is(err, ErrRemoved) {
			t.Errorf("%s stopped with %v", n.GetName(), err)
		}
	}
	first.kill()
	first.assertStartFails("was removed", "empty")
}

func TestLeaveKeepsTheQuorumAndTellsANodeThatWasDown(t *testing.T) {
	leader, followers := waitForLeader(t, startCluster(t, 3))
	down, up := followers[0], followers[1]
	down.kill()
	for _, name := range []string{up.GetName(), leader.GetName()} {
		err := up.RemoveMember(newTestContext(t), name)
		if assertErrorContains(t, err, "quorum"); !errors.Is(err, ErrRefused) {
			t.Errorf("%v is not a refusal", err)
		}
	}
	for _, member := range up.GetStatus(newTestContext(t)).Members {
		if member.Healthy == (member.Name == down.GetName()) || member.Reachable != member.Healthy || member.Raft == "" {
			t.Errorf("status of %s: %+v", member.Name, member)
		}
	}
	requireNoError(t, up.RemoveMember(newTestContext(t), down.GetName()))
	if err := down.start(withJoin()).waitUntilStopped(); !errors.Is(err, ErrRemoved) {
		t.Errorf("the removed node stopped with %v", err)
	}
}

func TestLearnerHasNoVoteUntilItHasCaughtUp(t *testing.T) {
	leader := startCluster(t, 1)[0]
	learner := newTestNode(t, "n2").start()
	unblock := make(chan struct{})
	release := sync.OnceFunc(func() { close(unblock) })
	defer release()
	learner.disk.set(func() error { <-unblock; return nil })
	requireNoError(t, learner.gossip.Join(newTestContext(t), leader.GetGossipAddr()))
	waitUntil(t, "the learner is added", func() bool { return len(leader.group.ListMembers()) == 2 })
	leader.assertNextValues(1, 20) // as a voter it would block these
	if member := leader.GetStatus(newTestContext(t)).Members[1]; member.Role != RoleLearner || learner.CheckReady() == nil {
		t.Errorf("the learner is %+v", member)
	}
	release()
	waitForVoters(t, leader, learner)
}

func TestWipedNodeReturnsUnderItsOldName(t *testing.T) {
	t.Parallel()
	nodes := startCluster(t, 3)
	wiped, rest := waitForLeader(t, nodes)
	load := startLoad(t, rest[0])
	oldID := wiped.group.LocalID
	wiped.wipe()
	wiped.start(withJoin(rest...))
	waitForVoters(t, nodes...)
	load.finish()
	if wiped.group.LocalID == oldID {
		t.Error("the wiped node has its old id, and so its old vote")
	}
	assertEqualStates(t, wiped, 3)
}

func TestEmptyNodeAtAMembersAddressGrantsNoVote(t *testing.T) {
	member, empty := startCluster(t, 1)[0], newTestNode(t, "empty").start()
	request := raft.RequestVoteRequest{ProtocolVersion: raft.ProtocolVersionMax, Term: 9, LastLogTerm: 9}
	member.registry.Update(peer.NodeInfo{ID: "the-old-id", Serial: 1, RaftAddr: empty.GetRaftAddr()})
	if _, err := replication.RequestVoteRPC.Call(newTestContext(t), member.peers, "the-old-id", request, testTimeout); !errors.Is(err, peer.ErrNotRunning) {
		t.Errorf("asked as the old node: %v", err)
	}
	_, err := replication.RequestVoteRPC.Call(newTestContext(t), member.peers, empty.group.LocalID, request, testTimeout)
	assertErrorContains(t, err, "not in one cluster")
}

func TestNameOfARunningMemberIsRefused(t *testing.T) {
	nodes := startCluster(t, 2)
	duplicate := newTestNode(t, "n2").start()
	assertErrorContains(t, nodes[0].JoinNode(newTestContext(t), duplicate.GetGossipAddr()), "already named n2")
	assertErrorContains(t, duplicate.waitUntilStopped(), "already named n2", "--name")
	waitForVoters(t, nodes...)
}

func TestAllNodesReturnAtNewAddresses(t *testing.T) {
	nodes := startCluster(t, 3)
	nodes[0].assertNextValues(1, 5)
	for _, n := range nodes {
		n.kill()
	}
	nodes[0].start(withJoin())
	nodes[1].start(withJoin(nodes[0]))
	nodes[2].start(withJoin(nodes[0]))
	waitForVoters(t, nodes...)
	nodes[2].assertNextValues(6, 6)
}

func TestLeaderReturnsUnderANewName(t *testing.T) { assertRename(t, 1) }

func assertRename(t *testing.T, size int) {
	nodes := startCluster(t, size)
	last := nodes[size-1]
	last.kill()
	last.start(func(c *Config) { c.Name = "renamed" })
	waitUntil(t, "the new name shows", func() bool {
		members := nodes[0].GetStatus(t.Context()).Members
		return len(members) == size && members[size-1].Name == "renamed"
	})
	last.assertNextValues(1, 1)
}

func TestNodeOfAnotherClusterIsRefusedByName(t *testing.T) {
	ours := startCluster(t, 1)[0]
	theirs := startCluster(t, 1, func(c *Config) { c.Name = "foreign" })[0]
	assertErrorContains(t, ours.JoinNode(newTestContext(t), theirs.GetGossipAddr()), "foreign", theirs.identity.GetClusterID(), ours.identity.GetClusterID())
	ours.registry.Update(theirs.identity.GetLocalInfo())
	_, err := health.GetStatusRPC.Call(newTestContext(t), ours.peers, theirs.group.LocalID, rpc.Empty{}, testTimeout)
	assertErrorContains(t, err, "belongs to cluster")
	if len(ours.gossip.ListPeers())+len(theirs.gossip.ListPeers()) != 0 {
		t.Error("the two gossip pools merged")
	}
}

func TestJoinSaysWhatIsWrong(t *testing.T) {
	n := startCluster(t, 1)[0]
	newTestNode(t, "n2", withSecrets(otherSecret), withJoin(n)).assertStartFails("different secret", "--secret-file")
	assertErrorContains(t, n.JoinNode(newTestContext(t), newTestNode(t, "n3", withSecrets(otherSecret)).start().GetGossipAddr()), "different secret")
	assertErrorContains(t, n.JoinNode(newTestContext(t), "nowhere"), "host:port")
	assertErrorContains(t, n.JoinNode(newTestContext(t), n.GetRaftAddr()), "gossip port")
	assertErrorContains(t, n.JoinNode(newTestContext(t), n.GetGossipAddr()), "own address")
}

func TestSecretChangesByRollingRestarts(t *testing.T) {
	nodes := startCluster(t, 3)
	next := int64(1)
	for _, step := range [][][]byte{{testSecret, otherSecret}, {otherSecret, testSecret}, {otherSecret}} {
		for i, n := range nodes {
			requireNoError(t, n.Shutdown(newTestContext(t)))
			n.start(withSecrets(step...), withJoin(nodes[(i+1)%3])).waitUntilReady()
			n.assertNextValues(next, next)
			next++
		}
		if n := nodes[0]; !n.IsRootCredential(RootCredential(otherSecret)) || n.IsRootCredential(RootCredential(testSecret)) != (len(step) == 2) {
			t.Errorf("with %d secrets, the wrong credentials are accepted", len(step))
		}
	}
}
