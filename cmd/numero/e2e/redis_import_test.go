package e2e

import (
	"context"
	"fmt"
	"net"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/redis/go-redis/v9"

	"example.com/numero/api"
	"example.com/numero/client"
	"example.com/numero/internal/loadgen"
	"example.com/numero/internal/testcluster"
)

// startRedis starts a real Redis, and returns a client of it that never resends a command.
func startRedis(t *testing.T, flags ...string) (*testcluster.Redis, *redis.Client) {
	t.Helper()
	server, err := testcluster.NewRedis(t.TempDir(), "redis", testcluster.RequireProgram(t, "redis-server"), flags...)
	requireNoError(t, err)
	t.Cleanup(server.Close)
	requireNoError(t, server.Start())
	requireNoError(t, server.WaitListening(t.Context()))
	return server, newRedisClient(t, server.Address, "")
}

func newRedisClient(t *testing.T, address, password string) *redis.Client {
	client := redis.NewClient(&redis.Options{Addr: address, Password: password, MaxRetries: -1})
	t.Cleanup(func() { client.Close() })
	return client
}

// workerPool is an application whose workers each use one server, as during a rolling deployment.
type workerPool struct {
	servers [4]atomic.Pointer[redis.Client]
	keys    atomic.Pointer[[]string]

	mu sync.Mutex
	// values has what each key's INCR returned, and successCounts is by server and key.
	values        map[string][]int64
	successCounts map[serverKey]int
}

type serverKey struct {
	server *redis.Client
	key    string
}

func (p *workerPool) incrementKey(_ context.Context, workerIndex int, _ int64, response *loadgen.Response) error {
	time.Sleep(thinkTime)
	server, ctx := p.servers[workerIndex].Load(), context.Background()
	for _, key := range *p.keys.Load() {
		pipeline := server.Pipeline()
		value := pipeline.Incr(ctx, key)
		pipeline.Expire(ctx, key, time.Hour)
		if _, err := pipeline.Exec(ctx); err != nil {
			continue // a fenced key, or a scope that is not imported yet
		}
		p.mu.Lock()
		p.values[key] = append(p.values[key], value.Val())
		p.successCounts[serverKey{server, key}]++
		p.mu.Unlock()
	}
	response.AddRead()
	return nil
}

// waitForValues waits until server has issued further values of key.
func (p *workerPool) waitForValues(t *testing.T, server *redis.Client, key string) {
	t.Helper()
	countSuccesses := func() int {
		p.mu.Lock()
		defer p.mu.Unlock()
		return p.successCounts[serverKey{server, key}]
	}
	expectedCount := countSuccesses() + 10
	waitUntil(t, func() error {
		if countSuccesses() < expectedCount {
			return fmt.Errorf("%s issues no values of %s", server, key)
		}
		return nil
	})
}

func TestMigratingPageMovesARedisUnderLoad(t *testing.T) {
	t.Parallel()
	redisServer, oldServer := startRedis(t)
	testcluster.RequireProgram(t, "redis-cli")
	c := testcluster.Prepare(t, 1)
	c.EnableRESP = true
	requireNoError(t, c.Bootstrap(t.Context()))
	newServer := newRedisClient(t, c.Nodes[0].RESP, c.Token)
	page := openPage(t, c, "docs/migrating.md")
	toRedis := []string{"redis://redis.example.com:6379", "redis://" + redisServer.Address}

	const oldKey, newKey, lateKey = "parcels:north", "parcels:south", "parcels:west"
	pool := &workerPool{values: map[string][]int64{}, successCounts: map[serverKey]int{}}
	pool.keys.Store(&[]string{oldKey})
	for i := range pool.servers {
		pool.servers[i].Store(oldServer)
	}
	stopWorkers := loadgen.Start(loadgen.NewGoroutineDriver(len(pool.servers), pool.incrementKey))
	t.Cleanup(func() { _, _ = stopWorkers() })
	pool.waitForValues(t, oldServer, oldKey)

	assertContains(t, page.runNextBlock(toRedis...), "Fence 1 key", "Fenced 1 key")
	for i := range 2 {
		pool.servers[i].Store(newServer)
		pool.waitForValues(t, newServer, oldKey)
	}
	// A key first appears while half of the workers use each server.
	pool.keys.Store(&[]string{oldKey, newKey})
	pool.waitForValues(t, oldServer, newKey)
	assertContains(t, page.runNextBlock(toRedis...), "Fenced 1 key; 1 were fenced already")
	pool.waitForValues(t, newServer, newKey)

	// Another appears after that import, and only the last one moves it.
	pool.keys.Store(&[]string{oldKey, newKey, lateKey})
	pool.waitForValues(t, oldServer, lateKey)
	pool.servers[2].Store(newServer)
	pool.servers[3].Store(newServer)
	page.runNextBlock(toRedis...)
	pool.waitForValues(t, newServer, lateKey)
	_, err := stopWorkers()
	requireNoError(t, err)

	for key, values := range pool.values {
		slices.Sort(values)
		for i, value := range values {
			if value != int64(i+1) {
				t.Fatalf("%s: the value %d is at position %d of %d; expected each value once", key, value, i+1, len(values))
			}
		}
	}
	requireNoError(t, newServer.Incr(t.Context(), "parcels:east").Err())

	requireNoError(t, oldServer.Set(t.Context(), "shipments:20240315", 407, 0).Err())
	host, port, _ := net.SplitHostPort(redisServer.Address)
	page.runNextBlock("redis-cli", "redis-cli -h "+host+" -p "+port)
	assertContains(t, readFile(t, c.Dir, "redis.csv"), "date,last\n20240315,407\n")
}

