package fsm

import (
	"errors"
	"fmt"
	"io"
	"slices"
	"strconv"
	"sync"
	"testing"
	"time"

	"github.com/cockroachdb/pebble/v2/vfs"

	"example.com/numero/internal/errorcode"
	"example.com/numero/rule"
)

func assertEqual[T comparable](t *testing.T, what string, got, expected T) {
	t.Helper()
	if got != expected {
		t.Fatalf("%s: got %v, expected %v", what, got, expected)
	}
}

func newOrders(t *testing.T) *testMachine {
	machine := newTestMachine(t)
	check(machine.defineSequence("orders", newDefinition("A{seq}")))
	return machine
}

func (machine *testMachine) reserveNext(sequence string) string {
	return machine.formatNumbers(&machine.applyOperation(newSingleReserve(sequence)).Allocations[0])[0]
}

func TestBatchTakesEffectOnce(t *testing.T) {
	machine := newOrders(t)
	batch := func(session byte, serial uint64) Batch {
		return Batch{Session: SessionID{session}, Serial: serial, Commands: [][]byte{machine.encodeOperation(newSingleReserve("orders"))}}
	}
	applyAndDescribe := func(batches ...Batch) (values string) {
		for _, r := range machine.applyBatches(batches...) {
			if r.Dropped {
				values += "-"
			} else {
				values += fmt.Sprint(must(ParseResult(r.Results[0])).Allocations[0].First)
			}
		}
		return values
	}
	assertEqual(t, "twice in one entry", applyAndDescribe(batch(1, 1), batch(1, 1), batch(2, 1)), "112")
	clearCaches(machine.Machine)
	assertEqual(t, "resent after a restart, then overtaken", applyAndDescribe(batch(1, 1), batch(1, 2), batch(1, 1)), "13-")

	machine.now = machine.now.AddDate(1, 0, 0)
	for session := range byte(maxSessions - 1) {
		machine.applyBatches(Batch{Session: SessionID{100 + session}, Serial: 1})
	}
	assertEqual(t, "the oldest session that is kept", applyAndDescribe(batch(1, 2)), "3")
	origins := slices.DeleteFunc(dumpState(machine.Machine), func(p pair) bool { return table(p.key[0]) != tableSession })
	assertEqual(t, "origins stored", len(origins), maxSessions)
	machine.checkReplica(clearCaches)
}

func TestPowerLossLeavesAPrefixOfTheLog(t *testing.T) {
	machine := newOrders(t)
	hashes := map[uint64][32]byte{}
	var disks []*vfs.MemFS
	for i := range 12 {
		machine.applyOperation(&Reserve{Key: NewIdempotencyKey(strconv.Itoa(i)), Items: []ReserveItem{{Sequence: "orders", Count: 2}}})
		hashes[machine.GetAppliedIndex()] = computeHash(machine.Machine)
		if i%5 == 0 {
			assertEqual(t, "synced index", must(machine.Sync()), machine.GetAppliedIndex())
		}
		disks = append(disks, machine.fs.CrashClone(vfs.CrashCloneCfg{}))
	}
	for i, disk := range disks {
		m := must(Open("state", Options{FS: disk}))
		assertEqual(t, "index after the loss", m.GetAppliedIndex(), uint64(2+i/5*5))
		assertEqual(t, "state after the loss", computeHash(m), hashes[m.GetAppliedIndex()])
		for index, entry := range machine.log { // entries that the state holds are skipped
			must(m.Apply(uint64(index+1), entry))
		}
		assertEqual(t, "state after the replay", computeHash(m), computeHash(machine.Machine))
		check(m.Close())
	}
}

func TestSnapshotAndTailEqualTheWholeLog(t *testing.T) {
	machine := newOrders(t)
	for range 5 {
		machine.reserveNext("orders")
	}
	machine.checkReplica(func(m *Machine) { check(m.Replace(newPairReader(dumpState(m), io.EOF))) })
}

func TestReplaceIsAllOrNothing(t *testing.T) {
	machine := newOrders(t)
	backup := dumpState(machine.Machine)
	machine.reserveNext("orders")
	before, view := computeHash(machine.Machine), must(machine.OpenView())
	if err := machine.Replace(newPairReader(backup, io.ErrUnexpectedEOF)); !errors.Is(err, io.ErrUnexpectedEOF) {
		t.Fatalf("a cut stream gave %v", err)
	}
	assertEqual(t, "state after a cut stream", computeHash(machine.Machine), before)

	check(machine.Replace(newPairReader(backup, io.EOF)))
	assertEqual(t, "a view of the old state", must(view.ComputeHash()), before)
	reopened := must(Open("state", Options{FS: machine.fs.CrashClone(vfs.CrashCloneCfg{})}))
	assertEqual(t, "state after a power loss", computeHash(reopened), computeHash(machine.Machine))
	check(errors.Join(reopened.Close(), view.Close()))
	assertEqual(t, "generations on disk", len(must(machine.fs.List("state"))), 1)
}

