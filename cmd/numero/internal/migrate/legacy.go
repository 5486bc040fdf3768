package migrate

import (
	"fmt"
	"slices"
	"strings"

	"example.com/numero/api"
	"example.com/numero/cmd/numero/internal/numberfile"
)

// HasUnmatchedRows reports whether some of Problems are numbers that do not match their format.
func (p *Plan) HasUnmatchedRows() bool { return p.hasUnmatchedRows }

// separateExportedForeignRows moves the foreign numbers of a ledger export to
// s.foreignRows. A random body also reads another system's numbers as hashes, but matches them.
func (p *Plan) separateExportedForeignRows(s *sequenceRows) {
	if !s.file.IsLedgerExport || !strings.Contains(s.Format, "{seq") {
		return
	}
	s.rows = slices.DeleteFunc(s.rows, func(row locatedRow) bool {
		if row.Record.HasHashValue {
			p.addForeignRow(s, row)
		}
		return row.Record.HasHashValue
	})
}

// separateForeignRows moves the rows that the cluster would record as foreign
// numbers to s.foreignRows, without later rows of the same number.
func (p *Plan) separateForeignRows(s *sequenceRows) {
	var foreignRows []locatedRow
	s.rows = slices.DeleteFunc(s.rows, func(row locatedRow) bool {
		if row.counter == api.ForeignRow {
			foreignRows = append(foreignRows, row)
		}
		return row.counter == api.ForeignRow
	})
	slices.SortFunc(foreignRows, func(a, b locatedRow) int { return a.Line - b.Line })
	firstRows := map[numberKey]locatedRow{}
	for _, row := range foreignRows {
		if damage := s.file.FindDamage(row.Number); damage != "" && !row.hasOtherWidth {
			p.Problems = append(p.Problems, numberfile.Remark{Line: row.Line, Detail: fmt.Sprintf("%q does not match the format (%s)", row.Number, damage)})
			continue
		}
		key := numberKey{row.Scope, row.Number}
		if first, isRepeated := firstRows[key]; isRepeated {
			p.addDuplicate(s, row, first)
			continue
		}
		firstRows[key] = row
		p.addForeignRow(s, row)
	}
}

// addForeignRow schedules a row after those of the counters, so that it takes no value that one of them has.
func (p *Plan) addForeignRow(s *sequenceRows, row locatedRow) {
	s.foreignRows = append(s.foreignRows, row)
	p.Foreign = append(p.Foreign, numberfile.Remark{Line: row.Line, Detail: row.Number + " moves no counter"})
}

func (p *Plan) warnOfOtherWidths(s *sequenceRows) {
	var first *numberfile.Row
	rowCount := 0
	for _, row := range s.rows {
		if !row.hasOtherWidth {
			continue
		}
		rowCount++
		if first == nil || row.Line < first.Line {
			first = row.Row
		}
	}
	if first != nil {
		p.Warnings = append(p.Warnings, fmt.Sprintf(
			"line %d: %s has another width than %s prints (rows like it: %d); each is recorded as written, and its value counts",
			first.Line, first.Number, s.Format, rowCount))
	}
}
