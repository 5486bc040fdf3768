// Package testcluster runs clusters of real server processes on loopback, for
// tests and for the programs under scripts.
package testcluster

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"syscall"

	"example.com/numero/api"
	"example.com/numero/client"
	"example.com/numero/internal/secretkey"
)

// Cluster is a set of Numero nodes that share a secret. Only one goroutine may
// add nodes or change their fields; any may signal them and wait for them.
type Cluster struct {
	// Dir contains SecretFile, and each node's data directory and log.
	Dir, SecretFile string
	// Token is the root credential.
	Token string
	// Binary is the program that nodes and commands run. If it is "", AddNode sets it from GetBinary.
	Binary string
	// Flags are passed to every node.
	Flags []string
	// EnableRESP makes each node listen on its RESP address.
	EnableRESP bool
	Nodes      []*Node

	portBlocks []PortBlock
}

// New returns a cluster without nodes in the existing directory dir.
func New(dir string) (*Cluster, error) {
	secret := []byte(rand.Text() + rand.Text())
	c := &Cluster{Dir: dir, SecretFile: filepath.Join(dir, "secret"), Token: secretkey.DeriveRootCredential(secret)}
	return c, os.WriteFile(c.SecretFile, secret, 0o600)
}

// AddNode adds a node on free ports, and does not start it.
func (c *Cluster) AddNode(name string) (*Node, error) {
	if c.Binary == "" {
		binary, err := GetBinary()
		if err != nil {
			return nil, err
		}
		c.Binary = binary
	}
	dir := filepath.Join(c.Dir, name)
	n := &Node{Name: name, LogFile: dir + ".log", Dir: dir, SecretFile: c.SecretFile, cluster: c}
	c.Nodes = append(c.Nodes, n)
	return n, n.AssignPorts()
}

// AddNodes adds count nodes, which continue the names n1, n2 and so on.
func (c *Cluster) AddNodes(count int) error {
	for range count {
		if _, err := c.AddNode(fmt.Sprint("n", len(c.Nodes)+1)); err != nil {
			return err
		}
	}
	return nil
}

// Bootstrap starts every node, initializes the cluster and waits until all nodes are ready.
func (c *Cluster) Bootstrap(ctx context.Context) error {
	for _, n := range c.Nodes {
		if err := n.Start(); err != nil {
			return err
		}
	}
	for _, n := range c.Nodes {
		if err := n.WaitLive(ctx); err != nil {
			return err
		}
	}
	root := c.NewClient(c.Nodes[0])
	defer root.Close()
	if _, err := root.InitCluster(ctx, true); err != nil {
		return err
	}
	return c.WaitReady(ctx)
}

// WaitReady waits until every node is ready.
func (c *Cluster) WaitReady(ctx context.Context) error {
	for _, n := range c.Nodes {
		if err := n.WaitReady(ctx); err != nil {
			return err
		}
	}
	return nil
}

// URLs returns the base URL of every node.
func (c *Cluster) URLs() []string { return listURLs(c.Nodes) }

func listURLs(nodes []*Node) (urls []string) {
	for _, n := range nodes {
		urls = append(urls, n.URL())
	}
	return urls
}

// NewClient returns a client with the cluster's token for nodes, or for all nodes if none is given.
func (c *Cluster) NewClient(nodes ...*Node) *client.Client {
	if len(nodes) == 0 {
		nodes = c.Nodes
	}
	root, err := client.New(client.Config{URLs: listURLs(nodes), Token: c.Token})
	if err != nil {
		panic(err) // only for a cluster without nodes
	}
	return root
}

// WaitForLeader waits until the cluster's status names a running node as the leader, and returns that node.
func (c *Cluster) WaitForLeader(ctx context.Context) (*Node, error) {
	root := c.NewClient()
	defer root.Close()
	var leader *Node
	err := WaitUntil(ctx, func() error {
		status, err := root.Cluster(ctx)
		index := slices.IndexFunc(c.Nodes, func(n *Node) bool { return n.Name == status.Leader && n.IsRunning() })
		if index < 0 {
			return errors.Join(errors.New("no running node is the leader"), err)
		}
		leader = c.Nodes[index]
		return nil
	})
	return leader, err
}

// CheckVoters fails unless the members in status are exactly nodes, and all are healthy voters.
func CheckVoters(status api.Cluster, nodes ...*Node) error {
	for _, member := range status.Members {
		isExpected := slices.ContainsFunc(nodes, func(n *Node) bool { return n.Name == member.Name })
		if !isExpected || !member.Healthy || member.Role == "learner" {
			return fmt.Errorf("member %s: expected=%t, healthy=%t, role=%s", member.Name, isExpected, member.Healthy, member.Role)
		}
	}
	if len(status.Members) != len(nodes) {
		return fmt.Errorf("the cluster has %d members, expected %d", len(status.Members), len(nodes))
	}
	return nil
}

// WaitForVoters waits until the cluster's members are exactly nodes, and all are healthy voters.
func (c *Cluster) WaitForVoters(ctx context.Context, nodes ...*Node) error {
	root := c.NewClient(nodes...)
	defer root.Close()
	return WaitUntil(ctx, func() error {
		status, err := root.Cluster(ctx)
		if err != nil {
			return err
		}
		return CheckVoters(status, nodes...)
	})
}

// NewCommand prepares a numero command that uses the root credential on the running nodes.
func (c *Cluster) NewCommand(ctx context.Context, args ...string) *exec.Cmd {
	command := exec.CommandContext(ctx, c.Binary, args...)
	command.Dir, command.SysProcAttr = c.Dir, newChildAttributes(syscall.SIGKILL)
	nodes := slices.DeleteFunc(slices.Clone(c.Nodes), func(n *Node) bool { return !n.IsRunning() })
	if len(nodes) == 0 {
		nodes = c.Nodes // not the default address, where an unrelated server may listen
	}
	command.Env = append(GetCleanEnvironment(), "NUMERO_SECRET_FILE="+c.SecretFile, "NUMERO_URL="+strings.Join(listURLs(nodes), ","))
	return command
}

// Close kills every node and releases the ports. It keeps Dir.
func (c *Cluster) Close() {
	for _, n := range c.Nodes {
		n.Kill()
	}
	for _, block := range c.portBlocks {
		block.Close()
	}
}
