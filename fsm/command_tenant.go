package fsm

import (
	"example.com/numero/internal/catalog"
	"example.com/numero/internal/errorcode"
)

// DeleteTenant deletes all data of the command's tenant except its name.
type DeleteTenant struct{}

func (*DeleteTenant) opcode() opcode { return opDeleteTenant }

func (*DeleteTenant) apply(s *state, c *Command) Result {
	t := s.tenants.findTenant(c.Tenant)
	if t == nil || t.Deleted {
		return newErrorResult(newError(errorcode.NotFound, catalog.NoSuchTenant(c.Tenant)))
	}
	for _, table := range tenantTables {
		s.removePrefix(table.getTenantPrefix(t.ID))
	}
	s.idempotency.removeTenantKeys(t.ID)
	s.tokens.removeTokens(c.Tenant, func(*Token) bool { return true })
	s.requestPurge()
	s.tenants.saveTenant(c.Tenant, Tenant{ID: t.ID, CreatedAt: t.CreatedAt, Deleted: true})
	s.sequences.cache.trim(0)
	s.usages.cache.trim(0)
	s.scopes.cache.trim(0)
	s.counters.cache.trim(0)
	return Result{}
}
