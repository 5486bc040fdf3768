package cluster

import "example.com/numero/fsm"

// GetCommandFormat returns the format in which commands are to be encoded: the
// state's, or the highest that every member supports if an upgrade is imminent.
func (n *Node) GetCommandFormat() int {
	return max(n.machine.GetFormat(), n.discoverer.GetCommonFormat())
}

// selectEntryFormat returns the format of the leader's next entry. The first entry
// in a higher format than the state's is the upgrade entry.
func (n *Node) selectEntryFormat() int {
	if n.machine.GetFormat() == fsm.Version {
		return fsm.Version
	}
	return n.discoverer.ComputeCommonFormat()
}
