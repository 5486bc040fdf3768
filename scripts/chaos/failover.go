//go:build linux

package main

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"regexp"
	"slices"
	"time"

	"example.com/numero/scripts/chaos/internal/failover"
	"example.com/numero/scripts/chaos/internal/faultcluster"
	"example.com/numero/scripts/chaos/internal/mutation"
)

type failoverCommand struct {
	Etcd   string         `type:"existingfile" help:"The etcd program. Without it, Numero is measured alone."`
	Times  int            `default:"20" help:"How often to inject each fault."`
	OneWay bool           `help:"Add rows for a leader that is cut off in one direction."`
	Match  *regexp.Regexp `default:"." help:"Measure only the rows whose name matches."`
}

func (c *failoverCommand) Validate() error {
	if c.Times < 1 {
		return errors.New("--times must be 1 or more")
	}
	return nil
}

// pauses are one system's samples of one fault.
type pauses struct {
	sorted []time.Duration
	errors []error
}

func (p pauses) getMedian() time.Duration {
	return (p.sorted[(len(p.sorted)-1)/2] + p.sorted[len(p.sorted)/2]) / 2
}

func (p pauses) getMaximum() time.Duration { return p.sorted[len(p.sorted)-1] }

func formatMilliseconds(d time.Duration) string {
	return english.Sprintf("%.0f ms", float64(d)/float64(time.Millisecond))
}

func (c *failoverCommand) Run(ctx context.Context, w *workspace) error {
	binary, err := mutation.BuildBinary(w.dir, nil)
	if err != nil {
		return err
	}
	headings := []string{"Fault", "Numero, median", "Numero, worst", "Numero's failed calls"}
	if c.Etcd != "" {
		headings = append(headings, "etcd, median", "etcd, worst", "Median over etcd's")
	}
	w.printTableHeader(headings...)
	var failed error
	faults := failover.ListFaults()
	if c.OneWay {
		faults = append(faults, failover.ListOneWayFaults()...)
	}
	for _, fault := range faults {
		if !c.Match.MatchString(fault.Name) {
			continue
		}
		ours, err := c.measurePauses(ctx, w, fault, func(dir string) (failover.Cluster, error) {
			return failover.StartNumero(ctx, faultcluster.Options{Dir: dir, Binary: binary, Flags: w.flags, Proxied: fault.Proxied})
		})
		if err != nil {
			return fmt.Errorf("%s: %w", fault.Name, err)
		}
		if len(ours.errors) > 0 {
			failed = errors.Join(failed, fmt.Errorf("%s: a caller of a surviving node saw: %w", fault.Name, ours.errors[0]))
		}
		cells := []string{fault.Name, formatMilliseconds(ours.getMedian()), formatMilliseconds(ours.getMaximum()), formatCount(len(ours.errors))}
		if c.Etcd != "" {
			theirs, err := c.measurePauses(ctx, w, fault, func(dir string) (failover.Cluster, error) {
				return failover.StartEtcd(ctx, dir, c.Etcd, fault.Proxied)
			})
			if err != nil {
				return fmt.Errorf("%s, with etcd: %w", fault.Name, err)
			}
			cells = append(cells, formatMilliseconds(theirs.getMedian()), formatMilliseconds(theirs.getMaximum()), fmt.Sprintf("%.3f", float64(ours.getMedian())/float64(theirs.getMedian())))
		}
		w.printTableRow(cells...)
	}
	return failed
}

func (c *failoverCommand) measurePauses(ctx context.Context, w *workspace, fault failover.Fault, start func(dir string) (failover.Cluster, error)) (p pauses, err error) {
	dir, err := w.makeSubdirectory("failover")
	if err != nil {
		return p, err
	}
	cluster, err := start(dir)
	if err != nil {
		return p, err
	}
	defer func() { err = errors.Join(err, cluster.Close()) }()
	for range c.Times {
		time.Sleep(rand.N(100 * time.Millisecond)) // so that the fault keeps no step with a heartbeat
		sample, err := failover.Measure(ctx, cluster, fault)
		if err != nil {
			return p, err
		}
		p.sorted, p.errors = append(p.sorted, sample.Pause), append(p.errors, sample.Errors...)
	}
	slices.Sort(p.sorted)
	return p, nil
}
