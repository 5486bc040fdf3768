package cluster

import (
	"errors"
	"net"
	"testing"

	"example.com/numero/fsm"
	"example.com/numero/internal/errorcode"
)

func (n *testNode) waitForSeal() fsm.Seal {
	n.t.Helper()
	var seal fsm.Seal
	waitUntil(n.t, n.GetName()+" is sealed", func() (isSealed bool) {
		seal, isSealed = n.GetState().GetSeal()
		return isSealed
	})
	return seal
}

func (n *testNode) assertRefusesToIssue() {
	n.t.Helper()
	value, err := reserveValue(newTestContext(n.t), n.Node)
	if commandError, ok := errors.AsType[*fsm.CommandError](err); !ok || commandError.Code != errorcode.Sealed {
		n.t.Fatalf("%s reserved %d with error %v, expected the code sealed", n.GetName(), value, err)
	}
}

// rollBackTwoOfThree issues 1 to 5, takes volume snapshots of n1 and n2, issues up to lastLost,
// and crashes every node. It restarts n1 and n2 from the snapshots, and leaves n3 stopped.
func rollBackTwoOfThree(t *testing.T, lastLost int64, electionCount int, options ...option) (rolledBack []*testNode, intact *testNode) {
	nodes := startCluster(t, 3)
	rolledBack, intact = nodes[:2], nodes[2]
	intact.assertNextValues(1, 5)
	var volumeSnapshots []option
	for _, n := range rolledBack {
		requireNoError(t, n.WaitForReadIndex(newTestContext(t)))
		volumeSnapshots = append(volumeSnapshots, n.copyDataDirectory())
	}
	for range electionCount {
		requireNoError(t, intact.TransferLeadership(newTestContext(t), ""))
	}
	intact.assertNextValues(6, lastLost)
	requireNoError(t, intact.WaitForReadIndex(newTestContext(t)))
	intact.configure([]option{intact.copyDataDirectory()}) // as after SIGKILL: the values are only in its log
	for _, n := range nodes {
		n.kill()
	}
	rolledBack[0].start(append(options, volumeSnapshots[0], withJoin())...)
	rolledBack[1].start(append(options, volumeSnapshots[1], withJoin(rolledBack[0]))...)
	intact.configure([]option{withJoin(rolledBack...)})
	return rolledBack, intact
}

func TestRollbackSealsTheClusterAndKeepsTheIntactMembersData(t *testing.T) {
	for name, test := range map[string]struct {
		lastLost      int64
		electionCount int
		lastRepeated  int64
	}{
		"the leader's log is shorter":        {20, 0, 6},
		"terms and indexes are reused":       {20, 1, 30},
		"the intact member's term is higher": {20, 4, 6},
		"the leader has only a snapshot":     {20, 0, 150},
		"a no-op reuses the only lost index": {6, 0, 7},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			rolledBack, intact := rollBackTwoOfThree(t, test.lastLost, test.electionCount, withEarlyCompaction)
			rolledBack[0].waitUntilReady()
			rolledBack[0].assertNextValues(6, test.lastRepeated)
			intact.start()
			if seal := rolledBack[0].waitForSeal(); seal.Reason != fsm.SealRollback || seal.Member != "n3" {
				t.Errorf("seal = %+v, expected a rollback that names n3", seal)
			}
			rolledBack[1].assertRefusesToIssue()
			waitUntil(t, "n3 has diverged", intact.rollbackGuard.HasDiverged)
			_, err := reserveValue(newTestContext(t), intact.Node)
			assertErrorContains(t, err, "n3", "keep its data")
			assertErrorContains(t, intact.WaitForReadIndex(newTestContext(t)), "keep its data")
			assertErrorContains(t, intact.CheckReady(), "keep its data")
			verification, err := rolledBack[0].VerifyState(newTestContext(t))
			requireNoError(t, err)
			for index, member := range rolledBack[0].GetStatus(newTestContext(t)).Members {
				if expected := member.Name == "n3"; member.Diverged != expected || verification.Members[index].Diverged != expected {
					t.Errorf("status = %+v, verification = %+v", member, verification.Members[index])
				}
			}
			intact.kill()
			requireNoError(t, Recover(intact.config.DataDir))
			if next := intact.start(withJoin()).unseal(1000); next != test.lastLost+1001 {
				t.Errorf("the recovered member issued %d, expected %d plus the skip plus 1", next, test.lastLost)
			}
		})
	}
}

