package fsm

import (
	"cmp"
	"slices"

	"example.com/numero/internal/catalog"
	"example.com/numero/internal/errorcode"
	"example.com/numero/rule"
)

// importGroup is the rows of an Import that lie on one counter.
type importGroup struct {
	counter counterUpdate
	// rowIndexes ascend by value. A number precedes a last value that would skip it.
	rowIndexes []int
}

// importChecker validates an Import without changing the state.
type importChecker struct {
	*state
	op  *Import
	seq *Sequence
	// failures has one error for each rejected row, with Item set.
	failures    []*CommandError
	pending     pendingLookalikes
	foreignRows []foreignRow
}

func (v *importChecker) rejectRow(index int, failure *CommandError) {
	copied := *failure
	copied.Item = &index
	v.failures = append(v.failures, &copied)
}

func newImportChecker(s *state, op *Import, seq *Sequence) *importChecker {
	return &importChecker{state: s, op: op, seq: seq, pending: pendingLookalikes{}}
}

// checkGroups sorts each group, and leaves in it the valid rows that may change the
// state. It returns the errors of all rejected rows, in row order.
func (v *importChecker) checkGroups(groups []*importGroup) []*CommandError {
	for _, group := range groups {
		v.checkGroup(group)
	}
	slices.SortFunc(v.failures, func(a, b *CommandError) int { return *a.Item - *b.Item })
	return v.failures
}

// groupRows groups the well-formed rows by counter, in order of first mention.
func (v *importChecker) groupRows() (groups []*importGroup) {
	revision, rows := v.seq.Current, v.op.Rows
	groupsByID := map[CounterID]*importGroup{}
	var group *importGroup
	for index := range rows {
		row := &rows[index]
		if row.IsForeign {
			v.checkForeignRow(index, row.Text)
			continue
		}
		if failure := revision.checkImportRow(row); failure != nil {
			v.rejectRow(index, failure)
			continue
		}
		if group == nil || !group.counter.containsPosition(&row.Position) {
			group = groupsByID[v.ranges.resolveCounterID(v.seq.ID, revision, &row.Position)]
		}
		if group == nil {
			if v.counters.isWorkLimitExceeded() {
				v.rejectRow(index, newWorkLimitError())
				continue
			}
			group = &importGroup{counter: v.counters.openCounterAt(v.seq, &row.Position)}
			groups, groupsByID[group.counter.id] = append(groups, group), group
		}
		group.rowIndexes = append(group.rowIndexes, index)
	}
	return groups
}

// containsPosition reports, without hashing, whether pos lies on the counter.
func (c *counterUpdate) containsPosition(pos *Position) bool {
	r := c.seq.Current.Rule
	isInRange := c.granted != nil && c.granted.First <= pos.Value && pos.Value <= c.granted.Last
	return (isInRange || !c.seq.Current.Spec.Ranges) && pos.Scope == c.scope && r.GetPeriod(pos.At) == c.period &&
		slices.EqualFunc(r.PerVars(pos.Vars), c.Per, func(a, b rule.Var) bool { return a.Key == b.Key })
}

func (r *Revision) checkImportRow(row *ImportRow) *CommandError {
	if row.IsLast {
		return r.checkCounterPosition(&row.Position)
	}
	return r.checkNumber(&row.Position)
}

func compareImportRows(a, b *ImportRow) int {
	switch {
	case a.Value != b.Value || a.IsLast == b.IsLast:
		return cmp.Compare(a.Value, b.Value)
	case a.IsLast:
		return 1
	default:
		return -1
	}
}

