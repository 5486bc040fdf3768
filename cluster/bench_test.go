//go:build unix

package cluster

import (
	"context"
	"fmt"
	"sync"
	"sync/atomic"
	"syscall"
	"testing"
	"time"
)

// BenchmarkSubmit reserves one value a call from three nodes in this process. Its
// processor time is that of all three, and is steadier than its rate on a busy machine.
func BenchmarkSubmit(b *testing.B) {
	for _, store := range logStores {
		b.Run("store="+store, func(b *testing.B) {
			leader, followers := waitForLeader(b, startCluster(b, 3, withLogStore(store)))
			for i, via := range []string{"leader", "follower"} {
				n := []*testNode{leader, followers[0]}[i]
				for _, callers := range []int{1, 64, 256} {
					b.Run(fmt.Sprintf("via=%s/callers=%d", via, callers), func(b *testing.B) { benchmarkSubmit(b, n, callers) })
				}
			}
		})
	}
}

func benchmarkSubmit(b *testing.B, n *testNode, callers int) {
	b.ReportAllocs()
	index, spent := n.group.LastIndex(), getProcessorTime(b)
	var calls atomic.Int64
	var all sync.WaitGroup
	for range callers {
		all.Go(func() {
			for calls.Add(1) <= int64(b.N) {
				if _, _, err := n.SubmitCommand(context.Background(), reserveOne); err != nil {
					b.Error(err)
					return
				}
			}
		})
	}
	all.Wait()
	b.ReportMetric(float64(b.N)/b.Elapsed().Seconds(), "calls/s")
	b.ReportMetric(float64(getProcessorTime(b)-spent)/float64(b.N), "cpu-ns/op")
	b.ReportMetric(float64(b.N)/float64(max(1, n.group.LastIndex()-index)), "calls/entry")
}

func getProcessorTime(b *testing.B) time.Duration {
	var usage syscall.Rusage
	requireNoError(b, syscall.Getrusage(syscall.RUSAGE_SELF, &usage))
	return time.Duration(usage.Utime.Nano() + usage.Stime.Nano())
}

// BenchmarkRead measures the wait that makes a read linearizable, on three nodes in this process.
func BenchmarkRead(b *testing.B) {
	leader, followers := waitForLeader(b, startCluster(b, 3))
	for via, n := range map[string]*testNode{"leader": leader, "follower": followers[0]} {
		b.Run("via="+via, func(b *testing.B) {
			b.ReportAllocs()
			for b.Loop() {
				requireNoError(b, n.WaitForReadIndex(b.Context()))
			}
		})
	}
}
