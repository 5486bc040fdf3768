package fsm

import (
	"fmt"

	lru "github.com/hashicorp/golang-lru/v2"

	"example.com/numero/internal/catalog"
	"example.com/numero/internal/errorcode"
	"example.com/numero/rule"
)

// Definition contains the user-defined settings of a sequence.
type Definition struct {
	Spec            rule.Spec `cbor:"1,keyasint"`
	Name            string    `cbor:"2,keyasint,omitempty"`
	Description     string    `cbor:"3,keyasint,omitempty"`
	Category        string    `cbor:"4,keyasint,omitempty"`
	Timezone        string    `cbor:"5,keyasint"`
	Scoped          bool      `cbor:"6,keyasint,omitempty"`
	RefuseNewScopes bool      `cbor:"7,keyasint,omitempty"`
	Namespace       string    `cbor:"8,keyasint,omitempty"`
	FutureDays      int       `cbor:"9,keyasint,omitempty"`
	Disabled        bool      `cbor:"10,keyasint,omitempty"`
	NoLedger        bool      `cbor:"11,keyasint,omitempty"`
	RetentionDays   int       `cbor:"12,keyasint,omitempty"` // 0 is unlimited
	// ExactScopes allows scopes that differ only in case or invisible characters.
	ExactScopes bool `cbor:"13,keyasint,omitempty"`
	// Chronological rejects a date before the latest that the same counter has issued.
	Chronological bool `cbor:"14,keyasint,omitempty"`
	// PastDays is how far back a caller's date may lie. nil is unlimited.
	PastDays *int `cbor:"15,keyasint,omitzero"`
}

// Revision is one version of a sequence's definition. It is immutable.
type Revision struct {
	Definition  `cbor:"1,keyasint"`
	Serial      uint32      `cbor:"2,keyasint"`
	Tenant      string      `cbor:"3,keyasint"`
	Key         string      `cbor:"4,keyasint"`
	Time        int64       `cbor:"5,keyasint"`
	Attribution Attribution `cbor:"6,keyasint"`
	Deleted     bool        `cbor:"7,keyasint,omitempty"`
	Secret      [32]byte    `cbor:"8,keyasint"` // the key of {random} and {uuid}
	// RestartCount counts the restarts up to this revision, and IsRestart is set if it is one.
	RestartCount uint8 `cbor:"9,keyasint,omitempty"`
	IsRestart    bool  `cbor:"10,keyasint,omitempty"`

	Rule *rule.Rule `cbor:"-"`
}

// Sequence is the state of a sequence that persists across edits and deletion.
type Sequence struct {
	ID        SequenceID `cbor:"1,keyasint"`
	CreatedAt int64      `cbor:"2,keyasint"`
	Revision  uint32     `cbor:"3,keyasint"`
	// Used lists one revision for each rule that has moved a counter, and
	// CurrentUsed says whether the current rule is among them.
	Used        []uint32 `cbor:"4,keyasint,omitempty"`
	CurrentUsed bool     `cbor:"5,keyasint,omitempty"`
	// ResetEdits counts the changes of reset since the sequence was first used.
	ResetEdits uint32       `cbor:"6,keyasint,omitempty"`
	Zone       int          `cbor:"7,keyasint"` // index in meta.Zones
	Closed     closedPeriod `cbor:"8,keyasint"`
	// FutureDays is the maximum over all revisions, so no edit lowers a floor.
	FutureDays int `cbor:"9,keyasint,omitempty"`
	// LostStart and LostStep are the highest start and step that an edit replaced under a seal or a floor.
	// A lost cluster continued to use them, so skips use them too.
	LostStart int64 `cbor:"10,keyasint,omitempty"`
	LostStep  int64 `cbor:"11,keyasint,omitempty"`
	// SharedReferences is set once an import has put one reference on two numbers.
	SharedReferences bool `cbor:"12,keyasint,omitempty"`
	// ScopesDiffer is set once a scope was disabled, closed or erased. Until then a reserve from an
	// existing counter does not read its scope's record.
	ScopesDiffer bool `cbor:"13,keyasint,omitempty"`
	// FloorLift is meta.FloorLifts when the sequence was created or last named in a LiftFloor.
	FloorLift  uint32     `cbor:"14,keyasint,omitempty"`
	FloorEdits floorEdits `cbor:"15,keyasint,omitzero"`
	// HasDeferredSkips is set once an unseal has visited a counter of a closed period.
	HasDeferredSkips   bool          `cbor:"16,keyasint,omitempty"`
	ImportedBelowStart importedRange `cbor:"17,keyasint,omitzero"`
	// OtherWidths and ForeignNumberCount describe the imported numbers that no revision prints.
	OtherWidths        []importedRange `cbor:"18,keyasint,omitempty"`
	ForeignNumberCount int64           `cbor:"19,keyasint,omitempty"`
	HasDeletedScopes   bool            `cbor:"20,keyasint,omitempty"`
	// WasClosedUnderSeal is set by a Close between a restore and its unseal. The lost
	// cluster may have issued the values of a skip that such a period defers.
	WasClosedUnderSeal bool `cbor:"21,keyasint,omitempty"`

	Current *Revision `cbor:"-"`
	key     key
}

