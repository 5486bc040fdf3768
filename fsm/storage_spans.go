package fsm

import "math"

// Cause is why the values of a gap are not in use.
type Cause uint8

// The causes of a gap.
const (
	CauseHeld    Cause = 1
	CauseExpired Cause = 2
	CauseVoided  Cause = 3
	CauseAdvance Cause = 4
	CauseImport  Cause = 5
	CauseStart   Cause = 6
	CauseReset   Cause = 7
	CauseRestore Cause = 8
	// CauseLostHold is a hold from a backup, which the lost cluster may have confirmed.
	CauseLostHold Cause = 9
)

func (c Cause) String() string {
	return [...]string{"", "held", "expired", "voided", "advance", "import", "start", "reset", "restore", "restore"}[c]
}

// isSkip reports whether the gap's values were never returned as numbers.
func (c Cause) isSkip() bool { return CauseAdvance <= c && c <= CauseRestore }

// span is a run of one counter's values and the ledger page that records them. tableIndex has one for
// each allocated run, and tableGap one for each run that is not in use. Within a table, spans never
// overlap.
type span struct {
	first, last int64
	step        int64 // in the index only
	cause       Cause // in the gaps only
	page        pageID
}

func (sp *span) pack(p *packer) {
	p.Integer(&sp.last)
	p.Integer(&sp.step)
	p.Integer(&sp.cause)
	p.Integer(&sp.page.time)
	p.Integer(&sp.page.number)
}

func parseSpan(k key, data []byte) span {
	sp := parse[span](data)
	sp.first = k.parseLastInt64()
	return sp
}

func (sp *span) containsValue(value int64) bool {
	return sp.first <= value && value <= sp.last && (sp.step == 0 || (value-sp.first)%sp.step == 0)
}

// spanStore holds the value index and the gaps, which together account for a counter's values.
type spanStore struct {
	*state
}

// findSpan returns the span under a counter's prefix that covers value.
func (s *spanStore) findSpan(prefix key, value int64) (span, bool) {
	for k, data := range s.scanRange(prefix, prefix.appendInt64(value).getSuccessor(), true) {
		sp := parseSpan(k, data)
		return sp, sp.last >= value
	}
	return span{}, false
}

// findSpanAtOrAfter returns the first span under a counter's prefix that ends at or
// after a value. If there is none, the result has no page and ends at the highest value.
func (s *spanStore) findSpanAtOrAfter(prefix key, value int64) span {
	if sp, found := s.findSpan(prefix, value); found {
		return sp
	}
	for k, data := range s.scanRange(prefix.appendInt64(value), prefix.getUpperBound(), false) {
		return parseSpan(k, data)
	}
	return span{first: math.MaxInt64, last: math.MaxInt64}
}

func (s *spanStore) putSpan(prefix key, sp span) {
	if sp.first <= sp.last {
		s.save(prefix.appendInt64(sp.first), &sp)
	}
}

// removeValueFromSpan removes value from the span that covers it, if any.
func (s *spanStore) removeValueFromSpan(prefix key, value int64) {
	s.ledger.closePages()
	sp, found := s.findSpan(prefix, value)
	if !found {
		return
	}
	s.remove(prefix.appendInt64(sp.first))
	before, after := sp.split(value, max(sp.step, 1))
	s.putSpan(prefix, before)
	s.putSpan(prefix, after)
}

// split returns the parts of sp before and after value, aligned to step. Either may be empty.
func (sp span) split(value, step int64) (before, after span) {
	before, after = sp, sp
	before.last = value - 1
	if value > sp.first {
		before.last -= (value - 1 - sp.first) % step
	}
	var ok bool
	after.first, ok = addSteps(value-(value-sp.first)%step, 1, step)
	if !ok {
		after.last = None
	}
	return before, after
}

// recordSkip records values that a counter skipped. Claimed values among them keep their own records.
func (s *spanStore) recordSkip(c *counterUpdate, skip span, attribution Attribution) {
	put := func(part span) {
		if part.first > part.last {
			return
		}
		allocation := Allocation{Sequence: c.seq.ID, Revision: c.getRevision().Serial, Counter: c.id, First: part.first, Last: part.last}
		if s.meta.recordsPerValuesOfSkips() {
			allocation.Vars = c.Per
		}
		part.page = s.ledger.appendRecord(c.seq, &Record{Kind: KindSkipped, Allocation: allocation, Reason: part.cause.String(), Attribution: attribution})
		s.putSpan(c.getKey(tableGap), part)
	}
	if c.nextClaim != None && c.nextClaim <= skip.last {
		for claim := range s.claims.scanClaims(c, skip.first) {
			if claim > skip.last {
				break
			}
			var before span
			before, skip = skip.split(claim, 1)
			put(before)
		}
	}
	put(skip)
}

// markGap records one allocated value as a gap.
func (s *spanStore) markGap(seq *Sequence, cause Cause, r *Record) {
	value := r.Allocation.First
	s.putSpan(tableGap.getSequencePrefix(seq.ID)+key(r.Allocation.Counter), span{first: value, last: value, cause: cause, page: s.ledger.appendRecord(seq, r)})
}
