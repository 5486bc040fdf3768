package server

import (
	"context"
	"fmt"
	"net"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"golang.org/x/sync/errgroup"

	"example.com/numero/resp"
)

// listenRESP opens the Redis port, if there is one, with the HTTP port's certificate and connection limit.
func (n *Node) listenRESP(registry *prometheus.Registry) (err error) {
	config := n.config
	if config.RESPAddr == "" {
		return nil
	}
	n.respPort, err = resp.Listen(resp.Options{
		Addr: config.RESPAddr, Listeners: n.port.Listeners, Version: config.Cluster.Version, Logger: config.Logger, Metrics: registry,
	})
	if err != nil {
		return fmt.Errorf("cannot open the Redis port: %w; stop what is using it, or choose another host:port with --resp", err)
	}
	if config.NoAuth && !n.respPort.Addr().IP.IsLoopback() {
		return fmt.Errorf("--no-auth would let anyone who reaches %s take numbers; give --resp a loopback address, or use tokens", config.RESPAddr)
	}
	return nil
}

// GetRESPAddr returns the address of the Redis port, or nil if the node has none.
func (n *Node) GetRESPAddr() *net.TCPAddr {
	if n.respPort == nil {
		return nil
	}
	return n.respPort.Addr()
}

// drainPorts drains the ports at the same time.
func (n *Node) drainPorts(ctx context.Context, delay time.Duration) error {
	var drains errgroup.Group
	drains.Go(func() error { return n.port.Drain(ctx, delay) })
	if n.respPort != nil {
		drains.Go(func() error { return n.respPort.Drain(ctx, delay) })
	}
	return drains.Wait()
}

func (n *Node) closePorts() {
	n.port.Close()
	if n.respPort != nil {
		n.respPort.Close()
	}
}
