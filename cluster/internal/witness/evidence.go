package witness

import (
	"github.com/hashicorp/raft"

	"example.com/numero/cluster/internal/replica"
	"example.com/numero/fsm"
	"example.com/numero/internal/lineage"
)

// evidence is what a member knows to be committed.
type evidence struct {
	// Position is that of the last command entry that the member has applied, in this or an earlier run.
	Position fsm.LogPosition `json:"position"`
	// CommitIndex and CommitTerm cover Raft's own entries. They are zero if unknown.
	CommitIndex uint64 `json:"commit_index"`
	CommitTerm  uint64 `json:"commit_term"`
	// History is the id of the member's history, as in lineage.Lineage.
	History string `json:"history"`
}

// State is the part of fsm.Machine that this package reads.
type State interface {
	GetLogPosition() (fsm.LogPosition, error)
	ComparePosition(fsm.LogPosition) (fsm.PositionComparison, error)
	GetLineage(clusterID string) lineage.Lineage
	GetSeal() (seal fsm.Seal, isSealed bool)
}

// Log is the part of raftlog.Log that this package reads.
type Log interface {
	GetLog(index uint64, entry *raft.Log) error
	GetLastEntry() (term, index uint64)
	GetAppliedPosition() fsm.LogPosition
}

// history is a member's state and the log entries that follow it.
type history struct {
	state State
	log   Log
}

func (h history) collectEvidence(clusterID string, commitIndex uint64) (evidence, error) {
	position, err := h.state.GetLogPosition()
	if err != nil {
		return evidence{}, err
	}
	// After a crash the state is at its last flush, and the log is replayed only once a leader is accepted.
	if marked := h.log.GetAppliedPosition(); marked.Index > position.Index {
		position = marked
	}
	collected := evidence{Position: position, History: h.state.GetLineage(clusterID).History}
	var entry raft.Log
	if h.log.GetLog(commitIndex, &entry) == nil {
		collected.CommitIndex, collected.CommitTerm = entry.Index, entry.Term
	}
	return collected, nil
}

// conflictsWith reports whether this history lacks or contradicts an entry that other
// proves committed. What has been compacted away or is in format 1 is no conflict.
func (h history) conflictsWith(other evidence) (bool, error) {
	if _, lastIndex := h.log.GetLastEntry(); other.CommitIndex > lastIndex {
		return true, nil
	}
	var entry raft.Log
	if h.log.GetLog(other.CommitIndex, &entry) == nil && entry.Term != other.CommitTerm {
		return true, nil
	}
	comparison, err := h.state.ComparePosition(other.Position)
	if err != nil || comparison != fsm.PositionAhead {
		return comparison == fsm.PositionDiverged, err
	}
	return h.logConflictsWith(other.Position)
}

// logConflictsWith compares a position that the state has not reached. Only one
// process proposes an entry, so its run identifies the entry even if the term was reused.
func (h history) logConflictsWith(position fsm.LogPosition) (bool, error) {
	if _, lastIndex := h.log.GetLastEntry(); position.Index > lastIndex {
		return true, nil
	}
	var entry raft.Log
	if h.log.GetLog(position.Index, &entry) != nil { // applied and compacted since the comparison
		return false, nil
	}
	if entry.Type != raft.LogCommand {
		return true, nil
	}
	data, err := new(replica.Compressor).DecompressEntry(&entry)
	if err != nil {
		return false, err
	}
	leaderRun, err := fsm.GetEntryLeaderRun(data)
	return err == nil && leaderRun != position.LeaderRun, err
}
