package fsm

import "example.com/numero/internal/errorcode"

// A sequence keeps its last minRefusals rejected reserves permanently, and more of
// them, up to maxRefusals, for refusalLifetime.
const (
	minRefusals     = 100
	maxRefusals     = 10_000
	refusalLifetime = 30 * dayMillis
)

// RejectedReserve is a reserve item that a sequence rejected.
type RejectedReserve struct {
	Time        int64        `cbor:"1,keyasint"`
	Error       CommandError `cbor:"2,keyasint"`
	Scope       string       `cbor:"3,keyasint,omitempty"`
	Attribution Attribution  `cbor:"4,keyasint"`
	Reference   string       `cbor:"5,keyasint,omitempty"`
}

// getRefusalKey returns the key of the refusal that has serial others before it.
// Format 1 reuses minRefusals keys.
func (u *usage) getRefusalKey(seq SequenceID, serial int64) key {
	if !u.hasRefusalSerials {
		serial %= minRefusals
	}
	return tableRefusal.getSequencePrefix(seq).appendInt64(serial)
}

func (u *usage) getOldestRefusal() int64 {
	if !u.hasRefusalSerials {
		return max(u.refusals-minRefusals, 0)
	}
	return u.oldestRefusal
}

func (u *usage) isRefusalKept(serial int64, refusal *RejectedReserve, now int64) bool {
	newerCount := u.refusals - serial - 1
	return newerCount < minRefusals || newerCount < maxRefusals && now-refusal.Time < refusalLifetime
}

func (s *usageStore) recordRejection(c *Command, item *ReserveItem, failure *CommandError) {
	seq := s.sequences.findSequence(c.Tenant, item.Sequence)
	if seq == nil || failure.Code == errorcode.Stale || failure.Code == errorcode.Sealed {
		return
	}
	if !seq.Current.Scoped && s.isBoundToScopes(c) { // the token has no access to the sequence
		return
	}
	u := s.updateUsage(seq.ID)
	refusal := RejectedReserve{Time: s.now, Error: *s.convertErrorForStorage(failure), Scope: item.Scope, Attribution: item.getAttribution(c)}
	if s.meta.keepsRefusalsByTime() {
		refusal.Reference = item.Reference
		s.migrateRefusals(seq.ID, u)
	}
	s.save(u.getRefusalKey(seq.ID, u.refusals), &refusal)
	u.refusals++
	if u.hasRefusalSerials {
		s.trimRefusals(seq.ID, u)
	}
}

// migrateRefusals moves the refusals of format 1 to the keys of their serials.
func (s *usageStore) migrateRefusals(seq SequenceID, u *usage) {
	if u.hasRefusalSerials {
		return
	}
	format1 := *u
	u.hasRefusalSerials, u.oldestRefusal = true, format1.getOldestRefusal()
	for serial := u.oldestRefusal; serial < u.refusals; serial++ {
		if refusal, found := s.load[RejectedReserve](format1.getRefusalKey(seq, serial)); found {
			s.remove(format1.getRefusalKey(seq, serial))
			s.save(u.getRefusalKey(seq, serial), &refusal)
		}
	}
}

// trimRefusals deletes a few of the oldest refusals, if they are no longer kept.
func (s *usageStore) trimRefusals(seq SequenceID, u *usage) {
	const maxDeletions = 16
	for range min(maxDeletions, u.refusals-u.oldestRefusal-minRefusals) {
		k := u.getRefusalKey(seq, u.oldestRefusal)
		if refusal, found := s.load[RejectedReserve](k); found && u.isRefusalKept(u.oldestRefusal, &refusal, s.now) {
			return
		}
		s.remove(k)
		u.oldestRefusal++
	}
}

// ListRefusals lists the rejected reserves that a sequence keeps at a time, newest first.
func (v *View) ListRefusals(seq *Sequence, now int64, after Cursor, limit int) (refusals []RejectedReserve, next Cursor, err error) {
	defer recoverStorageError(&err)
	u := v.state.usages.getUsage(seq.ID)
	end := u.refusals
	if len(after) == 8 {
		end = min(end, max(key(after).parseLastInt64(), 0))
	}
	for serial := end - 1; serial >= u.getOldestRefusal(); serial-- {
		refusal, found := v.state.load[RejectedReserve](u.getRefusalKey(seq.ID, serial))
		if !found || !u.isRefusalKept(serial, &refusal, now) || !v.selection.includesScope(getScopeID(refusal.Scope)) {
			continue
		}
		if len(refusals) >= max(limit, 1) {
			return refusals, Cursor(key("").appendInt64(serial + 1)), nil
		}
		refusals = append(refusals, refusal)
	}
	return refusals, "", nil
}
