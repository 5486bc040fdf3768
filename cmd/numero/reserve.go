package main

import (
	"cmp"
	"context"
	"crypto/rand"
	"encoding/json/v2"
	"errors"
	"fmt"
	"io"

	"example.com/numero/client"
	"example.com/numero/cmd/numero/internal/terminal"
	"example.com/numero/cmd/numero/internal/usertext"
	"example.com/numero/httpapi/wire"
)

// scopeFlag is the scope of a call on one number or counter.
type scopeFlag struct {
	Scope string `help:"The company, plant or product, for a scoped sequence."`
}

// counterFlags pick a counter and what its numbers print.
type counterFlags struct {
	scopeFlag
	Var  map[string]string `mapsep:"none" placeholder:"NAME=TEXT" help:"A variable of the format. May be repeated."`
	Date string            `placeholder:"2024-03-15" help:"The document's date, or an RFC 3339 instant; by default now."`
}

type reserveFlags struct {
	Count *int `short:"n" placeholder:"1" help:"How many numbers, up to 10000."`
	counterFlags
}

func (f reserveFlags) buildRequest() wire.Draw {
	return wire.Draw{Count: f.Count, Scope: f.Scope, Vars: f.Var, Date: f.Date}
}

// keyFlag makes a command safe to run again.
type keyFlag struct {
	IdempotencyKey string `placeholder:"KEY" help:"The same key gets the same answer for 24 hours."`
}

// withKey makes the call with a key, and tells the key if the outcome stays unknown.
func (flag keyFlag) withKey[Result any](call func(client.IdempotencyKey) (Result, error)) (Result, error) {
	key := cmp.Or(flag.IdempotencyKey, rand.Text())
	result, err := call(client.IdempotencyKey(key))
	if errors.Is(err, client.ErrOutcomeUnknown) {
		err = fmt.Errorf("%w; run it again with --idempotency-key %s", err, key)
	}
	return result, err
}

type reserveCmd struct {
	Keys []string `arg:"" name:"key" optional:"" help:"The sequence. With several, all are reserved from or none."`
	reserveFlags
	Reference string `placeholder:"ID" help:"The document's own id. It gets the same numbers for good."`
	Items     string `placeholder:"FILE" predictor:"file" help:"Draws and confirms that differ, as the JSON body of POST /v1/reserve; - is standard input."`
	keyFlag
	attribution
	connection
}

func (*reserveCmd) Help() string {
	return formatHelp("It prints bare numbers, one a line.",
		"numero reserve orders", "numero reserve invoices --scope acme --reference order-17",
		"numero reserve serials --count 100 --var sku=A7", "numero reserve orders deliveries")
}

func (c *reserveCmd) Run(ctx context.Context, term *terminal.Terminal, api *client.Client) error {
	body := c.buildRequest()
	body.Reference, body.Attribution = c.Reference, c.toWire()
	switch {
	case (len(c.Keys) == 0) == (c.Items == ""):
		return usagef(`name a sequence, as in "numero reserve orders", or else give --items`)
	case c.Items != "" && (c.Count != nil || len(c.Var) > 0 || c.Scope+c.Date+c.Reference != ""):
		return usagef("with --items, the count, scope, variables, date and reference belong in the file")
	case len(c.Keys) != 1:
		return c.reserveAll(ctx, term, api, body)
	}
	reservation, err := c.withKey(func(key client.IdempotencyKey) (client.Reservation, error) {
		return api.Draw(ctx, c.Keys[0], body, key)
	})
	if err != nil {
		return err
	}
	if c.JSON {
		return term.JSON(reservation)
	}
	if reservation.Replayed {
		term.Hintf("An earlier call got this already:")
	}
	return term.Lines(reservation.Numbers)
}

func (c *reserveCmd) reserveAll(ctx context.Context, term *terminal.Terminal, api *client.Client, body wire.Draw) (err error) {
	var request wire.ItemsRequest
	if c.Items != "" {
		request, err = readInput(term, c.Items, readItems)
		if err != nil {
			return err
		}
	}
	for _, key := range c.Keys {
		request.Items = append(request.Items, wire.Item{Sequence: key, Draw: body})
	}
	request.Attribution = cmp.Or(request.Attribution, c.toWire())
	items, err := c.withKey(func(key client.IdempotencyKey) ([]wire.Reservation, error) {
		return api.ReserveAll(ctx, request, key)
	})
	if err != nil {
		return err
	}
	if c.JSON {
		return term.JSON(wire.ItemsResponse{Items: items})
	}
	var numbers []string
	for _, item := range items {
		numbers = append(numbers, item.Numbers...)
	}
	return term.Lines(numbers)
}

func readItems(in io.Reader) (request wire.ItemsRequest, err error) {
	text, err := usertext.Read(in, "", wire.MaxBodyBytes)
	if err != nil {
		return request, err
	}
	err = json.Unmarshal(text, &request, json.RejectUnknownMembers(true), json.MatchCaseInsensitiveNames(true))
	if mismatch, ok := errors.AsType[*json.SemanticError](err); ok && errors.Is(err, json.ErrUnknownName) {
		err = fmt.Errorf("unknown field %q", mismatch.JSONPointer.LastToken())
	}
	if err != nil {
		err = fmt.Errorf(`%w; write it like {"items": [{"sequence": "orders", "count": 2}]}`, err)
	}
	return request, err
}

type previewCmd struct {
	Key string `arg:"" optional:"" help:"The sequence. Without it, --format is tried as a new one."`
	reserveFlags
	definitionFlags
	connection
}

func (*previewCmd) Help() string {
	return formatHelp("Nothing is consumed or saved. With flags of a definition, it shows what the sequence would give after that edit.",
		"numero preview orders --count 3", "numero preview --format 'INV-{fy}-{seq:4}' --fiscal-start-month 4")
}

func (c *previewCmd) Run(ctx context.Context, term *terminal.Terminal, api *client.Client) error {
	preview, err := c.preview(ctx, api)
	if err != nil {
		return err
	}
	if c.JSON {
		return term.JSON(preview)
	}
	if err := term.Lines(preview.Numbers); err != nil {
		return err
	}
	for _, warning := range preview.Warnings {
		term.Notef("warning: %s", warning.Detail)
	}
	if next := preview.NextPeriod; next != nil {
		term.Hintf("It resets %s; %s begins with %s.", preview.ResolvedReset, next.Starts, next.Number)
	}
	return nil
}

func (c *previewCmd) preview(ctx context.Context, api *client.Client) (wire.Preview, error) {
	request := wire.PreviewRequest{Sequence: c.Key, Draw: c.buildRequest()}
	switch {
	case c.Key == "" && c.Format == nil:
		return wire.Preview{}, usagef("name a sequence, or give --format")
	case !c.hasEdits():
		return api.Preview(ctx, c.Key, request.Draw)
	case c.Key != "":
		sequence, err := api.Sequence(ctx, c.Key)
		if err != nil {
			return wire.Preview{}, err
		}
		request.Definition = sequence.Definition
	}
	request.Definition = c.applyEdits(request.Definition)
	return api.PreviewDefinition(ctx, request)
}
