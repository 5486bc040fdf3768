package cluster

import (
	"bytes"
	"context"
	"flag"
	"fmt"
	"log/slog"
	"os"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"example.com/numero/cluster/internal/raftlog"
	"example.com/numero/cluster/internal/wait"
	"example.com/numero/fsm"
	"example.com/numero/rule"
)

// testTimeout bounds every wait. Nothing waits that long unless it is broken.
const testTimeout = 40 * time.Second

var (
	testSecret  = []byte("a secret that is long enough for the tests")
	otherSecret = []byte("another secret, which is also long enough")
)

func TestMain(m *testing.M) {
	// The parallel tests mostly wait for timeouts, so more of them fit than there are processors.
	_ = flag.Set("test.parallel", "6")
	m.Run()
}

// testNode is a node on loopback sockets, with what it needs to be restarted.
type testNode struct {
	*Node
	t      testing.TB
	config Config
	hooks  testHooks
	logs   *logBuffer
	disk   *faultyDisk
	link   *faultyLink
}

type logBuffer struct {
	mu   sync.Mutex
	text bytes.Buffer
}

func (b *logBuffer) Write(p []byte) (int, error) {
	b.mu.Lock()
	defer b.mu.Unlock()
	return b.text.Write(p)
}

func (b *logBuffer) String() string {
	b.mu.Lock()
	defer b.mu.Unlock()
	return b.text.String()
}

type option func(*Config)

func withJoin(nodes ...*testNode) option {
	return func(c *Config) {
		c.Join = nil
		for _, n := range nodes {
			c.Join = append(c.Join, n.GetGossipAddr())
		}
	}
}

func withFailureTimeout(d time.Duration) option { return func(c *Config) { c.FailureTimeout = d } }

func withSecrets(all ...[]byte) option { return func(c *Config) { c.Secrets = all } }

func withLogStore(kind string) option { return func(c *Config) { c.LogStore = kind } }

var logStores = []string{LogBolt, LogPebble}

func forEachStore(t *testing.T, test func(t *testing.T, store option)) {
	for _, kind := range logStores {
		t.Run(kind, func(t *testing.T) { test(t, withLogStore(kind)) })
	}
}

func withEarlyCompaction(c *Config) { c.SnapshotEntries, c.TrailingEntries = 40, 1 }

// newTestNode makes a node that is not started. Each start takes new ports.
func newTestNode(t testing.TB, name string, options ...option) *testNode {
	n := &testNode{t: t, logs: new(logBuffer), disk: new(faultyDisk), link: new(faultyLink)}
	level := slog.LevelInfo
	if os.Getenv("NUMERO_TEST_DEBUG") != "" {
		level = slog.LevelDebug
	}
	n.config = Config{
		DataDir: t.TempDir(), Name: name, RaftAddr: "127.0.0.1:0", GossipAddr: "127.0.0.1:0", Secrets: [][]byte{testSecret},
		Logger:   slog.New(slog.NewTextHandler(n.logs, &slog.HandlerOptions{Level: level})),
		LogStore: os.Getenv("NUMERO_TEST_LOG_STORE"),
	}
	n.hooks = testHooks{
		wrapStore:          func(store raftlog.Store) raftlog.Store { return hookedStore{store, n.disk.write} },
		wrapConn:           n.link.wrap,
		skipsPreallocation: true,
	}
	n.configure(options)
	t.Cleanup(func() {
		if n.Node != nil {
			n.kill()
		}
		if t.Failed() {
			t.Logf("log of %s:\n%s", name, n.logs)
		}
	})
	return n
}

func (n *testNode) configure(options []option) {
	for _, o := range options {
		o(&n.config)
	}
}

func (n *testNode) start(options ...option) *testNode {
	n.t.Helper()
	n.configure(options)
	node, err := startWithHooks(n.config, n.hooks)
	requireNoError(n.t, err)
	n.Node = node
	return n
}

