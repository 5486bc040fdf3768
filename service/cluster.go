package service

import (
	"context"
	"net"
	"time"

	"example.com/numero/api"
	"example.com/numero/cluster"
	"example.com/numero/fsm"
	"example.com/numero/internal/catalog"
)

// clusterChangeTimeout bounds the wait for a change of membership, leader or seal.
const clusterChangeTimeout = time.Minute

// Cluster reads and changes the membership. Each change returns the resulting status.
type Cluster struct{ executor *executor }

// GetStatus needs no quorum, so that it can show why there is none.
func (c *Cluster) GetStatus(ctx context.Context, principal Principal) (api.Cluster, error) {
	return c.executor.run(ctx, principal, PermissionRead, func(e *execution) (api.Cluster, error) {
		// Without a majority both steps wait for a timeout, so they run concurrently.
		status := make(chan cluster.Status, 1)
		go func() { status <- c.executor.node.GetStatus(ctx) }() // it can outlive e
		err := e.tryWaitForReadIndex()
		if err != nil {
			return api.Cluster{}, err
		}
		return convertCluster(e.node, <-status)
	})
}

func describeCluster(ctx context.Context, node *cluster.Node) (api.Cluster, error) {
	return convertCluster(node, node.GetStatus(ctx))
}

func convertCluster(node *cluster.Node, status cluster.Status) (api.Cluster, error) {
	return readLocal(node, func(view *fsm.View) (api.Cluster, error) {
		described := api.Cluster{
			ID: status.ID, Node: status.Node, Leader: status.Leader, Term: status.Term, LastBackup: status.LastBackup.UTC(),
			Members: convertSlice(status.Members, convertMember), Floor: api.Value(view.GetFloor()),
		}
		if history := view.GetLineage(status.ID).History; history != status.ID {
			described.History = history
		}
		if seal := view.GetSeal(); seal != nil {
			described.Sealed, described.Seal = true, new(convertSeal(seal))
		}
		return described, nil
	})
}

func convertMember(member cluster.Member) api.Member {
	converted := api.Member{
		Name: member.Name, ID: member.ID, Role: string(member.Role), Healthy: member.Healthy,
		Reachable: member.Reachable, Diverged: member.Diverged, URL: member.URL, Raft: member.Raft,
		Gossip: member.Gossip, Version: member.Version, Lag: member.Lag, ClockSkewMS: member.ClockSkew.Milliseconds(),
	}
	if member.ArchiveLag != nil {
		converted.ArchiveLagMS = new(member.ArchiveLag.Milliseconds())
	}
	return converted
}

// changeCluster runs an operator's change within clusterChangeTimeout, and
// returns the status afterwards.
func changeCluster(ctx context.Context, shared *executor, principal Principal, change func(*execution) error) (api.Cluster, error) {
	bounded, cancel := context.WithTimeout(ctx, clusterChangeTimeout)
	defer cancel()
	return shared.run(bounded, principal, PermissionOperate, func(e *execution) (api.Cluster, error) {
		err := change(e)
		if err != nil {
			return api.Cluster{}, err
		}
		return describeCluster(ctx, e.node)
	})
}

// Init starts a new cluster on this node.
func (c *Cluster) Init(ctx context.Context, principal Principal, request api.InitRequest) (api.Cluster, error) {
	return changeCluster(ctx, c.executor, principal, func(e *execution) error {
		hadCluster := e.node.GetStatus(e.ctx).ID != ""
		err := e.node.InitCluster(e.ctx, cluster.InitOptions{IfNeeded: request.IfNeeded, Force: request.Force})
		if err != nil || hadCluster {
			return err
		}
		return e.recordFinishedAction(fsm.ActionInitCluster, e.node.GetName())
	})
}

// Join adds this node to the cluster of the node at request.Gossip, or that node to this cluster.
func (c *Cluster) Join(ctx context.Context, principal Principal, request api.JoinRequest) (api.Cluster, error) {
	return changeCluster(ctx, c.executor, principal, func(e *execution) error {
		_, _, err := net.SplitHostPort(request.Gossip)
		if err != nil || validateShortText("gossip", request.Gossip) != nil {
			return NewInvalidError("gossip", catalog.GossipAddressInvalid())
		}
		err = e.node.JoinNode(e.ctx, request.Gossip)
		if err != nil {
			return err
		}
		return e.recordFinishedAction(fsm.ActionJoinCluster, request.Gossip)
	})
}

// Leave removes a member, whether or not it is running.
func (c *Cluster) Leave(ctx context.Context, principal Principal, request api.MemberRequest) (api.Cluster, error) {
	return changeCluster(ctx, c.executor, principal, func(e *execution) error {
		err := validateRequiredText("name", request.Name, api.MaxTextBytes)
		if err != nil {
			return err
		}
		isOwnName := request.Name == e.node.GetName()
		if isOwnName { // a node that has left cannot submit the record
			err = e.recordAction(fsm.ActionLeaveCluster, request.Name)
		}
		if err == nil {
			err = e.node.RemoveMember(e.ctx, request.Name)
		}
		if err != nil || isOwnName {
			return err
		}
		return e.recordFinishedAction(fsm.ActionLeaveCluster, request.Name)
	})
}

// TransferLeadership makes a member the leader.
func (c *Cluster) TransferLeadership(ctx context.Context, principal Principal, request api.MemberRequest) (api.Cluster, error) {
	return changeCluster(ctx, c.executor, principal, func(e *execution) error {
		err := validateShortText("name", request.Name)
		if err != nil {
			return err
		}
		err = e.node.TransferLeadership(e.ctx, request.Name)
		if err != nil {
			return err
		}
		return e.recordFinishedAction(fsm.ActionTransferLeadership, request.Name)
	})
}

// Verify compares the hashes of all members' states at one log index.
func (c *Cluster) Verify(ctx context.Context, principal Principal) (api.Verification, error) {
	return c.executor.run(ctx, principal, PermissionOperate, func(e *execution) (api.Verification, error) {
		verification, err := e.node.VerifyState(ctx)
		members := convertSlice(verification.Members, func(member cluster.MemberHash) api.MemberHash { return api.MemberHash(member) })
		return api.Verification{Index: verification.Index, Equal: verification.Equal, Members: members}, err
	})
}
