package listener

import (
	"context"
	"crypto/tls"
	"errors"
	"net"
	"runtime"
	"sync/atomic"
	"time"
)

const (
	// writeTimeout bounds each write and not a whole response, so a backup can
	// stream for hours while a client that stops reading is disconnected.
	writeTimeout = time.Minute
	// acceptsPerYield is how many connections Accept returns between yields of the processor.
	acceptsPerYield = 16
	// closePollInterval is how often WaitUntilEmpty counts the connections.
	closePollInterval = 2 * time.Millisecond
)

// Listener is one port of a Group. Close leaves its connections open.
type Listener struct {
	net.Listener
	group *Group
	// tlsConfig is nil without TLS.
	tlsConfig *tls.Config

	acceptedCount, openCount, evictedCount atomic.Int64
}

// Accept returns the next connection. It retries every error but net.ErrClosed.
func (l *Listener) Accept() (net.Conn, error) {
	// Yielding keeps a burst of connections in the kernel's backlog, where it
	// delays no Raft heartbeat.
	if l.acceptedCount.Add(1)%acceptsPerYield == 0 {
		runtime.Gosched()
	}
	accepted, err := l.Listener.Accept()
	for err != nil && !errors.Is(err, net.ErrClosed) { // the host is out of descriptors or memory
		l.group.logger.Error("cannot accept a client connection", "address", l.Addr(), "error", err)
		time.Sleep(time.Second)
		accepted, err = l.Listener.Accept()
	}
	if err != nil {
		return nil, err
	}
	conn := &trackedConn{Conn: accepted, listener: l}
	conn.lastWrite.Store(int64(time.Since(l.group.startTime)))
	if evicted := l.group.trackConnection(conn); evicted != nil {
		evicted.listener.evictedCount.Add(1)
		evicted.Close()
	}
	if l.tlsConfig != nil {
		return tls.Server(conn, l.tlsConfig), nil
	}
	return conn, nil
}

// CountConnections returns how many connections of this port are open.
func (l *Listener) CountConnections() int64 { return l.openCount.Load() }

// CountEvictions returns how many connections of this port were closed at the limit.
func (l *Listener) CountEvictions() int64 { return l.evictedCount.Load() }

// WaitUntilEmpty blocks until no connection of this port is open, or ctx ends.
func (l *Listener) WaitUntilEmpty(ctx context.Context) error {
	for l.CountConnections() > 0 {
		if err := ctx.Err(); err != nil {
			return err
		}
		time.Sleep(closePollInterval)
	}
	return nil
}

// CloseConnections closes every connection of this port.
func (l *Listener) CloseConnections() {
	for _, conn := range l.group.listConnections(l) {
		conn.Close()
	}
}

// trackedConn records its last write, for the choice of a connection to evict.
// Its times are durations since the group's startTime.
type trackedConn struct {
	net.Conn
	listener *Listener
	// lastWrite starts as the time of the accept.
	lastWrite atomic.Int64
	// deadlineSetAt limits SetWriteDeadline to one call a second, because it
	// costs more than reading the clock.
	deadlineSetAt time.Duration
}

func (c *trackedConn) Write(data []byte) (int, error) {
	now := time.Since(c.listener.group.startTime)
	c.lastWrite.Store(int64(now))
	if c.deadlineSetAt == 0 || now-c.deadlineSetAt > time.Second {
		c.deadlineSetAt = now
		if err := c.SetWriteDeadline(time.Now().Add(writeTimeout)); err != nil {
			return 0, err
		}
	}
	return c.Conn.Write(data)
}

func (c *trackedConn) Close() error {
	c.listener.group.untrackConnection(c)
	return c.Conn.Close()
}
