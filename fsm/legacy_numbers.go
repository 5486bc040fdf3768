package fsm

import (
	"cmp"
	"context"
	"encoding/binary"
	"maps"
	"slices"
	"strings"
	"unicode/utf8"

	"example.com/numero/internal/catalog"
	"example.com/numero/internal/errorcode"
	"example.com/numero/internal/lookalike"
	"example.com/numero/rule"
)

// An import can record two kinds of number that the format does not print.
//
// A number of another width, such as 2026-00002 under {yyyy}-{seq:4}, has a value
// on its counter. Sequence.OtherWidths spans those values, so that the collision
// analysis covers their texts.
//
// A foreign number matches no format, or repeats a value in another width. It moves
// no counter. Its value is a hash of its text, under a CounterID that has no
// Counter, and tableForeignNumber keeps the text for checking later definitions.
//
//	tableForeignNumber  sequence | scope | value  ->  text; erasedPrefix and its rule.Shape
//	                                                  once erased; or "" if no check needs it

const (
	// MaxForeignNumbers bounds the texts that an edit of a sequence's format reads.
	MaxForeignNumbers = 1_000_000
	maxOtherWidths    = 64
	// foreignOrdinal ends the CounterID of foreign numbers. No period has it.
	foreignOrdinal = 0
	// erasedPrefix is a control character, which no number contains.
	erasedPrefix = "\x00"
)

func getForeignCounterID(scope scopeID) CounterID {
	return CounterID((key(scope) + emptyTag + key([]byte{byte(rule.Never)})).appendUint32(foreignOrdinal))
}

func computeForeignValue(number string) int64 {
	digest := computeDigest(number)
	return foreignValues | int64(binary.BigEndian.Uint64(digest[:])>>2)
}

func getForeignNumberKey(id SequenceID, scope scopeID, value int64) key {
	return (tableForeignNumber.getSequencePrefix(id) + key(scope)).appendInt64(value)
}

// LocateImportedNumber is LocateNumber for an import row. It also reads a number of
// another width and, with keepUnmatched, takes one that does not match as foreign.
func (r *Revision) LocateImportedNumber(scope, number string, date Date, keepUnmatched bool) (ImportRow, *CommandError) {
	pos, mismatch := r.LocateNumber(scope, number, date)
	if mismatch == nil || mismatch.Field != "number" {
		return ImportRow{Position: pos}, mismatch
	}
	reading, err := r.Rule.ReadAnyWidth(number)
	// A shorter number of digits alone has more likely lost its zeros in a spreadsheet.
	mayBeDamaged := err == nil && len(reading.Body) < r.Rule.GetMinimumWidth() && strings.Trim(number, "0123456789") == ""
	switch {
	case err == nil && (keepUnmatched || !mayBeDamaged):
		pos, failure := r.locateReading(scope, number, date, &reading)
		if failure != nil {
			return ImportRow{}, failure
		}
		pos.Text = number
		return ImportRow{Position: pos, Width: len(reading.Body)}, nil
	case !keepUnmatched || rule.CheckText(number) != nil || utf8.RuneCountInString(number) > rule.MaxNumberLength:
		return ImportRow{}, mismatch
	}
	if printable, found := r.findPrintableSpelling(number); found {
		return ImportRow{}, newError(errorcode.InvalidRequest, catalog.ForeignNumberLooksLike(number, printable)).withField("number")
	}
	pos = Position{Scope: scope, Text: number}
	if date.Given {
		pos.At = r.GetDocumentTime(date)
		pos.latestDay = pos.At.Day()
	}
	return ImportRow{Position: pos, IsForeign: true}, nil
}

// findPrintableSpelling returns a number of the format that differs from a text only in
// letter case, character width, spaces or invisible characters. As a foreign number
// the text would move no counter, and so that number would be issued.
func (r *Revision) findPrintableSpelling(text string) (number string, found bool) {
	fold := func(spelling string) string { return strings.Join(strings.Fields(lookalike.Fold(spelling)), "") }
	for _, near := range r.Rule.FindNearTexts(rule.NewTypedNumber(text)) {
		if fold(near) == fold(text) {
			return near, true
		}
	}
	return "", false
}

// isLegacy reports whether the current format does not print the row's number.
func (row *ImportRow) isLegacy() bool { return row.IsForeign || row.Width != 0 }

