package main

import (
	"context"
	"fmt"

	"example.com/numero/cluster"
	"example.com/numero/cmd/numero/internal/terminal"
)

type recoverCommand struct {
	DataDir string `required:"" placeholder:"DIR" predictor:"file" help:"The directory of the survivor, which must be stopped."`
	consent
}

func (*recoverCommand) Help() string {
	return formatHelp("Use it only when a majority of the nodes is lost for good. The new cluster issues nothing until it is unsealed.",
		"numero cluster recover --data-dir /var/lib/numero")
}

func (c *recoverCommand) Run(ctx context.Context, term *terminal.Terminal) error {
	question := fmt.Sprintf("The node in %s will leave its cluster for good, and lose what it had not received. Are the other nodes lost?", c.DataDir)
	if err := term.Confirm(ctx, c.Yes, question); err != nil {
		return err
	}
	if err := cluster.Recover(c.DataDir); err != nil {
		return err
	}
	noteSealedDirectory(term, c.DataDir)
	return nil
}

func noteSealedDirectory(term *terminal.Terminal, dir string) {
	term.Notef("%s now holds the first node of a new, sealed cluster. Next:", dir)
	term.Notef("  1. Make sure that no node of the old cluster runs, or can come back.")
	term.Notef("  2. Start this node with `numero serve`, and the others on empty directories with --join.")
	term.Notef("  3. Run `numero cluster unseal --dry-run` to see how far to skip.")
}
