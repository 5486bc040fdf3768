package numberfile

import (
	"cmp"
	"encoding/json/v2"
	"errors"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"example.com/numero/internal/csvformula"
)

// LedgerRecord is what a row of Numero's own ledger export adds to a Row.
type LedgerRecord struct {
	// Kind is the kind of the number's final record.
	Kind string
	// Claimed is true if the number was claimed, whatever became of it later.
	Claimed bool
	// HasHashValue is true if its value is a hash of its text, as that of a foreign number is.
	HasHashValue   bool
	Period, Reason string
}

// FindDate returns a date in the record's period, or "" if that has no name or an unknown one.
func (r *LedgerRecord) FindDate() string {
	date, _ := findDateInPeriod(r.Period)
	return date
}

// IsUnused reports whether no document bears the number and none ever will.
func (r *LedgerRecord) IsUnused() bool {
	return r != nil && (r.Kind == "voided" || r.Kind == "expired")
}

// ledgerColumns holds the column index of each heading of a ledger export.
type ledgerColumns map[string]int

// findLedgerColumns returns nil unless headings is the header of a ledger export.
func findLedgerColumns(headings []string) ledgerColumns {
	columns := ledgerColumns{}
	for index, heading := range headings {
		columns[Heading(heading)] = index
	}
	hasColumns := func(names ...string) bool {
		return !slices.ContainsFunc(names, func(name string) bool {
			_, found := columns[name]
			return !found
		})
	}
	// The records of an audit export are never batches, and have a proof.
	if !hasColumns("kind", "number", "count", "first", "last") || !hasColumns("lastnumber") && !hasColumns("removed", "proof") {
		return nil
	}
	return columns
}

// parseRow converts one record. Text is not trimmed, because the exporter wrote
// it exactly. A skipped range or an erased number becomes a Last value, and a
// record without values becomes a Row with neither Number nor Last.
func (columns ledgerColumns) parseRow(cells []string, options Options) (Row, error) {
	getCell := func(heading string) string {
		index, found := columns[heading]
		if !found || index >= len(cells) {
			return ""
		}
		return csvformula.Unescape(cells[index])
	}
	kind := strings.ToLower(trim(getCell("kind")))
	row := Row{
		Sequence: cmp.Or(trim(getCell("sequence")), options.Sequence), Scope: cmp.Or(trim(getCell("scope")), options.Scope),
		Number: getCell("number"), Reference: getCell("reference"),
		Record: &LedgerRecord{Kind: kind, Claimed: kind == "claimed", Period: trim(getCell("period")), Reason: getCell("reason")},
	}
	if !options.SkipDates {
		row.Date = trim(getCell("date"))
	}
	if kind == "" && getCell("proof") != "" {
		return row, errors.New("the audit export has only a hash of these records, so their numbers are unknown; remove the row to go on without them")
	}
	if kind == "" || isTotalLabel(kind) {
		return row, errors.New("the record has no kind; remove the row if it is a total or a note")
	}
	if trim(getCell("lastnumber")) != "" {
		return row, errors.New("the record is a batch of several numbers; export the ledger with expand=true")
	}
	lastText := trim(getCell("last"))
	if row.Number != "" || lastText == "" {
		value, _ := strconv.ParseInt(lastText, 10, 64) // 0 for a cell that is empty or damaged
		row.Record.HasHashValue = value >= 1<<62
		return row, nil
	}
	last, err := parseLast(lastText)
	if err != nil {
		return row, err
	}
	row.Last, row.Reference = &last, ""
	row.Vars, err = parseVarsCell(getCell("vars"))
	if err == nil && row.Date == "" {
		row.Date, err = findDateInPeriod(row.Record.Period)
	}
	return row, err
}

func parseVarsCell(text string) (map[string]string, error) {
	if trim(text) == "" {
		return nil, nil
	}
	var byName map[string]string
	if err := json.Unmarshal([]byte(text), &byName); err != nil {
		return nil, fmt.Errorf("vars is %.40q, which is not a JSON object of strings", text)
	}
	byHeading := make(map[string]string, len(byName))
	for name, value := range byName {
		byHeading[Heading(name)] = value
	}
	return byHeading, nil
}

var periodName = regexp.MustCompile(`^(?:FY)?(\d{4})(?:-([WQ]?)(\d\d?))?$`)

// findDateInPeriod returns a date that lies in the named period for every week
// start and fiscal year start. It returns "" for the unnamed period.
func findDateInPeriod(period string) (string, error) {
	parts := periodName.FindStringSubmatch(period)
	if parts == nil {
		if _, err := time.Parse(time.DateOnly, period); err != nil && period != "" {
			return "", fmt.Errorf("period is %.40q, which names no day, week, month, quarter or year", period)
		}
		return period, nil
	}
	year, _ := strconv.Atoi(parts[1])    // periodName matches only digits
	ordinal, _ := strconv.Atoi(parts[3]) // 0 for a year
	month, day := time.Month(ordinal), 1
	switch {
	case parts[3] == "":
		month, day = time.December, 31
	case parts[2] == "Q":
		month *= 3
	case parts[2] == "W":
		// 4 January lies in ISO week 1, and Monday lies in the week that starts on Sunday too.
		daysAfterMonday := (int(time.Date(year, time.January, 4, 0, 0, 0, 0, time.UTC).Weekday()) + 6) % 7
		month, day = time.January, 4-daysAfterMonday+7*(ordinal-1)
	}
	return time.Date(year, month, day, 0, 0, 0, 0, time.UTC).Format(time.DateOnly), nil
}

// finalKinds are the kinds of record that follow an earlier record of the same
// number, from the least final to the most final.
var finalKinds = []string{"expired", "confirmed", "voided"}

// mergeLedgerRecords keeps one row for each number, that of its final record,
// whichever order the export has. It removes the records that have no values.
func (f *File) mergeLedgerRecords() {
	type numberKey struct{ sequence, scope, period, number string }
	getKey := func(row *Row) numberKey { return numberKey{row.Sequence, row.Scope, row.Record.Period, row.Number} }
	finalRecords := map[numberKey]*LedgerRecord{}
	for index := range f.Rows {
		row := &f.Rows[index]
		rank := slices.Index(finalKinds, row.Record.Kind)
		if rank < 0 || row.Number == "" {
			continue
		}
		if other := finalRecords[getKey(row)]; other == nil || rank > slices.Index(finalKinds, other.Kind) {
			finalRecords[getKey(row)] = row.Record
		}
	}
	eventKinds := map[string]bool{}
	f.Rows = slices.DeleteFunc(f.Rows, func(row Row) bool {
		if row.Number == "" && row.Last == nil {
			eventKinds[row.Record.Kind] = true
			return true
		}
		if row.Record.Kind == "skipped" && row.Record.Reason == "start" {
			return true // the definition's start implies it
		}
		final := finalRecords[getKey(&row)]
		if final == nil || final == row.Record {
			return false
		}
		final.Claimed = final.Claimed || row.Record.Claimed
		return true
	})
	if len(eventKinds) > 0 {
		f.Warnings = append(f.Warnings, "records of these kinds hold no numbers and are not read: "+strings.Join(slices.Sorted(maps.Keys(eventKinds)), ", "))
	}
}
