//go:build linux

package system

import (
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"syscall"
	"time"

	"golang.org/x/sync/errgroup"

	"example.com/numero/api"
	"example.com/numero/client"
	"example.com/numero/internal/testcluster"
)

// Numero runs `numero serve` with its default settings, and uses only its public interfaces.
type Numero struct {
	// Flags are passed to every node.
	Flags []string
	// EnableRESP opens the port that the workloads "resp" and "pipeline" need.
	EnableRESP bool
	// Admin is a client of the leader, with AdminToken.
	Admin      *client.Client
	AdminToken string
	// Nodes has the same order as Cluster.Nodes.
	Nodes []*testcluster.Node

	cluster   *Cluster
	processes *testcluster.Cluster
	// reserveToken has the role that an application would have.
	reserveToken string
	// preparedSpreads has the names of the workloads whose counters exist.
	preparedSpreads map[string]bool
}

// Start implements System.
func (n *Numero) Start(ctx context.Context, c *Cluster) (int, error) {
	processes, err := testcluster.New(c.clusterDir)
	if err != nil {
		return 0, err
	}
	c.cleanups = append(c.cleanups, processes.Close)
	processes.Binary, processes.Flags, processes.EnableRESP = c.Programs.Numero, n.Flags, n.EnableRESP
	if err := processes.AddNodes(NodeCount); err != nil {
		return 0, err
	}
	n.Nodes, n.cluster, n.processes, n.preparedSpreads = processes.Nodes, c, processes, map[string]bool{}
	for _, node := range n.Nodes {
		c.addNode(&node.Process, node.Dir)
	}
	if err := processes.Bootstrap(ctx); err != nil {
		return 0, err
	}
	root := processes.NewClient()
	defer root.Close()
	admin, adminErr := root.CreateToken(ctx, api.TokenRequest{Name: "admin", Role: api.RoleAdmin})
	reserve, reserveErr := root.CreateToken(ctx, api.TokenRequest{Name: "reserve", Role: api.RoleReserve})
	if err := errors.Join(adminErr, reserveErr); err != nil {
		return 0, err
	}
	n.AdminToken, n.reserveToken = admin.Token, reserve.Token
	return n.connectToLeader(ctx)
}

// connectToLeader waits for three healthy voters, sets n.Admin and returns the leader's index.
func (n *Numero) connectToLeader(ctx context.Context) (int, error) {
	if err := n.processes.WaitForVoters(ctx, n.Nodes...); err != nil {
		return 0, err
	}
	leader, err := n.processes.WaitForLeader(ctx)
	if err != nil {
		return 0, err
	}
	n.Admin, err = client.New(client.Config{URLs: []string{leader.URL()}, Token: n.AdminToken})
	return slices.Index(n.Nodes, leader), err
}

func (n *Numero) getLeader() *testcluster.Node { return n.Nodes[n.cluster.LeaderIndex] }

// Progress counts a cluster's elections and snapshots.
type Progress struct {
	// Term grows with each election.
	Term uint64
	// Snapshots counts the leader's. Each is followed by a compaction of its log.
	Snapshots int
}

// ReadProgress queries the leader.
func (n *Numero) ReadProgress(ctx context.Context) (Progress, error) {
	status, statusErr := n.getLeader().GetStatus(ctx)
	snapshots, metricErr := n.getLeader().ReadMetric(ctx, "numero_snapshots_total")
	return Progress{Term: status.Term, Snapshots: int(snapshots)}, errors.Join(statusErr, metricErr)
}

// SaveProfiles saves a CPU profile of each node, as pathPrefix-leader.pprof, pathPrefix-follower1.pprof and so on.
func (n *Numero) SaveProfiles(ctx context.Context, duration time.Duration, pathPrefix string) error {
	var downloads errgroup.Group
	for offset, role := range []string{"leader", "follower1", "follower2"} {
		downloads.Go(func() error {
			file, err := os.Create(pathPrefix + "-" + role + ".pprof")
			if err != nil {
				return err
			}
			path := fmt.Sprintf("/debug/pprof/profile?seconds=%d", max(1, duration/time.Second))
			return errors.Join(n.Nodes[n.cluster.GetNodeIndex(offset)].Get(ctx, path, file), file.Close())
		})
	}
	return downloads.Wait()
}

// MeasureRestart ends the nodes with nodeIndexes by signal. It returns the time
// from their start until all are ready and the first of them has issued a number.
func (n *Numero) MeasureRestart(ctx context.Context, signal syscall.Signal, nodeIndexes ...int) (time.Duration, error) {
	if err := n.defineSequence(ctx, PlainSequence, api.Definition{}); err != nil {
		return 0, err
	}
	for _, i := range nodeIndexes {
		n.Nodes[i].SignalAndWait(signal)
	}
	start := time.Now()
	for _, i := range nodeIndexes {
		if err := n.Nodes[i].Start(); err != nil {
			return 0, err
		}
	}
	if err := n.processes.WaitReady(ctx); err != nil {
		return 0, err
	}
	if err := n.Nodes[nodeIndexes[0]].Post(ctx, "/v1/sequences/"+PlainSequence+"/reserve", nil, nil); err != nil {
		return 0, err
	}
	elapsed := time.Since(start)
	leaderIndex, err := n.connectToLeader(ctx)
	n.cluster.LeaderIndex = leaderIndex
	return elapsed, err
}