func TestImportFromRedisChangesNothingUnlessItIsSafe(t *testing.T) {
	t.Parallel()
	redisServer, old := startRedis(t)
	c, ctx := testcluster.Start(t, 1), t.Context()
	root := c.NewClient()
	defineSequence(t, root, "open", api.Definition{Format: "{seq}", Scoped: true})
	defineSequence(t, root, "closed", api.Definition{Format: "{seq}", Scoped: true, NewScopes: "refuse"})
	defineSequence(t, root, "daily", api.Definition{Format: "{yyyyMMdd}-{seq}"})
	requireNoError(t, old.MSet(ctx, "open:a", 5, "closed:a", 7, "closed:text", "abc", "closed:A", 2, "daily", 3, "session:1", 9).Err())
	requireNoError(t, old.LPush(ctx, "closed:list", "x").Err())

	for _, test := range []struct{ flags, expected string }{
		{"--match closed:a", "[y/N]"}, // nobody answers the question
		{"--match open:* --yes", "--new-scopes refuse"},
		{"--match closed:[aA] --yes", "looks like"},
		{"--match closed:[at]* --yes", `key "closed:text": its value "abc"`},
		{"--match closed:list --yes", "not a string"},
		{"--match daily --yes", "has a reset"},
		{"--match session:* --yes", "pass --sequence"},
		{"--match absent:* --yes", "no key"},
	} {
		output, err := runCommand(t, c, append([]string{"counter", "import", "--from-redis", "redis://" + redisServer.Address, "--fence"}, strings.Fields(test.flags)...))
		assertExitCode(t, err, 1, output)
		assertContains(t, output, test.expected)
	}
	assertContains(t, runNumero(t, c, "counter", "import", "--from-redis", "redis://"+redisServer.Address, "--fence", "--match", "closed:a", "--dry-run"), "Would import 1 row")
	if values, err := old.MGet(ctx, "open:a", "closed:a", "daily").Result(); err != nil || fmt.Sprint(values) != "[5 7 3]" {
		t.Fatalf("Redis holds %q, %v; expected the values unchanged", values, err)
	}
	output, err := runCommand(t, c, []string{"counter", "import", "--from-redis", "redis://:hunter2@127.0.0.1:x", "--match", "*"})
	assertExitCode(t, err, 2, output)
	if strings.Contains(output, "hunter2") {
		t.Fatalf("the output contains the password: %s", output)
	}
}

func TestImportFromRedisFencesOtherNamesCountsAndMissingKeys(t *testing.T) {
	t.Parallel()
	redisServer, old := startRedis(t)
	c, ctx := testcluster.Start(t, 1), t.Context()
	root := c.NewClient()
	defineSequence(t, root, "orders", api.Definition{Format: orderFormat})
	defineSequence(t, root, "bills", api.Definition{Format: "B{seq}", Scoped: true, NewScopes: "refuse", Start: new(api.Value(100)), Step: new(api.Value(10))})
	requireNoError(t, old.MSet(ctx, "seq:bill:acme", 3, "seq:bill:unused", 0).Err())
	fence := []string{"counter", "import", "--from-redis", "redis://" + redisServer.Address, "--fence", "--yes"}

	runNumero(t, c, append(fence, "--match", "seq:bill:*", "--sequence", "bills", "--counts")...)
	assertContains(t, reserveNumber(t, root, "bills", client.Scope("acme")), "B130")
	assertContains(t, reserveNumber(t, root, "bills", client.Scope("unused")), "B100")

	runNumero(t, c, append(fence, "--match", "orders")...)
	assertNextNumber(t, root, formatOrder(1))
	if value, err := old.Incr(ctx, "orders").Result(); err == nil {
		t.Fatalf("Redis issued %d from a key that was missing at the fence", value)
	}
}
