package main

import (
	"cmp"
	"context"
	"iter"
	"strconv"

	"example.com/numero/client"
	"example.com/numero/cmd/numero/internal/terminal"
	"example.com/numero/httpapi/wire"
)

// timeWindow picks records by when they were made.
type timeWindow struct {
	From string `placeholder:"TIME" help:"Issued since this date in the sequence's zone, or RFC 3339 instant."`
	To   string `placeholder:"TIME" help:"Issued through this date or instant."`
}

// Some filters have their own environment variables, so that one that is set for reserves does not hide records.
type ledgerCmd struct {
	Key string `arg:"" optional:"" help:"The sequence. With --follow or --after, omit it for all sequences."`
	timeWindow
	dateFlags
	Scope       string `help:"Only this scope."`
	Source      string `env:"NUMERO_LEDGER_SOURCE" help:"Only this calling system."`
	Caller      string `help:"Only the token with this name."`
	Actor       string `env:"NUMERO_LEDGER_ACTOR" help:"Only this end user."`
	Reference   string `env:"NUMERO_LEDGER_REFERENCE" help:"Only this document."`
	Kind        string `help:"Only issued, held, confirmed, expired, voided, claimed, imported, skipped, closed, reopened, scope or erased."`
	NewestFirst bool   `help:"Reverse the order."`
	Expand      bool   `help:"Give each number of a batch a record."`
	Limit       int    `placeholder:"N" help:"Stop after so many records."`
	CSV         bool   `help:"Print CSV, with every field."`
	Follow      bool   `short:"f" help:"Print the tenant's records in commit order, and wait for more. --json prints one a line."`
	After       string `env:"NUMERO_LEDGER_AFTER" placeholder:"ID" help:"Print the tenant's records after this id or cursor; \"end\" skips all so far."`
	connection
}

func (*ledgerCmd) Help() string {
	return formatHelp("Records come oldest first, with times in UTC. --from and --to select by the time of the record. "+
		"--period, --date-from and --date-to select by the date of the document, so a number comes with its later events.",
		"numero ledger orders --newest-first --limit 20", "numero ledger invoices --period 2024 --expand --csv > 2024.csv", "numero ledger --follow --json")
}

func (c *ledgerCmd) Run(ctx context.Context, term *terminal.Terminal, api *client.Client) error {
	filter := client.LedgerFilter{
		From: c.From, To: c.To, Dates: client.Dates(c.dateFlags), Scope: c.Scope, Source: c.Source, Caller: c.Caller, Actor: c.Actor,
		Reference: c.Reference, Kind: c.Kind, NewestFirst: c.NewestFirst, Expand: c.Expand,
	}
	isFeed := c.Follow || c.After != ""
	switch {
	case c.Limit < 0:
		return usagef("--limit must not be negative")
	case isFeed && (c.CSV || filter != client.LedgerFilter{Expand: c.Expand}):
		return usagef("--follow and --after go with no filter but the sequence, and not with --csv or --newest-first")
	case isFeed:
		return c.printFeed(ctx, term, api)
	case c.Key == "":
		return usagef("name a sequence, or read all of them with --follow")
	case c.CSV && (c.JSON || c.Limit > 0):
		return usagef("--csv goes with neither --json nor --limit")
	case c.CSV:
		return api.LedgerCSV(ctx, c.Key, filter, term.Out)
	case c.JSON:
		return term.EncodedJSONArray(limitRecords(c.Limit, api.LedgerJSON(ctx, c.Key, filter)))
	default:
		return printList(term, false, limitRecords(c.Limit, api.Ledger(ctx, c.Key, filter)), recordHeadings, recordRow)
	}
}

// limitRecords yields the first limit records, or all if limit is 0.
func limitRecords[Record any](limit int, records iter.Seq2[Record, error]) iter.Seq2[Record, error] {
	return func(yield func(Record, error) bool) {
		count := 0
		for record, err := range records {
			if count++; !yield(record, err) || count == limit {
				return
			}
		}
	}
}

