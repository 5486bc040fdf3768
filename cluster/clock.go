package cluster

import (
	"time"

	"example.com/numero/cluster/internal/clock"
	"example.com/numero/cluster/internal/health"
)

// Now returns the time by which this node dates numbers. It ignores a jump of Config.Now
// until a majority of the voters agrees with it or, on a lone node, until it has lasted a minute.
func (n *Node) Now() time.Time {
	if n.config.InMemory {
		return n.config.Now()
	}
	return n.clock.Now()
}

// checkClocks runs after each poll of the members.
func checkClocks(n *Node, statuses health.Statuses) {
	if n.config.InMemory {
		return
	}
	voterIDs := n.group.ListVoterIDs()
	var peerTimes []time.Time
	for _, id := range voterIDs {
		if status, isReachable := statuses[id]; isReachable && id != n.group.LocalID {
			peerTimes = append(peerTimes, status.EstimateWallTime())
		}
	}
	jump, isAdopted := n.clock.Update(peerTimes, len(voterIDs))
	if isAdopted {
		n.config.Logger.Warn("adopted a jump of the wall clock", "jump", jump.Round(time.Second))
	} else if jump != 0 {
		n.warn("the wall clock has jumped; this node ignores the jump until a majority agrees or, alone, for a minute")
	}
	if n.IsLeader() {
		transferIfClockIsOutlier(n, statuses)
	}
}

func transferIfClockIsOutlier(n *Node, statuses health.Statuses) {
	medianOffset := statuses.GetMedianClockOffset()
	if medianOffset.Abs() <= clock.Tolerance {
		return
	}
	n.warn("this leader's clock is far from the other members'; check their time synchronisation")
	if len(statuses) >= 3 { // of two clocks, either could be the wrong one
		err := n.transferrer.TransferLeadership(n.ctx, func(status health.NodeStatus) bool {
			return (status.ClockOffset - medianOffset).Abs() <= clock.Tolerance/2
		})
		n.config.Logger.Debug("leadership transfer for clock skew", "skew", -medianOffset, "error", err)
	}
}
