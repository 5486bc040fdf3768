//go:build linux

package scenario

import (
	"context"
	"errors"
	"fmt"
	"math"
	"slices"
	"time"

	"example.com/numero/api"
	"example.com/numero/scripts/chaos/internal/faultcluster"
	"example.com/numero/scripts/chaos/internal/history"
	"example.com/numero/scripts/chaos/internal/network"
)

// archiveMode says whether a round's nodes have --backup-dir.
type archiveMode int

const (
	// archiveOptional gives the rounds with an odd seed an archive.
	archiveOptional archiveMode = iota
	archiveRequired
	archiveAbsent
)

// disaster is a kind of failure after which the cluster is sealed. It never overlaps with a fault.
type disaster struct {
	name    string
	archive archiveMode
	// inject causes the failure, and recovers from it as the runbook says. It is
	// called with the callers running, and returns with them running unless it fails.
	inject func(r *round, ctx context.Context, target *faultcluster.Node) error
}

var disasters = []disaster{
	{"restore", archiveOptional, (*round).restoreStaleBackup},
	{"recover", archiveOptional, (*round).recoverStaleSurvivor},
	{"archive-restore", archiveRequired, (*round).restoreFromArchive},
	{"rollback", archiveRequired, (*round).rollBackAllVolumes},
	{"majority-rollback", archiveAbsent, (*round).rollBackMajority},
	{"predecessor", archiveAbsent, (*round).restartPredecessor},
	{"partitioned-predecessor", archiveRequired, (*round).restartPartitionedPredecessor},
}

// errCheckFailed ends a round whose Findings explain why.
var errCheckFailed = errors.New("a check failed")

// lossWindow is how long the callers run between a recovery point and the loss of the cluster.
const lossWindow = 500 * time.Millisecond

func (r *round) injectDisaster(ctx context.Context) error {
	target := pickRandom(r.random, r.cluster.ListMembers())
	r.recordFault(r.disaster.name, target)
	r.sealedIntervals = append(r.sealedIntervals, history.Interval{Start: r.workload.getElapsed(), End: math.MaxInt64})
	err := r.disaster.inject(r, ctx, target)
	r.sealedIntervals[len(r.sealedIntervals)-1].End = r.workload.getElapsed()
	return err
}

func (r *round) listOtherMembers(n *faultcluster.Node) []*faultcluster.Node {
	return slices.DeleteFunc(r.cluster.ListMembers(), func(member *faultcluster.Node) bool { return member == n })
}

// loseClusterAfterBackup saves a backup from target, lets the callers go on, and
// restores that backup on target. It removes the data of all nodes but survivors.
func (r *round) loseClusterAfterBackup(ctx context.Context, target *faultcluster.Node, survivors ...*faultcluster.Node) (skip api.Value, err error) {
	point, err := r.saveBackup(ctx, target)
	if err != nil {
		return 0, err
	}
	sleep(ctx, lossWindow)
	skip, err = r.verifyBeforeLoss(ctx, target, point)
	if err != nil {
		return 0, err
	}
	if err := r.wipeAllExcept(survivors...); err != nil {
		return 0, err
	}
	return skip, r.cluster.RunOffline(ctx, target, "snapshot", "restore", r.getBackupPath())
}

// restoreStaleBackup loses every disk, and restores a backup file on target.
func (r *round) restoreStaleBackup(ctx context.Context, target *faultcluster.Node) error {
	skip, err := r.loseClusterAfterBackup(ctx, target)
	if err != nil {
		return err
	}
	return r.restartAndUnseal(ctx, target, &skip)
}

// recoverStaleSurvivor loses every disk but that of target, which was down for the last entries.
func (r *round) recoverStaleSurvivor(ctx context.Context, target *faultcluster.Node) error {
	point, err := r.saveBackup(ctx, target)
	if err != nil {
		return err
	}
	target.Kill()
	sleep(ctx, lossWindow)
	skip, err := r.verifyBeforeLoss(ctx, r.listOtherMembers(target)[0], point)
	if err != nil {
		return err
	}
	return r.recoverFromNode(ctx, target, skip)
}

// restoreFromArchive loses every disk under load, and unseals with the suggested skip.
func (r *round) restoreFromArchive(ctx context.Context, target *faultcluster.Node) error {
	historyID, err := r.readHistoryID(ctx, target)
	if err != nil {
		return err
	}
	start := r.workload.getElapsed()
	sleep(ctx, lossWindow+time.Duration(r.random.Int64N(int64(time.Second))))
	if err := r.waitForArchive(ctx, target, start); err != nil {
		return err
	}
	r.killAll()
	r.workload.stop()
	r.workload.markUnarchived(start)
	return r.restoreArchivedHistory(ctx, target, historyID)
}

