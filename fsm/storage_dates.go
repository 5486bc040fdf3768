package fsm

import (
	"cmp"
	"encoding/binary"
	"iter"
	"slices"
	"strings"

	"github.com/cockroachdb/pebble/v2"

	"example.com/numero/rule"
)

// documentDate is where a record falls in the calendar of its sequence.
type documentDate struct {
	at rule.Civil
	// period is the name of the period, which also names the record's audit tree.
	period string
}

// pageDate is a day and a period of which a page has a record.
type pageDate struct {
	day    rule.Day
	period string
}

// dateIndex finds ledger pages by the document dates of their records.
//
//	tableDate  sequence | day | page number | page time  ->  nothing
type dateIndex struct {
	*state
	// last caches the period of the counter that was last looked at.
	last struct {
		suffix CounterID
		period rule.Period
		name   string
	}
}

func (c CounterID) hasPeriod() bool { return len(c) > len(c.getScopeID()) }

// getDocumentDate returns a record's date, or false for an event that has none.
// A void or an expiry has the date of its number. A skip, and a claim whose number
// tells no date, have the time of the record, moved into the counter's period.
func (s *dateIndex) getDocumentDate(r *Record) (documentDate, bool) {
	allocation := &r.Allocation
	if !allocation.Counter.hasPeriod() {
		at, found := getEventTime(r)
		return documentDate{at, s.sequences.getRevision(allocation.Sequence, allocation.Revision).Rule.GetPeriod(at).String()}, found
	}
	if suffix := allocation.Counter[len(allocation.Counter)-periodLen:]; suffix != s.last.suffix {
		s.last.suffix, s.last.period = CounterID(strings.Clone(string(suffix))), allocation.Counter.getPeriod()
		s.last.name = s.last.period.String()
	}
	at := allocation.At
	if at == 0 && (r.Kind == KindSkipped || r.Kind == KindClaimed) {
		at = rule.Civil(r.Time / 1000)
	}
	return documentDate{clampToPeriod(at, s.last.period), s.last.name}, true
}

// dateVoidOfClaim gives a void the date that getDocumentDate gives the undated claim
// that it voids, unless that date would change the printed number.
func (s *dateIndex) dateVoidOfClaim(void, first *Record) {
	if first.Kind != KindClaimed || first.Allocation.At != 0 || !s.meta.indexesLedgerPages() {
		return
	}
	date, _ := s.getDocumentDate(first)
	dated, value := void.Allocation, void.Allocation.First
	dated.At = date.at
	if first.Revision.FormatNumber(&dated, value) == first.Revision.FormatNumber(&void.Allocation, value) {
		void.Allocation = dated
	}
}

func clampToPeriod(at rule.Civil, period rule.Period) rule.Civil {
	return min(max(at, period.GetStart(), 0), period.GetEnd())
}

// getEventTime returns the last second that a close covers, or the first that a
// reopening does.
func getEventTime(r *Record) (at rule.Civil, found bool) {
	if r.Allocation.At != 0 {
		return r.Allocation.At, true
	}
	date, isReopening := strings.CutPrefix(r.Reason, reopenedReasonPrefix)
	day, err := rule.ParseDay(strings.TrimPrefix(date, closedReasonPrefix))
	if isReopening {
		return min(day+1, rule.LastDay).Civil(), err == nil
	}
	return (day + 1).Civil() - 1, err == nil
}

// The reason of a close or a reopening is one of these, followed by a date.
const (
	closedReasonPrefix   = "closed through "
	reopenedReasonPrefix = "reopened after "
)

// appendPageDate adds a record's day and period to those of its page.
func (s *dateIndex) appendPageDate(dates []pageDate, r *Record) []pageDate {
	date, found := s.getDocumentDate(r)
	if added := (pageDate{date.at.Day(), date.period}); found && !slices.Contains(dates, added) {
		return append(dates, added)
	}
	return dates
}

// listPageDates returns the dates of a stored page, and the id of its last record.
func (s *dateIndex) listPageDates(k key, data []byte) (dates []pageDate, last RecordID) {
	for r := range iteratePageRecords(k, data) {
		dates, last = s.appendPageDate(dates, r), r.ID
	}
	return dates, last
}

