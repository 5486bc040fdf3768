package e2e

import (
	"slices"
	"testing"
	"time"

	"example.com/numero/api"
	"example.com/numero/client"
	"example.com/numero/internal/testcluster"
)

// BenchmarkArchiveThroughput compares two clusters of three, one with a shared
// archive and one without. They take turns, so that a drift of the machine hits both.
func BenchmarkArchiveThroughput(b *testing.B) {
	const roundCount, roundDuration = 10, 2 * time.Second
	archiving, _ := startWithArchive(b, 3)
	clusters := []*testcluster.Cluster{startWithOrders(b, 3), archiving}
	var rates [2][]float64
	var ratios []float64
	for round := range roundCount {
		for turn := range clusters {
			index := (round + turn) % len(clusters)
			rates[index] = append(rates[index], measureRequestRate(b, clusters[index], func() { time.Sleep(roundDuration) }))
		}
		ratios = append(ratios, rates[1][round]/rates[0][round])
	}
	b.ReportMetric(computeMedian(rates[0]), "without-calls/s")
	b.ReportMetric(computeMedian(rates[1]), "with-calls/s")
	b.ReportMetric(100*(1-computeMedian(ratios)), "cost-%")
	b.ReportMetric(0, "ns/op")
}

func computeMedian(values []float64) float64 {
	sorted := slices.Sorted(slices.Values(values))
	return (sorted[(len(sorted)-1)/2] + sorted[len(sorted)/2]) / 2
}

// BenchmarkArchiveLoss kills every node of three under 64 callers and restores the
// archive. It reports the time from the last write that survived to the kill.
func BenchmarkArchiveLoss(b *testing.B) {
	const trialCount = 10
	var losses []float64
	for trial := range trialCount {
		c, archive := startWithArchive(b, 3)
		stop := startBusyCallers(b, c)
		time.Sleep(1500*time.Millisecond + time.Duration(trial)*53*time.Millisecond) // varies the phase of the uploads
		killedAt := time.Now()
		killNodes(c.Nodes...)
		_, _ = stop() // the callers fail with their node
		restoreInPlace(b, c, archive)
		losses = append(losses, max(killedAt.Sub(getClusterStatus(b, c).Seal.AsOf).Seconds(), 0))
		killNodes(c.Nodes...)
	}
	b.ReportMetric(computeMedian(losses), "median-lost-s")
	b.ReportMetric(slices.Max(losses), "most-lost-s")
	b.ReportMetric(0, "ns/op")
}

// BenchmarkArchiveRestore restores a ledger that lies wholly in log segments, after an empty full backup.
func BenchmarkArchiveRestore(b *testing.B) {
	c, archive := startWithArchive(b, 1)
	fillLedger(b, c)
	n := c.Nodes[0]
	requireNoError(b, n.Stop())
	requireNoError(b, n.Wipe())
	measureCommand(b, c, "restore", "snapshot", "restore", archive, "--data-dir", n.Dir)
	startNodes(b, n)
	assertLastRecordRestored(b, c.NewClient())
	b.ReportMetric(0, "ns/op")
}

func assertLastRecordRestored(b *testing.B, root *client.Client) {
	last, err := root.Explain(b.Context(), "orders", formatOrder(*records), "")
	if err != nil || last.Status != api.StatusIssued || len(last.Records) != 1 || last.Records[0].Count != 1 {
		b.Fatalf("after the restore, %s has no record of its own: %+v, %v", formatOrder(*records), last, err)
	}
}
