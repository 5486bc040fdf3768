package fsm

// hold is a number that waits for its holder to confirm it.
type hold struct {
	key        key
	allocation Allocation
	holder     Digest
	renewalKey Digest // the suffix of its key in tableHolder
	expiry     expiry
	lifetime   int64   // the TTL that set expiry, in milliseconds
	token      TokenID // the token whose quota it counts against, or 0
}

func (h *hold) pack(p *packer) {
	p.Integer(&h.allocation.Sequence)
	h.allocation.packValues(p)
	p.Fixed(h.holder[:])
	p.Fixed(h.renewalKey[:])
	p.Integer(&h.expiry.deadline)
	if p.HasTail(h.lifetime != 0) {
		p.Integer(&h.expiry.wallOffset)
		p.Integer(&h.lifetime)
		p.Integer(&h.token)
	}
}

func getHoldKey(id SequenceID, scope scopeID, number string) key {
	return tableHold.getSequencePrefix(id).appendDigest(computeDigest(string(scope), number))
}

func (h *hold) getExpiryKey() key {
	return tableExpiry.getPrefix().appendInt64(h.expiry.deadline) + h.key
}

func (h *hold) getHolderKey() key {
	return tableHolder.getSequencePrefix(h.allocation.Sequence).appendDigest(h.renewalKey)
}

// holdStore keeps the live holds, indexed by number, by holder and by expiry.
type holdStore struct {
	*state
}

func (s *holdStore) findHold(k key) *hold {
	h, found := s.load[hold](k)
	if !found {
		return nil
	}
	h.key = k
	return &h
}

func (s *holdStore) isLive(h *hold) bool { return s.getRemainingTime(h.expiry, h.lifetime) > 0 }

func (s *holdStore) saveHold(h *hold) {
	s.save(h.key, h)
	s.save(h.getHolderKey(), new([]byte(h.key)))
	s.put(h.getExpiryKey(), nil)
	s.scheduleExpiry(h.expiry.deadline)
}

func (s *holdStore) scheduleExpiry(deadline int64) {
	if s.meta.NextExpiry == 0 || deadline < s.meta.NextExpiry {
		s.meta.NextExpiry = deadline
	}
}

// postponeExpiry moves a hold that is due only on the replicated clock to the time
// at which the wall clock will agree.
func (s *holdStore) postponeExpiry(h *hold) {
	s.remove(h.getExpiryKey())
	h.expiry = s.newExpiry(s.getRemainingTime(h.expiry, h.lifetime))
	s.saveHold(h)
}

func (h *hold) getCountKey() key {
	return tableHoldCount.getTenantPrefix(h.allocation.Sequence.getTenantID()).appendInt64(int64(h.token))
}

// countLiveHolds returns how many holds count against the quota of h's token.
func (s *holdStore) countLiveHolds(h *hold) int64 {
	count, _ := s.load[int64](h.getCountKey())
	return count
}

func (s *holdStore) addToLiveCount(h *hold, change int64) {
	if h.token == 0 {
		return
	}
	if count := s.countLiveHolds(h) + change; count > 0 {
		s.save(h.getCountKey(), &count)
	} else {
		s.remove(h.getCountKey())
	}
}

func (s *holdStore) removeHold(h *hold) {
	s.addToLiveCount(h, -1)
	s.remove(h.key)
	s.remove(h.getHolderKey())
	s.remove(h.getExpiryKey())
}

// confirmHold removes h, its gap and its index span, so that the confirm's record covers the value.
func (s *holdStore) confirmHold(seq *Sequence, h *hold) {
	s.removeHold(h)
	s.remove((tableGap.getSequencePrefix(seq.ID) + key(h.allocation.Counter)).appendInt64(h.allocation.First))
	s.spans.removeValueFromSpan(tableIndex.getSequencePrefix(seq.ID)+key(h.allocation.Counter), h.allocation.First)
}

func (s *holdStore) expireHold(h *hold) {
	cause, reason := CauseExpired, ""
	if seal := s.meta.Seal; seal != nil && !seal.Complete {
		cause, reason = CauseLostHold, CauseLostHold.String()
	}
	s.removeHold(h)
	s.spans.markGap(s.sequences.findSequenceByID(h.allocation.Sequence), cause, &Record{Kind: KindExpired, Allocation: h.allocation, Reason: reason, Attribution: Attribution{Source: "hold"}})
}

func (s *holdStore) expireHolds() {
	const stampLen = 1 + 8
	// Starting at NextExpiry avoids iterating over the tombstones of removed holds.
	from := tableExpiry.getPrefix().appendInt64(s.meta.NextExpiry)
	s.meta.NextExpiry = 0
	budget := stepBudget
	for k := range s.scanRange(from, tableExpiry.getPrefix().getUpperBound(), false) {
		if at := k[:stampLen].parseLastInt64(); at > s.getClock() || budget == 0 {
			s.scheduleExpiry(at)
			return
		}
		budget--
		switch h := s.findHold(k[stampLen:]); {
		case h == nil:
			s.remove(k) // its tenant was deleted
		case s.isLive(h):
			s.postponeExpiry(h)
		default:
			s.expireHold(h)
		}
	}
}
