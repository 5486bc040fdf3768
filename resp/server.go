// Package resp serves the Redis protocol, RESP2 and RESP3. It decodes commands,
// passes each pipeline to package service, and encodes the results.
package resp

import (
	"context"
	"log/slog"
	"net"
	"sync/atomic"
	"time"

	"github.com/prometheus/client_golang/prometheus"

	"example.com/numero/internal/listener"
	"example.com/numero/service"
)

// Options configure a Server.
type Options struct {
	Addr string
	// Listeners has the TLS certificate and the connection limit of the node.
	Listeners *listener.Group
	// Version is the build's version, which HELLO and INFO show.
	Version string
	Logger  *slog.Logger
	// Metrics may be nil.
	Metrics prometheus.Registerer
}

// Server is a node's Redis port.
type Server struct {
	options  Options
	listener *listener.Listener
	metrics  *metrics
	// accepting ends when connections are to close after their current pipeline.
	accepting        context.Context
	stopAccepting    context.CancelFunc
	lastConnectionID atomic.Int64
}

// Listen binds the port. Clients wait in its backlog until Serve is called.
func Listen(options Options) (*Server, error) {
	port, err := options.Listeners.Listen(options.Addr)
	if err != nil {
		return nil, err
	}
	server := &Server{options: options, listener: port, metrics: newMetrics(options.Metrics, port)}
	server.accepting, server.stopAccepting = context.WithCancel(context.Background())
	return server, nil
}

// Addr returns the address that was bound.
func (s *Server) Addr() *net.TCPAddr { return s.listener.Addr().(*net.TCPAddr) }

// Serve answers clients until Drain or Close is called.
func (s *Server) Serve(operations *service.Service) {
	for {
		conn, err := s.listener.Accept()
		if err != nil { // the listener retries every error but its closing
			return
		}
		go newConnection(s, operations, conn).serve()
	}
}

// Drain serves for another delay, so that a load balancer can remove the node. It
// then closes the port, and each connection once the commands that it has read are
// answered. It waits for that until ctx ends.
func (s *Server) Drain(ctx context.Context, delay time.Duration) error {
	defer s.Close()
	select {
	case <-time.After(delay):
	case <-ctx.Done():
	}
	s.listener.Close()
	s.stopAccepting()
	return s.listener.WaitUntilEmpty(ctx)
}

// Close closes the port and every connection at once.
func (s *Server) Close() {
	s.listener.Close()
	s.stopAccepting()
	s.listener.CloseConnections()
}
