//go:build linux

package main

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"math/rand/v2"
	"os"
	"slices"
	"strings"
	"sync"
	"time"

	"golang.org/x/sync/errgroup"

	"example.com/numero/scripts/chaos/internal/mutation"
	"example.com/numero/scripts/chaos/internal/scenario"
)

// roundFaults keeps a round's history, and so the checker's memory, small however long the run.
const roundFaults = 25

type runCommand struct {
	Seed      uint64   `help:"The first round's seed; each further round takes the next. By default, a random one."`
	Faults    int      `default:"25" help:"Go on until this many faults."`
	Numbers   int      `help:"Go on until this many numbers, too."`
	Clusters  int      `default:"1" help:"Rounds to run side by side."`
	Only      []string `enum:"${faults}" placeholder:"FAULT" help:"Inject only these, of: ${enum}."`
	PowerLoss bool     `help:"Also cut the power, losing unsynced writes. Needs root and mkfs.ext4."`
	Race      bool     `help:"Build the nodes with the race detector."`
	KeepGoing bool     `help:"Go on after a round fails."`
}

func (c *runCommand) Validate() error {
	if c.Faults < 1 || c.Clusters < 1 {
		return errors.New("--faults and --clusters must be 1 or more")
	}
	return nil
}

func (c *runCommand) listKinds() []string {
	if len(c.Only) > 0 {
		return c.Only
	}
	return slices.DeleteFunc(scenario.ListFaultNames(), func(name string) bool { return name == scenario.PowerLoss && !c.PowerLoss })
}

// totals add up the rounds so far.
type totals struct {
	sync.Mutex
	scenario.Stats
	rounds, planned, faults int
	byKind                  map[string]int
	failed                  []uint64
}

func (c *runCommand) Run(ctx context.Context, w *workspace) error {
	binary, err := mutation.BuildBinary(w.dir, mutation.Failpoints, fmt.Sprint("-race=", c.Race))
	if err != nil {
		return err
	}
	if c.Seed == 0 {
		c.Seed = 1 + rand.Uint64N(1e9)
	}
	start, sum, size := time.Now(), totals{byKind: map[string]int{}}, min(c.Faults, roundFaults)
	nextSeed := func() (seed uint64, more bool) {
		sum.Lock()
		defer sum.Unlock()
		if sum.planned >= c.Faults && sum.Numbers >= c.Numbers || len(sum.failed) > 0 && !c.KeepGoing {
			return 0, false
		}
		sum.rounds, sum.planned = sum.rounds+1, sum.planned+size
		return c.Seed + uint64(sum.rounds-1), true
	}
	clusters, ctx := errgroup.WithContext(ctx)
	for range c.Clusters {
		clusters.Go(func() error {
			for seed, more := nextSeed(); more; seed, more = nextSeed() {
				result, err := w.runRound(ctx, scenario.Options{Binary: binary, Seed: seed, FaultCount: size, Kinds: c.listKinds()})
				if err != nil {
					return err
				}
				sum.addRound(seed, result)
			}
			return nil
		})
	}
	if err := clusters.Wait(); err != nil {
		return err
	}
	c.printReport(w, &sum, time.Since(start))
	if len(sum.failed) > 0 {
		return fmt.Errorf("the rounds with seeds %v broke a promise; to repeat one, give its --seed and --faults %d", sum.failed, size)
	}
	return nil
}

// runRound runs one round, and keeps its directory if it fails.
func (w *workspace) runRound(ctx context.Context, o scenario.Options) (result scenario.Result, err error) {
	o.Dir, err = w.makeSubdirectory(fmt.Sprint("seed-", o.Seed))
	if err != nil {
		return result, err
	}
	o.Flags = w.flags
	start := time.Now()
	result, err = scenario.Run(ctx, o)
	if err != nil {
		return result, fmt.Errorf("seed %d: %w", o.Seed, err)
	}
	summary := fmt.Sprintf("seed %d: %d faults, %s calls and %s numbers in %.0f s",
		o.Seed, len(result.Faults), formatCount(result.Stats.Requests), formatCount(result.Stats.Numbers), time.Since(start).Seconds())
	if len(result.Findings) == 0 {
		w.logf("%s", summary)
		return result, os.RemoveAll(o.Dir)
	}
	summary += " FAILED, see " + o.Dir
	for _, v := range result.Findings {
		summary += "\n  " + v.String()
	}
	w.logf("%s", summary)
	return result, nil
}

func (t *totals) addRound(seed uint64, result scenario.Result) {
	t.Lock()
	defer t.Unlock()
	t.Add(result.Stats)
	t.faults += len(result.Faults)
	for _, f := range result.Faults {
		t.byKind[f.Kind]++
	}
	if len(result.Findings) > 0 {
		t.failed = append(t.failed, seed)
	}
}

func (c *runCommand) printReport(w *workspace, t *totals, elapsed time.Duration) {
	var kinds []string
	for _, kind := range slices.Sorted(maps.Keys(t.byKind)) {
		kinds = append(kinds, fmt.Sprint(kind, " ", t.byKind[kind]))
	}
	w.printTableHeader("Figure", "Count")
	w.printTableRow("Rounds", fmt.Sprintf("%d, from seed %d, in %s", t.rounds, c.Seed, elapsed.Round(time.Second)))
	w.printTableRow("Faults", formatCount(t.faults)+": "+strings.Join(kinds, ", "))
	w.printTableRow("Numbers", formatCount(t.Numbers))
	w.printTableRow("Calls", fmt.Sprintf("%s, of which %s replayed and %s with an unknown outcome", formatCount(t.Requests), formatCount(t.Replays), formatCount(t.UnknownOutcomes)))
	w.printTableRow("Leaders elected", formatCount(t.Elections))
	w.printTableRow("Snapshots installed", formatCount(t.SnapshotInstalls))
	w.printTableRow("Nodes stopped by their disk", formatCount(t.DiskFailures))
	w.printTableRow("Rounds that broke a promise", formatCount(len(t.failed)))
}
