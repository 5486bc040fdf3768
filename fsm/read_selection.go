package fsm

import (
	"iter"
	"slices"

	"github.com/cockroachdb/pebble/v2"

	"example.com/numero/rule"
)

// DateRange is a span of document times. Both ends are inclusive.
type DateRange struct{ From, Through rule.Civil }

func (d DateRange) contains(at rule.Civil) bool { return d.From <= at && at <= d.Through }

func (d DateRange) coversPeriod(period rule.Period) bool {
	return d.From <= max(period.GetStart(), 0) && period.GetEnd() <= d.Through
}

// selection narrows what a View lists. Its zero value selects everything.
type selection struct {
	dates *DateRange
	// scopes is sorted, and nil if every scope is visible.
	scopes []scopeID
}

// SelectDates returns the view with its ledger, gaps, counters and report limited
// to document dates, unless dates is nil. It is closed with the view that it came from.
func (v *View) SelectDates(dates *DateRange) *View {
	selected := *v
	selected.selection.dates = dates
	return &selected
}

// RestrictToScopes returns the view as a token with these scopes may see it, or
// whole if there are none. Lists omit other scopes and sequences without
// scopes, and a read that names one fails. It is closed with the view that it came from.
func (v *View) RestrictToScopes(scopes []string) *View {
	if len(scopes) == 0 {
		return v
	}
	restricted := *v
	restricted.selection.scopes = nil
	for _, scope := range scopes {
		restricted.selection.scopes = append(restricted.selection.scopes, getScopeID(scope))
	}
	slices.Sort(restricted.selection.scopes)
	return &restricted
}

func (s *selection) includesScope(scope scopeID) bool {
	_, found := slices.BinarySearch(s.scopes, scope)
	return found || s.scopes == nil
}

// isForAllScopes reports whether a record is a close or a reopening of every scope of its sequence.
func (r *Record) isForAllScopes() bool {
	if r.Allocation.Counter != emptyTag || r.Kind == kindPurged {
		return false
	}
	_, found := getEventTime(r)
	return found
}

// isRecordVisible reports whether a record is in the view's scopes, and not purged.
func (v *View) isRecordVisible(r *Record) bool {
	if r.Kind == kindPurged {
		return false
	}
	return v.selection.includesScope(r.Allocation.Counter.getScopeID()) ||
		r.isForAllScopes() && v.isSequenceVisible(v.state.sequences.getRevision(r.Allocation.Sequence, r.Allocation.Revision))
}

// isRecordInDates reports whether a record has one of the selected dates.
func (v *View) isRecordInDates(r *Record) bool {
	if v.selection.dates == nil {
		return true
	}
	date, found := v.state.dates.getDocumentDate(r)
	return found && v.selection.dates.contains(date.at)
}

// scanSelectedPages yields at least the pages that have a selected date, among
// those between two ledger keys. If resumed is a key, the pages before it in the
// direction of the scan are left out.
func (v *View) scanSelectedPages(seq SequenceID, from, to, resumed key, backward bool) iter.Seq2[key, []byte] {
	s, dates := v.state, v.selection.dates
	if dates == nil || !s.meta.hasCompleteIndexes() {
		from, to = narrowToCursor(from, to, resumed, backward)
		return s.scanRange(from, to, backward)
	}
	var start int64
	if resumed != "" {
		start = min(max(parsePageID(resumed).number, 0), s.meta.PageCount)
	} else if backward {
		start = s.meta.PageCount
	}
	days := s.dates.listDays(seq, dates.From.Day(), dates.Through.Day())
	return func(yield func(key, []byte) bool) {
		for k, data := range s.dates.scanPages(seq, days, start, backward) {
			if from <= k && k < to && !yield(k, data) {
				return
			}
		}
	}
}

// narrowToCursor returns the part of a key range that starts at resumed, if that is a key.
func narrowToCursor(from, to, resumed key, backward bool) (key, key) {
	switch {
	case resumed == "":
		return from, to
	case backward:
		return from, min(to, resumed.getSuccessor())
	default:
		return max(from, resumed), to
	}
}

