package httpapi

import (
	"net/url"
	"strings"

	"example.com/numero/api"
	"example.com/numero/internal/catalog"
	"example.com/numero/service"
)

func listScopes(c *requestContext) error {
	query, err := c.query.getCounterSearch()
	if err != nil {
		return err
	}
	return c.response.sendResult(c.service.Scopes.List(c.ctx, c.principal, c.pathValue, query))
}

func setScope(c *requestContext) error { return handleSequenceRequest(c, c.service.Scopes.Set) }

func deleteScope(c *requestContext) error {
	path := string(c.http.URI().PathOriginal())
	scope, err := url.PathUnescape(path[strings.LastIndexByte(path, '/')+1:])
	if err != nil {
		return service.NewInvalidError("scope", catalog.PathInvalid(err.Error()))
	}
	return c.response.sendNoContent(c.service.Scopes.Delete(c.ctx, c.principal, c.pathValue, scope, c.query.mergeAttribution(api.Attribution{})))
}

func closePeriods(c *requestContext) error {
	return handleSequenceRequest(c, c.service.Scopes.ClosePeriods)
}
