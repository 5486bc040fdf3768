// Package gossip discovers the nodes that hold the cluster's secret, and spreads
// their peer.NodeInfo. It decides nothing: only the leader changes the membership.
package gossip

import (
	"cmp"
	"context"
	"encoding/json/v2"
	"errors"
	"fmt"
	"log"
	"maps"
	"net"
	"regexp"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/hashicorp/memberlist"

	"example.com/numero/cluster/internal/datadir"
	"example.com/numero/cluster/internal/nodeerror"
	"example.com/numero/cluster/internal/peer"
	"example.com/numero/internal/catalog"
	"example.com/numero/internal/secretkey"
)

// ErrOtherCluster matches the failure to join a node of another cluster.
var ErrOtherCluster = errors.New("it is in another cluster")

// memberlist keeps only the text of a delegate's error, so Join parses it.
const otherClusterFormat = "node %s belongs to cluster %s and this node to %s;"

var otherClusterPattern = regexp.MustCompile(fmt.Sprintf(otherClusterFormat, `(\S+)`, `(\S+)`, `(\S+)`))

// Options configure a Pool.
type Options struct {
	// BindAddr is listened on. AdvertiseAddr, if set, is what peers are told.
	BindAddr, AdvertiseAddr string
	// Secrets holds the current secret, then any that are also accepted.
	Secrets      [][]byte
	LocalID      string
	GetClusterID func() string
	Registry     *peer.NodeRegistry
	// OnOtherCluster is called with each node that is found in another cluster, and must not block.
	OnOtherCluster func(peer.NodeInfo)
	// Timeout bounds one exchange with a peer.
	Timeout time.Duration
	Logger  *log.Logger
}

// Pool is this node's membership in the gossip pool. It is safe for concurrent use.
type Pool struct {
	list     *memberlist.Memberlist
	addr     string
	delegate *delegate
}

// Open binds the gossip port. Its errors are for operators.
func Open(options Options) (*Pool, error) {
	d := &delegate{options: options, liveIDs: map[string]string{}}
	d.metadata.Store(new([]byte))
	config, err := newMemberlistConfig(options, d)
	if err != nil {
		return nil, err
	}
	list, err := memberlist.Create(config)
	if err != nil {
		text := err.Error()
		if strings.Contains(text, "advertise address") {
			return nil, fmt.Errorf("cannot tell at which address peers reach %s; give one with --gossip-advertise", options.BindAddr)
		}
		return nil, fmt.Errorf("cannot open the gossip port %s (%s); stop what is using it, or choose another address with --gossip",
			options.BindAddr, text[strings.LastIndex(text, ": ")+2:])
	}
	return &Pool{list: list, addr: list.LocalNode().Address(), delegate: d}, nil
}

func newMemberlistConfig(options Options, d *delegate) (config *memberlist.Config, err error) {
	config = memberlist.DefaultLANConfig()
	// Each start has a new name, because memberlist rejects a known name at a new address.
	config.Name = options.LocalID + "." + datadir.NewID()[:8]
	config.Label = "numero"
	config.ProbeInterval, config.ProbeTimeout = options.Timeout/2, options.Timeout/4
	config.GossipInterval, config.TCPTimeout = options.Timeout/10, options.Timeout
	config.EnableCompression = false
	// With a path, memberlist queries the first name server itself, and so bypasses /etc/hosts.
	config.DNSConfigPath = ""
	config.Logger = options.Logger
	config.Delegate, config.Events, config.Alive, config.Merge = d, d, d, d

	keys := make([][]byte, len(options.Secrets))
	for index, secret := range options.Secrets {
		keys[index] = secretkey.Derive(secret, "gossip")
	}
	config.Keyring, err = memberlist.NewKeyring(keys, keys[0])
	if err != nil {
		return nil, err
	}
	config.BindAddr, config.BindPort, err = resolveAddress(options.BindAddr)
	if err != nil {
		return nil, fmt.Errorf("cannot use the --gossip address: %w", err)
	}
	if options.AdvertiseAddr != "" {
		config.AdvertiseAddr, config.AdvertisePort, err = resolveAddress(options.AdvertiseAddr)
		if err != nil {
			return nil, fmt.Errorf("cannot use the advertised gossip address: %w", err)
		}
	}
	return config, checkAdvertisedName(cmp.Or(options.AdvertiseAddr, options.BindAddr), cmp.Or(config.AdvertiseAddr, config.BindAddr))
}

// checkAdvertisedName rejects a host name that resolves to a loopback address, as Debian
// maps a host's own name to 127.0.1.1. Peers would be told that address, and dial themselves.
func checkAdvertisedName(addr, resolvedIP string) error {
	host, _, _ := net.SplitHostPort(addr)
	if net.ParseIP(host) != nil || strings.Contains(strings.ToLower(host), "localhost") || !net.ParseIP(resolvedIP).IsLoopback() {
		return nil
	}
	return fmt.Errorf("the name %s resolves to the loopback address %s on this host, at which no peer can reach it; "+
		"correct /etc/hosts, or give this host's IP address with --gossip-advertise", host, resolvedIP)
}

// resolveAddress is needed because memberlist accepts only IP addresses.
func resolveAddress(addr string) (ip string, port int, err error) {
	resolved, err := net.ResolveTCPAddr("tcp", addr)
	if err != nil {
		return "", 0, err
	}
	if resolved.IP == nil || resolved.IP.IsUnspecified() {
		return "0.0.0.0", resolved.Port, nil
	}
	return resolved.IP.String(), resolved.Port, nil
}

