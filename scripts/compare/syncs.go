//go:build linux

package main

import (
	"context"
	"fmt"
	"log"
	"math"
	"time"

	"example.com/numero/internal/loadgen"
	"example.com/numero/scripts/compare/internal/system"
)

// probeDelay is far longer than a call that waits for no delayed sync.
const probeDelay = 20 * time.Millisecond

type syncsCmd struct{ selection }

func (s *syncsCmd) Run(ctx context.Context, b *bench) error {
	report, err := b.checkSyncs(ctx, s.listContenders())
	fmt.Print(report)
	return err
}

// checkSyncs fails unless every contender that claims to be safe waits for a
// sync on a majority. The unsafe one is the control, which the check must catch.
func (b *bench) checkSyncs(ctx context.Context, among []contender) (string, error) {
	t := newTable("System", "Syncs a lone call: leader, followers", "Fastest call with two nodes' syncs "+formatDuration(probeDelay)+" slower", "Waits for a majority's sync")
	for _, c := range among {
		if c.hasSlowSyncs {
			continue
		}
		log.Printf("checking the syncs of %s", c.name)
		if err := b.withCluster(ctx, c.newSystem(b), true, func(cluster *system.Cluster) error {
			syncs, fastest, err := probeSyncs(ctx, cluster)
			if err != nil {
				return err
			}
			waits := fastest >= probeDelay
			if waits == c.isUnsafe {
				return fmt.Errorf("with two nodes' syncs %v slower, the fastest call took %v, which contradicts its settings", probeDelay, fastest)
			}
			t.addRow(c.title, fmt.Sprintf("%.1f, %.1f, %.1f", syncs[0], syncs[1], syncs[2]), formatDuration(fastest), map[bool]string{true: "yes", false: "no"}[waits])
			return nil
		}); err != nil {
			return "", fmt.Errorf("%s: %w", c.name, err)
		}
	}
	return t.String(), nil
}

// probeSyncs counts each node's syncs for a lone caller, and then slows each
// pair of nodes in turn. Every majority includes one of the pair, so a system
// that syncs on a majority can answer no call sooner than the delay.
func probeSyncs(ctx context.Context, cluster *system.Cluster) (syncs [system.NodeCount]float64, fastest time.Duration, err error) {
	driver, err := cluster.System.NewDriver(ctx, plain1.workload, plain1.callers)
	if err != nil {
		return syncs, 0, err
	}
	watch := func(offset int) *system.SyncWatch { return cluster.Nodes[cluster.GetNodeIndex(offset)].Syncs }
	for offset := range syncs {
		syncs[offset] = -float64(watch(offset).Count())
	}
	counted, err := loadgen.Run(ctx, driver, loadgen.Plan{MinRequests: 200})
	if err != nil {
		return syncs, 0, err
	}
	for offset := range syncs {
		syncs[offset] = (syncs[offset] + float64(watch(offset).Count())) / float64(counted.Requests)
	}
	fastest = math.MaxInt64
	for spared := range system.NodeCount {
		for offset := range system.NodeCount {
			watch(offset).SetDelay(probeDelay)
		}
		watch(spared).SetDelay(0)
		// The warm-up outlasts any sync that began before the change.
		slowed, err := loadgen.Run(ctx, driver, loadgen.Plan{Warmup: 4 * probeDelay, Duration: 6 * probeDelay})
		if err != nil {
			return syncs, 0, err
		}
		fastest = min(fastest, slowed.GetLatency(0))
	}
	return syncs, fastest, nil
}
