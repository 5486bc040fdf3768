// Package peer carries RPCs between nodes: TLS keyed by the cluster's secret, a
// handshake that identifies both ends, and frames over pooled connections. It
// does not interpret payloads.
package peer

import (
	"context"
	"crypto/tls"
	"math/rand/v2"
	"net"
	"sync"
	"time"

	"example.com/numero/internal/lineage"
)

// maxIdleConns are pooled for each peer: for appends, heartbeats, forwarding, reads and the other RPCs.
const maxIdleConns = 6

// Options configure a Transport.
type Options struct {
	// Secrets holds the current secret, then any that are also accepted.
	Secrets [][]byte
	// GetLocalInfo returns this node's current NodeInfo.
	GetLocalInfo func() NodeInfo
	Registry     *NodeRegistry
	// Timeout bounds a handshake.
	Timeout time.Duration
	// OnDisconnect is called when an incoming connection from the same cluster ends.
	OnDisconnect func(id string)
	// GetSuccession returns this cluster's claim, for the handshake. OnSuccession
	// receives that of a node in another cluster.
	GetSuccession func() lineage.Succession
	OnSuccession  func(lineage.Succession)
	// WrapConn, if set, wraps each connection.
	WrapConn func(net.Conn) net.Conn
}

// Transport is one node's end of all its peer connections. It is safe for concurrent use.
type Transport struct {
	options   Options
	run       uint64
	tlsConfig *tls.Config
	listener  net.Listener // nil until Listen
	ctx       context.Context
	cancel    context.CancelFunc

	mutex     sync.Mutex
	conns     map[*conn]struct{}
	idleConns map[string][]*conn // by node id
}

// NewTransport returns a Transport that does not listen yet.
func NewTransport(options Options) (*Transport, error) {
	tlsConfig, err := newTLSConfig(options.Secrets)
	if err != nil {
		return nil, err
	}
	t := &Transport{options: options, run: rand.Uint64(), tlsConfig: tlsConfig, conns: map[*conn]struct{}{}, idleConns: map[string][]*conn{}}
	t.ctx, t.cancel = context.WithCancel(context.Background())
	return t, nil
}

// Close closes the listener and every connection. It does not wait for handlers.
func (t *Transport) Close() {
	t.cancel()
	if t.listener != nil {
		_ = t.listener.Close() // first, so that a peer that is disconnected cannot connect again
	}
	t.mutex.Lock()
	defer t.mutex.Unlock()
	for c := range t.conns {
		c.close()
	}
}

func (t *Transport) newHandshake(local NodeInfo, to string) handshake {
	return handshake{From: local, To: to, Run: t.run, Succession: t.options.GetSuccession()}
}

func (t *Transport) recordHandshake(local NodeInfo, received handshake) {
	t.options.Registry.Update(received.From)
	if local.InOtherCluster(received.From) {
		t.options.OnSuccession(received.Succession)
	}
}

func (t *Transport) trackConn(raw net.Conn, newTLSConn func(net.Conn, *tls.Config) *tls.Conn) *conn {
	if t.options.WrapConn != nil {
		raw = t.options.WrapConn(raw)
	}
	c := &conn{raw: raw, tls: newTLSConn(raw, t.tlsConfig)}
	t.mutex.Lock()
	defer t.mutex.Unlock()
	t.conns[c] = struct{}{}
	if t.ctx.Err() != nil {
		c.close()
	}
	return c
}

func (t *Transport) closeConn(c *conn) {
	c.close()
	t.mutex.Lock()
	defer t.mutex.Unlock()
	delete(t.conns, c)
}

// acquireIdleConn returns nil if the pool has no connection to the peer's current address.
func (t *Transport) acquireIdleConn(id string) *conn {
	info, _ := t.options.Registry.Find(id)
	t.mutex.Lock()
	var c *conn
	if idle := t.idleConns[id]; len(idle) > 0 {
		c = idle[len(idle)-1]
		t.idleConns[id] = idle[:len(idle)-1]
	}
	t.mutex.Unlock()
	if c != nil && c.remote.RaftAddr != info.RaftAddr {
		t.closeConn(c)
		t.closeIdleConns(id)
		return nil
	}
	return c
}

func (t *Transport) releaseConn(c *conn, isUsable bool) {
	t.mutex.Lock()
	idle := t.idleConns[c.remote.ID]
	isPooled := isUsable && c.isReusable && len(idle) < maxIdleConns
	if isPooled {
		t.idleConns[c.remote.ID] = append(idle, c)
	}
	t.mutex.Unlock()
	if !isPooled {
		t.closeConn(c)
	}
}

func (t *Transport) closeIdleConns(id string) {
	t.mutex.Lock()
	idle := t.idleConns[id]
	delete(t.idleConns, id)
	t.mutex.Unlock()
	for _, c := range idle {
		t.closeConn(c)
	}
}
