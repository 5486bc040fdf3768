package fsm

import (
	"example.com/numero/internal/catalog"
	"example.com/numero/internal/errorcode"
)

// Claim excludes a manually entered number from allocation, and returns its Allocation.
type Claim struct {
	Sequence string
	Revision uint32 // the revision that Position was parsed with
	Position Position
	Number   string
	Key      IdempotencyKey
}

func (*Claim) opcode() opcode { return opClaim }

func (op *Claim) pack(p *packer) {
	p.Text(&op.Sequence)
	p.Integer(&op.Revision)
	op.Position.pack(p)
	p.Text(&op.Number)
	op.Key.pack(p)
}

func (op *Claim) apply(s *state, c *Command) Result {
	pos := &op.Position
	request := computeDigest("claim", op.Sequence, pos.Scope, op.Number)
	if result, found := s.idempotency.findIdempotencyRecord(c, op.Key, request); found {
		return result
	}
	seq, failure := s.sequences.getSequenceAtRevision(c.Tenant, op.Sequence, op.Revision)
	if failure == nil {
		failure = seq.Current.checkNumber(pos)
	}
	if failure == nil && s.meta.Seal != nil {
		failure = s.meta.Seal.newSealedError() // the lost cluster may have issued it
	}
	if failure != nil {
		return newErrorResult(failure)
	}
	// The number may not determine its date, so it counts as closed only when every date that formats to
	// it is closed.
	counter := s.counters.openCounterAt(seq, pos)
	if failure := s.counters.checkWritable(&counter, pos.Value); failure != nil {
		return newErrorResult(failure)
	}
	if failure := s.scopes.checkScopeOpen(seq, counter.id.getScopeID(), pos.Scope, pos.getLatestDay(counter.period)); failure != nil {
		return newErrorResult(failure)
	}
	if failure := s.lookalikes.checkCounter(&counter, false, nil); failure != nil {
		return newErrorResult(failure)
	}
	switch {
	case pos.Value < seq.Current.Spec.Start:
		return newErrorResult(newError(errorcode.Conflict, catalog.ClaimBelowStart(op.Number)).withField("number"))
	case pos.Value <= counter.Last:
		return newErrorResult(newError(errorcode.Conflict, catalog.ClaimAlreadyPassed(op.Number)).withField("number"))
	case s.claims.isClaimed(seq.ID, counter.id, pos.Value):
		return newErrorResult(newError(errorcode.Conflict, catalog.AlreadyClaimed(op.Number)).withField("number"))
	}
	allocations := []Allocation{seq.Current.newAllocation(seq.ID, pos, counter.id)}
	counter.extendDates(pos.At.Day(), pos.At.Day())
	s.claims.addClaim(&counter, pos.Value, KindClaimed)
	s.counters.saveCounter(&counter, c.Attribution)
	s.ledger.appendRecord(seq, &Record{Kind: KindClaimed, Allocation: allocations[0], Attribution: c.Attribution})
	s.idempotency.saveIdempotencyRecord(c, op.Key, request, allocations)
	return Result{Allocations: allocations}
}
