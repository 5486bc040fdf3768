package httpapi

import (
	"context"
	"errors"
	"log/slog"
	"net"
	"sync/atomic"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/promauto"
	"github.com/valyala/fasthttp"

	"example.com/numero/internal/listener"
)

// drainGracePeriod is how long a drain waits for clients to send one more
// request, whose response has "Connection: close".
const drainGracePeriod = 250 * time.Millisecond

// ServerOptions configure the port of a Server.
type ServerOptions struct {
	Addr string
	// CertFile and KeyFile enable TLS. They are reloaded when they change.
	CertFile, KeyFile string
	// MaxConnections is 12,000 if it is zero. At the limit, a new connection
	// evicts one that has long had no response.
	MaxConnections int
	Logger         *slog.Logger
	// Metrics may be nil.
	Metrics prometheus.Registerer
}

// Server is a node's HTTP port. It has no HTTP/2, so that the limit on
// connections also bounds concurrent requests.
type Server struct {
	// Listeners has the connection limit and the certificate, for other ports to share.
	Listeners *listener.Group

	http     *fasthttp.Server
	listener *listener.Listener
	draining atomic.Bool
}

// Listen binds the port. Clients wait in its backlog until Serve is called.
func Listen(options ServerOptions) (*Server, error) {
	group, err := listener.NewGroup(listener.Options{
		CertFile: options.CertFile, KeyFile: options.KeyFile, MaxConnections: options.MaxConnections, Logger: options.Logger, Metrics: options.Metrics,
	})
	if err != nil {
		return nil, err
	}
	port, err := group.Listen(options.Addr, "http/1.1")
	if err != nil {
		return nil, err
	}
	server := &Server{Listeners: group, http: newProtocolServer(options.Logger), listener: port}
	// The request of an evicted connection still runs to its end.
	server.http.Concurrency = group.GetMaxConnections() + max(group.GetMaxConnections()/4, 1000)

	factory := promauto.With(options.Metrics)
	factory.NewGaugeFunc(prometheus.GaugeOpts{Name: "numero_http_connections", Help: "Open HTTP connections."},
		func() float64 { return float64(port.CountConnections()) })
	factory.NewCounterFunc(prometheus.CounterOpts{Name: "numero_http_connections_evicted_total", Help: "Connections closed to make room for new ones."},
		func() float64 { return float64(port.CountEvictions()) })
	return server, nil
}

// Addr returns the address that was bound.
func (s *Server) Addr() *net.TCPAddr { return s.listener.Addr().(*net.TCPAddr) }

// Serve passes requests to api until Drain is called, and then returns nil.
func (s *Server) Serve(api *API) error { return s.serveWithHandler(api.serveRequest) }

func (s *Server) serveWithHandler(handler fasthttp.RequestHandler) error {
	s.http.Handler = func(request *fasthttp.RequestCtx) {
		handler(request)
		if s.draining.Load() {
			request.SetConnectionClose()
		}
	}
	return s.http.Serve(s.listener)
}

// Drain stops the server without failing a request. During delay it still serves
// but keeps no connection alive, so that a load balancer can remove the node.
// Then it closes the port and waits for the requests in flight, until ctx ends.
func (s *Server) Drain(ctx context.Context, delay time.Duration) error {
	if delay > 0 {
		s.draining.Store(true)
		select {
		case <-time.After(delay):
		case <-ctx.Done():
		}
	}
	s.listener.Close()
	s.draining.Store(true)

	// Shutdown drops a request that is in transit on a keep-alive connection, so
	// busy clients first learn from a response that their connection ends.
	grace, cancel := context.WithTimeout(ctx, drainGracePeriod)
	defer cancel()
	_ = s.listener.WaitUntilEmpty(grace) // idle connections remain
	defer s.Close()
	if err := s.http.ShutdownWithContext(ctx); err != nil && !errors.Is(err, net.ErrClosed) {
		return err
	}
	return s.listener.WaitUntilEmpty(ctx) // Shutdown does not track the hijacked connections of HTTP/1.0
}

// Close closes the port and every connection at once.
func (s *Server) Close() {
	s.listener.Close()
	s.listener.CloseConnections()
}
