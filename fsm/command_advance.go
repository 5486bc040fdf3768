package fsm

import (
	"example.com/numero/internal/catalog"
	"example.com/numero/internal/errorcode"
)

// Advance makes a counter continue after a value. The Allocation in its Result only identifies the counter.
type Advance struct {
	Sequence string
	Revision uint32
	Position Position
	// Today replaces Position.At with the date on which the command is applied.
	Today bool
}

// AdvanceResult contains the counter's last value before and after. Each may be None.
type AdvanceResult struct {
	Changed  bool  `cbor:"1,keyasint,omitempty"`
	Previous int64 `cbor:"3,keyasint,omitempty"`
	Last     int64 `cbor:"4,keyasint,omitempty"`
}

func (*Advance) newResult() AdvanceResult { return AdvanceResult{} }

func (*Advance) opcode() opcode { return opAdvance }

func (op *Advance) pack(p *packer) {
	p.Text(&op.Sequence)
	p.Integer(&op.Revision)
	op.Position.pack(p)
	p.Flag(&op.Today)
}

// CheckLast returns an error if value cannot be the last value of a counter of this revision.
func (r *Revision) CheckLast(value int64) *CommandError {
	if limit, _ := r.Rule.GetLimit(); value < 0 || value > limit {
		return newError(errorcode.InvalidRequest, catalog.LastOutOfRange(limit, r.Key)).withField("last")
	}
	return nil
}

func (op *Advance) apply(s *state, c *Command) Result {
	pos := op.Position
	seq, failure := s.sequences.getSequenceAtRevision(c.Tenant, op.Sequence, op.Revision)
	if failure == nil && op.Today {
		pos.At, failure = s.getCivilTime(seq)
	}
	if failure == nil {
		failure = seq.Current.checkCounterPosition(&pos)
	}
	if failure != nil {
		return newErrorResult(failure)
	}
	counter := s.counters.openCounterAt(seq, &pos)
	if failure := s.counters.checkWritable(&counter, pos.Value); failure != nil {
		return newErrorResult(failure)
	}
	if failure := s.lookalikes.checkCounter(&counter, false, nil); failure != nil {
		return newErrorResult(failure)
	}
	var output AdvanceResult
	switch {
	case !s.scopes.isClosed(seq, counter.id.getScopeID(), pos.getLatestDay(counter.period)):
		output.Previous = counter.Last
		output.Changed = s.counters.advanceCounter(&counter, &pos, CauseAdvance, c.Attribution)
		output.Last = counter.Last
	case counter.isMovedBy(pos.Value):
		return newErrorResult(s.scopes.newClosedPeriodError(seq, counter.id.getScopeID()))
	default:
		output.Previous, output.Last = counter.getStoredLast(), counter.getStoredLast()
	}
	return newOutputResult(op, output, Allocation{Sequence: seq.ID, Revision: seq.Revision, Counter: counter.id})
}

// isMovedBy reports whether an advance to last lies ahead of the stored counter.
func (c *counterUpdate) isMovedBy(last int64) bool {
	return last > c.getStoredLast() && !c.isUnusedValue(last)
}

// isUnusedValue reports whether another system's counter at last has issued nothing.
func (c *counterUpdate) isUnusedValue(last int64) bool {
	return last == 0 && c.seq.Current.Spec.Start > 0
}

// advanceCounter moves c forward to pos and registers the scope.
func (s *counterStore) advanceCounter(c *counterUpdate, pos *Position, cause Cause, attribution Attribution) bool {
	last := pos.Value
	s.scopes.registerScope(c.seq.ID, c.id.getScopeID(), c.scope)
	s.lookalikes.indexScope(c.seq.ID, c.id.getScopeID(), c.folded.getScopeID())
	if last <= c.Last || c.isUnusedValue(last) {
		if len(c.skips) > 0 {
			s.saveCounter(c, attribution) // only a floor put it past the value, and a floor can be lifted
		}
		return false
	}
	c.skipThrough(last, cause)
	c.extendDatesToPeriod(s.now)
	c.extendDates(pos.At.Day(), pos.At.Day())
	s.saveCounter(c, attribution)
	return true
}
