//go:build linux

package scenario

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"sync"
	"time"

	"example.com/numero/api"
	"example.com/numero/internal/testcluster"
	"example.com/numero/scripts/chaos/internal/faultcluster"
	"example.com/numero/scripts/chaos/internal/history"
)

// This file has the steps that disasters share.

// sealTimeout bounds the wait for a seal. It exceeds the 10 s that a cold start waits for its archive.
const sealTimeout = 20 * time.Second

// recoveryPoint is a time up to which a copy of the state has every acknowledged write.
type recoveryPoint struct {
	elapsed       time.Duration
	highestValues map[history.Counter]int64
}

func (r *round) getRecoveryPoint() recoveryPoint {
	r.workload.mu.Lock()
	defer r.workload.mu.Unlock()
	return recoveryPoint{r.workload.getElapsed(), maps.Clone(r.workload.highestValues)}
}

func (r *round) getBackupPath() string { return filepath.Join(r.Dir, "backup") }

func (r *round) getArchiveDir() string { return filepath.Join(r.Dir, "archive") }

// saveBackup writes a backup from the node n, which shows that n has reached the returned recovery point.
func (r *round) saveBackup(ctx context.Context, n *faultcluster.Node) (recoveryPoint, error) {
	point := r.getRecoveryPoint()
	err := testcluster.WaitUntil(ctx, func() error {
		file, err := os.Create(r.getBackupPath())
		if err != nil {
			return err
		}
		return errors.Join(n.Get(ctx, "/v1/snapshot", file), file.Close())
	})
	if err != nil {
		return point, fmt.Errorf("cannot save a backup: %w", err)
	}
	return point, nil
}

// readHistoryID returns the id under which the archive holds the cluster of the node n.
func (r *round) readHistoryID(ctx context.Context, n *faultcluster.Node) (string, error) {
	status, err := n.GetStatus(ctx)
	return cmp.Or(status.History, status.ID), err
}

// waitForReserve waits until a reserve through the node n has succeeded.
func (r *round) waitForReserve(ctx context.Context, n *faultcluster.Node) error {
	operator := r.workload.newOperator(ctx)
	return testcluster.WaitUntil(ctx, func() error {
		if op := operator.sendOnce(n, newReserve(operator.newPart(plainSequence, 1), "", "")); op.Outcome != history.Succeeded {
			return errors.New(op.Detail)
		}
		return nil
	})
}

// waitForArchive waits until the archive has every write that was acknowledged before since.
func (r *round) waitForArchive(ctx context.Context, n *faultcluster.Node, since time.Duration) error {
	operator := r.workload.newOperator(ctx)
	return testcluster.WaitUntil(ctx, func() error {
		if r.workload.findArchivedTime(since) >= since {
			return nil
		}
		operator.sendOnce(n, newEdit(definitions[editedSequence].Format))
		return errors.New("the archive has confirmed no edit")
	})
}

// verifyBeforeLoss stops the callers and checks the history against the records
// of the node n, which are about to be lost back to point. It returns the least
// skip that covers the loss.
func (r *round) verifyBeforeLoss(ctx context.Context, n *faultcluster.Node, point recoveryPoint) (skip api.Value, err error) {
	r.workload.stop()
	if err := r.readRecords(ctx, n); err != nil {
		return 0, err
	}
	r.verifyHistory()
	if len(r.Findings) > 0 {
		return 0, errCheckFailed
	}
	for key, records := range r.records {
		for _, c := range records.Counters {
			skip = max(skip, *c.Last-api.Value(point.highestValues[history.Counter{Sequence: key, Scope: c.Scope, Period: c.Period}]))
		}
	}
	r.records = nil
	r.workload.markPossiblyLost(func(op *history.Operation) bool { return op.Return >= point.elapsed })
	return skip, nil
}

func (r *round) killAll() {
	for _, n := range r.cluster.Nodes {
		n.Kill()
	}
}

// wipeAllExcept kills every node, and removes the data of all but survivors.
func (r *round) wipeAllExcept(survivors ...*faultcluster.Node) error {
	r.killAll()
	for _, n := range r.cluster.Nodes {
		if slices.Contains(survivors, n) {
			continue
		}
		if err := n.Wipe(); err != nil {
			return err
		}
	}
	return nil
}

