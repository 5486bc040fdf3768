package cluster

import (
	"errors"
	"fmt"
	"time"

	"example.com/numero/cluster/internal/consensus"
	"example.com/numero/cluster/internal/nodeerror"
	"example.com/numero/cluster/internal/wait"
)

// applyTimeoutFactor times Timeouts.DiskStall is how long one entry may take to apply.
// Pebble may stall writes for a while on a disk that is merely slow.
const applyTimeoutFactor = 6

// stallCounter counts the consecutive checks that saw the same operation in progress.
// It counts checks, not time, so that a pause of the whole process is not a stall.
type stallCounter[Operation comparable] struct {
	operation  Operation
	checkCount int
}

// countCheck takes the operation in progress, or the zero value for none.
func (c *stallCounter[Operation]) countCheck(operation Operation) int {
	var idle Operation
	if operation == idle || operation != c.operation {
		c.operation, c.checkCount = operation, 0
	} else {
		c.checkCount++
	}
	return c.checkCount
}

// watchdog stops a node that is blocked where Raft would not notice.
type watchdog struct {
	timeouts           consensus.Timeouts
	failures           nodeerror.Handler
	logWrite, transfer stallCounter[*time.Time]
	apply              stallCounter[uint64]
}

func (w *watchdog) getInterval() time.Duration {
	return min(w.timeouts.Failure/2, 200*time.Millisecond)
}

// checkProgress must be called at getInterval. Each argument identifies an operation in progress, or is zero.
func (w *watchdog) checkProgress(logWriteStart, transferStart *time.Time, applyingIndex uint64) {
	maxChecks := int(w.timeouts.DiskStall / w.getInterval())
	if w.logWrite.countCheck(logWriteStart) > maxChecks {
		w.failures.ReportStorageFailure("a write to the log", fmt.Errorf("it has hung for %s", w.timeouts.DiskStall))
	}
	if w.apply.countCheck(applyingIndex) > applyTimeoutFactor*maxChecks {
		w.failures.ReportStorageFailure("a write to the state", fmt.Errorf("it has hung for %s", applyTimeoutFactor*w.timeouts.DiskStall))
	}
	if w.transfer.countCheck(transferStart) > maxChecks {
		w.failures.Stop(errors.New("a leadership transfer is stuck, and the leader can commit nothing; start this node again"))
	}
}

// runWatchdog also enforces the timeouts of queued commands and of verification views.
func runWatchdog(n *Node) {
	w := watchdog{timeouts: n.group.Timeouts, failures: n.failures}
	for wait.Sleep(n.ctx, w.getInterval(), nil) {
		n.batcher.ExpireBatches()
		n.replica.ExpireViews()
		w.checkProgress(n.log.GetWriteStartTime(), n.proposer.GetBlockedSince(), n.replica.GetApplyingIndex())
	}
}
