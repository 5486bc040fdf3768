package election

import (
	"context"
	"errors"
	"slices"
	"time"

	"github.com/hashicorp/raft"

	"example.com/numero/cluster/internal/consensus"
	"example.com/numero/cluster/internal/health"
	"example.com/numero/cluster/internal/nodeerror"
	"example.com/numero/cluster/internal/replication"
	"example.com/numero/cluster/internal/rpc"
	"example.com/numero/cluster/internal/wait"
	"example.com/numero/internal/catalog"
)

var errNoTarget = nodeerror.NewRefusedError(catalog.NoMemberCanLead())

// Followers is the part of replication.Transport that a Transferrer uses.
type Followers interface {
	GetProgress(id string) replication.Progress
	DisableAppendDelay(id string)
}

// Proposer is the part of batcher.Proposer that a Transferrer uses.
type Proposer interface {
	RunBetweenEntries(ctx context.Context, run func() error) error
}

// Transferrer performs leadership transfers. It is safe for concurrent use.
type Transferrer struct {
	Group     *consensus.Group
	Peers     rpc.Caller
	Followers Followers
	Proposer  Proposer
	Health    health.Collector
}

func (t *Transferrer) getCommand() consensus.MemberCommand {
	return consensus.MemberCommand{Method: rpc.Method[string, rpc.Empty](rpc.KindTransferLeadership), Execute: t.transferToMember}
}

// RegisterHandlers lets followers forward RequestTransfer to this node.
func (t *Transferrer) RegisterHandlers(router *rpc.Router) {
	t.Group.RegisterCommand(router, t.getCommand())
}

// RequestTransfer makes the named member the leader or, if name is empty, the
// follower with the longest log. Any member may call it.
func (t *Transferrer) RequestTransfer(ctx context.Context, name string) error {
	return t.Group.ExecuteOnLeader(ctx, t.Peers, t.getCommand(), name)
}

func (t *Transferrer) transferToMember(ctx context.Context, name string) error {
	if !t.Group.GetLeadership().IsLocal {
		return nodeerror.ErrNotLeader
	}
	if name == "" {
		return t.TransferLeadership(ctx, nil)
	}
	target, err := t.Group.FindMemberByName(name)
	if err != nil || string(target.ID) == t.Group.LocalID {
		return err
	}
	err = t.TransferLeadership(ctx, func(status health.NodeStatus) bool { return status.Info.ID == string(target.ID) })
	if errors.Is(err, errNoTarget) {
		return nodeerror.NewRefusedError(catalog.MemberCannotLead(name))
	}
	return err
}

// TransferLeadership passes this node's leadership to a healthy voter for which
// isEligible, if it is not nil, returns true. Raft's own choice could be a node
// that is down, and Raft rejects entries during the attempt.
func (t *Transferrer) TransferLeadership(ctx context.Context, isEligible func(health.NodeStatus) bool) error {
	timeouts := t.Group.Timeouts
	ctx, cancel := t.Group.WithTimeout(ctx, timeouts.Request)
	defer cancel()
	leadership := t.Group.GetLeadership()
	liveIDs := slices.DeleteFunc(t.Group.ListVoterIDs(), func(id string) bool {
		return id == t.Group.LocalID || min(time.Since(leadership.StartedAt), t.Followers.GetProgress(id).Silence) > timeouts.Failure
	})
	target, found := selectTarget(t.Health.CollectStatuses(ctx, liveIDs), isEligible)
	if !found {
		return errNoTarget
	}
	t.Followers.DisableAppendDelay(target.Info.ID)
	err := t.Proposer.RunBetweenEntries(ctx, func() error {
		if leadership.Context.Err() != nil || !leadership.IsLocal {
			return raft.ErrNotLeader
		}
		return wait.ForFuture(ctx, t.Group.LeadershipTransferToServer(raft.ServerID(target.Info.ID), raft.ServerAddress(target.Info.Name)))
	})
	switch {
	case errors.Is(err, raft.ErrNotLeader):
		return nodeerror.ErrNotLeader
	case err != nil:
		return nodeerror.NewRefusedError(catalog.LeadershipTransferFailed(target.Info.Name, err.Error()))
	}
	// The target may need this node's vote, so the caller must not stop the node yet.
	wait.Until(ctx, func() bool { return t.Group.GetLeadership().LeaderID != "" })
	return nil
}

// selectTarget returns the eligible node with the longest log.
func selectTarget(statuses health.Statuses, isEligible func(health.NodeStatus) bool) (target health.NodeStatus, found bool) {
	for _, status := range statuses {
		if status.IsDraining || status.IsLagging || isEligible != nil && !isEligible(status) {
			continue
		}
		if !found || status.LastIndex > target.LastIndex {
			target, found = status, true
		}
	}
	return target, found
}
