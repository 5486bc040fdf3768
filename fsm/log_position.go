package fsm

import (
	"crypto/sha256"
	"encoding/binary"
)

// LogPosition identifies the whole history that led to a state. Raft's index and
// term cannot, because nodes whose disks were rolled back use them again.
type LogPosition struct {
	// Index is the index of the last applied entry.
	Index uint64 `json:"index"`
	// LeaderRun identifies the process that proposed that entry.
	LeaderRun uint64 `json:"leader_run"`
	// Hash is a running hash of all entries since the upgrade to format 2. It is
	// zero in format 1.
	Hash Digest `json:"hash"`
}

// PositionComparison says how a LogPosition relates to a state's own history.
type PositionComparison int

// The results of ComparePosition.
const (
	// PositionUnknown means that the position or the state is in format 1.
	PositionUnknown PositionComparison = iota
	// PositionIncluded means that the state's history passes through the position.
	PositionIncluded
	// PositionAhead means that the state has not reached the position's index.
	PositionAhead
	// PositionDiverged means that the state has another history up to that index.
	PositionDiverged
)

// recentPositionCount is how many positions a Machine keeps in memory.
const recentPositionCount = 4096

func (m *meta) getLogPosition() LogPosition {
	return LogPosition{Index: m.Applied, LeaderRun: m.LeaderRun, Hash: m.LogHash}
}

// advanceLogPosition adds the entry at meta.Applied to the running hash, and
// records the first index of each leader process. That is the index after
// previousIndex, the last applied entry: Raft's own entries in between never reach
// Apply, and a rollback may have reused the index of a lost command for one of them.
func (s *state) advanceLogPosition(previousIndex, leaderRun uint64, data []byte) {
	if leaderRun != s.meta.LeaderRun {
		s.meta.LeaderRun = leaderRun
		s.save(tableLeaderRun.getPrefix().appendInt64(int64(previousIndex+1)), new(leaderRun))
	}
	entryHash := sha256.Sum256(data)
	input := append(make([]byte, 0, 64), s.meta.LogHash[:]...)
	input = binary.BigEndian.AppendUint64(input, s.meta.Applied)
	sum := sha256.Sum256(append(input, entryHash[:]...))
	s.meta.LogHash = Digest(sum[:len(Digest{})])
}

// GetLogPosition returns the position of the last applied entry.
func (m *Machine) GetLogPosition() (position LogPosition, err error) {
	err = m.runLocked(func() { position = m.live.meta.getLogPosition() })
	return position, err
}

// GetLogPosition returns the position of the last entry that the view holds.
func (v *View) GetLogPosition() LogPosition { return v.state.meta.getLogPosition() }

// ComparePosition compares a position from another node or an archive of the same
// cluster with this state's history. It compares a recent position by its hash.
// It compares an older one by its LeaderRun, which log compaction does not remove:
// histories diverge only where different processes proposed the same index.
func (m *Machine) ComparePosition(other LogPosition) (comparison PositionComparison, err error) {
	err = m.runLocked(func() { comparison = m.comparePosition(other) })
	return comparison, err
}

func (m *Machine) comparePosition(other LogPosition) PositionComparison {
	s := m.live
	recent := m.recentPositions[other.Index%recentPositionCount]
	switch {
	case other.Index > s.meta.Applied:
		return PositionAhead
	case other.Hash == Digest{} || !s.meta.hasLogPosition():
		return PositionUnknown
	case recent == other:
		return PositionIncluded
	case recent.Index == other.Index:
		return PositionDiverged
	}
	for _, data := range s.scanRange(tableLeaderRun.getPrefix(), tableLeaderRun.getPrefix().appendInt64(int64(other.Index)).getSuccessor(), true) {
		if parse[uint64](data) == other.LeaderRun {
			return PositionIncluded
		}
		return PositionDiverged
	}
	if other.LeaderRun != 0 { // the other history was in format 2 at an index at which this one was not
		return PositionDiverged
	}
	return PositionUnknown
}

func (m *Machine) recordPosition() LogPosition {
	position := m.live.meta.getLogPosition()
	m.recentPositions[position.Index%recentPositionCount] = position
	return position
}
