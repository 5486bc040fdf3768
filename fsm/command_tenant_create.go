package fsm

import (
	"example.com/numero/internal/catalog"
	"example.com/numero/internal/errorcode"
)

// CreateTenant creates the command's tenant, and fails if its name is taken or
// retired. A repeat with the Key that created the tenant is replayed.
type CreateTenant struct {
	Key IdempotencyKey `cbor:"1,keyasint"`
}

func (*CreateTenant) newResult() Tenant { return Tenant{} }

func (*CreateTenant) opcode() opcode { return opCreateTenant }

// describeAction sets no Action, because applyAudited records every new tenant.
func (*CreateTenant) describeAction(_ *state, c *Command) AuditRecord {
	return AuditRecord{Tenant: c.Tenant}
}

func (op *CreateTenant) apply(s *state, c *Command) Result {
	existing := s.tenants.findTenant(c.Tenant)
	if existing != nil && !existing.Deleted {
		if existing.CreationKey == nil || *existing.CreationKey != op.Key {
			return newErrorResult(newError(errorcode.Conflict, catalog.TenantExists(c.Tenant)).withField("name"))
		}
		result := newOutputResult(op, *existing)
		result.Replayed = true
		return result
	}
	tenant, failure := s.tenants.ensureTenant(c.Tenant)
	if failure != nil {
		return newErrorResult(failure.withField("name"))
	}
	if op.Key.Given {
		tenant.CreationKey = new(op.Key)
		s.tenants.saveTenant(c.Tenant, tenant)
	}
	return newOutputResult(op, tenant)
}
