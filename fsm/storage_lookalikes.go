package fsm

import (
	"slices"

	"example.com/numero/internal/catalog"
	"example.com/numero/internal/errorcode"
	"example.com/numero/internal/lookalike"
	"example.com/numero/rule"
)

// A mistyped scope or per value would start a counter of its own, and repeat the
// numbers of the intended one. Look-alike texts have the same folded form, so a
// new text is rejected if an existing text has its folded form. Most texts are
// their own folded form, and are found under their own key. tableLookalike
// indexes the others, by tags, which erasure leaves:
//
//	sequence, folded scope tag          -> scope tag
//	sequence, scope tag, folded per tag -> scope tag, per tag

// foldedText is the folded form of a command's scope and variables. Folding needs
// Unicode tables, so the receiving node does it. A nil *foldedText means that
// folding changes nothing.
type foldedText struct {
	// scope is the tag of the folded scope, or "" if folding does not change it.
	scope scopeID
	// vars holds the variables without default-ignorable code points, or nil if none has any.
	vars []rule.Var
}

func foldText(scope string, vars []rule.Var) *foldedText {
	var folded foldedText
	if foldedScope := lookalike.Fold(scope); foldedScope != scope {
		folded.scope = scopeID(computeTag(foldedScope))
	}
	for index, variable := range vars {
		visible := lookalike.RemoveIgnorable(variable.Key)
		if visible == variable.Key {
			continue
		}
		if folded.vars == nil {
			folded.vars = slices.Clone(vars)
		}
		folded.vars[index] = rule.Var{Name: variable.Name, Text: visible, Key: visible}
	}
	if folded.scope == "" && folded.vars == nil {
		return nil
	}
	return new(folded)
}

func (f *foldedText) getScopeID() scopeID {
	if f == nil {
		return ""
	}
	return f.scope
}

// scopeFolder is a CBOR operation that can create a scope.
type scopeFolder interface {
	// withFoldedScope returns a copy that has foldedText.scope.
	withFoldedScope() Operation
}

// packFoldedText decodes *folded, or encodes the folded form of scope and vars.
func (p *packer) packFoldedText(folded **foldedText, scope string, vars []rule.Var) {
	if p.isFormat1Command {
		return
	}
	value := *folded
	if !p.Decoding && value == nil {
		value = foldText(scope, vars)
	}
	isPresent := value != nil
	p.Flag(&isPresent)
	if !isPresent {
		return
	}
	if p.Decoding {
		value = new(foldedText)
		*folded = value
	}
	p.Text(&value.scope)
	p.packVars(&value.vars)
}

// pendingLookalikes maps the index keys that earlier items of a command are about
// to occupy to their texts. It is nil for a command with one item.
type pendingLookalikes map[key]string

// findConflict records text under k, and returns any other text that was there.
func (p pendingLookalikes) findConflict(k key, text string) (other string, found bool) {
	other, found = p[k]
	if !found && p != nil {
		p[k] = text
	}
	return other, found && other != text
}

// lookalikeStore rejects and indexes look-alike scopes and per values.
type lookalikeStore struct {
	*state
}

// checkCounter rejects a new counter whose scope or per values are look-alikes.
func (s *lookalikeStore) checkCounter(c *counterUpdate, allowScope bool, pending pendingLookalikes) *CommandError {
	if c.stored != nil {
		return nil
	}
	if !allowScope {
		if failure := s.checkScope(c.seq, c.scope, c.id.getScopeID(), c.folded.getScopeID(), pending); failure != nil {
			return failure
		}
	}
	return s.checkPerValues(c, pending)
}

// checkScope rejects a new scope that looks like an existing one. foldedID is
// foldedText.scope.
func (s *lookalikeStore) checkScope(seq *Sequence, scope string, id, foldedID scopeID, pending pendingLookalikes) *CommandError {
	if scope == "" || seq.Current.ExactScopes || !s.meta.rejectsLookalikes() || s.scopes.findScope(seq.ID, id) != nil {
		return nil
	}
	if foldedID == "" {
		foldedID = id
	}
	k := tableLookalike.getSequencePrefix(seq.ID) + key(foldedID)
	if tag, found := s.load[[]byte](k); found && scopeID(tag) != id {
		return newLookalikeScopeError(scope, s.scopes.getScopeText(seq.ID, scopeID(tag)))
	}
	if foldedID != id && s.scopes.findScope(seq.ID, foldedID) != nil {
		return newLookalikeScopeError(scope, s.scopes.getScopeText(seq.ID, foldedID))
	}
	if other, found := pending.findConflict(k, scope); found {
		return newLookalikeScopeError(scope, other)
	}
	return nil
}

