package main

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"strconv"

	"example.com/numero/client"
	"example.com/numero/cmd/numero/internal/migrate"
	"example.com/numero/cmd/numero/internal/numberfile"
	"example.com/numero/cmd/numero/internal/terminal"
	"example.com/numero/httpapi/wire"
)

// shownLines is how much of each long list is printed without --dry-run or --json.
const shownLines = 20

// numberFile holds the flags of the commands that read a file of numbers.
type numberFile struct {
	Sequence    string            `placeholder:"KEY" help:"The sequence of rows that name none."`
	Scope       string            `help:"The scope of rows that name none."`
	Column      map[string]string `mapsep:"none" placeholder:"FIELD=HEADING" help:"Read a field from a column with another heading, or with FIELD= from none."`
	Encoding    string            `placeholder:"utf-8" help:"The file's encoding, such as windows-1251 or gbk."`
	Sheet       string            `placeholder:"NAME" help:"The sheet to read, if the workbook has several."`
	ExactScopes bool              `help:"Accept scopes that differ only in case, spacing or invisible characters, as different scopes."`
}

func (f numberFile) read(term *terminal.Terminal, path string, options numberfile.Options) (*numberfile.File, error) {
	options.Sequence, options.Scope, options.Columns = f.Sequence, f.Scope, f.Column
	options.Encoding, options.Sheet, options.ExactScopes = f.Encoding, f.Sheet, f.ExactScopes
	return readInput(term, path, func(in io.Reader) (*numberfile.File, error) { return numberfile.Read(in, options) })
}

type importCmd struct {
	File string `arg:"" optional:"" predictor:"file" help:"CSV or .xlsx with a header, or bare numbers, one a line; - is standard input."`
	numberFile
	DateOrder     string `enum:",dmy,mdy,ymd" default:"" placeholder:"dmy" help:"How to read dates such as 01/02/2024: dmy, mdy or ymd."`
	Counts        bool   `help:"Read each last as a count of issued numbers, such as a raw Redis counter, and apply start and step to it."`
	KeepUnmatched bool   `help:"Record the numbers that do not match the format as foreign numbers, which explain finds."`
	DryRun        bool   `help:"Show what would change, and every duplicate, gap and unmatched number."`
	redisFlags
	consent
	attribution
	connection
}

func (*importCmd) Help() string {
	return formatHelp("The file has a column number or last, and any of sequence, scope, date, reference and the per variables. "+
		"It is checked whole, so a bad one changes nothing. An import can be run again.",
		"numero counter import invoices.csv --dry-run", "numero counter import export.csv --sequence invoices --column 'number=Invoice No'",
		"numero counter import --from-redis redis://127.0.0.1:6379 --match 'parcels:*' --fence")
}

// importReport is the result of an import.
type importReport struct {
	*migrate.Plan
	DryRun bool `json:"dry_run"`
	migrate.Tally
}

func (c *importCmd) Run(ctx context.Context, term *terminal.Terminal, api *client.Client) error {
	if c.FromRedis != "" {
		return c.importFromRedis(ctx, term, api)
	}
	file, err := c.read(term, c.File, numberfile.Options{DateOrder: c.DateOrder, HasCounts: c.Counts})
	if err != nil {
		return err
	}
	file.KeepsUnmatched = c.KeepUnmatched
	plan, err := checkImport(ctx, term, api, file)
	if err != nil {
		return err
	}
	return c.applyPlan(ctx, term, api, plan)
}

func checkImport(ctx context.Context, term *terminal.Terminal, api *client.Client, file *numberfile.File) (plan *migrate.Plan, err error) {
	err = term.Progress("Checking", len(file.Rows), func(done func(int)) (err error) {
		plan, err = migrate.Check(ctx, api, file, done)
		return err
	})
	return plan, err
}

