package cluster

import (
	"bytes"
	"flag"
	"fmt"
	"io/fs"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"syscall"
	"testing"

	"github.com/cockroachdb/pebble/v2/vfs"
	"github.com/cockroachdb/pebble/v2/vfs/errorfs"

	"example.com/numero/cluster/internal/datadir"
)

var effort = flag.Int("effort", 1, "multiplies the power cuts and flipped bits that are tried")

func TestLeaderWithAHungDiskIsReplacedAndThenStops(t *testing.T) {
	t.Parallel()
	leader, followers := waitForLeader(t, startCluster(t, 3))
	unblock := make(chan struct{})
	defer close(unblock)
	leader.disk.set(func() error { <-unblock; return nil })
	followers[0].assertNextValues(1, 3)
	assertErrorContains(t, leader.waitUntilStopped(), "hung", "disk")
}

func TestFullDiskStopsTheNodeWithoutAPanic(t *testing.T) {
	nodes := startCluster(t, 3)
	full := func() error { return syscall.ENOSPC }
	leader, followers := waitForLeader(t, nodes)
	leader.disk.set(full)
	followers[0].assertNextValues(1, 1)
	assertErrorContains(t, leader.waitUntilStopped(), syscall.ENOSPC.Error(), leader.config.DataDir)

	// Here the write that fails is that of a new term.
	_, followers = waitForLeader(t, followers)
	followers[0].disk.set(full)
	_ = followers[0].elector.StartCampaign()
	assertErrorContains(t, followers[0].waitUntilStopped(), syscall.ENOSPC.Error())
}

// Pebble reports such errors by other ways than returning them.
func TestFullDiskUnderPebbleStopsTheNode(t *testing.T) {
	t.Parallel()
	for _, part := range []string{datadir.PebbleLog, datadir.StateDir} {
		t.Run(part, func(t *testing.T) {
			t.Parallel()
			var full atomic.Bool
			n := newTestNode(t, "n1", withSecrets(), withLogStore(LogPebble), withEarlyCompaction)
			n.hooks.fileSystem = errorfs.Wrap(vfs.Default, errorfs.InjectorFunc(func(op errorfs.Op) error {
				if full.Load() && op.Kind == errorfs.OpFileWrite && strings.HasPrefix(op.Path, filepath.Join(n.config.DataDir, part)) {
					return syscall.ENOSPC
				}
				return nil
			}))
			n.start().waitUntilReady()
			defineSequence(t, n)
			full.Store(true)
			for err := error(nil); err == nil; {
				_, err = reserveValue(newTestContext(t), n.Node)
			}
			assertErrorContains(t, n.waitUntilStopped(), syscall.ENOSPC.Error(), "check the disk's space")
			full.Store(false) // Pebble would go on retrying
			<-n.stopped
			_ = n.closeStorage() // it may repeat the failure
		})
	}
}

// The node is alone, so that no peer can cover for it.
func TestFlippedBitGivesAStopOrTheRightNumber(t *testing.T) {
	forEachStore(t, func(t *testing.T, store option) {
		stops, files := 0, os.DirFS(createCrashedDirectory(t, store))
		requireNoError(t, fs.WalkDir(files, ".", func(name string, _ fs.DirEntry, err error) error {
			content, _ := fs.ReadFile(files, name) // nil for a directory
			used := len(bytes.TrimRight(content, "\x00"))
			for range min(used, 4**effort) {
				bit := rand.N(8 * used)
				t.Run(fmt.Sprint(name, " bit ", bit), func(t *testing.T) {
					copied := newTestNode(t, "n1", withLogStore(""))
					requireNoError(t, os.CopyFS(copied.config.DataDir, files))
					altered := bytes.Clone(content)
					altered[bit/8] ^= 1 << (bit % 8)
					requireNoError(t, os.WriteFile(filepath.Join(copied.config.DataDir, name), altered, 0o600))
					if err := copied.startAndReserve(fixtureValues + 1); err != nil {
						stops++
						assertErrorContains(t, err, copied.config.DataDir)
						if !strings.Contains(err.Error(), "is damaged") && !strings.Contains(err.Error(), "run a newer Numero") {
							t.Errorf("the message does not say that it is damaged: %v", err)
						}
					}
				})
			}
			return err
		}))
		if stops == 0 {
			t.Error("no flip did any damage")
		}
	})
}

// startAndReserve gives the reason for which the node stopped, if it did not issue the right value.
func (n *testNode) startAndReserve(expected int64) error {
	node, err := startWithHooks(n.config, n.hooks)
	if err != nil {
		return err
	}
	n.Node = node
	actual, err := reserveValue(newTestContext(n.t), node)
	if err != nil {
		return n.waitUntilStopped()
	}
	if actual != expected {
		n.t.Errorf("reserved %d, expected %d", actual, expected)
	}
	return nil
}
