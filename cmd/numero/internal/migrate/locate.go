// Package migrate compares a file of numbers with a cluster: to import them
// from an old system, or to reconcile the ledger with an application's records.
package migrate

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"iter"
	"maps"
	"slices"
	"strings"
	"sync"

	"golang.org/x/sync/errgroup"

	"example.com/numero/api"
	"example.com/numero/client"
	"example.com/numero/cmd/numero/internal/numberfile"
)

// maxInFlightImports keeps the node and this process busy at once.
const maxInFlightImports = 3

// Progress is told how many more rows are done. It must be safe for concurrent use.
type Progress func(rows int)

// sequenceRows is a file's rows for one sequence.
type sequenceRows struct {
	api.Sequence
	file *numberfile.File
	rows []locatedRow
	// counters are those that the rows touch, set by locateRows.
	counters []api.ImportCounter
	// claims are the rows that an import claims, so that their counters do not move.
	claims []locatedRow
	// foreignRows are the rows that an import records as foreign numbers.
	foreignRows []locatedRow
}

const noCounter = api.InvalidRow

// locatedRow is a row with the counter and value that the cluster read from it.
type locatedRow struct {
	*numberfile.Row
	counter int
	value   api.Value
	// hasOtherWidth is set if the value has other padding than the format prints.
	hasOtherWidth bool
}

// groupBySequence groups a file's rows by sequence, in the order of first mention.
func groupBySequence(ctx context.Context, c *client.Client, file *numberfile.File) ([]*sequenceRows, []numberfile.Remark, error) {
	var all []*sequenceRows
	byKey := map[string]*sequenceRows{}
	for i := range file.Rows {
		row := &file.Rows[i]
		s := byKey[row.Sequence]
		if s == nil {
			s = &sequenceRows{file: file}
			byKey[row.Sequence], all = s, append(all, s)
		}
		s.rows = append(s.rows, locatedRow{Row: row, counter: noCounter})
	}
	const maxUnknown = 100 // beyond this the column is not one of sequences
	var found []*sequenceRows
	var problems []numberfile.Remark
	for _, s := range all {
		sequence, err := c.Sequence(ctx, s.rows[0].Sequence)
		switch unknown := errors.Is(err, client.ErrNotFound) || errors.Is(err, client.ErrInvalidRequest); {
		case unknown && len(all) > 1 && len(problems) < maxUnknown:
			problems = append(problems, numberfile.Remark{Line: s.rows[0].Line, Detail: fmt.Sprintf("%v; %d rows name it", err, len(s.rows))})
		case err != nil:
			return nil, nil, err
		default:
			s.Sequence = sequence
			found = append(found, s)
		}
	}
	return found, problems, nil
}

// getRequestRow keeps, of a row's other columns, the variables that pick its counter.
func (s *sequenceRows) getRequestRow(row locatedRow) api.ImportRow {
	out := row.ImportRow
	out.Vars, out.Date = nil, s.getDate(row)
	for _, name := range s.listCounterVariables() {
		if text, ok := row.Vars[numberfile.Heading(name)]; ok {
			if out.Vars == nil {
				out.Vars = map[string]string{}
			}
			out.Vars[name] = text
		}
	}
	return out
}

// getDate returns the row's date. An exported claim has none, so its period
// supplies one if the number may not print that period.
func (s *sequenceRows) getDate(row locatedRow) string {
	if row.Date == "" && row.Record != nil && s.AllowRepeats {
		return row.Record.FindDate()
	}
	return row.Date
}

func (s *sequenceRows) newImportRequest(rows []api.ImportRow) api.ImportRequest {
	return api.ImportRequest{Rows: rows, ExactScopes: s.file.ExactScopes, Counts: s.file.HasCounts, KeepUnmatched: s.file.KeepsUnmatched}
}

// rejectedRow is a row that the cluster would not import.
type rejectedRow struct {
	numberfile.Remark
	row  *numberfile.Row
	code api.Code
}

// splitIntoRequests cuts rows into requests within the API's limits.
func (s *sequenceRows) splitIntoRequests(rows []locatedRow) iter.Seq2[[]locatedRow, []api.ImportRow] {
	const maxRowBytes = api.MaxBodyBytes - 4096 // the rest is for the attribution
	return func(yield func([]locatedRow, []api.ImportRow) bool) {
		for len(rows) > 0 {
			chunk, size := make([]api.ImportRow, 0, min(len(rows), api.MaxImportRows)), 0
			for _, row := range rows[:cap(chunk)] {
				out := s.getRequestRow(row)
				if size += estimateEncodedSize(out); size > maxRowBytes && len(chunk) > 0 {
					break
				}
				chunk = append(chunk, out)
			}
			if !yield(rows[:len(chunk)], chunk) {
				return
			}
			rows = rows[len(chunk):]
		}
	}
}