// assertStartFails checks that the node does not start, and says so in one line with these words.
func (n *testNode) assertStartFails(words ...string) {
	n.t.Helper()
	node, err := startWithHooks(n.config, n.hooks)
	if err == nil {
		n.Node = node
	}
	assertErrorContains(n.t, err, words...)
}

// kill stops the node with no notice to its peers.
func (n *testNode) kill() {
	n.failures.Stop(ErrStopping)
	_ = n.Shutdown(context.Background()) // a test may have broken its disk
}

func (n *testNode) wipe() {
	n.kill()
	requireNoError(n.t, os.RemoveAll(n.config.DataDir))
}

func (n *testNode) waitUntilReady() {
	n.t.Helper()
	requireNoError(n.t, n.WaitUntilReady(newTestContext(n.t)))
}

func (n *testNode) waitUntilStopped() error {
	n.t.Helper()
	waitUntil(n.t, n.config.Name+" stops", func() bool { return wait.IsClosed(n.Done()) })
	return n.Err()
}

func newTestContext(t testing.TB) context.Context {
	ctx, cancel := context.WithTimeout(t.Context(), testTimeout)
	t.Cleanup(cancel)
	return ctx
}

func requireNoError(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func waitUntil(t testing.TB, what string, condition func() bool) {
	t.Helper()
	if !wait.Until(newTestContext(t), condition) {
		t.Fatalf("gave up waiting until %s", what)
	}
}

func assertErrorContains(t testing.TB, err error, words ...string) {
	t.Helper()
	if err == nil {
		t.Fatalf("got no error, expected one with %q", words)
	}
	if strings.Contains(err.Error(), "\n") {
		t.Errorf("the error is not one line: %q", err)
	}
	for _, word := range words {
		if !strings.Contains(err.Error(), word) {
			t.Errorf("the error %q lacks %q", err, word)
		}
	}
}

// startCluster starts nodes n1, n2 and so on, with one sequence defined.
func startCluster(t testing.TB, size int, options ...option) []*testNode {
	t.Helper()
	nodes := []*testNode{newTestNode(t, "n1", options...).start()}
	for len(nodes) < size {
		nodes = append(nodes, newTestNode(t, fmt.Sprint("n", len(nodes)+1), options...).start(withJoin(nodes[0])))
	}
	requireNoError(t, nodes[0].InitCluster(newTestContext(t), InitOptions{}))
	waitForVoters(t, nodes...)
	defineSequence(t, nodes[0])
	return nodes
}

// waitForVoters waits until the nodes are ready and agree that they are the cluster.
func waitForVoters(t testing.TB, nodes ...*testNode) {
	t.Helper()
	for _, n := range nodes {
		n.waitUntilReady()
		waitUntil(t, fmt.Sprintf("%s sees %d voters", n.config.Name, len(nodes)), func() bool {
			return len(n.group.ListMembers()) == len(nodes) && !slices.ContainsFunc(nodes, func(m *testNode) bool { return !n.group.IsVoter(m.group.LocalID) })
		})
	}
}

// waitForLeader waits for a leader that all the nodes follow.
func waitForLeader(t testing.TB, nodes []*testNode) (leader *testNode, followers []*testNode) {
	t.Helper()
	waitUntil(t, "the nodes agree on a leader", func() bool {
		at := slices.IndexFunc(nodes, func(n *testNode) bool { return n.IsLeader() })
		if at < 0 {
			return false
		}
		leader, followers = nodes[at], slices.Delete(slices.Clone(nodes), at, at+1)
		return !slices.ContainsFunc(followers, func(n *testNode) bool { return n.group.GetLeadership().LeaderID != leader.group.LocalID })
	})
	return leader, followers
}

func encodeCommand(op fsm.Operation) []byte {
	return (&fsm.Command{Tenant: "default", Operation: op}).Encode(fsm.Version)
}

var reserveOne = encodeCommand(&fsm.Reserve{Items: []fsm.ReserveItem{{Sequence: "orders", Count: 1}}})

func (n *testNode) submitCommand(call []byte) fsm.Result {
	n.t.Helper()
	data, _, err := n.SubmitCommand(newTestContext(n.t), call)
	requireNoError(n.t, err)
	result, err := fsm.ParseResult(data)
	requireNoError(n.t, err)
	return result
}

func defineSequence(t testing.TB, n *testNode) {
	t.Helper()
	view, err := n.GetState().OpenView()
	requireNoError(t, err)
	defer view.Close()
	op, err := view.PlanDefine(context.Background(), "default", "orders", fsm.Definition{
		Spec: rule.Spec{Format: "{seq}", Start: 1, Step: 1, MaxLength: 128, FiscalStartMonth: 1}, Timezone: "UTC",
	})
	requireNoError(t, err)
	if commandError := n.submitCommand(encodeCommand(op)).Error; commandError != nil {
		t.Fatal(commandError)
	}
}

func reserveValue(ctx context.Context, n *Node) (int64, error) {
	data, _, err := n.SubmitCommand(ctx, reserveOne)
	if err != nil {
		return 0, err
	}
	result, err := fsm.ParseResult(data)
	if err != nil {
		return 0, err
	}
	if result.Error != nil {
		return 0, result.Error
	}
	return result.Allocations[0].First, nil
}

// assertNextValues reserves one call at a time, expecting exactly these values.
func (n *testNode) assertNextValues(first, last int64) {
	n.t.Helper()
	ctx := newTestContext(n.t)
	for expected := first; expected <= last; expected++ {
		if actual, err := reserveValue(ctx, n.Node); err != nil || actual != expected {
			n.t.Fatalf("%s reserved %d, %v; expected %d", n.config.Name, actual, err, expected)
		}
	}
}

// load reserves through some nodes without pause. No call may fail.
type load struct {
	t       testing.TB
	stop    atomic.Bool
	callers sync.WaitGroup
	mu      sync.Mutex
	values  []int64
}

func startLoad(t testing.TB, nodes ...*testNode) *load {
	l := &load{t: t}
	for i := range 4 * len(nodes) {
		n := nodes[i%len(nodes)].Node
		l.callers.Go(func() {
			for !l.stop.Load() {
				value, err := reserveValue(context.Background(), n)
				if err != nil {
					t.Errorf("a call to %s failed: %v", n.GetName(), err)
					return
				}
				l.mu.Lock()
				l.values = append(l.values, value)
				l.mu.Unlock()
			}
		})
	}
	t.Cleanup(func() { l.stop.Store(true); l.callers.Wait() })
	l.waitForProgress()
	return l
}

func (l *load) count() int {
	l.mu.Lock()
	defer l.mu.Unlock()
	return len(l.values)
}

// progress waits for more values than can have been in flight.
func (l *load) waitForProgress() {
	l.t.Helper()
	target := l.count() + 40
	waitUntil(l.t, "the load makes progress", func() bool { return l.count() >= target || l.t.Failed() })
}

// finish checks that the callers got exactly 1 to some last value, and returns that.
func (l *load) finish() int64 {
	l.t.Helper()
	l.waitForProgress()
	l.stop.Store(true)
	l.callers.Wait()
	slices.Sort(l.values)
	for i, value := range l.values {
		if value != int64(i+1) {
			l.t.Fatalf("value %d of %d is %d: a duplicate or a gap", i+1, len(l.values), value)
		}
	}
	return int64(len(l.values))
}

func assertEqualStates(t testing.TB, n *testNode, members int) {
	t.Helper()
	v, err := n.VerifyState(newTestContext(t))
	requireNoError(t, err)
	if !v.Equal || len(v.Members) != members {
		t.Fatalf("verification = %+v, expected %d equal states", v, members)
	}
}
