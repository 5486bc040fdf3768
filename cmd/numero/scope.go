package main

import (
	"context"

	"example.com/numero/client"
	"example.com/numero/cmd/numero/internal/terminal"
	"example.com/numero/httpapi/wire"
)

type scopeCommands struct {
	List    scopeListCmd    `cmd:"" help:"List a sequence's scopes."`
	Enable  scopeEnableCmd  `cmd:"" aliases:"add" help:"Register a scope, or let it reserve again."`
	Disable scopeDisableCmd `cmd:"" help:"Reject a scope's reserves."`
	Delete  scopeDeleteCmd  `cmd:"" help:"Delete a scope's counters and ledger for ever."`
}

func (*scopeCommands) Help() string {
	return formatHelp("A scope needs no set-up, unless its sequence has --new-scopes refuse.", "numero scope list invoices")
}

type scopeListCmd struct {
	sequenceArg
	searchFlags
	connection
}

func (*scopeListCmd) Help() string { return formatHelp("", "numero scope list invoices") }

func (c *scopeListCmd) Run(ctx context.Context, term *terminal.Terminal, api *client.Client) error {
	return printList(term, c.JSON, api.Scopes(ctx, c.Key, c.buildListOptions()...), "SCOPE ENABLED CLOSED-THROUGH", func(s wire.Scope) []string {
		return []string{unlessErased(s.Scope, s.Erased), yesNo(s.Enabled), s.ClosedThrough}
	})
}

// scopeEdit holds what the commands that change a scope share.
type scopeEdit struct {
	sequenceArg
	Scope    string `arg:"" help:"The scope."`
	Distinct bool   `help:"Register it even if it differs from another scope only in case or invisible characters."`
	attribution
	connection
}

func (c *scopeEdit) set(ctx context.Context, term *terminal.Terminal, api *client.Client, enabled bool, verb string) error {
	scope, err := api.PutScope(ctx, c.Key, wire.ScopeRequest{Scope: c.Scope, Enabled: &enabled, Distinct: c.Distinct, Attribution: c.toWire()})
	if err != nil {
		return err
	}
	return printResult(term, c.JSON, scope, "%s %s in %s.", verb, c.Scope, c.Key)
}

type scopeEnableCmd struct{ scopeEdit }

func (*scopeEnableCmd) Help() string { return formatHelp("", "numero scope enable invoices acme") }

func (c *scopeEnableCmd) Run(ctx context.Context, term *terminal.Terminal, api *client.Client) error {
	return c.set(ctx, term, api, true, "Enabled")
}

type scopeDisableCmd struct{ scopeEdit }

func (*scopeDisableCmd) Help() string { return formatHelp("", "numero scope disable invoices acme") }

func (c *scopeDisableCmd) Run(ctx context.Context, term *terminal.Terminal, api *client.Client) error {
	return c.set(ctx, term, api, false, "Disabled")
}