func TestDryRunChangesNoState(t *testing.T) {
	machine := newOrders(t)
	machine.reserveNext("orders")
	d := newDefinition("B{seq}")
	d.Timezone = "Asia/Tokyo"
	edit, token := must(machine.planDefine("orders", d)), Token{Hash: TokenHash{1}}
	check(machine.RunDryRun(machine.now, getZoneOffset, func(dryRun *DryRun) {
		for _, op := range []Operation{edit, newSingleReserve("orders"), &CreateToken{Token: token}, &DeleteTenant{}, &SealForFinalBackup{}} {
			if failure := dryRun.Apply(Command{Tenant: machine.tenant, Operation: op}).Error; failure != nil {
				t.Errorf("%T: %v", op, failure)
			}
		}
	}))
	assertEqual(t, "token", machine.FindToken(token.Hash.ID()), nil)
	check(machine.defineSequence("orders", newDefinition("C{seq}")))
	assertEqual(t, "next number", machine.reserveNext("orders"), "C2")
	machine.checkReplica(func(*Machine) {})
}

func TestCommandPreparedBeforeAChangeIsStale(t *testing.T) {
	machine := newOrders(t)
	isStale := func(what string, r Result) {
		t.Helper()
		if r.Error == nil || r.Error.Code != errorcode.Stale {
			t.Errorf("%s gave %+v", what, r)
		}
	}
	unsafeOnceUsed := must(machine.planDefine("orders", newDefinition("A1{seq}")))
	machine.reserveNext("orders")
	isStale("an edit planned before the first reserve", machine.applyOperation(unsafeOnceUsed))

	d := newDefinition("N{seq}")
	d.Namespace, d.Timezone = "shared", "Asia/Tokyo"
	one, two := must(machine.planDefine("one", d)), must(machine.planDefine("two", d))
	results := machine.applyCommands(machine.encodeOperation(one), machine.encodeOperation(two), machine.encodeOperation(newSingleReserve("one")))
	isStale("a neighbour planned at the same time", results[1])
	isStale("a reserve in a zone that the entry lacks", results[2])
	isStale("an instant read in another zone", machine.applyOperation(&Reserve{Items: []ReserveItem{{Sequence: "one", Count: 1, Date: Date{Given: true, Zone: "UTC"}}}}))
	isStale("a claim read through another revision", machine.applyOperation(&Claim{Sequence: "one", Revision: 7}))
}

func TestLongWorkGoesInBoundedSteps(t *testing.T) {
	const items = 2*stepBudget + 1
	machine := newTestMachine(t)
	d := newDefinition("A{seq}")
	d.Scoped = true
	check(machine.defineSequence("a", d))
	count := func(t table) int {
		return len(slices.DeleteFunc(dumpState(machine.Machine), func(p pair) bool { return table(p.key[0]) != t }))
	}
	inSteps := func(what string) {
		t.Helper()
		if ticks := machine.runDueTicks(); ticks < 3 {
			t.Errorf("%s took only %d ticks", what, ticks)
		}
	}
	var commands [][]byte
	for i := range items {
		commands = append(commands, machine.encodeOperation(&Hold{Item: ReserveItem{Sequence: "a", Scope: strconv.Itoa(i), Holder: "h"}, TTL: 1}))
	}
	machine.applyCommands(commands...)
	machine.now = machine.now.Add(time.Second)
	inSteps("expiry")
	assertEqual(t, "holds left", count(tableHold)+count(tableHolder)+count(tableExpiry), 0)

	// A backup from the middle of an unseal is restored under a seal of its own.
	machine.restore(dumpState(machine.Machine))
	machine.applyOperation(&Unseal{Skip: 10})
	machine.applyCommands(EncodeTick())
	machine.restore(dumpState(machine.Machine))
	machine.runDueTicks()
	if _, sealed := machine.GetSeal(); !sealed {
		t.Fatal("the earlier cluster's unseal lifted this one's seal")
	}
	job := must(DecodeOutput(&Unseal{}, machine.applyOperation(&Unseal{Skip: 100}))).Job
	inSteps("unseal")
	readView(machine.Machine, func(v *View) bool {
		assertEqual(t, "counters moved", must(v.GetJob(job)).Counters, items)
		counters, _, err := v.ListCounters(machine.findSequence("a"), "", "", items)
		check(err)
		for _, c := range counters {
			assertEqual(t, "counter of scope "+c.Scope, c.Last, 111)
		}
		return true
	})

	machine.applyOperation(NewErase("a", "7", nil, "", ""))
	inSteps("erasure")

	d.RetentionDays = 1
	check(machine.defineSequence("a", d))
	machine.now = machine.now.AddDate(0, 0, 2)
	inSteps("retention")
	assertEqual(t, "records left", count(tableLedger)+count(tableIndex), 0)
}

