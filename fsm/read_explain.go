package fsm

import (
	"example.com/numero/internal/catalog"
	"example.com/numero/rule"
)

// Status is the state of a number. When a number has several, the highest Status is reported.
type Status uint8

// The statuses.
const (
	StatusUnissued Status = iota
	StatusSkipped
	StatusUnknown
	StatusHeld
	StatusExpired
	StatusVoided
	StatusClaimed
	StatusImported
	StatusIssued
)

func (s Status) String() string {
	return [...]string{"unissued", "skipped", "unknown", "held", "expired", "voided", "claimed", "imported", "issued"}[s]
}

// NumberStatus is the result of ExplainNumber.
type NumberStatus struct {
	Status Status
	Cause  Cause // if it is in a gap
	Detail catalog.Message
	// Allocation names the counter and the value. Its Counter is empty if no format
	// of the sequence prints the number.
	Allocation Allocation
	// isUndecided is set if the value was issued, but perhaps under another number.
	isUndecided bool
	Records     []*Record
}

// numberExplainer determines the status of a number from the index, the gaps and its counter.
type numberExplainer struct {
	*state
}

// explainNumber returns the most informative status among the candidates of number.
func (s *numberExplainer) explainNumber(seq *Sequence, number string, candidates []candidate) (best NumberStatus) {
	for i, c := range candidates {
		if a := s.explainCandidate(seq, number, c); i == 0 || a.Status > best.Status || a.Status == best.Status && a.isUndecided {
			best = a
		}
	}
	return best
}

func (s *numberExplainer) explainCandidate(seq *Sequence, number string, c candidate) NumberStatus {
	id, value := CounterID(c.Counter), c.Value
	a := NumberStatus{Allocation: Allocation{Sequence: seq.ID, Revision: c.Revision, Counter: id, At: c.At, First: value, Last: value, Text: number}}
	if sp, found := s.spans.findSpan(tableIndex.getSequencePrefix(seq.ID)+key(id), value); found && sp.containsValue(value) {
		if r := s.ledger.findRecord(seq.ID, sp.page, id, value, Kind.isIndexed); r != nil {
			if printed := r.Revision.FormatNumber(&r.Allocation, value); printed != number && !r.Allocation.Erased {
				a.Detail = catalog.StatusValueOfOtherNumber(printed)
				return a
			}
			if r.Allocation.Erased && s.meta.erasesEveryCopy() {
				switch isSame, isCertain := compareErasedNumber(r, number, c); {
				case !isCertain:
					a.Status = StatusUnknown
					a.Detail = catalog.StatusTextErased()
					a.isUndecided = true
					a.Records = []*Record{r}
					return a
				case !isSame:
					a.Detail = catalog.StatusValueOfErasedNumber()
					return a
				}
			}
			a.Records = []*Record{r}
			a.Status = StatusIssued
			a.Detail = catalog.StatusIssued()
			switch r.Kind {
			case KindClaimed:
				a.Status, a.Detail = StatusClaimed, catalog.StatusClaimed()
			case KindImported:
				a.Status, a.Detail = StatusImported, catalog.StatusImported()
				if id.isForeign() {
					a.Detail = catalog.StatusForeignNumber()
				}
			default:
			}
		}
	}
	if gap, found := s.spans.findSpan(tableGap.getSequencePrefix(seq.ID)+key(id), value); found {
		s.explainGap(&a, gap)
	}
	if a.Status == StatusUnissued {
		a.Status, a.Detail = s.explainUnrecordedValue(seq, id, value)
	}
	return a
}