// estimateEncodedSize is no less than the row's length in JSON.
func estimateEncodedSize(row api.ImportRow) int {
	size := len(`{},`)
	add := func(name, text string) {
		if text != "" {
			size += len(`"":"",`) + len(name) + len(text)
		}
		for _, b := range []byte(text) {
			if b < ' ' || b == '"' || b == '\\' {
				size += len(`\u0000`) - 1
			}
		}
	}
	add("number", row.Number)
	add("scope", row.Scope)
	add("date", row.Date)
	add("reference", row.Reference)
	if row.Last != nil {
		size += len(`"last":"9223372036854775807","vars":{},`)
	}
	for name, text := range row.Vars {
		add(name, text)
	}
	return size
}

// locateRows has the cluster read rows back through the format, changing nothing.
// It reorders rows, and returns the rejected ones in file order.
func (s *sequenceRows) locateRows(ctx context.Context, c *client.Client, rows []locatedRow, progress Progress) ([]rejectedRow, error) {
	var (
		mu       sync.Mutex
		problems []rejectedRow
		index    = map[string]int{}
	)
	sortByNumber(rows)
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(maxInFlightImports)
	for rows, chunk := range s.splitIntoRequests(rows) {
		if ctx.Err() != nil {
			group.Go(ctx.Err)
			break
		}
		for i := range chunk {
			// checkReferences finds repeated references, so only an invalid one needs the cluster.
			if s.file.IsLedgerExport || isPlainText(chunk[i].Reference) {
				chunk[i].Reference = ""
			}
		}
		group.Go(func() error {
			request := s.newImportRequest(chunk)
			request.DryRun = true
			response, err := c.Import(ctx, s.Key, request)
			if err != nil {
				return fmt.Errorf("checking the rows of %s: %w", s.Key, err)
			}
			if len(response.RowCounters) != len(rows) || len(response.RowValues) != len(rows) {
				return fmt.Errorf("the node answered for %d of %d rows", len(response.RowCounters), len(rows))
			}
			defer progress(len(rows))
			mu.Lock()
			defer mu.Unlock()
			for i, local := range response.RowCounters {
				if local == noCounter || local == api.ForeignRow {
					rows[i].counter = local
					continue
				}
				counter := response.Counters[local]
				at, seen := index[counter.ID]
				if !seen {
					at, index[counter.ID], s.counters = len(s.counters), len(s.counters), append(s.counters, counter)
				}
				rows[i].counter, rows[i].value = at, response.RowValues[i]
			}
			for _, i := range response.OtherWidthRows {
				rows[i].hasOtherWidth = true
			}
			for _, problem := range response.Problems {
				row := rows[problem.Row]
				if problem.Code == api.CodeInvalidRequest {
					problem.Detail = s.file.ExplainRejection(row.Row, problem.Detail)
				}
				problems = append(problems, rejectedRow{Line: row.Line, Detail: problem.Detail, row: row.Row, code: problem.Code})
			}
			return nil
		})
	}
	err := group.Wait()
	slices.SortFunc(problems, func(a, b rejectedRow) int { return a.Line - b.Line })
	return problems, err
}

// isPlainText reports whether text is short and printable ASCII, and so a valid reference.
func isPlainText(text string) bool {
	return len(text) <= api.MaxTextBytes && !strings.ContainsFunc(text, func(r rune) bool { return r < ' ' || r > '~' })
}

// sortByNumber orders rows by scope and number. The rows of one request then lie
// on few counters and ledger pages, which a node checks several times as fast.
func sortByNumber(rows []locatedRow) {
	rowsByScope := map[string][]locatedRow{}
	for _, row := range rows {
		rowsByScope[row.Scope] = append(rowsByScope[row.Scope], row)
	}
	for _, scope := range slices.Sorted(maps.Keys(rowsByScope)) {
		scopeRows := rowsByScope[scope]
		slices.SortFunc(scopeRows, func(a, b locatedRow) int {
			return cmp.Or(len(a.Number)-len(b.Number), strings.Compare(a.Number, b.Number), a.Line-b.Line)
		})
		rows = rows[copy(rows, scopeRows):]
	}
}

// listWarnings adds, to the file's own, the columns that nothing reads.
func listWarnings(file *numberfile.File, all []*sequenceRows) []string {
	unread := slices.Clone(file.Others)
	for _, s := range all {
		for _, name := range s.listCounterVariables() {
			unread = slices.DeleteFunc(unread, func(heading string) bool { return heading == numberfile.Heading(name) })
		}
	}
	list := append([]string{}, file.Warnings...)
	if len(unread) > 0 {
		list = append(list, "these columns are not read: "+strings.Join(unread, ", "))
	}
	return list
}

func sortByLine(remarks []numberfile.Remark) []numberfile.Remark {
	slices.SortStableFunc(remarks, func(a, b numberfile.Remark) int { return a.Line - b.Line })
	return append([]numberfile.Remark{}, remarks...)
}

// listCounterVariables returns the names of the variables that select a counter, which include the label of a range.
func (s *sequenceRows) listCounterVariables() []string {
	if s.Ranges {
		return []string{"range"}
	}
	return s.Per
}
