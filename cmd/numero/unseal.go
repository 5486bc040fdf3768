package main

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"example.com/numero/client"
	"example.com/numero/cmd/numero/internal/terminal"
	"example.com/numero/httpapi/wire"
)

type unsealCmd struct {
	Skip               *wire.Value           `placeholder:"N" help:"Move every counter this many values on."`
	SkipSequence       map[string]wire.Value `placeholder:"[TENANT/]KEY=N" help:"Another skip for one sequence. May be repeated."`
	SourceStayedSealed bool                  `help:"Confirm that the source of a final backup has issued nothing since, so that 0 is suggested."`
	DryRun             bool                  `help:"Show the plan and a suggested skip, and change nothing."`
	consent
	connection
}

func (*unsealCmd) Help() string {
	return formatHelp("No number repeats if the skip exceeds every counter's movement since the backup. Too large a skip costs only a gap. "+
		"--yes also confirms that the old cluster is stopped.",
		"numero cluster unseal --dry-run", "numero cluster unseal --skip 10000 --skip-sequence acme/cheques=50")
}

func (c *unsealCmd) Run(ctx context.Context, term *terminal.Terminal, api *client.Client) error {
	request := wire.UnsealRequest{Skip: c.Skip, Sequences: c.SkipSequence, SourceStayedSealed: c.SourceStayedSealed, DryRun: true}
	plan, err := api.Unseal(ctx, request)
	switch {
	case err != nil:
		return err
	case c.DryRun && c.JSON:
		return term.JSON(plan)
	case c.DryRun:
		return c.showPlan(term, plan)
	}
	if err := c.showPlan(term.Aside(), plan); err != nil {
		return err
	}
	question := "Is every other cluster with this data stopped or sealed for good, and shall this one issue?"
	switch {
	case c.Skip == nil && plan.SuggestedSkip == nil:
		return usagef("say how far to skip with --skip; the warning above says why none is suggested")
	case c.Skip == nil:
		return usagef("say how far to skip, as in --skip %d", *plan.SuggestedSkip)
	case plan.Fork:
		question = "This fork will issue numbers that its source issues too. Unseal it?"
	}
	if err := term.Confirm(ctx, c.Yes, question); err != nil {
		return err
	}
	request.DryRun, request.OldClusterStopped = false, true
	done, err := api.Unseal(ctx, request)
	if err != nil {
		return err
	}
	return printResult(term, c.JSON, done, "Unsealed, with a skip of %d.", done.Skip)
}

func (c *unsealCmd) showPlan(term *terminal.Terminal, plan wire.Unseal) error {
	facts := term.Table()
	facts.Row("Sealed by", plan.Seal.Reason)
	if asOf := plan.Seal.AsOf; !asOf.IsZero() {
		facts.Row("Last write", fmt.Sprintf("%s, %s ago", formatInstant(asOf), time.Since(asOf).Round(time.Second)))
	}
	facts.Row("Holds", formatPlural(plan.Counters, "counter")+" in "+formatPlural(plan.Sequences, "sequence"))
	facts.Row("Busiest hour", formatPlural(plan.BusiestHour, "number"))
	facts.Row("Suggested skip", formatSuggestedSkip(plan))
	if c.Skip != nil {
		facts.Row("Skip", c.Skip.String())
	}
	for _, key := range slices.Sorted(maps.Keys(c.SkipSequence)) {
		facts.Row("Skip of "+key, c.SkipSequence[key].String())
	}
	for _, token := range plan.Tokens {
		facts.Row("Token that works", fmt.Sprintf("%s (%s, id %s)", token.Name, token.Role, token.ID))
	}
	for _, warning := range plan.Warnings {
		facts.Row("Warning", warning)
	}
	return facts.Flush()
}

func formatSuggestedSkip(plan wire.Unseal) string {
	switch {
	case plan.SuggestedSkip == nil:
		return "none"
	case plan.Estimate:
		return plan.SuggestedSkip.String() + " (an estimate)"
	default:
		return plan.SuggestedSkip.String()
	}
}

type liftFloorCmd struct {
	Sequence []string `placeholder:"KEY" env:"NUMERO_LIFT_SEQUENCE" help:"Also lift it from this sequence with scopes or per, as KEY or TENANT/KEY. May be repeated."`
	consent
	connection
}

func (*liftFloorCmd) Help() string {
	return formatHelp("After an unseal, counters that the backup never saw begin above a floor. "+
		"Lift it once every sequence of the lost cluster exists again, and has issued a number in each period that it may have used. "+
		"A sequence with scopes or per keeps its floor. Name it with --sequence only once that holds for each of its scopes and per values.",
		"numero cluster lift-floor", "numero cluster lift-floor --sequence invoices")
}

func (c *liftFloorCmd) Run(ctx context.Context, term *terminal.Terminal, api *client.Client) error {
	if err := term.Confirm(ctx, c.Yes, "A counter that only the lost cluster knew would begin again, and repeat its numbers. Lift the floor?"); err != nil {
		return err
	}
	status, err := api.LiftFloor(ctx, c.Sequence...)
	if err != nil {
		return err
	}
	if len(status.FloorSequences) > 0 {
		return printResult(term, c.JSON, status, "Lifted the floor, except from these sequences with scopes or per: %s.", strings.Join(status.FloorSequences, ", "))
	}
	return printResult(term, c.JSON, status, "Lifted the floor.")
}