// snapshotVolumes copies the data directories of nodes at one point in time, and restarts them.
func (r *round) snapshotVolumes(ctx context.Context, nodes []*faultcluster.Node) (recoveryPoint, error) {
	point := r.getRecoveryPoint()
	for _, n := range nodes {
		n.Kill()
	}
	for _, n := range nodes {
		if err := n.SnapshotVolume(); err != nil {
			return point, err
		}
	}
	if err := r.cluster.WaitHealthy(ctx); err != nil {
		return point, err
	}
	sleep(ctx, lossWindow)
	return point, nil
}

func (r *round) rollBackVolumes(nodes []*faultcluster.Node) error {
	r.killAll()
	for _, n := range nodes {
		if err := n.RollBackVolume(); err != nil {
			return err
		}
	}
	return nil
}

// rollBackAllVolumes restarts every member from a volume snapshot. The archive must
// seal the cluster before it issues a number. The operator then either restores
// from the archive, or unseals the rolled-back cluster.
func (r *round) rollBackAllVolumes(ctx context.Context, target *faultcluster.Node) error {
	members := r.cluster.ListMembers()
	historyID, err := r.readHistoryID(ctx, target)
	if err != nil {
		return err
	}
	point, err := r.snapshotVolumes(ctx, members)
	if err != nil {
		return err
	}
	if err := r.waitForArchive(ctx, target, r.workload.getElapsed()); err != nil {
		return err
	}
	if _, err := r.verifyBeforeLoss(ctx, target, point); err != nil {
		return err
	}
	if err := r.rollBackVolumes(members); err != nil {
		return err
	}
	if err := r.startAndExpectSeal(ctx, members, members, "rollback"); err != nil {
		return err
	}
	if r.random.IntN(2) == 0 {
		return r.restoreArchivedHistory(ctx, target, historyID)
	}
	return r.restartAndUnseal(ctx, target, nil)
}

// rollBackMajority restarts the two members other than target from volume snapshots,
// and target later. Without an archive, only target's return can seal them. Its data
// must stay intact, so that recovering from it loses nothing.
func (r *round) rollBackMajority(ctx context.Context, target *faultcluster.Node) error {
	majority := r.listOtherMembers(target)
	if _, err := r.snapshotVolumes(ctx, majority); err != nil {
		return err
	}
	if err := r.waitForReserve(ctx, target); err != nil {
		return err
	}
	r.workload.stop()
	if _, err := r.verifyBeforeLoss(ctx, target, r.getRecoveryPoint()); err != nil {
		return err
	}
	if err := r.rollBackVolumes(majority); err != nil {
		return err
	}
	if err := faultcluster.StartNodes(majority); err != nil {
		return err
	}
	if err := errors.Join(majority[0].WaitReady(ctx), majority[1].WaitReady(ctx), target.Start()); err != nil {
		return err
	}
	seal, err := r.expectSeal(ctx, majority[0], "rollback")
	if err != nil {
		return err
	}
	if seal.Member != target.Name {
		r.Findings.Add(history.SealsOnEvidence, "the seal names the member %q, expected %s", seal.Member, target.Name)
		return errCheckFailed
	}
	return r.recoverFromNode(ctx, target, 0)
}

// restartPredecessor restores a backup on target, and later restarts the two other
// members of the old cluster. They must seal on contact with target.
func (r *round) restartPredecessor(ctx context.Context, target *faultcluster.Node) error {
	return r.replaceAndRestartPredecessor(ctx, target, func(predecessor []*faultcluster.Node) error {
		// Without an archive they may issue before that contact, so they get no requests.
		return r.startAndExpectSeal(ctx, predecessor, nil, "superseded")
	})
}

// restartPartitionedPredecessor is restartPredecessor with no network between
// the two clusters. The archive must seal the old one before it issues a number.
func (r *round) restartPartitionedPredecessor(ctx context.Context, target *faultcluster.Node) error {
	return r.replaceAndRestartPredecessor(ctx, target, func(predecessor []*faultcluster.Node) error {
		removePartition := r.cluster.Network.ApplyCondition(network.Condition{Cut: true}, r.cluster.ListLinks(target)...)
		defer removePartition()
		return r.startAndExpectSeal(ctx, predecessor, predecessor, "superseded")
	})
}

func (r *round) replaceAndRestartPredecessor(ctx context.Context, target *faultcluster.Node, restart func(predecessor []*faultcluster.Node) error) error {
	predecessor := r.listOtherMembers(target)
	skip, err := r.loseClusterAfterBackup(ctx, target, predecessor...)
	if err != nil {
		return err
	}
	r.workload.start(ctx, r.random.Uint64())
	if err := errors.Join(target.Start(), r.unsealCluster(ctx, target, &skip)); err != nil {
		return err
	}
	sleep(ctx, lossWindow)
	r.workload.stop() // a read on the predecessor would return its own ledger
	if err := restart(predecessor); err != nil {
		return err
	}
	for _, n := range predecessor {
		if err := n.Wipe(); err != nil {
			return fmt.Errorf("cannot wipe the predecessor: %w", err)
		}
	}
	r.workload.start(ctx, r.random.Uint64())
	return nil
}
