package cluster

import (
	"bytes"
	"context"
	"errors"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/cockroachdb/pebble/v2/vfs"
	"golang.org/x/sys/unix"

	"example.com/numero/cluster/internal/datadir"
	"example.com/numero/cluster/internal/raftlog"
	"example.com/numero/cluster/internal/wait"
)

var errPowerOff = errors.New("the power is off")

// host is a node whose power can be cut. Pebble, for the state and the log,
// writes to a file system in memory that knows what was synced. Bolt takes only
// a real file, so after each write the kernel is asked whether it is all on disk.
type host struct {
	*testNode
	files *vfs.MemFS
	off   atomic.Bool
	// serving is the node while it has power.
	serving atomic.Pointer[Node]

	writing  sync.Mutex
	boltDisk []byte // Bolt's file as a power cut would leave it
}

func newHost(n *testNode) *host {
	h := &host{testNode: n, files: vfs.NewCrashableMem()}
	state := filepath.Join(n.config.DataDir, datadir.StateDir)
	requireNoError(n.t, h.files.MkdirAll(state, 0o700))
	for path := state; path != "/"; path = filepath.Dir(path) { // as datadir syncs the real ones
		parent, err := h.files.OpenDir(filepath.Dir(path))
		requireNoError(n.t, errors.Join(err, parent.Sync(), parent.Close()))
	}
	n.hooks.wrapStore = func(store raftlog.Store) raftlog.Store {
		requireNoError(n.t, h.write(func() error { return nil })) // opening writes too
		return hookedStore{store, h.write}
	}
	return h
}

func (h *host) path(name string) string { return filepath.Join(h.config.DataDir, name) }

func isOnDisk(path string) (bool, error) {
	file, err := os.Open(path)
	if err != nil {
		return false, err
	}
	defer file.Close()
	var pages unix.Cachestat_t
	err = unix.Cachestat(uint(file.Fd()), &unix.CachestatRange{}, &pages, 0)
	return pages.Dirty+pages.Writeback == 0, err
}

// write fails if the power goes before it ends, and may then be torn.
func (h *host) write(change func() error) error {
	h.writing.Lock()
	defer h.writing.Unlock()
	if h.off.Load() {
		return errPowerOff
	}
	err := change()
	if synced, _ := isOnDisk(h.path(datadir.BoltLog)); synced {
		written, readErr := os.ReadFile(h.path(datadir.BoltLog))
		err = errors.Join(err, readErr)
		if h.off.Load() && rand.N(2) == 0 {
			tearWrite(written, h.boltDisk)
		}
		h.boltDisk = written
	}
	if h.off.Load() {
		return errPowerOff
	}
	return err
}

// tearWrite undoes what Bolt writes after its first sync, the two root pages, and half of what it writes before.
func tearWrite(written, before []byte) {
	size := os.Getpagesize()
	for at := 0; at < len(before); at += size {
		if at < 2*size || rand.N(2) == 0 {
			copy(written[at:], before[at:at+size])
		}
	}
}

func (h *host) powerOn(options ...option) {
	h.off.Store(false)
	h.hooks.fileSystem = h.files
	h.serving.Store(h.start(options...).Node)
}

func cutPower(hosts ...*host) {
	for _, h := range hosts {
		h.off.Store(true)
	}
	for _, h := range hosts {
		h.files = h.files.CrashClone(vfs.CrashCloneCfg{UnsyncedDataPercent: 50 * rand.N(2), RNG: rand.New(rand.NewPCG(rand.Uint64(), 0))})
	}
	for _, h := range hosts {
		h.serving.Store(nil)
		h.kill()
		requireNoError(h.t, os.WriteFile(h.path(datadir.BoltLog), h.boltDisk, 0o600))
		if rand.N(3) > 0 { // it is never synced
			requireNoError(h.t, os.Remove(h.path(datadir.MarkFile)))
		}
	}
}

// recordedLoad reserves through whichever hosts have power, and fails on any value given twice.
type recordedLoad struct {
	t       *testing.T
	stop    context.CancelFunc
	callers sync.WaitGroup
	values  sync.Map
	count   atomic.Int64
}

func startRecordedLoad(t *testing.T, hosts []*host) *recordedLoad {
	ctx, stop := context.WithCancel(t.Context())
	a := &recordedLoad{t: t, stop: stop}
	for i := range 2 * len(hosts) {
		a.callers.Go(func() {
			for ctx.Err() == nil {
				value, err := int64(0), errPowerOff
				if n := hosts[i%len(hosts)].serving.Load(); n != nil {
					value, err = reserveValue(ctx, n)
				}
				if err != nil {
					wait.Sleep(ctx, time.Millisecond, nil)
				} else if _, repeated := a.values.LoadOrStore(value, nil); repeated {
					t.Errorf("value %d was acknowledged twice", value)
					stop()
				} else {
					a.count.Add(1)
				}
			}
		})
	}
	t.Cleanup(a.finish)
	return a
}

func (a *recordedLoad) waitForValues(more int64) {
	target := a.count.Load() + more
	waitUntil(a.t, "more values are reserved", func() bool { return a.count.Load() >= target || a.t.Failed() })
	if a.t.Failed() {
		a.t.FailNow()
	}
}

func (a *recordedLoad) finish() {
	a.stop()
	a.callers.Wait()
}

func TestPowerLossRepeatsNoNumber(t *testing.T) {
	forEachStore(t, func(t *testing.T, store option) {
		t.Run("one node", func(t *testing.T) { cutPowerAtRandom(t, store, "n1") })
		t.Run("three nodes", func(t *testing.T) { cutPowerAtRandom(t, store, "n1", "n2", "n3") })
	})
}

func cutPowerAtRandom(t *testing.T, store option, names ...string) {
	skipUnlessUnsyncedWritesShow(t)
	var hosts []*host
	var nodes []*testNode
	for _, name := range names {
		h := newHost(newTestNode(t, name, store, withEarlyCompaction, withJoin(nodes...)))
		h.powerOn()
		hosts, nodes = append(hosts, h), append(nodes, h.testNode)
	}
	requireNoError(t, nodes[0].InitCluster(newTestContext(t), InitOptions{}))
	waitForVoters(t, nodes...)
	defineSequence(t, nodes[0])
	reserved := startRecordedLoad(t, hosts)
	for round := range 8 * *effort {
		reserved.waitForValues(1 + rand.Int64N(100))
		order := slices.Clone(hosts)
		rand.Shuffle(len(order), func(i, j int) { order[i], order[j] = order[j], order[i] })
		first, last := order[0], order[len(order)-1]
		if round%2 == 0 || first == last {
			cutPower(first)
			first.powerOn(withJoin(last.testNode))
			continue
		}
		cutPower(order...)
		first.powerOn(withJoin())
		order[1].powerOn(withJoin(first.testNode))
		reserved.waitForValues(1 + rand.Int64N(400)) // often past a compaction, so that the last needs a snapshot
		last.powerOn(withJoin(first.testNode))
	}
	reserved.waitForValues(50)
	reserved.finish()
	waitForVoters(t, nodes...)
	assertEqualStates(t, nodes[0], len(nodes))
}

func skipUnlessUnsyncedWritesShow(t *testing.T) {
	probe := filepath.Join(t.TempDir(), "probe")
	requireNoError(t, os.WriteFile(probe, bytes.Repeat([]byte{1}, 4096), 0o600))
	if synced, err := isOnDisk(probe); synced || err != nil {
		t.Skipf("this needs Linux 6.5 and TMPDIR on a disk, to see which of Bolt's writes are synced (%v)", err)
	}
}