// GetAddr returns the advertised address.
func (p *Pool) GetAddr() string { return p.addr }

// Close closes the port without notifying peers.
func (p *Pool) Close() { _ = p.list.Shutdown() } // always nil

// Announce starts to spread this node's NodeInfo, and does not wait.
func (p *Pool) Announce(info peer.NodeInfo) error {
	metadata, err := json.Marshal(info)
	if err != nil {
		return err
	}
	// The metadata grows when the node joins a cluster, and memberlist panics if it is too long.
	const growthBytes = 64
	if len(metadata) > memberlist.MetaMaxSize || !info.Joined && len(metadata)+growthBytes > memberlist.MetaMaxSize {
		return errors.New("the node's name, version and advertised addresses are too long to gossip; shorten them to 300 bytes in all")
	}
	p.delegate.metadata.Store(&metadata)
	_ = p.list.UpdateNode(time.Nanosecond) // the timeout only ends the wait for the broadcast
	return nil
}

// Join exchanges state with the node at addr. Its errors match ErrRefused, and
// may match peer.ErrWrongSecret or ErrOtherCluster.
func (p *Pool) Join(ctx context.Context, addr string) error {
	result := make(chan error, 1)
	go func() { // memberlist takes no context, but has its own timeouts
		_, err := p.list.Join([]string{addr})
		result <- err
	}()
	var err error
	select {
	case err = <-result:
	case <-ctx.Done():
		err = ctx.Err()
	}
	if err == nil {
		return nil
	}
	text := cmp.Or(errors.Unwrap(err), err).Error() // the first of a list
	if strings.Contains(strings.ToLower(text), "no installed keys could decrypt") {
		return nodeerror.NewRefusedError(catalog.JoinWrongSecret(addr), peer.ErrWrongSecret)
	}
	if match := otherClusterPattern.FindStringSubmatch(text); match != nil {
		return nodeerror.NewRefusedError(catalog.JoinOtherCluster(addr, match[1], match[2], match[3]), ErrOtherCluster)
	}
	return nodeerror.NewRefusedError(catalog.JoinUnreachable(addr, strings.TrimSpace(text[strings.LastIndex(text, ":")+1:])))
}

// ListPeers returns the other nodes that gossip considers alive, in a new slice.
func (p *Pool) ListPeers() []peer.NodeInfo {
	d := p.delegate
	d.mutex.Lock()
	ids := slices.Compact(slices.Sorted(maps.Values(d.liveIDs)))
	d.mutex.Unlock()
	var peers []peer.NodeInfo
	for _, id := range ids {
		if info, found := d.options.Registry.Find(id); found && id != d.options.LocalID {
			peers = append(peers, info)
		}
	}
	return peers
}

// delegate implements memberlist's callbacks. They run under its lock, and must not call it.
type delegate struct {
	options  Options
	metadata atomic.Pointer[[]byte]

	mutex   sync.Mutex
	liveIDs map[string]string // node id by gossip name
}

func decodeNodeInfo(node *memberlist.Node) (info peer.NodeInfo, ok bool) {
	err := json.Unmarshal(node.Meta, &info)
	return info, err == nil && info.ID != ""
}

// NotifyAlive rejects the nodes of other clusters, even if they hold the same secret.
func (d *delegate) NotifyAlive(node *memberlist.Node) error {
	local := peer.NodeInfo{ClusterID: d.options.GetClusterID()}
	if info, ok := decodeNodeInfo(node); ok && info.InOtherCluster(local) {
		d.options.OnOtherCluster(info)
		return fmt.Errorf(otherClusterFormat, info.Name, info.ClusterID, local.ClusterID)
	}
	return nil
}

// NotifyMerge fails a join with another cluster. A NodeInfo without a cluster id
// proves nothing, because it may predate the node's joining one.
func (d *delegate) NotifyMerge(nodes []*memberlist.Node) (err error) {
	local := peer.NodeInfo{ClusterID: d.options.GetClusterID()}
	for _, node := range nodes {
		info, ok := decodeNodeInfo(node)
		if !ok || node.State != memberlist.StateAlive {
			continue
		}
		if local.InSameCluster(info) {
			return nil
		}
		err = cmp.Or(err, d.NotifyAlive(node))
	}
	return err
}

func (d *delegate) NotifyJoin(node *memberlist.Node) { d.NotifyUpdate(node) }

func (d *delegate) NotifyUpdate(node *memberlist.Node) {
	info, ok := decodeNodeInfo(node)
	if !ok {
		return
	}
	d.mutex.Lock()
	d.liveIDs[node.Name] = info.ID
	d.mutex.Unlock()
	d.options.Registry.Update(info)
}

func (d *delegate) NotifyLeave(node *memberlist.Node) {
	d.mutex.Lock()
	defer d.mutex.Unlock()
	delete(d.liveIDs, node.Name)
}

func (d *delegate) NodeMeta(int) []byte           { return *d.metadata.Load() }
func (*delegate) NotifyMsg([]byte)                {}
func (*delegate) GetBroadcasts(int, int) [][]byte { return nil }
func (*delegate) LocalState(bool) []byte          { return nil }
func (*delegate) MergeRemoteState([]byte, bool)   {}
