package main

import (
	"context"

	"example.com/numero/api"
	"example.com/numero/client"
	"example.com/numero/cmd/numero/internal/terminal"
)

type rangeCommands struct {
	Add  rangeAddCmd  `cmd:"" help:"Grant a range of values to a sequence."`
	List rangeListCmd `cmd:"" help:"List a sequence's ranges."`
}

func (*rangeCommands) Help() string {
	return formatHelp("A sequence that is created with --ranges issues only from its ranges, in the order added.",
		"numero range add invoices --first 1 --last 100", "numero range list invoices")
}

type rangeAddCmd struct {
	sequenceArg
	First        api.Value `required:"" placeholder:"N" help:"The lowest value."`
	Last         api.Value `required:"" placeholder:"N" help:"The highest value."`
	Scope        string    `help:"The scope that it is granted to."`
	Label        string    `placeholder:"TEXT" help:"What {range} prints."`
	ValidFrom    string    `placeholder:"DATE" help:"The first document date that it serves."`
	ValidThrough string    `placeholder:"DATE" help:"The last document date that it serves."`
	attribution
	connection
}

func (*rangeAddCmd) Help() string {
	return formatHelp("A range cannot be changed or removed. Adding the same one again changes nothing.",
		"numero range add invoices --first 1 --last 100 --valid-through 2026-12-31", "numero range add invoices --label B --first 1 --last 5000")
}

func (c *rangeAddCmd) Run(ctx context.Context, term *terminal.Terminal, numero *client.Client) error {
	added, err := numero.AddRange(ctx, c.Key, api.RangeRequest{
		Scope: c.Scope, Label: c.Label, First: &c.First, Last: &c.Last, ValidFrom: c.ValidFrom, ValidThrough: c.ValidThrough, Attribution: c.toWire(),
	})
	if err != nil {
		return err
	}
	for _, warning := range added.Warnings {
		term.Notef("warning: %s", warning.Detail)
	}
	return printResult(term, c.JSON, added, "%s has the range %s to %s, with %s left.", c.Key, added.First, added.Last, added.Remaining)
}

type rangeListCmd struct {
	sequenceArg
	Scope string `help:"Only this scope."`
	connection
}

func (*rangeListCmd) Help() string {
	return formatHelp("STATUS is for a document dated today.", "numero range list invoices")
}

func (c *rangeListCmd) Run(ctx context.Context, term *terminal.Terminal, numero *client.Client) error {
	const columns = "SCOPE? LABEL? FIRST LAST VALID-FROM? VALID-THROUGH? STATUS NEXT REMAINING"
	return printList(term, c.JSON, numero.Ranges(ctx, c.Key, c.Scope), columns, func(r api.Range) []string {
		return []string{r.Scope, r.Label, r.First.String(), r.Last.String(), r.ValidFrom, r.ValidThrough, string(r.Status), formatOptionalValue(r.Next), r.Remaining.String()}
	})
}
