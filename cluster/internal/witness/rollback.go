// Package witness seals a cluster that must not issue numbers: one whose disks were
// rolled back, and one that a restored cluster has replaced.
//
// Raft assumes that no majority forgets an entry. If one does, it reuses terms and
// indexes, and would overwrite the member that remembers. So before a member lets a
// leader or a candidate affect it, it asks that peer whether its history includes
// what the member knows to be committed. A stale peer may fail that test harmlessly.
// A leader that fails it after committing a new entry proves a rollback.
package witness

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"slices"
	"sync/atomic"
	"time"

	"example.com/numero/cluster/internal/consensus"
	"example.com/numero/cluster/internal/nodeerror"
	"example.com/numero/cluster/internal/peer"
	"example.com/numero/cluster/internal/rpc"
	"example.com/numero/cluster/internal/wait"
	"example.com/numero/fsm"
	"example.com/numero/internal/catalog"
	"example.com/numero/internal/lineage"
)

const (
	// compareHistoryRPC returns whether the receiver's history conflicts with the evidence.
	compareHistoryRPC = rpc.Method[evidence, bool](rpc.KindCompareHistory)
	// reportConflictRPC returns whether the receiver is the leader and has confirmed the conflict.
	reportConflictRPC = rpc.Method[evidence, bool](rpc.KindReportConflict)

	recheckInterval = time.Second
)

var errConflict = errors.New("the sender lacks an entry that this node knows to be committed")

// Options configure the components of this package.
type Options struct {
	Group        *consensus.Group
	Peers        rpc.Caller
	Registry     *peer.NodeRegistry
	GetLocalInfo func() peer.NodeInfo
	State        State
	Log          Log
	// SyncState makes the state durable.
	SyncState func() (index uint64, err error)
	// CommitSeal returns once the local state has applied the seal.
	CommitSeal func(ctx context.Context, seal *fsm.SealOnEvidence) error
	Logger     *slog.Logger
}

func (o *Options) getLineage() lineage.Lineage { return o.State.GetLineage(o.GetLocalInfo().ClusterID) }

// senderTerm identifies one process in one term.
type senderTerm struct{ run, term uint64 }

// RollbackGuard protects this member's committed entries. It is safe for concurrent use.
type RollbackGuard struct {
	Options
	history history
	// accepted is the last sender that passed the check. Its history cannot lose an entry within that term.
	accepted atomic.Pointer[senderTerm]
	// suspects holds the id of a peer that failed the check, and has yet to confirm it.
	suspects    chan string
	hasDiverged atomic.Bool
}

// NewRollbackGuard returns a RollbackGuard, and registers its RPC handlers.
func NewRollbackGuard(options Options, router *rpc.Router) *RollbackGuard {
	g := &RollbackGuard{Options: options, history: history{options.State, options.Log}, suspects: make(chan string, 1)}
	compareHistoryRPC.Register(router, func(_ *peer.NodeInfo, other evidence) (bool, error) { return g.history.conflictsWith(other) })
	reportConflictRPC.Register(router, func(from *peer.NodeInfo, other evidence) (bool, error) { return g.confirmConflict(from.Name, other) })
	return g
}

// HasDiverged reports whether a leader has confirmed that this member holds entries
// which the cluster lost. The member then takes no part in the cluster until it restarts.
func (g *RollbackGuard) HasDiverged() bool { return g.hasDiverged.Load() }

// CheckNotDiverged returns the error for a request to a member that has diverged, or nil.
func (g *RollbackGuard) CheckNotDiverged() error {
	if !g.hasDiverged.Load() {
		return nil
	}
	return nodeerror.New(catalog.MemberDiverged(g.GetLocalInfo().Name), nodeerror.ErrStopping)
}

