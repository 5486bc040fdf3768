package membership

import (
	"context"
	"errors"
	"math/rand/v2"
	"slices"
	"sync/atomic"
	"time"

	"github.com/hashicorp/raft"

	"example.com/numero/cluster/internal/datadir"
	"example.com/numero/cluster/internal/nodeerror"
	"example.com/numero/cluster/internal/peer"
	"example.com/numero/cluster/internal/wait"
	"example.com/numero/internal/catalog"
)

// ErrClusterExists matches the refusal of BootstrapCluster when a node is in a cluster already.
var ErrClusterExists = errors.New("a cluster exists")

// ErrPermanentRefusal matches a refusal of a PeerCheck that a retry would not change.
var ErrPermanentRefusal = errors.New("a cluster must not be created")

// PeerCheck is a further condition for creating a cluster with the given empty nodes.
type PeerCheck func(peers []peer.NodeInfo) error

// Bootstrapper creates a cluster, and joins nodes to one. It is safe for concurrent use.
type Bootstrapper struct {
	*Environment
	// OnBootstrap is called once this node is the only voter of a new cluster.
	OnBootstrap func()

	isBootstrapping atomic.Bool
}

// NewFirstMember returns the only member of a new cluster's configuration.
func NewFirstMember(identity datadir.Identity) raft.Server {
	return raft.Server{Suffrage: raft.Voter, ID: raft.ServerID(identity.ID), Address: raft.ServerAddress(identity.Name)}
}

// IsBootstrapping reports whether an attempt to create a cluster is in progress. The
// flag is cleared only after the cluster id is set, so read it before the id.
func (b *Bootstrapper) IsBootstrapping() bool { return b.isBootstrapping.Load() }

// BootstrapCluster creates a cluster with this node as its only member. A second
// cluster would count from 1, so it refuses unless every node in JoinAddrs and in
// gossip responds that it is in none. It retries for a while, because they may be starting.
// check may be nil.
func (b *Bootstrapper) BootstrapCluster(ctx context.Context, check PeerCheck) error {
	ctx, cancel := b.Group.WithTimeout(ctx, b.Group.Timeouts.Request)
	defer cancel()
	var lastErr error
	for {
		err := b.attemptBootstrap(ctx, check)
		if err == nil || errors.Is(err, ErrClusterExists) || errors.Is(err, ErrPermanentRefusal) || errors.Is(err, peer.ErrWrongSecret) {
			return err
		}
		if lastErr == nil || ctx.Err() == nil {
			lastErr = err
		}
		if !wait.Sleep(ctx, rand.N(b.Group.Timeouts.Failure/2), nil) { // the jitter breaks a tie
			return lastErr
		}
	}
}

// attemptBootstrap sets its flag before it reads those of the other nodes. So of two
// nodes that bootstrap concurrently, at least one sees the other and backs off.
func (b *Bootstrapper) attemptBootstrap(ctx context.Context, check PeerCheck) error {
	local := b.Identity.GetLocalInfo()
	if err := checkInNoCluster(local); err != nil {
		return err
	}
	joinErrors := b.joinAll(ctx, b.JoinAddrs)
	if !b.isBootstrapping.CompareAndSwap(false, true) {
		return nodeerror.NewRefusedError(catalog.InitAlreadyRunning(local.Name))
	}
	defer b.isBootstrapping.Store(false)
	if err := b.checkPeersInNoCluster(ctx, joinErrors); err != nil {
		return err
	}
	if check != nil {
		if err := check(b.Gossip.ListPeers()); err != nil {
			return err
		}
	}
	err := b.Identity.update(func(stored *datadir.Identity) error {
		if err := checkInNoCluster(b.Identity.GetLocalInfo()); err != nil {
			return err
		}
		stored.ClusterID, stored.Stage = datadir.NewID(), datadir.Bootstrapping
		return nil
	})
	if err != nil {
		return err
	}
	// If the process crashes before this is durable, the next start completes it.
	configuration := raft.Configuration{Servers: []raft.Server{NewFirstMember(b.Identity.Directory.GetIdentity())}}
	if err := wait.ForFuture(b.Group.Context, b.Group.BootstrapCluster(configuration)); err != nil {
		return err
	}
	b.Logger.Info("started a cluster", "cluster", b.Identity.GetClusterID())
	b.OnBootstrap()
	return nil
}

