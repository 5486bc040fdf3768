package fsm

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
)

// coalesceAndApply applies the requests as one coalesced batch. It returns each
// added command's results, with a repeat command's expanded to one for each copy.
func coalesceAndApply(machine *testMachine, requests [][][]byte) (results []Result, commandCount int) {
	var coalescer Coalescer
	for _, commands := range requests {
		coalescer.BeginRequest()
		for _, command := range commands {
			coalescer.AddCommand(command)
		}
	}
	machine.serial++
	batch := Batch{Serial: machine.serial, Commands: coalescer.BuildCommands()}
	split := must(coalescer.SplitResults(machine.applyBatches(batch)[0].Results))
	for index, command := range slices.Concat(requests...) {
		if _, _, isRepeat := splitRepeat(command); !isRepeat {
			results = append(results, must(ParseResult(split[index])))
			continue
		}
		for _, run := range must(ParseResultRuns(split[index])) {
			for ; run.Count > 0; run.skipCopies(1) {
				result := run.Result
				result.Allocations = slices.Clone(result.Allocations)
				results = append(results, result)
			}
		}
	}
	return results, len(batch.Commands)
}

func describeResults(s *scenario, results []Result) (lines []string) {
	for _, result := range results {
		lines = append(lines, strings.Join(s.describeResult(&Reserve{}, result), " "))
	}
	return lines
}

func TestCoalescedReservesEqualSeparateOnes(t *testing.T) {
	definitions := []string{
		"A{seq}", "A{seq} max=25", "A{seq} step=3 start=5", "A{seq} max=9 overflow=wrap allow_repeats",
		"A{seq} max_length=2", "A{random:2}", "A{seq} no_ledger", "A{seq} disabled", "A{seq} ranges",
	}
	runForSeeds(t, 3, func(t *testing.T, random *rand.Rand) {
		for _, definition := range definitions {
			separate := &scenario{testMachine: newTestMachine(t)}
			coalesced := &scenario{testMachine: newTestMachine(t)}
			runOnBoth := func(line string) {
				if diff := cmp.Diff(separate.runLine(line), coalesced.runLine(line)); diff != "" {
					t.Fatalf("%s: %s differs (-separate +coalesced):\n%s", definition, line, diff)
				}
			}
			runOnBoth("define a " + definition)
			runOnBoth("range a first=30 last=40")
			runOnBoth("range a first=1 last=25")
			isInteger := random.IntN(3) == 0
			for range 4 {
				runOnBoth(fmt.Sprint("claim a A", 10+random.IntN(40)))
				reserve := separate.encodeOperation(&Reserve{Items: []ReserveItem{{Sequence: "a", Count: 1 + random.Int64N(3), IsInteger: isInteger}}})
				copyCount := 1 + random.IntN(6)
				expected := separate.applyCommands(slices.Repeat([][]byte{reserve}, copyCount+2)...)
				actual, commandCount := coalesceAndApply(coalesced.testMachine, [][][]byte{{reserve}, {AppendRepeat(nil, reserve, copyCount)}, {reserve}})
				assertEqual(t, "commands in the entry", commandCount, 1)
				if diff := cmp.Diff(describeResults(separate, expected), describeResults(coalesced, actual)); diff != "" {
					t.Fatalf("%s: results differ (-separate +coalesced):\n%s", definition, diff)
				}
			}
			for _, line := range []string{
				"void a A2", "explain a A1 A2 A3 A8 A11 A20", "ledger a", "ledger a descending", "gaps a", "counters a", "refusals a", "progress a",
				"erase a by=nobody", "tick", "ledger a",
			} {
				runOnBoth(line)
			}
			coalesced.checkReplica(clearCaches)
		}
	})
}

func TestCoalescerKeepsTheOrderWithinARequest(t *testing.T) {
	s := &scenario{testMachine: newOrders(t)}
	one := s.encodeOperation(newSingleReserve("orders"))
	two := s.encodeOperation(&Reserve{Items: []ReserveItem{{Sequence: "orders", Count: 2}}})
	keyed := s.encodeOperation(&Reserve{Key: NewIdempotencyKey("k"), Items: newSingleReserve("orders").Items})
	results, commandCount := coalesceAndApply(s.testMachine, [][][]byte{{one, two, one}, {two}, {keyed}, {keyed}, {one}})
	assertEqual(t, "commands in the entry", commandCount, 5)
	assertEqual(t, "numbers", strings.Join(describeResults(s, results), ", "), "A1, A2 A3, A6, A4 A5, A8, A8 (replayed), A7")
}

func TestCoalescedReservesAreStoredAsOneRecord(t *testing.T) {
	machine := newOrders(t)
	coalesceAndApply(machine, slices.Repeat([][][]byte{{machine.encodeOperation(newSingleReserve("orders"))}}, MaxRepeatCount))
	ledgerBytes := 0
	for _, record := range dumpState(machine.Machine) {
		if table(record.key[0]) == tableLedger {
			ledgerBytes += len(record.value)
		}
	}
	if ledgerBytes == 0 || ledgerBytes > 100 {
		t.Errorf("the ledger has %d bytes, expected one record of under 100", ledgerBytes)
	}
}
