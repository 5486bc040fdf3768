package fsm

import (
	"crypto/sha256"
	"slices"

	"example.com/numero/internal/catalog"
	"example.com/numero/internal/errorcode"
)

// keyLifetime is how long an idempotency key is kept, in milliseconds.
const keyLifetime = 24 * hourMillis

// IdempotencyKey is the digest of a caller's key, if the caller gave one.
type IdempotencyKey struct {
	Given  bool   `cbor:"1,keyasint,omitempty"`
	Digest Digest `cbor:"2,keyasint"`
	// If Grouped is set, Digest is that of a keyGroup.
	Grouped bool  `cbor:"3,keyasint,omitempty"`
	Slot    uint8 `cbor:"4,keyasint,omitempty"`
}

// NewIdempotencyKey returns the zero IdempotencyKey if text is empty.
func NewIdempotencyKey(text string) IdempotencyKey {
	if text == "" {
		return IdempotencyKey{}
	}
	if digest, slot, grouped := getKeyGroup(text); grouped {
		return IdempotencyKey{Given: true, Digest: digest, Grouped: true, Slot: slot}
	}
	return IdempotencyKey{Given: true, Digest: computeDigest(text)}
}

func (k *IdempotencyKey) pack(p *packer) {
	p.Flag(&k.Given)
	if k.Given {
		p.Fixed(k.Digest[:])
		p.Flag(&k.Grouped)
		p.Integer(&k.Slot)
	}
}

// idempotencyRecord is the first result for an idempotency key or a reference.
type idempotencyRecord struct {
	fingerprint Digest
	// matchesAnySingle is set if the number came from a hold or an import, and so has no request
	// fingerprint. Any reserve of one number then replays it.
	matchesAnySingle bool
	expiry           expiry // zero for a reference
	allocations      []Allocation
}

func (m *idempotencyRecord) pack(p *packer) {
	p.Fixed(m.fingerprint[:])
	p.Flag(&m.matchesAnySingle)
	p.Integer(&m.expiry.deadline)
	p.packAllocations(&m.allocations)
	if p.HasTail(m.expiry.wallOffset != 0) {
		p.Integer(&m.expiry.wallOffset)
	}
}

// idempotencyStore holds the first result of each idempotency key and reference.
type idempotencyStore struct {
	*state
	keyGroups cache[keyGroup]
}

// computeFingerprint returns a digest that is equal for requests for the same numbers.
func (s *idempotencyStore) computeFingerprint(items ...ReserveItem) Digest {
	p := newEncoder(s.scratch[:0])
	for _, item := range items {
		if item.Date.Zone != "" {
			item.Date.At, item.Date.Zone = -1, "" // the sequence's zone may change between retries
		}
		item.packRequest(&p)
	}
	s.scratch = p.Output
	sum := sha256.Sum256(p.Output)
	return Digest(sum[:len(Digest{})])
}

// generations expire idempotency keys in bulk: keys are stored in the current generation, and the
// previous one is deleted keyLifetime after it ended.
type generations struct {
	Current uint32 `cbor:"1,keyasint,omitempty"`
	// RotateAt is when the next generation starts, or 0 while there are no keys.
	RotateAt        int64 `cbor:"2,keyasint,omitempty"`
	CurrentHasKeys  bool  `cbor:"3,keyasint,omitempty"` // the current generation is not empty
	PreviousHasKeys bool  `cbor:"4,keyasint,omitempty"` // the previous generation is not empty
	// WallOffset belongs to RotateAt, as in an expiry.
	WallOffset int64 `cbor:"5,keyasint,omitempty"`
}

func getGenerationPrefix(generation uint32) key {
	return tableIdempotency.getPrefix().appendUint32(generation)
}

func getIdempotencyRecordKey(generation, tenant uint32, k IdempotencyKey) key {
	return getGenerationPrefix(generation).appendUint32(tenant).appendDigest(k.Digest)
}

func (s *idempotencyStore) scheduleRotation(delay int64) {
	next := s.newExpiry(delay)
	s.meta.IdempotencyKeys.RotateAt = next.deadline
	s.meta.IdempotencyKeys.WallOffset = next.wallOffset
}

func (s *idempotencyStore) rotateGeneration() {
	g := &s.meta.IdempotencyKeys
	if remaining := s.getRemainingTime(expiry{deadline: g.RotateAt, wallOffset: g.WallOffset}, keyLifetime); remaining > 0 {
		s.scheduleRotation(remaining)
		return
	}
	if g.PreviousHasKeys {
		s.removePrefix(getGenerationPrefix(g.Current - 1))
		if s.filters != nil {
			s.filters.idempotency = keyFilter{} // a Bloom filter does not support deletion
		}
	}
	*g = generations{Current: g.Current + 1, PreviousHasKeys: g.CurrentHasKeys}
	if g.PreviousHasKeys {
		s.scheduleRotation(keyLifetime)
	}
}

