package main

import (
	"cmp"
	"context"
	"fmt"

	"example.com/numero/client"
	"example.com/numero/cmd/numero/internal/migrate"
	"example.com/numero/cmd/numero/internal/numberfile"
	"example.com/numero/cmd/numero/internal/terminal"
)

type reconcileCmd struct {
	File string `arg:"" predictor:"file" help:"CSV or .xlsx with a header, or bare numbers, one a line; - is standard input."`
	numberFile
	timeWindow
	dateFlags
	Void   bool   `help:"Void the unused numbers that the books cover."`
	Reason string `default:"not in the books" help:"Why they are voided, for the ledger."`
	attribution
	connection
}

func (*reconcileCmd) Help() string {
	return formatHelp("The file lists the numbers in the books, as for an import. A number issued before the books' first or after their last may be "+
		"in another export, or in a transaction that is still open. It is listed as outside, and voided only if --period, or a pair of dates or times, covers it. "+
		"A duplicate number, or a reference that differs from the ledger's, gives exit code 1.",
		"numero reconcile books.csv --sequence invoices", "numero reconcile books.csv --period 2024 --void")
}

func (c *reconcileCmd) Run(ctx context.Context, term *terminal.Terminal, api *client.Client) error {
	file, err := c.read(term, c.File, numberfile.Options{SkipDates: true})
	if err != nil {
		return err
	}
	result, err := migrate.Reconcile(ctx, api, file, migrate.Window{From: c.From, To: c.To, Dates: client.Dates(c.dateFlags)})
	if err != nil {
		return err
	}
	voided := 0
	switch {
	case len(result.Problems) > 0:
		err = fmt.Errorf("%s cannot be read and may hold numbers in use, so nothing was voided", formatPlural(len(result.Problems), "line"))
	case len(result.Duplicates)+len(result.Mismatched) > 0:
		// Either may be a mistyped number that is in use.
		err = fmt.Errorf("the books have %s and %s, so nothing was voided",
			formatPlural(len(result.Duplicates), "duplicate"), formatPlural(len(result.Mismatched), "mismatched reference"))
	case c.Void:
		voided, err = result.Void(ctx, api, c.Reason, c.toWire())
	}
	return cmp.Or(c.print(term, result, voided), err)
}

func (c *reconcileCmd) print(term *terminal.Terminal, result *migrate.Reconciliation, voided int) (err error) {
	if c.JSON {
		return term.JSON(result)
	}
	printWarnings(term, result.Warnings)
	if len(result.Unused) > 0 {
		err = printList(term, false, iterateItems(result.Unused), "SEQUENCE SCOPE? NUMBER ISSUED CALLER REFERENCE? STATUS", func(u migrate.Unused) []string {
			status := "unused"
			if u.Voided {
				status = "voided"
			} else if u.Outside {
				status = "outside"
			}
			return []string{u.Sequence, u.Scope, u.Number, formatInstant(u.Time), u.Caller, u.Reference, status}
		})
	}
	return cmp.Or(err,
		printRemarks(term, "unrecorded", result.Unrecorded, result.Rows),
		printRemarks(term, "duplicate", result.Duplicates, result.Rows),
		printRemarks(term, "mismatch", result.Mismatched, result.Rows),
		printRemarks(term.Aside(), "problem", result.Problems, shownLines),
		term.Printf("%s: %d matched, %d unrecorded. Issued and not in the books: %d, of which %d voided now.",
			formatPlural(result.Rows, "row"), result.Matched, len(result.Unrecorded), len(result.Unused), voided),
	)
}
