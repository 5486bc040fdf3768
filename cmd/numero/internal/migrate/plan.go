package migrate

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"example.com/numero/api"
	"example.com/numero/client"
	"example.com/numero/cmd/numero/internal/numberfile"
	"example.com/numero/internal/catalog"
)

// Plan is what importing a file would do.
type Plan struct {
	Rows     int           `json:"rows"`
	Counters []CounterMove `json:"counters"`
	// Problems stop the import.
	Problems []numberfile.Remark `json:"problems"`
	// Duplicates are the later rows of a number. The first row is imported.
	Duplicates []numberfile.Remark `json:"duplicates"`
	// Gaps are told at the row that follows them.
	Gaps []numberfile.Remark `json:"gaps"`
	// Foreign lists the rows that become foreign numbers.
	Foreign  []numberfile.Remark `json:"foreign,omitempty"`
	Warnings []string            `json:"warnings"`

	hasUnmatchedRows bool
	sequences        []*sequenceRows
}

// CounterMove is what an import does to one counter.
type CounterMove struct {
	Sequence string            `json:"sequence"`
	Scope    string            `json:"scope,omitempty"`
	Per      map[string]string `json:"per,omitempty"`
	Period   string            `json:"period"`
	Rows     int               `json:"rows"`
	Previous *api.Value        `json:"previous,omitempty"`
	// Last is absent when the numbers become claims and the counter stays.
	Last *api.Value `json:"last,omitempty"`
}

// Check reads every row back through its format, and changes nothing.
func Check(ctx context.Context, c *client.Client, file *numberfile.File, progress Progress) (*Plan, error) {
	all, problems, err := groupBySequence(ctx, c, file)
	if err != nil {
		return nil, err
	}
	p := &Plan{
		Rows: file.Count, Counters: []CounterMove{},
		Problems: append(problems, file.Problems...), Warnings: listWarnings(file, all), sequences: all,
	}
	for _, s := range all {
		p.separateExportedForeignRows(s)
		rejected, err := s.locateRows(ctx, c, s.rows, progress)
		if err != nil {
			return nil, err
		}
		p.addRejectedRows(s, rejected)
		p.warnOfUndated(s)
		p.warnOfOtherWidths(s)
		p.separateForeignRows(s)
		p.sortRows(s)
		p.warnOfOverlap(s)
		p.checkReferences(s)
	}
	p.Problems, p.Duplicates, p.Gaps = sortByLine(p.Problems), sortByLine(p.Duplicates), sortByLine(p.Gaps)
	p.Foreign = sortByLine(p.Foreign)
	slices.SortStableFunc(p.Counters, func(a, b CounterMove) int {
		return cmp.Or(cmp.Compare(a.Sequence, b.Sequence), cmp.Compare(a.Scope, b.Scope), cmp.Compare(a.Period, b.Period),
			slices.Compare(slices.Sorted(maps.Values(a.Per)), slices.Sorted(maps.Values(b.Per))))
	})
	return p, nil
}

// addRejectedRows makes the server's rejections problems. A ledger export's skipped
// range or erased number causes only a warning, because the export may lack the
// scope or variables that select its counter, and no edit could supply them.
func (p *Plan) addRejectedRows(s *sequenceRows, rejected []rejectedRow) {
	for _, rejection := range rejected {
		if rejection.row.Record != nil && rejection.row.Last != nil && rejection.code == api.CodeInvalidRequest {
			p.Warnings = append(p.Warnings, fmt.Sprintf("line %d: the record has no number and moves no counter: %s", rejection.Line, rejection.Detail))
		} else {
			p.Problems = append(p.Problems, rejection.Remark)
			// In every language, only the error for a number that does not match quotes the format.
			p.hasUnmatchedRows = p.hasUnmatchedRows || strings.Contains(rejection.Detail, s.Format)
		}
	}
}

func (p *Plan) warnOfUndated(s *sequenceRows) {
	i := slices.IndexFunc(s.rows, func(r locatedRow) bool { return r.Last != nil && r.Date == "" })
	if i >= 0 && s.ResolvedReset != "never" {
		p.Warnings = append(p.Warnings, fmt.Sprintf(
			"line %d: %s resets %s and the row has no date, so it moves the counter of the current period", s.rows[i].Line, s.Key, s.ResolvedReset))
	}
}

// warnOfOverlap tells of a number that both systems may have issued, which the
// import would only count as on record.
func (p *Plan) warnOfOverlap(s *sequenceRows) {
	i := slices.IndexFunc(s.rows, func(r locatedRow) bool {
		counter := &s.counters[r.counter]
		return r.Last == nil && !counter.Claims && r.value <= valueOr(counter.Last, -1)
	})
	if i >= 0 && s.Issued > 0 {
		p.Warnings = append(p.Warnings, fmt.Sprintf(
			`line %d: %s is behind its counter, and %s has issued numbers of its own; "numero explain" tells whether both systems issued it`,
			s.rows[i].Line, s.rows[i].Number, s.Key))
	}
}

