package fsm

import (
	"example.com/numero/internal/catalog"
	"example.com/numero/internal/errorcode"
	"example.com/numero/rule"
)

// Close makes the dates through a day immutable, for one scope or all. If a
// later date is closed already, it needs Reopen or, for a date of one scope, KeepLater.
type Close struct {
	Sequence string   `cbor:"1,keyasint"`
	Scope    string   `cbor:"2,keyasint,omitempty"`
	Through  rule.Day `cbor:"3,keyasint"`
	// Reopen allows opening the closed dates after Through. Without a Scope, it
	// opens them in every scope.
	Reopen bool `cbor:"4,keyasint,omitempty"`
	// FoldedScope is set by encoding the command.
	FoldedScope []byte `cbor:"5,keyasint,omitempty"`
	// KeepLater closes all scopes, and leaves those closed that are closed through a later day.
	KeepLater bool `cbor:"6,keyasint,omitempty"`
}

// CloseResult says what a Close did.
type CloseResult struct {
	Reopened bool `cbor:"1,keyasint,omitempty"`
	// Job names the job that finishes the command, for View.GetJob, or is 0.
	Job int64 `cbor:"5,keyasint,omitempty"`
}

func (*Close) newResult() CloseResult { return CloseResult{} }

func (*Close) opcode() opcode { return opClose }

func (op *Close) withFoldedScope() Operation {
	folded := *op
	folded.FoldedScope = []byte(foldText(op.Scope, nil).getScopeID())
	return &folded
}

func (op *Close) apply(s *state, c *Command) Result {
	seq, failure := s.sequences.getScopedSequence(c.Tenant, op.Sequence, op.Scope)
	if seq == nil || failure != nil && op.Scope != "" {
		return newErrorResult(failure)
	}
	id := getScopeID(op.Scope)
	scope := s.scopes.findScope(seq.ID, id)
	if op.Scope != "" && scope == nil && seq.Current.RefuseNewScopes {
		return newErrorResult(newUnregisteredScopeError(seq, op.Scope))
	}
	if failure := s.lookalikes.checkScope(seq, op.Scope, id, scopeID(op.FoldedScope), nil); failure != nil {
		return newErrorResult(failure)
	}
	firstOpenDay := op.getFirstOpenDay(s, seq)
	output := CloseResult{Reopened: op.Through+1 < firstOpenDay}
	if !s.meta.hasImmutableClosedPeriods() {
		op.saveClosedPeriod(s, seq, output.Reopened, c.Attribution)
		return Result{}
	}
	if output.Reopened && !op.Reopen {
		newMessage := catalog.CloseWouldReopen
		if op.Through+1 >= seq.GetFirstOpenDay(scope) {
			newMessage = catalog.CloseWouldReopenScope
		}
		return newErrorResult(newError(errorcode.Conflict, newMessage((firstOpenDay-1).String(), op.Through.String())).withField("through"))
	}
	output.Job, failure = s.closer.startCloseJob(seq, id, output.Reopened, c.Attribution)
	if failure != nil {
		return newErrorResult(failure)
	}
	if s.meta.Seal != nil && op.Through+1 > seq.GetFirstOpenDay(scope) {
		seq.WasClosedUnderSeal = true
	}
	op.saveClosedPeriod(s, seq, output.Reopened, c.Attribution)
	if output.Job == 0 {
		s.checkpoints.requestCheckpoints(seq.ID)
	}
	return newOutputResult(op, output)
}

// getFirstOpenDay is the first date after those that the command could reopen.
func (op *Close) getFirstOpenDay(s *state, seq *Sequence) rule.Day {
	firstOpenDay := seq.GetFirstOpenDay(s.scopes.findScope(seq.ID, getScopeID(op.Scope)))
	if op.Scope == "" && !op.KeepLater {
		prefix := tableClosedScope.getSequencePrefix(seq.ID)
		for k := range s.scanRange(prefix, prefix.getUpperBound(), true) {
			return max(firstOpenDay, rule.Day(k[:sequencePrefixLen+8].parseLastInt64()))
		}
	}
	return firstOpenDay
}

// getClosedScopeKey indexes the scopes that have a close of their own by its date.
func getClosedScopeKey(sequence SequenceID, scope scopeID, firstOpenDay rule.Day) key {
	return tableClosedScope.getSequencePrefix(sequence).appendInt64(int64(firstOpenDay)) + key(scope)
}

// indexClosedScope adds a scope to tableClosedScope, which format 1 lacks, if its close is in force.
func (s *scopeStore) indexClosedScope(sequence SequenceID, id scopeID) {
	seq, scope := s.sequences.findSequenceByID(sequence), s.findScope(sequence, id)
	if seq != nil && scope != nil && scope.closed.Order > seq.Closed.Reopened {
		s.put(getClosedScopeKey(sequence, id, scope.closed.Before), nil)
	}
}

func (op *Close) saveClosedPeriod(s *state, seq *Sequence, reopens bool, attribution Attribution) {
	id, closed := getScopeID(op.Scope), &seq.Closed
	closed.Count++
	if op.Scope == "" {
		closed.Before, closed.Order = op.Through+1, closed.Count
		if reopens {
			closed.Reopened = closed.Count
			s.removePrefix(tableClosedScope.getSequencePrefix(seq.ID))
		}
	} else {
		s.lookalikes.indexScope(seq.ID, id, scopeID(op.FoldedScope))
		scope := s.scopes.registerScope(seq.ID, id, op.Scope)
		if s.meta.hasImmutableClosedPeriods() {
			s.remove(getClosedScopeKey(seq.ID, id, scope.closed.Before))
			s.put(getClosedScopeKey(seq.ID, id, op.Through+1), nil)
		}
		scope.closed = closedPeriod{Before: op.Through + 1, Order: closed.Count}
		s.scopes.updateScope(seq, id, scope)
	}
	s.sequences.saveSequence(seq)
	kind, reason := KindClosed, closedReasonPrefix
	if reopens {
		reason = reopenedReasonPrefix
		if s.meta.hasImmutableClosedPeriods() {
			kind = KindReopened
		}
	}
	s.ledger.appendEvent(seq, kind, id, reason+op.Through.String(), attribution)
}

// isClosed reports whether a day is closed and immutable for a scope.
func (s *scopeStore) isClosed(seq *Sequence, id scopeID, day rule.Day) bool {
	return s.meta.hasImmutableClosedPeriods() && day < s.getFirstOpenDay(seq, id)
}

func (s *scopeStore) getFirstOpenDay(seq *Sequence, id scopeID) rule.Day {
	if !seq.ScopesDiffer {
		return seq.GetFirstOpenDay(nil)
	}
	return seq.GetFirstOpenDay(s.findScope(seq.ID, id))
}

func (s *scopeStore) newClosedPeriodError(seq *Sequence, id scopeID) *CommandError {
	return newError(errorcode.PeriodClosed, catalog.ChangeInClosedPeriod((s.getFirstOpenDay(seq, id) - 1).String())).withField("date")
}
