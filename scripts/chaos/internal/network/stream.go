//go:build linux

package network

import (
	"context"
	"math/rand/v2"
	"net"
	"slices"
	"sync"
	"time"
)

// chunksInFlight bounds what a held connection takes from its sender, as a TCP window does.
const chunksInFlight = 64

func (n *Network) relayConnections(listener net.Listener, node int, target string) {
	for {
		caller, err := listener.Accept()
		if err != nil {
			return
		}
		go n.relay(caller, node, target)
	}
}

// stream is one connection through a proxy.
type stream struct {
	network *Network
	dialed  Link
	ctx     context.Context
}

func (n *Network) relay(caller net.Conn, node int, target string) {
	ctx, end := context.WithCancel(n.open)
	defer end()
	context.AfterFunc(ctx, func() { caller.Close() })
	from, found := n.owner(peerInode(caller))
	s := stream{n, Link{from, node}, ctx}
	// A handshake needs both directions, and a refusal must travel back too.
	if !found || !s.waitOpen(s.dialed) || !s.waitOpen(Link{node, from}) {
		return
	}
	callee, err := new(net.Dialer).DialContext(ctx, "tcp4", target)
	if err != nil {
		return
	}
	context.AfterFunc(ctx, func() { callee.Close() })
	go func() {
		defer end()
		s.waitReset()
	}()
	var both sync.WaitGroup
	both.Go(func() { s.carry(s.dialed, caller, callee) })
	both.Go(func() { s.carry(Link{node, from}, callee, caller) })
	both.Wait()
}

// waitOpen waits until data may pass in a direction, and reports whether the connection still stands.
func (s stream) waitOpen(direction Link) bool {
	for {
		connection, changed := s.network.condition(s.dialed)
		if way, _ := s.network.condition(direction); connection.Reset || !way.Cut && !connection.Blocked {
			return !connection.Reset
		}
		select {
		case <-changed:
		case <-s.ctx.Done():
			return false
		}
	}
}

func (s stream) waitReset() {
	for c, changed := s.network.condition(s.dialed); !c.Reset; c, changed = s.network.condition(s.dialed) {
		select {
		case <-changed:
		case <-s.ctx.Done():
			return
		}
	}
}

// carry delivers one direction's bytes in order, and then its end.
func (s stream) carry(direction Link, source, sink net.Conn) {
	type chunk struct {
		data []byte
		due  time.Time
	}
	chunks := make(chan chunk, chunksInFlight)
	go func() {
		defer close(chunks)
		buffer := make([]byte, 32<<10)
		for {
			size, err := source.Read(buffer)
			c, _ := s.network.condition(direction)
			if rand.Float64() < c.Loss {
				c.Delay += retransmission
			}
			select {
			case chunks <- chunk{slices.Clone(buffer[:size]), time.Now().Add(c.Delay)}:
			case <-s.ctx.Done():
				return
			}
			if err != nil {
				return
			}
		}
	}()
	defer sink.Close()
	for c := range chunks {
		time.Sleep(time.Until(c.due))
		if !s.waitOpen(direction) {
			return
		}
		if _, err := sink.Write(c.data); err != nil {
			return
		}
	}
}
