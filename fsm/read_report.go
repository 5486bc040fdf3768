package fsm

import "example.com/numero/rule"

// CounterReport summarizes the statuses of a counter's values on the selected dates.
type CounterReport struct {
	ListedCounter
	// First and Last are the lowest and the highest value that is counted, or None.
	First, Last int64
	// FirstNumber and LastNumber are the numbers with the lowest and the highest
	// value among the records that are kept.
	FirstNumber, LastNumber string
	// FirstOpenDay is that of the counter's scope.
	FirstOpenDay rule.Day
	// Counts has the number of values with each Status.
	Counts [StatusIssued + 1]int64
}

// counterTally is a CounterReport while it is being counted.
type counterTally struct {
	CounterReport
	id CounterID
	// reserved counts the values that reserves and holds have on record.
	reserved int64
	// lowest and highest are the allocations of FirstNumber and LastNumber.
	lowest, highest Allocation
}

// ListReport reports on the counters that have values on the selected dates, so a
// page may be short. It reads those dates of the ledger once, whatever limit is.
func (v *View) ListReport(seq *Sequence, scope string, after Cursor, limit int) (reports []CounterReport, next Cursor, err error) {
	defer recoverStorageError(&err)
	tallies, next, err := v.listByScope(tableCounter, seq, scope, after, limit, func(k key, data []byte) (*counterTally, bool) {
		id := parseCounterID(k)
		counter := v.state.counters.describeCounter(seq, id, parse[Counter](data))
		// The days that a counter printed do not include those of its skips and its undated claims.
		mayHaveValues := v.isCounterInDates(&counter) || counter.FirstDay == 0 || v.state.hasPrefix(tableGap.getSequencePrefix(seq.ID)+key(id))
		return &counterTally{ListedCounter: counter, First: None, Last: None, id: id}, mayHaveValues
	})
	if err != nil || len(tallies) == 0 {
		return nil, next, err
	}
	byCounter := make(map[CounterID]*counterTally, len(tallies))
	for _, tally := range tallies {
		byCounter[tally.id] = tally
	}
	ledger := tableLedger.getSequencePrefix(seq.ID)
	for k, data := range v.scanSelectedPages(seq.ID, ledger, ledger.getUpperBound(), "", false) {
		for r := range iteratePageRecords(k, data) {
			if tally := byCounter[r.Allocation.Counter]; tally != nil && r.Kind.isIndexed() && v.isRecordInDates(r) {
				tally.addRecord(r, v.state.sequences.getRevision(seq.ID, r.Allocation.Revision))
			}
		}
	}
	for _, tally := range tallies {
		v.finishTally(seq, tally)
		if tally.First != None {
			reports = append(reports, tally.CounterReport)
		}
	}
	v.state.trimCaches()
	return reports, next, nil
}

func (t *counterTally) includeValues(first, last int64) {
	if t.First == None || first < t.First {
		t.First = first
	}
	t.Last = max(t.Last, last)
}

func (t *counterTally) addRecord(r *Record, revision *Revision) {
	allocation := &r.Allocation
	switch count := revision.CountValues(allocation); r.Kind {
	case KindIssued, KindHeld:
		t.reserved += count
	case KindClaimed:
		t.Counts[StatusClaimed] += count
	case KindImported:
		t.Counts[StatusImported] += count
	default: // the hold's own record counts a confirmed value
	}
	t.includeValues(allocation.First, allocation.Last)
	if t.lowest.Counter == "" || allocation.First < t.lowest.First {
		t.lowest = *allocation
	}
	if t.highest.Counter == "" || allocation.Last > t.highest.Last {
		t.highest = *allocation
	}
}

// finishTally moves the values that are in gaps to their present status.
func (v *View) finishTally(seq *Sequence, tally *counterTally) {
	s := v.state
	tally.FirstOpenDay = seq.GetFirstOpenDay(s.scopes.findScope(seq.ID, tally.id.getScopeID()))
	coversCounter := v.selection.dates == nil || v.selection.dates.coversPeriod(tally.Period)
	if coversCounter && tally.Issued > tally.reserved {
		// The counter knows of values whose records were never kept, or are gone.
		tally.reserved = tally.Issued
		start := tally.Revision.Spec.Start
		if tally.Range != nil {
			start = tally.Range.First
		}
		tally.includeValues(min(start, tally.Counter.Last), tally.Counter.Last)
	}
	tally.Counts[StatusIssued] = tally.reserved
	for k, data := range s.scanPrefix(tableGap.getSequencePrefix(seq.ID) + key(tally.id)) {
		gap := parseSpan(k, data)
		if !coversCounter {
			record := s.ledger.findGapRecord(seq.ID, tally.id, gap, gap.first)
			if !v.isGapInDates(&Gap{Counter: tally.ListedCounter, Time: gap.page.time, Record: record}) {
				continue
			}
		}
		count := (gap.last-gap.first)/tally.Revision.Spec.Step + 1
		tally.Counts[gap.cause.getStatus()] += count
		tally.includeValues(gap.first, gap.last)
		if !gap.cause.isSkip() {
			earlier := s.ledger.findStatusBeforeGap(seq.ID, tally.id, gap.first)
			tally.Counts[earlier] = max(tally.Counts[earlier]-count, 0)
		}
	}
	if tally.lowest.Counter != "" {
		tally.FirstNumber = s.sequences.getRevision(seq.ID, tally.lowest.Revision).FormatNumber(&tally.lowest, tally.lowest.First)
		tally.LastNumber = s.sequences.getRevision(seq.ID, tally.highest.Revision).FormatNumber(&tally.highest, tally.highest.Last)
	}
}

// getStatus returns the status of the values in a gap with this cause.
func (c Cause) getStatus() Status {
	switch c {
	case CauseHeld:
		return StatusHeld
	case CauseExpired:
		return StatusExpired
	case CauseVoided:
		return StatusVoided
	case CauseRestore, CauseLostHold:
		return StatusUnknown
	default:
		return StatusSkipped
	}
}

// findStatusBeforeGap returns the status under which the report counted a value
// that is held, expired or voided, or StatusUnissued if it did not count it.
func (s *ledgerStore) findStatusBeforeGap(seq SequenceID, counter CounterID, value int64) Status {
	var record *Record
	if span, found := s.spans.findSpan(tableIndex.getSequencePrefix(seq)+key(counter), value); found && span.containsValue(value) {
		record = s.findRecord(seq, span.page, counter, value, Kind.isIndexed)
	}
	switch {
	case record == nil && !s.usages.getUsage(seq).hasMissingRecords:
		return StatusUnissued // a lost cluster issued it
	case record != nil && record.Kind == KindClaimed:
		return StatusClaimed
	case record != nil && record.Kind == KindImported:
		return StatusImported
	default:
		return StatusIssued
	}
}
