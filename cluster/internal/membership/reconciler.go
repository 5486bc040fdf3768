package membership

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"slices"
	"sync"
	"time"

	"github.com/hashicorp/raft"

	"example.com/numero/cluster/internal/consensus"
	"example.com/numero/cluster/internal/health"
	"example.com/numero/cluster/internal/nodeerror"
	"example.com/numero/cluster/internal/peer"
	"example.com/numero/cluster/internal/replication"
	"example.com/numero/cluster/internal/rpc"
	"example.com/numero/cluster/internal/wait"
	"example.com/numero/internal/catalog"
)

const (
	// maxPromotionLag is how many committed entries a learner may lack when it becomes a voter.
	maxPromotionLag = 64
	// busyInterval is the interval between passes while a change is in progress.
	busyInterval = 25 * time.Millisecond
)

// errRetrySoon means that the member with a new node's name has not been silent for long enough to be replaced.
var errRetrySoon = errors.New("the member of that name may still be running")

// Gossip is the part of gossip.Pool that this package uses.
type Gossip interface {
	Announce(peer.NodeInfo) error
	Join(ctx context.Context, addr string) error
	ListPeers() []peer.NodeInfo
}

// Environment is what the components of this package share.
type Environment struct {
	Group    *consensus.Group
	Identity *Identity
	Registry *peer.NodeRegistry
	Peers    rpc.Caller
	Gossip   Gossip
	Health   health.Collector
	// JoinAddrs are the gossip addresses that the operator configured.
	JoinAddrs []string
	Logger    *slog.Logger
	// Warn logs a persistent problem at a limited rate.
	Warn func(message string)
}

func (e *Environment) isRunning(ctx context.Context, id string) bool {
	return len(e.Health.CollectStatuses(ctx, []string{id})) > 0
}

// ReconcilerOptions are what only the Reconciler needs.
type ReconcilerOptions struct {
	GetProgress        func(followerID string) replication.Progress
	TransferLeadership func(ctx context.Context) error
	// GetCommandFormat returns the format that a new member must support.
	GetCommandFormat func() int
	IsDraining       func() bool
	// RecordChange adds a committed change of the membership to the audit log.
	RecordChange func(ctx context.Context, member raft.Server, isAdded bool)
}

// Reconciler makes the Raft configuration, on the leader, match the nodes that gossip
// finds. It is safe for concurrent use.
type Reconciler struct {
	*Environment
	options ReconcilerOptions
	wake    wait.Signal
	// changeMutex is held across each change of the configuration.
	changeMutex sync.Mutex
}

// NewReconciler returns a Reconciler, and lets followers forward RemoveMember to this node.
func NewReconciler(environment *Environment, options ReconcilerOptions, router *rpc.Router) *Reconciler {
	r := &Reconciler{Environment: environment, options: options, wake: wait.NewSignal()}
	r.Group.RegisterCommand(router, r.getRemoveCommand())
	return r
}

// Wake starts the next pass now.
func (r *Reconciler) Wake() { r.wake.Notify() }

// Run reconciles periodically until the node stops.
func (r *Reconciler) Run() {
	idleInterval := r.Group.Timeouts.RPC / 2
	interval := idleInterval
	for wait.Sleep(r.Group.Context, interval, r.wake) {
		interval = idleInterval
		leadership := r.Group.GetLeadership()
		if leadership.IsLocal && !r.options.IsDraining() && r.reconcileMembership(leadership) {
			interval = busyInterval
		}
	}
}

// reconcileMembership makes one pass, and reports whether a change is in progress.
func (r *Reconciler) reconcileMembership(leadership *consensus.Leadership) (isBusy bool) {
	r.changeMutex.Lock()
	defer r.changeMutex.Unlock()
	ctx, cancel := context.WithTimeout(leadership.Context, 2*r.Group.Timeouts.Request)
	defer cancel()
	local := r.Identity.GetLocalInfo()
	for _, info := range r.Gossip.ListPeers() {
		if r.Group.IsMember(info.ID) || local.InOtherCluster(info) {
			continue
		}
		var err error
		if info.Joined {
			err = r.notifyIfRemoved(ctx, info.ID)
		} else {
			err = r.addLearner(ctx, leadership, info)
		}
		if errors.Is(err, errRetrySoon) {
			isBusy = true
		} else if err != nil && ctx.Err() == nil && !errors.Is(err, peer.ErrNotRunning) {
			r.Warn(fmt.Sprintf("cannot update the membership of node %s: %v", info.Name, err))
		}
	}
	for _, member := range r.Group.ListMembers() {
		if member.Suffrage == raft.Voter {
			r.updateName(ctx, member)
		} else if r.promoteIfCaughtUp(ctx, member) {
			isBusy = true
		}
	}
	return isBusy
}

