package numberfile

import (
	"bytes"
	"fmt"
	"maps"
	"slices"
	"strings"
	"unicode"
)

const (
	absent = -1
	// headerSearchLines is how far down a title and notes may push the header.
	headerSearchLines = 50
	maxHeaderBytes    = 64 << 10
)

// header says which column holds which field.
type header struct {
	line, end int
	separator rune
	cells     []string
	warnings  []string

	number, last, sequence, scope, date, reference int

	others []otherColumn
	// ledger is set if the file is a ledger export, and no column is remapped.
	ledger ledgerColumns
}

type otherColumn struct {
	heading string
	column  int
}

// Heading is the form in which column names are compared: "{$Store_ID}" and "store id" are equal.
func Heading(name string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsSpace(r) || strings.ContainsRune("_-${}:*\ufeff\u200b", r) {
			return -1
		}
		return unicode.ToLower(r)
	}, name)
}

// findHeader finds the first line with a number or last column, and with it the
// separator. It returns nil for a file of bare numbers.
func findHeader(text []byte, options Options) (*header, error) {
	renamed := map[string]string{}
	for field := range options.Columns {
		renamed[Heading(field)] = ""
	}
	for field, heading := range options.Columns {
		if heading != "" {
			renamed[Heading(heading)] = Heading(field)
		}
	}
	line, end, above := 0, 0, 0
	for content := range bytes.Lines(text) {
		line, end = line+1, end+len(content)
		if len(bytes.Trim(content, " ,;|\t\n\"")) == 0 || bytes.HasPrefix(bytes.TrimLeft(content, `"`), []byte("sep=")) {
			continue
		}
		if above == headerSearchLines || len(content) > maxHeaderBytes {
			break
		}
		if h := splitHeader(content, renamed); h != nil {
			h.line, h.end = line, end
			if len(options.Columns) == 0 {
				h.ledger = findLedgerColumns(h.cells)
			}
			if above > 0 {
				h.warnings = []string{fmt.Sprintf("the header is on line %d; what stands above it is not read", line)}
			}
			return h, h.assign(renamed, options)
		}
		above++
	}
	if len(options.Columns) > 0 {
		return nil, fmt.Errorf("no line near the top has a number or last column, even with --column %s", describeColumns(options.Columns))
	}
	return nil, nil
}

// splitHeader tries each separator, and takes the one that gives the most columns.
func splitHeader(content []byte, renamed map[string]string) *header {
	var best *header
	for _, separator := range ",;\t|" {
		cells, err := newCSVReader(content, separator).Read()
		found := slices.ContainsFunc(cells, func(c string) bool {
			field := fieldOf(c, renamed)
			return field == "number" || field == "last"
		})
		if err == nil && found && (best == nil || len(cells) > len(best.cells)) {
			best = &header{separator: separator, cells: cells}
		}
	}
	return best
}

func fieldOf(heading string, renamed map[string]string) string {
	name := Heading(cell(heading))
	if field, ok := renamed[name]; ok {
		return field
	}
	return name
}

func (h *header) assign(renamed map[string]string, options Options) error {
	columns := map[string]int{}
	fields := map[string]*int{"number": &h.number, "last": &h.last, "sequence": &h.sequence, "scope": &h.scope, "date": &h.date, "reference": &h.reference}
	for _, column := range fields {
		*column = absent
	}
	// Beside a last value, any other column may be a variable.
	hasLast := slices.ContainsFunc(h.cells, func(c string) bool { return fieldOf(c, renamed) == "last" })
	for column, heading := range h.cells {
		name := fieldOf(heading, renamed)
		field, isField := fields[name]
		first, seen := columns[name]
		switch {
		case name == "":
		case seen && (isField || hasLast):
			return fmt.Errorf("line %d: columns %d and %d are both %q; rename or remove one", h.line, first+1, column+1, name)
		case isField:
			*field = column
		case !seen:
			h.others = append(h.others, otherColumn{name, column})
		}
		columns[name] = column
	}
	for field, heading := range options.Columns {
		if _, ok := columns[Heading(field)]; !ok && heading != "" {
			return fmt.Errorf("line %d has no column %q; it has %q", h.line, heading, h.cells)
		}
	}
	if options.SkipDates {
		h.date = absent
	}
	return nil
}

func (h *header) otherHeadings() []string {
	headings := make([]string, len(h.others))
	for i, other := range h.others {
		headings[i] = other.heading
	}
	return headings
}

func describeColumns(columns map[string]string) string {
	var parts []string
	for _, field := range slices.Sorted(maps.Keys(columns)) {
		parts = append(parts, fmt.Sprintf("%s=%q", field, columns[field]))
	}
	return strings.Join(parts, " ")
}