// newLookalikeScopeError takes "" for an existing scope that was erased.
func newLookalikeScopeError(scope, existing string) *CommandError {
	if existing == "" {
		return newError(errorcode.Conflict, catalog.ScopeLooksLikeUnnamed(scope)).withField("scope")
	}
	return newError(errorcode.Conflict, catalog.ScopeLooksLike(scope, existing)).withField("scope")
}

// HideExistingScope returns the error for a caller that may not list scopes: a
// look-alike scope error no longer names the existing scope.
func (e *CommandError) HideExistingScope() *CommandError {
	if e.Message.ID != catalog.ScopeLooksLike("", "").ID {
		return e
	}
	hidden := *e
	hidden.Message = catalog.ScopeLooksLikeUnnamed(e.Message.Arguments[0].Text)
	return &hidden
}

// getFoldedSeries is CounterID.series for the folded per values.
func (c *counterUpdate) getFoldedSeries() key {
	if c.folded == nil || c.folded.vars == nil {
		return c.id.getSeriesPrefix()
	}
	return c.seq.Current.newCounterID(c.id.getScopeID(), c.seq.Current.Rule.PerVars(c.folded.vars), c.period).getSeriesPrefix()
}

func (s *lookalikeStore) checkPerValues(c *counterUpdate, pending pendingLookalikes) *CommandError {
	if len(c.Per) == 0 || !s.meta.rejectsLookalikes() {
		return nil
	}
	series, foldedSeries := c.id.getSeriesPrefix(), c.getFoldedSeries()
	k := tableLookalike.getSequencePrefix(c.seq.ID) + foldedSeries
	otherSeries := foldedSeries
	if indexed, found := s.load[[]byte](k); found {
		otherSeries = key(indexed)
	}
	otherText, isPending := pending.findConflict(k, joinVarKeys(c.Per))
	if otherSeries == series && !isPending {
		return nil
	}
	if _, exists := s.findCounterOfSeries(c.seq, series); exists {
		return nil // both predate the check
	}
	if !isPending {
		other, exists := s.findCounterOfSeries(c.seq, otherSeries)
		if !exists {
			return nil
		}
		otherText = joinVarKeys(other.Per)
	}
	if otherText == "" {
		return newError(errorcode.Conflict, catalog.PerValueLooksLikeErased(joinVarKeys(c.Per))).withField("vars")
	}
	return newError(errorcode.Conflict, catalog.PerValueLooksLike(joinVarKeys(c.Per), otherText)).withField("vars")
}

func (s *lookalikeStore) findCounterOfSeries(seq *Sequence, series key) (Counter, bool) {
	s.counters.cache.write()
	for _, data := range s.scanPrefix(tableCounter.getSequencePrefix(seq.ID) + series) {
		return parse[Counter](data), true
	}
	return Counter{}, false
}

func joinVarKeys(vars []rule.Var) (text string) {
	for index, variable := range vars {
		if index > 0 {
			text += ", "
		}
		text += variable.Key
	}
	return text
}

// indexCounter indexes the scope and per values of a counter that is being created.
func (s *lookalikeStore) indexCounter(c *counterUpdate) {
	if c.folded == nil {
		return
	}
	s.indexScope(c.seq.ID, c.id.getScopeID(), c.folded.scope)
	if foldedSeries := c.getFoldedSeries(); foldedSeries != c.id.getSeriesPrefix() {
		s.addEntry(tableLookalike.getSequencePrefix(c.seq.ID)+foldedSeries, []byte(c.id.getSeriesPrefix()))
	}
}

func (s *lookalikeStore) indexScope(sequence SequenceID, id, foldedID scopeID) {
	if foldedID != "" {
		s.addEntry(tableLookalike.getSequencePrefix(sequence)+key(foldedID), []byte(id))
	}
}

// addEntry keeps the first entry of a key.
func (s *lookalikeStore) addEntry(k key, value []byte) {
	if _, found := s.load[[]byte](k); !found {
		s.save(k, &value)
	}
}
