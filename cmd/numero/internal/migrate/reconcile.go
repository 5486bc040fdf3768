package migrate

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"sync/atomic"
	"time"

	"golang.org/x/sync/errgroup"
	"golang.org/x/text/cases"
	"golang.org/x/text/unicode/norm"

	"example.com/numero/api"
	"example.com/numero/client"
	"example.com/numero/cmd/numero/internal/numberfile"
)

const maxInFlightVoids = 32

// Window is the times of issue and the document dates that the books cover, in the ledger filter's terms.
type Window struct {
	From, To string
	Dates    client.Dates
}

func (w Window) hasStart() bool {
	return w.From != "" || w.Dates.DateFrom != "" || w.Dates.Period != ""
}
func (w Window) hasEnd() bool { return w.To != "" || w.Dates.DateTo != "" || w.Dates.Period != "" }

// Reconciliation is how the books and the ledger differ.
type Reconciliation struct {
	Rows    int `json:"rows"`
	Matched int `json:"matched"`
	// Unused numbers were issued and are not in the books.
	Unused []Unused `json:"unused"`
	// Unrecorded rows are in the books, and voided in the ledger or missing from it.
	Unrecorded []numberfile.Remark `json:"unrecorded"`
	// Duplicates are the later rows of a number that is in the books more than once.
	Duplicates []numberfile.Remark `json:"duplicates"`
	// Mismatched rows have a reference other than the one in the ledger.
	Mismatched []numberfile.Remark `json:"mismatched"`
	// Problems are rows that cannot be read, each of which may be a number in use.
	Problems []numberfile.Remark `json:"problems"`
	Warnings []string            `json:"warnings"`
}

// Unused is a number that was issued and is not in the books.
type Unused struct {
	Sequence  string    `json:"sequence"`
	Scope     string    `json:"scope,omitempty"`
	Number    string    `json:"number"`
	Time      time.Time `json:"time"`
	Reference string    `json:"reference,omitempty"`
	Caller    string    `json:"caller,omitempty"`
	// Outside is true if it was issued before the books' first number or after
	// their last, with no window to say that the books reach that far.
	Outside bool `json:"outside,omitzero"`
	Voided  bool `json:"voided,omitzero"`
}

// Reconcile compares the books with the ledger of each sequence and scope that they name.
func Reconcile(ctx context.Context, c *client.Client, file *numberfile.File, window Window) (*Reconciliation, error) {
	all, problems, err := groupBySequence(ctx, c, file)
	if err != nil {
		return nil, err
	}
	r := &Reconciliation{
		Rows: file.Count, Unused: []Unused{},
		Problems: append(problems, file.Problems...), Warnings: listWarnings(file, all),
	}
	for _, s := range all {
		if s.Ledger != nil && !*s.Ledger || s.AllowRepeats {
			return nil, fmt.Errorf("%s cannot be reconciled: it keeps no ledger, or allows repeats", s.Key)
		}
		// A ledger export also lists values that no document bears.
		rowCount := len(s.rows)
		s.rows = slices.DeleteFunc(s.rows, func(row locatedRow) bool {
			return row.Record != nil && (row.Number == "" || row.Record.IsUnused() || row.Record.Kind == "held")
		})
		r.Rows -= rowCount - len(s.rows)
		b := newComparison(s)
		if err := b.readLedger(ctx, c, window); err != nil {
			return nil, err
		}
		if err := r.classifyRows(ctx, c, b, window); err != nil {
			return nil, err
		}
		r.listUnused(b, window)
	}
	r.Problems, r.Unrecorded = sortByLine(r.Problems), sortByLine(r.Unrecorded)
	r.Duplicates, r.Mismatched = sortByLine(r.Duplicates), sortByLine(r.Mismatched)
	return r, nil
}

