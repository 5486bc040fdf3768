package main

import (
	"context"
	"strconv"
	"strings"

	"example.com/numero/client"
	"example.com/numero/cmd/numero/internal/terminal"
	"example.com/numero/httpapi/wire"
)

type tokenCommands struct {
	Create tokenCreateCmd `cmd:"" help:"Make a token and print it, once."`
	List   tokenListCmd   `cmd:"" help:"List tokens."`
	Revoke tokenRevokeCmd `cmd:"" help:"End a token on every node."`
	Whoami tokenWhoamiCmd `cmd:"" help:"Show what the calling token may do."`
}

func (*tokenCommands) Help() string {
	return formatHelp("", "numero token create shop --role reserve", "numero token list")
}

type tokenCreateCmd struct {
	Name     string        `arg:"" help:"What the ledger calls its user."`
	Role     wire.Role     `required:"" enum:"hold,read,reserve,manage,admin" placeholder:"ROLE" help:"One of ${enum}."`
	Sequence string        `placeholder:"GLOB" help:"Bind it to the keys that match; * stands for any text."`
	Scope    []string      `sep:"none" env:"NUMERO_TOKEN_SCOPE" placeholder:"SCOPE" help:"Bind it to this scope. Repeat the flag for several."`
	TTL      wire.Duration `placeholder:"90d" help:"Let it expire."`
	Rate     int           `placeholder:"N" help:"Limit it to so many numbers a second at each node. A hold token has 10 by default."`
	connection
}

func (*tokenCreateCmd) Help() string {
	return formatHelp("Each of read, reserve, manage and admin includes those before it; hold only previews and takes holds. --tenant binds the token to a tenant.",
		"export NUMERO_TOKEN=$(numero token create me --role admin --secret-file data/secret)",
		"numero token create shop --role reserve --tenant acme --sequence 'orders-*' --ttl 90d")
}

func (c *tokenCreateCmd) Run(ctx context.Context, term *terminal.Terminal, api *client.Client) error {
	token, err := api.CreateToken(ctx, wire.TokenRequest{Name: c.Name, Role: c.Role, Tenant: c.Tenant, Sequence: c.Sequence, Scopes: c.Scope, TTL: c.TTL, Rate: c.Rate})
	if err != nil {
		return err
	}
	for _, warning := range token.Warnings {
		term.Notef("warning: %s", warning.Detail)
	}
	term.Hintf("Made %s, with the id %s. The token is shown only now:", token.Name, token.ID)
	return printResult(term, c.JSON, token, "%s", token.Token)
}

const tokenHeadings = "ID NAME ROLE TENANT? SEQUENCES? SCOPES? RATE? CREATED? CREATED-BY? EXPIRES?"

func tokenRow(t wire.Token) []string {
	rate := ""
	if t.Rate > 0 {
		rate = strconv.Itoa(t.Rate) + "/s"
	}
	return []string{t.ID, t.Name, string(t.Role), t.Tenant, t.Sequence, strings.Join(t.Scopes, ","), rate, formatInstant(t.CreatedAt), t.CreatedBy, formatInstant(t.ExpiresAt)}
}

type tokenListCmd struct {
	searchFlags
	connection
}

func (*tokenListCmd) Help() string {
	return formatHelp("It leaves out tokens that are wider than the caller's.", "numero token list")
}

func (c *tokenListCmd) Run(ctx context.Context, term *terminal.Terminal, api *client.Client) error {
	return printList(term, c.JSON, api.Tokens(ctx, c.buildListOptions()...), tokenHeadings, tokenRow)
}

type tokenRevokeCmd struct {
	ID string `arg:"" help:"The token's id, or its name if no other has it."`
	connection
}

func (*tokenRevokeCmd) Help() string {
	return formatHelp("No node accepts the token once the command returns.", "numero token revoke shop")
}

func (c *tokenRevokeCmd) Run(ctx context.Context, term *terminal.Terminal, api *client.Client) error {
	var matches []wire.Token
	for token, err := range api.Tokens(ctx) {
		if err != nil {
			return err
		}
		if token.ID == c.ID {
			matches = []wire.Token{token}
			break
		}
		if token.Name == c.ID {
			matches = append(matches, token)
		}
	}
	switch {
	case len(matches) == 0:
		// The argument is not repeated: it may be the token itself.
		return wire.NewProblem(wire.CodeNotFound, `no token has this id or name; see "numero token list"`)
	case len(matches) > 1:
		return usagef(`%d tokens are named %s; give an id from "numero token list"`, len(matches), c.ID)
	}
	if err := api.RevokeToken(ctx, matches[0].ID); err != nil {
		return err
	}
	return printResult(term, c.JSON, matches[0], "Revoked %s (%s).", matches[0].Name, matches[0].ID)
}

type tokenWhoamiCmd struct{ connection }

func (*tokenWhoamiCmd) Help() string { return formatHelp("", "numero token whoami") }

func (c *tokenWhoamiCmd) Run(ctx context.Context, term *terminal.Terminal, api *client.Client) error {
	token, err := api.WhoAmI(ctx)
	if err != nil {
		return err
	}
	if c.JSON {
		return term.JSON(token)
	}
	return printList(term, false, iterateItems([]wire.Token{token}), tokenHeadings, tokenRow)
}
