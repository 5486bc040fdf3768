package fsm

import (
	"bytes"
	"iter"
	"math"
	"slices"

	"example.com/numero/internal/catalog"
)

const (
	// scanBudget bounds the records that are examined for one page of a filtered ledger.
	scanBudget = 500_000
	// skippedPageCost is the cost of skipping a page, in records.
	skippedPageCost = 8
)

// Query filters ledger records. An empty field matches every record.
type Query struct {
	// From and Through are inclusive, in Unix milliseconds. Through 0 is no bound.
	From, Through                           int64
	Scope, Source, Caller, Actor, Reference string
	Kind                                    Kind
	Descending                              bool
}

func (q *Query) matches(r *Record, scope scopeID) bool {
	isMatch := func(expected, actual string) bool { return expected == "" || expected == actual }
	isInScope := q.Scope == "" || scope == r.Allocation.Counter.getScopeID() || r.isForAllScopes()
	return (q.Kind == 0 || q.Kind == r.Kind) && isInScope && isMatch(q.Reference, r.Reference) &&
		isMatch(q.Source, r.Attribution.Source) && isMatch(q.Caller, r.Attribution.Caller) && isMatch(q.Actor, r.Attribution.Actor)
}

// isRecordSelected reports whether a query on this view returns a record. Selecting
// by date returns a close or a reopening only if the query names its kind.
func (v *View) isRecordSelected(q *Query, r *Record, scope scopeID) bool {
	isExpectedKind := v.selection.dates == nil || r.Kind.HasValues() || q.Kind != 0
	return q.matches(r, scope) && isExpectedKind && v.isRecordVisible(r) && v.isRecordInDates(r)
}

// mayMatch returns false if page cannot contain a match, without decoding it.
func (q *Query) mayMatch(page []byte, scope scopeID) bool {
	contains := func(text string) bool { return bytes.Contains(page, []byte(text)) }
	for _, text := range [...]string{q.Reference, q.Actor, q.Caller, q.Source} {
		if !contains(text) {
			return false
		}
	}
	return q.Scope == "" || contains(string(scope)) || contains(closedReasonPrefix) || contains(reopenedReasonPrefix)
}

// ScanLedger calls visit for the matching records in order of time or, if the view selects dates, in
// commit order. It stops at a record for which visit returns false. The Record is reused between
// calls. The returned Cursor resumes at the first record that visit did not accept, and is empty at
// the end.
func (v *View) ScanLedger(seq *Sequence, q Query, at Cursor, visit func(*Record) bool) (next Cursor, err error) {
	defer recoverStorageError(&err)
	if err := v.checkScopeFilter(q.Scope); err != nil {
		return "", err
	}
	s, prefix := v.state, tableLedger.getSequencePrefix(seq.ID)
	if q.Through == 0 {
		q.Through = math.MaxInt64
	}
	from, to := prefix.appendInt64(max(q.From, 0)), prefix.appendInt64(max(q.Through, 0)).getUpperBound()
	// A cursor is the suffix of a page's key, followed by the count of its visited records.
	var resumed key
	var done int64
	if len(at) == 3*8 {
		resumed, done = prefix+key(at[:2*8]), key(at).parseLastInt64()
	}
	scope, budget := getScopeID(q.Scope), scanBudget
	pages := v.scanSelectedPages(seq.ID, from, to, resumed, q.Descending)
	if q.Reference != "" && (q.Scope != "" || !seq.Current.Scoped) && !seq.Current.Spec.AllowRepeats && !seq.SharedReferences {
		from, to = narrowToCursor(from, to, resumed, q.Descending)
		pages = s.ledger.scanReferencePages(seq.ID, &q, from, to)
	}
	var records []Record
	for k, data := range pages {
		records = records[:0]
		if !q.mayMatch(data, scope) {
			budget -= skippedPageCost
			if budget < 0 {
				return Cursor(k[len(prefix):].appendInt64(math.MaxInt64)), nil
			}
			continue
		}
		for r := range iteratePageRecords(k, data) {
			records = append(records, *r)
		}
		if q.Descending {
			slices.Reverse(records)
		}
		for i := range records {
			r := &records[i]
			if k == resumed && int64(i) < done {
				continue
			}
			budget--
			taken := budget >= 0
			if taken && v.isRecordSelected(&q, r, scope) {
				s.ledger.resolveRecord(r)
				taken = visit(r)
			}
			if !taken {
				return Cursor(k[len(prefix):].appendInt64(int64(i))), nil
			}
		}
		s.scopes.cache.trim(cachedCounters)
	}
	return "", nil
}

// scanReferencePages yields the pages between two keys that issued or voided a reference's numbers,
// which avoids a scan of the whole ledger.
func (s *ledgerStore) scanReferencePages(id SequenceID, q *Query, from, to key) iter.Seq2[key, []byte] {
	var keys []key
	if m, found := s.load[idempotencyRecord](getReferenceKey(id, q.Scope, q.Reference)); found {
		allocation := &m.allocations[0]
		if sp, found := s.spans.findSpan(tableIndex.getSequencePrefix(id)+key(allocation.Counter), allocation.First); found {
			keys = append(keys, sp.page.getKey(id))
		}
		gaps := tableGap.getSequencePrefix(id) + key(allocation.Counter)
		for k, data := range s.scanRange(gaps.appendInt64(allocation.First), gaps.appendInt64(allocation.Last).getSuccessor(), false) {
			keys = append(keys, parseSpan(k, data).page.getKey(id))
		}
	}
	slices.Sort(keys)
	if q.Descending {
		slices.Reverse(keys)
	}
	keys = slices.Compact(keys)
	return func(yield func(key, []byte) bool) {
		for _, k := range keys {
			for k, data := range s.scanRange(max(k, from), min(k.getSuccessor(), to), false) {
				if !yield(k, data) {
					return
				}
			}
		}
	}
}

// ExplainNumber returns the status of number. Only an invalid scope is rejected. date is as for LocateNumber.
func (v *View) ExplainNumber(seq *Sequence, scope, number string, date Date) (a NumberStatus, err error) {
	defer recoverStorageError(&err)
	if err := v.checkScope(scope); err != nil {
		return a, err
	}
	if failure := v.state.sequences.checkScopeOfAnyRevision(seq, scope); failure != nil {
		return a, failure
	}
	candidates, mismatch := v.state.explainer.listCandidates(seq, scope, number, date)
	if mismatch != nil {
		return NumberStatus{Detail: catalog.StatusNoMatchingFormat(mismatch.Message)}, nil
	}
	return v.state.explainer.explainNumber(seq, number, candidates), nil
}
