// Package server runs one node: a member of a cluster, its HTTP and Redis ports, its
// metrics and its archive, from start to drain.
package server

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"net"
	"sync"
	"time"

	"github.com/prometheus/client_golang/prometheus"

	"example.com/numero/cluster"
	"example.com/numero/httpapi"
	"example.com/numero/resp"
	"example.com/numero/service"
)

// stopTimeout bounds each step of a drain. Together they fit in the 30 s that
// Kubernetes allows by default.
const stopTimeout = 8 * time.Second

// Config describes a node. Start fills in the loggers and registries of its parts.
type Config struct {
	Cluster cluster.Config
	HTTP    httpapi.ServerOptions
	// RESPAddr is where the Redis protocol is served. If it is empty, it is not.
	RESPAddr string
	// Advertise is the host of each advertised address that Cluster leaves empty.
	Advertise string
	// URLHost is Advertise for the HTTP port alone.
	URLHost string
	// NoAuth and DevToken are those of service.Options.
	NoAuth     bool
	DevToken   string
	Backups    BackupConfig
	DrainDelay time.Duration
	Logger     *slog.Logger
}

// Node is a running member whose client ports are open. Clients wait in their backlogs until Serve is called.
type Node struct {
	*cluster.Node
	// URL is the advertised one.
	URL string
	// Service and API can be used before Serve.
	Service *service.Service
	API     *httpapi.API

	config Config
	port   *httpapi.Server
	// respPort is nil unless Config.RESPAddr is set.
	respPort *resp.Server
}

// Start runs a node, which may not be ready yet. The caller must call Serve or Close.
// The ports are opened first, so that an address in use leaves no data directory behind.
func Start(config Config) (*Node, error) {
	registry := newRegistry(config)
	if config.Logger == nil {
		config.Logger = slog.New(slog.DiscardHandler)
	}
	config.HTTP.Logger, config.HTTP.Metrics = config.Logger, registry
	port, err := httpapi.Listen(config.HTTP)
	if _, network := errors.AsType[*net.OpError](err); network {
		return nil, fmt.Errorf("cannot open the HTTP port: %w; stop what is using it, or choose another host:port with --http", err)
	} else if err != nil {
		return nil, err
	}
	n := &Node{config: config, port: port}
	err = n.listenRESP(registry)
	if err == nil {
		err = n.startMember(registry)
	}
	if err != nil {
		n.closePorts()
		return nil, err
	}
	return n, nil
}

func (n *Node) startMember(registry *prometheus.Registry) error {
	c := n.config
	if c.NoAuth && !n.IsLoopback() {
		return fmt.Errorf("--no-auth would let anyone who reaches %s take numbers; give --http a loopback address, or use tokens", c.HTTP.Addr)
	}
	member, err := resolveAdvertisedAddresses(c, n.port.Addr())
	if err != nil {
		return err
	}
	member.Backup, err = openBackups(c.Backups, member.DataDir)
	if err != nil {
		return err
	}
	member.Logger, member.Metrics = c.Logger, registry
	n.Node, err = cluster.Start(member)
	if err != nil {
		return err
	}
	n.URL = member.URL
	n.Service = service.New(n.Node, service.Options{NoAuth: c.NoAuth, DevToken: c.DevToken, Metrics: registry})
	n.API = httpapi.New(n.Service, httpapi.Options{Logger: c.Logger, Registry: registry})
	return nil
}

// IsLoopback reports whether only this host can reach the HTTP port.
func (n *Node) IsLoopback() bool { return n.port.Addr().IP.IsLoopback() }

// Serve blocks until ctx ends or the node stops by itself. It then drains and
// closes the node, and returns the error that stopped it, if there was one.
func (n *Node) Serve(ctx context.Context) error {
	servingCtx, stopServing := context.WithCancel(ctx)
	defer stopServing()
	var goroutines sync.WaitGroup
	var serveErr error
	goroutines.Go(func() {
		serveErr = n.port.Serve(n.API)
		stopServing()
	})
	if n.respPort != nil {
		goroutines.Go(func() { n.respPort.Serve(n.Service) })
	}
	goroutines.Go(func() { syncTokenChanges(servingCtx, n.GetState(), n.config.Logger) })
	drainDelay := n.config.DrainDelay
	select {
	case <-servingCtx.Done():
	case <-n.Done():
		drainDelay = 0
		stopServing()
	}

	// Leadership is transferred first, while the ports still serve requests.
	transferCtx, cancel := context.WithTimeout(context.Background(), stopTimeout)
	defer cancel()
	n.Drain(transferCtx)
	drainCtx, cancel := context.WithTimeout(context.Background(), drainDelay+stopTimeout)
	defer cancel()
	if err := n.drainPorts(drainCtx, drainDelay); err != nil {
		n.config.Logger.Warn("cut off calls that had not finished", "after", drainDelay+stopTimeout)
	}
	if n.Err() == nil { // a request may hang on the disk that stopped the node
		goroutines.Wait()
		return cmp.Or(n.Close(), serveErr)
	}
	return n.Close()
}

// Close stops the node without a drain of its ports. Serve calls it.
func (n *Node) Close() error {
	n.closePorts()
	ctx, cancel := context.WithTimeout(context.Background(), stopTimeout)
	defer cancel()
	err := n.Shutdown(ctx)
	return cmp.Or(n.Err(), err)
}