// listByScope is list for a table whose keys continue with a scope. It lists only
// the view's scopes and, if scope is not empty, only that one. If the keys
// continue with a counter, it passes over those whose period has no selected date.
func (v *View) listByScope[T any](t table, seq *Sequence, scope string, after Cursor, limit int, item func(k key, data []byte) (T, bool)) ([]T, Cursor, error) {
	if err := v.checkScopeFilter(scope); err != nil {
		return nil, "", err
	}
	prefix := getScopePrefix(t, seq, scope)
	from, to := prefix, prefix.getUpperBound()
	if after != "" && v.backward {
		to = prefix + key(after)
	} else if after != "" {
		from = (prefix + key(after)).getSuccessor()
	}
	ranges := [][2]key{{from, to}}
	if v.selection.scopes != nil {
		ranges = nil
		for _, id := range v.selection.scopes {
			scopePrefix := t.getSequencePrefix(seq.ID) + key(id)
			ranges = append(ranges, [2]key{max(from, scopePrefix), min(to, scopePrefix.getUpperBound())})
		}
	}
	if v.backward {
		slices.Reverse(ranges)
	}
	records := func(yield func(key, []byte) bool) {
		for _, bounds := range ranges {
			inRange := v.state.scanRange(bounds[0], bounds[1], v.backward)
			if v.selection.dates != nil && t != tableScope {
				inRange = v.scanSelectedPeriods(seq, bounds[0], bounds[1])
			}
			for k, data := range inRange {
				if !yield(k, data) {
					return
				}
			}
		}
	}
	return collectItems(records, prefix, limit, item)
}

// parseCounterID returns the counter with which a key continues after its sequence.
func parseCounterID(k key) CounterID {
	rest := string(k[sequencePrefixLen:])
	scopeLength := len(getFirstTag(rest))
	return CounterID(rest[:scopeLength+len(getFirstTag(rest[scopeLength:]))+periodLen])
}

// scanSelectedPeriods is scanRange over a table that is keyed by counter. It seeks
// past the periods that have no selected date, so it reads at most a few other keys
// for each series.
func (v *View) scanSelectedPeriods(seq *Sequence, from, to key) iter.Seq2[key, []byte] {
	return func(yield func(key, []byte) bool) {
		if from >= to {
			return
		}
		iterator := v.state.openIterator(&pebble.IterOptions{LowerBound: []byte(from), UpperBound: []byte(to)})
		defer func() { check(iterator.Close()) }()
		start, step := iterator.First, iterator.Next
		if v.backward {
			start, step = iterator.Last, iterator.Prev
		}
		for valid := start(); valid; {
			k := key(iterator.Key())
			resetPrefix, low, high := v.getSelectedKeys(seq, k)
			switch {
			case low <= k && k < high:
				valid = yield(k, must(iterator.ValueAndErr())) && step()
			case v.backward && k < low:
				valid = iterator.SeekLT([]byte(resetPrefix))
			case v.backward:
				valid = iterator.SeekLT([]byte(high))
			case k < low:
				valid = iterator.SeekGE([]byte(low))
			default:
				valid = iterator.SeekGE([]byte(resetPrefix.getUpperBound()))
			}
		}
	}
}

// getSelectedKeys returns the prefix that a key shares with the counters of its
// series and reset, and the range of those whose periods have a selected date.
func (v *View) getSelectedKeys(seq *Sequence, k key) (resetPrefix, low, high key) {
	id := parseCounterID(k)
	resetPrefix = k[:sequencePrefixLen+len(id)-4]
	reset := id.getPeriod().Reset
	if reset == rule.Never {
		return resetPrefix, resetPrefix, resetPrefix.getUpperBound()
	}
	calendar := v.state.sequences.getCounterRevision(seq, id).Rule
	first := calendar.GetPeriodForReset(reset, v.selection.dates.From)
	last := calendar.GetPeriodForReset(reset, v.selection.dates.Through)
	return resetPrefix, resetPrefix.appendUint32(first.GetOrdinal()), resetPrefix.appendUint32(last.GetOrdinal() + 1)
}

// isCounterInDates reports whether a counter may have printed a selected date.
func (v *View) isCounterInDates(c *ListedCounter) bool {
	dates := v.selection.dates
	if dates == nil || dates.coversPeriod(c.Period) {
		return true
	}
	return max(c.FirstDay.Civil(), c.Period.GetStart()) <= dates.Through && min((c.LastDay+1).Civil()-1, c.Period.GetEnd()) >= dates.From
}

// isGapInDates reports whether a gap, whose period has a selected date, has one itself.
func (v *View) isGapInDates(gap *Gap) bool {
	dates := v.selection.dates
	switch {
	case dates == nil || dates.coversPeriod(gap.Counter.Period):
		return true
	case gap.Record != nil:
		return v.isRecordInDates(gap.Record)
	default:
		return dates.contains(clampToPeriod(rule.Civil(gap.Time/1000), gap.Counter.Period))
	}
}
