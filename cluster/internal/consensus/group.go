// Package consensus wraps a node's hashicorp/raft instance. It tracks who the
// leader is, and answers queries about the configuration.
package consensus

import (
	"context"
	"errors"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/hashicorp/raft"

	"example.com/numero/cluster/internal/nodeerror"
	"example.com/numero/cluster/internal/peer"
	"example.com/numero/cluster/internal/rpc"
	"example.com/numero/cluster/internal/wait"
	"example.com/numero/internal/catalog"
)

// Leadership is a period during which this node's view of the leader does not change.
type Leadership struct {
	// LeaderID is empty if no leader is known.
	LeaderID string
	// IsLocal is set if this node is the leader.
	IsLocal   bool
	StartedAt time.Time
	// Context ends with the period.
	Context context.Context
	cancel  context.CancelFunc
}

// Group is this node's handle on its Raft group. It is safe for concurrent use.
// Until Start returns, only GetLeadership and the fields other than Raft may be used.
type Group struct {
	*raft.Raft
	LocalID  string
	Timeouts Timeouts
	// Context ends when the node stops.
	Context context.Context

	leadership  atomic.Pointer[Leadership]
	changeMutex sync.Mutex // orders changes of leadership
	onNewLeader func()
}

// NewGroup returns a Group that has no leader. onNewLeader runs on Raft's main
// goroutine whenever a leader becomes known, and must not block.
func NewGroup(ctx context.Context, localID string, timeouts Timeouts, onNewLeader func()) *Group {
	g := &Group{LocalID: localID, Timeouts: timeouts, Context: ctx, onNewLeader: onNewLeader}
	g.leadership.Store(g.newLeadership(""))
	return g
}

// Start adopts a running Raft instance.
func (g *Group) Start(instance *raft.Raft) {
	g.Raft = instance
	// The filter runs synchronously inside Raft, so no change is queued or dropped.
	instance.RegisterObserver(raft.NewObserver(nil, false, func(observation *raft.Observation) bool {
		if _, isLeaderChange := observation.Data.(raft.LeaderObservation); isLeaderChange {
			g.updateLeadership()
		}
		return false
	}))
	g.updateLeadership()
}

func (g *Group) newLeadership(leaderID string) *Leadership {
	leadership := &Leadership{LeaderID: leaderID, IsLocal: leaderID == g.LocalID, StartedAt: time.Now()}
	leadership.Context, leadership.cancel = context.WithCancel(g.Context)
	return leadership
}

func (g *Group) updateLeadership() {
	g.changeMutex.Lock()
	defer g.changeMutex.Unlock()
	_, leaderID := g.LeaderWithID()
	previous := g.leadership.Load()
	if string(leaderID) == previous.LeaderID {
		return
	}
	g.leadership.Store(g.newLeadership(string(leaderID)))
	previous.cancel()
	if leaderID != "" {
		g.onNewLeader()
	}
}

// GetLeadership returns the current period. Nothing may rely on it for safety.
func (g *Group) GetLeadership() *Leadership { return g.leadership.Load() }

// WithTimeout returns a child of ctx that also ends after timeout, and when the node stops.
func (g *Group) WithTimeout(ctx context.Context, timeout time.Duration) (context.Context, context.CancelFunc) {
	return wait.WithTimeout(ctx, g.Context, timeout)
}

// GetStoppedError returns the error for a request to a node that has stopped.
func (g *Group) GetStoppedError() error {
	if cause := context.Cause(g.Context); errors.Is(cause, nodeerror.ErrRemoved) {
		return cause
	}
	return nodeerror.ErrStopping
}

// ListMembers returns the latest configuration, which the caller must not modify.
// A server's Address holds its name.
func (g *Group) ListMembers() []raft.Server { return g.GetConfiguration().Configuration().Servers }

// FindMember looks a member up by id.
func (g *Group) FindMember(id string) (member raft.Server, found bool) {
	for _, member := range g.ListMembers() {
		if string(member.ID) == id {
			return member, true
		}
	}
	return raft.Server{}, false
}

// IsMember reports whether the node with the given id is a voter or a learner.
func (g *Group) IsMember(id string) bool {
	_, found := g.FindMember(id)
	return found
}

// IsVoter reports whether the node with the given id has a vote.
func (g *Group) IsVoter(id string) bool {
	member, found := g.FindMember(id)
	return found && member.Suffrage == raft.Voter
}

// ListMemberIDs returns the ids of the voters and learners in a new slice.
func (g *Group) ListMemberIDs() (ids []string) {
	for _, member := range g.ListMembers() {
		ids = append(ids, string(member.ID))
	}
	return ids
}

// ListVoterIDs returns the ids of the voters in a new slice.
func (g *Group) ListVoterIDs() (ids []string) {
	for _, member := range g.ListMembers() {
		if member.Suffrage == raft.Voter {
			ids = append(ids, string(member.ID))
		}
	}
	return ids
}

// FindMemberByName looks a member up by name or id. Its error matches ErrUnknownMember.
func (g *Group) FindMemberByName(name string) (raft.Server, error) {
	var names []string
	for _, member := range g.ListMembers() {
		if string(member.Address) == name || string(member.ID) == name {
			return member, nil
		}
		names = append(names, string(member.Address))
	}
	slices.Sort(names)
	return raft.Server{}, nodeerror.New(catalog.UnknownMember(name, strings.Join(names, ", ")), nodeerror.ErrUnknownMember)
}

// MemberCommand is an operator's request that names a member and that only the leader can execute.
type MemberCommand struct {
	Method rpc.Method[string, rpc.Empty]
	// Execute returns ErrNotLeader if it did nothing because this node is not the leader.
	Execute func(ctx context.Context, name string) error
}

// RegisterCommand lets followers forward command to this node.
func (g *Group) RegisterCommand(router *rpc.Router, command MemberCommand) {
	command.Method.Register(router, func(_ *peer.NodeInfo, name string) (rpc.Empty, error) {
		return rpc.Empty{}, command.Execute(g.Context, name)
	})
}

// ExecuteOnLeader executes command here or forwards it, and retries it after a change of leader.
func (g *Group) ExecuteOnLeader(ctx context.Context, caller rpc.Caller, command MemberCommand, name string) error {
	deadline := time.Now().Add(g.Timeouts.Request)
	for time.Now().Before(deadline) {
		leadership := g.GetLeadership()
		err := nodeerror.ErrNotLeader
		if leadership.IsLocal {
			err = command.Execute(ctx, name)
		} else if leadership.LeaderID != "" {
			_, err = command.Method.Call(ctx, caller, leadership.LeaderID, name, 2*g.Timeouts.Request)
		}
		switch {
		case err == nil, errors.Is(err, nodeerror.ErrRefused), errors.Is(err, nodeerror.ErrUnknownMember):
			return err
		case !errors.Is(err, nodeerror.ErrNotLeader) && !errors.Is(err, peer.ErrNotSent):
			return nodeerror.New(catalog.ClusterChangeOutcomeUnknown(err.Error()), nodeerror.ErrOutcomeUnknown)
		case !wait.Sleep(ctx, g.Timeouts.Failure/8, leadership.Context.Done()):
			return ctx.Err()
		case g.Context.Err() != nil:
			return g.GetStoppedError()
		}
	}
	return nodeerror.ErrNoLeader
}
