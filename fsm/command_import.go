package fsm

import (
	"cmp"
	"slices"

	"example.com/numero/internal/catalog"
	"example.com/numero/internal/errorcode"
	"example.com/numero/rule"
)

// ImportRow is a number that another system issued or, with IsLast, the last value of one of its counters.
type ImportRow struct {
	Position
	IsLast    bool
	Reference string
	// Width is the width of the value in Text, if the format prints another.
	Width int
	// IsForeign is set if Text matches no format. Vars and Value are then unused.
	IsForeign bool
}

// Import records another system's numbers. A row that is already recorded changes nothing, so an
// import is idempotent. Rows are applied counter by counter, in ascending order of value.
type Import struct {
	Sequence string
	Revision uint32
	Rows     []ImportRow
	// ExactScopes allows scopes that look like existing ones, or like each other.
	ExactScopes bool
	// NamespaceVersion is set by View.CheckNeighbourNumbers.
	NamespaceVersion uint64
}

// ImportResult counts the rows that changed the state.
type ImportResult struct {
	Imported int `cbor:"6,keyasint,omitempty"`
	// Foreign counts those of them that became foreign numbers.
	Foreign int `cbor:"7,keyasint,omitempty"`
}

func (*Import) newResult() ImportResult { return ImportResult{} }

func (*Import) opcode() opcode { return opImport }

func (op *Import) pack(p *packer) {
	p.Text(&op.Sequence)
	p.Integer(&op.Revision)
	for i := range p.List(&op.Rows) {
		row := &op.Rows[i]
		row.pack(p)
		p.Flag(&row.IsLast)
		p.Text(&row.Reference)
		if !p.isFormat1Command && row.Text != "" {
			p.Integer(&row.Width)
			p.Flag(&row.IsForeign)
		}
	}
	if !p.isFormat1Command {
		p.Flag(&op.ExactScopes)
		p.Integer(&op.NamespaceVersion)
	}
}

func (op *Import) apply(s *state, c *Command) Result {
	seq, failure := s.sequences.getSequenceAtRevision(c.Tenant, op.Sequence, op.Revision)
	if failure != nil {
		return newErrorResult(failure)
	}
	if !s.meta.checksImportsAgainstState() {
		return op.applyInRowOrder(s, seq, c.Attribution)
	}
	checker := newImportChecker(s, op, seq)
	groups := checker.groupRows()
	if failures := checker.checkGroups(groups); len(failures) > 0 {
		return newErrorResult(failures[0])
	}
	belowStart := op.extendBelowStart(seq.Current, importedRange{})
	otherWidths, isWithinLimit := op.extendOtherWidths(seq)
	if !isWithinLimit {
		return newErrorResult(newError(errorcode.Conflict, catalog.TooManyOtherWidths(maxOtherWidths)))
	}
	affectsNeighbours := belowStart.Revision != 0 || op.hasLegacyRows()
	if affectsNeighbours && op.NamespaceVersion != s.namespaces.getNamespace(c.Tenant, seq.Current.Namespace).Version {
		return newErrorResult(newStaleError())
	}
	importedCount := op.importGroups(s, groups, c.Attribution)
	foreignCount := checker.importForeignRows(c.Attribution)
	if affectsNeighbours && importedCount+foreignCount > 0 {
		seq.OtherWidths = otherWidths
		seq.ImportedBelowStart = op.extendBelowStart(seq.Current, seq.ImportedBelowStart)
		s.sequences.saveSequence(seq)
		s.namespaces.incrementVersion(seq)
	}
	return newOutputResult(op, ImportResult{Imported: importedCount + foreignCount, Foreign: foreignCount})
}

// importGroups returns the count of rows that were not on record.
func (op *Import) importGroups(s *state, groups []*importGroup, attribution Attribution) int {
	im := importer{state: s, attribution: attribution}
	for _, group := range groups {
		for _, index := range group.rowIndexes {
			im.importRow(&group.counter, &op.Rows[index])
		}
	}
	im.flushGap()
	im.saveReferences()
	return im.importedCount
}