func getDateKey(seq SequenceID, day rule.Day, page pageID) key {
	k := append(make([]byte, 0, sequencePrefixLen+4+2*8), byte(tableDate))
	k = binary.BigEndian.AppendUint32(binary.BigEndian.AppendUint64(k, uint64(seq)), uint32(day))
	return key(binary.BigEndian.AppendUint64(binary.BigEndian.AppendUint64(k, uint64(page.number)), uint64(page.time)))
}

func parseDay(data []byte) rule.Day { return rule.Day(binary.BigEndian.Uint32(data)) }

// openPrefix returns an iterator over the keys with a prefix. The caller closes it.
func (t *transaction) openPrefix(prefix key) *pebble.Iterator {
	return t.openIterator(&pebble.IterOptions{LowerBound: []byte(prefix), UpperBound: []byte(prefix.getUpperBound())})
}

// listDays returns the days from first through last on which a sequence has records.
func (s *dateIndex) listDays(seq SequenceID, first, last rule.Day) (days []rule.Day) {
	index := s.openPrefix(tableDate.getSequencePrefix(seq))
	defer func() { check(index.Close()) }()
	for day := max(first, 0); index.SeekGE([]byte(getDateKey(seq, day, pageID{}))); day++ {
		day = parseDay(index.Key()[sequencePrefixLen:])
		if day > last {
			break
		}
		days = append(days, day)
	}
	check(index.Error())
	return days
}

// scanPages yields the pages that have a record on one of the days, in commit
// order from the page with the number start. If backward, it goes down from there.
func (s *dateIndex) scanPages(seq SequenceID, days []rule.Day, start int64, backward bool) iter.Seq2[key, []byte] {
	return func(yield func(key, []byte) bool) {
		merger := pageMerger{index: s.openPrefix(tableDate.getSequencePrefix(seq)), sequence: seq, direction: 1}
		ledger := s.openPrefix(tableLedger.getSequencePrefix(seq))
		defer func() { check(cmp.Or(merger.index.Close(), ledger.Close())) }()
		if backward {
			merger.direction = -1
		}
		for _, day := range days {
			merger.pushDay(day, start)
		}
		for len(merger.heads) > 0 {
			k := merger.popPage().getKey(seq)
			found := ledger.SeekGE([]byte(k)) && key(ledger.Key()) == k
			check(ledger.Error())
			if found && !yield(k, must(ledger.ValueAndErr())) {
				return
			}
		}
	}
}

// pageMerger merges the index entries of several days by page number.
type pageMerger struct {
	index     *pebble.Iterator
	sequence  SequenceID
	direction int64
	// heads has the next page of each day, sorted so that the earliest in direction is last.
	heads []dayHead
}

type dayHead struct {
	day  rule.Day
	page pageID
}

// pushDay adds a day's first page, in the merger's direction, from the number start.
func (m *pageMerger) pushDay(day rule.Day, start int64) {
	var found bool
	if m.direction > 0 {
		found = m.index.SeekGE([]byte(getDateKey(m.sequence, day, pageID{number: start})))
	} else {
		found = m.index.SeekLT([]byte(getDateKey(m.sequence, day, pageID{number: start + 1})))
	}
	check(m.index.Error())
	if !found || parseDay(m.index.Key()[sequencePrefixLen:]) != day {
		return
	}
	suffix := m.index.Key()[sequencePrefixLen+4:]
	page := pageID{number: int64(binary.BigEndian.Uint64(suffix)), time: int64(binary.BigEndian.Uint64(suffix[8:]))}
	position, _ := slices.BinarySearchFunc(m.heads, page.number, func(head dayHead, number int64) int {
		return cmp.Compare(m.direction*number, m.direction*head.page.number)
	})
	m.heads = slices.Insert(m.heads, position, dayHead{day, page})
}

// popPage returns the next page, and moves every day that has it past it.
func (m *pageMerger) popPage() pageID {
	page := m.heads[len(m.heads)-1].page
	for len(m.heads) > 0 && m.heads[len(m.heads)-1].page == page {
		day := m.heads[len(m.heads)-1].day
		m.heads = m.heads[:len(m.heads)-1]
		m.pushDay(day, page.number+m.direction)
	}
	return page
}
