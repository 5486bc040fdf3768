package fsm

import (
	"flag"
	"fmt"
	"io/fs"
	"math/rand/v2"
	"path/filepath"
	"runtime"
	"slices"
	"strconv"
	"testing"
	"time"
)

var largeRecords = flag.Int("records", 100_000, "ledger records under BenchmarkLarge; a tenth as many counters are added")

const callsPerEntry = 64

// bench is a test machine on a real disk.
type bench struct {
	*testMachine
	dir      string
	random   *rand.Rand
	commands int
}

func newBench(b *testing.B) *bench {
	machine := &bench{testMachine: &testMachine{tb: b, now: epoch, tenant: "default"}, dir: b.TempDir(), random: rand.New(rand.NewPCG(1, 1))}
	machine.Machine = must(Open(machine.dir, Options{}))
	b.Cleanup(func() { check(machine.Close()) })
	check(machine.defineSequence("orders", newDefinition("ORD-{yyyy}-{seq:8}")))
	scoped := newDefinition("INV-{yyyy}-{seq:6}")
	scoped.Scoped = true
	check(machine.defineSequence("invoices", scoped))
	return machine
}

// workload returns the nth command.
type workload func(machine *bench, n int) *Reserve

func newPlainReserve(*bench, int) *Reserve { return newSingleReserve("orders") }

func newKeyedReserve(_ *bench, n int) *Reserve {
	op := newSingleReserve("orders")
	op.Key = NewIdempotencyKey(strconv.Itoa(n))
	return op
}

// newGroupedKeyReserve uses the idempotency keys that the Go client gives to the commands of one request.
func newGroupedKeyReserve(_ *bench, n int) *Reserve {
	op := newSingleReserve("orders")
	op.Key = NewIdempotencyKey(fmt.Sprintf("%d.%d", n/callsPerEntry, n%callsPerEntry))
	return op
}

func newReferencedReserve(_ *bench, n int) *Reserve {
	op := newSingleReserve("orders")
	op.Items[0].Reference = "order-" + strconv.Itoa(n)
	return op
}

func newScopedReserve(n int) *Reserve {
	op := newSingleReserve("invoices")
	op.Items[0].Scope = "company-" + strconv.Itoa(n)
	return op
}

func newScopesWorkload(count int) workload {
	return func(machine *bench, _ int) *Reserve { return newScopedReserve(machine.random.IntN(count)) }
}

// encodeEntries encodes commands into entries whose times are a millisecond apart.
func (machine *bench) encodeEntries(load workload, commands, perEntry int) (entries [][]byte) {
	for ; commands > 0; commands -= perEntry {
		machine.serial, machine.now = machine.serial+1, machine.now.Add(time.Millisecond)
		batch := Batch{Serial: machine.serial}
		for range min(commands, perEntry) {
			machine.commands++
			batch.Commands = append(batch.Commands, machine.encodeOperation(load(machine, machine.commands)))
		}
		entries = append(entries, machine.encodeEntry(batch))
	}
	return entries
}

// runWorkload applies commands. A timer, if given, runs only during Apply.
func (machine *bench) runWorkload(timer *testing.B, load workload, commands, perEntry int) {
	const chunk = 1 << 15
	for ; commands > 0; commands -= chunk {
		if timer != nil {
			timer.StopTimer()
		}
		entries := machine.encodeEntries(load, min(commands, chunk), perEntry)
		if timer != nil {
			timer.StartTimer()
		}
		var applied AppliedEntry
		for _, entry := range entries {
			applied = must(machine.Apply(machine.GetAppliedIndex()+1, entry))
		}
		if failure := must(ParseResult(applied.BatchResults[0].Results[0])).Error; failure != nil {
			machine.tb.Fatal(failure)
		}
	}
}

// BenchmarkApply measures one reserve command within an entry.
func BenchmarkApply(b *testing.B) {
	const sequences, scopes = 10_000, 100_000
	for _, c := range []struct {
		name     string
		perEntry int
		prepare  func(*bench)
		load     workload
	}{
		{name: "plain/1", perEntry: 1, load: newPlainReserve},
		{name: "plain/64", perEntry: 64, load: newPlainReserve},
		{name: "plain/256", perEntry: 256, load: newPlainReserve},
		{name: "keyed/64", perEntry: 64, load: newKeyedReserve},
		{name: "joined/64", perEntry: 64, load: newGroupedKeyReserve},
		{name: "referenced/64", perEntry: 64, load: newReferencedReserve},
		{name: "new-scopes/64", perEntry: 64, load: func(_ *bench, n int) *Reserve { return newScopedReserve(n) }},
		{name: "scopes/64", perEntry: 64, load: newScopesWorkload(scopes), prepare: func(machine *bench) {
			machine.runWorkload(nil, func(_ *bench, n int) *Reserve { return newScopedReserve(n % scopes) }, scopes, 256)
		}},
		{name: "sequences/64", perEntry: 64, load: func(machine *bench, _ int) *Reserve {
			return newSingleReserve(strconv.Itoa(machine.random.IntN(sequences)))
		}, prepare: func(machine *bench) {
			op := must(machine.planDefine("0", newDefinition("S{seq}")))
			for n := range sequences {
				op.Key = strconv.Itoa(n)
				machine.applyOperation(op)
			}
		}},
	} {
		b.Run(c.name, func(b *testing.B) {
			machine := newBench(b)
			if c.prepare != nil {
				c.prepare(machine)
			}
			b.ReportAllocs()
			b.ResetTimer()
			machine.runWorkload(b, c.load, b.N, c.perEntry)
		})
	}
}

