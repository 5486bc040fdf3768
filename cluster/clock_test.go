package cluster

import (
	"sync/atomic"
	"testing"
	"time"
)

func TestEntriesFollowAClockJumpOnlyOnceAMajorityAgrees(t *testing.T) {
	t.Parallel()
	const tenYears = 10 * 365 * 24 * time.Hour
	wallErrors := map[string]*atomic.Int64{"n1": {}, "n2": {}}
	leader, followers := waitForLeader(t, startCluster(t, 2, func(c *Config) {
		wallError := wallErrors[c.Name]
		c.Now = func() time.Time { return time.Now().Add(time.Duration(wallError.Load())) }
	}))
	getStampError := func(value int64) time.Duration {
		leader.assertNextValues(value, value)
		view, err := leader.GetState().OpenView()
		requireNoError(t, err)
		defer view.Close()
		summary, err := view.GetSummary()
		requireNoError(t, err)
		return time.Until(summary.AsOf)
	}
	wallErrors[leader.GetName()].Store(int64(tenYears))
	waitUntil(t, "the leader has compared the clocks", func() bool { return leader.monitor.GetLastStatuses().GetMedianClockOffset().Abs() > time.Hour })
	if stampError := getStampError(1); stampError.Abs() > time.Minute || time.Until(leader.Now()).Abs() > time.Minute {
		t.Errorf("during the jump, an entry is off by %s and Now is %s", stampError, leader.Now())
	}
	wallErrors[followers[0].GetName()].Store(int64(tenYears))
	waitUntil(t, "the leader adopts the jump", func() bool { return time.Until(leader.Now()) > time.Hour })
	if stampError := getStampError(2); (stampError - tenYears).Abs() > time.Minute {
		t.Errorf("after both clocks jumped, an entry is off by %s, expected ten years", stampError)
	}
}
