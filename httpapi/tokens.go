package httpapi

import (
	"net/http"

	"example.com/numero/api"
	"example.com/numero/service"
)

func getOwnToken(c *requestContext) error {
	return c.response.sendResult(c.service.Tokens.GetOwn(c.ctx, c.principal))
}

func listTokens(c *requestContext) error {
	descending, err := c.query.isDescending()
	if err != nil {
		return err
	}
	query := service.TokenQuery{Search: c.query.getSearch(), Descending: descending, PageRequest: c.query.getPage()}
	return c.response.sendResult(c.service.Tokens.List(c.ctx, c.principal, query))
}

func createToken(c *requestContext) error {
	body, idempotencyKey, err := decodeIdempotentRequest[api.TokenRequest](c)
	if err != nil {
		return err
	}
	creation, err := c.service.Tokens.Create(c.ctx, c.principal, service.CreateTokenRequest{TokenRequest: body, IdempotencyKey: idempotencyKey})
	return sendCreation(c, creation, err)
}

func sendCreation[T any](c *requestContext, creation service.Creation[T], err error) error {
	if err != nil {
		return err
	}
	setReplayedHeader(c, creation.Replayed)
	return c.response.sendJSON(http.StatusCreated, creation.Resource)
}

func revokeToken(c *requestContext) error {
	return c.response.sendNoContent(c.service.Tokens.Revoke(c.ctx, c.principal, c.pathValue))
}
