package fsm

import (
	"fmt"
	"strconv"
	"testing"

	"example.com/numero/internal/errorcode"
	"example.com/numero/rule"
)

// maxImportRows is the API's limit on the rows of one import.
const maxImportRows = 10_000

func (machine *testMachine) importRows(name string, rowCount int, getRow func(index int) ImportRow) {
	revision := machine.findSequence(name).Revision
	for first := 0; first < rowCount; first += maxImportRows {
		op := &Import{Sequence: name, Revision: revision}
		for index := first; index < min(first+maxImportRows, rowCount); index++ {
			op.Rows = append(op.Rows, getRow(index))
		}
		if failure := machine.applyOperation(op).Error; failure != nil {
			machine.tb.Fatal(failure)
		}
	}
	machine.log = nil
}

func getDaysBeforeEpoch(dayCount int) rule.Civil {
	return rule.Civil(epoch.AddDate(0, 0, -dayCount).Unix())
}

// defineEditedReset creates "days" with a daily counter for each of the last dayCount days, and then edits its reset.
func (machine *testMachine) defineEditedReset(dayCount int, reset rule.Reset) {
	d := newDefinition("{yyyyMMdd}-{seq}")
	check(machine.defineSequence("days", d))
	machine.importRows("days", dayCount, func(index int) ImportRow { return ImportRow{At: getDaysBeforeEpoch(index), Value: 1} })
	d.Spec.Reset = reset
	check(machine.defineSequence("days", d))
}

// newRejectedReserve returns a reserve over the last dayCount days, whose last item is invalid.
func newRejectedReserve(dayCount int) *Reserve {
	op := &Reserve{}
	for index := range dayCount {
		op.Items = append(op.Items, ReserveItem{Sequence: "days", Count: 1, Date: Date{Given: true, At: getDaysBeforeEpoch(index)}})
	}
	op.Items[dayCount-1].Count = 0
	return op
}

// defineClaimed creates "codes" with claims on claimCount values, which are stride apart.
func (machine *testMachine) defineClaimed(claimCount, stride int) {
	check(machine.defineSequence("codes", newDefinition("{random:9}")))
	start := machine.findSequence("codes").Current.Spec.Start
	machine.importRows("codes", claimCount, func(index int) ImportRow { return ImportRow{Value: start + int64(index*stride)} })
}

func TestResetEditReadsEachCounterOncePerCommand(t *testing.T) {
	const dayCount = 700
	for _, reset := range []rule.Reset{rule.Weekly, rule.Never} {
		machine := newTestMachine(t)
		machine.defineEditedReset(dayCount, reset)
		assertEqual(t, "index of the rejected item", *machine.applyOperation(newRejectedReserve(dayCount)).Error.Item, dayCount-1)
		assertEqual(t, "counters read after an edit to "+reset.String(), machine.live.counters.work.visitedRecords, dayCount)
	}
}

func TestReservePassesManyClaimsInBoundedSteps(t *testing.T) {
	const claimCount = maxVisitedRecords + 10
	machine := newTestMachine(t)
	machine.defineClaimed(claimCount, 1)
	twoItems := &Reserve{Items: []ReserveItem{{Sequence: "codes", Count: 1}, {Sequence: "codes", Count: 1}}}
	assertEqual(t, "code for two items", machine.applyOperation(twoItems).Error.Code, errorcode.TooLarge)
	assertEqual(t, "code for one item", machine.applyOperation(newSingleReserve("codes")).Error.Code, errorcode.Overloaded)
	start := machine.findSequence("codes").Current.Spec.Start
	assertEqual(t, "value of the retry", machine.applyOperation(newSingleReserve("codes")).Allocations[0].First, start+claimCount)
}

func TestCloseExpiresHoldsInBoundedSteps(t *testing.T) {
	const holdCount = 2*stepBudget + 1
	machine := newTestMachine(t)
	check(machine.defineSequence("forms", newDefinition("F{seq}")))
	var holds [][]byte
	for index := range holdCount {
		holds = append(holds, machine.encodeOperation(&Hold{Item: ReserveItem{Sequence: "forms", Holder: strconv.Itoa(index)}, TTL: hourMillis}))
	}
	machine.applyCommands(holds...)
	countHolds := func(v *View) (count int) {
		for range v.state.scanPrefix(tableHold.getPrefix()) {
			count++
		}
		return count
	}
	machine.applyOperation(&Close{Sequence: "forms", Through: getDaysBeforeEpoch(0).Day()})
	machine.applyCommands(EncodeTick())
	assertEqual(t, "holds after one step", readView(machine.Machine, countHolds), holdCount-stepBudget)
	machine.runDueTicks()
	assertEqual(t, "holds after the job", readView(machine.Machine, countHolds), 0)
}

