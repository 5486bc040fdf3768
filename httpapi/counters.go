package httpapi

import "example.com/numero/api"

func listCounters(c *requestContext) error {
	query, err := c.query.getCounterSearch()
	if err != nil {
		return err
	}
	return c.response.sendResult(c.service.Counters.List(c.ctx, c.principal, c.pathValue, query))
}

func advanceCounter(c *requestContext) error {
	request, err := decodeBody[api.AdvanceRequest](c)
	if err != nil {
		return err
	}
	dryRun, err := c.query.getBool("dry_run", false)
	if err != nil {
		return err
	}
	request.DryRun = request.DryRun || dryRun
	return c.response.sendResult(c.service.Counters.Advance(c.ctx, c.principal, c.pathValue, request))
}

func importRows(c *requestContext) error { return handleSequenceRequest(c, c.service.Imports.Import) }
