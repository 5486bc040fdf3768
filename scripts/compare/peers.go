//go:build linux

package main

import (
	"context"
	"errors"
	"fmt"
	"log"
	"os"
	"path/filepath"
	"slices"
	"time"

	"example.com/numero/internal/loadgen"
	"example.com/numero/scripts/compare/internal/system"
)

const chartFile = "performance.svg"

type peersCmd struct {
	selection
	timing
	Summary   bool          `xor:"rows" help:"Measure only the rows of the short table, and skip the check of syncs."`
	Rows      []row         `xor:"rows" placeholder:"WORKLOAD/CALLERS" help:"Measure only these, as in plain/64,keys/256, and skip the check of syncs."`
	Sustained time.Duration `default:"30s" help:"How long Numero's one long run lasts, which is to include snapshots."`
	Profiles  string        `type:"path" placeholder:"DIR" help:"Save a CPU profile of each Numero node for each row. It costs a little speed."`
}

// timing is the flags that say how long a rate is measured.
type timing struct {
	Rounds   int           `default:"3" help:"How often each rate is measured. The median counts."`
	Duration time.Duration `default:"1500ms" help:"How long each measurement lasts, after a warm-up a fifth as long."`
}

func (t timing) Validate() error {
	if t.Rounds < 1 || t.Duration <= 0 {
		return errors.New("--rounds and --duration must be positive")
	}
	return nil
}

func (t timing) newPlan() loadgen.Plan {
	return loadgen.Plan{Warmup: t.Duration / 5, Duration: t.Duration}
}

func (p *peersCmd) isFullRun() bool { return !p.Summary && len(p.Rows) == 0 }

func (p *peersCmd) selectRows(c contender) []row {
	if len(p.Rows) > 0 {
		return c.filterSupported(p.Rows)
	}
	return slices.DeleteFunc(slices.Clone(c.rows), func(r row) bool { return p.Summary && !isInSummary(c.name, r) })
}

func (p *peersCmd) Run(ctx context.Context, b *bench) error {
	if b.page != "" && (len(p.Rows) > 0 || len(p.listContenders()) < len(contenders) || p.Profiles != "") {
		return errors.New("--write cannot be combined with --systems, --rows or --profiles")
	}
	order := slices.DeleteFunc(p.listContenders(), func(c contender) bool { return len(p.selectRows(c)) == 0 })
	if len(order) == 0 {
		return errors.New("none of --systems has any of --rows")
	}
	b.enableRESP = slices.ContainsFunc(p.selectRows(contenders[0]), func(r row) bool { return r.workload == "resp" || r.workload == pipelined.workload })
	syncReport := ""
	if p.isFullRun() {
		report, err := b.checkSyncs(ctx, order)
		if err != nil {
			return err
		}
		syncReport = report
	}
	all := results{}
	for round := 1; round <= p.Rounds; round++ {
		for _, c := range order {
			err := b.withCluster(ctx, c.newSystem(b), c.hasSlowSyncs, func(cluster *system.Cluster) error {
				return p.measureRows(ctx, cluster, c, round, all)
			})
			if err != nil {
				return fmt.Errorf("%s: %w", c.name, err)
			}
		}
		slices.Reverse(order) // a drift in the machine's speed then favours no system
	}
	return p.publishResults(b, all, syncReport)
}

// publishResults prints every table. With --write it rewrites the short table and the chart, and after a full run the long table.
func (p *peersCmd) publishResults(b *bench, all results, syncReport string) error {
	conditions := fmt.Sprintf("Medians of %d rounds of %v. While measuring, other processes took %.0f%% of a core.\n", p.Rounds, p.Duration, 100*all.getNoise())
	details := all.formatTable() + syncReport + conditions
	if !p.isFullRun() {
		fmt.Print("\n" + details)
	} else if err := b.publish("peers", details); err != nil {
		return err
	}
	if len(p.Rows) > 0 {
		return nil
	}
	if err := b.publish("summary", all.formatSummary()+conditions); err != nil || b.page == "" {
		return err
	}
	return os.WriteFile(filepath.Join(filepath.Dir(b.page), chartFile), []byte(all.formatChart()), 0o644)
}

func (p *peersCmd) measureRows(ctx context.Context, cluster *system.Cluster, c contender, round int, all results) error {
	if c.hasSlowSyncs {
		for _, node := range cluster.Nodes {
			node.Syncs.SetDelay(slowSyncDelay)
		}
	}
	for _, r := range p.selectRows(c) {
		plan := p.newPlan()
		if r.workload == sustained.workload {
			if round < p.Rounds {
				continue
			}
			plan.Duration = p.Sustained
		}
		var profilePrefix string
		if p.Profiles != "" {
			if err := os.MkdirAll(p.Profiles, 0o755); err != nil {
				return err
			}
			profilePrefix = filepath.Join(p.Profiles, fmt.Sprintf("%s-%s-%d", c.name, r.workload, r.callers))
		}
		driver, err := cluster.System.NewDriver(ctx, r.workload, r.callers)
		if err != nil {
			return fmt.Errorf("preparing %v: %w", r, err)
		}
		s, err := measureSample(ctx, cluster, driver, plan, profilePrefix)
		if err != nil {
			return fmt.Errorf("%v: %w", r, err)
		}
		log.Printf("round %d  %-13s %-18v %v", round, c.name, r, s)
		all.addSample(c.name, r, s)
	}
	return nil
}
