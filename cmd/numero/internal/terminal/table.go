package terminal

import (
	"bufio"
	"cmp"
	"strings"

	"github.com/rivo/uniseg"
)

// rowsPerBlock bounds a table's memory: a longer one is aligned block by block.
const rowsPerBlock = 1000

// Table writes aligned columns. An empty cell shows as "-".
type Table struct {
	out    *bufio.Writer
	rows   [][]string
	widths []int
	// unused marks the optional columns that no row has filled.
	unused map[int]bool
}

// Table starts a table. Without headings it suits a list of names and values.
// A column whose heading ends in "?" is left out if the whole table has it empty.
func (t *Terminal) Table(headings ...string) *Table {
	table, unused := &Table{out: bufio.NewWriter(t.Out)}, map[int]bool{}
	row := make([]string, len(headings))
	for i, heading := range headings {
		row[i], unused[i] = strings.CutSuffix(heading, "?")
	}
	if len(row) > 0 {
		table.Row(row...)
	}
	table.unused = unused
	return table
}

// Row adds a row.
func (t *Table) Row(cells ...string) {
	row := make([]string, len(cells))
	for i, cell := range cells {
		row[i] = cmp.Or(Plain(cell), "-")
		if cell != "" {
			delete(t.unused, i)
		}
		if i == len(t.widths) {
			t.widths = append(t.widths, 0)
		}
		t.widths[i] = max(t.widths[i], uniseg.StringWidth(row[i]))
	}
	t.rows = append(t.rows, row)
	if len(t.rows) == rowsPerBlock {
		t.unused = nil // a later row may fill any column
		_ = t.Flush()  // the writer keeps its error for the last Flush
	}
}

// Flush writes the rows that were added.
func (t *Table) Flush() error {
	for _, row := range t.rows {
		padding := 0
		for i, cell := range row {
			if !t.unused[i] {
				_, _ = t.out.WriteString(strings.Repeat(" ", padding) + cell)
				padding = t.widths[i] - uniseg.StringWidth(cell) + 2
			}
		}
		_ = t.out.WriteByte('\n')
	}
	t.rows = t.rows[:0]
	return t.out.Flush()
}
