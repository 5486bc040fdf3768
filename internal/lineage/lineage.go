// Package lineage describes how clusters that share data are related, and
// decides which of them may issue numbers. It is pure: the state machine stores
// a Lineage, and gossip, handshakes and archive manifests carry parts of it.
//
// A history is one linear sequence of committed log entries. Its id is the
// cluster's id until the cluster is unsealed after a rollback or a succession,
// which starts a new history. A restore or a recovery starts one too.
package lineage

import (
	"cmp"
	"slices"
)

// MaxMove is the most that one move adds to Lineage.Movement, which so cannot
// overflow in practice. A difference of MaxMove or more is not a bound.
const MaxMove = 1 << 40

// Fork records where a history left its parent.
type Fork struct {
	// Parent is the id of the parent history.
	Parent string `cbor:"1,keyasint" json:"parent"`
	// Index is the last log entry that was taken from the parent.
	Index uint64 `cbor:"2,keyasint" json:"index"`
	// Movement is a lower bound of the parent's Movement at the fork.
	Movement int64 `cbor:"3,keyasint,omitempty" json:"movement"`
	// Independent is set by `snapshot restore --fork`: the child claims no succession.
	Independent bool `cbor:"4,keyasint,omitempty" json:"independent,omitzero"`
}

// Lineage identifies a history and its ancestors. Treat it as immutable.
type Lineage struct {
	// History is the history's id. The state of a cluster that has no ancestor
	// leaves it empty; see WithDefaultHistory.
	History string `cbor:"1,keyasint,omitempty" json:"history"`
	// Forks lists the ancestors, oldest first.
	Forks []Fork `cbor:"2,keyasint,omitempty" json:"forks,omitempty"`
	// Epoch orders the unsealed histories of one family. It is the Unix time of
	// the first unseal in milliseconds, raised above every epoch that was known
	// then. It is 0 for an original cluster, and inherited while Pending is set.
	Epoch int64 `cbor:"3,keyasint,omitempty" json:"epoch"`
	// Pending is set from a fork until the first unseal.
	Pending bool `cbor:"4,keyasint,omitempty" json:"pending,omitzero"`
	// Movement is the sum of all forward moves of all counters, in this history
	// and its ancestors. A skip counts once, however many counters it moves. So
	// no counter has moved further between two states than their difference.
	Movement int64 `cbor:"5,keyasint,omitempty" json:"movement"`
}

// WithDefaultHistory returns the lineage with clusterID as its History, if it has none.
func (l Lineage) WithDefaultHistory(clusterID string) Lineage {
	l.History = cmp.Or(l.History, clusterID)
	return l
}

// StartChild returns the lineage of a new, pending history that leaves this one
// at fork. It sets fork.Parent.
func (l Lineage) StartChild(history string, fork Fork) Lineage {
	fork.Parent = l.History
	l.Forks = append(slices.Clip(l.Forks), fork)
	l.History, l.Pending = history, true
	return l
}

// IsPendingFork reports whether the history began with an independent fork, and was not unsealed yet.
func (l Lineage) IsPendingFork() bool { return l.Pending && l.Forks[len(l.Forks)-1].Independent }

// listHistories returns the ids of the ancestors, oldest first, and then History.
func (l Lineage) listHistories() []string {
	ids := make([]string, 0, len(l.Forks)+1)
	for _, fork := range l.Forks {
		ids = append(ids, fork.Parent)
	}
	return append(ids, l.History)
}

// getMovementInAncestor returns the movement at which this lineage left the
// history at the given depth of listHistories.
func (l Lineage) getMovementInAncestor(depth int) int64 {
	if depth == len(l.Forks) {
		return l.Movement
	}
	return l.Forks[depth].Movement
}

// GetInitialMovement returns the movement with which the history began.
func (l Lineage) GetInitialMovement() int64 {
	if len(l.Forks) == 0 {
		return 0
	}
	return l.Forks[len(l.Forks)-1].Movement
}

// GetExcessMovement returns an upper bound of how far any counter in other is
// ahead of the same counter in l. related is false if they have no common ancestor.
func (l Lineage) GetExcessMovement(other Lineage) (excess int64, related bool) {
	own, others := l.listHistories(), other.listHistories()
	common := 0
	for common < min(len(own), len(others)) && own[common] == others[common] {
		common++
	}
	if common == 0 {
		return 0, false
	}
	shared := min(l.getMovementInAncestor(common-1), other.getMovementInAncestor(common-1))
	return other.Movement - shared, true
}

// GetSuccession returns what other clusters need to know of this one.
func (l Lineage) GetSuccession() Succession {
	familyDepth := 0
	for depth, fork := range l.Forks {
		if fork.Independent {
			familyDepth = depth + 1
		}
	}
	return Succession{Family: l.listHistories()[familyDepth], History: l.History, Epoch: l.Epoch, Pending: l.Pending}
}

// Succession is a history's claim to be the one in its family that issues numbers.
type Succession struct {
	// Family is the id of the oldest ancestor that is not behind an independent fork.
	Family  string `json:"family,omitempty"`
	History string `json:"history,omitempty"`
	Epoch   int64  `json:"epoch,omitzero"`
	Pending bool   `json:"pending,omitzero"`
}

// IsRelatedTo reports whether the two are different histories of one family.
func (s Succession) IsRelatedTo(other Succession) bool {
	return s.Family != "" && s.Family == other.Family && s.History != other.History
}

// Supersedes reports whether other must seal because s exists. A pending
// history neither supersedes nor is superseded: succession begins at unseal.
func (s Succession) Supersedes(other Succession) bool {
	if !s.IsRelatedTo(other) || s.Pending || other.Pending {
		return false
	}
	return cmp.Or(cmp.Compare(s.Epoch, other.Epoch), cmp.Compare(s.History, other.History)) > 0
}
