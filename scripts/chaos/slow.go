//go:build linux

package main

import (
	"context"
	"errors"
	"slices"
	"time"

	"example.com/numero/scripts/chaos/internal/faultcluster"
	"example.com/numero/scripts/chaos/internal/flood"
	"example.com/numero/scripts/chaos/internal/mutation"
	"example.com/numero/scripts/chaos/internal/network"
)

type slowCommand struct {
	RoundTrip time.Duration `default:"30ms" help:"Between any two nodes."`
	Sync      time.Duration `default:"20ms" help:"Added to each write to the log."`
	For       time.Duration `default:"60s" help:"How long the load lasts."`
}

func (c *slowCommand) Run(ctx context.Context, w *workspace) error {
	const callersPerNode = 32
	binary, err := mutation.BuildBinary(w.dir, mutation.Failpoints)
	if err != nil {
		return err
	}
	slowDown := func(r *faultcluster.Cluster) { // the cluster has to form under these conditions too
		var links []network.Link
		for _, n := range r.Nodes {
			n.Controls.LogDelay.Store(int64(c.Sync))
			links = append(links, r.ListLinks(n)...)
		}
		r.Network.ApplyCondition(network.Condition{Delay: c.RoundTrip / 2}, links...)
	}
	return w.withCluster(ctx, faultcluster.Options{Binary: binary, Proxied: true, BeforeStart: slowDown}, func(r *faultcluster.Cluster) error {
		groups := slices.Repeat([]flood.CallerGroup{{Connections: callersPerNode, Items: 1, Count: 1}}, faultcluster.MemberCount)
		stats, elections, err := runCallerGroups(ctx, r, c.For, groups, func(i int) *faultcluster.Node { return r.ListMembers()[i] })
		var served []time.Duration
		failed := 0
		for _, t := range stats {
			served, failed = append(served, t.Served...), failed+len(t.Rejected)+len(t.Unexpected)+t.NoResponse
		}
		if failed > 0 {
			err = errors.Join(err, errors.New("some calls failed"))
		}
		w.printTableHeader("Round trip", "Sync", "Callers", "For", "Served", "Failed", "Median", "Worst", "Elections")
		w.printTableRow(formatMilliseconds(c.RoundTrip), formatMilliseconds(c.Sync), formatCount(callersPerNode*faultcluster.MemberCount), c.For.String(),
			formatCount(len(served)), formatCount(failed), formatMedian(served), formatMilliseconds(flood.ComputeQuantile(served, 1)), formatCount(elections))
		return err
	})
}
