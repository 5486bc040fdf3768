//go:build linux

package system

import (
	"errors"
	"path/filepath"
	"testing"
	"time"

	"golang.org/x/sys/unix"
)

func TestSyncWatchCountsAndDelaysBothKindsOfSync(t *testing.T) {
	dir := t.TempDir()
	c := &Cluster{WatchSyncs: true, clusterDir: dir}
	c.addNode(c.newProcess(0))
	node := c.Nodes[0]
	node.Command = []string{"sh", "-c", `dd if=/dev/null of="$0" conv=fsync && dd if=/dev/null of="$0" conv=fdatasync`, filepath.Join(dir, "file")}
	const delay = 100 * time.Millisecond
	node.Syncs.SetDelay(delay)
	start := time.Now()
	if err := node.Start(); errors.Is(err, unix.EINVAL) || errors.Is(err, unix.ENOSYS) {
		t.Skip(err)
	} else if err != nil {
		t.Fatal(err)
	}
	err := node.Wait(t.Context())
	if elapsed := time.Since(start); err != nil || node.Syncs.Count() != 2 || elapsed < 2*delay {
		t.Errorf("got %d syncs in %v and %v, expected 2 in %v or more; dd's log:\n%s", node.Syncs.Count(), elapsed, err, 2*delay, node.ReadLog())
	}
}
