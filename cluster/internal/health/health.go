// Package health collects the status of other nodes, on request and periodically.
package health

import (
	"context"
	"errors"
	"log/slog"
	"slices"
	"sync/atomic"
	"time"

	"example.com/numero/cluster/internal/consensus"
	"example.com/numero/cluster/internal/peer"
	"example.com/numero/cluster/internal/rpc"
	"example.com/numero/cluster/internal/wait"
)

// GetStatusRPC returns the status of the node that receives it.
const GetStatusRPC = rpc.Method[rpc.Empty, NodeStatus](rpc.KindGetStatus)

// NodeStatus is a node's description of itself at one instant.
type NodeStatus struct {
	Info peer.NodeInfo `json:"card"`
	// Now is its wall clock.
	Now             time.Time `json:"now"`
	LastIndex       uint64    `json:"last_index"`
	HasLeader       bool      `json:"has_leader"`
	IsLagging       bool      `json:"behind"`
	IsReady         bool      `json:"ready"`
	IsDraining      bool      `json:"draining"`
	IsBootstrapping bool      `json:"initiating"`
	HasDiverged     bool      `json:"diverged,omitzero"`
	LastBackup      time.Time `json:"last_backup"`
	// Archive is nil if the node has none.
	Archive *ArchiveStatus `json:"archive,omitempty"`

	// ClockOffset is how far its wall clock is ahead of the collecting node's.
	ClockOffset time.Duration `json:"-"`
	// sampledAt estimates when Now was read, on the collecting node's monotonic clock.
	sampledAt time.Time
}

// EstimateWallTime returns what the wall clock of a remote node shows now. A jump of the
// local wall clock since the collection does not affect it.
func (s NodeStatus) EstimateWallTime() time.Time { return s.Now.Add(time.Since(s.sampledAt)) }

// ArchiveStatus describes a node's archive.
type ArchiveStatus struct {
	// IsChecked is set once the node has compared the archive with the cluster since it started.
	IsChecked bool  `json:"checked"`
	LagMillis int64 `json:"lag_ms"`
}

// Statuses holds the statuses of the nodes that responded, by id.
type Statuses map[string]NodeStatus

// GetMedianClockOffset returns how far the median wall clock is ahead of the collecting node's.
func (s Statuses) GetMedianClockOffset() time.Duration {
	if len(s) == 0 {
		return 0
	}
	offsets := make([]time.Duration, 0, len(s))
	for _, status := range s {
		offsets = append(offsets, status.ClockOffset)
	}
	slices.Sort(offsets)
	return offsets[(len(offsets)-1)/2]/2 + offsets[len(offsets)/2]/2
}

// Collector is the part of a Monitor that other components use.
type Collector interface {
	CollectStatuses(ctx context.Context, ids []string) Statuses
}

// Options configure a Monitor.
type Options struct {
	Group          *consensus.Group
	Peers          rpc.Caller
	Registry       *peer.NodeRegistry
	GetLocalStatus func() NodeStatus
	// Now reads the wall clock.
	Now    func() time.Time
	Logger *slog.Logger
	// Warn logs a persistent problem at a limited rate.
	Warn func(message string)
}

// Monitor polls the members. That also keeps a connection to each open, which
// saves an election the handshakes. It is safe for concurrent use.
type Monitor struct {
	options      Options
	wake         wait.Signal
	lastStatuses atomic.Pointer[Statuses]
}

// NewMonitor returns a Monitor, and registers the handler of GetStatusRPC.
func NewMonitor(options Options, router *rpc.Router) *Monitor {
	m := &Monitor{options: options, wake: wait.NewSignal()}
	m.lastStatuses.Store(&Statuses{})
	GetStatusRPC.Register(router, func(*peer.NodeInfo, rpc.Empty) (NodeStatus, error) { return options.GetLocalStatus(), nil })
	return m
}

// CollectStatuses queries nodes concurrently. It blocks for up to half the RPC timeout.
func (m *Monitor) CollectStatuses(ctx context.Context, ids []string) Statuses {
	return wait.CallAll(ids, func(id string) (NodeStatus, error) { return m.getStatus(ctx, id) })
}

func (m *Monitor) getStatus(ctx context.Context, id string) (NodeStatus, error) {
	if id == m.options.Group.LocalID {
		return m.options.GetLocalStatus(), nil
	}
	sentAt := time.Now()
	status, err := GetStatusRPC.Call(ctx, m.options.Peers, id, rpc.Empty{}, m.options.Group.Timeouts.RPC/2)
	if errors.Is(err, peer.ErrWrongSecret) {
		m.options.Warn(err.Error())
	}
	if err != nil {
		return NodeStatus{}, err
	}
	m.options.Registry.Update(status.Info)
	status.sampledAt = sentAt.Add(time.Since(sentAt) / 2)
	status.ClockOffset = status.EstimateWallTime().Sub(m.options.Now())
	return status, nil
}

// GetLastStatuses returns the result of the last periodic poll, which the caller must not modify.
func (m *Monitor) GetLastStatuses() Statuses { return *m.lastStatuses.Load() }

// Wake starts the next poll now.
func (m *Monitor) Wake() { m.wake.Notify() }

// Run polls until the node stops, and calls onPoll with each result.
func (m *Monitor) Run(onPoll func(Statuses)) {
	group := m.options.Group
	var loggedLeadership *consensus.Leadership
	for {
		leadership := group.GetLeadership()
		if leader, found := group.FindMember(leadership.LeaderID); found && leadership != loggedLeadership {
			loggedLeadership = leadership
			m.options.Logger.Info("leader elected", "leader", leader.Address, "term", group.CurrentTerm())
		}
		statuses := m.CollectStatuses(group.Context, group.ListMemberIDs())
		if group.Context.Err() != nil {
			return
		}
		previous := *m.lastStatuses.Swap(&statuses)
		if leadership.IsLocal {
			m.logUnreachableMembers(previous, statuses)
		}
		onPoll(statuses)
		wait.Sleep(group.Context, group.Timeouts.RPC/2, m.wake)
	}
}

func (m *Monitor) logUnreachableMembers(previous, current Statuses) {
	for id, last := range previous {
		if _, isReachable := current[id]; !isReachable && !last.IsDraining && m.options.Group.IsMember(id) {
			m.options.Logger.Warn("member does not answer", "member", last.Info.Name, "addr", last.Info.RaftAddr)
		}
	}
}