func (op *Import) hasLegacyRows() bool {
	return slices.ContainsFunc(op.Rows, func(row ImportRow) bool { return row.isLegacy() })
}

// foreignRow is a row that an Import records as a foreign number.
type foreignRow struct {
	index  int
	number string
}

// checkForeignRow adds a row to v.foreignRows, or rejects it.
func (v *importChecker) checkForeignRow(index int, number string) {
	row, seq := &v.op.Rows[index], v.seq
	scope := getScopeID(row.Scope)
	failure := cmp.Or(seq.Current.CheckScope(row.Scope), checkDate(row.At), v.scopes.checkNotDeleted(seq, scope))
	if failure == nil && !v.op.ExactScopes {
		failure = v.lookalikes.checkScope(seq, row.Scope, scope, row.folded.getScopeID(), v.pending)
	}
	_, isKnown := v.load[string](getForeignNumberKey(seq.ID, scope, computeForeignValue(number)))
	switch {
	case failure != nil:
	case isKnown:
		v.foreignRows = append(v.foreignRows, foreignRow{index, number})
	case row.latestDay > 0 && v.meta.Seal == nil && v.scopes.isClosed(seq, scope, row.latestDay):
		failure = v.scopes.newClosedPeriodError(seq, scope)
	case seq.ForeignNumberCount+int64(len(v.foreignRows)) >= MaxForeignNumbers:
		failure = newError(errorcode.Conflict, catalog.TooManyForeignNumbers(MaxForeignNumbers)).withField("number")
	default:
		v.foreignRows = append(v.foreignRows, foreignRow{index, number})
	}
	if failure != nil {
		v.rejectRow(index, failure)
	}
}

// importForeignRows records the rows that checkForeignRow accepted, and returns how many were new.
func (v *importChecker) importForeignRows(attribution Attribution) (importedCount int) {
	seq, im := v.seq, importer{state: v.state, attribution: attribution}
	for _, foreign := range v.foreignRows {
		row, value := &v.op.Rows[foreign.index], computeForeignValue(foreign.number)
		scope := getScopeID(row.Scope)
		k := getForeignNumberKey(seq.ID, scope, value)
		if _, isKnown := v.load[string](k); isKnown {
			continue
		}
		checkedText := foreign.number
		if !row.IsForeign {
			checkedText = "" // its counter has passed its value
		}
		v.save(k, &checkedText)
		v.lookalikes.indexScope(seq.ID, scope, row.folded.getScopeID())
		v.scopes.registerScope(seq.ID, scope, row.Scope)
		counter := &counterUpdate{seq: seq, id: getForeignCounterID(scope)}
		recorded := &ImportRow{Position: Position{At: row.At, Value: value, Text: foreign.number}, Reference: row.Reference}
		im.recordNumber(counter, recorded, seq.Current.newAllocation(seq.ID, &recorded.Position, counter.id))
		importedCount++
	}
	im.saveReferences()
	if importedCount > 0 {
		seq.ForeignNumberCount += int64(importedCount)
		v.sequences.saveSequence(seq)
		v.sequences.markUsed(seq)
	}
	return importedCount
}

// extendOtherWidths returns seq.OtherWidths as they are with the command's numbers, and false if they are then too many.
func (op *Import) extendOtherWidths(seq *Sequence) ([]importedRange, bool) {
	widths := slices.Clone(seq.OtherWidths)
	for index := range op.Rows {
		row := &op.Rows[index]
		if row.Width == 0 {
			continue
		}
		found := slices.IndexFunc(widths, func(values importedRange) bool { return values.Width == row.Width && values.Revision == seq.Revision })
		if found < 0 {
			widths = append(widths, importedRange{Revision: seq.Revision, First: row.Value, Last: row.Value, Width: row.Width})
			continue
		}
		widths[found].First, widths[found].Last = min(widths[found].First, row.Value), max(widths[found].Last, row.Value)
	}
	return widths, len(widths) <= maxOtherWidths
}

// findForeignCandidate returns false if the sequence has not imported the number as foreign.
func (s numberExplainer) findForeignCandidate(seq *Sequence, scope, number string) (candidate, bool) {
	if seq.ForeignNumberCount == 0 {
		return candidate{}, false
	}
	id, value := getScopeID(scope), computeForeignValue(number)
	_, found := s.load[string](getForeignNumberKey(seq.ID, id, value))
	return candidate{Revision: seq.Revision, Counter: []byte(getForeignCounterID(id)), Value: value}, found
}