func TestIntactMemberCannotWinAnElectionAgainstTheOtherBranch(t *testing.T) {
	t.Parallel()
	rolledBack, intact := rollBackTwoOfThree(t, 20, 4)
	rolledBack[0].waitUntilReady()
	rolledBack[0].assertNextValues(6, 6)
	leader, followers := waitForLeader(t, rolledBack)
	requireNoError(t, followers[0].WaitForReadIndex(newTestContext(t)))
	leader.kill()
	intact.start()
	term := intact.group.CurrentTerm()
	waitUntil(t, "n3 has campaigned twice", func() bool { return intact.group.CurrentTerm() >= term+2 || intact.IsLeader() })
	if intact.IsLeader() {
		t.Fatal("n3 was elected by a member whose committed entries it lacks")
	}
	leader.start(withJoin(followers[0], intact))
	waitUntil(t, "one branch is sealed", func() bool {
		_, isSealed := leader.GetState().GetSeal()
		return isSealed
	})
}

func TestMemberThatDivergedBeforeAnUnsealDoesNotSealAgain(t *testing.T) {
	t.Parallel()
	rolledBack, intact := rollBackTwoOfThree(t, 20, 0)
	rolledBack[0].waitUntilReady()
	intact.start()
	rolledBack[0].waitForSeal()
	intact.kill()
	next := rolledBack[0].unseal(1000)
	waitUntil(t, "n3 has diverged again", intact.start().rollbackGuard.HasDiverged)
	rolledBack[1].assertNextValues(next+1, next+1)
}

func TestDeposedLeaderAndStaleMemberCauseNoSeal(t *testing.T) {
	t.Parallel()
	deposed, followers := waitForLeader(t, startCluster(t, 3))
	deposed.link.cut.Store(true)
	followers[0].assertNextValues(1, 10)
	requireNoError(t, followers[1].WaitForReadIndex(newTestContext(t)))
	deposed.link.cut.Store(false)
	sender := deposed.identity.GetLocalInfo()
	for _, n := range followers {
		_ = n.rollbackGuard.CheckSender(&sender, 0) // fails if the deposed leader has not caught up yet
	}
	deposed.kill()
	followers[0].assertNextValues(11, 20)
	deposed.start().waitUntilReady()
	deposed.assertNextValues(21, 21)
	assertEqualStates(t, deposed, 3)
}

func restoreNode(t *testing.T, source *testNode, isFork bool) *testNode {
	n := newTestNode(t, "restored")
	_, err := Restore(t.Context(), RestoreOptions{Source: saveBackup(t, source), DataDir: n.config.DataDir, Fork: isFork})
	requireNoError(t, err)
	return n.start()
}

func TestPredecessorThatStartsBesideItsSuccessorIssuesNothing(t *testing.T) {
	t.Parallel()
	old := startCluster(t, 2, withFailureTimeout(2*DefaultFailureTimeout))
	successor := restoreNode(t, old[0], false)
	for _, n := range old {
		n.kill()
	}
	next := successor.unseal(1000)
	unresponsive, err := new(net.ListenConfig).Listen(t.Context(), "tcp", "127.0.0.1:0")
	requireNoError(t, err)
	defer unresponsive.Close()
	addUnresponsiveHost := func(c *Config) { c.Join = append(c.Join, unresponsive.Addr().String()) }
	old[0].start(withJoin(successor), addUnresponsiveHost)
	old[1].start(withJoin(successor, old[0]), addUnresponsiveHost)
	old[0].assertRefusesToIssue()
	if seal := old[1].waitForSeal(); seal.Reason != fsm.SealSuperseded || seal.Successor.History != successor.identity.GetClusterID() {
		t.Errorf("seal = %+v", seal)
	}
	successor.assertNextValues(next+1, next+1)
}

func TestOnlyAnUnsealedSuccessorSealsByHandshake(t *testing.T) {
	t.Parallel()
	old := startCluster(t, 1)[0]
	fork, unrelated, successor := restoreNode(t, old, true), startCluster(t, 1)[0], restoreNode(t, old, false)
	fork.unseal(1000)
	for index, other := range []*testNode{fork, unrelated, successor} {
		old.peers.ExchangeHandshake(newTestContext(t), other.identity.GetLocalInfo())
		old.assertNextValues(int64(index+1), int64(index+1))
	}
	successor.unseal(1000)
	successor.peers.ExchangeHandshake(newTestContext(t), old.identity.GetLocalInfo())
	old.assertRefusesToIssue()
}