type revisionKey struct {
	sequence SequenceID
	serial   uint32
}

// sequenceStore holds the sequences and their revisions.
type sequenceStore struct {
	*state
	cache     cache[Sequence]
	revisions *lru.Cache[revisionKey, *Revision]
}

func (s *sequenceStore) getRevision(id SequenceID, serial uint32) *Revision {
	r := s.findRevision(id, serial)
	if r == nil {
		check(fmt.Errorf("revision %d of sequence %x is missing", serial, id))
	}
	return r
}

func (s *sequenceStore) findRevision(id SequenceID, serial uint32) *Revision {
	if r, ok := s.revisions.Get(revisionKey{id, serial}); ok {
		return r
	}
	r, found := s.load[Revision](tableRevision.getSequencePrefix(id).appendUint32(serial))
	if !found {
		return nil
	}
	r.Rule = must(rule.Compile(r.Spec))
	s.revisions.Add(revisionKey{id, serial}, &r)
	return &r
}

// findSequence returns a sequence even if it is deleted, or nil.
func (s *sequenceStore) findSequence(tenant, name string) *Sequence {
	t := s.tenants.findTenant(tenant)
	if t == nil || t.Deleted {
		return nil
	}
	e := s.cache.get(tableSequence.getTenantPrefix(t.ID) + key(name))
	if e == nil {
		return nil
	}
	if e.value.Current == nil {
		e.value.key, e.value.Current = e.key, s.getRevision(e.value.ID, e.value.Revision)
	}
	return &e.value
}

func (s *sequenceStore) getLiveSequence(tenant, name string) (*Sequence, *CommandError) {
	seq := s.findSequence(tenant, name)
	if seq == nil || seq.Current.Deleted {
		return nil, newSequenceNotFoundError(tenant, name)
	}
	return seq, nil
}

func newSequenceNotFoundError(tenant, name string) *CommandError {
	return newError(errorcode.NotFound, catalog.SequenceNotFound(tenant, name))
}

// getSequenceAtRevision returns the sequence for a command that was prepared against revision, or an
// error if the revision has changed.
func (s *sequenceStore) getSequenceAtRevision(tenant, name string, revision uint32) (*Sequence, *CommandError) {
	seq, failure := s.getLiveSequence(tenant, name)
	if failure == nil && seq.Revision != revision {
		return nil, newStaleError()
	}
	return seq, failure
}

// findSequenceByID returns nil if the sequence's tenant was deleted.
func (s *sequenceStore) findSequenceByID(id SequenceID) *Sequence {
	first := s.findRevision(id, 1)
	if first == nil {
		return nil
	}
	return s.findSequence(first.Tenant, first.Key)
}

func (s *sequenceStore) saveSequence(seq *Sequence) { s.cache.set(seq.key, *seq) }

// markUsed records the current rule as used, so that every later edit is checked against it.
func (s *sequenceStore) markUsed(seq *Sequence) {
	if !seq.CurrentUsed {
		seq.Used, seq.CurrentUsed = append(seq.Used, seq.Revision), true
		s.saveSequence(seq)
	}
}

// getCivilTime returns the time of the entry being applied, in the zone of seq.
func (s *state) getCivilTime(seq *Sequence) (rule.Civil, *CommandError) {
	if seq.Zone >= len(s.offsets) {
		return 0, newStaleError() // the zone was first used after the entry was encoded
	}
	offset := s.offsets[seq.Zone]
	if offset == unknownOffset {
		return 0, newError(errorcode.Conflict, catalog.LeaderLacksTimeZone(seq.Current.Timezone))
	}
	return seq.Current.Rule.ToDocumentTime(rule.Civil(s.now/1000 + int64(offset))), nil
}

// getLatestDate returns the latest date that a caller in any zone could request at unixMilli.
func getLatestDate(unixMilli int64, futureDays int) rule.Day {
	const farthestEast = 14 * 3600
	return rule.Civil(unixMilli/1000+farthestEast).Day() + rule.Day(futureDays)
}

func (s *sequenceStore) getScopedSequence(tenant, name, scope string) (*Sequence, *CommandError) {
	seq, failure := s.getLiveSequence(tenant, name)
	if failure != nil {
		return nil, failure
	}
	failure = seq.Current.CheckScope(scope)
	if failure == nil && seq.HasDeletedScopes {
		failure = s.scopes.checkNotDeleted(seq, getScopeID(scope))
	}
	return seq, failure
}

// markAllUsed marks as used every rule under which the lost cluster could have issued numbers.
func (s *sequenceStore) markAllUsed() {
	for _, data := range s.scanPrefix(tableSequence.getPrefix()) {
		if seq := s.findSequenceByID(parse[Sequence](data).ID); !seq.Current.Deleted {
			s.markUsed(seq)
		}
	}
}
