package cluster

// GetQuorumSize returns how many voters make a majority.
func (n *Node) GetQuorumSize() int { return len(n.group.ListVoterIDs())/2 + 1 }
