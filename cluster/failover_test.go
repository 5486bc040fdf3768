package cluster

import (
	"errors"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/hashicorp/raft"

	"example.com/numero/cluster/internal/batcher"
	"example.com/numero/cluster/internal/replica"
	"example.com/numero/fsm"
)

func TestCommandsOnEveryNodeGetEachValueOnce(t *testing.T) {
	nodes := startCluster(t, 3)
	startLoad(t, nodes...).finish()
	assertEqualStates(t, nodes[1], 3)
	for _, n := range nodes {
		if logs := n.logs.String(); strings.Contains(logs, "level=ERROR") {
			t.Errorf("%s is not quiet:\n%s", n.GetName(), logs)
		}
	}
}

func TestKilledLeaderIsReplacedUnnoticed(t *testing.T) {
	leader, followers := waitForLeader(t, startCluster(t, 3))
	load := startLoad(t, followers...)
	leader.kill()
	load.waitForProgress()
	leader.start().waitUntilReady()
	load.finish()
	assertEqualStates(t, leader, 3)
}

func TestKilledLeaderIsReplacedWithoutATimeout(t *testing.T) {
	nodes := startCluster(t, 3, withFailureTimeout(20*time.Second))
	leader, followers := waitForLeader(t, nodes)
	term, began := leader.group.CurrentTerm(), time.Now()
	leader.kill()
	followers[0].assertNextValues(1, 1)
	if took := time.Since(began); took >= 20*time.Second {
		t.Errorf("the failover took %s, a whole timeout", took)
	}
	if actual := followers[0].group.CurrentTerm(); actual != term+1 {
		t.Errorf("the term went from %d to %d: more than one election", term, actual)
	}
}

func TestSilentLeaderIsReplacedWithoutRaftsTimers(t *testing.T) {
	t.Parallel()
	leader, followers := waitForLeader(t, startCluster(t, 3))
	for _, n := range followers {
		settings := n.group.ReloadableConfig()
		settings.HeartbeatTimeout, settings.ElectionTimeout = time.Hour, time.Hour
		requireNoError(t, n.group.ReloadConfig(settings))
	}
	load := startLoad(t, followers...)
	leader.link.cut.Store(true)
	load.waitForProgress()
	leader.link.cut.Store(false)
	last := load.finish()
	leader.assertNextValues(last+1, last+1)
	assertEqualStates(t, leader, 3)
}

func TestPartitionedFollowerCausesNoElection(t *testing.T) {
	t.Parallel()
	leader, followers := waitForLeader(t, startCluster(t, 3, withFailureTimeout(time.Second)))
	term, load := leader.group.CurrentTerm(), startLoad(t, leader)
	for _, n := range followers { // one of the two is the one that the leader was relying on
		n.link.cut.Store(true)
		load.waitForProgress()
		n.link.cut.Store(false)
		requireNoError(t, n.WaitForReadIndex(newTestContext(t)))
	}
	load.finish()
	followers[0].link.cut.Store(true)
	waitUntil(t, "the follower stands for election", func() bool { return followers[0].group.State() == raft.Candidate })
	followers[0].link.cut.Store(false)
	followers[0].waitUntilReady()
	if actual := followers[0].group.CurrentTerm(); actual != term || !leader.IsLeader() {
		t.Errorf("the term went from %d to %d", term, actual)
	}
}

func TestLeaderIsSteadyOnASlowNetworkWithSlowDisks(t *testing.T) {
	t.Parallel()
	nodes := startCluster(t, 3, withEarlyCompaction)
	leader, _ := waitForLeader(t, nodes)
	for _, n := range nodes {
		n.link.delay.Store(int64(15 * time.Millisecond))
		n.disk.set(func() error { time.Sleep(2 * 20 * time.Millisecond); return nil }) // Bolt syncs twice
	}
	term, load := leader.group.CurrentTerm(), startLoad(t, nodes...)
	waitUntil(t, "a snapshot is taken", func() bool { return leader.log.GetSnapshot().Index > 1 })
	load.finish()
	if actual := leader.group.CurrentTerm(); actual != term {
		t.Errorf("the term went from %d to %d", term, actual)
	}
}

func TestDisconnectOfALiveLeaderStartsNoElection(t *testing.T) {
	leader, followers := waitForLeader(t, startCluster(t, 3, withFailureTimeout(20*time.Second)))
	term := leader.group.CurrentTerm()
	// As if a firewall had told this follower, alone, that the leader's port is shut.
	followers[0].elector.CampaignIfSupported(leader.group.LocalID, true)
	followers[1].elector.CampaignIfSupported(leader.group.LocalID, true)
	followers[0].assertNextValues(1, 1)
	if actual := followers[0].group.CurrentTerm(); actual != term || !leader.IsLeader() {
		t.Errorf("the term went from %d to %d", term, actual)
	}
}

func TestStoppingLeaderTransfersLeadership(t *testing.T) {
	leader, followers := waitForLeader(t, startCluster(t, 3))
	load := startLoad(t, leader, followers[0])
	leader.Drain(newTestContext(t))
	if leader.IsLeader() || !errors.Is(leader.CheckReady(), ErrStopping) {
		t.Errorf("after Drain: leader = %t, ready = %v", leader.IsLeader(), leader.CheckReady())
	}
	last := load.finish()
	requireNoError(t, leader.Shutdown(newTestContext(t)))
	if _, err := reserveValue(t.Context(), leader.Node); !errors.Is(err, ErrStopping) || leader.Err() != nil {
		t.Errorf("after Shutdown: a call gives %v, and Err %v", err, leader.Err())
	}
	followers[1].assertNextValues(last+1, last+1)
}