// sortRows sorts the rows for import, drops those that cannot be imported, and
// notes what happens to each counter.
func (p *Plan) sortRows(s *sequenceRows) {
	rows := slices.DeleteFunc(s.rows, func(r locatedRow) bool { return r.counter == noCounter })
	slices.SortFunc(rows, func(a, b locatedRow) int {
		if order := cmp.Or(cmp.Compare(a.counter, b.counter), cmp.Compare(a.value, b.value)); order != 0 {
			return order
		}
		// A number goes before a last value that would skip it.
		return cmp.Or(cmp.Compare(min(len(b.Number), 1), min(len(a.Number), 1)), cmp.Compare(a.Line, b.Line))
	})
	s.rows = rows[:0]
	for len(rows) > 0 {
		n := 1
		for n < len(rows) && rows[n].counter == rows[0].counter {
			n++
		}
		p.walkCounter(s, rows[:n])
		rows = rows[n:]
	}
}

func (p *Plan) walkCounter(s *sequenceRows, rows []locatedRow) {
	counter := s.counters[rows[0].counter]
	rowCount := len(rows)
	if !counter.Claims {
		rows = s.separateClaims(rows)
	}
	move := CounterMove{Sequence: s.Key, Scope: counter.Scope, Per: counter.Per, Period: counter.Period, Rows: rowCount, Previous: counter.Last}
	step, reached := valueOr(s.Step, 1), valueOr(counter.Last, valueOr(s.Start, 1)-valueOr(s.Step, 1))
	if counter.Range != nil {
		reached = max(reached, counter.Range.First-1)
	}
	if !counter.Claims && len(rows) > 0 {
		move.Last = new(max(rows[len(rows)-1].value, valueOr(counter.Last, 0)))
	}
	p.Counters = append(p.Counters, move)

	var before locatedRow
	for _, row := range rows {
		if row.Last == nil && before.Row != nil && row.value == before.value {
			p.addDuplicate(s, row, before)
			continue
		}
		if row.Last == nil && !counter.Claims && row.value-step > reached {
			p.Gaps = append(p.Gaps, describeGap(row, reached+step, step))
		}
		reached = max(reached, row.value)
		if row.Last == nil {
			before = row
		}
		s.rows = append(s.rows, row)
	}
}

// separateClaims moves to s.claims the claimed numbers of a ledger export that lie
// ahead of their counter, and returns the other rows. rows must be ascending.
func (s *sequenceRows) separateClaims(rows []locatedRow) []locatedRow {
	previous := valueOr(s.counters[rows[0].counter].Last, -1)
	for len(rows) > 0 {
		row := rows[len(rows)-1]
		if row.Record == nil || !row.Record.Claimed || row.Number == "" || row.value <= previous {
			break
		}
		s.claims, rows = append(s.claims, row), rows[:len(rows)-1]
	}
	return rows
}

func valueOr(value *api.Value, absent api.Value) api.Value {
	if value == nil {
		return absent
	}
	return *value
}

// addDuplicate reports a row with the counter and value of an earlier one. Another
// text is a problem, as it is for the cluster within one request.
func (p *Plan) addDuplicate(s *sequenceRows, row, first locatedRow) {
	remark := numberfile.Remark{Line: row.Line, Detail: fmt.Sprintf("%s is on line %d already", row.Number, first.Line)}
	switch {
	case row.Number != first.Number && (row.hasOtherWidth || first.hasOtherWidth):
		p.addForeignRow(s, row) // the value occurs in two widths
		return
	case row.Number != first.Number:
		remark.Detail = catalog.ImportValueTaken(row.Number, fmt.Sprintf("%s on line %d", first.Number, first.Line)).String()
		if !s.AllowRepeats {
			p.Problems = append(p.Problems, remark)
			return
		}
	case row.Reference != first.Reference:
		remark.Detail += ", with another reference"
	}
	p.Duplicates = append(p.Duplicates, remark)
}

func describeGap(row locatedRow, first, step api.Value) numberfile.Remark {
	detail := fmt.Sprintf("value %d is missing before %s", first, row.Number)
	if last := first + (row.value-step-first)/step*step; last > first {
		detail = fmt.Sprintf("values %d to %d are missing before %s", first, last, row.Number)
	}
	return numberfile.Remark{Line: row.Line, Detail: detail}
}

// checkReferences finds a reference on two numbers. The cluster sees that only
// within a request, and so would refuse it halfway through the import. In a ledger
// export such numbers are one batch, and its first number keeps the reference.
func (p *Plan) checkReferences(s *sequenceRows) {
	type scoped struct{ scope, reference string }
	first := map[scoped]*numberfile.Row{}
	for _, row := range slices.Concat(s.rows, s.foreignRows) {
		if row.Reference == "" || row.Last != nil {
			continue
		}
		key := scoped{row.Scope, row.Reference}
		other, seen := first[key]
		switch {
		case !seen:
			first[key] = row.Row
		case s.file.IsLedgerExport:
			row.Reference = ""
		default:
			p.Problems = append(p.Problems, numberfile.Remark{Line: row.Line, Detail: fmt.Sprintf(
				"the reference %q belongs to %s on line %d; a reference names one document", row.Reference, other.Number, other.Line)})
		}
	}
}
