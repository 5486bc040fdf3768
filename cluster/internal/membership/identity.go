// Package membership forms a cluster and changes its members. An Identity tracks this
// node's own stage, a Bootstrapper serves init and join, a Discoverer keeps addresses
// current, and on the leader a Reconciler changes the Raft configuration.
package membership

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"slices"

	"github.com/hashicorp/raft"

	"example.com/numero/cluster/internal/datadir"
	"example.com/numero/cluster/internal/nodeerror"
	"example.com/numero/cluster/internal/peer"
	"example.com/numero/cluster/internal/rpc"
	"example.com/numero/internal/catalog"
)

// The RPCs by which the leader changes another node's stage.
const (
	inviteNodeRPC    = rpc.Method[rpc.Empty, rpc.Empty](rpc.KindInviteNode)
	rejectNodeRPC    = rpc.Method[string, rpc.Empty](rpc.KindRejectNode)
	notifyRemovalRPC = rpc.Method[rpc.Empty, rpc.Empty](rpc.KindNotifyRemoval)
)

// Identity is this node's durable record of its cluster and its stage in it. It is
// safe for concurrent use.
type Identity struct {
	// Context ends when the node stops.
	Context   context.Context
	Directory *datadir.Dir
	// Advertised holds the fields of the NodeInfo that are not in the data directory.
	Advertised peer.NodeInfo
	// OnChange is called after each update, and must not block.
	OnChange func()
	// OnRemoved is called on a new goroutine once the node knows that it was removed.
	OnRemoved func(err error)
	// CheckRemover returns an error if this node must not accept its removal from that leader.
	CheckRemover func(leader *peer.NodeInfo) error
	Failures     nodeerror.Handler
	Logger       *slog.Logger
}

// RegisterHandlers lets the leader invite, reject and remove this node.
func (i *Identity) RegisterHandlers(router *rpc.Router) {
	inviteNodeRPC.Register(router, func(leader *peer.NodeInfo, _ rpc.Empty) (rpc.Empty, error) {
		return rpc.Empty{}, i.acceptInvitation(leader.ClusterID)
	})
	rejectNodeRPC.Register(router, func(_ *peer.NodeInfo, reason string) (rpc.Empty, error) {
		if !i.GetLocalInfo().Joined {
			i.Failures.Stop(errors.New(reason))
		}
		return rpc.Empty{}, nil
	})
	notifyRemovalRPC.Register(router, func(leader *peer.NodeInfo, _ rpc.Empty) (rpc.Empty, error) {
		if err := i.CheckRemover(leader); err != nil {
			return rpc.Empty{}, err
		}
		return rpc.Empty{}, i.recordRemoval()
	})
}

// GetClusterID returns "" if the node is in no cluster.
func (i *Identity) GetClusterID() string { return i.Directory.GetIdentity().ClusterID }

// GetLocalInfo returns this node's current NodeInfo.
func (i *Identity) GetLocalInfo() peer.NodeInfo {
	stored, info := i.Directory.GetIdentity(), i.Advertised
	info.ID, info.Name, info.ClusterID, info.Serial = stored.ID, stored.Name, stored.ClusterID, stored.Serial
	info.Joined = stored.Stage != "" && stored.Stage != datadir.Invited
	return info
}

// IsRemoved reports whether the node knows that it was removed.
func (i *Identity) IsRemoved() bool { return i.Directory.GetIdentity().Stage == datadir.Removed }

// acceptInvitation binds a node that is in no cluster to clusterID, permanently.
func (i *Identity) acceptInvitation(clusterID string) error {
	return i.update(func(stored *datadir.Identity) error {
		switch {
		case stored.ClusterID == "" && clusterID != "":
			stored.ClusterID, stored.Stage = clusterID, datadir.Invited
		case stored.ClusterID != clusterID || stored.Stage != datadir.Invited:
			return fmt.Errorf("%w: node %s has already joined cluster %s", nodeerror.ErrRefused, stored.Name, stored.ClusterID)
		}
		return nil
	})
}

// RecordConfiguration notes that the node is a member, if a committed configuration
// includes it. From then on, its absence from one can only mean that it was removed.
func (i *Identity) RecordConfiguration(configuration raft.Configuration) {
	localID := raft.ServerID(i.Directory.GetIdentity().ID)
	if !slices.ContainsFunc(configuration.Servers, func(member raft.Server) bool { return member.ID == localID }) {
		return
	}
	_ = i.update(func(stored *datadir.Identity) error { // a failure stops the node
		if stored.Stage == datadir.Invited {
			i.Logger.Info("joined a cluster", "cluster", stored.ClusterID)
		}
		if stored.Stage == datadir.Invited || stored.Stage == datadir.Bootstrapping {
			stored.Stage = datadir.Member
		}
		return nil
	})
}

func (i *Identity) recordRemoval() error {
	err := i.update(func(stored *datadir.Identity) error {
		stored.Stage = datadir.Removed
		return nil
	})
	if err != nil {
		return err
	}
	go i.OnRemoved(NewRemovedError(i.Directory))
	return nil
}

// NewRemovedError returns the error of a node that was removed from its cluster.
func NewRemovedError(directory *datadir.Dir) error {
	stored := directory.GetIdentity()
	return nodeerror.New(catalog.NodeWasRemoved(stored.Name, stored.ClusterID, directory.GetPath()), nodeerror.ErrRemoved)
}

// update saves a change. An error of change must match ErrRefused; any other error stops the node.
func (i *Identity) update(change func(*datadir.Identity) error) error {
	if i.Context.Err() != nil {
		return nodeerror.ErrStopping // the directory's lock may have been released
	}
	err := i.Directory.UpdateIdentity(change)
	if err != nil && !errors.Is(err, nodeerror.ErrRefused) {
		i.Failures.ReportStorageFailure("saving the node's identity", err)
	}
	i.OnChange()
	return err
}