// recoverFromNode makes the data of survivor a new cluster, and unseals it.
func (r *round) recoverFromNode(ctx context.Context, survivor *faultcluster.Node, skip api.Value) error {
	if err := r.wipeAllExcept(survivor); err != nil {
		return err
	}
	if err := r.cluster.RunOffline(ctx, survivor, "cluster", "recover", "--yes"); err != nil {
		return err
	}
	return r.restartAndUnseal(ctx, survivor, &skip)
}

// restoreArchivedHistory wipes every node, restores target from the archive, and unseals with the suggested skip.
func (r *round) restoreArchivedHistory(ctx context.Context, target *faultcluster.Node, historyID string) error {
	if err := r.wipeAllExcept(); err != nil {
		return err
	}
	if err := r.cluster.RunOffline(ctx, target, "snapshot", "restore", r.getArchiveDir(), "--cluster", historyID); err != nil {
		return err
	}
	return r.restartAndUnseal(ctx, target, nil)
}

// restartAndUnseal starts the callers and the members, and then calls unsealCluster.
func (r *round) restartAndUnseal(ctx context.Context, n *faultcluster.Node, skip *api.Value) error {
	r.workload.start(ctx, r.random.Uint64())
	if err := r.cluster.WaitHealthy(ctx); err != nil {
		return err
	}
	sleep(ctx, 200*time.Millisecond)
	return r.unsealCluster(ctx, n, skip)
}

// unsealCluster unseals through the node n. If skip is nil, it uses the suggested one.
func (r *round) unsealCluster(ctx context.Context, n *faultcluster.Node, skip *api.Value) error {
	return testcluster.WaitUntil(ctx, func() error {
		if err := n.Get(ctx, "/readyz", nil); err != nil {
			return err
		}
		if status, err := n.GetStatus(ctx); err != nil || !status.Sealed {
			return err
		}
		request := api.UnsealRequest{Skip: skip, OldClusterStopped: true}
		if skip == nil {
			var plan api.Unseal
			if err := n.Post(ctx, "/v1/cluster/unseal", api.UnsealRequest{DryRun: true}, &plan); err != nil {
				return err
			}
			if plan.SuggestedSkip == nil {
				return testcluster.MarkPermanent(fmt.Errorf("unseal suggests no skip: %q", plan.Warnings))
			}
			request.Skip = plan.SuggestedSkip
		}
		return n.Post(ctx, "/v1/cluster/unseal", request, nil)
	})
}

// startAndExpectSeal starts nodes, and waits until their cluster is sealed for
// reason. Meanwhile it sends reserves to probed, and none may succeed.
func (r *round) startAndExpectSeal(ctx context.Context, nodes, probed []*faultcluster.Node, reason string) error {
	probeCtx, stopProbes := context.WithCancel(ctx)
	var probes sync.WaitGroup
	issued := make([]*history.Operation, len(probed))
	for i, n := range probed {
		operator := r.workload.newOperator(ctx)
		probes.Go(func() {
			for probeCtx.Err() == nil && issued[i] == nil {
				if op := operator.sendOnce(n, newReserve(operator.newPart(plainSequence, 1), "", "")); op.Outcome == history.Succeeded {
					issued[i] = op
				}
			}
		})
	}
	err := faultcluster.StartNodes(nodes)
	if err == nil {
		_, err = r.expectSeal(ctx, nodes[0], reason)
	}
	stopProbes()
	probes.Wait()
	for _, op := range issued {
		if op != nil {
			r.Findings.Add(history.SealsOnEvidence, "%s issued %v before the seal %q", op.Node, op.Parts[0].Numbers, reason)
			err = errCheckFailed
		}
	}
	return err
}

// expectSeal waits until the cluster of the node n is sealed for reason, or adds a finding.
func (r *round) expectSeal(ctx context.Context, n *faultcluster.Node, reason string) (seal api.Seal, err error) {
	ctx, cancel := context.WithTimeout(ctx, sealTimeout)
	defer cancel()
	err = testcluster.WaitUntil(ctx, func() error {
		status, err := n.GetStatus(ctx)
		if status.Seal == nil || status.Seal.Reason != reason {
			return errors.Join(fmt.Errorf("its seal is %+v", status.Seal), err)
		}
		seal = *status.Seal
		return nil
	})
	if err != nil {
		r.Findings.Add(history.SealsOnEvidence, "%s is not sealed with the reason %q after %v: %v", n.Name, reason, sealTimeout, err)
		return seal, errCheckFailed
	}
	return seal, nil
}