// BenchmarkImport measures one row, parsed and applied in chunks.
func BenchmarkImport(b *testing.B) {
	const chunk = 5000
	for _, c := range []struct {
		name, format string
		shuffled     bool
	}{{"ascending", "A{seq:9}", false}, {"shuffled", "A{seq:9}", true}, {"random", "A{random:9}", false}} {
		b.Run(c.name, func(b *testing.B) {
			machine := newBench(b)
			check(machine.defineSequence("a", newDefinition(c.format)))
			r, values := machine.findSequence("a").Current, machine.random.Perm(b.N)
			if !c.shuffled {
				slices.Sort(values)
			}
			b.ResetTimer()
			for part := range slices.Chunk(values, chunk) {
				op := &Import{Sequence: "a", Revision: r.Serial}
				for _, value := range part {
					pos, _ := r.LocateNumber("", fmt.Sprintf("A%09d", value+1), Date{})
					op.Rows = append(op.Rows, ImportRow{Position: pos})
				}
				machine.log = nil
				if must(DecodeOutput(op, machine.applyOperation(op))).Imported != len(part) {
					b.Fatal("a row was not imported")
				}
			}
		})
	}
}

// BenchmarkHold times a hold and its confirm.
func BenchmarkHold(b *testing.B) {
	machine := newBench(b)
	for n := 0; n < b.N; n += callsPerEntry {
		var holds, confirms [][]byte
		for i := range callsPerEntry {
			item := ReserveItem{Sequence: "orders", Holder: strconv.Itoa(n + i)}
			holds = append(holds, machine.encodeOperation(&Hold{Item: item, TTL: hourMillis}))
			item.Number = fmt.Sprintf("ORD-2024-%08d", n+i+1)
			confirms = append(confirms, machine.encodeOperation(&Reserve{Items: []ReserveItem{item}}))
		}
		machine.applyCommands(holds...)
		machine.log = nil
		if machine.applyCommands(confirms...)[0].Error != nil {
			b.Fatal("a confirm was rejected")
		}
	}
}

func (machine *bench) measureDiskBytes() (total int64) {
	must(machine.Sync())
	check(filepath.WalkDir(machine.dir, func(_ string, entry fs.DirEntry, _ error) error {
		if info, err := entry.Info(); err == nil { // a compaction may have removed the file
			total += info.Size()
		}
		return nil
	}))
	return total
}

func measureHeapMegabytes() float64 {
	var stats runtime.MemStats
	runtime.GC()
	runtime.ReadMemStats(&stats)
	return float64(stats.HeapAlloc) / 1e6
}

// BenchmarkLarge times reads and writes on a state of the size that -records gives.
func BenchmarkLarge(b *testing.B) {
	machine, records := newBench(b), *largeRecords
	machine.runWorkload(nil, newPlainReserve, records, callsPerEntry)
	perRecord, filled := float64(machine.measureDiskBytes())/float64(records), machine.now
	machine.runWorkload(nil, func(_ *bench, n int) *Reserve { return newScopedReserve(n - records) }, records/10, callsPerEntry)
	read := func(name string, f func(b *testing.B, v *View, seq *Sequence)) {
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				v := must(machine.OpenView())
				f(b, v, must(v.GetSequence(machine.tenant, "orders")))
				check(v.Close())
			}
		})
	}
	read("explain", func(b *testing.B, v *View, seq *Sequence) {
		if a := must(v.ExplainNumber(seq, "", fmt.Sprintf("ORD-2024-%08d", 1+machine.random.IntN(records)), Date{})); a.Status != StatusIssued {
			b.Fatal(a.Detail)
		}
	})
	read("ledger-page", func(_ *testing.B, v *View, seq *Sequence) {
		left := 100
		must(v.ScanLedger(seq, Query{From: epoch.UnixMilli() + machine.random.Int64N(filled.Sub(epoch).Milliseconds())}, "", func(*Record) bool {
			left--
			return left >= 0
		}))
	})
	read("export", func(b *testing.B, v *View, seq *Sequence) {
		before, most, count := measureHeapMegabytes(), 0.0, 0
		var text []byte
		for at, more := Cursor(""), true; more; more = at != "" {
			at = must(v.ScanLedger(seq, Query{}, at, func(r *Record) bool {
				printer := r.Revision.NewPrinter(&r.Allocation)
				text = printer.Append(text[:0], r.Allocation.First)
				count++
				if count%(records/4) == 0 {
					most = max(most, measureHeapMegabytes()-before)
				}
				return true
			}))
		}
		b.ReportMetric(most, "MB-held")
		b.ReportMetric(perRecord, "disk-B/record")
	})
	for _, c := range []struct {
		name string
		load workload
	}{{"reserve", newPlainReserve}, {"reserve-any-scope", newScopesWorkload(records / 10)}} {
		b.Run(c.name, func(b *testing.B) {
			machine.runWorkload(b, c.load, b.N, callsPerEntry)
			b.StopTimer()
			b.ReportMetric(measureHeapMegabytes(), "MB-heap")
		})
	}
}
