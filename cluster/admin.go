package cluster

import (
	"context"
	"errors"
	"io"

	"example.com/numero/cluster/internal/membership"
)

// InitOptions modifies InitCluster.
type InitOptions struct {
	// IfNeeded makes an existing cluster no error.
	IfNeeded bool
	// Force creates a cluster even if an archive holds another or is unreadable.
	Force bool
}

// InitCluster creates a cluster with this node, and waits for the empty nodes that it knows
// of to join. A second cluster would count from 1, so InitCluster refuses unless every node
// in Config.Join and in gossip responds that it is in none, and has none in its archive.
func (n *Node) InitCluster(ctx context.Context, options InitOptions) error {
	var check membership.PeerCheck
	if !options.Force {
		check = n.archive.checkArchivesEmpty
	}
	err := n.bootstrapper.BootstrapCluster(ctx, check)
	clusterExists := errors.Is(err, membership.ErrClusterExists)
	if err != nil && (!options.IfNeeded || !clusterExists) {
		return err
	}
	if n.bootstrapper.WaitUntilFormed(ctx) || clusterExists {
		return nil
	}
	return n.CheckReady()
}

// JoinNode connects this node and the one at gossipAddr, whichever of them is the member.
// It waits until the new node is a voter or, if catching up takes long, a learner.
func (n *Node) JoinNode(ctx context.Context, gossipAddr string) error {
	if err := checkAddress(gossipAddr); err != nil {
		return err
	}
	return n.bootstrapper.JoinNode(ctx, gossipAddr)
}

// RemoveMember removes the named member, running or not, unless the others would lack a quorum.
func (n *Node) RemoveMember(ctx context.Context, name string) error {
	if err := n.checkServing(); err != nil {
		return err
	}
	return n.reconciler.RemoveMember(ctx, name)
}

// TransferLeadership makes the named member the leader or, if name is empty, the follower with the longest log.
func (n *Node) TransferLeadership(ctx context.Context, name string) error {
	if err := n.checkServing(); err != nil {
		return err
	}
	if err := n.transferrer.RequestTransfer(ctx, name); err != nil {
		return err
	}
	return n.WaitForReadIndex(ctx) // so that this node knows of the new leader
}

// WriteBackup streams a copy of the state that holds every write acknowledged before the
// call. If the cluster is unavailable, it fails before it writes anything.
func (n *Node) WriteBackup(ctx context.Context, output io.Writer) error {
	if err := n.WaitForReadIndex(ctx); err != nil {
		return err
	}
	startedAt := n.Now()
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	defer context.AfterFunc(n.ctx, cancel)()
	err := n.sender.WriteBackup(ctx, output)
	switch {
	case err == nil:
		n.lastBackup.Store(&startedAt)
	case n.ctx.Err() != nil:
		return n.group.GetStoppedError()
	}
	return err
}
