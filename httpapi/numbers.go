package httpapi

import (
	"example.com/numero/api"
	"example.com/numero/service"
)

func claimNumber(c *requestContext) error {
	body, idempotencyKey, err := decodeIdempotentRequest[api.ClaimRequest](c)
	if err != nil {
		return err
	}
	result, err := c.service.Numbers.Claim(c.ctx, c.principal, c.pathValue, service.ClaimRequest{ClaimRequest: body, IdempotencyKey: idempotencyKey})
	setReplayedHeader(c, result.Replayed)
	return c.response.sendResult(result.Marked, err)
}

func voidNumber(c *requestContext) error {
	request, err := decodeBody[api.VoidRequest](c)
	if err != nil {
		return err
	}
	result, err := c.service.Numbers.Void(c.ctx, c.principal, c.pathValue, request)
	setReplayedHeader(c, result.Replayed)
	return c.response.sendResult(result.Marked, err)
}

func getExplainRequest(c *requestContext) service.ExplainRequest {
	return service.ExplainRequest{Number: c.query.Get("number"), Scope: c.query.Get("scope"), Date: c.query.Get("date")}
}

func explainNumber(c *requestContext) error {
	return c.response.sendResult(c.service.Explanations.Explain(c.ctx, c.principal, c.pathValue, getExplainRequest(c)))
}

func findNumber(c *requestContext) error {
	near, err := c.query.getBool("near", false)
	if err != nil {
		return err
	}
	query := service.FindQuery{ExplainRequest: getExplainRequest(c), Near: near, PageRequest: c.query.getPage()}
	return c.response.sendResult(c.service.Explanations.Find(c.ctx, c.principal, query))
}
