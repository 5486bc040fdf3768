package peer

import "sync"

// NodeInfo is how a node describes itself, in gossip and in every handshake.
type NodeInfo struct {
	ID   string `json:"id"`
	Name string `json:"name"`
	// ClusterID is empty until the node bootstraps a cluster or is invited to one.
	ClusterID string `json:"cluster,omitzero"`
	// Joined is set once the node has seen its own membership committed.
	Joined bool `json:"joined,omitzero"`
	// Serial increases with each change and each start, so the highest is the newest.
	Serial     uint64 `json:"serial"`
	RaftAddr   string `json:"addr"`
	GossipAddr string `json:"gossip"`
	URL        string `json:"url,omitzero"`
	Version    string `json:"version,omitzero"`
	// Format is the newest command and state format that the node can apply.
	Format int `json:"format"`
	// Run identifies the process. Only a handshake sets it.
	Run uint64 `json:"-"`
	// HasArchive is set if the node runs with an archive.
	HasArchive bool `json:"archive,omitzero"`
}

// InOtherCluster reports whether both nodes are in a cluster, and not in the same one.
func (i NodeInfo) InOtherCluster(other NodeInfo) bool {
	return i.ClusterID != "" && other.ClusterID != "" && i.ClusterID != other.ClusterID
}

// InSameCluster reports whether the two nodes belong to one cluster.
func (i NodeInfo) InSameCluster(other NodeInfo) bool {
	return i.ClusterID != "" && i.ClusterID == other.ClusterID
}

// NodeRegistry holds the newest NodeInfo of each node. It maps ids to addresses,
// so that addresses never enter the Raft configuration.
type NodeRegistry struct {
	onChange func()
	mutex    sync.RWMutex
	nodes    map[string]NodeInfo
}

// NewNodeRegistry returns a registry that calls onChange, which must not block, after each change.
func NewNodeRegistry(onChange func()) *NodeRegistry {
	return &NodeRegistry{onChange: onChange, nodes: map[string]NodeInfo{}}
}

// Update stores info unless the registry has a newer one for that node.
func (r *NodeRegistry) Update(info NodeInfo) {
	r.mutex.Lock()
	isNewer := info.Serial > r.nodes[info.ID].Serial
	if isNewer {
		r.nodes[info.ID] = info
	}
	r.mutex.Unlock()
	if isNewer {
		r.onChange()
	}
}

// Find returns the NodeInfo of the node with the given id.
func (r *NodeRegistry) Find(id string) (info NodeInfo, found bool) {
	r.mutex.RLock()
	defer r.mutex.RUnlock()
	info, found = r.nodes[id]
	return info, found
}
