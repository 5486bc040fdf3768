package fsm

import (
	"cmp"
	"slices"

	"example.com/numero/internal/catalog"
	"example.com/numero/internal/errorcode"
	"example.com/numero/rule"
)

// Void marks a number as not in use. It is never issued again. View.PlanVoid builds it. Its Result has
// an Allocation with the number's counter and value, and Replayed is set if the number was already
// voided.
type Void struct {
	Sequence   string      `cbor:"1,keyasint"`
	Revision   uint32      `cbor:"2,keyasint"`
	Number     string      `cbor:"3,keyasint"`
	Reason     string      `cbor:"4,keyasint,omitempty"`
	Candidates []candidate `cbor:"5,keyasint"`
}

// PlanVoid parses number with every format that the sequence has used. date is as for LocateNumber.
func (v *View) PlanVoid(seq *Sequence, scope, number, reason string, date Date) (op *Void, err error) {
	defer recoverStorageError(&err)
	candidates, mismatch := v.state.explainer.listCandidates(seq, scope, number, date)
	if mismatch != nil {
		return nil, mismatch
	}
	return &Void{Sequence: seq.Current.Key, Revision: seq.Revision, Number: number, Reason: reason, Candidates: candidates}, nil
}

func (*Void) opcode() opcode { return opVoid }

func (op *Void) apply(s *state, c *Command) Result {
	seq, failure := s.sequences.getSequenceAtRevision(c.Tenant, op.Sequence, op.Revision)
	if failure != nil {
		return newErrorResult(failure)
	}
	for _, c := range op.Candidates {
		if len(c.Counter) < 2+periodLen || c.Value < 0 || c.Revision < 1 || c.Revision > seq.Revision {
			return newErrorResult(newError(errorcode.InvalidRequest, catalog.NumberOfOtherSequence()))
		}
		if failure := s.scopes.checkNotDeleted(seq, CounterID(c.Counter).getScopeID()); failure != nil {
			return newErrorResult(failure)
		}
	}
	a := s.explainer.explainNumber(seq, op.Number, op.Candidates)
	result := Result{Allocations: []Allocation{a.Allocation}}
	switch {
	case a.isUndecided:
		return newErrorResult(newError(errorcode.Conflict, catalog.VoidErasedNumber(op.Number)).withField("number"))
	case a.Status == StatusVoided:
		result.Replayed = s.meta.reportsVoids()
		return result
	case a.Status <= StatusSkipped || a.Status == StatusExpired:
		return newErrorResult(newError(errorcode.Conflict, catalog.VoidNotInUse(op.Number, a.Detail)).withField("number"))
	case a.Status == StatusUnknown && !s.counters.hasPassedValue(&a.Allocation):
		return newErrorResult(newError(errorcode.Conflict, catalog.VoidNotOnRecord(op.Number)).withField("number"))
	}
	if scope := a.Allocation.Counter.getScopeID(); s.scopes.isClosed(seq, scope, op.getLatestDay(seq, &a)) {
		return newErrorResult(s.scopes.newClosedPeriodError(seq, scope))
	}
	record := Record{Kind: KindVoided, Allocation: a.Allocation, Reason: op.Reason, Attribution: c.Attribution}
	if len(a.Records) > 0 && a.Records[0].Kind.HasNumbers() {
		// The void copies the first record's variables and reference, so that an erasure matches both records.
		first := a.Records[0]
		record.Allocation, record.Reference = first.Allocation, first.Reference
		record.Allocation.First, record.Allocation.Last, record.Allocation.Claimed = a.Allocation.First, a.Allocation.First, nil
		s.dates.dateVoidOfClaim(&record, first)
	}
	// With allow_repeats, the hold may be on the same text in another period.
	h := s.holds.findHold(getHoldKey(seq.ID, a.Allocation.Counter.getScopeID(), op.Number))
	if h != nil && (h.allocation.Counter == a.Allocation.Counter || !s.meta.voidsOnlyOwnHold()) {
		s.holds.removeHold(h)
	}
	s.spans.removeValueFromSpan(tableGap.getSequencePrefix(seq.ID)+key(a.Allocation.Counter), a.Allocation.First)
	s.spans.markGap(seq, CauseVoided, &record)
	return result
}

// getLatestDay is the date of the number's document, or the latest that its text
// allows if no date is on record.
func (op *Void) getLatestDay(seq *Sequence, status *NumberStatus) rule.Day {
	allocation := &status.Allocation
	if len(status.Records) > 0 && status.Records[0].Kind.HasNumbers() {
		record := status.Records[0]
		wasReadBack := record.Kind == KindClaimed || record.Kind == KindImported
		if !wasReadBack || record.Allocation.At.Day() != allocation.At.Day() {
			return record.Allocation.At.Day()
		}
	}
	index := slices.IndexFunc(op.Candidates, func(c candidate) bool { return c.Revision == allocation.Revision })
	return cmp.Or(op.Candidates[index].LatestDay, seq.Current.GetPeriod(allocation.Counter).Last)
}

func (s *counterStore) hasPassedValue(allocation *Allocation) bool {
	e := s.cache.get(tableCounter.getSequencePrefix(allocation.Sequence) + key(allocation.Counter))
	return e != nil && allocation.First <= e.value.Last
}
