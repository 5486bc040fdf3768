package cluster

import (
	"bytes"
	"crypto/rand"
	"io/fs"
	"os"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"example.com/numero/fsm"
)

// findText returns the files of the node's data directory that contain text.
func (n *testNode) findText(text string) (names []string) {
	files := os.DirFS(n.config.DataDir)
	_ = fs.WalkDir(files, ".", func(name string, _ fs.DirEntry, _ error) error {
		if content, _ := fs.ReadFile(files, name); bytes.Contains(content, []byte(text)) { // a file may be deleted meanwhile
			names = append(names, name)
		}
		return nil
	})
	return names
}

func TestErasedTextLeavesEveryDataDirectory(t *testing.T) {
	t.Parallel()
	var skipped atomic.Int64
	nodes := startCluster(t, 3, withEarlyCompaction, func(c *Config) {
		c.LogStore = map[string]string{"n1": LogBolt, "n2": LogPebble, "n3": LogPebble}[c.Name]
		c.Monotonic = func() time.Duration { return time.Since(processStart) + time.Duration(skipped.Load()) }
	})
	// Compression leaves random text unchanged, except where its ends continue a repeated run of bytes.
	erasedReference, keptReference := rand.Text(), rand.Text()
	erased, kept := erasedReference[6:20], keptReference[6:20]
	for _, reference := range []string{erasedReference, keptReference} {
		nodes[0].submitCommand(encodeCommand(&fsm.Reserve{Items: []fsm.ReserveItem{{Sequence: "orders", Count: 1, Reference: reference}}}))
	}
	nodes[0].waitForCompactionPast(nodes[0].group.LastIndex()) // into the state's files and the log's free space
	for _, n := range nodes {
		if len(n.findText(erased)) == 0 {
			t.Fatalf("the search does not find the text on %s before the erasure", n.GetName())
		}
	}
	stopped := nodes[2]
	stopped.kill()
	if result := nodes[0].submitCommand(encodeCommand(fsm.NewErase("orders", "", nil, erasedReference, ""))); result.Error != nil {
		t.Fatal(result.Error)
	}
	waitUntil(t, "the state publishes a purge index", func() bool {
		skipped.Add(int64(time.Second))
		return nodes[0].GetState().GetPurgeIndex() > 0
	})
	for _, n := range nodes {
		if n == stopped {
			n.start(withJoin(nodes[0]))
		}
		waitUntil(t, n.GetName()+" has purged", func() bool { return strings.Contains(n.logs.String(), "removed erased text") })
		waitUntil(t, n.GetName()+" has deleted its old files", func() bool { return len(n.findText(erased)) == 0 })
		if len(n.findText(kept)) == 0 {
			t.Errorf("%s lost text that was not erased", n.GetName())
		}
	}
	for index, n := range nodes {
		n.kill()
		n.start(withJoin(nodes[(index+1)%3])).waitUntilReady()
		n.assertNextValues(int64(3+index), int64(3+index))
	}
	replayed := nodes[0].submitCommand(encodeCommand(&fsm.Reserve{Items: []fsm.ReserveItem{{Sequence: "orders", Count: 1, Reference: keptReference}}}))
	if len(replayed.Allocations) != 1 || replayed.Allocations[0].First != 2 {
		t.Errorf("the kept reference replays %+v, expected value 2", replayed)
	}
	assertEqualStates(t, nodes[0], 3)
}
