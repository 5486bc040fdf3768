package main

import (
	"context"
	"fmt"

	"example.com/numero/client"
	"example.com/numero/cmd/numero/internal/terminal"
)

type scopeDeleteCmd struct {
	scopeEdit
	consent
}

func (*scopeDeleteCmd) Help() string {
	return formatHelp("It needs the role admin, and cannot be undone. To stop a scope and keep its records, disable it.", "numero scope delete invoices acme")
}

func (c *scopeDeleteCmd) Run(ctx context.Context, term *terminal.Terminal, numero *client.Client) error {
	question := fmt.Sprintf("Delete the counters and ledger of scope %q in %s? The scope can never be used again.", c.Scope, c.Key)
	if err := term.Confirm(ctx, c.Yes, question); err != nil {
		return err
	}
	if err := numero.DeleteScope(ctx, c.Key, c.Scope, client.By(c.toWire())); err != nil {
		return err
	}
	return printResult(term, c.JSON, deletion{c.Scope}, "Deleted %s from %s.", c.Scope, c.Key)
}
