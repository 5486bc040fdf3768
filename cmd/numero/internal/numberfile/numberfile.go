// Package numberfile reads another system's export of document numbers: a CSV
// file or .xlsx workbook with a header, or bare numbers, one a line.
package numberfile

import (
	"bufio"
	"bytes"
	"cmp"
	"encoding/csv"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"golang.org/x/text/unicode/norm"

	"example.com/numero/api"
	"example.com/numero/cmd/numero/internal/usertext"
	"example.com/numero/internal/csvformula"
)

// Limits on a file.
const (
	maxFileBytes = 512 << 20
	maxRows      = 10_000_000
	maxCellBytes = 4096
	maxProblems  = 100_000
)

// Options say what the file itself does not.
type Options struct {
	// Sequence and Scope serve the rows that name none.
	Sequence, Scope string
	// Columns maps a field or variable to the heading that it has in the file.
	// An empty heading leaves the field unread.
	Columns map[string]string
	// DateOrder is dmy, mdy or ymd, for dates that can be read in several ways.
	DateOrder string
	// HasCounts says that each last value is a count of issued numbers.
	HasCounts bool
	// SkipDates leaves the date column unread.
	SkipDates bool
	// ExactScopes accepts scopes that differ only in case, spacing or invisible characters.
	ExactScopes bool
	// Encoding is UTF-8 if empty.
	Encoding string
	// Sheet names the sheet of a workbook. It may be empty if only one has cells.
	Sheet string
}

// Row is a number, or the last value of a counter.
type Row struct {
	Line     int
	Sequence string
	// Vars, set only beside Last, holds every other column under its Heading.
	api.ImportRow
	// Record is set if the file is a ledger export.
	Record *LedgerRecord
}

// Remark is something to say about one line.
type Remark struct {
	Line   int    `json:"line"`
	Detail string `json:"detail"`
}

// File is what a file holds.
type File struct {
	// Count is of the lines with content, read or not.
	Count int
	Rows  []Row
	// Problems are the lines that could not be read.
	Problems []Remark
	// Warnings say what was passed over or looks damaged.
	Warnings []string
	// Others are the Headings of the columns that are no field.
	Others []string
	// KeepsUnmatched is set by a caller that wants numbers of no format recorded as foreign numbers.
	KeepsUnmatched bool
	// Bare is true for a file without a header.
	Bare bool
	// IsLedgerExport is true for a file that Numero exported.
	IsLedgerExport bool
	// ExactScopes is true if look-alike scopes are distinct on purpose: by
	// Options.ExactScopes, or because a ledger export holds such scopes.
	ExactScopes bool
	// HasCounts is Options.HasCounts, except for a ledger export, which holds values.
	HasCounts bool
}

// Read reads a whole file. Bad lines become Problems; an error means that the
// file as a whole cannot be read.
func Read(r io.Reader, options Options) (*File, error) {
	text, err := readText(r, options)
	if err != nil {
		return nil, err
	}
	head, err := findHeader(text, options)
	if err != nil {
		return nil, err
	}
	f := &File{Bare: head == nil, Rows: make([]Row, 0, min(bytes.Count(text, []byte("\n"))+1, len(text)/8, maxRows))}
	if options.Sequence == "" && (f.Bare || head.sequence == absent) {
		return nil, errors.New(`the file has no "sequence" column; name the sequence with --sequence KEY`)
	}
	if f.Bare {
		err = f.readBare(string(text), options)
	} else {
		err = f.readTable(text, head, options)
	}
	if err != nil {
		return nil, err
	}
	if f.IsLedgerExport {
		f.mergeLedgerRecords()
	}
	f.Count = len(f.Rows) + len(f.Problems)
	if f.Count == 0 && !f.IsLedgerExport {
		return nil, errors.New("the file holds no numbers")
	}
	f.rejectTotalRows()
	f.resolveDates(options.DateOrder)
	f.warnOfRounding()
	f.HasCounts = options.HasCounts && !f.IsLedgerExport
	lookalikes := f.findLookalikeScopes()
	f.ExactScopes = options.ExactScopes || f.IsLedgerExport && len(lookalikes) > 0
	if !f.ExactScopes {
		f.Problems = append(f.Problems, lookalikes...)
	}
	slices.SortStableFunc(f.Problems, func(a, b Remark) int { return a.Line - b.Line })
	return f, nil
}

// readText returns a text file as UTF-8, or a workbook's sheet as CSV.
func readText(r io.Reader, options Options) ([]byte, error) {
	buffered := bufio.NewReader(r)
	signature, _ := buffered.Peek(len(zipSignature)) // a shorter file is text, and a read error recurs below
	if string(signature) == zipSignature {
		return convertWorkbook(buffered, options)
	}
	if string(signature) == oleSignature {
		return nil, errors.New("the file is an .xls workbook or an encrypted one; save it as .xlsx without a password, or as CSV UTF-8")
	}
	if options.Sheet != "" {
		return nil, errors.New("--sheet needs an .xlsx workbook, and the file is none")
	}
	text, err := usertext.Read(buffered, options.Encoding, maxFileBytes)
	if errors.Is(err, usertext.ErrEncoding) {
		return nil, fmt.Errorf("%w, or name its encoding, as in --encoding windows-1252", err)
	}
	return text, err
}

