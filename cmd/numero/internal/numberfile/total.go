package numberfile

import (
	"fmt"
	"regexp"
	"slices"

	"example.com/numero/api"
)

// maxTotalLabelBytes keeps totalLabel off cells that are too long to match it.
const maxTotalLabelBytes = 40

var totalLabel = regexp.MustCompile(`(?i)^((grand |sub-?)?totals?|sum|summe|gesamt|totaal|totale|итого?|всего|合计|总计|小计|合計)\s*([:：].*)?$`)

func isTotalLabel(text string) bool {
	return text != "" && len(text) <= maxTotalLabelBytes && totalLabel.MatchString(text)
}

// findTotalLabel returns the cell of a row that reads like the label of a total, or "".
func (r *Row) findTotalLabel() string {
	cells := []string{r.Number, r.Scope, r.Sequence, r.Reference}
	for _, text := range r.Vars {
		cells = append(cells, text)
	}
	if index := slices.IndexFunc(cells, isTotalLabel); index >= 0 {
		return cells[index]
	}
	return ""
}

func describeTotalRow(label string) string {
	return fmt.Sprintf("%q marks a total row; remove the row", label)
}

// rejectTotalRows moves a row to Problems if it has the label of a total and its
// last value is the sum of the last values above it. Such a row fits the format,
// and would create a scope named "Total".
func (f *File) rejectTotalRows() {
	var sum api.Value
	f.Rows = slices.DeleteFunc(f.Rows, func(row Row) bool {
		if row.Last == nil {
			return false
		}
		if *row.Last == sum && sum > 0 {
			if label := row.findTotalLabel(); label != "" {
				f.Problems = append(f.Problems, Remark{row.Line, describeTotalRow(label) + ", or move it to the top if it is a counter"})
				return true
			}
		}
		sum += *row.Last
		return false
	})
}
