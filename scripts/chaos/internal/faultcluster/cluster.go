//go:build linux

// Package faultcluster adds fault injection to a testcluster.Cluster: a proxied
// network, disks that lose power, failpoints and a spare node.
package faultcluster

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"sync"
	"time"

	"example.com/numero/api"
	"example.com/numero/internal/testcluster"
	"example.com/numero/scripts/chaos/failpoint"
	"example.com/numero/scripts/chaos/internal/disk"
	"example.com/numero/scripts/chaos/internal/network"
)

// MemberCount is the size of a cluster. One more node is a spare.
const MemberCount = 3

// maxFaultDuration is longer than any fault keeps a node down.
const maxFaultDuration = 10 * time.Second

// Options describe a Cluster.
type Options struct {
	// Dir must exist. Node.Controls has an effect only if Binary was built with mutation.Failpoints.
	Dir, Binary string
	Flags, Env  []string
	// Proxied routes all traffic between nodes through Cluster.Network.
	Proxied bool
	// PowerLoss gives each node its own file system, for CutPower.
	PowerLoss bool
	// BeforeStart, if set, runs before any node starts.
	BeforeStart func(*Cluster)
}

// Cluster is MemberCount members and a spare.
type Cluster struct {
	Network *network.Network
	// Nodes are the members and the spare.
	Nodes []*Node

	processes *testcluster.Cluster

	mu    sync.Mutex
	spare *Node
}

// Start bootstraps a cluster and waits until it is ready.
func Start(ctx context.Context, options Options) (*Cluster, error) {
	processes, err := testcluster.New(options.Dir)
	if err != nil {
		return nil, err
	}
	processes.Binary, processes.Flags, processes.EnableRESP = options.Binary, options.Flags, true
	c := &Cluster{processes: processes}
	c.Network = network.New(c.listPIDs)
	if err := c.bootstrap(ctx, options); err != nil {
		return nil, errors.Join(err, c.Close())
	}
	return c, nil
}

func (c *Cluster) bootstrap(ctx context.Context, options Options) error {
	if err := c.processes.AddNodes(MemberCount + 1); err != nil {
		return err
	}
	var gossipAddresses []string
	for _, process := range c.processes.Nodes {
		n, err := c.attachFaults(process, options)
		if err != nil {
			return err
		}
		gossipAddresses = append(gossipAddresses, n.advertisedGossip)
	}
	if options.BeforeStart != nil {
		options.BeforeStart(c)
	}
	c.spare = c.Nodes[MemberCount]
	c.spare.setDisabled(true)
	for _, n := range c.ListMembers() {
		n.Join = gossipAddresses[:MemberCount] // init requires a response from every address
		if err := n.Start(); err != nil {
			return err
		}
	}
	for _, n := range c.Nodes {
		n.Join = gossipAddresses
	}
	err := testcluster.WaitUntil(ctx, func() error {
		return c.Nodes[0].Post(ctx, "/v1/cluster/init", api.InitRequest{IfNeeded: true}, nil)
	})
	if err != nil {
		return err
	}
	return c.WaitHealthy(ctx)
}

// attachFaults wraps process in a Node, and adds that to c.Nodes.
func (c *Cluster) attachFaults(process *testcluster.Node, options Options) (*Node, error) {
	controlsFile := process.Dir + ".failpoints"
	controls, err := failpoint.OpenControls(controlsFile)
	if err != nil {
		return nil, err
	}
	n := &Node{Node: process, Index: len(c.Nodes), Controls: controls, logPrefix: process.Dir, advertisedGossip: process.Gossip}
	c.Nodes = append(c.Nodes, n)
	n.Env = append(slices.Clone(options.Env), failpoint.EnvironmentVariable+"="+controlsFile)
	if options.PowerLoss {
		n.disk, err = disk.Mount(n.Dir)
		if err != nil {
			return nil, err
		}
		n.Dir = filepath.Join(n.Dir, "data")
	}
	if options.Proxied {
		advertisedRaft, err := c.Network.Proxy(n.Index, n.Raft)
		if err != nil {
			return nil, err
		}
		n.advertisedGossip, err = c.Network.Proxy(n.Index, n.Gossip)
		if err != nil {
			return nil, err
		}
		n.Flags = []string{"--raft-advertise", advertisedRaft, "--gossip-advertise", n.advertisedGossip}
	}
	return n, nil
}