// applyInRowOrder is apply in format 1.
func (op *Import) applyInRowOrder(s *state, seq *Sequence, attribution Attribution) Result {
	for index := range op.Rows {
		if failure := seq.Current.checkImportRow(&op.Rows[index]); failure != nil {
			failure.Item = new(index)
			return newErrorResult(failure)
		}
	}
	im := importer{state: s, attribution: attribution}
	for index := range op.Rows {
		row := &op.Rows[index]
		im.importRow(new(s.counters.openCounterAt(seq, &row.Position)), row)
	}
	im.flushGap()
	im.saveReferences()
	return newOutputResult(op, ImportResult{Imported: im.importedCount})
}

// extendBelowStart extends values to the command's numbers that lie below start.
func (op *Import) extendBelowStart(r *Revision, values importedRange) importedRange {
	for index := range op.Rows {
		if row := &op.Rows[index]; !row.IsLast && !row.IsForeign && r.isBelowStart(row.Value) {
			values = values.addValue(r.Serial, row.Value)
		}
	}
	return values
}

// importer caches the span that contained the previous row, which usually contains the next row too.
type importer struct {
	*state
	attribution   Attribution
	counter       CounterID
	gaps          key
	gap           span // removed from the table while it is being filled
	inGap         bool
	known         span
	importedCount int
	references    []importedReference
}

func (im *importer) flushGap() {
	if im.inGap {
		im.spans.putSpan(im.gaps, im.gap)
		im.inGap = false
	}
}

func (im *importer) importRow(c *counterUpdate, row *ImportRow) {
	if im.applyRow(c, row) {
		im.importedCount++
	}
}

// applyRow reports whether the row was not on record.
func (im *importer) applyRow(c *counterUpdate, row *ImportRow) bool {
	seq := c.seq
	if c.id != im.counter {
		im.flushGap()
		im.counter = c.id
		im.gaps = c.getKey(tableGap)
		im.known = span{last: None}
	}
	if row.IsLast {
		return im.counters.advanceCounter(c, &row.Position, CauseImport, im.attribution)
	}
	if len(c.skips) > 0 {
		im.counters.saveCounter(c, im.attribution)
	}
	allocation := seq.Current.newAllocation(seq.ID, &row.Position, c.id)
	fresh := !im.isRecordedUnderOtherReset(c, &allocation) && im.insertValue(c, row.Value)
	c.extendDates(row.At.Day(), row.At.Day()) // even if its value is already recorded under another date
	if fresh && row.latestDay == row.At.Day() && row.latestDay > 0 {
		c.addDocumentDate(row.latestDay)
	}
	im.counters.saveCounter(c, im.attribution)
	if !fresh {
		return false
	}
	im.recordNumber(c, row, allocation)
	return true
}

// recordNumber appends a row's ledger record, and queues its reference for saveReferences.
func (im *importer) recordNumber(c *counterUpdate, row *ImportRow, allocation Allocation) {
	seq := c.seq
	im.ledger.appendRecord(seq, &Record{Kind: KindImported, Allocation: allocation, Reference: row.Reference, Attribution: im.attribution})
	if row.Reference != "" {
		k := getItemReferenceKey(seq.ID, c.id.getScopeID(), computeDigest(row.Reference))
		im.references = append(im.references, importedReference{key: k, counter: c, row: row})
	}
}

// importedReference is a reference that is yet to be saved.
type importedReference struct {
	key     key
	counter *counterUpdate
	row     *ImportRow
}

// saveReferences saves the references in key order, because lookups and inserts of
// hashed keys then share their paths. Of the rows with one reference, the first keeps it.
func (im *importer) saveReferences() {
	keys := make([]keyPrefix, len(im.references))
	for index := range keys {
		keys[index] = newKeyPrefix([]byte(im.references[index].key[sequencePrefixLen:]), index)
	}
	slices.SortFunc(keys, func(a, b keyPrefix) int { return cmp.Or(a.compare(b), a.index-b.index) })
	record := idempotencyRecord{matchesAnySingle: true, allocations: make([]Allocation, 1)}
	for _, prefix := range keys {
		reference := &im.references[prefix.index]
		seq := reference.counter.seq
		if _, isTaken := im.load[idempotencyRecord](reference.key); isTaken {
			seq.SharedReferences = true
			im.sequences.saveSequence(seq)
			continue
		}
		record.allocations[0] = seq.Current.newAllocation(seq.ID, &reference.row.Position, reference.counter.id)
		im.save(reference.key, &record)
	}
}

