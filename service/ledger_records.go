package service

import (
	"context"
	"iter"
	"slices"
	"strings"

	"example.com/numero/api"
	"example.com/numero/fsm"
	"example.com/numero/internal/catalog"
)

// RecordFilter selects ledger records. An empty field selects all.
type RecordFilter struct {
	TimeRange
	DateSelection
	Scope, Source, Caller, Actor, Reference, Kind string

	Descending bool
	// Expand returns one record for each number of a batch.
	Expand bool
}

// RecordQuery selects a page of ledger records.
type RecordQuery struct {
	RecordFilter
	PageRequest
}

// ListRecords returns a page of the ledger.
func (l *Ledger) ListRecords(ctx context.Context, principal Principal, key string, query RecordQuery) (api.Page[api.Record], error) {
	return l.executor.runOnSequence(ctx, principal, PermissionRead, key, func(e *execution) (api.Page[api.Record], error) {
		return readSequencePage(e, query.PageRequest, func(view *fsm.View, sequence *fsm.Sequence, page pageRange) ([]api.Record, pageCursor, error) {
			scan, err := newRecordScan(sequence, &query.RecordFilter)
			if err != nil {
				return nil, pageCursor{}, err
			}
			return scan.appendPage(make([]api.Record, 0, page.size), view, sequence, page)
		})
	})
}

// ExportRecords returns an iterator over all matching records that exist at the
// time of the call, in pages. A page is valid until the next is requested, and
// an error is the last element. Each page is read from a new view, so a slow
// consumer pins no old state. The iterator can be run more than once.
func (l *Ledger) ExportRecords(ctx context.Context, principal Principal, key string, filter RecordFilter) (iter.Seq2[[]api.Record, error], error) {
	scan, err := l.executor.runOnSequence(ctx, principal, PermissionRead, key, func(e *execution) (recordScan, error) {
		return e.readSequence(func(view *fsm.View, sequence *fsm.Sequence) (recordScan, error) {
			scan, err := newRecordScan(sequence, &filter)
			if err != nil {
				return scan, err
			}
			// Without an upper bound, the export of a busy sequence would never end.
			newestTime := int64(1)
			_, err = view.ScanLedger(sequence, fsm.Query{Descending: true}, "", func(record *fsm.Record) bool {
				newestTime = record.Time
				return false
			})
			scan.query.Through = min(scan.query.Through, newestTime)
			return scan, err
		})
	})
	if err != nil {
		return nil, err
	}
	return func(yield func([]api.Record, error) bool) {
		e := l.executor.newExecution(ctx, principal, key)
		defer e.release()
		e.hasReadIndex = true
		scan.yieldPages(e, yield)
	}, nil
}

// recordScan is a validated RecordFilter.
type recordScan struct {
	query  fsm.Query
	dates  *fsm.DateRange
	expand bool
}

func newRecordScan(sequence *fsm.Sequence, filter *RecordFilter) (recordScan, error) {
	kind := slices.Index(fsm.KindNames[:], filter.Kind)
	if kind < 0 {
		return recordScan{}, NewInvalidError("kind", catalog.FieldNotOneOf(catalog.FieldLabel("kind"), strings.Join(fsm.KindNames[1:], ", ")))
	}
	scope, scopeErr := parseScope(filter.Scope)
	from, through, rangeErr := filter.TimeRange.parse(sequence.Current.Timezone)
	dates, datesErr := filter.DateSelection.parse(sequence)
	query := fsm.Query{
		From: from, Through: through, Scope: scope, Kind: fsm.Kind(kind), Descending: filter.Descending,
		Source: filter.Source, Caller: filter.Caller, Actor: filter.Actor, Reference: filter.Reference,
	}
	return recordScan{query: query, dates: dates, expand: filter.Expand}, findFirstError(scopeErr, rangeErr, datesErr)
}

func (s *recordScan) yieldPages(e *execution, yield func([]api.Record, error) bool) {
	var records []api.Record
	page := pageRange{size: api.MaxPageSize}
	for {
		next, err := e.readSequence(func(view *fsm.View, sequence *fsm.Sequence) (next pageCursor, err error) {
			records, next, err = s.appendPage(records[:0], view, sequence, page)
			return next, findFirstError(err, e.ctx.Err(), checkTokenLive(e.node, e.principal))
		})
		if err != nil {
			yield(nil, err)
			return
		}
		if !yield(records, nil) || next == (pageCursor{}) {
			return
		}
		page.pageCursor = next
	}
}

// appendPage appends one page to the empty slice records. With expand, a page can
// end inside a batch, and the cursor's part is then the offset in that batch.
func (s *recordScan) appendPage(records []api.Record, view *fsm.View, sequence *fsm.Sequence, page pageRange) ([]api.Record, pageCursor, error) {
	var nextPart fsm.Cursor
	firstOffset := decodeOffset(page.part)
	nextItem, err := view.SelectDates(s.dates).ScanLedger(sequence, s.query, page.item, func(record *fsm.Record) bool {
		if len(records) == page.size {
			return false
		}
		offset := firstOffset
		firstOffset = 0
		if !s.expand || !record.Kind.HasNumbers() || record.Allocation.First == record.Allocation.Last {
			records = append(records, convertRecord(record))
			return true
		}
		values := slices.Collect(record.Revision.IterateValues(&record.Allocation))
		if s.query.Descending {
			slices.Reverse(values)
		}
		start := min(offset, len(values))
		end := min(start+page.size-len(records), len(values))
		batch, printer := convertRecord(record), record.Revision.NewPrinter(&record.Allocation)
		var number []byte
		for index := start; index < end; index++ {
			number = printer.Append(number[:0], values[index])
			records = append(records, selectRecordNumber(batch, string(number), (*api.Value)(&values[index])))
		}
		if end < len(values) {
			nextPart = encodeOffset(end)
		}
		return end == len(values)
	})
	return records, pageCursor{item: nextItem, part: nextPart}, err
}

func convertRecord(record *fsm.Record) api.Record {
	allocation, revision := &record.Allocation, record.Revision
	converted := api.Record{
		ID: record.ID.String(), Date: record.GetDate(), CallerID: record.Attribution.TokenID.String(),
		Time: convertTime(record.Time), Kind: record.Kind.String(), Scope: record.Scope, Vars: convertVars(allocation.Vars),
		Reference: record.Reference, Holder: record.Holder, Reason: record.Reason, Caller: record.Attribution.Caller,
		Revision: int(allocation.Revision), Erased: record.Erased, Attribution: convertAttribution(record.Attribution),
	}
	if record.Kind.HasValues() {
		converted.First, converted.Last, converted.Count = convertValue(allocation.First), convertValue(allocation.Last), revision.CountValues(allocation)
		converted.Period = revision.GetPeriod(allocation.Counter).String()
	}
	if record.Kind.HasNumbers() {
		converted.Number = revision.FormatNumber(allocation, allocation.First)
		if allocation.Last != allocation.First {
			converted.LastNumber = revision.FormatNumber(allocation, allocation.Last)
		}
	}
	return converted
}

// selectRecordNumber returns the record of one number of a batch.
func selectRecordNumber(batch api.Record, number string, value *api.Value) api.Record {
	batch.Number, batch.LastNumber, batch.Count, batch.First, batch.Last = number, "", 1, value, value
	return batch
}
