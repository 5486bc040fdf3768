//go:build linux

package system

import (
	"bytes"
	"context"
	"fmt"
	"net"
	"path/filepath"
	"strings"

	"example.com/numero/internal/loadgen"
	"example.com/numero/internal/testcluster"
)

const (
	// BatchSize is how many numbers a request of the workload "batch" reserves.
	BatchSize = 1000
	// PipelineDepth is how many INCR commands the workload "pipeline" sends in one write.
	PipelineDepth = 128
	// counterKey is the key of every INCR.
	counterKey = "n"
)

// Redis issues a number by INCR, on a primary with two replicas.
type Redis struct {
	// Synced makes every node sync its append-only file, and every request wait for
	// the primary and one replica. Otherwise nothing is stored or waited for.
	Synced bool

	primaryAddress string
}

// Start implements System.
func (r *Redis) Start(ctx context.Context, c *Cluster) (int, error) {
	binDir, err := c.Programs.installFromConda(ctx, "redis-server", RedisVersion)
	if err != nil {
		return 0, err
	}
	var primaryHost, primaryPort string
	for i := range NodeCount {
		flags := []string{"--repl-diskless-sync-delay", "0"}
		if r.Synced {
			flags = append(flags, "--appendonly", "yes", "--appendfsync", "always")
		}
		if i > 0 {
			flags = append(flags, "--replicaof", primaryHost, primaryPort)
		}
		server, err := testcluster.NewRedis(c.clusterDir, formatNodeName(i), filepath.Join(binDir, "redis-server"), flags...)
		if err != nil {
			return 0, err
		}
		c.cleanups = append(c.cleanups, server.Close)
		c.addNode(&server.Process, server.Dir)
		if err := server.Start(); err != nil {
			return 0, err
		}
		if i == 0 {
			r.primaryAddress = server.Address
			primaryHost, primaryPort, _ = net.SplitHostPort(server.Address)
		}
	}
	// Both replicas must have received a first write, and synced it if Synced is set.
	script, expected := "INCR ready\nWAIT 2 200\n", "\n2\n"
	if r.Synced {
		script, expected = "INCR ready\nWAITAOF 1 2 200\n", "\n1\n2\n"
	}
	return 0, c.waitUntil(ctx, func(ctx context.Context) error {
		cli := NewCommand(ctx, filepath.Join(binDir, "redis-cli"), "-h", primaryHost, "-p", primaryPort)
		cli.Stdin = strings.NewReader(script)
		reply, err := runCommand(cli)
		if err == nil && !bytes.HasSuffix(reply, []byte(expected)) {
			return fmt.Errorf("the Redis primary replied %q, expected %q at the end", reply, expected)
		}
		return err
	})
}

// NewDriver implements System. Each caller has its own connection, because
// WAITAOF blocks one. A pipeline waits once, after its last INCR.
func (r *Redis) NewDriver(_ context.Context, workload string, callerCount int) (loadgen.Driver, error) {
	wait := loadgen.NoWait
	baseWorkload, omitsWait := strings.CutSuffix(workload, "-waitaof")
	if omitsWait {
		wait = loadgen.WaitAOF
	} else if r.Synced {
		wait = loadgen.WaitThenWaitAOF
	}
	depth := map[string]int{"plain": 1, "pipeline": PipelineDepth, "batch": BatchSize}[baseWorkload]
	if depth == 0 {
		return nil, newUnknownWorkloadError(workload)
	}
	return loadgen.NewEpollDriver(r.primaryAddress, callerCount, loadgen.NewRESPIncr(counterKey, depth, wait), nil), nil
}
