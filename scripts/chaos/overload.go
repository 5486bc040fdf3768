//go:build linux

package main

import (
	"context"
	"errors"
	"fmt"
	"regexp"
	"sync"
	"time"

	"github.com/prometheus/procfs"

	"example.com/numero/api"
	"example.com/numero/internal/testcluster"
	"example.com/numero/scripts/chaos/internal/faultcluster"
	"example.com/numero/scripts/chaos/internal/flood"
	"example.com/numero/scripts/chaos/internal/mutation"
)

const (
	// memoryCap is checked against the kernel's record of a node's peak resident
	// size, which needs no root and is no kinder than a cgroup.
	memoryCap = 512_000_000
	// memoryLimit is what docs/configuration.md says to set under that cap.
	memoryLimit = "GOMEMLIMIT=350MiB"
)

type overloadCommand struct {
	Connections int            `default:"10000" help:"The size of the largest groups."`
	For         time.Duration  `default:"8s" help:"How long each flood lasts."`
	Follower    bool           `help:"Flood a follower, not the leader."`
	Match       *regexp.Regexp `default:"." help:"Run only the floods whose name matches."`
}

type overload struct {
	name   string
	groups []flood.CallerGroup
}

func (c *overloadCommand) listFloods() []overload {
	const items = api.MaxTotalCount / api.MaxCount
	single := flood.CallerGroup{Connections: c.Connections, Items: 1, Count: 1}
	slow := flood.CallerGroup{Connections: c.Connections, Items: 1, Count: 1, Padding: 512, SendsSlowly: true}
	slowLarge := flood.CallerGroup{Connections: c.Connections / 10, Items: 1, Count: 1, Padding: api.MaxBodyBytes, SendsSlowly: true}
	batches := flood.CallerGroup{Connections: c.Connections / 10, Items: items, Count: api.MaxCount}
	manyItems := flood.CallerGroup{Connections: c.Connections / 10, Items: api.MaxItems, Count: 1, Padding: api.MaxBodyBytes}
	neverReading := flood.CallerGroup{Connections: c.Connections / 10, Items: items, Count: api.MaxCount, NeverReads: true}
	all := []flood.CallerGroup{single, slow, slowLarge, batches, manyItems, neverReading}
	for i := range all {
		all[i].Connections = all[i].Connections * 5 / 12 // as many in all as the first alone
	}
	return []overload{
		{"Single reserves", []flood.CallerGroup{single}},
		{"Slow senders", []flood.CallerGroup{slow}},
		{"Slow senders of 1 MiB", []flood.CallerGroup{slowLarge}},
		{"100,000 numbers a call", []flood.CallerGroup{batches}},
		{"1,000 items in 1 MiB", []flood.CallerGroup{manyItems}},
		{"100,000 numbers, never read", []flood.CallerGroup{neverReading}},
		{"All at once", all},
	}
}

func (c *overloadCommand) Run(ctx context.Context, w *workspace) error {
	binary, err := mutation.BuildBinary(w.dir, nil)
	if err != nil {
		return err
	}
	w.printTableHeader("Flood", "Connections", "Served", "Refused with 429", "429, median", "Bystander served", "Bystander, median", "Peak memory", "Elections")
	var failed error
	for _, o := range c.listFloods() {
		if !c.Match.MatchString(o.name) {
			continue
		}
		err := w.withCluster(ctx, faultcluster.Options{Binary: binary, Env: []string{memoryLimit}}, func(r *faultcluster.Cluster) error { return c.runFlood(ctx, w, r, o) })
		if err != nil {
			failed = errors.Join(failed, fmt.Errorf("%s: %w", o.name, err))
		}
	}
	return failed
}

