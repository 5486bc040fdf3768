package cluster

import (
	"cmp"
	"context"
	"slices"
	"time"

	"github.com/hashicorp/raft"

	"example.com/numero/cluster/internal/health"
)

// Role is a member's role in the cluster.
type Role string

// The roles. A learner receives entries but has no vote until it has caught up.
const (
	RoleLeader   Role = "leader"
	RoleFollower Role = "follower"
	RoleLearner  Role = "learner"
)

// Status is the cluster as one node sees it.
type Status struct {
	// ID is empty if the node is in no cluster.
	ID string
	// Node and Leader are names.
	Node, Leader string
	Term         uint64
	// Members is ordered by name.
	Members []Member
	// LastBackup is the time of the newest backup that a running member has made.
	LastBackup time.Time
}

// Member is one node of a cluster.
type Member struct {
	Name, ID string
	Role     Role
	// Reachable means that it responded to this node.
	Reachable bool
	// Diverged means that it holds committed entries which the other members lost, and has stopped serving.
	Diverged bool
	// Healthy means that it is reachable, has a leader and is caught up.
	Healthy                    bool
	URL, Raft, Gossip, Version string
	// Lag is how many log entries it is behind the leader, as far as is known.
	Lag uint64
	// ClockSkew is how far its clock is ahead of the median of the members'.
	ClockSkew time.Duration
	// ArchiveLag is the age of the oldest entry that its archive lacks. It is nil if it has no archive or is unreachable.
	ArchiveLag *time.Duration
}

// GetStatus queries every member, and needs no leader. It waits for one that does not
// respond for at most one and a half times Config.FailureTimeout.
func (n *Node) GetStatus(ctx context.Context) Status {
	ctx, cancel := context.WithTimeout(ctx, n.group.Timeouts.Failure*3/2)
	defer cancel()
	return n.buildStatus(n.monitor.CollectStatuses(ctx, n.group.ListMemberIDs()))
}

func (n *Node) buildStatus(statuses health.Statuses) Status {
	leadership, medianOffset := n.group.GetLeadership(), statuses.GetMedianClockOffset()
	status := Status{ID: n.identity.GetClusterID(), Node: n.GetName(), Term: n.group.CurrentTerm()}
	leaderIndex := statuses[leadership.LeaderID].LastIndex
	for _, server := range n.group.ListMembers() {
		id := string(server.ID)
		reported, isReachable := statuses[id]
		member := Member{Name: string(server.Address), ID: id, Role: RoleFollower, Reachable: isReachable, Diverged: reported.HasDiverged}
		member.Healthy = reported.HasLeader && !reported.IsLagging && !reported.HasDiverged
		switch {
		case id == leadership.LeaderID:
			member.Role = RoleLeader
			status.Leader = member.Name
		case server.Suffrage != raft.Voter:
			member.Role = RoleLearner
		}
		if isReachable {
			member.ClockSkew = reported.ClockOffset - medianOffset
		} else {
			reported.Info, _ = n.registry.Find(id)
			reported.LastIndex = n.replication.GetProgress(id).MatchIndex
		}
		if isReachable || leadership.IsLocal {
			member.Lag = leaderIndex - min(leaderIndex, reported.LastIndex)
		}
		member.URL, member.Raft, member.Gossip, member.Version = reported.Info.URL, reported.Info.RaftAddr, reported.Info.GossipAddr, reported.Info.Version
		if reported.Archive != nil {
			member.ArchiveLag = new(time.Duration(reported.Archive.LagMillis) * time.Millisecond)
		}
		if reported.LastBackup.After(status.LastBackup) {
			status.LastBackup = reported.LastBackup
		}
		status.Members = append(status.Members, member)
	}
	slices.SortFunc(status.Members, func(a, b Member) int { return cmp.Compare(a.Name, b.Name) })
	return status
}

func (n *Node) getLocalStatus() health.NodeStatus {
	isBootstrapping := n.bootstrapper.IsBootstrapping() // must be read before the cluster id
	status := health.NodeStatus{
		Info: n.identity.GetLocalInfo(), Now: n.config.Now(), LastIndex: n.group.LastIndex(),
		HasLeader: n.group.GetLeadership().LeaderID != "", IsLagging: n.getReplicationLag() > maxReadyLag,
		IsReady: n.CheckReady() == nil, IsDraining: n.isDraining.Load(), IsBootstrapping: isBootstrapping, HasDiverged: n.rollbackGuard.HasDiverged(),
	}
	status.Archive, status.LastBackup = n.archive.getStatus()
	if last := n.lastBackup.Load(); last != nil && last.After(status.LastBackup) {
		status.LastBackup = *last
	}
	return status
}
