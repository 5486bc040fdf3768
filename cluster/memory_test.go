package cluster

import (
	"errors"
	"os"
	"sync/atomic"
	"testing"
	"time"
)

func TestNodeInMemoryUsesNoPortOrFileAndFollowsItsClock(t *testing.T) {
	t.Chdir(t.TempDir())
	var unixSeconds atomic.Int64
	unixSeconds.Store(1e9)
	n := newTestNode(t, "n1", withSecrets(), withLogStore(""), func(c *Config) {
		c.InMemory, c.DataDir = true, ""
		c.Now = func() time.Time { return time.Unix(unixSeconds.Load(), 0) }
	})
	n.start().waitUntilReady()
	defineSequence(t, n)
	n.assertNextValues(1, 3)
	unixSeconds.Store(2e9)
	if actual := n.Now().Unix(); actual != 2e9 {
		t.Errorf("Now = %d, expected the time of Config.Now", actual)
	}
	if err := n.JoinNode(t.Context(), "127.0.0.1:1"); !errors.Is(err, ErrRefused) {
		t.Errorf("Join returned %v", err)
	}
	requireNoError(t, n.Shutdown(newTestContext(t)))
	if entries, _ := os.ReadDir("."); len(entries) > 0 || n.GetRaftAddr() != "" || n.GetGossipAddr() != "" {
		t.Errorf("files = %v, addresses = %q and %q", entries, n.GetRaftAddr(), n.GetGossipAddr())
	}
}
