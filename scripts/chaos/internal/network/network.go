//go:build linux

// Package network puts a proxy on each address that a node advertises to its
// peers, so that the links between processes can be cut, slowed and made lossy
// without root.
package network

import (
	"context"
	"math/rand/v2"
	"net"
	"net/netip"
	"slices"
	"sync"
	"time"
)

// Condition is what befalls traffic from one node to another.
type Condition struct {
	// Cut drops datagrams. TCP data waits until the cut ends, as if sent again.
	Cut bool
	// Blocked cuts, both ways, only the connections that the sender opened, as a firewall does.
	Blocked bool
	// Reset breaks the sender's connections and refuses new ones, so that a live node looks dead.
	Reset bool
	Delay time.Duration
	// Loss is the share of datagrams that are dropped, and of TCP writes that must be sent again.
	Loss float64
}

// retransmission is Linux's shortest wait before it sends a lost segment again.
const retransmission = 200 * time.Millisecond

// Link is one direction between two nodes.
type Link struct{ From, To int }

type rule struct {
	links []Link
	Condition
}

// Network is the links between some nodes, which it knows by number.
type Network struct {
	// owner finds the node that opened a connection.
	owner func(socketInode uint32) (node int, found bool)
	open  context.Context
	close context.CancelFunc

	mu      sync.Mutex
	rules   []*rule
	changed chan struct{}
	senders map[netip.AddrPort]sender
}

type sender struct {
	node  int
	proxy *net.UDPConn
}

// New makes a network on loopback. pids gives each node's process, or zero.
func New(pids func() []int) *Network {
	n := &Network{changed: make(chan struct{}), senders: map[netip.AddrPort]sender{}}
	n.owner = func(inode uint32) (int, bool) {
		node := slices.IndexFunc(pids(), func(pid int) bool { return holdsSocket(pid, inode) })
		return node, node >= 0
	}
	n.open, n.close = context.WithCancel(context.Background())
	return n
}

// Close ends every proxy and connection.
func (n *Network) Close() { n.close() }

// ApplyCondition puts links under a condition until heal is called. Conditions add up.
func (n *Network) ApplyCondition(c Condition, links ...Link) (heal func()) {
	r := &rule{links, c}
	n.change(func() { n.rules = append(n.rules, r) })
	return func() {
		n.change(func() { n.rules = slices.DeleteFunc(n.rules, func(other *rule) bool { return other == r }) })
	}
}

func (n *Network) change(edit func()) {
	n.mu.Lock()
	defer n.mu.Unlock()
	edit()
	close(n.changed)
	n.changed = make(chan struct{})
}

// condition also gives a channel that is closed when it may have changed.
func (n *Network) condition(link Link) (c Condition, changed <-chan struct{}) {
	n.mu.Lock()
	defer n.mu.Unlock()
	for _, r := range n.rules {
		if slices.Contains(r.links, link) {
			c = Condition{c.Cut || r.Cut, c.Blocked || r.Blocked, c.Reset || r.Reset, c.Delay + r.Delay, max(c.Loss, r.Loss)}
		}
	}
	return c, n.changed
}

// Between is both directions between a node and each of some others.
func Between(node int, others ...int) (links []Link) {
	for _, other := range others {
		if other != node {
			links = append(links, Link{node, other}, Link{other, node})
		}
	}
	return links
}

// From is the links that lead from a node, among some links.
func From(node int, links []Link) []Link {
	return slices.DeleteFunc(links, func(l Link) bool { return l.From != node })
}

// To is the links that lead to a node, among some links.
func To(node int, links []Link) []Link {
	return slices.DeleteFunc(links, func(l Link) bool { return l.To != node })
}

// Proxy returns the address that a node should advertise for one that it listens on, by TCP and UDP.
func (n *Network) Proxy(node int, listening string) (string, error) {
	target, err := netip.ParseAddrPort(listening)
	if err != nil {
		return "", err
	}
	listener, datagrams, err := listen()
	if err != nil {
		return "", err
	}
	context.AfterFunc(n.open, func() { listener.Close(); datagrams.Close() })
	n.change(func() { n.senders[target] = sender{node, datagrams} })
	go n.relayConnections(listener, node, listening)
	go n.relayDatagrams(datagrams, node, target)
	return listener.Addr().String(), nil
}

// listen finds a loopback port that is free for both protocols.
func listen() (listener net.Listener, datagrams *net.UDPConn, err error) {
	for range 20 {
		listener, err = net.Listen("tcp4", "127.0.0.1:0")
		if err != nil {
			break
		}
		datagrams, err = net.ListenUDP("udp4", net.UDPAddrFromAddrPort(listener.Addr().(*net.TCPAddr).AddrPort()))
		if err == nil {
			break
		}
		listener.Close()
	}
	return listener, datagrams, err
}

func (n *Network) relayDatagrams(proxy *net.UDPConn, node int, target netip.AddrPort) {
	buffer := make([]byte, 64<<10)
	for {
		size, source, err := proxy.ReadFromUDPAddrPort(buffer)
		if err != nil {
			return
		}
		n.mu.Lock()
		from, known := n.senders[source]
		n.mu.Unlock()
		c, _ := n.condition(Link{from.node, node})
		if !known || c.Cut || c.Blocked || c.Reset || rand.Float64() < c.Loss {
			continue
		}
		datagram := slices.Clone(buffer[:size])
		// It leaves from the sender's own proxy, where an answer belongs. UDP may lose it.
		time.AfterFunc(c.Delay, func() { _, _ = from.proxy.WriteToUDPAddrPort(datagram, target) })
	}
}
