package cluster

import (
	"context"
	"errors"
	"sync/atomic"
	"time"

	"example.com/numero/cluster/internal/archiver"
	"example.com/numero/cluster/internal/health"
	"example.com/numero/cluster/internal/membership"
	"example.com/numero/cluster/internal/nodeerror"
	"example.com/numero/cluster/internal/peer"
	"example.com/numero/cluster/internal/rpc"
	"example.com/numero/cluster/internal/wait"
	"example.com/numero/internal/catalog"
)

const (
	// coldStartTimeout is how long a cluster in which no member stayed up waits for its archives.
	coldStartTimeout = 10 * time.Second
	// warmStartTimeout is how long a node that joins a serving cluster waits for its own archive.
	warmStartTimeout  = time.Second
	startPollInterval = 20 * time.Millisecond
	// findClusterTimeout exceeds the timeout of archiver.FindExistingCluster.
	findClusterTimeout = 6 * time.Second
)

const findArchivedClusterRPC = rpc.Method[rpc.Empty, string](rpc.KindFindArchivedCluster)

// startGate holds back clients' commands after a start, until the archives have
// had the chance to seal a cluster that was rolled back or replaced. It opens once, for good.
type startGate struct {
	isOpen atomic.Bool
	opened chan struct{}
	// bootstrapErr is why a node without a secret has not started a cluster of its own.
	bootstrapErr atomic.Pointer[error]
}

// isHeldBack reports whether commands must wait for the start gate.
func (s *archiveService) isHeldBack() bool {
	if s.startGate.isOpen.Load() {
		return false
	}
	isMember := s.node.group.IsMember(s.node.group.LocalID)
	return !isMember || len(s.listArchivingMembers()) > 0
}

// waitForStartGate returns a retryable error if the gate stays closed for a request's timeout.
func (s *archiveService) waitForStartGate(ctx context.Context) error {
	if !s.isHeldBack() {
		return nil
	}
	group := s.node.group
	bounded, cancel := group.WithTimeout(ctx, group.Timeouts.Request)
	defer cancel()
	select {
	case <-s.startGate.opened:
		return nil
	case <-bounded.Done():
	}
	switch {
	case ctx.Err() != nil:
		return ctx.Err()
	case s.node.ctx.Err() != nil:
		return group.GetStoppedError()
	case group.GetLeadership().LeaderID == "":
		return ErrNoLeader
	}
	return newCheckingArchiveError()
}

func newCheckingArchiveError() error {
	return nodeerror.New(catalog.ArchiveCheckPending(), ErrCatchingUp)
}

// openStartGate is called once the node has caught up.
func (s *archiveService) openStartGate() {
	n := s.node
	startedAt := time.Now()
	for s.isHeldBack() && !s.isStartVerified(time.Since(startedAt)) {
		if time.Since(startedAt) > coldStartTimeout {
			n.config.Logger.Error("serving although no archive could be checked: a rollback would go unnoticed until one is available", "waited", coldStartTimeout)
			break
		}
		if !wait.Sleep(n.ctx, startPollInterval, nil) {
			return
		}
	}
	s.startGate.isOpen.Store(true)
	close(s.startGate.opened)
}

// isStartVerified reports whether another member stayed up, or whether every
// running member that has an archive, and at least one, has checked it.
func (s *archiveService) isStartVerified(waited time.Duration) bool {
	n := s.node
	if s.local != nil && !s.local.IsChecked() && waited < warmStartTimeout {
		return false
	}
	// A member that hangs must not use up the wait.
	ctx, cancel := context.WithTimeout(n.ctx, n.group.Timeouts.Failure)
	defer cancel()
	checkedCount, uncheckedCount := 0, 0
	for _, status := range n.monitor.CollectStatuses(ctx, n.group.ListMemberIDs()) {
		switch {
		case status.IsReady && status.Info.ID != n.group.LocalID:
			return true
		case status.Archive == nil:
		case status.Archive.IsChecked:
			checkedCount++
		default:
			uncheckedCount++
		}
	}
	return checkedCount > 0 && uncheckedCount == 0
}

// getStatus returns zero values if this node has no archive.
func (s *archiveService) getStatus() (status *health.ArchiveStatus, lastBackup time.Time) {
	if s.local == nil {
		return nil, time.Time{}
	}
	return &health.ArchiveStatus{IsChecked: s.local.IsChecked(), LagMillis: s.local.GetLag().Milliseconds()}, s.local.GetLastBackupTime()
}

// checkArchivesEmpty returns a refusal unless the archives of this node and of
// peers are readable and hold no cluster. A new cluster would repeat that one's numbers.
func (s *archiveService) checkArchivesEmpty(peers []peer.NodeInfo) error {
	n := s.node
	for _, info := range append([]peer.NodeInfo{n.identity.GetLocalInfo()}, peers...) {
		var location string
		var err error
		switch {
		case !info.HasArchive:
		case info.ID == n.group.LocalID:
			location, err = archiver.FindExistingCluster(n.ctx, n.config.Backup.Archive)
		default:
			location, err = findArchivedClusterRPC.Call(n.ctx, n.peers, info.ID, rpc.Empty{}, findClusterTimeout)
		}
		if err != nil {
			return nodeerror.NewRefusedError(catalog.InitArchiveUnreadable(info.Name, err.Error()))
		}
		if location != "" {
			return nodeerror.NewRefusedError(catalog.InitArchiveHoldsCluster(info.Name, location), membership.ErrPermanentRefusal)
		}
	}
	return nil
}

// bootstrapIfArchiveEmpty makes a node without a secret into a cluster of one,
// unless its archive holds a cluster. It retries in the background while the
// archive is unreadable.
func (s *archiveService) bootstrapIfArchiveEmpty() {
	n := s.node
	attemptBootstrap := func() (isFinished bool) {
		err := s.checkArchivesEmpty(nil)
		if err == nil {
			err = n.bootstrapper.BootstrapCluster(n.ctx, nil)
		}
		if err == nil || n.identity.GetClusterID() != "" {
			return true
		}
		if s.startGate.bootstrapErr.Swap(new(nodeerror.New(nodeerror.GetMessage(err), ErrNoCluster))) == nil {
			n.config.Logger.Error("not starting a new cluster", "reason", err)
		}
		return errors.Is(err, membership.ErrPermanentRefusal)
	}
	if attemptBootstrap() {
		return
	}
	n.goroutines.Go(func() {
		for wait.Sleep(n.ctx, time.Second, nil) {
			if attemptBootstrap() {
				return
			}
		}
	})
}

// getNoClusterError returns ErrNoCluster, with the reason if the archive is one.
func (s *archiveService) getNoClusterError() error {
	if err := s.startGate.bootstrapErr.Load(); err != nil {
		return *err
	}
	return ErrNoCluster
}