// foldNumber makes texts equal that share a counter, so that "acme-7" in the
// books keeps ACME-7 from being voided.
func foldNumber(text string) string {
	if strings.ContainsFunc(text, func(r rune) bool { return r >= 0x80 }) {
		return strings.ToUpper(cases.Fold().String(norm.NFC.String(text)))
	}
	return strings.ToUpper(text)
}

type numberKey struct{ scope, number string }

// ledgerEntry is what the ledger says of a number in the file.
type ledgerEntry struct {
	// firstLine is the number's first line in the file.
	firstLine int
	status    api.Status
	reference string
}

// comparison is one sequence's rows, beside what the ledger says of them.
type comparison struct {
	*sequenceRows
	entries map[numberKey]ledgerEntry
	scopes  map[string]bool
	// spans tell, for each scope and per values, the first and last ledger record that is in the books.
	spans      map[string]span
	candidates []candidate
	voided     map[numberKey]bool
}

type span struct{ first, last int }

type candidate struct {
	Unused
	group    string
	position int
}

func newComparison(s *sequenceRows) *comparison {
	b := &comparison{
		sequenceRows: s, entries: make(map[numberKey]ledgerEntry, len(s.rows)),
		scopes: map[string]bool{}, spans: map[string]span{}, voided: map[numberKey]bool{},
	}
	for _, row := range slices.Backward(s.rows) {
		b.entries[numberKey{row.Scope, foldNumber(row.Number)}] = ledgerEntry{firstLine: row.Line, status: api.StatusUnissued}
		b.scopes[row.Scope] = true
	}
	return b
}

func (b *comparison) readLedger(ctx context.Context, c *client.Client, window Window) error {
	filter := client.LedgerFilter{From: window.From, To: window.To, Dates: window.Dates, Expand: true}
	if len(b.scopes) == 1 && b.Scoped {
		filter.Scope = b.rows[0].Scope
	}
	position := 0
	err := readLedgerCSV(ctx, c, b.Key, filter, func(record api.Record) {
		position++
		b.addRecord(record, position)
	})
	if err != nil || window.To == "" {
		return err
	}
	// A number of the window may have been voided after it.
	filter.From, filter.To, filter.Kind = window.To, "", "voided"
	return readLedgerCSV(ctx, c, b.Key, filter, func(record api.Record) { b.addRecord(record, position) })
}

func (b *comparison) addRecord(record api.Record, position int) {
	if !b.scopes[record.Scope] || record.Number == "" {
		return
	}
	key := numberKey{record.Scope, foldNumber(record.Number)}
	entry, isInExternalRecords := b.entries[key]
	switch record.Kind {
	case "voided":
		b.voided[key] = true
	case "held", "expired":
		if isInExternalRecords {
			entry.status = api.Status(record.Kind)
			b.entries[key] = entry
		}
	case "issued", "confirmed", "claimed", "imported":
		group := record.Scope
		for _, name := range b.Per {
			group += "\x00" + foldNumber(record.Vars[name])
		}
		if isInExternalRecords {
			entry.status, entry.reference = api.StatusIssued, record.Reference
			b.entries[key] = entry
			reach, seen := b.spans[group]
			if !seen {
				reach.first = position
			}
			b.spans[group] = span{reach.first, position}
		} else if record.Kind != "imported" && !record.Erased {
			unused := Unused{Sequence: b.Key, Scope: record.Scope, Number: record.Number, Time: record.Time, Reference: record.Reference, Caller: record.Caller}
			b.candidates = append(b.candidates, candidate{unused, group, position})
		}
	}
}

