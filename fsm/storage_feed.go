package fsm

import (
	"iter"
	"slices"
)

// maxFeedEntryPages bounds the cost of removing one page from a feed entry.
const maxFeedEntryPages = 64

// feedPage is a ledger page of any sequence.
type feedPage struct {
	sequence SequenceID
	id       pageID
}

// feedEntry lists pages of one tenant that were written together, by ascending number.
type feedEntry struct{ pages []feedPage }

func (e *feedEntry) pack(p *packer) {
	// Each field is stored as the difference from the page before.
	var previous feedPage
	for i := range p.List(&e.pages) {
		page := &e.pages[i]
		sequence, number, time := page.sequence-previous.sequence, page.id.number-previous.id.number, page.id.time-previous.id.time
		p.Integer(&sequence)
		p.Integer(&number)
		p.Integer(&time)
		*page = feedPage{previous.sequence + sequence, pageID{number: previous.id.number + number, time: previous.id.time + time}}
		previous = *page
	}
}

// feedTrim records what retention has deleted of a sequence.
type feedTrim struct {
	// last is the highest id of a deleted record.
	last RecordID
	// dropCount is auditMeta.DroppedPages after the sequence's latest deletion.
	dropCount int64
}

func (t *feedTrim) pack(p *packer) {
	t.last.pack(p)
	p.Integer(&t.dropCount)
}

// feedIndex lists each tenant's ledger pages in commit order.
//
//	tableFeed      tenant | number of the entry's last page, as written  ->  feedEntry
//	tableFeedTrim  sequence                                              ->  feedTrim
type feedIndex struct {
	*state
	// pending is the entry that addPage is filling.
	pending feedEntry
}

// addPage adds a page to the feed, as of the next flushEntry.
func (s *feedIndex) addPage(page feedPage) {
	pages := s.pending.pages
	if len(pages) == maxFeedEntryPages || len(pages) > 0 && pages[0].sequence.getTenantID() != page.sequence.getTenantID() {
		s.flushEntry()
	}
	s.pending.pages = append(s.pending.pages, page)
}

func (s *feedIndex) flushEntry() {
	if len(s.pending.pages) == 0 {
		return
	}
	last := s.pending.pages[len(s.pending.pages)-1]
	s.save(tableFeed.getTenantPrefix(last.sequence.getTenantID()).appendInt64(last.id.number), &s.pending)
	s.pending.pages = s.pending.pages[:0]
}

// scanEntries yields a tenant's entries from the one that would hold a page number.
func (s *feedIndex) scanEntries(tenant uint32, start int64) iter.Seq2[key, []byte] {
	return s.scanRange(tableFeed.getTenantPrefix(tenant).appendInt64(start), tableFeed.getTenantPrefix(tenant).getUpperBound(), false)
}

// scanPages yields a tenant's pages from the number start.
func (s *feedIndex) scanPages(tenant uint32, start int64) iter.Seq[feedPage] {
	return func(yield func(feedPage) bool) {
		for _, data := range s.scanEntries(tenant, start) {
			for _, page := range parse[feedEntry](data).pages {
				if page.id.number >= start && !yield(page) {
					return
				}
			}
		}
	}
}

// removePage records that retention deleted the page whose last record is last.
func (s *feedIndex) removePage(seq SequenceID, last RecordID) {
	for k, data := range s.scanEntries(seq.getTenantID(), last.page.number) {
		entry := parse[feedEntry](data)
		entry.pages = slices.DeleteFunc(entry.pages, func(page feedPage) bool { return page.id == last.page })
		if len(entry.pages) == 0 {
			s.remove(k)
		} else {
			s.save(k, &entry)
		}
		break
	}
	s.meta.Audit.DroppedPages++
	trim, _ := s.load[feedTrim](tableFeedTrim.getSequencePrefix(seq))
	if last.isAfter(trim.last) {
		trim.last = last
	}
	trim.dropCount = s.meta.Audit.DroppedPages
	s.save(tableFeedTrim.getSequencePrefix(seq), &trim)
}
