package fsm

import (
	"fmt"
	"testing"
	"time"

	"example.com/numero/rule"
)

// BenchmarkAuditOverhead times one reserve in format 1, which has no date index, feed
// or checkpoints, and in the current format. "hash" times that reserve's share of a checkpoint.
func BenchmarkAuditOverhead(b *testing.B) {
	for _, sequenceCount := range []int{1, 10_000} {
		openBench := func(b *testing.B, format int) (*bench, workload) {
			machine := &bench{testMachine: &testMachine{tb: b, now: epoch, lastEntryAt: epoch, tenant: "default", format: format}, dir: b.TempDir()}
			machine.Machine = must(Open(machine.dir, Options{}))
			b.Cleanup(func() { check(machine.Close()) })
			for index := range sequenceCount {
				check(machine.defineSequence(fmt.Sprint("s", index), newDefinition("ORD-{yyyy}-{seq:8}")))
			}
			return machine, func(_ *bench, n int) *Reserve { return newSingleReserve(fmt.Sprint("s", n%sequenceCount)) }
		}
		for _, format := range []int{Format1, Version} {
			b.Run(fmt.Sprintf("sequences=%d/format=%d", sequenceCount, format), func(b *testing.B) {
				machine, load := openBench(b, format)
				b.ResetTimer()
				machine.runWorkload(b, load, b.N, callsPerEntry)
			})
		}
		b.Run(fmt.Sprintf("sequences=%d/hash", sequenceCount), func(b *testing.B) {
			machine, load := openBench(b, Version)
			machine.runWorkload(nil, load, b.N, callsPerEntry)
			machine.now = machine.now.Add(24 * time.Hour)
			b.ResetTimer()
			tickCount := machine.runDueTicks()
			b.ReportMetric(float64(b.Elapsed().Microseconds())/float64(tickCount), "us/tick")
		})
	}
}

// BenchmarkPeriod reads a period of 1,000 records, which are spread evenly through ledgers of two sizes.
func BenchmarkPeriod(b *testing.B) {
	const periodRecords = 1000
	lastYear := DateRange{rule.DayOf(2023, 1, 1).Civil(), rule.DayOf(2024, 1, 1).Civil() - 1}
	for _, ledgerRecords := range []int{100_000, 1_000_000} {
		machine := newBench(b)
		machine.format = Version
		machine.runWorkload(nil, func(_ *bench, n int) *Reserve {
			op := newSingleReserve("orders")
			if n%(ledgerRecords/periodRecords) == 0 {
				op.Items[0].Date = Date{Given: true, At: lastYear.Through}
			}
			return op
		}, ledgerRecords, callsPerEntry)
		v := must(machine.OpenView())
		selected, seq := v.SelectDates(&lastYear), machine.findSequence("orders")
		b.Run(fmt.Sprintf("ledger=%d/report", ledgerRecords), func(b *testing.B) {
			for b.Loop() {
				reports, _, err := selected.ListReport(seq, "", "", 100)
				if err != nil || reports[0].Counts[StatusIssued] != periodRecords {
					b.Fatal(reports, err)
				}
			}
		})
		b.Run(fmt.Sprintf("ledger=%d/first-page", ledgerRecords), func(b *testing.B) {
			for b.Loop() {
				recordCount := 0
				must(selected.ScanLedger(seq, Query{}, "", func(*Record) bool {
					recordCount++
					return recordCount <= 100
				}))
			}
		})
		check(v.Close())
	}
}
