package fsm

import (
	"example.com/numero/internal/catalog"
	"example.com/numero/internal/errorcode"
)

// Delete deletes a sequence. Its counters and used rules are retained.
type Delete struct {
	Key   string `cbor:"1,keyasint"`
	Force bool   `cbor:"2,keyasint,omitempty"`
	// Revision must be the current one.
	Revision uint32 `cbor:"3,keyasint"`
}

func (*Delete) opcode() opcode { return opDelete }

func (op *Delete) apply(s *state, c *Command) Result {
	seq, failure := s.sequences.getSequenceAtRevision(c.Tenant, op.Key, op.Revision)
	if failure != nil {
		return newErrorResult(failure)
	}
	if len(seq.Used) > 0 && !op.Force {
		return newErrorResult(newError(errorcode.Conflict, catalog.DeleteUsedSequence(op.Key)))
	}
	s.sequences.addRevision(seq, c, &Revision{Definition: seq.Current.Definition, Key: op.Key, Rule: seq.Current.Rule, Deleted: true, RestartCount: seq.Current.RestartCount})
	tenant := *s.tenants.findTenant(c.Tenant)
	tenant.Sequences--
	s.tenants.saveTenant(c.Tenant, tenant)
	return Result{}
}
