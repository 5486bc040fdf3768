package main

import (
	"context"
	"fmt"
	"strconv"

	"example.com/numero/client"
	"example.com/numero/cmd/numero/internal/terminal"
	"example.com/numero/httpapi/wire"
)

type tenantCommands struct {
	List   tenantListCmd   `cmd:"" help:"List tenants."`
	Create tenantCreateCmd `cmd:"" help:"Create an empty tenant."`
	Delete tenantDeleteCmd `cmd:"" help:"Purge a tenant."`
}

func (*tenantCommands) Help() string {
	return formatHelp("A tenant is also created by its first sequence or token.", "numero sequence create orders 'ORD-{seq:6}' --tenant acme", "numero tenant list")
}

type tenantCreateCmd struct {
	Name string `arg:"" help:"The tenant."`
	connection
}

func (*tenantCreateCmd) Help() string {
	return formatHelp("It fails if the name is taken, or was deleted.", "numero tenant create globex")
}

func (c *tenantCreateCmd) Run(ctx context.Context, term *terminal.Terminal, api *client.Client) error {
	tenant, err := api.CreateTenant(ctx, c.Name)
	if err != nil {
		return err
	}
	return printResult(term, c.JSON, tenant, "Created %s.", tenant.Name)
}

type tenantListCmd struct {
	Search string `placeholder:"WORDS" help:"Only those whose name contains every word, in any letter case."`
	connection
}

func (*tenantListCmd) Help() string { return formatHelp("", "numero tenant list") }

func (c *tenantListCmd) Run(ctx context.Context, term *terminal.Terminal, api *client.Client) error {
	return printList(term, c.JSON, api.Tenants(ctx, client.Search(c.Search)), "NAME SEQUENCES CREATED", func(t wire.Tenant) []string {
		return []string{t.Name, strconv.Itoa(t.Sequences), formatInstant(t.CreatedAt)}
	})
}

type tenantDeleteCmd struct {
	Name string `arg:"" help:"The tenant."`
	consent
	connection
}

func (*tenantDeleteCmd) Help() string {
	return formatHelp("Its sequences, counters, ledger and tokens go for good, and its name cannot be used again.", "numero tenant delete acme")
}

func (c *tenantDeleteCmd) Run(ctx context.Context, term *terminal.Terminal, api *client.Client) error {
	if err := term.Confirm(ctx, c.Yes, fmt.Sprintf("Purge the sequences, ledger and tokens of %s? Its name cannot be used again.", c.Name)); err != nil {
		return err
	}
	if err := api.DeleteTenant(ctx, c.Name); err != nil {
		return err
	}
	return printResult(term, c.JSON, deletion{c.Name}, "Deleted %s.", c.Name)
}
