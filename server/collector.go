package server

import (
	"os"
	"runtime"
	"runtime/debug"
	"runtime/metrics"
)

const (
	heapHeadroom     = 32 << 20
	minGrowthPercent = 50
	// The runtime's heap goal is never below this size times GOGC/100.
	runtimeHeapFloor = 4 << 20
)

// PaceCollector lets the heap grow by heapHeadroom between collections, or by half if that is more.
// The default, GOGC=100, would collect a node's few megabytes a hundred times a second under load, and
// waste memory under many connections. GOGC, if set, takes precedence.
func PaceCollector() {
	if os.Getenv("GOGC") == "" {
		updateGCPercent(struct{}{})
	}
}

// updateGCPercent reschedules itself after each collection, with a cleanup on an unreachable object.
func updateGCPercent(struct{}) {
	scanned := []metrics.Sample{{Name: "/gc/heap/live:bytes"}, {Name: "/gc/scan/stack:bytes"}}
	metrics.Read(scanned)
	debug.SetGCPercent(computeGrowthPercent(scanned[0].Value.Uint64() + scanned[1].Value.Uint64()))
	runtime.AddCleanup(new([64]byte), updateGCPercent, struct{}{})
}

func computeGrowthPercent(live uint64) int {
	return max(minGrowthPercent, int(100*heapHeadroom/max(live, runtimeHeapFloor)))
}