func (c CounterID) isForeign() bool { return c == getForeignCounterID(c.getScopeID()) }

// eraseForeignNumber reduces the copy of a foreign number to its shape, which
// is enough to reject every later definition that could print the number.
func (s *eraser) eraseForeignNumber(allocation *Allocation) {
	if !allocation.Counter.isForeign() {
		return
	}
	k := getForeignNumberKey(allocation.Sequence, allocation.Counter.getScopeID(), allocation.First)
	number, found := s.load[string](k)
	if found && number != "" && !strings.HasPrefix(number, erasedPrefix) {
		s.save(k, new(erasedPrefix+string(rule.GetShape(number))))
	}
}

// canIssue reports whether a rule can print a number for a value from its start on.
func canIssue(r *rule.Rule, number string) bool {
	reading, err := r.Read(number)
	return err == nil && (r.IsPermuted() || reading.GetValue(rule.Secret{}) >= r.GetSpec().Start)
}

// checkForeignNumbers rejects rules that can issue a foreign number of a sequence.
// It names the number only if isNamed is set.
func (s *sequenceStore) checkForeignNumbers(ctx context.Context, seq *Sequence, rules []*rule.Rule, isNamed bool) error {
	if seq.ForeignNumberCount == 0 {
		return nil
	}
	erasedShapes := map[rule.Shape]bool{}
	for _, data := range s.scanPrefix(tableForeignNumber.getSequencePrefix(seq.ID)) {
		if err := ctx.Err(); err != nil {
			return err
		}
		number := parse[string](data)
		if shape, isErased := strings.CutPrefix(number, erasedPrefix); isErased {
			erasedShapes[rule.Shape(shape)] = true
			continue
		}
		if number == "" || !slices.ContainsFunc(rules, func(r *rule.Rule) bool { return canIssue(r, number) }) {
			continue
		}
		if isNamed {
			return newError(errorcode.UnsafeDefinition, catalog.FormatPrintsForeignNumber(number)).withField("format")
		}
		return newError(errorcode.UnsafeDefinition, catalog.NamespaceHasForeignNumber()).withField("namespace")
	}
	return checkErasedShapes(ctx, slices.Sorted(maps.Keys(erasedShapes)), rules, isNamed)
}

// checkErasedShapes rejects rules that can print a text with the shape of an erased foreign number.
func checkErasedShapes(ctx context.Context, shapes []rule.Shape, rules []*rule.Rule, isNamed bool) error {
	if len(shapes) == 0 {
		return nil
	}
	for _, r := range rules {
		canPrintShape := r.NewShapeMatcher()
		for _, shape := range shapes {
			switch {
			case ctx.Err() != nil:
				return ctx.Err()
			case !canPrintShape(shape):
			case isNamed:
				return newError(errorcode.UnsafeDefinition, catalog.FormatPrintsErasedShape(string(shape))).withField("format")
			default:
				return newError(errorcode.UnsafeDefinition, catalog.NamespaceHasForeignNumber()).withField("namespace")
			}
		}
	}
	return nil
}

// checkLegacyRows returns an error with Item set for each legacy row whose number another member of the namespace can issue.
func (s *namespaceStore) checkLegacyRows(seq *Sequence, op *Import) (rowErrors []*CommandError) {
	revision := seq.Current
	if revision.Namespace == "" || !op.hasLegacyRows() {
		return nil
	}
	members := s.getNamespace(revision.Tenant, revision.Namespace).Members
	delete(members, revision.Key)
	isRejected := make([]bool, len(op.Rows))
	for _, neighbour := range slices.Sorted(maps.Keys(members)) {
		for _, other := range s.listMemberRules(s.sequences.findSequence(revision.Tenant, neighbour), members[neighbour]) {
			for index := range op.Rows {
				if row := &op.Rows[index]; row.isLegacy() && !isRejected[index] && canIssue(other, row.Text) {
					failure := newError(errorcode.Conflict, catalog.NumberOfNeighbour(row.Text, neighbour, revision.Namespace)).withField("number")
					failure.Item, isRejected[index] = new(index), true
					rowErrors = append(rowErrors, failure)
				}
			}
		}
	}
	slices.SortFunc(rowErrors, func(a, b *CommandError) int { return *a.Item - *b.Item })
	return rowErrors
}
