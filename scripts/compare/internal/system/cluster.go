//go:build linux

// Package system installs, starts and stops three-node clusters of Numero and
// its peers on loopback, and provides the most efficient load for each.
package system

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"time"

	"golang.org/x/sys/unix"

	"example.com/numero/internal/loadgen"
	"example.com/numero/internal/testcluster"
)

// NodeCount is the size of each cluster.
const NodeCount = 3

// attemptTimeout bounds one readiness check.
const attemptTimeout = 2 * time.Second

// System is what is specific to Numero or to one peer.
type System interface {
	// Start adds and starts the nodes of c, waits until they serve requests, and returns the leader's index.
	Start(ctx context.Context, c *Cluster) (leaderIndex int, err error)
	// NewDriver prepares a workload. Every system has "plain": one number a request, from one counter.
	NewDriver(ctx context.Context, workload string, callerCount int) (loadgen.Driver, error)
}

// Options say where and how a cluster runs.
type Options struct {
	Programs Programs
	// Dir is the parent of the cluster's own directory.
	Dir string
	// WatchSyncs gives each node a SyncWatch, which adds a small cost to each sync.
	WatchSyncs bool
}

// Cluster is three running nodes with their data.
type Cluster struct {
	Options
	System      System
	Nodes       []*Node
	LeaderIndex int

	clusterDir string
	// cleanups release what System.Start acquired.
	cleanups []func()
}

// Node is one server process.
type Node struct {
	*testcluster.Process
	// Syncs is nil without Options.WatchSyncs.
	Syncs *SyncWatch

	dataDir string
}

// Start starts a cluster on empty directories.
func Start(ctx context.Context, system System, options Options) (*Cluster, error) {
	clusterDir, err := os.MkdirTemp(options.Dir, "cluster-")
	if err != nil {
		return nil, err
	}
	c := &Cluster{Options: options, System: system, clusterDir: clusterDir}
	c.LeaderIndex, err = system.Start(ctx, c)
	if err != nil {
		return nil, c.Stop(err)
	}
	unix.Sync() // so that the setup's writes are not flushed during a measurement
	return c, nil
}

// Stop kills the nodes, removes their data and returns runErr. After a failure
// it keeps the nodes' logs, and adds their directory to runErr.
func (c *Cluster) Stop(runErr error) error {
	for _, node := range c.Nodes {
		node.Kill()
	}
	for _, cleanup := range c.cleanups {
		cleanup()
	}
	defer unix.Sync()
	if runErr == nil || errors.Is(runErr, context.Canceled) || len(c.Nodes) == 0 {
		return errors.Join(runErr, os.RemoveAll(c.clusterDir))
	}
	runErr = fmt.Errorf("%w (the nodes' logs are in %s)", runErr, c.clusterDir)
	for _, node := range c.Nodes {
		runErr = errors.Join(runErr, os.RemoveAll(node.dataDir))
	}
	return runErr
}

// GetNodeIndex returns the index of the leader for offset 0, and of the followers for 1 and 2.
func (c *Cluster) GetNodeIndex(offset int) int { return (c.LeaderIndex + offset) % NodeCount }

// addNode registers a process that has not been started.
func (c *Cluster) addNode(process *testcluster.Process, dataDir string) {
	node := &Node{Process: process, dataDir: dataDir}
	c.Nodes = append(c.Nodes, node)
	if !c.WatchSyncs {
		return
	}
	node.Syncs = new(SyncWatch)
	configure := process.BeforeStart
	process.BeforeStart = func(command *exec.Cmd) error {
		if configure != nil {
			if err := configure(command); err != nil {
				return err
			}
		}
		return node.Syncs.filterThread()
	}
}

func formatNodeName(index int) string { return "n" + strconv.Itoa(index+1) }

// newProcess returns the process and the data directory for the node with index.
func (c *Cluster) newProcess(index int) (process *testcluster.Process, dataDir string) {
	dataDir = filepath.Join(c.clusterDir, formatNodeName(index))
	return &testcluster.Process{Name: formatNodeName(index), LogFile: dataDir + ".log"}, dataDir
}

// reserveAddresses returns one free loopback address for each node.
func (c *Cluster) reserveAddresses() ([]string, error) {
	block, err := testcluster.ReservePorts()
	if err != nil {
		return nil, err
	}
	c.cleanups = append(c.cleanups, func() { block.Close() })
	return block.Addresses[:NodeCount], nil
}

// waitUntil repeats check until it succeeds. It fails at once if a node has exited.
func (c *Cluster) waitUntil(ctx context.Context, check func(context.Context) error) error {
	return testcluster.WaitUntil(ctx, func() error {
		for _, node := range c.Nodes {
			if !node.IsRunning() {
				return testcluster.MarkPermanent(fmt.Errorf("node %s exited", node.Name))
			}
		}
		attemptCtx, cancel := context.WithTimeout(ctx, attemptTimeout)
		defer cancel()
		return check(attemptCtx)
	})
}

func newUnknownWorkloadError(workload string) error {
	return fmt.Errorf("the system has no workload %q", workload)
}