// isRecordedUnderOtherReset reports whether a number was recorded before an edit of the reset.
func (im *importer) isRecordedUnderOtherReset(c *counterUpdate, allocation *Allocation) bool {
	if c.seq.ResetEdits == 0 || allocation.First > c.Last {
		return false
	}
	def := c.seq.Current
	for reset := rule.Never; reset <= rule.LastReset; reset++ {
		other := def.newCounterID(c.id.getScopeID(), def.Rule.PerVars(allocation.Vars), def.Rule.GetPeriodForReset(reset, allocation.At))
		if other == c.id || im.counters.getLastValue(c.seq, other) < allocation.First {
			continue
		}
		im.ledger.closePages()
		reading := candidate{Revision: allocation.Revision, Counter: []byte(other), Value: allocation.First, At: allocation.At, Vars: allocation.Vars}
		status := im.explainer.explainCandidate(c.seq, def.FormatNumber(allocation, allocation.First), reading)
		if status.Status >= StatusHeld || status.isUndecided {
			return true
		}
	}
	return false
}

// insertValue prepares the counter and its gaps for a record of value. It returns false if value is
// already recorded.
func (im *importer) insertValue(c *counterUpdate, value int64) bool {
	if value <= c.Last {
		return im.fillGap(c, value) || im.fillUnaccounted(c, value)
	}
	claimed := c.nextClaim != None && c.nextClaim <= value && im.claims.isClaimed(c.seq.ID, c.id, value)
	switch {
	case !c.seq.Current.Rule.IsPermuted():
		if next, _ := c.getNextValue(); next < value {
			c.skipThrough(value-1, CauseImport)
		}
		c.Last = value
	case !claimed:
		im.claims.addClaim(c, value, KindImported)
	}
	return !claimed
}

func (im *importer) fillGap(c *counterUpdate, value int64) bool {
	if !im.inGap || !im.gap.containsValue(value) {
		if im.known.containsValue(value) {
			return false
		}
		im.flushGap()
		gap, found := im.spans.findSpan(im.gaps, value)
		if !found || !gap.cause.isSkip() {
			return false
		}
		im.remove(im.gaps.appendInt64(gap.first))
		im.gap, im.inGap = gap, true
	}
	// The values between two consecutive steps are not a gap.
	spec, lost := &c.seq.Current.Spec, im.gap.cause == CauseRestore
	step := spec.Step
	if lost && im.gap.first > spec.Start && value-im.gap.first < step {
		im.gap.first = value // a restore's gap begins right after the value before it
	}
	if lost || (value-im.gap.first)%step != 0 {
		step = 1
	}
	var before span
	before, im.gap = im.gap.split(value, step)
	if value < im.gap.last {
		im.gap.first = min(im.gap.first, im.gap.last)
	}
	im.spans.putSpan(im.gaps, before)
	return true
}

// fillUnaccounted inserts a value that is below start, or between two steps.
func (im *importer) fillUnaccounted(c *counterUpdate, value int64) bool {
	if im.known.containsValue(value) || im.usages.getUsage(c.seq.ID).hasMissingRecords {
		return false
	}
	im.ledger.closePages()
	sp, found := im.spans.findSpan(c.getKey(tableIndex), value)
	if found && sp.containsValue(value) {
		im.known = sp
		return false
	}
	if _, voided := im.spans.findSpan(im.gaps, value); voided {
		return false // a lost cluster's number, which has no other record
	}
	if found {
		im.spans.removeValueFromSpan(c.getKey(tableIndex), value)
	}
	return true
}