// classifyRows has the cluster read back the rows that the ledger does not show.
func (r *Reconciliation) classifyRows(ctx context.Context, c *client.Client, b *comparison, window Window) error {
	var unmatched []locatedRow
	for _, row := range b.rows {
		key := numberKey{row.Scope, foldNumber(row.Number)}
		entry := b.entries[key]
		isDuplicate := row.Last == nil && entry.firstLine != row.Line
		if isDuplicate {
			r.Duplicates = append(r.Duplicates, numberfile.Remark{Line: row.Line, Detail: fmt.Sprintf("%s is on line %d already", row.Number, entry.firstLine)})
		}
		switch {
		case row.Last != nil:
			r.Problems = append(r.Problems, numberfile.Remark{Line: row.Line, Detail: "a last value does not say which numbers were used; list the numbers"})
		case b.voided[key]:
			r.Unrecorded = append(r.Unrecorded, numberfile.Remark{Line: row.Line, Detail: row.Number + " is voided in the ledger"})
		case entry.status == api.StatusIssued && isReferenceMismatch(row.Reference, entry.reference):
			r.Mismatched = append(r.Mismatched, numberfile.Remark{Line: row.Line, Detail: fmt.Sprintf(
				"%s has the reference %q here and %q in the ledger", row.Number, row.Reference, entry.reference)})
		case entry.status == api.StatusIssued:
			if !isDuplicate {
				r.Matched++
			}
		case entry.status != api.StatusUnissued:
			r.Unrecorded = append(r.Unrecorded, numberfile.Remark{Line: row.Line, Detail: row.Number + " was held and never confirmed"})
		default:
			row.Reference = ""
			unmatched = append(unmatched, row)
		}
	}
	rejected, err := b.locateRows(ctx, c, unmatched, func(int) {})
	detail := " is not in the ledger"
	if window.Dates != (client.Dates{}) {
		detail += " on the selected dates"
	} else if window != (Window{}) {
		detail += " within --from and --to"
	}
	for _, rejection := range rejected {
		if rejection.code == api.CodePeriodClosed { // the number is well formed
			r.Unrecorded = append(r.Unrecorded, numberfile.Remark{Line: rejection.Line, Detail: rejection.row.Number + detail})
		} else {
			r.Problems = append(r.Problems, rejection.Remark)
		}
	}
	for _, row := range unmatched {
		switch {
		case row.hasOtherWidth:
			// The ledger may have the same document with other padding, and would list it as unused.
			r.Problems = append(r.Problems, numberfile.Remark{Line: row.Line, Detail: fmt.Sprintf("%s has another width than %s prints, and%s", row.Number, b.Format, detail)})
		case row.counter != noCounter:
			r.Unrecorded = append(r.Unrecorded, numberfile.Remark{Line: row.Line, Detail: row.Number + detail})
		}
	}
	return err
}

// isReferenceMismatch ignores white space, which a file's cells do not preserve.
// A missing reference on either side is no mismatch.
func isReferenceMismatch(inFile, inLedger string) bool {
	return inFile != inLedger && inFile != "" && inLedger != "" && !slices.Equal(strings.Fields(inFile), strings.Fields(inLedger))
}

func (r *Reconciliation) listUnused(b *comparison, window Window) {
	for _, c := range b.candidates {
		if b.voided[numberKey{c.Scope, foldNumber(c.Number)}] {
			continue
		}
		reach, covered := b.spans[c.group]
		c.Outside = !covered || !window.hasStart() && c.position < reach.first || !window.hasEnd() && c.position > reach.last
		r.Unused = append(r.Unused, c.Unused)
	}
}

// Void voids the unused numbers that the books cover, and counts them, up to an error too.
func (r *Reconciliation) Void(ctx context.Context, c *client.Client, reason string, by api.Attribution) (int, error) {
	var voided atomic.Int64
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(maxInFlightVoids)
	for i := range r.Unused {
		if unused := &r.Unused[i]; !unused.Outside {
			group.Go(func() error {
				if _, err := c.Void(ctx, unused.Sequence, api.VoidRequest{Number: unused.Number, Scope: unused.Scope, Reason: reason, Attribution: by}); err != nil {
					return fmt.Errorf("voiding %s: %w", unused.Number, err)
				}
				unused.Voided = true
				voided.Add(1)
				return nil
			})
		}
	}
	err := group.Wait()
	return int(voided.Load()), err
}
