package service

import (
	"context"
	"encoding/json/v2"
	"iter"
	"strconv"

	"example.com/numero/api"
	"example.com/numero/fsm"
)

// reportExportPageSize is how many counters an export reports on in one pass over the period.
const reportExportPageSize = 20_000

// ReportColumns is the header of the report as CSV.
var ReportColumns = []string{
	"scope", "per", "period", "first", "last", "first_number", "last_number",
	"issued", "imported", "claimed", "held", "expired", "voided", "skipped", "unknown", "closed_through",
}

// AppendReportCells appends the cells of ReportColumns, without a formula escape.
func AppendReportCells(cells []string, item *api.ReportItem) []string {
	var per []byte
	if item.Per != nil {
		per, _ = json.Marshal(item.Per, json.Deterministic(true)) // variables are valid UTF-8
	}
	var first, last string
	if item.First != nil {
		first, last = item.First.String(), item.Last.String()
	}
	cells = append(cells, item.Scope, string(per), item.Period, first, last, item.FirstNumber, item.LastNumber)
	counts := &item.Counts
	for _, count := range [...]int64{counts.Issued, counts.Imported, counts.Claimed, counts.Held, counts.Expired, counts.Voided, counts.Skipped, counts.Unknown} {
		cells = append(cells, strconv.FormatInt(count, 10))
	}
	return append(cells, item.ClosedThrough)
}

// ListReport returns, for each counter, what became of its values on the selected dates.
func (l *Ledger) ListReport(ctx context.Context, principal Principal, key string, query CounterQuery) (api.Page[api.ReportItem], error) {
	return l.executor.runOnSequence(ctx, principal, PermissionRead, key, func(e *execution) (api.Page[api.ReportItem], error) {
		err := e.expireDueHolds()
		if err != nil {
			return api.Page[api.ReportItem]{}, err
		}
		return readCounterPage(e, query, listReportPage)
	})
}

func listReportPage(view *fsm.View, sequence *fsm.Sequence, scope string, page pageRange) ([]api.ReportItem, pageCursor, error) {
	reports, next, err := view.ListReport(sequence, scope, page.item, page.size)
	return convertSlice(reports, convertReport), pageCursor{item: next}, err
}

func convertReport(report fsm.CounterReport) api.ReportItem {
	counts := &report.Counts
	return api.ReportItem{
		Scope: report.Scope, Per: convertVars(report.Per), Period: report.Period.String(), Erased: report.Erased,
		First: convertValue(report.First), Last: convertValue(report.Last), FirstNumber: report.FirstNumber, LastNumber: report.LastNumber,
		ClosedThrough: formatClosedThrough(report.FirstOpenDay),
		Counts: api.StatusCounts{
			Issued: counts[fsm.StatusIssued], Imported: counts[fsm.StatusImported], Claimed: counts[fsm.StatusClaimed],
			Held: counts[fsm.StatusHeld], Expired: counts[fsm.StatusExpired], Voided: counts[fsm.StatusVoided],
			Skipped: counts[fsm.StatusSkipped], Unknown: counts[fsm.StatusUnknown],
		},
	}
}

// iterateReportRows yields the header and the rows of the report of a view's
// dates, for the counters of one period. Each row is valid until the next.
func iterateReportRows(view *fsm.View, sequence *fsm.Sequence, period string) iter.Seq2[[]string, error] {
	return func(yield func([]string, error) bool) {
		var cells []string
		page := pageRange{size: reportExportPageSize}
		for hasMore := yield(ReportColumns, nil); hasMore; hasMore = page.item != "" {
			items, next, err := listReportPage(view, sequence, "", page)
			if err != nil {
				yield(nil, err)
				return
			}
			for index := range items {
				cells = AppendReportCells(cells[:0], &items[index])
				if items[index].Period == period && !yield(cells, nil) {
					return
				}
			}
			page.pageCursor = next
		}
	}
}
