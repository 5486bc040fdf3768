package fsm

import (
	"iter"
	"math"
	"slices"
	"strconv"
	"strings"
	"time"

	"example.com/numero/audit"
	"example.com/numero/internal/catalog"
	"example.com/numero/internal/errorcode"
)

// FeedEnd is the cursor that starts a feed after the newest record.
const FeedEnd = "end"

// feedCursor is a position in a tenant's feed. Its text is the record's id, a
// dot and dropCount. An id alone is a cursor with dropCount 0.
type feedCursor struct {
	// last is the last record that was read or passed over, or zero.
	last RecordID
	// dropCount is auditMeta.DroppedPages at that time. The reader has lost nothing
	// to the deletions that it counts.
	dropCount int64
}

func (c feedCursor) String() string {
	return c.last.String() + "." + strconv.FormatInt(c.dropCount, 10)
}

func parseFeedCursor(text string) (cursor feedCursor, ok bool) {
	id, dropCount, hasDropCount := strings.Cut(text, ".")
	cursor.last, ok = parseRecordID(id)
	if !hasDropCount {
		return cursor, ok
	}
	count, err := strconv.ParseUint(dropCount, 10, 63)
	cursor.dropCount = int64(count)
	return cursor, ok && err == nil
}

// FeedQuery selects a part of a tenant's feed.
type FeedQuery struct {
	Tenant string
	// After is a cursor, a record's id, FeedEnd, or empty for the oldest record.
	After string
	// IncludesSequence reports whether the reader gets the records of a sequence.
	IncludesSequence func(key string) bool
}

// CheckIndexes returns a *CommandError while the feed and audit exports are
// unavailable because of an upgrade.
func (v *View) CheckIndexes() error {
	switch meta := &v.state.meta; {
	case !meta.indexesLedgerPages():
		return newError(errorcode.Conflict, catalog.AuditNeedsUpgrade())
	case !meta.hasCompleteIndexes():
		return newError(errorcode.Overloaded, catalog.LedgerIndexPending())
	}
	return nil
}

// ScanFeed calls visit for a tenant's records in commit order, until it returns false
// for one, which it has then not taken. The record is reused. The returned cursor
// resumes after the last record taken, and hasMore reports whether the scan stopped
// before the end.
func (v *View) ScanFeed(query FeedQuery, visit func(*Record) bool) (cursor string, hasMore bool, err error) {
	defer recoverStorageError(&err)
	if err := v.CheckIndexes(); err != nil {
		return "", false, err
	}
	s := v.state
	var tenantID uint32 // no tenant has the id 0
	if tenant := s.tenants.findTenant(query.Tenant); tenant != nil {
		tenantID = tenant.ID
	}
	last, failure := v.resolveFeedCursor(tenantID, query)
	if failure != nil {
		return "", false, failure.withField("after")
	}
	hasMore = !v.visitFeedRecords(tenantID, query, &last, visit)
	return feedCursor{last, s.meta.Audit.DroppedPages}.String(), hasMore, nil
}

// visitFeedRecords moves last over the records that it visits or passes over, and
// reports whether it reached the end.
func (v *View) visitFeedRecords(tenantID uint32, query FeedQuery, last *RecordID, visit func(*Record) bool) bool {
	s := v.state
	budget := scanBudget
	for page := range s.feed.scanPages(tenantID, last.page.number) {
		isIncluded := query.IncludesSequence(s.sequences.getRevision(page.sequence, 1).Key)
		for r := range s.ledger.iterateRecords(page) {
			if !r.ID.isAfter(*last) {
				continue
			}
			if isIncluded && v.isRecordVisible(r) {
				s.ledger.resolveRecord(r)
				if !visit(r) {
					return false
				}
			}
			*last = r.ID
			budget--
		}
		budget -= skippedPageCost
		if budget < 0 {
			return false
		}
	}
	return true
}

func (s *ledgerStore) iterateRecords(page feedPage) iter.Seq[*Record] {
	k := page.id.getKey(page.sequence)
	for _, data := range s.scanRange(k, k.getSuccessor(), false) {
		return iteratePageRecords(k, slices.Clone(data))
	}
	return iteratePageRecords(k, nil)
}

// findLastRecord returns the id of a tenant's last record up to a page number, or zero.
func (s *feedIndex) findLastRecord(tenantID uint32, throughPage int64) (last RecordID) {
	prefix := tableFeed.getTenantPrefix(tenantID)
	for _, data := range s.scanRange(prefix, prefix.appendInt64(throughPage).getSuccessor(), true) {
		pages := parse[feedEntry](data).pages
		for r := range s.ledger.iterateRecords(pages[len(pages)-1]) {
			last = r.ID
		}
		break
	}
	return last
}

// resolveFeedCursor returns the record after which a query starts. It fails if the
// reader would miss records, or has read some that this history does not have.
func (v *View) resolveFeedCursor(tenantID uint32, query FeedQuery) (RecordID, *CommandError) {
	s := v.state
	switch query.After {
	case "":
		return RecordID{}, nil
	case FeedEnd:
		return s.feed.findLastRecord(tenantID, math.MaxInt64), nil
	}
	cursor, ok := parseFeedCursor(query.After)
	if !ok {
		return cursor.last, newError(errorcode.InvalidRequest, catalog.FeedCursorInvalid(query.After))
	}
	page := cursor.last.page
	isKnown := cursor.last == RecordID{}
	for stored := range s.feed.scanPages(tenantID, page.number) {
		isKnown = isKnown || stored.id == page
		break
	}
	var expired *CommandError
	for k, data := range s.scanPrefix(tableFeedTrim.getTenantPrefix(tenantID)) {
		trim := parse[feedTrim](data)
		isKnown = isKnown || trim.last.page == page || trim.last.page.number > page.number && trim.last.page.time >= page.time
		sequence := s.sequences.getRevision(k.parseSequenceID(), 1).Key
		if trim.dropCount > cursor.dropCount && trim.last.isAfter(cursor.last) && query.IncludesSequence(sequence) {
			expired = newError(errorcode.CursorExpired, catalog.FeedCursorExpired(sequence))
		}
	}
	if !isKnown {
		return cursor.last, v.newDivergedCursorError(tenantID, page)
	}
	return cursor.last, expired
}

func (v *View) newDivergedCursorError(tenantID uint32, page pageID) *CommandError {
	for _, restore := range slices.Backward(v.state.meta.Audit.Forks) {
		if restore.PageCount < page.number && restore.AsOf <= page.time {
			asOf := time.UnixMilli(restore.AsOf).UTC().Format(audit.TimeLayout)
			resume := feedCursor{v.state.feed.findLastRecord(tenantID, restore.PageCount), v.state.meta.Audit.DroppedPages}
			return newError(errorcode.CursorDiverged, catalog.FeedCursorForked(asOf, resume.String()))
		}
	}
	return newError(errorcode.CursorDiverged, catalog.FeedCursorUnknown())
}
