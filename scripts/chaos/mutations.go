//go:build linux

package main

import (
	"context"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"

	"example.com/numero/scripts/chaos/internal/mutation"
	"example.com/numero/scripts/chaos/internal/scenario"
)

type mutationsCommand struct {
	Names  []string `arg:"" optional:"" enum:"${mutations}" help:"Apply only these, of: ${enum}."`
	Seed   uint64   `default:"1" help:"The seed of each mutation's first round."`
	Rounds int      `default:"5" help:"Give up on a mutation after this many rounds."`
}

func listMutationNames() (names []string) {
	for _, m := range mutation.Mutations {
		names = append(names, m.Name)
	}
	return names
}

func (c *mutationsCommand) Run(ctx context.Context, w *workspace) error {
	var missed []string
	w.printTableHeader("Mutation", "Under the faults", "Caught by")
	for _, m := range mutation.Mutations {
		if len(c.Names) > 0 && !slices.Contains(c.Names, m.Name) {
			continue
		}
		verdict := "not run: it needs root"
		if os.Geteuid() == 0 || !slices.Contains(m.Faults, scenario.PowerLoss) {
			checks, err := c.findFailingChecks(ctx, *w, m)
			if err != nil {
				return fmt.Errorf("%s: %w", m.Name, err)
			}
			verdict = strings.Join(checks, "; ")
			if verdict == "" {
				verdict, missed = "NOTHING", append(missed, m.Name)
			}
		}
		w.printTableRow(m.Name, strings.Join(m.Faults, ", "), verdict)
	}
	if len(missed) > 0 {
		return fmt.Errorf("no check caught %s", strings.Join(missed, " or "))
	}
	return nil
}

// findFailingChecks returns the names of the checks that fail in the first failing round.
func (c *mutationsCommand) findFailingChecks(ctx context.Context, w workspace, m mutation.Mutation) (checks []string, err error) {
	const faults = 8
	binary, err := mutation.BuildBinary(w.dir, slices.Concat(mutation.Failpoints, m.Patches))
	if err != nil {
		return nil, err
	}
	w.log = io.Discard
	for i := 0; i < c.Rounds && len(checks) == 0; i++ {
		result, err := w.runRound(ctx, scenario.Options{Binary: binary, Seed: c.Seed + uint64(i), FaultCount: faults, Kinds: m.Faults})
		if err != nil {
			return nil, err
		}
		for _, v := range result.Findings {
			checks = append(checks, string(v.Check))
		}
	}
	slices.Sort(checks)
	return slices.Compact(checks), nil
}
