// Package devcluster runs all the nodes of a cluster in one process, for `numero dev`.
package devcluster

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"net"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"sync"
	"time"

	"example.com/numero/cluster"
	"example.com/numero/cmd/numero/internal/definitions"
	"example.com/numero/httpapi"
	"example.com/numero/server"
)

const (
	portsPerNode = 10
	readyTimeout = time.Minute
)

// devFlags replaces the flags in a node's error messages with those of `numero dev`.
var devFlags = strings.NewReplacer("with --raft", "with --http", "with --resp", "with --http", "with --gossip", "with --http", "with --data-dir", "with --dir")

// Config describes a cluster.
type Config struct {
	Dir   string
	Nodes int
	// HTTP is the first node's address.
	HTTP string
	// Token is the token that requests must carry. If it is empty, authentication is disabled.
	Token string
	// Sequences replace the examples.
	Sequences []definitions.Entry
	Version   string
	Logger    *slog.Logger
}

// Cluster is a running cluster whose sequences are defined.
type Cluster struct {
	// Example is the key of a sequence that accepts a reserve with no body, or empty.
	Example string

	config Config
	nodes  []*server.Node
}

// Start returns once every node is ready. Callers wait in the ports' backlogs until Serve.
func Start(ctx context.Context, config Config) (*Cluster, error) {
	c := &Cluster{config: config}
	if err := c.startNodes(ctx); err != nil {
		for _, node := range c.nodes {
			_ = node.Close() // the first error is the one to act on
		}
		return nil, err
	}
	return c, nil
}

func (c *Cluster) startNodes(ctx context.Context) error {
	first, err := net.ResolveTCPAddr("tcp", c.config.HTTP)
	if err != nil {
		return fmt.Errorf("--http takes host:port, such as 127.0.0.1:7400: %w", err)
	}
	if c.config.Token == "" && !first.IP.IsLoopback() {
		return fmt.Errorf("anyone who reaches %s could take numbers; give --token, or a loopback address", c.config.HTTP)
	}
	if err := c.checkDir(); err != nil {
		return err
	}
	for i := range c.config.Nodes {
		config, err := c.buildNodeConfig(i, *first)
		if err != nil {
			return err
		}
		node, err := server.Start(config)
		if err != nil {
			return errors.New(devFlags.Replace(err.Error()))
		}
		c.nodes = append(c.nodes, node)
	}
	readyCtx, cancel := context.WithTimeout(ctx, readyTimeout)
	defer cancel()
	for _, node := range c.nodes {
		if err := node.WaitUntilReady(readyCtx); err != nil {
			return cmp.Or(ctx.Err(), fmt.Errorf("%s is not ready: %w", node.GetName(), err))
		}
	}
	return c.defineSequences(ctx)
}

func getNodeName(i int) string { return "n" + strconv.Itoa(i+1) }

// checkDir rejects a directory that is not a dev cluster's, or has more nodes than Config.Nodes.
func (c *Cluster) checkDir() error {
	dir := c.config.Dir
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return fmt.Errorf("cannot make the directory: %w; choose another with --dir", err)
	}
	entries, err := os.ReadDir(dir)
	if err != nil {
		return err
	}
	nodeCount := 0
	for ; ; nodeCount++ {
		if _, err := os.Stat(filepath.Join(dir, getNodeName(nodeCount))); err != nil {
			break
		}
	}
	if nodeCount > c.config.Nodes {
		return fmt.Errorf("%s holds a cluster of %d nodes; give --nodes %[2]d, or another --dir", dir, nodeCount)
	}
	for _, entry := range entries {
		if name := entry.Name(); nodeCount == 0 && name[0] != '.' && name != "lost+found" {
			return fmt.Errorf("%s holds %q and is not a directory of `numero dev`; choose an empty one with --dir", dir, name)
		}
	}
	return nil
}

// buildNodeConfig returns the configuration of node i. The first node bootstraps the cluster and generates
// its secret, and the others join it.
func (c *Cluster) buildNodeConfig(i int, first net.TCPAddr) (config server.Config, err error) {
	address := func(ip net.IP, offset int) string {
		at := net.TCPAddr{IP: ip}
		if first.Port != 0 {
			at.Port = first.Port + i*portsPerNode + offset
		}
		return at.String()
	}
	peers, urlHost := net.IPv4(127, 0, 0, 1), ""
	if first.IP.IsLoopback() && first.IP.To4() != nil {
		peers = first.IP
	} else if first.IP == nil || first.IP.IsUnspecified() {
		urlHost = peers.String()
	}
	config = server.Config{
		Cluster: cluster.Config{
			DataDir: filepath.Join(c.config.Dir, getNodeName(i)), Name: getNodeName(i), Version: c.config.Version,
			RaftAddr: address(peers, 1), GossipAddr: address(peers, 2),
		},
		HTTP:     httpapi.ServerOptions{Addr: address(first.IP, 0)},
		RESPAddr: address(first.IP, 3),
		URLHost:  urlHost, NoAuth: c.config.Token == "", DevToken: c.config.Token, Logger: c.config.Logger.With("node", getNodeName(i)),
	}
	if i > 0 {
		config.Cluster.Join = []string{c.nodes[0].GetGossipAddr()}
		config.Cluster.Secrets, err = cluster.ReadSecrets(filepath.Join(c.config.Dir, getNodeName(0), cluster.SecretFile))
	}
	return config, err
}

// ListURLs returns the URL of each node, in order.
func (c *Cluster) ListURLs() (urls []string) {
	for _, node := range c.nodes {
		urls = append(urls, node.URL)
	}
	return urls
}

// ListRESPPorts returns the port of each node's Redis protocol, in order.
func (c *Cluster) ListRESPPorts() (ports []string) {
	for _, node := range c.nodes {
		ports = append(ports, strconv.Itoa(node.GetRESPAddr().Port))
	}
	return ports
}

// Serve serves requests until ctx is done or a node fails. The removal of a node stops only that node.
func (c *Cluster) Serve(ctx context.Context) error {
	ctx, stop := context.WithCancel(ctx)
	defer stop()
	var serving sync.WaitGroup
	failures := make([]error, len(c.nodes))
	for i, node := range c.nodes {
		serving.Go(func() {
			if err := node.Serve(ctx); errors.Is(err, cluster.ErrRemoved) {
				c.config.Logger.Warn("a node was removed from the cluster", "node", getNodeName(i))
			} else if err != nil {
				failures[i] = err
				stop()
			}
		})
	}
	serving.Wait()
	return cmp.Or(failures...)
}
