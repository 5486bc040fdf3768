package httpapi

import (
	"cmp"
	"strings"

	"example.com/numero/api"
	"example.com/numero/service"
)

// isCSVRequested reads the format parameter or, without one, the Accept header.
func isCSVRequested(c *requestContext) (bool, error) {
	format, err := c.query.getChoice("format", "json", "csv")
	return format == "csv" || format == "" && strings.HasPrefix(c.getHeader("Accept"), "text/csv"), err
}

func listLedger(c *requestContext) error {
	isCSV, formatErr := isCSVRequested(c)
	descending, orderErr := c.query.isDescending()
	expand, expandErr := c.query.getBool("expand", isCSV)
	err := cmp.Or(formatErr, orderErr, expandErr)
	if err != nil {
		return err
	}
	filter := service.RecordFilter{
		TimeRange: c.query.getTimeRange(), DateSelection: c.query.getDateSelection(),
		Scope: c.query.Get("scope"), Source: c.query.Get("source"), Caller: c.query.Get("caller"),
		Actor: c.query.Get("actor"), Reference: c.query.Get("reference"), Kind: c.query.Get("kind"), Descending: descending, Expand: expand,
	}
	if isCSV {
		return exportLedger(c, filter)
	}
	query := service.RecordQuery{RecordFilter: filter, PageRequest: c.query.getPage()}
	return c.response.sendRecordPage(c.service.Ledger.ListRecords(c.ctx, c.principal, c.pathValue, query))
}

func listGaps(c *requestContext) error {
	isCSV, formatErr := isCSVRequested(c)
	query, queryErr := c.query.getCounterQuery()
	err := cmp.Or(formatErr, queryErr)
	if err != nil {
		return err
	}
	listPage := func(page service.PageRequest) (api.Page[api.Gap], error) {
		query.PageRequest = page
		return c.service.Ledger.ListGaps(c.ctx, c.principal, c.pathValue, query)
	}
	if isCSV {
		return sendCSV(c, "gaps", gapColumns, iteratePages(listPage), appendGapCells)
	}
	return c.response.sendResult(listPage(query.PageRequest))
}

func listRefusals(c *requestContext) error {
	return c.response.sendResult(c.service.Ledger.ListRefusals(c.ctx, c.principal, c.pathValue, c.query.getPage()))
}

func listActivity(c *requestContext) error {
	query := service.ActivityQuery{TimeRange: c.query.getTimeRange(), PageRequest: c.query.getPage()}
	return c.response.sendResult(c.service.Ledger.ListActivity(c.ctx, c.principal, c.pathValue, query))
}

func eraseRecords(c *requestContext) error { return handleSequenceRequest(c, c.service.Ledger.Erase) }
