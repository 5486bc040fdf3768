package httpapi

import (
	"cmp"
	"io"
	"strconv"
	"time"

	"example.com/numero/api"
	"example.com/numero/internal/csvformula"
	"example.com/numero/service"
)

func listReport(c *requestContext) error {
	isCSV, formatErr := isCSVRequested(c)
	query, queryErr := c.query.getCounterQuery()
	err := cmp.Or(formatErr, queryErr)
	if err != nil {
		return err
	}
	listPage := func(page service.PageRequest) (api.Page[api.ReportItem], error) {
		query.PageRequest = page
		return c.service.Ledger.ListReport(c.ctx, c.principal, c.pathValue, query)
	}
	if !isCSV {
		return c.response.sendResult(listPage(query.PageRequest))
	}
	return sendCSV(c, "report", service.ReportColumns, iteratePages(listPage), func(cells []string, item *api.ReportItem) []string {
		cells = service.AppendReportCells(cells, item)
		for column, cell := range cells {
			cells[column] = csvformula.Escape(cell)
		}
		return cells
	})
}

func readFeed(c *requestContext) error {
	expand, err := c.query.getBool("expand", false)
	if err != nil {
		return err
	}
	return c.response.sendResult(c.service.Ledger.ReadFeed(c.ctx, c.principal, service.FeedQuery{
		After: c.query.Get("after"), Wait: parseWait(c.query.Get("wait")), Sequence: c.query.Get("sequence"),
		Expand: expand, PageSize: c.query.getPage().PageSize,
	}))
}

// parseWait reads a duration or a number of seconds. It converts other text to -1,
// which the service rejects like any other wait out of range.
func parseWait(text string) time.Duration {
	if _, err := strconv.ParseFloat(text, 64); err == nil {
		text += "s"
	}
	wait, err := time.ParseDuration(cmp.Or(text, "0"))
	if err != nil {
		return -1
	}
	return wait
}

func listAuditLog(c *requestContext) error {
	descending, err := c.query.isDescending()
	if err != nil {
		return err
	}
	query := service.AuditLogQuery{Action: c.query.Get("action"), Descending: descending, PageRequest: c.query.getPage()}
	return c.response.sendResult(c.service.Audit.ListActions(c.ctx, c.principal, query))
}

func getAuditKey(c *requestContext) error {
	return c.response.sendResult(c.service.Audit.GetPublicKey(c.ctx, c.principal))
}

func listCheckpoints(c *requestContext) error {
	descending, err := c.query.isDescending()
	if err != nil {
		return err
	}
	query := service.CheckpointQuery{Period: c.query.Get("period"), Descending: descending, PageRequest: c.query.getPage()}
	return c.response.sendResult(c.service.Audit.ListCheckpoints(c.ctx, c.principal, c.pathValue, query))
}

func downloadAuditExport(c *requestContext) error {
	period := c.query.Get("period")
	return c.response.sendFile("application/zip", service.GetExportFileName(c.pathValue, period), func(file io.Writer) error {
		return c.service.Audit.WriteExport(c.ctx, c.principal, c.pathValue, period, file)
	})
}
