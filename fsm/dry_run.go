package fsm

import (
	"errors"
	"slices"
	"sync"
	"time"
)

// DryRun applies commands to a temporary copy of the state, so a preview or a dry run executes the
// same code as the real command.
type DryRun struct {
	state  *state
	now    time.Time
	offset ZoneOffset
	scopes []string
}

// RunDryRun calls run with a copy of the current state. Apply continues meanwhile,
// and the copy does not see its entries.
func (m *Machine) RunDryRun(now time.Time, offset ZoneOffset, run func(*DryRun)) (err error) {
	var s *state
	var source *store
	var readers *sync.WaitGroup
	err = m.runLocked(func() {
		m.commit()
		batch := m.store.db.NewIndexedBatch()
		s = newState(batch, m.live.meta, newRevisionCache(), new(tokenSet))
		s.batch = batch
		s.pinned = must(batch.NewIter(nil))
		source = m.store.acquire()
		readers = m.readers
		readers.Add(1)
	})
	if err != nil {
		return err
	}
	defer readers.Done()
	defer func() { err = errors.Join(err, s.pinned.Close(), s.discardBatch(), source.release()) }()
	defer recoverStorageError(&err)
	s.now = now.UnixMilli()
	s.meta.Floors = slices.Clip(s.meta.Floors)
	s.offsets = m.zoneOffsets.getOffsets(now, s.meta.Zones, offset)
	run(&DryRun{state: s, now: now, offset: offset})
	return nil
}

// Apply applies one command.
func (dryRun *DryRun) Apply(c Command) Result {
	if failure := checkScopes(c.Operation, dryRun.scopes); failure != nil {
		return newErrorResult(failure)
	}
	c.Token, dryRun.state.planner.allocations = 0, nil // the last Result may still be in use
	if len(dryRun.state.offsets) < len(dryRun.state.meta.Zones) {
		dryRun.state.offsets = getZoneOffsets(dryRun.now, dryRun.state.meta.Zones, dryRun.offset)
	}
	// Encoding folds the command's text, and converts it to the state's format.
	decoded, err := new(commandDecoder).decodeCommand(c.Encode(dryRun.state.meta.Format))
	check(err)
	return dryRun.state.applyCommand(decoded)
}

// AllowAnyDate disables the future_days check for subsequent commands.
func (dryRun *DryRun) AllowAnyDate() { dryRun.state.allowAnyDate = true }

// IgnoreSeal lets the commands that follow reserve from a sealed state.
func (dryRun *DryRun) IgnoreSeal() { dryRun.state.meta.Seal = nil }

// GetRevision returns the revision of an allocation that Apply returned.
func (dryRun *DryRun) GetRevision(allocation *Allocation) *Revision {
	return dryRun.state.sequences.getRevision(allocation.Sequence, allocation.Revision)
}
