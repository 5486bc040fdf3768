package cluster

import (
	"bytes"
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"example.com/numero/fsm"
	"example.com/numero/snapshot"
)

func (n *testNode) waitForCompactionPast(index uint64) {
	n.t.Helper()
	waitUntil(n.t, "the log is compacted", func() bool {
		requireNoError(n.t, n.commitBarrier(newTestContext(n.t)))
		first, _ := n.log.FirstIndex()
		return first > index+1
	})
}

// copyDataDirectory copies the directory of a running node: what is on disk, without what a clean stop would flush.
func (n *testNode) copyDataDirectory() option {
	image := filepath.Join(n.t.TempDir(), "image")
	requireNoError(n.t, os.CopyFS(image, os.DirFS(n.config.DataDir)))
	return func(c *Config) { c.DataDir = image }
}

func TestCrashJustAfterCompactionLosesNothing(t *testing.T) {
	forEachStore(t, func(t *testing.T, store option) {
		n := newTestNode(t, "n1", store, func(c *Config) { c.DataDir = createCrashedDirectory(t, store) })
		n.start().assertNextValues(fixtureValues+1, fixtureValues+1)
	})
}

func TestLogIsCompactedByBytes(t *testing.T) {
	n := startCluster(t, 1, func(c *Config) { c.SnapshotBytes = 2000 })[0]
	n.assertNextValues(1, 100)
	waitUntil(t, "the log is compacted", func() bool {
		first, _ := n.log.FirstIndex()
		return first > 1
	})
}

func TestFollowerCatchesUpFromASnapshot(t *testing.T) {
	t.Parallel()
	leader, followers := waitForLeader(t, startCluster(t, 3, withEarlyCompaction))
	late := followers[0]
	late.kill()
	load := startLoad(t, leader)
	waitUntil(t, "the follower is given up on", func() bool {
		return leader.replication.GetProgress(late.group.LocalID).Silence >= leader.group.Timeouts.RPC
	})
	leader.waitForCompactionPast(late.group.LastIndex())
	late.start().waitUntilReady()
	last := load.finish()
	if !strings.Contains(late.logs.String(), "caught up from a snapshot") {
		t.Error("it used no snapshot")
	}
	assertEqualStates(t, late, 3)
	late.kill()
	late.start().waitUntilReady()
	requireNoError(t, late.TransferLeadership(newTestContext(t), late.GetName()))
	late.assertNextValues(last+1, last+1)
}

func TestOldOrBrokenStreamLeavesTheStateAlone(t *testing.T) {
	n := startCluster(t, 1)[0]
	var old, newer bytes.Buffer
	requireNoError(t, n.WriteBackup(newTestContext(t), &old))
	n.assertNextValues(1, 5)
	requireNoError(t, n.receiver.ReplaceState(&old))
	n.assertNextValues(6, 6)

	ahead := startCluster(t, 1)[0]
	ahead.assertNextValues(1, 50)
	requireNoError(t, ahead.WriteBackup(newTestContext(t), &newer))
	newer.Truncate(newer.Len() - 1)
	if err := n.receiver.ReplaceState(&newer); !errors.Is(err, snapshot.ErrTruncated) {
		t.Errorf("a cut stream gave %v", err)
	}
	n.assertNextValues(7, 7)
}

func TestVerifyFindsAStateThatDiffers(t *testing.T) {
	leader, followers := waitForLeader(t, startCluster(t, 3))
	requireNoError(t, followers[0].WaitForReadIndex(newTestContext(t)))
	requireNoError(t, followers[0].GetState().Reseal(fsm.ResealOptions{Reason: fsm.SealRestore, NextIndex: followers[0].GetState().GetAppliedIndex()}))
	v, err := leader.VerifyState(newTestContext(t))
	requireNoError(t, err)
	hashes := map[string]int{}
	for _, member := range v.Members {
		hashes[member.Hash]++
	}
	if v.Equal || len(hashes) != 2 {
		t.Errorf("verification = %+v", v)
	}
}
