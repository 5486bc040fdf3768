package main

import (
	"context"

	"example.com/numero/client"
	"example.com/numero/cmd/numero/internal/terminal"
	"example.com/numero/httpapi/wire"
)

// numberArgs name one number.
type numberArgs struct {
	sequenceArg
	Number string `arg:"" help:"The whole number, as it is printed."`
	scopeFlag
	periodDateFlag
}

// periodDateFlag selects the period of a number that is read back.
type periodDateFlag struct {
	Date string `placeholder:"2024-03-15" help:"The number's date, if it does not print its period; by default today."`
}

type claimCmd struct {
	numberArgs
	keyFlag
	attribution
	connection
}

func (*claimCmd) Help() string {
	return formatHelp("The number must fit the format and lie ahead of its counter, which steps over it when it gets there.", "numero claim bills B-005")
}

func (c *claimCmd) Run(ctx context.Context, term *terminal.Terminal, api *client.Client) error {
	marked, err := c.withKey(func(key client.IdempotencyKey) (wire.Marked, error) {
		return api.Claim(ctx, c.Key, wire.ClaimRequest{Number: c.Number, Scope: c.Scope, Date: c.Date, Attribution: c.toWire()}, key)
	})
	if err != nil {
		return err
	}
	printServerWarnings(term, marked.Warnings)
	return printResult(term, c.JSON, marked, "Claimed %s.", marked.Number)
}

type voidCmd struct {
	numberArgs
	Reason string `help:"Why, for the ledger."`
	attribution
	connection
}

func (*voidCmd) Help() string {
	return formatHelp("The number is never issued again, and shows among the gaps.", "numero void bills B-002 --reason 'order cancelled'")
}

func (c *voidCmd) Run(ctx context.Context, term *terminal.Terminal, api *client.Client) error {
	marked, err := api.Void(ctx, c.Key, wire.VoidRequest{Number: c.Number, Scope: c.Scope, Date: c.Date, Reason: c.Reason, Attribution: c.toWire()})
	if err != nil {
		return err
	}
	if !marked.Changed {
		return printResult(term, c.JSON, marked, "Unchanged: %s is voided already.", marked.Number)
	}
	return printResult(term, c.JSON, marked, "Voided %s.", marked.Number)
}

type closeCmd struct {
	sequenceArg
	Through   string `required:"" placeholder:"2024-12-31" help:"The last date that is closed."`
	Scope     string `help:"Only this scope."`
	Reopen    bool   `xor:"later" help:"Open the closed dates after --through again."`
	KeepLater bool   `xor:"later" help:"Leave the scopes that are closed through a later date as they are."`
	attribution
	connection
}

func (*closeCmd) Help() string {
	return formatHelp("No number with a closed date is issued, voided, claimed or imported, and its holds expire. Reopening is recorded in the ledger.",
		"numero close invoices --through 2024-12-31", "numero close invoices --through 2024-11-30 --reopen")
}

func (c *closeCmd) Run(ctx context.Context, term *terminal.Terminal, api *client.Client) error {
	closed, err := api.ClosePeriods(ctx, c.Key, wire.CloseRequest{Through: c.Through, Scope: c.Scope, Reopen: c.Reopen, KeepLater: c.KeepLater, Attribution: c.toWire()})
	if err != nil {
		return err
	}
	if closed.Reopen {
		return printResult(term, c.JSON, closed, "Reopened %s after %s.", c.Key, closed.Through)
	}
	return printResult(term, c.JSON, closed, "Closed %s through %s.", c.Key, closed.Through)
}