// applyPlan imports plan unless it has problems or this is a dry run, and prints the report.
func (c *importCmd) applyPlan(ctx context.Context, term *terminal.Terminal, api *client.Client, plan *migrate.Plan) (err error) {
	report := importReport{Plan: plan, DryRun: c.DryRun}
	if len(report.Problems) > 0 {
		err = fmt.Errorf("%s cannot be imported, so nothing was changed", formatPlural(len(report.Problems), "line"))
		if report.HasUnmatchedRows() && !c.KeepUnmatched {
			err = fmt.Errorf("%w; to record the numbers that do not match the format, pass --keep-unmatched", err)
		}
		return cmp.Or(c.print(term, report), err)
	}
	if !c.DryRun {
		err = term.Progress("Importing", report.Pending(), func(done func(int)) (err error) {
			report.Tally, err = report.Import(ctx, api, c.toWire(), done)
			return err
		})
		if err != nil {
			return fmt.Errorf("%w; %d of %d rows are in, and the same command goes on from there", err, report.Imported+report.Known, report.Pending())
		}
	}
	return c.print(term, report)
}

func (c *importCmd) print(term *terminal.Terminal, report importReport) error {
	if c.JSON {
		return term.JSON(report)
	}
	printWarnings(term, report.Warnings)
	limit := shownLines
	if c.DryRun {
		limit = report.Rows
	}
	if len(report.Problems) > 0 && !c.DryRun {
		return printRemarks(term.Aside(), "problem", report.Problems, limit)
	}
	err := cmp.Or(
		printMoves(term, report.Counters, limit),
		printRemarks(term, "gap", report.Gaps, limit),
		printRemarks(term, "duplicate", report.Duplicates, limit),
		printRemarks(term.Aside(), "warning", report.IgnoredReferences, limit),
		printRemarks(term, "foreign number", report.Foreign, limit),
		printRemarks(term.Aside(), "problem", report.Problems, limit),
	)
	if err != nil || len(report.Problems) > 0 {
		return err
	}
	found := formatPlural(len(report.Duplicates), "duplicate") + ", " + formatPlural(len(report.Gaps), "gap")
	if len(report.Foreign) > 0 {
		found += ", " + formatPlural(len(report.Foreign), "foreign number")
	}
	if c.DryRun {
		return term.Printf("Would import %s into %s; %s.", formatPlural(report.Pending(), "row"), formatPlural(len(report.Counters), "counter"), found)
	}
	return term.Printf("Imported %s into %s; %d on record already, %s.", formatPlural(report.Imported, "row"), formatPlural(len(report.Counters), "counter"), report.Known, found)
}

func printMoves(term *terminal.Terminal, moves []migrate.CounterMove, limit int) error {
	if len(moves) == 0 {
		return nil
	}
	err := printList(term, false, iterateItems(moves[:min(len(moves), limit)]), "SEQUENCE SCOPE? PER? PERIOD? ROWS FROM TO", func(m migrate.CounterMove) []string {
		return []string{m.Sequence, m.Scope, formatVariables(m.Per), m.Period, strconv.Itoa(m.Rows), formatOptionalValue(m.Previous), cmp.Or(formatOptionalValue(m.Last), "claims")}
	})
	return cmp.Or(err, printRest(term, "counter", len(moves)-limit))
}

func printRemarks(term *terminal.Terminal, kind string, remarks []numberfile.Remark, limit int) error {
	lines := make([]string, min(len(remarks), limit))
	for i := range lines {
		lines[i] = fmt.Sprintf("line %d: %s: %s", remarks[i].Line, kind, remarks[i].Detail)
	}
	return cmp.Or(term.Lines(lines), printRest(term, kind, len(remarks)-limit))
}

func printRest(term *terminal.Terminal, kind string, rest int) error {
	if rest <= 0 {
		return nil
	}
	return term.Printf("... and %s; --json lists all", formatPlural(rest, "more "+kind))
}

func printWarnings(term *terminal.Terminal, warnings []string) {
	for _, warning := range warnings {
		term.Notef("warning: %s", warning)
	}
}

func printServerWarnings(term *terminal.Terminal, warnings []wire.Warning) {
	for _, warning := range warnings {
		term.Notef("warning: %s", warning.Detail)
	}
}
