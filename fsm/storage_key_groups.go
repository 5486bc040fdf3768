package fsm

import (
	"strconv"
	"strings"
)

// The Go client gives the commands that share a request the keys STEM.0, STEM.1 and so on. Consecutive
// keys share a record, which saves a write for each.
const (
	groupSlots = 64
	// maxGroupedBytes bounds a group, which is written whole whenever it gains a key.
	maxGroupedBytes = 256
	maxOpenGroups   = 256
)

// getKeyGroup returns the digest of a key's group and its slot in the group, or false if the key has no group.
func getKeyGroup(text string) (digest Digest, slot uint8, grouped bool) {
	stem, digits, dotted := strings.CutLast(text, ".")
	if !dotted || len(digits) > 1 && digits[0] == '0' { // .07 and .7 are different keys
		return digest, 0, false
	}
	n, err := strconv.ParseUint(digits, 10, 16)
	if err != nil {
		return digest, 0, false
	}
	return computeDigest(stem, strconv.FormatUint(n/groupSlots, 10)), uint8(n % groupSlots), true
}

// keyGroup has an encoded idempotencyRecord in each slot that is in use.
type keyGroup struct{ slots [][]byte }

func (g *keyGroup) pack(p *packer) { p.Blobs(&g.slots) }

// storedSeparately marks the slot of a record that is too large for it. No encoded record is this short.
var storedSeparately = []byte{0}

// closeKeyGroups writes the open groups and evicts them. No group stays open after its entry or during
// another kind of command, which might delete it.
func (s *idempotencyStore) closeKeyGroups() {
	s.keyGroups.write()
	s.keyGroups.trim(0)
}

func (s *idempotencyStore) loadIdempotencyRecord(at key, k IdempotencyKey) (m idempotencyRecord, found bool) {
	if !k.Grouped {
		return s.load[idempotencyRecord](at)
	}
	if len(s.keyGroups.entries) >= maxOpenGroups {
		s.closeKeyGroups()
	}
	e := s.keyGroups.get(at)
	if e == nil || int(k.Slot) >= len(e.value.slots) {
		return m, false
	}
	switch data := e.value.slots[k.Slot]; len(data) {
	case 0:
		return m, false
	case len(storedSeparately):
		return s.load[idempotencyRecord](at.appendUint32(uint32(k.Slot)))
	default:
		return parse[idempotencyRecord](data), true
	}
}

func (s *idempotencyStore) storeIdempotencyRecord(at key, k IdempotencyKey, m *idempotencyRecord) {
	if !k.Grouped {
		s.save(at, m)
		return
	}
	data := encode(make([]byte, 0, 64), m)
	if len(data) > maxGroupedBytes {
		s.put(at.appendUint32(uint32(k.Slot)), data)
		data = storedSeparately
	}
	e := s.keyGroups.get(at)
	if e == nil {
		e = s.keyGroups.keep(at, keyGroup{})
	}
	if missing := int(k.Slot) + 1 - len(e.value.slots); missing > 0 {
		e.value.slots = append(e.value.slots, make([][]byte, missing)...)
	}
	e.value.slots[k.Slot] = data
	s.keyGroups.markDirty(e)
}
