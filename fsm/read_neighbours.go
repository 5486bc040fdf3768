package fsm

import (
	"context"
	"maps"
	"slices"

	"example.com/numero/internal/catalog"
	"example.com/numero/internal/errorcode"
	"example.com/numero/rule"
)

// The collision analysis of a namespace covers the values from start to max. A
// number below start can still be imported, and another member may print it.

// importedRange spans the values that a sequence has imported below start, or in another width.
type importedRange struct {
	Revision uint32 `cbor:"1,keyasint,omitempty"`
	First    int64  `cbor:"2,keyasint,omitempty"`
	Last     int64  `cbor:"3,keyasint,omitempty"`
	// Width is 0 for the revision's own.
	Width int `cbor:"4,keyasint,omitempty"`
}

// addValue extends the range to a value that was imported under a revision.
func (r importedRange) addValue(revision uint32, value int64) importedRange {
	if r.Revision == 0 {
		return importedRange{Revision: revision, First: value, Last: value}
	}
	return importedRange{Revision: revision, First: min(r.First, value), Last: max(r.Last, value)}
}

func (r *Revision) isBelowStart(value int64) bool {
	return value < r.Spec.Start && !r.Rule.IsPermuted()
}

// compileImportedRange returns a rule that prints the range's values, or none.
func (s *sequenceStore) compileImportedRange(id SequenceID, values importedRange) []*rule.Rule {
	if values.Revision == 0 {
		return nil
	}
	imported := s.getRevision(id, values.Revision).Rule
	spec := imported.GetSpec()
	if values.Width != 0 {
		spec = imported.WithWidth(values.Width)
	}
	spec.Start = values.First
	spec.Step = 1
	spec.Max = &values.Last
	spec.Overflow = rule.OverflowError
	compiled, err := rule.Compile(spec)
	if err != nil {
		return nil // the format allows no such bounds, so it cannot print below its start
	}
	return []*rule.Rule{compiled}
}

// listImportedRules returns rules that print what a sequence imported below start or in other widths.
func (s *sequenceStore) listImportedRules(seq *Sequence) []*rule.Rule {
	rules := s.compileImportedRange(seq.ID, seq.ImportedBelowStart)
	for _, values := range seq.OtherWidths {
		rules = append(rules, s.compileImportedRange(seq.ID, values)...)
	}
	return rules
}

// listMemberRules returns the rules whose texts a member keeps in its namespace.
func (s *namespaceStore) listMemberRules(member *Sequence, membership int) (rules []*rule.Rule) {
	serials := append(slices.Clone(member.Used), member.Revision)
	if membership != currentMember {
		serials = serials[:membership]
	}
	for _, serial := range serials {
		rules = append(rules, s.sequences.getRevision(member.ID, serial).Rule)
	}
	return rules
}

// checkImportedRanges rejects a definition that could print a number which a
// neighbour imported below its start, or the reverse. seq may be nil.
func (s *namespaceStore) checkImportedRanges(ctx context.Context, tenant, name string, seq *Sequence, d *Definition, compiled *rule.Rule) error {
	var ownImports []*rule.Rule
	if seq != nil {
		isSameNamespace := seq.Current.Namespace == d.Namespace && !seq.Current.Deleted
		if isSameNamespace && isSameEncoding(&seq.Current.Spec, &d.Spec) {
			return nil
		}
		if !isSameNamespace {
			ownImports = s.sequences.listImportedRules(seq)
		}
	}
	members := s.getNamespace(tenant, d.Namespace).Members
	delete(members, name)
	for _, neighbour := range slices.Sorted(maps.Keys(members)) {
		other := s.sequences.findSequence(tenant, neighbour)
		err := checkDisjoint(ctx, []*rule.Rule{compiled}, s.sequences.listImportedRules(other), d.Namespace, neighbour)
		if err == nil && ownImports != nil {
			err = checkDisjoint(ctx, ownImports, s.listMemberRules(other, members[neighbour]), d.Namespace, neighbour)
		}
		if err == nil {
			err = s.sequences.checkForeignNumbers(ctx, other, []*rule.Rule{compiled}, false)
		}
		if err == nil && seq != nil && (seq.Current.Namespace != d.Namespace || seq.Current.Deleted) {
			err = s.sequences.checkForeignNumbers(ctx, seq, s.listMemberRules(other, members[neighbour]), false)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// CheckNeighbourNumbers returns, in order, an error with Item set for each row whose
// number another member of the namespace can issue. It sets op.NamespaceVersion.
func (v *View) CheckNeighbourNumbers(seq *Sequence, op *Import) (rowErrors []*CommandError, err error) {
	defer recoverStorageError(&err)
	if seq.Revision != op.Revision {
		return nil, newStaleError()
	}
	s, revision := v.state, seq.Current
	space, rows := s.namespaces.getNamespace(revision.Tenant, revision.Namespace), op.Rows
	op.NamespaceVersion = space.Version
	ownRules := s.sequences.compileImportedRange(seq.ID, op.extendBelowStart(revision, importedRange{}))
	rowErrors = s.namespaces.checkLegacyRows(seq, op)
	if ownRules == nil {
		return rowErrors, nil
	}
	delete(space.Members, revision.Key)
	isRejected := make([]bool, len(rows))
	for _, neighbour := range slices.Sorted(maps.Keys(space.Members)) {
		for _, other := range s.namespaces.listMemberRules(s.sequences.findSequence(revision.Tenant, neighbour), space.Members[neighbour]) {
			if ownRules[0].CheckNeighbour(other) == nil {
				continue
			}
			for index := range rows {
				row := &rows[index]
				if isRejected[index] || row.IsLast || row.isLegacy() || !revision.isBelowStart(row.Value) {
					continue
				}
				allocation := revision.newAllocation(seq.ID, &row.Position, "")
				number := revision.FormatNumber(&allocation, row.Value)
				if canIssue(other, number) {
					failure := newError(errorcode.Conflict, catalog.NumberOfNeighbour(number, neighbour, revision.Namespace)).withField("number")
					failure.Item, isRejected[index] = new(index), true
					rowErrors = append(rowErrors, failure)
				}
			}
		}
	}
	slices.SortFunc(rowErrors, func(a, b *CommandError) int { return *a.Item - *b.Item })
	return rowErrors, nil
}