func (c *Cluster) listPIDs() (pids []int) {
	for _, n := range c.Nodes {
		pids = append(pids, n.PID())
	}
	return pids
}

// Close kills every node. It keeps the directory.
func (c *Cluster) Close() (err error) {
	for _, n := range c.Nodes {
		n.Kill()
		if n.disk != nil {
			err = errors.Join(err, n.disk.Unmount())
		}
	}
	c.processes.Close()
	c.Network.Close()
	return err
}

// Token returns the root credential.
func (c *Cluster) Token() string { return c.processes.Token }

// ListMembers returns the nodes that are expected to be in the cluster.
func (c *Cluster) ListMembers() []*Node {
	c.mu.Lock()
	defer c.mu.Unlock()
	return slices.DeleteFunc(slices.Clone(c.Nodes), func(n *Node) bool { return n == c.spare })
}

// ListLinks returns the links between n and all other nodes, in both directions.
func (c *Cluster) ListLinks(n *Node) (links []network.Link) {
	for _, other := range c.Nodes {
		links = append(links, network.Between(n.Index, other.Index)...)
	}
	return links
}

// FindRoles waits until a member is the leader, and returns it and the other members.
func (c *Cluster) FindRoles(ctx context.Context) (leader *Node, followers []*Node, err error) {
	err = testcluster.WaitUntil(ctx, func() error {
		members := c.ListMembers()
		status, err := members[0].GetStatus(ctx)
		index := slices.IndexFunc(members, func(n *Node) bool { return n.Name == status.Leader })
		if index < 0 {
			return errors.Join(errors.New("no member is the leader"), err)
		}
		leader = members[index]
		followers = slices.Delete(members, index, index+1)
		return nil
	})
	return leader, followers, err
}

// WaitHealthy starts the members that are down, removes any other node from the
// cluster, and waits until the members are ready voters.
func (c *Cluster) WaitHealthy(ctx context.Context) error {
	members := c.ListMembers()
	return testcluster.WaitUntil(ctx, func() error {
		if err := StartNodes(members); err != nil {
			return err
		}
		for _, n := range members {
			if n.isCrashLooping() {
				return testcluster.MarkPermanent(fmt.Errorf("%s exits at every start", n.Name))
			}
		}
		var processes []*testcluster.Node
		for _, n := range members {
			if err := n.Get(ctx, "/readyz", nil); err != nil {
				return fmt.Errorf("%s is not ready: %w", n.Name, err)
			}
			processes = append(processes, n.Node)
		}
		status, err := members[0].GetStatus(ctx)
		if err != nil {
			return err
		}
		for _, member := range status.Members {
			if !slices.ContainsFunc(members, func(n *Node) bool { return n.Name == member.Name }) {
				err = errors.Join(err, members[0].removeMember(ctx, member.Name))
			}
		}
		return errors.Join(testcluster.CheckVoters(status, processes...), err)
	})
}

// ReplaceMember adds the spare with an empty data directory, and removes old, which becomes the spare.
func (c *Cluster) ReplaceMember(ctx context.Context, old *Node) error {
	c.mu.Lock()
	replacement := c.spare
	c.mu.Unlock()
	if err := replacement.Wipe(); err != nil {
		return err
	}
	replacement.setDisabled(false)
	start := time.Now()
	err := testcluster.WaitUntil(ctx, func() error {
		// A member can exit on a full disk just after that fault has ended, and a join needs a majority.
		if time.Since(start) > maxFaultDuration {
			if err := StartNodes(c.ListMembers()); err != nil {
				return err
			}
		}
		return errors.Join(replacement.Start(), replacement.Get(ctx, "/readyz", nil))
	})
	if err != nil {
		return fmt.Errorf("%s did not join: %w", replacement.Name, err)
	}
	c.mu.Lock()
	c.spare = old
	c.mu.Unlock()
	old.setDisabled(true)
	_ = replacement.removeMember(ctx, old.Name) // may fail under other faults; WaitHealthy retries
	return nil
}

// RunOffline runs a numero command on the data directory of n, which must be down.
func (c *Cluster) RunOffline(ctx context.Context, n *Node, args ...string) error {
	output, err := c.processes.NewCommand(ctx, append(args, "--data-dir", n.Dir)...).CombinedOutput()
	if err != nil {
		return fmt.Errorf("numero %v: %w: %s", args, err, output)
	}
	return nil
}
