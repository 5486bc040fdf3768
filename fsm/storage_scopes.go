package fsm

import (
	"strings"

	"example.com/numero/internal/catalog"
	"example.com/numero/internal/errorcode"
	"example.com/numero/rule"
)

// Scope is a registered scope of a sequence. It is the only record that contains the scope's text; all
// others refer to it by hash.
type Scope struct {
	Text     string // empty once erased
	Disabled bool
	closed   closedPeriod
	// isDeleted marks a tombstone, which no list shows.
	isDeleted bool
}

func (sc *Scope) pack(p *packer) {
	p.Text(&sc.Text)
	p.Flag(&sc.Disabled)
	p.Integer(&sc.closed.Before)
	p.Integer(&sc.closed.Order)
	if p.HasTail(sc.isDeleted) {
		p.Flag(&sc.isDeleted)
	}
}

// closedPeriod closes the dates before a day, for a sequence or one of its scopes.
type closedPeriod struct {
	Before rule.Day `cbor:"1,keyasint,omitempty"`
	// Order and Reopened are ordinals among a sequence's closes, which determine the latest.
	Order    int64 `cbor:"2,keyasint,omitempty"`
	Reopened int64 `cbor:"3,keyasint,omitempty"`
	Count    int64 `cbor:"4,keyasint,omitempty"`
}

// GetFirstOpenDay returns the first date on which scope, which may be nil, can reserve. A close of all
// scopes reopens no scope, unless it moves back to an earlier date.
func (seq *Sequence) GetFirstOpenDay(scope *Scope) rule.Day {
	switch all := seq.Closed; {
	case scope == nil || scope.closed.Order <= all.Reopened:
		return all.Before
	case scope.closed.Order > all.Order:
		return scope.closed.Before
	default:
		return max(scope.closed.Before, all.Before)
	}
}

func getScopeKey(id SequenceID, scope scopeID) key {
	return tableScope.getSequencePrefix(id) + key(scope)
}

// scopeStore holds the scopes of each sequence.
type scopeStore struct {
	*state
	cache cache[Scope]
}

func (s *scopeStore) findScope(id SequenceID, scope scopeID) *Scope {
	if scope == emptyTag {
		return nil
	}
	if e := s.cache.get(getScopeKey(id, scope)); e != nil {
		return &e.value
	}
	return nil
}

func (s *scopeStore) getScopeText(id SequenceID, scope scopeID) string {
	if sc := s.findScope(id, scope); sc != nil {
		return sc.Text
	}
	return ""
}

// registerScope records a scope that is in use, and returns a copy.
func (s *scopeStore) registerScope(id SequenceID, scope scopeID, text string) (sc Scope) {
	if text == "" {
		return sc
	}
	known := s.findScope(id, scope)
	if known == nil {
		// Most scopes are never read again, and the garbage collector would scan each cached one.
		sc.Text = strings.Clone(text)
		s.save(getScopeKey(id, scope), &sc)
		return sc
	}
	sc = *known
	if sc.Text == "" {
		sc.Text = strings.Clone(text)
		s.cache.set(getScopeKey(id, scope), sc)
	}
	return sc
}

func (s *scopeStore) updateScope(seq *Sequence, id scopeID, sc Scope) {
	s.cache.set(getScopeKey(seq.ID, id), sc)
	seq.ScopesDiffer = true
	s.sequences.saveSequence(seq)
}

// CheckScope returns an error if scope is empty for a scoped sequence, or set for an unscoped one.
func (r *Revision) CheckScope(scope string) *CommandError {
	switch {
	case r.Scoped && scope == "":
		return newError(errorcode.InvalidRequest, catalog.ScopeRequired(r.Key)).withField("scope")
	case !r.Scoped && scope != "":
		return newError(errorcode.InvalidRequest, catalog.ScopeNotAllowed(r.Key)).withField("scope")
	}
	return nil
}

func newUnregisteredScopeError(seq *Sequence, scope string) *CommandError {
	return newError(errorcode.Conflict, catalog.ScopeUnregistered(seq.Current.Key, scope)).withField("scope")
}

// checkScopeOpen returns an error if the sequence or scope is disabled, or the date is closed.
func (s *scopeStore) checkScopeOpen(seq *Sequence, id scopeID, scope string, date rule.Day) *CommandError {
	def := seq.Current
	var sc *Scope
	if seq.ScopesDiffer || def.RefuseNewScopes {
		sc = s.findScope(seq.ID, id)
	}
	switch {
	case def.Disabled:
		return newError(errorcode.Disabled, catalog.SequenceDisabled(def.Key))
	case sc == nil && def.Scoped && def.RefuseNewScopes:
		return newUnregisteredScopeError(seq, scope)
	case sc != nil && sc.Disabled:
		return newError(errorcode.Disabled, catalog.ScopeDisabled(scope, def.Key)).withField("scope")
	case date < seq.GetFirstOpenDay(sc):
		return newError(errorcode.PeriodClosed, catalog.DateClosed(date.String(), (seq.GetFirstOpenDay(sc)-1).String())).withField("date")
	}
	return nil
}
