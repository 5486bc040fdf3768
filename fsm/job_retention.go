package fsm

import "math"

const (
	sweepInterval = hourMillis
	dayMillis     = 24 * hourMillis
)

// retentionSweeper deletes ledger pages that are past their retention.
type retentionSweeper struct {
	*state
}

func (s *retentionSweeper) setRetention(id SequenceID, days int) {
	if days == 0 {
		s.remove(tableRetention.getSequencePrefix(id))
		return
	}
	s.save(tableRetention.getSequencePrefix(id), &days)
	if s.meta.NextSweep == 0 {
		s.meta.NextSweep = s.getClock() + sweepInterval
	}
}

func (s *retentionSweeper) startSweep() {
	s.meta.NextSweep = 0
	if s.hasPrefix(tableRetention.getPrefix()) {
		s.meta.NextSweep = s.getClock() + sweepInterval
		_, _ = s.jobs.startJob(&Job{Sweep: true, Queue: sweepQueue}) // with the queue full, the next sweep does the work
	}
}

// stepSweep deletes ledger pages that have passed their sequence's retention.
func (s *retentionSweeper) stepSweep(j *Job) bool {
	budget := stepBudget
	for k, data := range s.scanPrefixAfter(tableRetention.getPrefix(), key(j.Cursor)) {
		if !s.sweepSequence(j, k.parseSequenceID(), int64(parse[int](data))*dayMillis, &budget) {
			return false
		}
		j.Cursor = []byte(k[1:])
		budget--
		if budget <= 0 {
			return false
		}
	}
	return true
}

// sweepSequence deletes the pages that both clocks find older than retention, in
// milliseconds. It returns false if the budget ran out first.
func (s *retentionSweeper) sweepSequence(j *Job, id SequenceID, retention int64, budget *int) bool {
	pages := tableLedger.getSequencePrefix(id)
	ranges := [][2]key{{pages, pages.appendInt64(max(s.now-retention, 0))}}
	clockCutoff := s.getClock() - retention
	lastExpiredPage := int64(math.MaxInt64)
	if s.meta.hasReplicatedClock() {
		lastExpiredPage = s.countPagesWrittenBy(clockCutoff)
		// A page dated in the future was written under a wrong wall clock, or is read under one.
		ranges = append(ranges, [2]key{pages.appendInt64(max(s.now, 0) + dayMillis), pages.getUpperBound()})
	}
	for _, bounds := range ranges {
		for k, data := range s.scanRange(max(bounds[0], key(j.Page)), bounds[1], false) {
			if *budget <= 0 {
				j.Page = []byte(k)
				return false
			}
			page := parsePageID(k)
			isExpired := page.number <= lastExpiredPage || page.number <= s.meta.PagesBeforeClock && page.time < clockCutoff
			if isExpired && (!s.meta.indexesLedgerPages() || page.number <= s.meta.Audit.CheckpointedPages) {
				*budget -= s.dropPage(k, data)
			} else {
				*budget--
			}
		}
	}
	return true
}

// dropPage deletes a page and the index spans that refer to it, and returns its work in units of stepBudget.
func (s *retentionSweeper) dropPage(k key, data []byte) (work int) {
	id, seq := parsePageID(k), k.parseSequenceID()
	valueRanges := map[CounterID][2]int64{}
	for r := range iteratePageRecords(k, data) {
		if i := &r.Allocation; r.Kind.isIndexed() {
			// An import may since have split a span, so each run is searched.
			if last, found := valueRanges[i.Counter]; found && i.First-last[1] == 1 {
				valueRanges[i.Counter] = [2]int64{last[0], i.Last}
				continue
			} else if found {
				work += s.dropSpans(seq, i.Counter, last, id)
			}
			valueRanges[i.Counter] = [2]int64{i.First, i.Last}
		}
	}
	for counter, values := range valueRanges { // deletes commute, so map order does not affect the state
		work += s.dropSpans(seq, counter, values, id)
	}
	if s.meta.indexesLedgerPages() {
		work += s.ledger.unindexPage(k, data)
	}
	s.remove(k)
	s.usages.updateUsage(seq).hasMissingRecords = true
	return work + 1
}

func (s *retentionSweeper) dropSpans(seq SequenceID, counter CounterID, values [2]int64, page pageID) int {
	prefix := tableIndex.getSequencePrefix(seq) + key(counter)
	for k, data := range s.scanRange(prefix.appendInt64(values[0]), prefix.appendInt64(values[1]).getSuccessor(), false) {
		if parseSpan(k, data).page == page {
			s.remove(k)
		}
	}
	return 1
}
