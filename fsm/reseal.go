package fsm

import "slices"

// ResealOptions describes the new cluster that Reseal makes.
type ResealOptions struct {
	// Reason is SealRestore or SealRecover.
	Reason SealReason
	// NextIndex is the index after which the new cluster's log continues.
	NextIndex uint64
	// SourceCluster is the id of the cluster that had the state, and Cluster the new id.
	SourceCluster, Cluster string
	// Independent makes the new cluster claim no succession.
	Independent bool
	// Archive, ExcessMovement and UnknownHistories are copied to the Seal.
	Archive          string
	ExcessMovement   int64
	UnknownHistories []string
}

// Reseal turns the state into the start of a new, sealed cluster. No node may be running on it.
func (m *Machine) Reseal(options ResealOptions) error {
	err := m.runLocked(func() {
		s := m.live
		seal := s.meta.newSealForChild(options)
		fork := s.meta.newFork()
		fork.Independent = options.Independent
		s.meta.Lineage = s.meta.Lineage.WithDefaultHistory(options.SourceCluster).StartChild(options.Cluster, fork)
		s.flushPendingWrites()
		s.checkpoints.recordFork(&seal)
		s.auditLog.recordReseal(&seal, options)
		if !seal.Complete {
			s.sequences.markAllUsed()
		}
		s.removePrefix(tableSession.getPrefix())
		s.sessions.cache.trim(0)
		s.meta.Seal, s.meta.SessionCount = &seal, 0
		s.meta.Applied, s.meta.Written = options.NextIndex, options.NextIndex
		m.commit()
		m.applied.Store(options.NextIndex)
	})
	if err == nil {
		_, err = m.Sync()
	}
	return err
}

// newSealForChild keeps what an earlier seal of the state knew about other branches.
func (m *meta) newSealForChild(options ResealOptions) Seal {
	seal := Seal{
		Reason: options.Reason, AsOf: m.WrittenAt,
		Archive: options.Archive, ExcessMovement: options.ExcessMovement, UnknownHistories: options.UnknownHistories,
	}
	if earlier := m.Seal; earlier != nil {
		seal.AsOf = earlier.AsOf
		seal.Complete = earlier.Reason == SealFinal && options.Reason == SealRestore
		seal.ExcessMovement = max(seal.ExcessMovement, earlier.ExcessMovement)
		seal.UnknownHistories = slices.Concat(earlier.UnknownHistories, seal.UnknownHistories)
	}
	return seal
}
