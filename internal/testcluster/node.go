package testcluster

import (
	"context"
	"net/http"
	"os"
	"slices"
	"strings"
)

// Node is one `numero serve` process across its restarts. Start reads its fields.
type Node struct {
	Process
	// Dir is the data directory.
	Dir string
	// Binary overrides the cluster's, as during an upgrade.
	Binary string
	// HTTP, Raft and Gossip are the listen addresses.
	HTTP, Raft, Gossip string
	// RESP is a free address for `--resp`.
	RESP string
	// SecretFile may be set to "", for a node that generates its own secret.
	SecretFile string
	// Join lists gossip addresses. If it is nil, it is those of all nodes of the cluster.
	Join []string
	// Flags follow the cluster's, and so override them.
	Flags []string
	// CommandPrefix precedes the command, as in {"ip", "netns", "exec", "a"}. It must exec, not fork.
	CommandPrefix []string

	cluster *Cluster
}

// URL returns the base URL of the node's plain HTTP port.
func (n *Node) URL() string { return "http://" + n.HTTP }

// AssignPorts gives the node new addresses for its next Start.
func (n *Node) AssignPorts() error {
	block, err := ReservePorts()
	if err != nil {
		return err
	}
	n.cluster.portBlocks = append(n.cluster.portBlocks, block)
	n.HTTP, n.Raft, n.Gossip, n.RESP = block.Addresses[0], block.Addresses[1], block.Addresses[2], block.Addresses[3]
	return nil
}

// Start starts the node and does not wait until it is ready.
func (n *Node) Start() error {
	binary := n.cluster.Binary
	if n.Binary != "" {
		binary = n.Binary
	}
	n.Command = slices.Concat(n.CommandPrefix, []string{binary}, n.buildArguments(), n.cluster.Flags, n.Flags)
	return n.Process.Start()
}

func (n *Node) buildArguments() []string {
	args := []string{"serve", "--data-dir", n.Dir, "--name", n.Name, "--http", n.HTTP, "--raft", n.Raft, "--gossip", n.Gossip}
	if n.cluster.EnableRESP {
		args = append(args, "--resp", n.RESP)
	}
	if n.SecretFile == "" {
		return args
	}
	args = append(args, "--secret-file", n.SecretFile)
	join := n.Join
	if join == nil {
		for _, peer := range n.cluster.Nodes {
			join = append(join, peer.Gossip)
		}
	}
	if len(join) > 0 {
		args = append(args, "--join", strings.Join(join, ","))
	}
	return args
}

// Wipe kills the node and removes its data directory.
func (n *Node) Wipe() error {
	n.Kill()
	return os.RemoveAll(n.Dir)
}

// WaitReady waits until /readyz succeeds. It fails at once if the process exits.
func (n *Node) WaitReady(ctx context.Context) error { return n.waitForProbe(ctx, "/readyz") }

// WaitLive waits until /livez succeeds, which it does before the node is in a cluster.
func (n *Node) WaitLive(ctx context.Context) error { return n.waitForProbe(ctx, "/livez") }

func (n *Node) waitForProbe(ctx context.Context, path string) error {
	return n.WaitUntil(ctx, func() error {
		_, err := n.Send(ctx, Request{Method: http.MethodGet, Path: path, Token: new("")})
		return err
	})
}
