package service

import (
	"context"

	"example.com/numero/api"
	"example.com/numero/fsm"
	"example.com/numero/internal/catalog"
	"example.com/numero/internal/errorcode"
)

// Tenants lists, creates and deletes tenants. A tenant is also created by its first sequence or token.
type Tenants struct{ executor *executor }

// TenantQuery selects a page of tenants.
type TenantQuery struct {
	// Text holds words that the name must all contain, in any letter case.
	Text string
	PageRequest
}

// CreateTenantRequest is a TenantRequest with an optional idempotency key.
type CreateTenantRequest struct {
	api.TenantRequest
	IdempotencyKey string
}

func convertTenant(tenant fsm.Tenant) api.Tenant {
	return api.Tenant{Name: tenant.Name, CreatedAt: convertTime(tenant.CreatedAt), Sequences: tenant.Sequences}
}

func (p Principal) canAccessTenant(name string) bool {
	return p.token.Tenant == "" || p.token.Tenant == name
}

// List returns the tenants that the principal can access, by name.
func (t *Tenants) List(ctx context.Context, principal Principal, query TenantQuery) (api.Page[api.Tenant], error) {
	return t.executor.run(ctx, principal, PermissionAdmin, func(e *execution) (api.Page[api.Tenant], error) {
		words, err := parseSearchText(query.Text)
		if err != nil {
			return api.Page[api.Tenant]{}, err
		}
		return readPage(e, query.PageRequest, func(view *fsm.View, page pageRange) ([]api.Tenant, pageCursor, error) {
			tenants, next, err := view.ListTenants(page.item, page.size, func(name string) bool {
				return principal.canAccessTenant(name) && words.Matches(name)
			})
			return convertSlice(tenants, convertTenant), pageCursor{item: next}, err
		})
	})
}

// Get returns not_found for a tenant that was deleted or has not been created.
func (t *Tenants) Get(ctx context.Context, principal Principal, name string) (api.Tenant, error) {
	return t.executor.run(ctx, principal, PermissionRead, func(e *execution) (api.Tenant, error) {
		switch {
		case !IsValidName(name):
			return api.Tenant{}, newInvalidNameError("name", name)
		case !principal.canAccessTenant(name):
			return api.Tenant{}, newForbiddenError(catalog.TokenBoundToTenant(principal.token.Tenant))
		}
		return e.read(func(view *fsm.View) (api.Tenant, error) {
			tenant, err := view.FindTenant(name)
			if tenant == nil {
				return api.Tenant{}, findFirstError(err, NewError(errorcode.NotFound, "name", catalog.NoSuchTenant(name)))
			}
			return convertTenant(*tenant), nil
		})
	})
}

// Create returns conflict if the name is taken or retired. api.DefaultTenant is always taken.
func (t *Tenants) Create(ctx context.Context, principal Principal, request CreateTenantRequest) (Creation[api.Tenant], error) {
	return t.executor.run(ctx, principal, PermissionOperate, func(e *execution) (creation Creation[api.Tenant], err error) {
		idempotencyKey, err := parseIdempotencyKey(idempotencyKeyHeader, request.IdempotencyKey)
		switch {
		case err != nil:
			return creation, err
		case !IsValidName(request.Name):
			return creation, newInvalidNameError("name", request.Name)
		case request.Name == api.DefaultTenant:
			return creation, NewError(errorcode.Conflict, "name", catalog.TenantExists(request.Name))
		}
		e.principal.tenant = request.Name
		operation := &fsm.CreateTenant{Key: idempotencyKey}
		result, err := e.submit(api.Attribution{}, operation)
		if err != nil {
			return creation, err
		}
		tenant, err := fsm.DecodeOutput(operation, result)
		tenant.Name = request.Name
		return Creation[api.Tenant]{Resource: convertTenant(tenant), Replayed: result.Replayed}, err
	})
}

// Delete purges a tenant with its sequences, ledger and tokens, and retires its
// name. It rejects api.DefaultTenant.
func (t *Tenants) Delete(ctx context.Context, principal Principal, name string) error {
	_, err := t.executor.run(ctx, principal, PermissionAdmin, func(e *execution) (fsm.Result, error) {
		switch {
		case !IsValidName(name):
			return fsm.Result{}, newInvalidNameError("name", name)
		case !principal.coversToken(&fsm.Token{Tenant: name}):
			return fsm.Result{}, newForbiddenError(catalog.TenantDeletionForbidden())
		case name == api.DefaultTenant:
			return fsm.Result{}, NewError(errorcode.Conflict, "name", catalog.DefaultTenantPermanent())
		}
		e.principal.tenant = name
		return e.submit(api.Attribution{}, &fsm.DeleteTenant{})
	})
	return err
}
