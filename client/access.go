package client

import (
	"context"
	"iter"
	"net/http"

	"example.com/numero/api"
	"example.com/numero/httpapi/wire"
)

// CreateToken makes a token. Its secret is in this response, and for 24 hours in
// that of a repeat with the same key.
func (c *Client) CreateToken(ctx context.Context, token wire.TokenRequest, key ...IdempotencyKey) (wire.Token, error) {
	// The response may wait for the archive, which takes longer than a keyed request's first timeout.
	return c.sendAndDecode[wire.Token](ctx, post(token, "/v1/tokens").withKey(key...).withKind(ordinary))
}

// Tokens lists the tokens that are no wider than the client's own.
func (c *Client) Tokens(ctx context.Context, options ...ListOption) iter.Seq2[wire.Token, error] {
	return c.iteratePages[wire.Token](ctx, get("/v1/tokens").withListOptions(options))
}

// RevokeToken ends a token on every node.
func (c *Client) RevokeToken(ctx context.Context, id string) error {
	return c.sendDelete(ctx, newRequest(http.MethodDelete, "/v1/tokens/{}", id))
}

// WhoAmI describes the client's own token.
func (c *Client) WhoAmI(ctx context.Context) (wire.Token, error) {
	return c.sendAndDecode[wire.Token](ctx, get("/v1/whoami"))
}

// Tenants lists the tenants by name. Of the options it takes only Search.
func (c *Client) Tenants(ctx context.Context, options ...ListOption) iter.Seq2[wire.Tenant, error] {
	return c.iteratePages[wire.Tenant](ctx, get("/v1/tenants").withListOptions(options))
}

// Tenant reads a tenant.
func (c *Client) Tenant(ctx context.Context, name string) (api.Tenant, error) {
	return c.sendAndDecode[api.Tenant](ctx, get("/v1/tenants/{}", name))
}

// CreateTenant creates an empty tenant. It fails with ErrConflict if the name is taken or was deleted.
func (c *Client) CreateTenant(ctx context.Context, name string) (api.Tenant, error) {
	return c.sendAndDecode[api.Tenant](ctx, post(api.TenantRequest{Name: name}, "/v1/tenants").withKey().withKind(ordinary))
}

// DeleteTenant purges a tenant. Its name cannot be used again.
func (c *Client) DeleteTenant(ctx context.Context, name string) error {
	return c.sendDelete(ctx, newRequest(http.MethodDelete, "/v1/tenants/{}", name).withKind(long))
}