func (v *importChecker) checkGroup(group *importGroup) {
	c, rows := &group.counter, v.op.Rows
	slices.SortFunc(group.rowIndexes, func(a, b int) int { return cmp.Or(compareImportRows(&rows[a], &rows[b]), a-b) })
	counterFailure := v.lookalikes.checkCounter(c, v.op.ExactScopes, v.pending)
	records := indexReader{state: v.state, counter: c}
	// While sealed, an import restores what the lost cluster issued, in any period.
	var firstOpenDay rule.Day
	if v.meta.Seal == nil {
		firstOpenDay = v.scopes.getFirstOpenDay(v.seq, c.id.getScopeID())
	}
	// previous is the last valid row with a number.
	previous := Allocation{First: None}
	group.rowIndexes = slices.DeleteFunc(group.rowIndexes, func(index int) bool {
		row := &rows[index]
		failure := cmp.Or(v.counters.checkWritable(c, row.Value), counterFailure)
		var recorded *Allocation
		if failure == nil && !row.IsLast {
			allocation := v.seq.Current.newAllocation(v.seq.ID, &row.Position, c.id)
			recorded = records.findAllocation(row.Value)
			other := recorded
			if recorded == nil && previous.First == row.Value {
				other = new(previous)
			} else {
				previous = allocation
			}
			failure = v.checkSameNumber(&allocation, other)
			if failure != nil && (row.Width != 0 || other.Text != "") {
				// The value occurs in two widths, and only one number can have it.
				v.checkForeignRow(index, v.seq.Current.FormatNumber(&allocation, row.Value))
				return true
			}
		}
		isClosed := row.getLatestDay(c.period) < firstOpenDay
		if failure == nil && isClosed && recorded == nil && !v.isAccountedFor(c, row) {
			failure = v.scopes.newClosedPeriodError(v.seq, c.id.getScopeID())
		}
		if failure != nil {
			v.rejectRow(index, failure)
		}
		return failure != nil || isClosed
	})
}

// checkSameNumber rejects an imported number whose value another number has.
func (v *importChecker) checkSameNumber(imported, other *Allocation) *CommandError {
	if other == nil || other.Erased || v.seq.Current.Spec.AllowRepeats {
		return nil
	}
	if other.Revision == imported.Revision && other.At == imported.At && other.Text == imported.Text && slices.Equal(other.Vars, imported.Vars) {
		return nil
	}
	number := v.seq.Current.FormatNumber(imported, imported.First)
	otherNumber := v.sequences.getRevision(v.seq.ID, other.Revision).FormatNumber(other, imported.First)
	if number == otherNumber {
		return nil
	}
	return newError(errorcode.Conflict, catalog.ImportValueTaken(number, otherNumber)).withField("number")
}

// isAccountedFor reports whether importing a row that has no record would change nothing.
func (v *importChecker) isAccountedFor(c *counterUpdate, row *ImportRow) bool {
	switch {
	case row.IsLast:
		return !c.isMovedBy(row.Value)
	case row.Value > c.getStoredLast():
		return v.claims.isClaimed(c.seq.ID, c.id, row.Value)
	}
	if gap, found := v.spans.findSpan(c.getKey(tableGap), row.Value); found {
		return !gap.cause.isSkip()
	}
	return v.usages.getUsage(c.seq.ID).hasMissingRecords
}

// indexReader finds the ledger records of one counter's values, in ascending
// order of value. It seeks once for each span, and decodes each page once.
type indexReader struct {
	*state
	counter *counterUpdate
	// span is the first span that ends at or after the last value asked for.
	span         span
	isPositioned bool
	page         pageID
	allocations  []Allocation
}

// findAllocation returns the allocation of the value's record, or nil if none is kept.
func (r *indexReader) findAllocation(value int64) *Allocation {
	if r.counter.stored == nil {
		return nil
	}
	if !r.isPositioned || value > r.span.last {
		r.span, r.isPositioned = r.spans.findSpanAtOrAfter(r.counter.getKey(tableIndex), value), true
	}
	if r.span.page == (pageID{}) || !r.span.containsValue(value) {
		return nil
	}
	if r.page != r.span.page {
		r.loadPage(r.span.page)
	}
	for index := len(r.allocations) - 1; index >= 0; index-- {
		allocation := &r.allocations[index]
		if allocation.First <= value && value <= allocation.Last &&
			r.sequences.getRevision(allocation.Sequence, allocation.Revision).containsValue(allocation, value) {
			return allocation
		}
	}
	return nil
}

func (r *indexReader) loadPage(page pageID) {
	r.page, r.allocations = page, r.allocations[:0]
	k := page.getKey(r.counter.seq.ID)
	for _, data := range r.scanRange(k, k.getSuccessor(), false) {
		for record := range iteratePageRecords(k, data) {
			if record.Kind.isIndexed() && record.Allocation.Counter == r.counter.id {
				r.allocations = append(r.allocations, record.Allocation)
			}
		}
	}
}
