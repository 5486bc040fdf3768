package cluster

import (
	"time"

	"example.com/numero/cluster/internal/wait"
	"example.com/numero/fsm"
)

const tickInterval = time.Second

// HasDueWork reports whether a tick would expire, delete or advance anything.
func (n *Node) HasDueWork() bool { return n.replica.HasDueWork() }

// runHousekeeping first confirms that the node has caught up. Then, on the leader,
// it drives expiry, retention, jobs and the format upgrade and its migration, one bounded step at a time.
func runHousekeeping(n *Node) {
	for {
		leadership := n.group.GetLeadership()
		if leadership.LeaderID != "" && n.commitBarrier(n.ctx) == nil {
			break
		}
		if !wait.Sleep(n.ctx, n.group.Timeouts.Failure, leadership.Context.Done()) {
			return
		}
	}
	n.hasCaughtUp.Store(true)
	for wait.Sleep(n.ctx, tickInterval, nil) {
		for n.IsLeader() {
			command := planHousekeepingCommand(n)
			if command == nil {
				break
			}
			if _, _, err := n.batcher.Submit(n.ctx, command); err != nil {
				break
			}
		}
	}
}

// planHousekeepingCommand returns a tick or a migration step, or nil if none is due.
func planHousekeepingCommand(n *Node) []byte {
	if isTickDue(n) {
		return fsm.EncodeTick()
	}
	command, _ := n.machine.PlanMigrationStep() // a storage error also fails Apply, which reports it
	return command
}

func isTickDue(n *Node) bool {
	isUpgradeDue := n.selectEntryFormat() > n.machine.GetFormat()
	// While Raft rejects entries, a tick shows the watchdog when it accepts them again.
	return n.HasDueWork() || isUpgradeDue || n.proposer.GetBlockedSince() != nil
}
