package main

import (
	"cmp"
	"context"
	"strconv"

	"example.com/numero/api"
	"example.com/numero/client"
	"example.com/numero/cmd/numero/internal/terminal"
)

// dateFlags select by the dates of documents. They convert to client.Dates.
type dateFlags struct {
	Period   string `placeholder:"NAME" help:"Only documents dated in this period, such as 2026, FY2026, 2026-Q4 or 2026-12."`
	DateFrom string `placeholder:"DATE" help:"Only documents dated on or after this day."`
	DateTo   string `placeholder:"DATE" help:"Only documents dated on or before this day."`
}

func (f dateFlags) buildListOption() client.ListOption { return client.SelectDates(client.Dates(f)) }

type reportCmd struct {
	scopedList
	dateFlags
	CSV bool `help:"Print CSV, with every field."`
}

func (*reportCmd) Help() string {
	return formatHelp("Each counter has a line. A number counts under the status that it has now, even if it was voided after the period's end.",
		"numero report invoices --period 2026", "numero report orders --date-from 2026-10-01 --date-to 2026-12-31 --csv")
}

func (c *reportCmd) Run(ctx context.Context, term *terminal.Terminal, numero *client.Client) error {
	dates := c.buildListOption()
	switch {
	case c.CSV && c.JSON:
		return usagef("--csv does not go with --json")
	case c.CSV:
		return numero.ReportCSV(ctx, c.Key, c.Scope, term.Out, dates)
	}
	const headings = "SCOPE? PER? PERIOD? FIRST LAST ISSUED IMPORTED? CLAIMED? HELD? EXPIRED? VOIDED? SKIPPED? UNKNOWN? CLOSED-THROUGH?"
	return printList(term, c.JSON, numero.Report(ctx, c.Key, c.Scope, dates), headings, formatReportRow)
}

func formatReportRow(item api.ReportItem) []string {
	counts := item.Counts
	row := []string{
		unlessErased(item.Scope, item.Erased), formatVariables(item.Per), item.Period,
		cmp.Or(item.FirstNumber, formatOptionalValue(item.First)), cmp.Or(item.LastNumber, formatOptionalValue(item.Last)), strconv.FormatInt(counts.Issued, 10),
	}
	for _, count := range []int64{counts.Imported, counts.Claimed, counts.Held, counts.Expired, counts.Voided, counts.Skipped, counts.Unknown} {
		cell := ""
		if count != 0 {
			cell = strconv.FormatInt(count, 10)
		}
		row = append(row, cell)
	}
	return append(row, item.ClosedThrough)
}
