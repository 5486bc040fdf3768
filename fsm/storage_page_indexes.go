package fsm

// auditMeta is the part of meta for the ledger's indexes, its checkpoints and the audit log.
type auditMeta struct {
	// IsBackfilling is set until every page of format 1 is indexed. BackfillCursor
	// is the key, less its table, of the last page that was visited.
	IsBackfilling  bool   `cbor:"1,keyasint,omitempty"`
	BackfillCursor []byte `cbor:"2,keyasint,omitempty"`
	// UnhashedDay is 1 plus the UTC day of the first page since the last daily
	// checkpoints began, or 0 if there is no such page.
	UnhashedDay int64 `cbor:"3,keyasint,omitempty"`
	// RequestCount is the number of keys in tableCheckpointRequest.
	RequestCount int `cbor:"4,keyasint,omitempty"`
	// CheckpointedPages is a page number up to which every record is in a checkpoint.
	CheckpointedPages int64 `cbor:"5,keyasint,omitempty"`
	// DroppedPages counts the pages that retention has deleted.
	DroppedPages int64  `cbor:"6,keyasint,omitempty"`
	Forks        []fork `cbor:"7,keyasint,omitempty"`
	// ActionCount is the number of records in the audit log.
	ActionCount int64 `cbor:"8,keyasint,omitempty"`
}

// fork is a restore: the history after it may differ from one that was lost.
type fork struct {
	PageCount int64 `cbor:"1,keyasint"`
	// AsOf is the time of the last write that the restore kept.
	AsOf int64 `cbor:"2,keyasint"`
}

// hasCompleteIndexes reports whether every ledger page is in the date index and the feed.
func (m *meta) hasCompleteIndexes() bool { return m.indexesLedgerPages() && !m.Audit.IsBackfilling }

// indexPage adds a page to the date index and the feed, and marks its records as
// unhashed. The caller then calls feedIndex.flushEntry.
func (s *ledgerStore) indexPage(seq SequenceID, page pageID, dates []pageDate) {
	for _, date := range dates {
		s.put(getDateKey(seq, date.day, page), nil)
		s.checkpoints.markUnhashed(seq, date)
	}
	s.feed.addPage(feedPage{seq, page})
	if s.meta.Audit.UnhashedDay == 0 {
		s.meta.Audit.UnhashedDay = getUnhashedDay(page.time)
	}
}

// unindexPage undoes indexPage for a page that retention deletes, and returns the work that it did.
func (s *ledgerStore) unindexPage(k key, data []byte) (work int) {
	seq := k.parseSequenceID()
	dates, last := s.dates.listPageDates(k, data)
	for _, date := range dates {
		s.remove(getDateKey(seq, date.day, last.page))
		s.checkpoints.markPruned(getTreeID(seq, date.period), last.page.number)
	}
	s.feed.removePage(seq, last)
	return len(dates) + 2
}

// stepBackfill indexes a bounded number of the pages that format 1 wrote.
func (s *ledgerStore) stepBackfill() {
	const recordsPerUnit = 8
	budget := stepBudget
	audit := &s.meta.Audit
	for k, data := range s.scanPrefixAfter(tableLedger.getPrefix(), key(audit.BackfillCursor)) {
		if budget <= 0 {
			return
		}
		budget--
		audit.BackfillCursor = []byte(k[1:])
		if page := parsePageID(k); page.number <= s.meta.PagesBeforeClock {
			dates, last := s.dates.listPageDates(k, data)
			s.indexPage(k.parseSequenceID(), page, dates)
			s.feed.flushEntry()
			budget -= len(dates) + last.index/recordsPerUnit
		}
	}
	audit.IsBackfilling, audit.BackfillCursor = false, nil
	s.checkpoints.requestDailyCheckpoints()
}
