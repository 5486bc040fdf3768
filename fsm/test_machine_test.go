package fsm

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"strings"
	"sync"
	"testing"
	"time"
	_ "time/tzdata"

	"github.com/cockroachdb/pebble/v2/vfs"

	"example.com/numero/rule"
)

var (
	epoch   = time.Date(2024, 3, 15, 12, 0, 0, 0, time.UTC)
	entropy = bytes.Repeat([]byte{7}, seedLen)
	zones   sync.Map
)

func getZoneOffset(name string, at time.Time) (int, bool) {
	zone, found := zones.Load(name)
	if !found {
		loaded, err := time.LoadLocation(name)
		if err != nil {
			return 0, false
		}
		zones.Store(name, loaded)
		zone = loaded
	}
	_, seconds := at.In(zone.(*time.Location)).Zone()
	return seconds, true
}

// testMachine is a single-node cluster, with a clock that the test sets.
type testMachine struct {
	*Machine
	tb  testing.TB
	fs  *vfs.MemFS
	now time.Time
	// lastEntryAt is now at the last entry. The time since then counts as elapsed.
	lastEntryAt time.Time
	format      int
	tenant      string
	serial      uint64
	// log holds the entries since the state was last restored, and base that state.
	log  [][]byte
	base []pair
}

func newTestMachine(tb testing.TB) *testMachine {
	machine := &testMachine{tb: tb, fs: vfs.NewCrashableMem(), now: epoch, lastEntryAt: epoch, format: Version, tenant: "default"}
	machine.Machine = must(Open("state", Options{FS: machine.fs}))
	tb.Cleanup(func() { check(machine.Close()) })
	return machine
}

func (machine *testMachine) encodeEntry(batches ...Batch) []byte {
	context := newEntryContext(machine.now, machine.getElapsed())
	context.Format = machine.format
	machine.lastEntryAt = machine.now
	return must(machine.EncodeEntry(context, batches))
}

func newEntryContext(now time.Time, elapsed time.Duration) EntryContext {
	return EntryContext{Format: Version, Now: now, Elapsed: elapsed, ZoneOffset: getZoneOffset, Entropy: bytes.NewReader(entropy)}
}

func (machine *testMachine) getElapsed() time.Duration {
	return max(machine.now.Sub(machine.lastEntryAt), 0)
}

// stepWallClock changes the wall clock without any time elapsing.
func (machine *testMachine) stepWallClock(to time.Time) {
	machine.lastEntryAt = to.Add(-machine.getElapsed())
	machine.now = to
}

func (machine *testMachine) applyBatches(batches ...Batch) []BatchResult {
	entry := machine.encodeEntry(batches...)
	machine.log = append(machine.log, entry)
	return must(machine.Apply(machine.GetAppliedIndex()+1, entry)).BatchResults
}

// applyCommands applies encoded commands in one entry.
func (machine *testMachine) applyCommands(commands ...[]byte) (results []Result) {
	machine.serial++
	for _, data := range machine.applyBatches(Batch{Serial: machine.serial, Commands: commands})[0].Results {
		results = append(results, must(ParseResult(data)))
	}
	return results
}

func (machine *testMachine) encodeOperation(op Operation) []byte {
	return (&Command{Tenant: machine.tenant, Attribution: Attribution{Caller: "app"}, Operation: op}).Encode(machine.format)
}

func (machine *testMachine) applyOperation(op Operation) Result {
	return machine.applyCommands(machine.encodeOperation(op))[0]
}

// runDueTicks ticks until nothing is due, and returns how many ticks that took.
func (machine *testMachine) runDueTicks() (ticks int) {
	for ; machine.HasDueWork(machine.now, machine.getElapsed()); ticks++ {
		machine.applyCommands(EncodeTick())
	}
	return ticks
}

// runMigration applies every step of the migration from format 1, and returns their count.
func (machine *testMachine) runMigration() (stepCount int) {
	for command := must(machine.PlanMigrationStep()); command != nil; command = must(machine.PlanMigrationStep()) {
		machine.applyCommands(command)
		stepCount++
	}
	return stepCount
}

func readView[T any](m *Machine, f func(*View) T) T {
	v := must(m.OpenView())
	defer func() { check(v.Close()) }()
	return f(v)
}

func computeHash(m *Machine) [32]byte {
	return readView(m, func(v *View) [32]byte { return must(v.ComputeHash()) })
}

