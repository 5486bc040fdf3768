package fsm

// ListIgnoredReferences returns the indexes of the rows of an applied Import whose
// reference does not lead to their number. An import records no reference for a
// number that is on record already.
func (v *View) ListIgnoredReferences(seq *Sequence, op *Import) (rowIndexes []int, err error) {
	defer recoverStorageError(&err)
	s := v.state
	for index := range op.Rows {
		row := &op.Rows[index]
		if row.Reference == "" {
			continue
		}
		record, found := s.load[idempotencyRecord](getReferenceKey(seq.ID, row.Scope, row.Reference))
		if !found || !s.sequences.hasImportedNumber(&record.allocations[0], op.Revision, row) {
			rowIndexes = append(rowIndexes, index)
		}
	}
	return rowIndexes, nil
}

// hasImportedNumber reports whether allocation holds the number of a row that was read under a revision.
func (s *sequenceStore) hasImportedNumber(allocation *Allocation, serial uint32, row *ImportRow) bool {
	if row.Text != "" {
		return allocation.Erased || s.getRevision(allocation.Sequence, allocation.Revision).FormatNumber(allocation, row.Value) == row.Text
	}
	recorded, current := s.getRevision(allocation.Sequence, allocation.Revision), s.getRevision(allocation.Sequence, serial)
	if !recorded.containsValue(allocation, row.Value) {
		return false
	}
	imported := current.newAllocation(allocation.Sequence, &row.Position, current.GetCounterID(&row.Position))
	return allocation.Erased || recorded.FormatNumber(allocation, row.Value) == current.FormatNumber(&imported, row.Value)
}