// withCluster runs a test on a new cluster that has the flood's sequence.
func (w *workspace) withCluster(ctx context.Context, o faultcluster.Options, test func(*faultcluster.Cluster) error) (err error) {
	o.Dir, err = w.makeSubdirectory("cluster")
	if err != nil {
		return err
	}
	o.Flags = w.flags
	r, err := faultcluster.Start(ctx, o)
	if err != nil {
		return err
	}
	err = r.Nodes[0].DefineSequence(ctx, flood.Sequence, flood.Definition)
	if err == nil {
		err = test(r)
	}
	for _, crash := range r.ListCrashes() {
		err = errors.Join(err, errors.New(crash))
	}
	return errors.Join(err, r.Close())
}

func (c *overloadCommand) runFlood(ctx context.Context, w *workspace, r *faultcluster.Cluster, o overload) error {
	target, followers, err := r.FindRoles(ctx)
	if err != nil {
		return err
	}
	if c.Follower {
		target = followers[0]
	}
	// The bystander is an ordinary caller of the same node.
	groups := append([]flood.CallerGroup{{Connections: 1, Items: 1, Count: 1}}, o.groups...)
	stats, elections, err := runCallerGroups(ctx, r, c.For, groups, func(int) *faultcluster.Node { return target })
	if stats == nil {
		return err
	}
	var connections, served int
	var rejected []time.Duration
	for i, t := range stats[1:] {
		connections, served, rejected = connections+o.groups[i].Connections, served+len(t.Served), append(rejected, t.Rejected...)
	}
	peak, memoryErr := readPeakMemory(r)
	if peak > memoryCap {
		memoryErr = fmt.Errorf("a node grew to %d MB", peak/1e6)
	}
	bystander := stats[0]
	w.printTableRow(o.name, formatCount(connections), formatCount(served), formatCount(len(rejected)), formatMedian(rejected),
		formatCount(len(bystander.Served))+" of "+formatCount(len(bystander.Served)+len(bystander.Rejected)+len(bystander.Unexpected)+bystander.NoResponse),
		formatMedian(bystander.Served), fmt.Sprint(peak/1e6, " MB"), formatCount(elections))
	return errors.Join(err, memoryErr)
}

func formatMedian(samples []time.Duration) string {
	if len(samples) == 0 {
		return ""
	}
	return formatMilliseconds(flood.ComputeQuantile(samples, 0.5))
}

// runCallerGroups runs groups together. It gives an error, with the stats, for a
// wrong response, a wrong count or an election.
func runCallerGroups(ctx context.Context, r *faultcluster.Cluster, length time.Duration, groups []flood.CallerGroup, target func(group int) *faultcluster.Node) (stats []*flood.Stats, elections int, err error) {
	observer := r.ListMembers()[0]
	before, err := observer.GetStatus(ctx)
	if err != nil {
		return nil, 0, err
	}
	stats = make([]*flood.Stats, len(groups))
	var running sync.WaitGroup
	for i, group := range groups {
		running.Go(func() { stats[i] = group.Run(ctx, target(i).HTTP, r.Token(), length) })
	}
	running.Wait()

	var after api.Cluster
	if err := testcluster.WaitUntil(ctx, func() (err error) { after, err = observer.GetStatus(ctx); return err }); err != nil {
		return nil, 0, err
	}
	elections = int(after.Term - before.Term)
	if elections > 0 {
		err = fmt.Errorf("the term went from %d to %d", before.Term, after.Term)
	}
	for _, t := range stats {
		if len(t.Unexpected) > 0 {
			err = errors.Join(err, fmt.Errorf("%d wrong answers, such as %s", len(t.Unexpected), t.Unexpected[0]))
		}
	}
	return stats, elections, errors.Join(err, flood.Reconcile(ctx, observer, stats))
}

func readPeakMemory(r *faultcluster.Cluster) (peak uint64, err error) {
	for _, n := range r.ListMembers() {
		process, err := procfs.NewProc(n.PID())
		if err != nil {
			return 0, fmt.Errorf("%s is not running: %w", n.Name, err)
		}
		status, err := process.NewStatus()
		if err != nil {
			return 0, err
		}
		peak = max(peak, status.VmHWM)
	}
	return peak, nil
}
