package membership

import (
	"context"
	"encoding/json/jsontext"
	"encoding/json/v2"
	"errors"
	"io/fs"
	"maps"
	"slices"
	"sync/atomic"
	"time"

	"example.com/numero/cluster/internal/datadir"
	"example.com/numero/cluster/internal/gossip"
	"example.com/numero/cluster/internal/health"
	"example.com/numero/cluster/internal/peer"
	"example.com/numero/cluster/internal/wait"
	"example.com/numero/fsm"
)

const firstRejoinInterval = 50 * time.Millisecond

// Discoverer keeps this node and the members informed of each other's addresses and
// formats. It is safe for concurrent use.
type Discoverer struct {
	*Environment
	getLastStatuses func() health.Statuses
	wake            wait.Signal
	commonFormat    atomic.Int64
}

// NewDiscoverer returns a Discoverer. getLastStatuses says which members are reachable.
func NewDiscoverer(environment *Environment, getLastStatuses func() health.Statuses) *Discoverer {
	d := &Discoverer{Environment: environment, getLastStatuses: getLastStatuses, wake: wait.NewSignal()}
	d.commonFormat.Store(fsm.Format1)
	return d
}

// LoadPeers adds the members' saved addresses to the registry, so that a restart needs no JoinAddrs.
func (d *Discoverer) LoadPeers() {
	var peers map[string]peer.NodeInfo
	content, err := d.Identity.Directory.ReadFile(datadir.PeersFile)
	if err == nil {
		err = json.Unmarshal(content, &peers)
	}
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		d.Logger.Warn("ignoring the saved addresses of peers", "error", err)
		return
	}
	for _, info := range peers {
		info.Serial = 1 // below that of any running node, whose own NodeInfo takes precedence
		d.Registry.Update(info)
	}
}

// joinAll returns the result of joining each address.
func (e *Environment) joinAll(ctx context.Context, addrs []string) map[string]error {
	return wait.CallAll(addrs, func(addr string) (error, error) { return e.Gossip.Join(ctx, addr), nil })
}

// CheckSecret fails if this node is in no cluster and the only peers that respond
// have another secret. A member keeps running, because the peers may be misconfigured.
func (d *Discoverer) CheckSecret() error {
	if d.Identity.GetClusterID() != "" {
		return nil
	}
	ctx, cancel := context.WithTimeout(d.Group.Context, d.Group.Timeouts.RPC)
	defer cancel()
	for _, err := range d.joinAll(ctx, d.JoinAddrs) {
		if errors.Is(err, peer.ErrWrongSecret) && len(d.Gossip.ListPeers()) == 0 {
			return err
		}
	}
	return nil
}

// ContactPeers tries once to reach the configured addresses and those of the members.
// It does nothing on a node that is in no cluster.
func (d *Discoverer) ContactPeers(ctx context.Context) {
	if d.Identity.GetClusterID() == "" {
		return
	}
	addrs := slices.DeleteFunc(append(d.listMissingMemberAddrs(), d.JoinAddrs...), func(addr string) bool { return addr == "" })
	slices.Sort(addrs)
	d.joinAll(ctx, slices.Compact(addrs))
}

// RunRejoin retries the addresses of missing nodes until the node stops. memberlist
// forgets them after half a minute.
func (d *Discoverer) RunRejoin() {
	pendingAddrs := slices.Clone(d.JoinAddrs)
	for interval := firstRejoinInterval; ; interval = min(2*interval, d.Group.Timeouts.RPC) {
		addrs := slices.Clone(pendingAddrs)
		if missingAddrs := d.listMissingMemberAddrs(); len(missingAddrs) > 0 || !d.Identity.GetLocalInfo().Joined {
			addrs = append(slices.DeleteFunc(missingAddrs, func(addr string) bool { return addr == "" }), d.JoinAddrs...)
		}
		slices.Sort(addrs)
		for addr, err := range d.joinAll(d.Group.Context, slices.Compact(addrs)) {
			switch {
			case err == nil:
				pendingAddrs = slices.DeleteFunc(pendingAddrs, func(pending string) bool { return pending == addr })
			case errors.Is(err, peer.ErrWrongSecret), errors.Is(err, gossip.ErrOtherCluster):
				d.Warn(err.Error())
			}
		}
		if !wait.Sleep(d.Group.Context, interval, nil) {
			return
		}
	}
}

// listMissingMemberAddrs returns the last gossip address, or "", of each member that is unreachable or not in gossip.
func (d *Discoverer) listMissingMemberAddrs() (addrs []string) {
	livePeers, statuses := d.Gossip.ListPeers(), d.getLastStatuses()
	for _, id := range d.Group.ListMemberIDs() {
		_, isReachable := statuses[id]
		isInGossip := slices.ContainsFunc(livePeers, func(info peer.NodeInfo) bool { return info.ID == id })
		if id != d.Group.LocalID && (!isReachable || !isInGossip) {
			info, _ := d.Registry.Find(id)
			addrs = append(addrs, info.GossipAddr)
		}
	}
	return addrs
}

// Wake tells the Discoverer that a NodeInfo or the configuration has changed.
func (d *Discoverer) Wake() { d.wake.Notify() }

// RunMetadataSync announces this node's NodeInfo, saves those of the members and
// updates the common format after each Wake, until the node stops.
func (d *Discoverer) RunMetadataSync() {
	var announced peer.NodeInfo
	var saved map[string]peer.NodeInfo
	for {
		if local := d.Identity.GetLocalInfo(); local != announced {
			announced = local
			if err := d.Gossip.Announce(local); err != nil {
				d.Identity.Failures.Stop(err)
			}
		}
		d.UpdateCommonFormat()
		if peers := d.getMemberInfos(); !maps.Equal(peers, saved) {
			saved = peers
			if err := d.savePeers(peers); err != nil {
				d.Identity.Failures.ReportStorageFailure("saving the peers' addresses", err)
			}
		}
		if !wait.Sleep(d.Group.Context, wait.Forever, d.wake) {
			return
		}
	}
}

func (d *Discoverer) getMemberInfos() map[string]peer.NodeInfo {
	peers := map[string]peer.NodeInfo{}
	for _, id := range d.Group.ListMemberIDs() {
		if info, found := d.Registry.Find(id); found && id != d.Group.LocalID {
			info.Serial = 0
			peers[id] = info
		}
	}
	return peers
}

func (d *Discoverer) savePeers(peers map[string]peer.NodeInfo) error {
	content, err := json.Marshal(peers, json.Deterministic(true), jsontext.WithIndent("  "))
	if err != nil {
		return err
	}
	return d.Identity.Directory.WriteFile(datadir.PeersFile, content)
}

// GetCommonFormat returns the result of the last UpdateCommonFormat.
func (d *Discoverer) GetCommonFormat() int { return int(d.commonFormat.Load()) }

// UpdateCommonFormat stores the result of ComputeCommonFormat.
func (d *Discoverer) UpdateCommonFormat() { d.commonFormat.Store(int64(d.ComputeCommonFormat())) }

// ComputeCommonFormat returns the highest format that every member supports. It
// assumes the oldest format for a member that this node has not heard from.
func (d *Discoverer) ComputeCommonFormat() int {
	memberIDs := d.Group.ListMemberIDs()
	if len(memberIDs) == 0 {
		return fsm.Format1
	}
	format := fsm.Version
	for _, id := range memberIDs {
		if id != d.Group.LocalID {
			info, _ := d.Registry.Find(id)
			format = min(format, max(info.Format, fsm.Format1))
		}
	}
	return format
}