func (b *Bootstrapper) checkPeersInNoCluster(ctx context.Context, joinErrors map[string]error) error {
	peers := b.Gossip.ListPeers()
	ids := make([]string, len(peers))
	for index, info := range peers {
		if err := checkInNoCluster(info); err != nil {
			return err
		}
		ids[index] = info.ID
	}
	for _, err := range joinErrors {
		if err != nil {
			return nodeerror.New(catalog.InitNeedsEveryJoinAddress(nodeerror.GetMessage(err)), err)
		}
	}
	statuses := b.Health.CollectStatuses(ctx, ids)
	for _, info := range peers {
		status, isReachable := statuses[info.ID]
		if !isReachable {
			return nodeerror.NewRefusedError(catalog.RaftPortUnreachable(info.Name, info.RaftAddr))
		}
		if err := checkInNoCluster(status.Info); err != nil {
			return err
		}
		if status.IsBootstrapping {
			return nodeerror.NewRefusedError(catalog.InitAlreadyRunning(info.Name))
		}
	}
	return nil
}

func checkInNoCluster(info peer.NodeInfo) error {
	if info.ClusterID == "" {
		return nil
	}
	return nodeerror.NewRefusedError(catalog.NodeAlreadyInCluster(info.Name, info.ClusterID), ErrClusterExists)
}

// WaitUntilFormed blocks until this node and every new node that it knows of are
// voters and ready. It returns false after a timeout.
func (b *Bootstrapper) WaitUntilFormed(ctx context.Context) bool {
	ctx, cancel := b.Group.WithTimeout(ctx, 2*b.Group.Timeouts.Request)
	defer cancel()
	return wait.Until(ctx, b.isFormed)
}

// JoinNode connects this node and the one at gossipAddr, whichever of them is the
// member. It waits until the new node is a voter or, if catching up takes long, a learner.
func (b *Bootstrapper) JoinNode(ctx context.Context, gossipAddr string) error {
	ctx, cancel := b.Group.WithTimeout(ctx, 2*b.Group.Timeouts.Request)
	defer cancel()
	if err := b.Gossip.Join(ctx, gossipAddr); err != nil {
		return err
	}
	if gossipAddr == b.Identity.Advertised.GossipAddr {
		return nodeerror.NewRefusedError(catalog.JoinAddressIsOwn(gossipAddr))
	}
	newNodes := b.listNewNodes()
	if b.Identity.GetClusterID() == "" && len(newNodes) == len(b.Gossip.ListPeers()) {
		return nil // no node is in a cluster, and all wait for BootstrapCluster
	}
	if wait.Until(ctx, func() bool {
		return b.isFormed() && b.areAllMembers(newNodes) || b.checkNamesAvailable(newNodes) != nil
	}) {
		return b.checkNamesAvailable(newNodes)
	}
	if b.Group.IsMember(b.Group.LocalID) && b.areAllMembers(newNodes) {
		return nil
	}
	if cause := context.Cause(b.Group.Context); cause != nil && !errors.Is(cause, nodeerror.ErrStopping) {
		return nodeerror.NewRefusedError(nodeerror.GetMessage(cause))
	}
	return nodeerror.New(catalog.JoinNotFinished(), nodeerror.ErrNoLeader)
}

// listNewNodes returns the nodes in gossip that have not joined a cluster yet.
func (b *Bootstrapper) listNewNodes() []peer.NodeInfo {
	local := b.Identity.GetLocalInfo()
	return slices.DeleteFunc(b.Gossip.ListPeers(), func(info peer.NodeInfo) bool { return info.Joined || local.InOtherCluster(info) })
}

func (b *Bootstrapper) areAllMembers(nodes []peer.NodeInfo) bool {
	return !slices.ContainsFunc(nodes, func(info peer.NodeInfo) bool { return !b.Group.IsMember(info.ID) })
}

// checkNamesAvailable repeats the leader's check of new nodes, to give the operator its reason.
func (b *Bootstrapper) checkNamesAvailable(newNodes []peer.NodeInfo) error {
	ctx, cancel := context.WithTimeout(b.Group.Context, time.Second)
	defer cancel()
	for _, info := range newNodes {
		member, err := b.Group.FindMemberByName(info.Name)
		if err == nil && string(member.ID) != info.ID && b.isRunning(ctx, string(member.ID)) {
			return newNameTakenError(info.Name)
		}
	}
	return nil
}

func (b *Bootstrapper) isFormed() bool {
	voterIDs := b.Group.ListVoterIDs()
	if !b.areAllMembers(b.listNewNodes()) || len(voterIDs) < len(b.Group.ListMembers()) {
		return false
	}
	statuses := b.Health.CollectStatuses(b.Group.Context, voterIDs)
	for _, status := range statuses {
		if !status.IsReady && !status.IsDraining {
			return false
		}
	}
	return statuses[b.Group.LocalID].IsReady
}
