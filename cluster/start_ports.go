package cluster

import (
	"cmp"
	"context"
	"fmt"
	"net"
	"strconv"

	"example.com/numero/cluster/internal/gossip"
	"example.com/numero/cluster/internal/membership"
	"example.com/numero/cluster/internal/peer"
)

// gossipPool is a gossip.Pool, or disabledGossip.
type gossipPool interface {
	membership.Gossip
	Close()
}

// disabledGossip is the gossipPool of a node that has no ports.
type disabledGossip struct{}

func (disabledGossip) Announce(peer.NodeInfo) error { return nil }
func (disabledGossip) ListPeers() []peer.NodeInfo   { return nil }
func (disabledGossip) Close()                       {}

func (disabledGossip) Join(context.Context, string) error {
	return fmt.Errorf("%w: a node in memory cannot join another", ErrRefused)
}

func (b *nodeBuilder) openPorts() error {
	if b.config.InMemory {
		return nil
	}
	bound, err := b.peers.Listen(b.config.RaftAddr)
	if err != nil {
		return fmt.Errorf("cannot open the Raft port: %w; stop what is using it, or choose another address with --raft", err)
	}
	pool, err := gossip.Open(gossip.Options{
		BindAddr: b.config.GossipAddr, AdvertiseAddr: b.config.GossipAdvertise, Secrets: b.secrets,
		LocalID: b.group.LocalID, GetClusterID: b.identity.GetClusterID, Registry: b.registry,
		OnOtherCluster: b.contacts.Add, Timeout: b.timeouts.RPC, Logger: newLibraryLogger(b.config.Logger, "memberlist"),
	})
	if err != nil {
		return err
	}
	b.gossip = pool
	host := bound.IP.String()
	if bound.IP.IsUnspecified() {
		host, _, _ = net.SplitHostPort(pool.GetAddr())
	}
	b.identity.Advertised.GossipAddr = pool.GetAddr()
	b.identity.Advertised.RaftAddr = cmp.Or(b.config.RaftAdvertise, net.JoinHostPort(host, strconv.Itoa(bound.Port)))
	return nil
}