func TestLookalikeMigrationTakesBoundedSteps(t *testing.T) {
	const scopeCount = 2*stepBudget + 1
	s := &scenario{testMachine: newTestMachine(t)}
	s.format = Format1
	s.runLine("define inv I{seq} scoped")
	s.importRows("inv", scopeCount, func(index int) ImportRow { return ImportRow{Scope: fmt.Sprint("Ü", index), Value: 1} })
	s.format = Version
	s.applyCommands(EncodeTick())
	firstStep := must(s.PlanMigrationStep())
	assertEqual(t, "steps", s.runMigration(), 4)
	s.applyCommands(firstStep) // as a deposed leader may send it again
	assertEqual(t, "steps after a repeated one", s.runMigration(), 0)
	for index := range scopeCount {
		result := s.applyOperation(&Reserve{Items: []ReserveItem{{Sequence: "inv", Count: 1, Scope: fmt.Sprint("ü", index)}}})
		if result.Error == nil {
			t.Fatalf("scope %d is not indexed", index)
		}
	}
}

// BenchmarkCounterWork times commands on n and on 10n records, each in a dry run
// so that every iteration meets the same state.
func BenchmarkCounterWork(b *testing.B) {
	newImport := func(machine *testMachine, name string, rowCount int, getRow func(index int) ImportRow) Operation {
		op := &Import{Sequence: name, Revision: machine.findSequence(name).Revision}
		for index := range rowCount {
			op.Rows = append(op.Rows, getRow(index*7919%rowCount))
		}
		return op
	}
	for _, test := range []struct {
		name    string
		prepare func(machine *testMachine, size int) Operation
	}{
		{"import_after_reset_edit", func(machine *testMachine, size int) Operation {
			machine.defineEditedReset(size, rule.Weekly)
			return newImport(machine, "days", size, func(index int) ImportRow { return ImportRow{At: getDaysBeforeEpoch(index), Value: int64(2 + index)} })
		}},
		{"rejected_reserve_after_reset_edit", func(machine *testMachine, size int) Operation {
			machine.defineEditedReset(size, rule.Weekly)
			return newRejectedReserve(size / 10)
		}},
		{"reserve_over_claims", func(machine *testMachine, size int) Operation {
			machine.defineClaimed(size, 2)
			return &Reserve{Items: []ReserveItem{{Sequence: "codes", Count: int64(size)}}}
		}},
		{"shuffled_import_into_gaps", func(machine *testMachine, size int) Operation {
			check(machine.defineSequence("bills", newDefinition("B{seq}")))
			machine.importRows("bills", size, func(index int) ImportRow { return ImportRow{Value: int64(2*index + 2)} })
			return newImport(machine, "bills", size, func(index int) ImportRow { return ImportRow{Value: int64(2*index + 1)} })
		}},
	} {
		for _, size := range []int{1000, 10_000} {
			b.Run(fmt.Sprintf("%s/%d", test.name, size), func(b *testing.B) {
				machine := newTestMachine(b)
				command := Command{Tenant: machine.tenant, Operation: test.prepare(machine, size)}
				for b.Loop() {
					check(machine.RunDryRun(machine.now, getZoneOffset, func(dryRun *DryRun) {
						if failure := dryRun.Apply(command).Error; failure != nil && failure.Field != "count" {
							b.Fatal(failure)
						}
					}))
				}
			})
		}
	}
}

func TestCopiesOfARepeatShareTheWorkLimit(t *testing.T) {
	machine := newTestMachine(t)
	machine.defineClaimed(maxVisitedRecords+10, 2)
	applyCopies := func(op *Reserve) (runs []ResultRun) {
		check(machine.RunDryRun(machine.now, getZoneOffset, func(dryRun *DryRun) {
			runs = must(ParseResultRuns(dryRun.state.applyRepeat(nil, &Command{Tenant: machine.tenant, Operation: op}, MaxRepeatCount)))
		}))
		return runs
	}
	between := &Reserve{Items: []ReserveItem{{Sequence: "codes", Count: 10}}}
	assertEqual(t, "runs between claims", len(applyCopies(between)), MaxRepeatCount)
	if between.visitedByMerges > 2*maxVisitedRecords {
		t.Errorf("the attempts to merge read %d claims, expected at most %d", between.visitedByMerges, 2*maxVisitedRecords)
	}
	rejected := applyCopies(&Reserve{Items: []ReserveItem{{Sequence: "codes", Count: 2 * maxVisitedRecords}}})
	assertEqual(t, "code above the limit", rejected[0].Result.Error.Code, errorcode.TooLarge)
	assertEqual(t, "copies that share the first rejection", rejected[0].Count, MaxRepeatCount)
}
