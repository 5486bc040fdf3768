package fsm

import (
	"example.com/numero/internal/catalog"
	"example.com/numero/internal/errorcode"
	"example.com/numero/rule"
)

// SetScope registers a scope, and enables or disables it.
type SetScope struct {
	Sequence string `cbor:"1,keyasint"`
	Scope    string `cbor:"2,keyasint"`
	Disabled bool   `cbor:"3,keyasint,omitempty"`
	// Distinct allows a scope that looks like an existing one.
	Distinct bool `cbor:"4,keyasint,omitempty"`
	// FoldedScope is set by encoding the command.
	FoldedScope []byte `cbor:"5,keyasint,omitempty"`
}

// SetScopeResult describes the scope after the command.
type SetScopeResult struct {
	// FirstOpenDay is the first date that is not closed.
	FirstOpenDay rule.Day `cbor:"4,keyasint,omitempty"`
}

func (*SetScope) newResult() SetScopeResult { return SetScopeResult{} }

func (*SetScope) opcode() opcode { return opSetScope }

func (op *SetScope) withFoldedScope() Operation {
	folded := *op
	folded.FoldedScope = []byte(foldText(op.Scope, nil).getScopeID())
	return &folded
}

func (op *SetScope) apply(s *state, c *Command) Result {
	seq, failure := s.sequences.getScopedSequence(c.Tenant, op.Sequence, op.Scope)
	if failure != nil {
		return newErrorResult(failure)
	}
	if op.Scope == "" {
		return newErrorResult(newError(errorcode.InvalidRequest, catalog.SequenceWithoutScopes(op.Sequence)).withField("scope"))
	}
	id := getScopeID(op.Scope)
	if !op.Distinct {
		if failure := s.lookalikes.checkScope(seq, op.Scope, id, scopeID(op.FoldedScope), nil); failure != nil {
			return newErrorResult(failure)
		}
	}
	s.lookalikes.indexScope(seq.ID, id, scopeID(op.FoldedScope))
	known := s.scopes.findScope(seq.ID, id) != nil
	sc := s.scopes.registerScope(seq.ID, id, op.Scope)
	if !known || sc.Disabled != op.Disabled {
		sc.Disabled = op.Disabled
		s.scopes.updateScope(seq, id, sc)
		reason := "enabled"
		if op.Disabled {
			reason = "disabled"
		}
		s.ledger.appendEvent(seq, KindScope, id, reason, c.Attribution)
	}
	return newOutputResult(op, SetScopeResult{FirstOpenDay: seq.GetFirstOpenDay(&sc)})
}