// promoteIfCaughtUp reports whether the learner is new or responding. A voter that
// lags would stall commits until it caught up.
func (r *Reconciler) promoteIfCaughtUp(ctx context.Context, learner raft.Server) (isActive bool) {
	progress := r.options.GetProgress(string(learner.ID))
	isResponding := progress.Silence < r.Group.Timeouts.Failure
	if isResponding && progress.MatchIndex > 0 && progress.MatchIndex+maxPromotionLag >= r.Group.CommitIndex() {
		r.addVoter(ctx, learner.ID, string(learner.Address))
	}
	return isResponding || progress.Silence == wait.Forever
}

// updateName records the new name of a voter that was restarted with one.
func (r *Reconciler) updateName(ctx context.Context, voter raft.Server) {
	info, found := r.Registry.Find(string(voter.ID))
	if string(voter.ID) == r.Group.LocalID {
		info, found = r.Identity.GetLocalInfo(), true
	}
	if !found || info.Name == string(voter.Address) {
		return
	}
	if _, err := r.Group.FindMemberByName(info.Name); err == nil {
		r.Warn(fmt.Sprintf("member %s now calls itself %s, which is another member's name; give it another --name", voter.Address, info.Name))
		return
	}
	r.addVoter(ctx, voter.ID, info.Name)
}

// addVoter ignores a failure, which the next pass retries.
func (r *Reconciler) addVoter(ctx context.Context, id raft.ServerID, name string) {
	if wait.ForFuture(ctx, r.Group.AddVoter(id, raft.ServerAddress(name), 0, 0)) == nil {
		r.Logger.Info("member has a vote", "member", name)
	}
}

// addLearner adds a new node. If a member of the same name is no longer running,
// the new node is that one with a wiped disk, and replaces it.
func (r *Reconciler) addLearner(ctx context.Context, leadership *consensus.Leadership, info peer.NodeInfo) error {
	timeouts := r.Group.Timeouts
	if format := r.options.GetCommandFormat(); info.Format < format {
		return r.rejectNode(ctx, info.ID, fmt.Errorf("the cluster uses format %d, and this build knows only %d; upgrade this node", format, info.Format))
	}
	replaced, err := r.Group.FindMemberByName(info.Name)
	isReplacement := err == nil
	if isReplacement {
		if r.isRunning(ctx, string(replaced.ID)) {
			return r.rejectNode(ctx, info.ID, newNameTakenError(info.Name))
		}
		if min(time.Since(leadership.StartedAt), r.options.GetProgress(string(replaced.ID)).Silence) < timeouts.Raft {
			return errRetrySoon
		}
	}
	if _, err := inviteNodeRPC.Call(ctx, r.Peers, info.ID, rpc.Empty{}, timeouts.RPC/2); err != nil {
		return err
	}
	if isReplacement {
		if err := r.removeFollower(ctx, replaced); err != nil {
			return err
		}
	}
	if err := wait.ForFuture(ctx, r.Group.AddNonvoter(raft.ServerID(info.ID), raft.ServerAddress(info.Name), 0, 0)); err != nil {
		return err
	}
	r.Logger.Info("added a learner", "member", info.Name, "id", info.ID)
	r.options.RecordChange(ctx, raft.Server{ID: raft.ServerID(info.ID), Address: raft.ServerAddress(info.Name)}, true)
	return nil
}

func newNameTakenError(name string) error {
	return nodeerror.NewRefusedError(catalog.NodeNameTaken(name))
}

// rejectNode stops a new node, and returns reason unless the node is unreachable.
func (r *Reconciler) rejectNode(ctx context.Context, id string, reason error) error {
	_, err := rejectNodeRPC.Call(ctx, r.Peers, id, reason.Error(), r.Group.Timeouts.RPC/2)
	if errors.Is(err, peer.ErrNotSent) {
		return err
	}
	return reason
}

