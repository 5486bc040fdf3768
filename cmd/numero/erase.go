package main

import (
	"context"
	"fmt"
	"strings"

	"example.com/numero/client"
	"example.com/numero/cmd/numero/internal/terminal"
	"example.com/numero/httpapi/wire"
)

// The variables are the command's own: one that is set for reserves must not pick what is erased.
type eraseCmd struct {
	sequenceArg
	Scope     string            `env:"NUMERO_ERASE_SCOPE" help:"Records of this scope."`
	Var       map[string]string `env:"NUMERO_ERASE_VAR" mapsep:"none" placeholder:"NAME=TEXT" help:"Records with this variable. May be repeated."`
	Reference string            `env:"NUMERO_ERASE_REFERENCE" help:"Records with this reference."`
	Actor     string            `env:"NUMERO_ERASE_ACTOR" help:"Records of this end user."`
	Source    string            `default:"cli" help:"The system that erases, for the ledger."`
	consent
	connection
}

func (*eraseCmd) Help() string {
	return formatHelp("A record matches if it has all that is given. Its values stay accounted for, and its counter goes on. Older backups keep the text.",
		"numero erase orders --actor ann@example.com", "numero erase quotes --var customer=ACME")
}

func (c *eraseCmd) Run(ctx context.Context, term *terminal.Terminal, api *client.Client) error {
	var match []string
	for _, field := range [][2]string{{"scope", c.Scope}, {"variables", formatVariables(c.Var)}, {"reference", c.Reference}, {"actor", c.Actor}} {
		if field[1] != "" {
			match = append(match, fmt.Sprintf("%s %q", field[0], field[1]))
		}
	}
	if len(match) == 0 {
		return usagef("say whose text to erase, with --scope, --var, --reference or --actor")
	}
	if err := term.Confirm(ctx, c.Yes, fmt.Sprintf("Erase for good the text of every record of %s with %s?", c.Key, strings.Join(match, " and "))); err != nil {
		return err
	}
	erased, err := api.Erase(ctx, c.Key, wire.EraseRequest{Scope: c.Scope, Vars: c.Var, Reference: c.Reference, Actor: c.Actor, Source: c.Source})
	if err != nil {
		return err
	}
	return printResult(term, c.JSON, erased, "Erased the text of %s and %s.", formatPlural(erased.Records, "record"), formatPlural(erased.Counters, "counter"))
}

func unlessErased(text string, erased bool) string {
	if erased && text == "" {
		return "(erased)"
	}
	return text
}