const recordHeadings = "TIME KIND NUMBER COUNT SCOPE? REFERENCE? CALLER SOURCE? ACTOR? NOTE?"

func recordRow(r wire.Record) []string {
	number := cmp.Or(formatSpan(r.Number, r.LastNumber), formatSpan(formatOptionalValue(r.First), formatOptionalValue(r.Last)))
	note := unlessErased(cmp.Or(r.Reason, r.Holder), r.Erased)
	return []string{formatInstant(r.Time), r.Kind, number, strconv.FormatInt(r.Count, 10), r.Scope, r.Reference, r.Caller, r.Source, r.Actor, note}
}

type gapsCmd struct {
	scopedList
	dateFlags
	CSV bool `help:"Print CSV."`
}

func (*gapsCmd) Help() string {
	return formatHelp("The causes are held, expired, voided, advance, import, start, reset and restore.", "numero gaps invoices --scope acme")
}

func (c *gapsCmd) Run(ctx context.Context, term *terminal.Terminal, api *client.Client) error {
	if c.CSV && c.JSON {
		return usagef("--csv does not go with --json")
	}
	if c.CSV {
		return api.GapsCSV(ctx, c.Key, c.Scope, term.Out, c.buildListOption())
	}
	return printList(term, c.JSON, api.Gaps(ctx, c.Key, c.Scope, c.buildListOption()), "SCOPE? PER? PERIOD? VALUES CAUSE NUMBER? TIME CALLER? REASON?", func(g wire.Gap) []string {
		return []string{g.Scope, formatVariables(g.Per), g.Period, formatSpan(g.First.String(), g.Last.String()), g.Cause, g.Number, formatInstant(g.Time), g.Caller, g.Reason}
	})
}

type explainCmd struct {
	Key    string `arg:"" name:"key-or-number" help:"The sequence; or the number alone, to look in every sequence."`
	Number string `arg:"" optional:"" help:"The whole number, as it is printed."`
	Near   bool   `help:"With a number alone: ignore letter case, spaces, punctuation and invisible characters."`
	scopeFlag
	periodDateFlag
	connection
}

func (*explainCmd) Help() string {
	return formatHelp("A number is issued, held, expired, voided, claimed, imported, skipped or unissued; or unknown, where no record is kept.",
		"numero explain ORD-20240315-000001", "numero explain invoices INV-2024-00412 --scope acme")
}

func (c *explainCmd) Run(ctx context.Context, term *terminal.Terminal, api *client.Client) error {
	if c.Number != "" && c.Near {
		return usagef("--near searches every sequence, so give the number alone")
	}
	if c.Number != "" {
		explanation, err := api.Explain(ctx, c.Key, c.Number, c.Scope, client.OnDate(c.Date))
		if err != nil {
			return err
		}
		if c.JSON {
			return term.JSON(explanation)
		}
		return printExplanation(term, explanation)
	}
	find := api.Find
	if c.Near {
		find = api.FindNear
	}
	found, err := client.Collect(find(ctx, c.Key, c.Scope, client.OnDate(c.Date)))
	switch {
	case err != nil:
		return err
	case len(found) == 0:
		return wire.NewProblem(wire.CodeNotFound, "no sequence prints "+strconv.Quote(c.Key))
	case c.JSON:
		return term.JSON(found)
	}
	for _, explanation := range found {
		if err := printExplanation(term, explanation); err != nil {
			return err
		}
	}
	return nil
}

func printExplanation(term *terminal.Terminal, e wire.Explanation) error {
	where := e.Sequence
	if e.Scope != "" {
		where += ", scope " + e.Scope
	}
	if err := term.Printf("%s in %s: %s (%s)", e.Number, where, e.Status, e.Detail); err != nil || len(e.Records) == 0 {
		return err
	}
	return printList(term, false, iterateItems(e.Records), recordHeadings, recordRow)
}
