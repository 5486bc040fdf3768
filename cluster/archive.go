package cluster

import (
	"context"
	"errors"
	"io"
	"slices"
	"time"

	"example.com/numero/cluster/internal/archiver"
	"example.com/numero/cluster/internal/peer"
	"example.com/numero/cluster/internal/rpc"
	"example.com/numero/cluster/internal/wait"
	"example.com/numero/fsm"
	"example.com/numero/snapshot"
)

const (
	// ArchiveTimeout is how long WaitArchived waits.
	ArchiveTimeout = 2 * time.Second
	// archiveHedgeDelay gives this node's archive a head start, so that nodes which
	// share one do not all upload the same entry.
	archiveHedgeDelay = 250 * time.Millisecond
)

// ErrNotArchived means that a command is committed, but that no archive has confirmed it.
var ErrNotArchived = errors.New("no archive has confirmed the command")

const (
	waitArchivedRPC   = rpc.Method[uint64, rpc.Empty](rpc.KindWaitArchived)
	inspectArchiveRPC = rpc.Method[bool, archiver.RelativesReport](rpc.KindInspectArchive)
)

// BackupConfig says where and how often a node backs up.
type BackupConfig struct {
	// Archive receives the committed log entries and the full backups.
	Archive *snapshot.Archive
	// Interval is the time between full backups, and KeepCount how many stay.
	Interval  time.Duration
	KeepCount int
}

// archiveService connects the archiver of this node, if it has one, with the
// cluster and with the archivers of the other members.
type archiveService struct {
	node *Node
	// local is nil if this node has no archive.
	local     *archiver.Archiver
	startGate startGate
	metrics   archiveMetrics
}

func newArchiveService(n *Node, router *rpc.Router) (s *archiveService, err error) {
	s = &archiveService{node: n, startGate: startGate{opened: make(chan struct{})}}
	if backup := n.config.Backup; backup != nil {
		s.local, err = archiver.New(archiver.Options{
			Archive: backup.Archive, BackupInterval: backup.Interval, KeepCount: backup.KeepCount,
			Node: s, Machine: n.machine, Logger: n.config.Logger,
		})
		if err != nil {
			return nil, err
		}
		waitArchivedRPC.Register(router, func(_ *peer.NodeInfo, index uint64) (rpc.Empty, error) {
			return rpc.Empty{}, s.waitForLocalArchive(n.ctx, index)
		})
		inspectArchiveRPC.Register(router, func(_ *peer.NodeInfo, observe bool) (archiver.RelativesReport, error) {
			return s.inspectArchive(n.ctx, backup.Archive, observe)
		})
		findArchivedClusterRPC.Register(router, func(*peer.NodeInfo, rpc.Empty) (string, error) {
			return archiver.FindExistingCluster(n.ctx, backup.Archive)
		})
	}
	return s, s.registerMetrics()
}

// run returns when the node stops.
func (s *archiveService) run() {
	n := s.node
	for !n.hasCaughtUp.Load() {
		if !wait.Sleep(n.ctx, startPollInterval, nil) {
			return
		}
	}
	if s.local != nil {
		n.goroutines.Go(func() { s.local.Run(n.ctx) })
	}
	s.openStartGate()
}

// recordEntry and recordReplacement run on Raft's FSM goroutine.
func (s *archiveService) recordEntry(position fsm.LogPosition, entry []byte) {
	if s.local != nil {
		s.local.Append(position, entry)
	}
}

func (s *archiveService) recordReplacement(position fsm.LogPosition) {
	if s.local != nil {
		s.local.Reset(position)
	}
}

// requestCheck is called after each election.
func (s *archiveService) requestCheck() {
	if s.local != nil {
		s.local.RequestCheck()
	}
}

// flush is called once Raft and run have stopped.
func (s *archiveService) flush() {
	if s.local != nil {
		s.local.Flush()
	}
}

// GetIdentity implements archiver.Node.
func (s *archiveService) GetIdentity() (clusterID, name string) {
	return s.node.identity.GetClusterID(), s.node.GetName()
}

// Barrier implements archiver.Node.
func (s *archiveService) Barrier(ctx context.Context) error { return s.node.commitBarrier(ctx) }

// CommitSeal implements archiver.Node. It bypasses the start gate, which waits for it.
func (s *archiveService) CommitSeal(ctx context.Context, op *fsm.SealOnEvidence) error {
	return s.node.commitSeal(ctx, "archive", op)
}

// WriteView implements archiver.Node.
func (s *archiveService) WriteView(ctx context.Context, view *fsm.View, output io.Writer) error {
	return s.node.sender.WriteView(ctx, view, output)
}

// listArchivingMembers returns the ids of the members that had an archive when they last ran.
func (s *archiveService) listArchivingMembers() []string {
	return slices.DeleteFunc(s.node.group.ListMemberIDs(), func(id string) bool {
		if id == s.node.group.LocalID {
			return s.local == nil
		}
		info, _ := s.node.registry.Find(id)
		return !info.HasArchive
	})
}

// WaitArchived returns once a restore from any member's archive would include the
// log entry at index. It returns nil at once if no member has an archive, or
// while the cluster is in format 1. After ArchiveTimeout it returns ErrNotArchived.
func (n *Node) WaitArchived(ctx context.Context, index uint64) error {
	s := n.archive
	memberIDs := s.listArchivingMembers()
	if len(memberIDs) == 0 || n.GetCommandFormat() == fsm.Format1 {
		return nil
	}
	ctx, cancel := n.group.WithTimeout(ctx, ArchiveTimeout)
	defer cancel()
	confirmed := make(chan struct{}, len(memberIDs))
	for _, id := range memberIDs {
		go func() {
			if s.waitForMemberArchive(ctx, id, index) {
				confirmed <- struct{}{}
			}
		}()
	}
	select {
	case <-confirmed:
		return nil
	case <-ctx.Done():
		s.metrics.timeouts.Inc()
		n.warn("a command was acknowledged although no archive has it; check --backup-dir on the members")
		return ErrNotArchived
	}
}

// waitForMemberArchive retries until the member confirms the entry or ctx ends.
func (s *archiveService) waitForMemberArchive(ctx context.Context, id string, index uint64) (isConfirmed bool) {
	if id == s.node.group.LocalID {
		return s.waitForLocalArchive(ctx, index) == nil
	}
	if s.local != nil && !wait.Sleep(ctx, archiveHedgeDelay, nil) {
		return false
	}
	for {
		if _, err := waitArchivedRPC.Call(ctx, s.node.peers, id, index, ArchiveTimeout); err == nil {
			return true
		}
		if !wait.Sleep(ctx, archiveHedgeDelay, nil) {
			return false
		}
	}
}

func (s *archiveService) waitForLocalArchive(ctx context.Context, index uint64) error {
	ctx, cancel := context.WithTimeout(ctx, ArchiveTimeout)
	defer cancel()
	if err := s.node.WaitUntilApplied(ctx, index); err != nil {
		return err
	}
	return s.local.WaitArchived(ctx, index)
}
