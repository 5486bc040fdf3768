package fsm

import (
	"encoding/hex"
	"math"

	"example.com/numero/internal/lineage"
)

// historyIDBytes gives a history's id the length of a cluster's.
const historyIDBytes = 12

// GetLineage returns the lineage, at this node's applied index. The state
// does not know the id of a cluster that has no ancestor, so the caller supplies it.
func (m *Machine) GetLineage(clusterID string) (current lineage.Lineage) {
	m.mu.Lock()
	defer m.mu.Unlock()
	return m.live.meta.Lineage.WithDefaultHistory(clusterID)
}

// GetLineage is Machine.GetLineage for the view's state.
func (v *View) GetLineage(clusterID string) lineage.Lineage {
	return v.state.meta.Lineage.WithDefaultHistory(clusterID)
}

// addMovement adds one move of a counter, or one unseal's skip, to the lineage.
func (s *state) addMovement(distance int64) {
	if distance <= 0 || !s.meta.tracksMovement() {
		return
	}
	movement := &s.meta.Lineage.Movement
	*movement += min(distance, lineage.MaxMove, math.MaxInt64-*movement)
}

// startMovement makes the counter's later moves count toward the lineage's movement.
func (c *counterUpdate) startMovement() {
	c.movedFrom, c.countsMovement = c.Last, true
	if c.granted != nil {
		c.movedFrom = max(c.Last, c.granted.First-1)
	} else if c.Last == None {
		c.movedFrom = c.seq.Current.Spec.Start - 1
	}
}

// recordMovement adds how far the counter has moved since it was opened or last saved.
func (s *state) recordMovement(c *counterUpdate) {
	if c.countsMovement {
		s.addMovement(min(c.Last-c.movedFrom-1, lineage.MaxMove) + 1) // in this order, nothing overflows
		c.startMovement()
	}
}

// newFork returns the fork at which a child history would leave this state.
func (m *meta) newFork() lineage.Fork {
	fork := lineage.Fork{Index: m.Applied, Movement: m.Lineage.Movement}
	if m.Seal != nil && m.Seal.Reason == SealRollback {
		// Where the two branches diverged is not known.
		fork.Movement = m.Lineage.GetInitialMovement()
	}
	return fork
}

// beginSuccession runs at an unseal. A cluster that was sealed on evidence starts
// a new history, so that the same evidence does not seal it again.
func (s *state) beginSuccession(minEpoch int64) {
	current := s.meta.Lineage
	if seal := s.meta.Seal; seal.History != "" {
		id := hex.EncodeToString(s.meta.LogHash[:historyIDBytes])
		current = current.WithDefaultHistory(seal.History).StartChild(id, s.meta.newFork())
		s.checkpoints.recordFork(seal)
		minEpoch = max(minEpoch, seal.Successor.Epoch+1)
	}
	if current.Pending {
		current.Epoch, current.Pending = max(s.now, current.Epoch+1, minEpoch), false
	}
	s.meta.Lineage = current
}