// findSequence returns nil if the sequence was never defined.
func (machine *testMachine) findSequence(name string) *Sequence {
	return readView(machine.Machine, func(v *View) *Sequence { return v.state.sequences.findSequence(machine.tenant, name) })
}

func newDefinition(format string) Definition {
	return Definition{Spec: rule.Spec{Format: format, Start: 1, Step: 1, FiscalStartMonth: 1, MaxLength: 128}, Timezone: "UTC", FutureDays: 1}
}

func (machine *testMachine) planDefine(name string, d Definition) (*Define, error) {
	return machine.planEdit(name, d, false)
}

func (machine *testMachine) planEdit(name string, d Definition, restart bool) (op *Define, err error) {
	d.Spec, err = d.Spec.Normalized()
	if err != nil {
		return nil, err
	}
	v := must(machine.OpenView())
	defer func() { check(v.Close()) }()
	return v.PlanEdit(context.Background(), machine.tenant, name, d, restart)
}

func (machine *testMachine) defineSequence(name string, d Definition) error {
	op, err := machine.planDefine(name, d)
	if err != nil {
		return err
	}
	if failure := machine.applyOperation(op).Error; failure != nil {
		return failure
	}
	return nil
}

func (machine *testMachine) planVoid(name, scope, number, reason string, date Date) (*Void, error) {
	v := must(machine.OpenView())
	defer func() { check(v.Close()) }()
	return v.PlanVoid(must(v.GetSequence(machine.tenant, name)), scope, number, reason, date)
}

func formatNumbers(r *Revision, allocation *Allocation) (numbers []string) {
	for value := range r.IterateValues(allocation) {
		numbers = append(numbers, r.FormatNumber(allocation, value))
	}
	return numbers
}

func (machine *testMachine) formatNumbers(allocation *Allocation) []string {
	return formatNumbers(must(machine.FindRevision(allocation)), allocation)
}

type pair struct{ key, value []byte }

func dumpState(m *Machine) []pair {
	return readView(m, func(v *View) (pairs []pair) {
		check(v.ScanState(func(key, value []byte) error {
			pairs = append(pairs, pair{bytes.Clone(key), bytes.Clone(value)})
			return nil
		}))
		return pairs
	})
}

func newPairReader(pairs []pair, end error) func() (key, value []byte, err error) {
	return func() (key, value []byte, err error) {
		if len(pairs) == 0 {
			return nil, nil, end
		}
		p := pairs[0]
		pairs = pairs[1:]
		return p.key, p.value, nil
	}
}

// restore makes the test machine a new, sealed cluster that starts from a backup.
func (machine *testMachine) restore(backup []pair) {
	check(machine.Replace(newPairReader(backup, io.EOF)))
	nextIndex := machine.GetAppliedIndex() + 1
	check(machine.Reseal(ResealOptions{Reason: SealRestore, NextIndex: nextIndex, SourceCluster: "original", Cluster: fmt.Sprint("restored-", nextIndex)}))
	machine.log, machine.base = nil, dumpState(machine.Machine)
}

// clearCaches empties the caches, as a restart does.
func clearCaches(m *Machine) {
	check(m.runLocked(func() {
		m.commit()
		m.revisions.Purge()
		check(errors.Join(m.live.discardBatch(), m.activateStore(m.store)))
	}))
}

// checkReplica applies the test machine's log to another machine, calling between before each entry,
// and checks that the states are equal.
func (machine *testMachine) checkReplica(between func(replica *Machine)) {
	machine.tb.Helper()
	replica := must(Open("state", Options{FS: vfs.NewMem()}))
	defer func() { check(replica.Close()) }()
	if machine.base != nil {
		check(replica.Replace(newPairReader(machine.base, io.EOF)))
	}
	for _, entry := range machine.log {
		between(replica)
		must(replica.Apply(replica.GetAppliedIndex()+1, entry))
	}
	if computeHash(replica) != computeHash(machine.Machine) {
		machine.tb.Fatal("a replica of the same log has another state")
	}
}

// parseVars reads name=text pairs, which must be in order of name.
func parseVars(pairs ...string) (vars []rule.Var) {
	for _, p := range pairs {
		name, text, _ := strings.Cut(p, "=")
		vars = append(vars, must(rule.NewVar(name, text)))
	}
	return vars
}

func newSingleReserve(sequence string) *Reserve {
	return &Reserve{Items: []ReserveItem{{Sequence: sequence, Count: 1}}}
}
