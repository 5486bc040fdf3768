package fsm

import (
	"bytes"

	"example.com/numero/rule"
)

// maxKeysPerIndexScan bounds the records that the leader reads for one indexLookalikes.
const maxKeysPerIndexScan = 10 * stepBudget

// indexLookalikes is one step of the migration that indexes the scopes and per
// values of format 1. A job cannot do that, because folding needs Unicode tables.
// The migration reads tableCounter and then tableScope, from which it also fills tableClosedScope.
type indexLookalikes struct {
	// From must equal meta.LookalikeCursor, and Next replaces it.
	From    []byte           `cbor:"1,keyasint"`
	Next    []byte           `cbor:"2,keyasint,omitempty"`
	Entries []lookalikeEntry `cbor:"3,keyasint,omitempty"`
	// ClosedScopes holds the keys of the scopes that have a close of their own.
	ClosedScopes [][]byte `cbor:"4,keyasint,omitempty"`
}

// lookalikeEntry is one record of tableLookalike.
type lookalikeEntry struct {
	Sequence SequenceID `cbor:"1,keyasint"`
	Folded   []byte     `cbor:"2,keyasint"`
	Original []byte     `cbor:"3,keyasint"`
}

func (*indexLookalikes) opcode() opcode { return opIndexLookalikes }

func (op *indexLookalikes) apply(s *state, _ *Command) Result {
	if !bytes.Equal(op.From, s.meta.LookalikeCursor) {
		return Result{} // another leader has done this step
	}
	for _, entry := range op.Entries {
		if s.sequences.findSequenceByID(entry.Sequence) != nil {
			s.lookalikes.addEntry(tableLookalike.getSequencePrefix(entry.Sequence)+key(entry.Folded), entry.Original)
		}
	}
	for _, closedScope := range op.ClosedScopes {
		s.scopes.indexClosedScope(key(closedScope).parseSequenceID(), scopeID(closedScope[sequencePrefixLen:]))
	}
	s.meta.LookalikeCursor = op.Next
	return Result{}
}

func (s *lookalikeStore) startMigration() {
	if s.hasPrefix(tableSequence.getPrefix()) {
		s.meta.LookalikeCursor = []byte(tableCounter.getPrefix())
	}
}

// PlanMigrationStep returns the encoded command that continues the migration of
// a format-1 state, or nil if none is unfinished. The leader submits it.
func (m *Machine) PlanMigrationStep() (command []byte, err error) {
	var view *View
	err = m.runLocked(func() {
		if len(m.live.meta.LookalikeCursor) > 0 {
			view = m.newView()
		}
	})
	if view == nil {
		return nil, err
	}
	defer func() { _ = view.Close() }() // a read-only snapshot has nothing to lose
	defer recoverStorageError(&err)
	return (&Command{Operation: view.state.lookalikes.planMigrationStep()}).Encode(Version), nil
}

func (s *lookalikeStore) planMigrationStep() *indexLookalikes {
	op := &indexLookalikes{From: s.meta.LookalikeCursor}
	cursor, keyCount := key(op.From), 0
	for k, data := range s.scanRange(cursor, cursor[:1].getUpperBound(), false) {
		if keyCount == maxKeysPerIndexScan || len(op.Entries)+len(op.ClosedScopes) >= stepBudget {
			op.Next = []byte(k)
			return op
		}
		keyCount++
		if folded, original := foldStoredRecord(k, data); folded != original {
			op.Entries = append(op.Entries, lookalikeEntry{Sequence: k.parseSequenceID(), Folded: []byte(folded), Original: []byte(original)})
		}
		if table(k[0]) == tableScope && parse[Scope](data).closed.Order > 0 {
			op.ClosedScopes = append(op.ClosedScopes, []byte(k))
		}
	}
	if table(cursor[0]) == tableCounter {
		op.Next = []byte(tableScope.getPrefix())
	}
	return op
}

// foldStoredRecord returns the tags of a scope or of a counter's series, folded and as stored.
func foldStoredRecord(k key, data []byte) (folded, original key) {
	if table(k[0]) == tableScope {
		if foldedID := foldText(parse[Scope](data).Text, nil).getScopeID(); foldedID != "" {
			return key(foldedID), k[sequencePrefixLen:]
		}
		return "", ""
	}
	text := foldText("", parse[Counter](data).Per)
	if text == nil {
		return "", ""
	}
	id := CounterID(k[sequencePrefixLen:])
	return (&Revision{RestartCount: id.getRestartCount()}).newCounterID(id.getScopeID(), text.vars, rule.Period{}).getSeriesPrefix(), id.getSeriesPrefix()
}
