//go:build linux

// Package failover measures what callers of the surviving nodes see when one
// node of three fails: the longest pause between two successful calls.
package failover

import (
	"context"
	"errors"
	"slices"
	"sync"
	"sync/atomic"
	"syscall"
	"time"

	"example.com/numero/internal/testcluster"
	"example.com/numero/scripts/chaos/internal/network"
)

// Cluster is three nodes, known by number, of Numero or of what it is compared with.
type Cluster interface {
	// Write makes one durable write through a node.
	Write(ctx context.Context, node int) error
	WaitForLeader(ctx context.Context) (int, error)
	// Stop sends a signal that ends the process, and waits for that.
	Stop(ctx context.Context, node int, signal syscall.Signal) error
	Signal(node int, signal syscall.Signal)
	// WaitHealthy starts the nodes that are down, and waits until all are ready.
	WaitHealthy(ctx context.Context) error
	Network() *network.Network
	Close() error
}

var nodes = []int{0, 1, 2}

// Fault is one row of the table.
type Fault struct {
	Name string
	// Proxied says that the fault needs the Cluster's Network.
	Proxied  bool
	follower bool
	// before and after run outside the measurement.
	before, during, after func(ctx context.Context, c Cluster, target int) error
}

func newStopAction(signal syscall.Signal) func(context.Context, Cluster, int) error {
	return func(ctx context.Context, c Cluster, target int) error { return c.Stop(ctx, target, signal) }
}

func newSignalAction(signal syscall.Signal) func(context.Context, Cluster, int) error {
	return func(_ context.Context, c Cluster, target int) error { c.Signal(target, signal); return nil }
}

func newPartitionFault(name string, choose func(target int, links []network.Link) []network.Link) Fault {
	var heal func()
	return Fault{
		Name: name, Proxied: true,
		during: func(_ context.Context, c Cluster, target int) error {
			heal = c.Network().ApplyCondition(network.Condition{Cut: true}, choose(target, network.Between(target, nodes...))...)
			return nil
		},
		after: func(context.Context, Cluster, int) error { heal(); return nil },
	}
}

// ListOneWayFaults are further rows, for a leader that is cut off in one direction.
func ListOneWayFaults() []Fault {
	return []Fault{newPartitionFault("Leader cannot send", network.From), newPartitionFault("Leader cannot receive", network.To)}
}

// ListFaults gives the rows in order.
func ListFaults() []Fault {
	return []Fault{
		{Name: "Leader killed", during: newStopAction(syscall.SIGKILL)},
		{Name: "Leader stopped with SIGTERM", during: newStopAction(syscall.SIGTERM)},
		{Name: "Leader frozen", during: newSignalAction(syscall.SIGSTOP), after: newSignalAction(syscall.SIGCONT)},
		newPartitionFault("Leader cut off", func(_ int, links []network.Link) []network.Link { return links }),
		{Name: "Follower killed", follower: true, during: newStopAction(syscall.SIGKILL)},
		{Name: "Follower frozen for 0.5 s, and thawed", follower: true, during: func(_ context.Context, c Cluster, target int) error {
			c.Signal(target, syscall.SIGSTOP)
			time.Sleep(500 * time.Millisecond)
			c.Signal(target, syscall.SIGCONT)
			return nil
		}},
		{Name: "Follower rejoining", follower: true, before: newStopAction(syscall.SIGKILL), during: func(ctx context.Context, c Cluster, _ int) error {
			return c.WaitHealthy(ctx)
		}},
	}
}

// Sample is what the callers saw of one occurrence of a fault.
type Sample struct {
	Pause time.Duration
	// Errors are those of the calls that failed.
	Errors []error
}

// successes is how many calls each caller must complete before the fault, and again after it.
const successes = 40

// Measure injects a fault once, with a caller on each surviving node, and lets the cluster recover.
func Measure(ctx context.Context, c Cluster, f Fault) (sample Sample, err error) {
	target, err := c.WaitForLeader(ctx)
	if err != nil {
		return sample, err
	}
	if f.follower {
		target = (target + 1) % len(nodes)
	}
	step := func(action func(context.Context, Cluster, int) error) {
		if action != nil && err == nil {
			err = action(ctx, c, target)
		}
	}
	step(f.before)

	var callers []*caller
	var running sync.WaitGroup
	var done atomic.Bool
	for _, node := range slices.Delete(slices.Clone(nodes), target, target+1) {
		caller := new(caller)
		callers = append(callers, caller)
		running.Go(func() { caller.run(ctx, c, node, &done) })
	}
	progress := func(ctx context.Context, _ Cluster, _ int) (err error) {
		targets := []int64{callers[0].succeeded.Load() + successes, callers[1].succeeded.Load() + successes}
		return testcluster.WaitUntil(ctx, func() error {
			if callers[0].succeeded.Load() < targets[0] || callers[1].succeeded.Load() < targets[1] {
				return errors.New("the callers get no answers")
			}
			return nil
		})
	}
	step(progress)
	step(f.during)
	step(progress)
	done.Store(true)
	running.Wait()

	step(f.after)
	step(func(ctx context.Context, c Cluster, _ int) error { return c.WaitHealthy(ctx) })
	for _, caller := range callers {
		sample.Pause, sample.Errors = max(sample.Pause, caller.Pause), append(sample.Errors, caller.Errors...)
	}
	return sample, err
}

type caller struct {
	Sample
	succeeded atomic.Int64
}

func (c *caller) run(ctx context.Context, cluster Cluster, node int, done *atomic.Bool) {
	var last time.Time
	for !done.Load() {
		if err := cluster.Write(ctx, node); err != nil {
			c.Errors = append(c.Errors, err)
			time.Sleep(time.Millisecond)
			continue
		}
		if !last.IsZero() {
			c.Pause = max(c.Pause, time.Since(last))
		}
		last = time.Now()
		c.succeeded.Add(1)
	}
}
