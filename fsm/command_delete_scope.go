package fsm

import (
	"fmt"

	"example.com/numero/internal/catalog"
	"example.com/numero/internal/errorcode"
)

// DeleteScope replaces a scope by a tombstone, and starts the job that purges its
// counters, ledger records, references, holds and ranges. It names the scope by its
// tag, so that the command does not store the text again.
type DeleteScope struct {
	Sequence string `cbor:"1,keyasint"`
	Scope    []byte `cbor:"2,keyasint"`
}

// NewDeleteScope returns the operation that deletes a scope.
func NewDeleteScope(sequence, scope string) *DeleteScope {
	return &DeleteScope{Sequence: sequence, Scope: []byte(getScopeID(scope))}
}

// DeleteScopeResult names the job that purges, for View.GetJob.
type DeleteScopeResult struct {
	Job int64 `cbor:"1,keyasint,omitempty"`
}

func (*DeleteScope) newResult() DeleteScopeResult { return DeleteScopeResult{} }

func (*DeleteScope) opcode() opcode { return opDeleteScope }

func (op *DeleteScope) describeAction(_ *state, c *Command) AuditRecord {
	return AuditRecord{Action: "scope.delete", Tenant: c.Tenant, Target: op.Sequence}
}

// apply also accepts a deleted sequence, whose ledger remains, and a deleted scope, so that a retry waits for a purge.
func (op *DeleteScope) apply(s *state, c *Command) Result {
	seq, id := s.sequences.findSequence(c.Tenant, op.Sequence), scopeID(op.Scope)
	if seq == nil {
		return newErrorResult(newSequenceNotFoundError(c.Tenant, op.Sequence))
	}
	scope := s.scopes.findScope(seq.ID, id)
	if scope == nil {
		return newErrorResult(newError(errorcode.NotFound, catalog.ScopeToDeleteNotFound(op.Sequence)).withField("scope"))
	}
	match := erasure{
		Sequence: seq.ID, Scope: op.Scope, IsComplete: true, KeyGeneration: s.meta.IdempotencyKeys.Current, KeepsOtherRefusals: s.isBoundToScopes(c),
	}
	number, failure := s.jobs.startJob(&Job{PurgeScope: &match, Queue: seq.ID.getTenantID(), Attribution: c.Attribution})
	if failure != nil {
		return newErrorResult(failure)
	}
	s.remove(getClosedScopeKey(seq.ID, id, scope.closed.Before))
	seq.HasDeletedScopes = true
	s.scopes.updateScope(seq, id, Scope{Disabled: true, isDeleted: true})
	return newOutputResult(op, DeleteScopeResult{Job: number})
}

// checkNotDeleted rejects any write to a scope that has a tombstone. Its counters
// are gone, so it would issue its numbers again.
func (s *scopeStore) checkNotDeleted(seq *Sequence, id scopeID) *CommandError {
	if !seq.HasDeletedScopes {
		return nil
	}
	if scope := s.findScope(seq.ID, id); scope != nil && scope.isDeleted {
		return newError(errorcode.Conflict, catalog.ScopeDeleted(seq.Current.Key)).withField("scope")
	}
	return nil
}

// stepPurgeScope removes holds and counters before it purges the ledger, because
// other jobs append records for those.
func (s *eraser) stepPurgeScope(j *Job) bool {
	match := j.PurgeScope
	seq, scope := s.sequences.findSequenceByID(match.Sequence), scopeID(match.Scope)
	if seq == nil {
		return true
	}
	removeKey := func(k key, _ []byte) int {
		s.remove(k)
		return 1
	}
	phases := []phase{
		{tableHold.getSequencePrefix(seq.ID), func(k key, _ []byte) int {
			if h := s.holds.findHold(k); h.allocation.Counter.getScopeID() == scope {
				s.holds.removeHold(h)
			}
			return 1
		}},
		{tableCounter.getSequencePrefix(seq.ID) + key(scope), func(k key, _ []byte) int {
			s.counters.cache.remove(k)
			j.Counters++
			return 1
		}},
		{tableRange.getSequencePrefix(seq.ID) + key(scope), func(k key, _ []byte) int {
			s.ranges.cache.remove(k)
			return 1
		}},
		{tableLedger.getSequencePrefix(seq.ID), func(k key, data []byte) int { return s.purgePage(j, k, data) }},
		{tableReference.getSequencePrefix(seq.ID), func(k key, data []byte) int {
			if parse[idempotencyRecord](data).allocations[0].Counter.getScopeID() == scope {
				s.remove(k)
			}
			return 1
		}},
		s.newRefusalRemovalPhase(match),
	}
	for _, t := range []table{tableClaim, tableIndex, tableGap, tableForeignNumber} {
		phases = append(phases, phase{t.getSequencePrefix(seq.ID) + key(scope), removeKey})
	}
	if !j.runPhases(s.state, append(phases, s.listIdempotencyPhases(match)...)...) {
		return false
	}
	s.ledger.appendEvent(seq, KindErased, emptyTag, fmt.Sprintf("scope deleted: records=%d counters=%d", j.Records, j.Counters), j.Attribution)
	s.requestPurge()
	return true
}

// purgePage replaces the records of a scope by placeholders that keep their leaf hashes.
func (s *eraser) purgePage(j *Job, k key, data []byte) int {
	var rewritten packer
	work, purgedBefore := 0, j.Records
	for r := range iteratePageRecords(k, data) {
		work++
		if r.Allocation.Counter.getScopeID() == scopeID(j.PurgeScope.Scope) {
			work += s.leaves.purgeRecord(r) * recordsPerUnit
			j.Records++
		}
		r.pack(&rewritten)
	}
	if j.Records > purgedBefore {
		s.put(k, rewritten.Output)
	}
	return work / recordsPerUnit
}