// notifyIfRemoved notifies a former member. The barrier proves that this node
// is still the leader, and so that its configuration is not stale.
func (r *Reconciler) notifyIfRemoved(ctx context.Context, id string) error {
	if !r.isRunning(ctx, id) {
		return nil
	}
	if err := wait.ForFuture(ctx, r.Group.Barrier(0)); err != nil {
		return err
	}
	if !r.Group.IsMember(id) {
		r.notifyRemoval(ctx, id)
	}
	return nil
}

// notifyRemoval ignores a failure: the node is notified again whenever gossip finds it.
func (r *Reconciler) notifyRemoval(ctx context.Context, id string) {
	_, _ = notifyRemovalRPC.Call(ctx, r.Peers, id, rpc.Empty{}, r.Group.Timeouts.RPC/2)
}

func (r *Reconciler) getRemoveCommand() consensus.MemberCommand {
	return consensus.MemberCommand{Method: rpc.Method[string, rpc.Empty](rpc.KindRemoveMember), Execute: r.removeOnLeader}
}

// RemoveMember removes the named member, running or not, unless the others would
// lack a quorum. Any member may call it.
func (r *Reconciler) RemoveMember(ctx context.Context, name string) error {
	local := r.Identity.GetLocalInfo()
	isLocal := name == local.Name || name == local.ID
	err := r.Group.ExecuteOnLeader(ctx, r.Peers, r.getRemoveCommand(), name)
	if isLocal && r.Identity.IsRemoved() {
		return nil // this node may have stopped before the response arrived
	}
	if err != nil || isLocal {
		return err
	}
	ctx, cancel := r.Group.WithTimeout(ctx, r.Group.Timeouts.RPC)
	defer cancel()
	wait.Until(ctx, func() bool { // so that this node's status shows the removal
		_, err := r.Group.FindMemberByName(name)
		return err != nil
	})
	return nil
}

func (r *Reconciler) removeOnLeader(ctx context.Context, name string) error {
	ctx, cancel := r.Group.WithTimeout(ctx, r.Group.Timeouts.Request)
	defer cancel()
	r.changeMutex.Lock()
	defer r.changeMutex.Unlock()
	if !r.Group.GetLeadership().IsLocal {
		return nodeerror.ErrNotLeader
	}
	member, err := r.Group.FindMemberByName(name)
	if err != nil {
		return err
	}
	if string(member.ID) != r.Group.LocalID {
		return r.removeFollower(ctx, member)
	}
	// The leader transfers its leadership, and the retry goes to the new leader.
	if err := r.checkQuorumWithout(ctx, member); err != nil {
		return err
	}
	if err := r.options.TransferLeadership(ctx); err != nil {
		return err
	}
	return nodeerror.ErrNotLeader
}

func (r *Reconciler) removeFollower(ctx context.Context, member raft.Server) error {
	if err := r.checkQuorumWithout(ctx, member); err != nil {
		return err
	}
	err := wait.ForFuture(ctx, r.Group.RemoveServer(member.ID, 0, 0))
	if errors.Is(err, raft.ErrNotLeader) {
		return nodeerror.ErrNotLeader
	}
	if err != nil {
		return err
	}
	r.Logger.Info("removed a member", "member", member.Address, "id", member.ID)
	r.options.RecordChange(ctx, member, false)
	r.notifyRemoval(ctx, string(member.ID))
	return nil
}

func (r *Reconciler) checkQuorumWithout(ctx context.Context, member raft.Server) error {
	remainingIDs := slices.DeleteFunc(r.Group.ListVoterIDs(), func(id string) bool { return id == string(member.ID) })
	if len(remainingIDs) == 0 {
		return nodeerror.NewRefusedError(catalog.OnlyVotingMember(string(member.Address)))
	}
	liveCount := 0
	for _, status := range r.Health.CollectStatuses(ctx, remainingIDs) {
		if !status.IsDraining {
			liveCount++
		}
	}
	if liveCount <= len(remainingIDs)/2 {
		return nodeerror.NewRefusedError(catalog.RemovalWouldLoseQuorum(string(member.Address), liveCount, len(remainingIDs)))
	}
	return nil
}