func TestIdempotencyKeysAndRefusalsAreBounded(t *testing.T) {
	machine := newOrders(t)
	empty := len(dumpState(machine.Machine))
	for range 2 * maxRefusals {
		machine.applyOperation(&Reserve{Items: []ReserveItem{{Sequence: "orders"}}})
	}
	assertEqual(t, "records, the usage among them", len(dumpState(machine.Machine)), empty+maxRefusals+1)
	machine.applyOperation(&Reserve{Key: NewIdempotencyKey("k"), Items: []ReserveItem{{Sequence: "orders", Count: 1}}})
	for _, stored := range []bool{true, false} {
		machine.now = machine.now.AddDate(0, 0, 1)
		machine.runDueTicks()
		assertEqual(t, "key stored", slices.ContainsFunc(dumpState(machine.Machine), func(p pair) bool { return table(p.key[0]) == tableIdempotency }), stored)
	}
}

func TestUnsealStatsAndActivity(t *testing.T) {
	machine := newOrders(t)
	small := newDefinition("S{seq}")
	small.Spec.Max = new(int64(10))
	check(machine.defineSequence("small", small))
	for _, step := range []time.Duration{0, time.Hour, -time.Hour, 0} {
		machine.now = machine.now.Add(step)
		machine.reserveNext("small")
	}
	readView(machine.Machine, func(v *View) bool {
		assertEqual(t, "unseal statistics", fmt.Sprint(must(v.GetUnsealStats(machine.now))), "{2 1 3 [{default small 6}]}")
		hours := must(v.ListActivity(machine.findSequence("small"), 0, machine.now.Add(time.Hour).UnixMilli()))
		assertEqual(t, "activity", fmt.Sprint(hours), fmt.Sprint([]Activity{{epoch, 3}, {epoch.Add(time.Hour), 1}}))
		assertEqual(t, "sequences", must(v.GetSummary()).Sequences, 2)
		return true
	})
}

func TestReadsRunBesideApply(t *testing.T) {
	machine := newOrders(t)
	machine.reserveNext("orders")
	var readers sync.WaitGroup
	for range 2 {
		readers.Go(func() {
			for range 50 {
				readView(machine.Machine, func(v *View) NumberStatus {
					return must(v.ExplainNumber(must(v.GetSequence("default", "orders")), "", "A1", Date{}))
				})
				check(machine.RunDryRun(epoch, getZoneOffset, func(dryRun *DryRun) { dryRun.Apply(Command{Tenant: "default", Operation: newSingleReserve("orders")}) }))
			}
		})
	}
	for i := range 50 {
		assertEqual(t, "number", machine.reserveNext("orders"), fmt.Sprint("A", i+2))
		machine.applyOperation(&Close{Sequence: "orders", Through: rule.Day(i)})
	}
	readers.Wait()
}

func TestReusedKeyErrorTruncatesALargeResult(t *testing.T) {
	machine := newOrders(t)
	large := &Reserve{Key: NewIdempotencyKey("k"), Items: slices.Repeat(newSingleReserve("orders").Items, 1000)}
	machine.applyOperation(large)
	result := machine.applyOperation(&Reserve{Key: large.Key, Items: large.Items[:1]})
	if size := len(encode(nil, &result)); result.Error.Code != errorcode.KeyReused || result.Allocations[0].First != 1 || size > 4<<10 {
		t.Errorf("got %v in %d bytes", result.Error, size)
	}
	assertEqual(t, "allocations replayed", len(machine.applyOperation(large).Allocations), 1000)
}

// A filter that wrongly lacked a key would let a retry reserve again.
func TestKeysReplayWhileTheFilterGrowsAndRefills(t *testing.T) {
	const keys = minFilterCapacity + 4*scanChunkKeys
	machine := newOrders(t)
	var commands [][]byte
	for i := range keys {
		commands = append(commands, machine.encodeOperation(&Reserve{Key: NewIdempotencyKey(strconv.Itoa(i)), Items: newSingleReserve("orders").Items}))
	}
	machine.applyCommands(commands...)
	assertEqual(t, "the filter grew", machine.live.filters.idempotency.keys.Capacity() > minFilterCapacity, true)
	for range 2 {
		for i, result := range machine.applyCommands(commands[:keys/8]...) {
			assertEqual(t, "value", result.Allocations[0].First, int64(i+1))
		}
		clearCaches(machine.Machine)
	}
}