func (s *numberExplainer) explainGap(a *NumberStatus, gap span) {
	a.Cause = gap.cause
	switch gap.cause {
	case CauseHeld:
		a.Status, a.Detail = StatusHeld, catalog.StatusHeld()
		return
	case CauseExpired:
		a.Status, a.Detail = StatusExpired, catalog.StatusExpired()
	case CauseVoided:
		a.Status, a.Detail = StatusVoided, catalog.StatusVoided()
	case CauseRestore:
		a.Status, a.Detail = StatusUnknown, catalog.StatusSkippedByRestore()
	case CauseLostHold:
		a.Status, a.Detail = StatusUnknown, catalog.StatusLostHold()
	case CauseAdvance:
		a.Status, a.Detail = StatusSkipped, catalog.StatusSkippedByAdvance()
	case CauseImport:
		a.Status, a.Detail = StatusSkipped, catalog.StatusSkippedByImport()
	case CauseStart:
		a.Status, a.Detail = StatusSkipped, catalog.StatusSkippedByStart()
	case CauseReset:
		a.Status, a.Detail = StatusSkipped, catalog.StatusSkippedByReset()
	}
	if r := s.ledger.findGapRecord(a.Allocation.Sequence, a.Allocation.Counter, gap, a.Allocation.First); r != nil {
		a.Records = append(a.Records, r)
	}
}

func (s *ledgerStore) findGapRecord(seq SequenceID, counter CounterID, gap span, value int64) *Record {
	kind := KindSkipped
	if !gap.cause.isSkip() {
		kind = map[Cause]Kind{CauseHeld: KindHeld, CauseExpired: KindExpired, CauseLostHold: KindExpired, CauseVoided: KindVoided}[gap.cause]
	}
	return s.findRecord(seq, gap.page, counter, value, func(k Kind) bool { return k == kind })
}

// explainUnrecordedValue returns the status of a value that is in neither the index nor a gap.
func (s *numberExplainer) explainUnrecordedValue(seq *Sequence, id CounterID, value int64) (Status, catalog.Message) {
	if s.claims.isClaimed(seq.ID, id, value) {
		return StatusClaimed, catalog.StatusClaimedAhead()
	}
	spec, granted := &s.sequences.getCounterRevision(seq, id).Spec, s.ranges.findRangeOfCounter(seq.ID, id)
	e := s.counters.cache.get(tableCounter.getSequencePrefix(seq.ID) + key(id))
	switch {
	case s.scopes.checkNotDeleted(seq, id.getScopeID()) != nil:
		return StatusUnknown, catalog.StatusScopeDeleted()
	case id.isForeign():
		return StatusImported, catalog.StatusForeignNumber()
	case spec.Ranges && granted == nil && s.counters.hasFloor(seq):
		return StatusUnknown, catalog.StatusUnderFloor() // the lost cluster may have had another range
	case spec.Ranges && granted == nil && s.meta.Seal == nil:
		return StatusUnissued, catalog.StatusOutsideRanges()
	case e != nil && value <= e.value.Last && (s.usages.getUsage(seq.ID).hasMissingRecords || spec.Overflow == rule.OverflowWrap):
		return StatusUnknown, catalog.StatusRecordNotKept()
	case e != nil && spec.Overflow == rule.OverflowWrap && e.value.Issued > (e.value.Last-spec.Start)/spec.Step+1:
		return StatusUnknown, catalog.StatusEarlierCycle()
	case e != nil && value <= e.value.Last && value >= spec.Start:
		return StatusSkipped, catalog.StatusBetweenSteps()
	case value < spec.Start && seq.LostStep != 0:
		return StatusUnknown, catalog.StatusBelowLostStart()
	case value < spec.Start:
		return StatusUnissued, catalog.StatusBelowStart()
	case s.meta.Seal != nil && !s.meta.Seal.Complete:
		return StatusUnknown, catalog.StatusAfterBackup()
	}
	c := counterUpdate{Last: None, floorEdits: seq.FloorEdits.Count, seq: seq, id: id, period: id.getPeriod(), granted: granted}
	c.retired = s.sequences.findRetiredRevision(seq, id)
	floor, _ := s.counters.getFloor(seq, c.getFirstDay())
	switch {
	case e == nil && floor > 0:
		s.counters.applyPendingSkips(&c)
	case e != nil && value > e.value.Last && (seq.WasClosedUnderSeal || !s.scopes.isClosed(seq, id.getScopeID(), c.period.Last)):
		c.Counter = e.value
		s.counters.addTail(&c.Counter)
		c.applyRestoreSkips()
	}
	if value <= c.Last {
		return StatusUnknown, catalog.StatusUnderFloor()
	}
	return StatusUnissued, catalog.StatusNotReached()
}
