//go:build linux

package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"log"
	"syscall"
	"time"

	"golang.org/x/sync/errgroup"

	"example.com/numero/internal/loadgen"
	"example.com/numero/scripts/compare/internal/system"
)

type largeCmd struct {
	timing
	repetition
	Fill     time.Duration `default:"10m" help:"How long the full load lasts, or longer if the records and counters take longer."`
	Records  int           `default:"10000000" help:"The least number of plain ledger records."`
	Counters int           `default:"1000000" help:"How many counters."`
	Features bool          `help:"Also time the features on the full cluster, which exports its ledger four times."`
}

func (l *largeCmd) Validate() error {
	if l.Records < 1 || l.Counters < 1 {
		return errors.New("--records and --counters must be positive")
	}
	return l.timing.Validate()
}

// largeRun is one large cluster, and what has been found out about it.
type largeRun struct {
	*largeCmd
	cluster *system.Cluster
	numero  *system.Numero
	facts   *table
}

func (l *largeCmd) Run(ctx context.Context, b *bench) error {
	run := largeRun{largeCmd: l, numero: b.newNumero(), facts: newTable("What", "Figure")}
	var features string
	err := b.withCluster(ctx, run.numero, false, func(cluster *system.Cluster) error {
		run.cluster = cluster
		if err := run.fill(ctx); err != nil {
			return err
		}
		for _, step := range []func(context.Context) error{
			func(ctx context.Context) error { return run.compareRates(ctx, b) }, run.recordMemory, run.measureRestarts,
		} {
			if err := step(ctx); err != nil {
				return err
			}
		}
		if !l.Features {
			return nil
		}
		all, err := prepareFeatures(ctx, run.numero.Admin)
		if err == nil {
			features, err = l.timeFeatures(ctx, cluster, run.numero, all)
		}
		return err
	})
	report := run.facts.String() + features
	if err != nil {
		fmt.Print(report) // what was found so far took long to find
		return err
	}
	return b.publish("large", report)
}

// measureRates returns each cluster's median rate of plain calls. They take turns, since
// a machine's speed drifts by more than the difference between them.
func (l *largeRun) measureRates(ctx context.Context, clusters ...*system.Numero) ([]float64, error) {
	rates := make([][]float64, len(clusters))
	for range 2*l.Rounds + 1 {
		for i, cluster := range clusters {
			driver, err := cluster.NewDriver(ctx, plain64.workload, plain64.callers)
			if err != nil {
				return nil, err
			}
			result, err := loadgen.Run(ctx, driver, l.newPlan())
			if err != nil {
				return nil, err
			}
			rates[i] = append(rates[i], result.Rate)
		}
	}
	medians := make([]float64, len(rates))
	for i := range rates {
		medians[i] = computeMedian(rates[i])
	}
	return medians, nil
}

// fill writes plain records first, so that their size can be told, and then the counters.
func (l *largeRun) fill(ctx context.Context) error {
	before, err := l.numero.ReadProgress(ctx)
	if err != nil {
		return err
	}
	start := time.Now()
	log.Printf("writing plain records for %v or more", l.Fill*4/5)
	driver, err := l.numero.NewDriver(ctx, plain256.workload, plain256.callers)
	if err != nil {
		return err
	}
	plain, err := loadgen.Run(ctx, driver, loadgen.Plan{Duration: l.Fill * 4 / 5, MinRequests: int64(l.Records)})
	if err != nil {
		return err
	}
	l.recordLoad("Plain calls while filling", plain)
	if err := l.recordDiskUse(ctx); err != nil {
		return err
	}

	log.Printf("making %s counters, and reserving from them", formatCount(l.Counters))
	driver, err = l.numero.NewScopesDriver(ctx, l.Counters, plain256.callers)
	if err != nil {
		return err
	}
	spread, err := loadgen.Run(ctx, driver, loadgen.Plan{Duration: max(l.Fill-time.Since(start), l.Duration)})
	if err != nil {
		return err
	}
	l.recordLoad("Calls spread evenly over "+formatCount(l.Counters)+" counters", spread)

	after, err := l.numero.ReadProgress(ctx)
	if err != nil {
		return err
	}
	elections, snapshots := after.Term-before.Term, after.Snapshots-before.Snapshots
	l.facts.addRow(fmt.Sprintf("Elections in %s s at full load", formatCount(time.Since(start).Seconds())), fmt.Sprintf("%d, with %d snapshots", elections, snapshots))
	return nil
}

