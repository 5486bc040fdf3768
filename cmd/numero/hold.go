package main

import (
	"context"

	"example.com/numero/client"
	"example.com/numero/cmd/numero/internal/terminal"
	"example.com/numero/httpapi/wire"
)

type holdCmd struct {
	sequenceArg
	Holder string        `required:"" placeholder:"ID" help:"The form or session that keeps the number."`
	TTL    wire.Duration `placeholder:"30m" help:"How long it is kept."`
	counterFlags
	attribution
	connection
}

func (*holdCmd) Help() string {
	return formatHelp("While the hold is live, the same holder gets the same number. If it expires, the number is a recorded gap.",
		"numero hold orders --holder form-81 --ttl 10m")
}

func (c *holdCmd) Run(ctx context.Context, term *terminal.Terminal, api *client.Client) error {
	hold, err := api.Hold(ctx, c.Key, wire.HoldRequest{Holder: c.Holder, TTL: c.TTL, Scope: c.Scope, Vars: c.Var, Date: c.Date, Attribution: c.toWire()})
	if err != nil {
		return err
	}
	term.Hintf("Held until %s:", formatInstant(hold.ExpiresAt))
	return printResult(term, c.JSON, hold, "%s", hold.Number)
}

type confirmCmd struct {
	numberArgs
	Holder    string `required:"" placeholder:"ID" help:"The holder of the number."`
	Reference string `placeholder:"ID" help:"The document's own id."`
	keyFlag
	attribution
	connection
}

func (*confirmCmd) Help() string {
	return formatHelp("It succeeds once.", "numero confirm orders ORD-20240315-000007 --holder form-81")
}

func (c *confirmCmd) Run(ctx context.Context, term *terminal.Terminal, api *client.Client) error {
	request := wire.ConfirmRequest{Holder: c.Holder, Number: c.Number, Scope: c.Scope, Reference: c.Reference, Attribution: c.toWire()}
	reservation, err := c.withKey(func(key client.IdempotencyKey) (client.Reservation, error) {
		return api.Confirm(ctx, c.Key, request, key)
	})
	if err != nil {
		return err
	}
	if c.JSON {
		return term.JSON(reservation)
	}
	return term.Lines(reservation.Numbers)
}
