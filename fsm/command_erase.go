package fsm

import (
	"slices"

	"example.com/numero/internal/catalog"
	"example.com/numero/internal/errorcode"
	"example.com/numero/rule"
)

// erasure matches caller-supplied text by digest, so that the command that erases a text does not
// store it again.
type erasure struct {
	Sequence  SequenceID `cbor:"1,keyasint,omitempty"`
	Scope     []byte     `cbor:"2,keyasint,omitempty"`
	Vars      []Digest   `cbor:"3,keyasint,omitempty"`
	Reference *Digest    `cbor:"4,keyasint,omitempty"`
	Actor     *Digest    `cbor:"5,keyasint,omitempty"`
	// IsComplete is set if the erasure began in a format that erases every copy.
	IsComplete bool `cbor:"6,keyasint,omitempty"`
	// KeyGeneration is the generation of idempotency keys in which it began.
	KeyGeneration uint32 `cbor:"7,keyasint,omitempty"`
	// KeepsOtherRefusals limits the refusals that it changes to those of Scope. It
	// is set for a token that is bound to scopes.
	KeepsOtherRefusals bool `cbor:"8,keyasint,omitempty"`
}

// Erase starts a job that removes caller-supplied text from the records that match every given field.
// If an actor is given, it removes only the actor.
type Erase struct {
	Sequence string  `cbor:"1,keyasint"`
	Match    erasure `cbor:"2,keyasint"`
}

// NewErase returns the operation that erases what matches the fields that are set.
func NewErase(sequence, scope string, vars []rule.Var, reference, actor string) *Erase {
	op := &Erase{Sequence: sequence}
	if scope != "" {
		op.Match.Scope = []byte(getScopeID(scope))
	}
	for _, v := range vars {
		op.Match.Vars = append(op.Match.Vars, computeDigest(v.Name, v.Key))
	}
	if reference != "" {
		op.Match.Reference = new(computeDigest(reference))
	}
	if actor != "" {
		op.Match.Actor = new(computeDigest(actor))
	}
	return op
}

func (e *erasure) coversCounter(counter CounterID, vars []rule.Var) bool {
	if e.Scope != nil && scopeID(e.Scope) != counter.getScopeID() {
		return false
	}
	for _, expected := range e.Vars {
		if !slices.ContainsFunc(vars, func(v rule.Var) bool { return computeDigest(v.Name, v.Key) == expected }) {
			return false
		}
	}
	return true
}

func (e *erasure) coversRecord(r *Record) bool {
	return e.coversCounter(r.Allocation.Counter, r.Allocation.Vars) &&
		(e.Reference == nil || *e.Reference == computeDigest(r.Reference)) &&
		(e.Actor == nil || *e.Actor == computeDigest(r.Attribution.Actor))
}

// coversRefusal ignores the filters, because a refusal's message may quote any text.
func (e *erasure) coversRefusal(refusal *RejectedReserve) bool {
	return !e.KeepsOtherRefusals || getScopeID(refusal.Scope) == scopeID(e.Scope)
}

// coversWholeCounters reports whether the erasure applies to every record of the counters that it matches.
func (e *erasure) coversWholeCounters() bool { return e.Reference == nil && e.Actor == nil }

// EraseResult names the job that erases, for View.GetJob.
type EraseResult struct {
	Job int64 `cbor:"5,keyasint,omitempty"`
}

func (*Erase) newResult() EraseResult { return EraseResult{} }

// erasesOnlyActor reports whether matching records lose their actor and nothing else.
func (e *erasure) erasesOnlyActor() bool { return e.IsComplete && e.Actor != nil }

// coversActor reports whether the erasure applies to an attribution outside the ledger.
func (e *erasure) coversActor(attribution Attribution) bool {
	return e.Scope == nil && e.Vars == nil && e.Reference == nil && *e.Actor == computeDigest(attribution.Actor)
}

func (*Erase) opcode() opcode { return opErase }

func (op *Erase) apply(s *state, c *Command) Result {
	seq, match := s.sequences.findSequence(c.Tenant, op.Sequence), op.Match
	if seq == nil {
		return newErrorResult(newSequenceNotFoundError(c.Tenant, op.Sequence))
	}
	if match.Scope == nil && match.Vars == nil && match.coversWholeCounters() {
		return newErrorResult(newError(errorcode.InvalidRequest, catalog.EraseWithoutFilter()))
	}
	match.Sequence, match.KeepsOtherRefusals = seq.ID, s.isBoundToScopes(c)
	if match.KeepsOtherRefusals && !seq.Current.Scoped {
		return newErrorResult(newOutsideScopesError())
	}
	if s.meta.erasesEveryCopy() {
		match.IsComplete = true
		match.KeyGeneration = s.meta.IdempotencyKeys.Current
	}
	number, failure := s.jobs.startJob(&Job{Erase: &match, Queue: seq.ID.getTenantID(), Attribution: c.Attribution})
	result := newOutputResult(op, EraseResult{Job: number})
	result.Error = failure
	return result
}
