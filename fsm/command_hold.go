package fsm

import (
	"example.com/numero/internal/catalog"
	"example.com/numero/internal/errorcode"
)

// Hold reserves one number for Item.Holder, or renews the hold that the holder has
// on the same counter and variables. It returns one Allocation.
type Hold struct {
	Item ReserveItem
	TTL  int64 // milliseconds
	// MaxLiveHolds bounds the live holds that the command's token took with such a bound. 0 is no bound.
	MaxLiveHolds int64
}

// HoldResult says when the hold ends.
type HoldResult struct {
	// ExpiresAt is in Unix milliseconds.
	ExpiresAt int64 `cbor:"2,keyasint,omitempty"`
}

func (*Hold) newResult() HoldResult { return HoldResult{} }

func (*Hold) opcode() opcode { return opHold }

func (op *Hold) pack(p *packer) {
	op.Item.pack(p)
	p.Integer(&op.TTL)
	if !p.isFormat1Command {
		p.Integer(&op.MaxLiveHolds)
	}
}

func (op *Hold) apply(s *state, c *Command) Result {
	h, failure := op.allocateHold(s, c)
	if failure != nil {
		s.usages.recordRejection(c, &op.Item, failure.HideExistingScope())
		return newErrorResult(failure)
	}
	if renewed := s.newExpiry(op.TTL); renewed.deadline > h.expiry.deadline {
		h.expiry = renewed
		if s.meta.hasReplicatedClock() {
			h.lifetime = op.TTL
		}
	}
	h.expiry.deadline = max(h.expiry.deadline, 1)
	s.holds.saveHold(h)
	return newOutputResult(op, HoldResult{ExpiresAt: h.expiry.getWallDeadline()}, h.allocation)
}

func (op *Hold) allocateHold(s *state, c *Command) (*hold, *CommandError) {
	d := &op.Item
	seq, failure := s.sequences.getScopedSequence(c.Tenant, d.Sequence, d.Scope)
	if failure != nil {
		return nil, failure
	}
	if s.meta.Seal != nil {
		return nil, s.meta.Seal.newSealedError()
	}
	var p reservePlan
	if failure := s.planner.resolveCounter(seq, d, &p); failure != nil {
		return nil, failure
	}
	parts := []string{string(p.counter.id), d.Holder}
	for _, v := range p.allocation.Vars {
		parts = append(parts, v.Name, v.Text)
	}
	h := &hold{allocation: p.allocation, holder: computeDigest(d.Holder), renewalKey: computeDigest(parts...)}
	var old *hold
	if k, found := s.load[[]byte](h.getHolderKey()); found {
		old = s.holds.findHold(key(k))
	}
	if old != nil && s.holds.isLive(old) {
		s.remove(old.getExpiryKey())
		return old, nil
	}
	if op.MaxLiveHolds > 0 && c.Token != 0 {
		h.token = c.Token
		if s.holds.countLiveHolds(h) >= op.MaxLiveHolds {
			return nil, newError(errorcode.RateLimited, catalog.HoldQuotaFull(op.MaxLiveHolds))
		}
	}
	if failure := s.lookalikes.checkCounter(&p.counter, false, nil); failure != nil {
		return nil, failure
	}
	if failure := s.planner.planValues(1, &p); failure != nil {
		return nil, s.counters.passConsecutiveClaims(&p.counter, failure, c.Attribution)
	}
	h.allocation = p.allocation
	h.key = getHoldKey(seq.ID, p.counter.id.getScopeID(), seq.Current.FormatNumber(&h.allocation, h.allocation.First))
	if old != nil {
		s.holds.expireHold(old)
	}
	if previous := s.holds.findHold(h.key); previous != nil { // only with allow_repeats
		s.holds.expireHold(previous)
	}
	s.counters.saveCounter(&p.counter, c.Attribution)
	s.usages.countIssued(&p.counter, 1)
	s.holds.addToLiveCount(h, 1)
	s.spans.markGap(seq, CauseHeld, &Record{Kind: KindHeld, Allocation: h.allocation, Holder: d.Holder, Attribution: c.Attribution})
	return h, nil
}

func (s *reservePlanner) planConfirm(seq *Sequence, item *ReserveItem, earlier pendingChanges, p *reservePlan) *CommandError {
	scope := getScopeID(item.Scope)
	h := s.holds.findHold(getHoldKey(seq.ID, scope, item.Number))
	if h == nil || h.holder != computeDigest(item.Holder) || !s.holds.isLive(h) || earlier.markTaken(h.key) {
		return newError(errorcode.Conflict, catalog.NoLiveHold(item.Holder, item.Number)).withField("number")
	}
	p.hold, p.allocation = h, h.allocation
	return s.scopes.checkScopeOpen(seq, scope, item.Scope, h.allocation.At.Day())
}
