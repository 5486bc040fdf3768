package cluster

import (
	"context"
	"testing"
)

func TestReadAppendsNothingToTheLog(t *testing.T) {
	nodes := startCluster(t, 3)
	leader, followers := waitForLeader(t, nodes)
	lastIndex := leader.group.LastIndex()
	const writeCount = 20
	for index := range writeCount {
		follower := followers[index%2]
		_, writtenIndex, err := follower.SubmitCommand(newTestContext(t), reserveOne)
		requireNoError(t, err)
		requireNoError(t, follower.WaitUntilApplied(newTestContext(t), writtenIndex))
		for _, n := range nodes {
			requireNoError(t, n.WaitForReadIndex(newTestContext(t)))
		}
	}
	// A housekeeping tick may add an entry.
	if count := leader.group.LastIndex() - lastIndex; count > writeCount+2 {
		t.Errorf("%d writes and %d reads appended %d entries", writeCount, 4*writeCount, count)
	}
}

func TestLeaderWithoutAMajorityServesNoRead(t *testing.T) {
	t.Parallel()
	leader, _ := waitForLeader(t, startCluster(t, 3))
	leader.link.cut.Store(true)
	defer leader.link.cut.Store(false)
	ctx, cancel := context.WithCancel(t.Context())
	defer context.AfterFunc(leader.group.GetLeadership().Context, cancel)()
	if leader.WaitForReadIndex(ctx) == nil {
		t.Error("the partitioned leader served a read")
	}
}
