package httpapi

import (
	"net/http"

	"example.com/numero/api"
	"example.com/numero/service"
)

func listRanges(c *requestContext) error {
	query := service.CounterQuery{Scope: c.query.Get("scope"), PageRequest: c.query.getPage()}
	return c.response.sendResult(c.service.Ranges.List(c.ctx, c.principal, c.pathValue, query))
}

func addRange(c *requestContext) error {
	request, err := decodeBody[api.RangeRequest](c)
	if err != nil {
		return err
	}
	result, err := c.service.Ranges.Add(c.ctx, c.principal, c.pathValue, request)
	if err != nil {
		return err
	}
	status := http.StatusOK
	if result.Created {
		status = http.StatusCreated
	}
	return c.response.sendJSON(status, result.Range)
}
