package cluster

import (
	"net"
	"sync/atomic"
	"time"

	"github.com/hashicorp/raft"

	"example.com/numero/cluster/internal/raftlog"
)

// hookedStore has each write made by a function.
type hookedStore struct {
	raftlog.Store
	write func(func() error) error
}

func (s hookedStore) StoreLogs(entries []*raft.Log) error {
	return s.write(func() error { return s.Store.StoreLogs(entries) })
}

func (s hookedStore) DeleteRange(from, to uint64) error {
	return s.write(func() error { return s.Store.DeleteRange(from, to) })
}

func (s hookedStore) Set(key, value []byte) error {
	return s.write(func() error { return s.Store.Set(key, value) })
}

// faultyDisk runs fault, if there is one, before each write to the log's store.
type faultyDisk struct{ fault atomic.Pointer[func() error] }

func (d *faultyDisk) set(fault func() error) { d.fault.Store(&fault) }

func (d *faultyDisk) write(change func() error) error {
	if fault := d.fault.Load(); fault != nil {
		if err := (*fault)(); err != nil {
			return err
		}
	}
	return change()
}

// faultyLink is a node's network. While it is cut nothing passes, and no connection breaks.
type faultyLink struct {
	cut   atomic.Bool
	delay atomic.Int64 // of each message that the node sends
}

func (l *faultyLink) wrap(conn net.Conn) net.Conn { return &faultyConn{Conn: conn, link: l} }

type faultyConn struct {
	net.Conn
	link   *faultyLink
	closed atomic.Bool
}

func (c *faultyConn) waitForLink() {
	for c.link.cut.Load() && !c.closed.Load() {
		time.Sleep(time.Millisecond)
	}
}

func (c *faultyConn) Read(p []byte) (int, error) {
	defer c.waitForLink()
	return c.Conn.Read(p)
}

func (c *faultyConn) Write(p []byte) (int, error) {
	time.Sleep(time.Duration(c.link.delay.Load()))
	c.waitForLink()
	return c.Conn.Write(p)
}

func (c *faultyConn) Close() error {
	c.closed.Store(true)
	return c.Conn.Close()
}
