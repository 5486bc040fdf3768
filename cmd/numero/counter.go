package main

import (
	"context"

	"example.com/numero/client"
	"example.com/numero/cmd/numero/internal/terminal"
	"example.com/numero/httpapi/wire"
)

type counterCommands struct {
	List    counterListCmd `cmd:"" help:"Show where a sequence's counters stand."`
	Advance advanceCmd     `cmd:"" help:"Continue after a value or a number."`
	Import  importCmd      `cmd:"" help:"Take over the numbers of another system."`
}

func (*counterCommands) Help() string {
	return formatHelp("No command moves a counter back.", "numero counter list orders", "numero counter advance orders --last 4999")
}

// scopedList holds what the commands that list one scope or all share.
type scopedList struct {
	sequenceArg
	Scope string `help:"Only this scope."`
	connection
}

type counterListCmd struct {
	scopedList
	searchFlags
	dateFlags
}

func (*counterListCmd) Help() string {
	return formatHelp("Each scope, period and set of per variables has a counter.", "numero counter list invoices --scope acme")
}

func (c *counterListCmd) Run(ctx context.Context, term *terminal.Terminal, api *client.Client) error {
	return printList(term, c.JSON, api.Counters(ctx, c.Key, c.Scope, append(c.buildListOptions(), c.buildListOption())...), "SCOPE? PER? PERIOD? LAST ISSUED MAX-USED?", func(n wire.Counter) []string {
		return []string{unlessErased(n.Scope, n.Erased), formatVariables(n.Per), n.Period, formatOptionalValue(n.Last), n.Issued.String(), formatPercent(n.MaxUsed)}
	})
}

type advanceCmd struct {
	sequenceArg
	Last   *wire.Value `placeholder:"N" help:"The last value that was used."`
	Number string      `help:"Or the last number, as it was printed."`
	counterFlags
	DryRun bool `help:"Show the move, and change nothing."`
	attribution
	connection
}

func (*advanceCmd) Help() string {
	return formatHelp("A counter only moves forward, so a lower value changes nothing and the command is safe to repeat.",
		"numero counter advance bills --last 4999", "numero counter advance invoices --scope acme --number INV-2024-00412")
}

func (c *advanceCmd) Run(ctx context.Context, term *terminal.Terminal, api *client.Client) error {
	if (c.Last == nil) == (c.Number == "") {
		return usagef("give either --last or --number")
	}
	move, err := api.Advance(ctx, c.Key, wire.AdvanceRequest{
		Last: c.Last, Number: c.Number, Scope: c.Scope, Vars: c.Var, Date: c.Date, DryRun: c.DryRun, Attribution: c.toWire(),
	})
	if err != nil {
		return err
	}
	counter, verb, from := c.Key, "Moved", ""
	if move.Period != "" {
		counter += " (" + move.Period + ")"
	}
	if !move.Changed {
		return printResult(term, c.JSON, move, "Unchanged: %s is at %d already.", counter, move.Last)
	}
	if c.DryRun {
		verb = "Would move"
	}
	if move.Previous != nil {
		from = " from " + move.Previous.String()
	}
	return printResult(term, c.JSON, move, "%s %s%s to %d.", verb, counter, from, move.Last)
}
