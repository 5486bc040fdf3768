package fsm

import (
	"math"
	"slices"

	"example.com/numero/rule"
)

// floor is the skip of one unseal. It determines where counters start that the restored backup did not contain.
type floor struct {
	Skip      int64            `cbor:"1,keyasint,omitempty"`
	Sequences map[string]int64 `cbor:"2,keyasint,omitempty"` // by "tenant/key"
	Time      int64            `cbor:"3,keyasint"`
	KeepHolds bool             `cbor:"4,keyasint,omitempty"`
	// Lift is meta.FloorLifts after the first LiftFloor that followed the unseal, or 0.
	Lift uint32 `cbor:"5,keyasint,omitempty"`
}

func (f *floor) getSkip(r *Revision) int64 {
	if skip, named := f.Sequences[r.Tenant+"/"+r.Key]; named {
		return skip
	}
	return f.Skip
}

// appliesTo reports whether the floor is in force for a sequence. A lifted floor
// stays on a sequence with scopes, per values or ranges, because no one can tell which
// of them the lost cluster used.
func (f *floor) appliesTo(seq *Sequence) bool {
	return f.Lift == 0 || seq.FloorLift < f.Lift && seq.Current.hasSeveralSeries()
}

func (d *Definition) hasSeveralSeries() bool { return d.Scoped || len(d.Spec.Per) > 0 || d.Spec.Ranges }

// getFloor returns the number of values that a new counter must skip if its period begins on start,
// and the time until which they may have been issued.
func (s *counterStore) getFloor(seq *Sequence, start rule.Day) (skip, until int64) {
	for index := range s.meta.Floors {
		f := &s.meta.Floors[index]
		if start <= getLatestDate(f.Time, seq.FutureDays) && f.appliesTo(seq) {
			skip, until = skip+min(f.getSkip(seq.Current), math.MaxInt64-skip), max(until, f.Time)
		}
	}
	return skip, until
}

// hasFloor reports whether any floor is in force for a sequence.
func (s *counterStore) hasFloor(seq *Sequence) bool {
	return slices.ContainsFunc(s.meta.Floors, func(f floor) bool { return f.appliesTo(seq) })
}

// floorEdits records the edits that raised start or step under a floor. The lost
// cluster may have had the same edit, so existing counters skip again when they
// are next opened, even if the floor is lifted before then.
type floorEdits struct {
	Count uint32 `cbor:"1,keyasint,omitempty"`
	// LastStepEdit is Count after the last edit that raised step.
	LastStepEdit uint32 `cbor:"2,keyasint,omitempty"`
	// Skip and Until are the results of getFloor.
	Skip  int64 `cbor:"3,keyasint,omitempty"`
	Until int64 `cbor:"4,keyasint,omitempty"`
	// Through is the last of Skip values from the raised start.
	Through int64 `cbor:"5,keyasint,omitempty"`
}

// planFloorEdit returns seq.FloorEdits as they are after an edit to spec.
func (s *counterStore) planFloorEdit(seq *Sequence, spec *rule.Spec) floorEdits {
	edits := seq.FloorEdits
	start, step := max(seq.Current.Spec.Start, seq.LostStart), max(seq.Current.Spec.Step, seq.LostStep)
	skip, until := s.getFloor(seq, 0)
	if skip == 0 || len(seq.Used) == 0 || spec.Start <= start && spec.Step <= step || !s.meta.skipsAfterFloorEdits() {
		return edits
	}
	edits.Count++
	if spec.Step > step {
		edits.LastStepEdit = edits.Count
	}
	through, _ := addSteps(max(start, spec.Start), skip-1, max(step, spec.Step))
	edits.Skip = max(edits.Skip, skip)
	edits.Until = max(edits.Until, until)
	edits.Through = max(edits.Through, through)
	return edits
}

// recordFloorEdit updates what seq keeps about lost starts and steps, for an edit to
// spec. A restart clears it, because no number of the new counters was printed with them.
func (s *counterStore) recordFloorEdit(seq *Sequence, spec *rule.Spec, isRestart bool) {
	switch old := seq.Current; {
	case isRestart:
		seq.FloorEdits = floorEdits{Count: seq.FloorEdits.Count}
		seq.LostStart = 0
		seq.LostStep = 0
	case old != nil && (s.meta.Seal != nil || s.hasFloor(seq)):
		seq.FloorEdits = s.planFloorEdit(seq, spec)
		seq.LostStart, seq.LostStep = max(seq.LostStart, old.Spec.Start), max(seq.LostStep, old.Spec.Step)
	}
}

// applyRestoreSkips moves an existing counter past what it owes to earlier
// restores: a skip that its closed period deferred, and edits under a floor.
func (c *counterUpdate) applyRestoreSkips() {
	if !c.hasTail {
		return
	}
	c.skipThrough(c.deferredLast, CauseRestore)
	c.deferredLast = None
	edits := &c.seq.FloorEdits
	if c.floorEdits != edits.Count && c.retired == nil && c.period.First <= getLatestDate(edits.Until, c.seq.FutureDays) {
		if c.floorEdits < edits.LastStepEdit {
			c.skipLostValues(edits.Skip, edits.Until)
		}
		c.skipThrough(edits.Through, CauseRestore)
		c.extendDatesToPeriod(edits.Until)
	}
	c.floorEdits = edits.Count
}

// skipLostValues skips n values that a lost cluster may have issued up to the time until.
func (c *counterUpdate) skipLostValues(n, until int64) {
	if n == 0 {
		return
	}
	first, step := c.getStart(), c.getRevision().Spec.Step
	if c.retired == nil {
		first, step = max(first, c.seq.LostStart), max(step, c.seq.LostStep)
	}
	if c.Last != None {
		next, _ := addSteps(c.Last, 1, step)
		first = max(first, next)
	}
	last, _ := addSteps(first, n-1, step)
	c.skipThrough(last, CauseRestore)
	c.extendDatesToPeriod(until)
}

// skipStoredCounter moves a counter by an unseal's skip. If the counter's whole
// period is closed, the skip is stored as deferredLast and recorded on reopening.
func (s *counterStore) skipStoredCounter(c *counterUpdate, skip, until int64, attribution Attribution) {
	lastBefore := c.Last
	c.applyRestoreSkips()
	c.skipLostValues(skip, until)
	if !s.scopes.isClosed(c.seq, c.id.getScopeID(), c.period.Last) {
		s.saveCounter(c, attribution)
		return
	}
	c.Last, c.deferredLast = lastBefore, c.Last
	s.cache.set(c.getKey(tableCounter), c.Counter)
	c.seq.HasDeferredSkips = true
	s.sequences.saveSequence(c.seq)
}
