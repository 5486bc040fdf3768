// Package listener accepts the client connections of a node. All ports of a
// Group share one connection limit and one TLS certificate.
package listener

import (
	"cmp"
	"crypto/tls"
	"fmt"
	"log/slog"
	"net"
	"sync"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/promauto"
)

const (
	// DefaultMaxConnections is the default of Options.MaxConnections.
	DefaultMaxConnections = 12_000
	// evictionSampleSize is how many connections an eviction compares.
	evictionSampleSize = 64
)

// Options configure a Group.
type Options struct {
	// CertFile and KeyFile enable TLS. They are reloaded when they change.
	CertFile, KeyFile string
	// MaxConnections is lowered if the process may not open that many files.
	MaxConnections int
	Logger         *slog.Logger
	// Metrics may be nil.
	Metrics prometheus.Registerer
}

// Group holds at most a fixed number of connections. At the limit it closes one
// that has long had no response, because rejecting the new connection would let
// idle and slow clients lock all others out.
type Group struct {
	maxConnections int
	// certificates is nil without TLS.
	certificates *certificateFiles
	logger       *slog.Logger
	startTime    time.Time

	mu          sync.Mutex
	connections map[*trackedConn]struct{}
}

// NewGroup loads the certificate, if there is one. It opens no port.
func NewGroup(options Options) (*Group, error) {
	group := &Group{
		maxConnections: min(cmp.Or(options.MaxConnections, DefaultMaxConnections), countSpareDescriptors()),
		logger:         options.Logger, startTime: time.Now(), connections: map[*trackedConn]struct{}{},
	}
	if options.CertFile == "" && options.KeyFile == "" {
		return group, nil
	}
	group.certificates = &certificateFiles{certFile: options.CertFile, keyFile: options.KeyFile, logger: options.Logger}
	err := group.certificates.load()
	if err != nil {
		return nil, fmt.Errorf("cannot use the TLS certificate %s with the key %s: %w", options.CertFile, options.KeyFile, err)
	}
	promauto.With(options.Metrics).NewGaugeFunc(
		prometheus.GaugeOpts{Name: "numero_tls_certificate_expiry_timestamp_seconds", Help: "When the certificate in use expires."},
		func() float64 { return float64(group.certificates.getCurrent().Leaf.NotAfter.Unix()) })
	return group, nil
}

// GetMaxConnections returns the limit that is in force.
func (g *Group) GetMaxConnections() int { return g.maxConnections }

// Listen binds a TCP address. With TLS, the handshake offers alpnProtocols.
func (g *Group) Listen(address string, alpnProtocols ...string) (*Listener, error) {
	port, err := net.Listen("tcp", address)
	if err != nil {
		return nil, err
	}
	listener := &Listener{Listener: port, group: g}
	if g.certificates != nil {
		listener.tlsConfig = &tls.Config{
			NextProtos:     alpnProtocols,
			GetCertificate: func(*tls.ClientHelloInfo) (*tls.Certificate, error) { return g.certificates.getCurrent(), nil },
		}
	}
	return listener, nil
}

// trackConnection adds conn, and returns the connection to evict for it, or nil.
func (g *Group) trackConnection(conn *trackedConn) (evicted *trackedConn) {
	g.mu.Lock()
	defer g.mu.Unlock()
	if len(g.connections) >= g.maxConnections {
		sampleCount := 0
		for candidate := range g.connections { // map iteration starts at a random element
			if evicted == nil || candidate.lastWrite.Load() < evicted.lastWrite.Load() {
				evicted = candidate
			}
			sampleCount++
			if sampleCount == evictionSampleSize {
				break
			}
		}
	}
	g.connections[conn] = struct{}{}
	conn.listener.openCount.Add(1)
	return evicted
}

// untrackConnection may be called more than once for a connection.
func (g *Group) untrackConnection(conn *trackedConn) {
	g.mu.Lock()
	defer g.mu.Unlock()
	if _, found := g.connections[conn]; found {
		delete(g.connections, conn)
		conn.listener.openCount.Add(-1)
	}
}

func (g *Group) listConnections(listener *Listener) []*trackedConn {
	g.mu.Lock()
	defer g.mu.Unlock()
	var connections []*trackedConn
	for conn := range g.connections {
		if conn.listener == listener {
			connections = append(connections, conn)
		}
	}
	return connections
}