func TestTransferSkipsADeadFollower(t *testing.T) {
	nodes := startCluster(t, 3)
	leader, followers := waitForLeader(t, nodes)
	followers[0].kill()
	assertErrorContains(t, leader.TransferLeadership(newTestContext(t), followers[0].GetName()), followers[0].GetName(), "down")
	if err := leader.TransferLeadership(newTestContext(t), "nobody"); !errors.Is(err, ErrUnknownMember) {
		t.Errorf("transfer to an unknown name: %v", err)
	}
	requireNoError(t, followers[1].TransferLeadership(newTestContext(t), ""))
	if !followers[1].IsLeader() {
		t.Error("the live follower does not lead")
	}
}

func TestResentBatchTakesEffectOnce(t *testing.T) {
	nodes := startCluster(t, 3)
	first, followers := waitForLeader(t, nodes)
	batch := fsm.Batch{Session: batcher.NewSessionID(), Serial: 1, Commands: [][]byte{reserveOne}}
	original, err := first.proposer.ProposeBatch(batch, 0)
	requireNoError(t, err)
	first.kill()
	second, _ := waitForLeader(t, followers)
	resent, err := second.proposer.ProposeBatch(batch, 0)
	requireNoError(t, err)
	if string(resent.Results[0]) != string(original.Results[0]) {
		t.Error("the resend got another result")
	}
	second.assertNextValues(2, 2)
}

func TestNoQuorumGivesAnErrorAndNeverANumber(t *testing.T) {
	t.Parallel()
	leader, followers := waitForLeader(t, startCluster(t, 3))
	followers[0].kill()
	followers[1].kill()
	waitUntil(t, "the leader steps down", func() bool { return errors.Is(leader.CheckReady(), ErrNoLeader) })
	var both sync.WaitGroup
	both.Go(func() {
		if err := leader.WaitForReadIndex(newTestContext(t)); !errors.Is(err, ErrNoLeader) {
			t.Errorf("a barrier gave %v", err)
		}
	})
	if value, err := reserveValue(newTestContext(t), leader.Node); !errors.Is(err, ErrNoLeader) {
		t.Errorf("reserved %d, %v", value, err)
	}
	both.Wait()
	followers[0].start().waitUntilReady()
	leader.assertNextValues(1, 1) // so ErrNoLeader did mean that nothing was applied
}

func TestReadSeesAWriteAcknowledgedElsewhere(t *testing.T) {
	nodes := startCluster(t, 3)
	for i := range 30 {
		writer, reader := nodes[i%3], nodes[(i+1+i/3%2)%3]
		_, written, err := writer.SubmitCommand(newTestContext(t), reserveOne)
		requireNoError(t, err)
		requireNoError(t, reader.WaitForReadIndex(newTestContext(t)))
		if applied := reader.GetState().GetAppliedIndex(); applied < written {
			t.Fatalf("%s is at %d after a barrier, but %d was acknowledged", reader.GetName(), applied, written)
		}
	}
}

func TestLeaderWithAWrongClockTransfersLeadership(t *testing.T) {
	t.Parallel()
	var wrong atomic.Value
	wrong.Store("")
	nodes := startCluster(t, 3, func(c *Config) {
		name := c.Name
		c.Now = func() time.Time {
			if wrong.Load() == name {
				return time.Now().Add(time.Hour)
			}
			return time.Now()
		}
	})
	leader, _ := waitForLeader(t, nodes)
	wrong.Store(leader.GetName())
	waitUntil(t, "the leader transfers its leadership", func() bool { return !leader.IsLeader() })
	for _, member := range leader.GetStatus(newTestContext(t)).Members {
		if skewed := member.ClockSkew > 59*time.Minute; skewed != (member.Name == leader.GetName()) {
			t.Errorf("%s has a skew of %s", member.Name, member.ClockSkew)
		}
	}
}

func TestEntryThatCannotBeAppliedStopsTheNode(t *testing.T) {
	for cause, data := range map[string][]byte{
		"checksum":     new(replica.Compressor).CompressEntry([]byte("not an entry")),
		"decompressed": []byte("not an entry"),
		"damaged":      {0xff, 0xff, 0xff, 0xff, 0x0f}, // claims 4 GiB
	} {
		n := startCluster(t, 1)[0]
		requireNoError(t, n.group.Apply(data, 0).Error())
		assertErrorContains(t, n.waitUntilStopped(), "cannot apply", cause)
		if _, err := n.replica.SyncState(); err == nil {
			t.Error("the state was synced for a snapshot past the entry")
		}
	}
}

// Raft leaves a candidate that stood by TimeoutNow a candidate when it hears from the winner. If it
// went on believing in that leader, it would refuse every pre-vote, and nobody could be elected.
func TestCandidateForgetsAWinnerThatFallsSilent(t *testing.T) {
	t.Parallel()
	winner, followers := waitForLeader(t, startCluster(t, 3, withFailureTimeout(2*time.Second)))
	loser, term := followers[0], winner.group.CurrentTerm()
	followers[1].kill()
	winner.failures.Stop(ErrStopping)
	<-winner.stopped
	requireNoError(t, loser.elector.StartCampaign())
	waitUntil(t, "it stands", func() bool { return loser.group.CurrentTerm() > term })

	changes := loser.group.GetLeadership()
	_, err := loser.replication.DeliverAppendEntries(newAppendRequest(winner, raft.AppendEntriesRequest{Term: loser.group.CurrentTerm()}))
	requireNoError(t, err)
	if loser.group.GetLeadership() == changes {
		t.Fatal("it did not hear of the winner")
	}
	waitUntil(t, "it forgets the winner", func() bool { return loser.group.GetLeadership().LeaderID == "" })
}
