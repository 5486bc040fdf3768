package cluster

import (
	"errors"
	"fmt"

	"github.com/cockroachdb/pebble/v2/vfs"
	"github.com/hashicorp/raft"

	"example.com/numero/cluster/internal/datadir"
	"example.com/numero/cluster/internal/raftlog"
	"example.com/numero/cluster/internal/replica"
	"example.com/numero/fsm"
)

// Recover makes a stopped survivor of a cluster that has lost its quorum into
// the first node of a new one. The new cluster is sealed, because the survivor
// may lack entries that the others acknowledged. If it is interrupted, run it again.
func Recover(dataDir string) error {
	if !datadir.ContainsNode(dataDir) {
		return fmt.Errorf("%s holds no Numero node; give a surviving node's directory with --data-dir", dataDir)
	}
	dir, err := datadir.Open(dataDir)
	if err != nil {
		return err
	}
	defer dir.Close()
	if stage := dir.GetIdentity().Stage; stage == "" || stage == datadir.Invited {
		return fmt.Errorf("the node in %s was never a member of a cluster, so it has nothing to recover; use another node or a backup", dataDir)
	}
	clusterID := datadir.NewID()
	if err := replayAndSeal(dir, clusterID); err != nil {
		return err
	}
	if err := removeLog(dir); err != nil {
		return err
	}
	return assignNewIdentity(dir, clusterID)
}

// replayAndSeal applies even the entries not known to be committed: they may
// have been, and a gap is better than a number issued twice.
func replayAndSeal(dir *datadir.Dir, clusterID string) (err error) {
	// No mark is checked: the seal covers a log that lost its last writes. Nor is the log written.
	log, err := openLog(dir, testHooks{}, func(error) {}, raftlog.Options{})
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, log.Close()) }()
	machine, err := openState(dir, log.GetSnapshot().StateIndex, fsm.Options{FS: vfs.Default})
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, machine.Close()) }()
	// The state is about to part from the old cluster's, which it must never rejoin.
	if err := dir.UpdateIdentity(func(identity *datadir.Identity) error { identity.Stage = datadir.Recovering; return nil }); err != nil {
		return err
	}
	last, _ := log.LastIndex()
	for index := max(machine.GetAppliedIndex(), log.GetSnapshot().Index) + 1; index <= last; index++ {
		var entry raft.Log
		if err := log.GetLog(index, &entry); err != nil {
			return newDamagedError(dir, getLogName(dir), err)
		}
		if entry.Type != raft.LogCommand {
			continue
		}
		data, err := new(replica.Compressor).DecompressEntry(&entry)
		if err != nil {
			return err
		}
		if _, err := applyOffline(machine, entry.Index, data); err != nil {
			return fmt.Errorf("cannot apply the log in %s: %w", dir.GetPath(), err)
		}
	}
	return machine.Reseal(fsm.ResealOptions{
		Reason: fsm.SealRecover, NextIndex: max(machine.GetAppliedIndex(), last) + 1, SourceCluster: dir.GetIdentity().ClusterID, Cluster: clusterID,
	})
}
