// Package cluster replicates an fsm.Machine with Raft. It finds peers, forms and
// changes the cluster, and applies each command exactly once, whichever node
// receives it and whichever is the leader.
//
// A Node is a facade over the components in internal/, which start_components.go
// connects. A command passes through batcher, replication and replica.
package cluster

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"sync"
	"sync/atomic"
	"time"

	"example.com/numero/cluster/internal/batcher"
	"example.com/numero/cluster/internal/clock"
	"example.com/numero/cluster/internal/compaction"
	"example.com/numero/cluster/internal/consensus"
	"example.com/numero/cluster/internal/datadir"
	"example.com/numero/cluster/internal/election"
	"example.com/numero/cluster/internal/health"
	"example.com/numero/cluster/internal/membership"
	"example.com/numero/cluster/internal/nodeerror"
	"example.com/numero/cluster/internal/peer"
	"example.com/numero/cluster/internal/raftlog"
	"example.com/numero/cluster/internal/readindex"
	"example.com/numero/cluster/internal/replica"
	"example.com/numero/cluster/internal/replication"
	"example.com/numero/cluster/internal/transfer"
	"example.com/numero/cluster/internal/wait"
	"example.com/numero/cluster/internal/witness"
	"example.com/numero/fsm"
)

// maxReadyLag is how many committed entries a node may lack and still be ready.
const maxReadyLag = 1024

// Node is one member of a cluster, or a node that waits to become one. It is safe for concurrent use.
type Node struct {
	config          Config
	rootCredentials [][]byte
	// ctx ends when the node stops, with the reason as its cause.
	ctx      context.Context
	failures failureHandler
	warn     func(message string)

	directory *datadir.Dir
	log       *raftlog.Log
	machine   *fsm.Machine

	registry *peer.NodeRegistry
	peers    *peer.Transport
	gossip   gossipPool

	group       *consensus.Group
	batcher     *batcher.Batcher
	proposer    *batcher.Proposer
	replication *replication.Transport
	replica     *replica.Replica
	compactor   *compaction.Compactor
	sender      *transfer.Sender
	receiver    *transfer.Receiver
	elector     *election.Elector
	transferrer *election.Transferrer
	monitor     *health.Monitor
	reader      *readindex.Reader
	clock       *clock.Clock

	rollbackGuard   *witness.RollbackGuard
	successionGuard *witness.SuccessionGuard
	archive         *archiveService

	identity     *membership.Identity
	bootstrapper *membership.Bootstrapper
	reconciler   *membership.Reconciler
	discoverer   *membership.Discoverer

	lastBackup atomic.Pointer[time.Time]
	// hasCaughtUp is set by the first linearizable read after the start.
	hasCaughtUp atomic.Bool
	isDraining  atomic.Bool

	goroutines   sync.WaitGroup
	stopped      chan struct{} // closed once the network, Raft and the goroutines have stopped
	closeStorage func() error  // runs once
}

// GetName returns the node's name.
func (n *Node) GetName() string { return n.directory.GetIdentity().Name }

// GetRaftAddr returns the address at which peers reach the node's peer port.
func (n *Node) GetRaftAddr() string { return n.identity.Advertised.RaftAddr }

// GetGossipAddr returns the address that other nodes give to join this one.
func (n *Node) GetGossipAddr() string { return n.identity.Advertised.GossipAddr }

// GetRequestTimeout returns how long a command or a read waits for a leader.
func (n *Node) GetRequestTimeout() time.Duration { return n.group.Timeouts.Request }

// GetState returns this node's copy of the state. It may be read until Shutdown.
func (n *Node) GetState() *fsm.Machine { return n.machine }

// IsLeader reports whether the node believes that it is the leader. Nothing may rely on it for safety.
func (n *Node) IsLeader() bool { return n.group.GetLeadership().IsLocal }

// Done returns a channel that is closed when the node stops, by Shutdown or by itself.
func (n *Node) Done() <-chan struct{} { return n.ctx.Done() }

// Err returns why the node stopped by itself. It is nil while it runs and after a plain Shutdown.
func (n *Node) Err() error {
	if cause := context.Cause(n.ctx); !errors.Is(cause, ErrStopping) {
		return cause
	}
	return nil
}

// CheckReady returns nil if the node is a voter in a cluster that has a leader, and is caught up.
func (n *Node) CheckReady() error {
	switch {
	case n.ctx.Err() != nil:
		return n.group.GetStoppedError()
	case n.isDraining.Load() || n.identity.IsRemoved():
		return ErrStopping
	case n.identity.GetClusterID() == "":
		return n.archive.getNoClusterError()
	case n.rollbackGuard.HasDiverged():
		return n.rollbackGuard.CheckNotDiverged()
	case n.group.GetLeadership().LeaderID == "":
		return ErrNoLeader
	case !n.hasCaughtUp.Load() || !n.group.IsVoter(n.group.LocalID) || n.getReplicationLag() > maxReadyLag:
		return ErrCatchingUp
	case n.archive.isHeldBack():
		return newCheckingArchiveError()
	}
	return nil
}

// getReplicationLag returns how many committed entries this node has not applied.
func (n *Node) getReplicationLag() uint64 {
	commitIndex := n.replication.GetLeaderCommitIndex()
	return commitIndex - min(commitIndex, n.group.AppliedIndex())
}

// WaitUntilReady blocks until CheckReady returns nil. If ctx ends first, it returns why the node is not ready.
func (n *Node) WaitUntilReady(ctx context.Context) error {
	var err error
	wait.Until(ctx, func() bool {
		err = n.CheckReady()
		return err == nil || n.ctx.Err() != nil
	})
	if err != nil {
		return cmp.Or(n.Err(), err)
	}
	return nil
}

// Drain makes the node not ready, and transfers its leadership if it has it. The
// node continues to serve requests.
func (n *Node) Drain(ctx context.Context) {
	n.isDraining.Store(true)
	if !n.IsLeader() || n.ctx.Err() != nil || len(n.group.ListVoterIDs()) < 2 {
		return
	}
	if err := n.transferrer.TransferLeadership(ctx, nil); err != nil && !errors.Is(err, nodeerror.ErrNotLeader) {
		n.config.Logger.Info("stopping without a successor", "reason", err)
	}
}

// Shutdown drains the node, lets queued commands finish, stops it and closes its
// storage. Call it after Done too.
func (n *Node) Shutdown(ctx context.Context) error {
	n.Drain(ctx)
	n.batcher.Drain(ctx, ErrStopping)
	n.failures.Stop(ErrStopping)
	if errors.Is(n.Err(), errStorage) { // closing may block as well
		var cancel context.CancelFunc
		ctx, cancel = context.WithTimeout(ctx, n.group.Timeouts.RPC)
		defer cancel()
	}
	closed := make(chan error, 1)
	go func() {
		<-n.stopped
		closed <- n.closeStorage()
	}()
	select {
	case err := <-closed:
		return err
	case <-ctx.Done():
		return fmt.Errorf("the node's storage has not closed: %w", ctx.Err())
	}
}