func (l *largeRun) recordLoad(what string, result loadgen.Result) {
	l.facts.addRow(fmt.Sprintf("%s, %d callers", what, plain256.callers), fmt.Sprintf("%s/s, p50 %s, p99 %s", formatCount(result.Rate), formatDuration(result.GetLatency(50)), formatDuration(result.GetLatency(99))))
}

// recordDiskUse charges the records with all of the fullest node's directory, its Raft log included.
func (l *largeRun) recordDiskUse(ctx context.Context) error {
	sequence, err := l.numero.Admin.Sequence(ctx, system.PlainSequence)
	if err != nil {
		return err
	}
	var fullest int64
	for _, node := range l.cluster.Nodes {
		used, err := node.ReadDiskBytes()
		if err != nil {
			return err
		}
		fullest = max(fullest, used)
	}
	l.facts.addRow("Disk for each of "+formatCount(int64(sequence.Issued))+" plain records", fmt.Sprintf("%.1f bytes", float64(fullest)/float64(sequence.Issued)))
	return nil
}

func (l *largeRun) compareRates(ctx context.Context, b *bench) error {
	log.Print("measuring the full cluster, beside an empty one and during backups")
	var rates []float64
	empty := b.newNumero()
	err := b.withCluster(ctx, empty, false, func(*system.Cluster) (err error) {
		rates, err = l.measureRates(ctx, l.numero, empty)
		return err
	})
	if err != nil {
		return err
	}
	l.facts.addRow("Plain calls on the full cluster, 64 callers", formatCount(rates[0])+"/s")
	l.facts.addRow("The same on an empty cluster, in turns", formatCount(rates[1])+"/s")

	backups, stop := context.WithCancel(ctx)
	var streaming errgroup.Group
	streaming.Go(func() error {
		for backups.Err() == nil {
			if err := l.numero.Admin.Backup(backups, io.Discard); err != nil && backups.Err() == nil {
				return fmt.Errorf("a backup failed: %w", err)
			}
		}
		return nil
	})
	during, err := l.measureRates(ctx, l.numero)
	stop()
	err = errors.Join(err, streaming.Wait())
	if err == nil {
		l.facts.addRow("The same on the full cluster while its leader streams backups", formatCount(during[0])+"/s")
	}
	return err
}

func (l *largeRun) recordMemory(context.Context) error {
	for offset, role := range []string{"the leader", "one follower", "the other follower"} {
		now, peak, err := l.cluster.Nodes[l.cluster.GetNodeIndex(offset)].ReadMemory()
		if err != nil {
			return err
		}
		l.facts.addRow("Resident memory of "+role, fmt.Sprintf("%d MB at its peak, %d MB at the end", peak/1e6, now/1e6))
	}
	return nil
}

// measureRestarts loads the cluster before each, so that a killed node has a log to replay.
func (l *largeRun) measureRestarts(ctx context.Context) error {
	for _, restart := range []struct {
		what   string
		signal syscall.Signal
		all    bool
	}{
		{"a follower after SIGKILL", syscall.SIGKILL, false},
		{"a follower after SIGTERM", syscall.SIGTERM, false},
		{"all nodes after SIGKILL", syscall.SIGKILL, true},
	} {
		log.Print("restarting ", restart.what)
		if _, err := l.measureRates(ctx, l.numero); err != nil {
			return err
		}
		nodes := []int{l.cluster.GetNodeIndex(1)}
		if restart.all {
			nodes = []int{0, 1, 2}
		}
		elapsed, err := l.numero.MeasureRestart(ctx, restart.signal, nodes...)
		if err != nil {
			return err
		}
		l.facts.addRow("Restart of "+restart.what+", to the next number", formatDuration(elapsed))
	}
	return nil
}
