package fsm

import (
	"example.com/numero/internal/catalog"
	"example.com/numero/internal/errorcode"
)

// Tenant is an isolated set of sequences and tokens.
type Tenant struct {
	ID        uint32 `cbor:"1,keyasint"`
	CreatedAt int64  `cbor:"2,keyasint"`
	Deleted   bool   `cbor:"3,keyasint,omitempty"`
	Sequences int    `cbor:"4,keyasint,omitempty"`
	Made      uint32 `cbor:"5,keyasint,omitempty"` // count of sequences ever created
	// CreationKey is the idempotency key of the CreateTenant that made the tenant.
	CreationKey *IdempotencyKey `cbor:"6,keyasint,omitempty"`

	Name string `cbor:"-"`
}

// tenantStore holds the tenants by name.
type tenantStore struct {
	*state
	cache cache[Tenant]
}

func (s *tenantStore) findTenant(name string) *Tenant {
	if e := s.cache.get(tableTenant.getPrefix() + key(name)); e != nil {
		return &e.value
	}
	return nil
}

func (s *tenantStore) saveTenant(name string, t Tenant) {
	s.cache.set(tableTenant.getPrefix()+key(name), t)
}

// ensureTenant returns a copy of the tenant, and creates it if it does not exist.
func (s *tenantStore) ensureTenant(name string) (Tenant, *CommandError) {
	t := s.findTenant(name)
	if t == nil {
		s.meta.TenantCount++
		t = &Tenant{ID: s.meta.TenantCount, CreatedAt: s.now}
		s.saveTenant(name, *t)
	}
	if t.Deleted {
		return *t, newError(errorcode.Conflict, catalog.TenantNameRetired(name))
	}
	return *t, nil
}
