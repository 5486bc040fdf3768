package httpapi

import (
	"example.com/numero/api"
	"example.com/numero/service"
)

func listTenants(c *requestContext) error {
	query := service.TenantQuery{Text: c.query.Get("q"), PageRequest: c.query.getPage()}
	return c.response.sendResult(c.service.Tenants.List(c.ctx, c.principal, query))
}

func getTenant(c *requestContext) error {
	return c.response.sendResult(c.service.Tenants.Get(c.ctx, c.principal, c.pathValue))
}

func createTenant(c *requestContext) error {
	body, idempotencyKey, err := decodeIdempotentRequest[api.TenantRequest](c)
	if err != nil {
		return err
	}
	creation, err := c.service.Tenants.Create(c.ctx, c.principal, service.CreateTenantRequest{TenantRequest: body, IdempotencyKey: idempotencyKey})
	return sendCreation(c, creation, err)
}

func deleteTenant(c *requestContext) error {
	return c.response.sendNoContent(c.service.Tenants.Delete(c.ctx, c.principal, c.pathValue))
}
