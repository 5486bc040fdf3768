package fsm

import "example.com/numero/rule"

// ImportPreview is what an Import would do without its rejected rows.
type ImportPreview struct {
	// RowErrors has an error with Item set for each rejected row, in row order.
	RowErrors []*CommandError
	Counters  []ImportedCounter
	// RowCounters has each row's index in Counters. It is undefined for a rejected row.
	RowCounters []int
	// ForeignRows lists the rows that are foreign numbers, and so lie on no counter.
	ForeignRows   []int
	ImportedCount int
}

// ImportedCounter is a counter that rows of an Import lie on.
type ImportedCounter struct {
	ID     CounterID
	Scope  string
	Per    []rule.Var
	Period rule.Period
	// Range is set for the counter of a granted range.
	Range *Range
	// Last is the counter's value before the import, or None.
	Last int64
	// IsPermuted is true if the numbers become claims, and the counter stays.
	IsPermuted bool
}

// PreviewImport validates every row of op and applies the valid ones. It returns
// an error only if the command fails as a whole.
func (dryRun *DryRun) PreviewImport(tenant string, op *Import) (ImportPreview, error) {
	if failure := checkScopes(op, dryRun.scopes); failure != nil {
		return ImportPreview{}, failure
	}
	s := dryRun.state
	if seal := s.meta.Seal; seal != nil && seal.Reason == SealFinal {
		return ImportPreview{}, seal.newSealedError()
	}
	seq, failure := s.sequences.getSequenceAtRevision(tenant, op.Sequence, op.Revision)
	if failure != nil {
		return ImportPreview{}, failure
	}
	for index := range op.Rows {
		row := &op.Rows[index]
		row.folded = foldText(row.Scope, row.Vars)
	}
	checker := newImportChecker(s, op, seq)
	groups := checker.groupRows()
	preview := ImportPreview{RowCounters: make([]int, len(op.Rows))}
	for groupIndex, group := range groups {
		c := &group.counter
		preview.Counters = append(preview.Counters, ImportedCounter{
			ID: c.id, Scope: c.scope, Per: c.Per, Period: c.period, Last: c.getStoredLast(), IsPermuted: seq.Current.Rule.IsPermuted(),
		})
		if c.granted != nil {
			preview.Counters[groupIndex].Range = new(c.granted.Range)
		}
		for _, rowIndex := range group.rowIndexes {
			preview.RowCounters[rowIndex] = groupIndex
		}
	}
	preview.RowErrors = checker.checkGroups(groups)
	preview.ImportedCount = op.importGroups(s, groups, Attribution{}) + checker.importForeignRows(Attribution{})
	for _, foreign := range checker.foreignRows {
		preview.ForeignRows = append(preview.ForeignRows, foreign.index)
	}
	return preview, nil
}