func (s *idempotencyStore) removeTenantKeys(tenant uint32) {
	s.removePrefix(getGenerationPrefix(s.meta.IdempotencyKeys.Current).appendUint32(tenant))
	s.removePrefix(getGenerationPrefix(s.meta.IdempotencyKeys.Current - 1).appendUint32(tenant))
}

func (s *idempotencyStore) findIdempotencyRecord(c *Command, k IdempotencyKey, request Digest) (Result, bool) {
	t, g := s.tenants.findTenant(c.Tenant), s.meta.IdempotencyKeys
	if t == nil || !k.Given {
		return Result{}, false
	}
	m, found := s.loadIdempotencyRecord(getIdempotencyRecordKey(g.Current, t.ID, k), k)
	if !found && g.PreviousHasKeys {
		m, found = s.loadIdempotencyRecord(getIdempotencyRecordKey(g.Current-1, t.ID, k), k)
	}
	if !found || s.getRemainingTime(m.expiry, keyLifetime) == 0 {
		return Result{}, false
	}
	if m.fingerprint != request {
		return Result{Allocations: truncateAllocations(m.allocations), Error: newError(errorcode.KeyReused, catalog.IdempotencyKeyReused())}, true
	}
	return Result{Allocations: m.allocations, Replayed: true, VoidedValues: s.spans.listVoidedValues(m.allocations)}, true
}

// truncateAllocations returns the part of a first result that an error includes. Without a bound, many
// small commands with one key would each copy a large result into the state.
func truncateAllocations(allocations []Allocation) []Allocation {
	const quotedBytes = 2 << 10
	var p packer
	for i := range allocations {
		if allocations[i].packValues(&p); len(p.Output) > quotedBytes {
			return allocations[:max(i, 1)]
		}
	}
	return allocations
}

func (s *idempotencyStore) saveIdempotencyRecord(c *Command, k IdempotencyKey, request Digest, allocations []Allocation) {
	if !k.Given || len(allocations) == 0 {
		return
	}
	g := &s.meta.IdempotencyKeys
	g.CurrentHasKeys = true
	if g.RotateAt == 0 {
		s.scheduleRotation(keyLifetime)
	}
	s.storeIdempotencyRecord(getIdempotencyRecordKey(g.Current, s.tenants.findTenant(c.Tenant).ID, k), k, &idempotencyRecord{fingerprint: request, expiry: s.newExpiry(keyLifetime), allocations: allocations})
}

func getReferenceKey(id SequenceID, scope, reference string) key {
	return getItemReferenceKey(id, getScopeID(scope), computeDigest(reference))
}

func getItemReferenceKey(id SequenceID, scope scopeID, reference Digest) key {
	return tableReference.getSequencePrefix(id).appendDigest(computeDigest(string(scope), string(reference[:])))
}

// replayReference stores the numbers that a reference already has in allocation.
func (s *idempotencyStore) replayReference(k key, item *ReserveItem, allocation *Allocation) (bool, *CommandError) {
	m, found := s.load[idempotencyRecord](k)
	if !found {
		return false, nil
	}
	*allocation = m.allocations[0]
	sameRequest := m.fingerprint == s.computeFingerprint(*item)
	if !sameRequest && (!m.matchesAnySingle || item.Count != 1 || item.Number != "") {
		return false, newError(errorcode.KeyReused, catalog.ReferenceReused(item.Reference)).withField("reference")
	}
	if s.spans.findVoidedValue(allocation) != None {
		return false, newError(errorcode.Conflict, catalog.ReferenceVoided(item.Reference)).withField("reference")
	}
	if allocation.Erased {
		vars, err := s.eraser.rebindVars(allocation, item.Vars)
		if m.matchesAnySingle || err != nil {
			return false, newError(errorcode.Conflict, catalog.ReferenceErased(item.Reference)).withField("reference")
		}
		allocation.Vars, allocation.Erased = vars, false // the request is the same, so these were its variables
	}
	return true, nil
}

// listVoidedValues returns Result.VoidedValues.
func (s *spanStore) listVoidedValues(allocations []Allocation) (values []int64) {
	if !s.meta.reportsVoids() {
		return nil
	}
	for index := range allocations {
		if value := s.findVoidedValue(&allocations[index]); value != None {
			if values == nil {
				values = slices.Repeat([]int64{None}, len(allocations))
			}
			values[index] = value
		}
	}
	return values
}

// findVoidedValue returns the first voided value of an allocation, or None.
func (s *spanStore) findVoidedValue(allocation *Allocation) int64 {
	prefix := tableGap.getSequencePrefix(allocation.Sequence) + key(allocation.Counter)
	for k, data := range s.scanRange(prefix.appendInt64(allocation.First), prefix.appendInt64(allocation.Last).getSuccessor(), false) {
		gap := parseSpan(k, data)
		if gap.cause == CauseVoided && s.sequences.getRevision(allocation.Sequence, allocation.Revision).containsValue(allocation, gap.first) {
			return gap.first
		}
	}
	return None
}