// CheckSender returns nil if an RPC that sender made in term may affect this member.
// The first call for a process and a term costs a round trip, as does each with term 0.
func (g *RollbackGuard) CheckSender(sender *peer.NodeInfo, term uint64) error {
	if err := g.CheckNotDiverged(); err != nil {
		return err
	}
	if accepted := g.accepted.Load(); term != 0 && accepted != nil && *accepted == (senderTerm{sender.Run, term}) {
		return nil
	}
	if err := g.checkPeer(*sender); err != nil {
		return err
	}
	g.accepted.Store(&senderTerm{sender.Run, term})
	return nil
}

func (g *RollbackGuard) collectEvidence() (evidence, error) {
	return g.history.collectEvidence(g.GetLocalInfo().ClusterID, g.Group.CommitIndex())
}

func (g *RollbackGuard) checkPeer(info peer.NodeInfo) error {
	local, err := g.collectEvidence()
	if err != nil || info.Format <= fsm.Format1 || local.Position.Index == 0 {
		return err
	}
	hasConflict, err := compareHistoryRPC.Call(g.Group.Context, g.Peers, info.ID, local, g.Group.Timeouts.RPC)
	if err != nil {
		return fmt.Errorf("cannot compare histories: %s", err.Error()) // must not match the RPC's own errors
	}
	if !hasConflict {
		return nil
	}
	g.accepted.Store(nil)
	select {
	case g.suspects <- info.ID:
	default: // its next RPC repeats the check
	}
	return errConflict
}

// Run reports conflicts until the node stops or has diverged. It also compares with the
// leader periodically, which detects an uncommitted entry whose index and term were reused.
func (g *RollbackGuard) Run() {
	ticker := time.NewTicker(recheckInterval)
	defer ticker.Stop()
	syncedHistory := g.getLineage().History
	for !g.hasDiverged.Load() {
		select {
		case id := <-g.suspects:
			g.reportConflict(id)
		case <-ticker.C:
			leadership := g.Group.GetLeadership()
			if leader, found := g.Registry.Find(leadership.LeaderID); found && !leadership.IsLocal {
				_ = g.checkPeer(leader) // a conflict is queued in suspects
			}
			// After a crash, evidence.History comes from the state as of its last sync.
			if current := g.getLineage(); current.History != syncedHistory && len(current.Forks) > 0 {
				syncedHistory = current.History
				_, _ = g.SyncState() // a failure stops the node
			}
		case <-g.Group.Context.Done():
			return
		}
	}
}

func (g *RollbackGuard) reportConflict(id string) {
	local, err := g.collectEvidence()
	if err != nil {
		return
	}
	isConfirmed, err := reportConflictRPC.Call(g.Group.Context, g.Peers, id, local, 2*g.Group.Timeouts.Request)
	if err == nil && isConfirmed {
		g.hasDiverged.Store(true)
		g.Logger.Error("this node holds committed entries that the other members lost, and has stopped serving; keep its data directory",
			"index", max(local.Position.Index, local.CommitIndex))
	}
}

// confirmConflict seals the cluster if the evidence of the named member proves a rollback.
func (g *RollbackGuard) confirmConflict(memberName string, other evidence) (isConfirmed bool, err error) {
	ctx, cancel := g.Group.WithTimeout(g.Group.Context, g.Group.Timeouts.Request)
	defer cancel()
	// The barrier is never forwarded. Once it commits, this node has applied every entry that
	// was committed before the evidence was collected. A deposed leader cannot commit it.
	if err := wait.ForFuture(ctx, g.Group.Barrier(0)); err != nil {
		return false, err
	}
	hasConflict, err := g.history.conflictsWith(other)
	if err != nil || !hasConflict {
		return false, err
	}
	current := g.getLineage()
	// An operator has unsealed the cluster since it left the member's history.
	if slices.ContainsFunc(current.Forks, func(fork lineage.Fork) bool { return fork.Parent == other.History }) {
		return true, nil
	}
	if err := g.CommitSeal(ctx, &fsm.SealOnEvidence{Reason: fsm.SealRollback, History: current.History, Member: memberName}); err != nil {
		return false, err
	}
	g.Logger.Error("sealed the cluster: its data was rolled back, and a member holds the lost entries", "member", memberName)
	return true, nil
}