func (f *File) readBare(text string, options Options) error {
	line := 0
	for content := range strings.Lines(text) {
		line++
		// A spreadsheet pads a single column with separators, and may quote it.
		content = trim(strings.TrimRight(trim(content), ",;\t"))
		if len(content) >= 2 && content[0] == '"' && content[len(content)-1] == '"' {
			content = strings.ReplaceAll(content[1:len(content)-1], `""`, `"`)
		}
		if number := numberCell(csvformula.Unescape(content)); number != "" {
			row := Row{Line: line, Sequence: options.Sequence, Number: number, Scope: options.Scope}
			if err := f.add(row, nil); err != nil {
				return err
			}
		}
	}
	return nil
}

func (f *File) readTable(text []byte, head *header, options Options) error {
	f.Warnings, f.IsLedgerExport = head.warnings, head.ledger != nil
	if !f.IsLedgerExport {
		f.Others = head.otherHeadings()
	}
	reader := newCSVReader(text[head.end:], head.separator)
	for {
		cells, err := reader.Read()
		if errors.Is(err, io.EOF) {
			return nil
		}
		if parse, ok := errors.AsType[*csv.ParseError](err); ok {
			return fmt.Errorf("line %d: %w", head.line+parse.StartLine, parse.Err)
		}
		if !slices.ContainsFunc(cells, func(c string) bool { return trim(c) != "" }) || slices.Equal(cells, head.cells) {
			continue // blank, or the header again where two exports were joined
		}
		line, _ := reader.FieldPos(0)
		row, err := head.row(cells, options)
		row.Line = head.line + line
		if err == nil {
			err = swallowedLines(text[head.end:], reader, cells)
		}
		if err := f.add(row, err); err != nil {
			return err
		}
	}
}

func newCSVReader(text []byte, separator rune) *csv.Reader {
	reader := csv.NewReader(bytes.NewReader(text))
	reader.Comma, reader.FieldsPerRecord = separator, -1
	reader.LazyQuotes, reader.ReuseRecord, reader.TrimLeadingSpace = true, true, separator != '\t'
	return reader
}

// swallowedLines finds a quote that is never closed. Lenient reading allows
// 5" screen in a cell, but would also take the next rows for a part of one.
func swallowedLines(text []byte, reader *csv.Reader, cells []string) error {
	breaks := 0
	for _, cell := range cells {
		breaks += strings.Count(cell, "\n")
	}
	if breaks == 0 {
		return nil
	}
	end := int(reader.InputOffset())
	start := len(bytes.TrimSuffix(text[:end], []byte("\n")))
	for ; breaks >= 0 && start > 0; breaks-- {
		start = max(bytes.LastIndexByte(text[:start], '\n'), 0)
	}
	strict := newCSVReader(text[start:end], reader.Comma)
	strict.LazyQuotes = false
	for {
		if _, err := strict.Read(); errors.Is(err, io.EOF) {
			return nil
		} else if err != nil {
			return errors.New(`a quote (") opens here and is not closed on this row`)
		}
	}
}

func (f *File) add(row Row, problem error) error {
	if problem == nil && max(len(row.Number), len(row.Scope), len(row.Reference), len(row.Date), len(row.Sequence)) > maxCellBytes {
		problem = fmt.Errorf("a cell is longer than %d bytes", maxCellBytes)
	}
	if problem != nil {
		f.Problems = append(f.Problems, Remark{row.Line, problem.Error()})
	} else {
		row.Scope = norm.NFC.String(row.Scope) // as the server does
		f.Rows = append(f.Rows, row)
	}
	if len(f.Rows) > maxRows {
		return fmt.Errorf("the file has more than %d rows; split it", maxRows)
	}
	if len(f.Problems) > maxProblems {
		return fmt.Errorf("more than %d lines cannot be read; the first is line %d: %s", maxProblems, f.Problems[0].Line, f.Problems[0].Detail)
	}
	return nil
}

func (h *header) row(cells []string, options Options) (Row, error) {
	at := func(column int) string {
		if column == absent || column >= len(cells) {
			return ""
		}
		return csvformula.Unescape(cell(cells[column]))
	}
	if slices.ContainsFunc(cells[min(len(cells), len(h.cells)):], func(c string) bool { return trim(c) != "" }) {
		return Row{}, fmt.Errorf("the row has %d cells and the header %d; put quotes around a cell that holds %q", len(cells), len(h.cells), h.separator)
	}
	if h.ledger != nil {
		return h.ledger.parseRow(cells, options)
	}
	row := Row{
		Sequence: cmp.Or(at(h.sequence), options.Sequence), Scope: cmp.Or(at(h.scope), options.Scope),
		Number: numberCell(at(h.number)), Date: at(h.date), Reference: at(h.reference),
	}
	switch last := numberCell(at(h.last)); {
	case row.Number == "" && last == "":
		return row, errors.New("the row has no number or last value; remove it if it is a total or a note")
	case row.Number != "" && last != "" && isTotalLabel(row.Number):
		return row, errors.New(describeTotalRow(row.Number))
	case row.Number != "" && last != "":
		return row, errors.New("the row has both a number and a last value; clear one, or leave a column unread with --column last=")
	case row.Sequence == "" && row.findTotalLabel() != "":
		return row, errors.New(describeTotalRow(row.findTotalLabel()))
	case row.Sequence == "":
		return row, errors.New("the row names no sequence; fill it in, or pass --sequence KEY")
	case last != "":
		value, err := parseLast(last)
		if err != nil {
			return row, err
		}
		row.Last = &value
		for _, other := range h.others {
			if text := at(other.column); text != "" {
				if row.Vars == nil {
					row.Vars = map[string]string{}
				}
				row.Vars[other.heading] = text
			}
		}
	}
	return row, nil
}
