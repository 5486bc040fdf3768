package fsm

import (
	"io"
	"testing"
)

// applyAsLeader applies one reserve in an entry that the given process proposed.
func applyAsLeader(machine *testMachine, leader byte, count int64) LogPosition {
	return applyAtIndex(machine, machine.GetAppliedIndex()+1, leader, count)
}

// applyAtIndex is applyAsLeader at an index that may follow entries of Raft's own.
func applyAtIndex(machine *testMachine, index uint64, leader byte, count int64) LogPosition {
	context := newEntryContext(machine.now, 0)
	context.Leader = SessionID{leader}
	machine.serial++
	command := machine.encodeOperation(&Reserve{Items: []ReserveItem{{Sequence: "orders", Count: count}}})
	entry := must(machine.EncodeEntry(context, []Batch{{Serial: machine.serial, Commands: [][]byte{command}}}))
	return must(machine.Apply(index, entry)).Position
}

func TestComparePositionDetectsARollback(t *testing.T) {
	machine := newOrders(t)
	shared := applyAsLeader(machine, 1, 1)
	volumeSnapshot := dumpState(machine.Machine)
	lost := applyAsLeader(machine, 1, 1)

	check(machine.Replace(newPairReader(volumeSnapshot, io.EOF)))
	assertEqual(t, "before the index is used again", must(machine.ComparePosition(lost)), PositionAhead)
	applyAsLeader(machine, 2, 1)
	applyAsLeader(machine, 2, 1)
	for _, when := range []string{"by hash", "by leader run, after a restart"} {
		assertEqual(t, "shared position "+when, must(machine.ComparePosition(shared)), PositionIncluded)
		assertEqual(t, "lost position "+when, must(machine.ComparePosition(lost)), PositionDiverged)
		clearCaches(machine.Machine)
	}
	assertEqual(t, "position of format 1", must(machine.ComparePosition(LogPosition{Index: 1})), PositionUnknown)
}

func TestComparePositionDetectsOneProcessWithTwoHistories(t *testing.T) {
	machine := newOrders(t)
	memorySnapshot := dumpState(machine.Machine)
	lost := applyAsLeader(machine, 1, 1)
	check(machine.Replace(newPairReader(memorySnapshot, io.EOF)))
	applyAsLeader(machine, 1, 2)
	assertEqual(t, "comparison", must(machine.ComparePosition(lost)), PositionDiverged)
}

func TestComparePositionDetectsALostCommandAtTheIndexOfANoOp(t *testing.T) {
	machine := newOrders(t)
	shared := applyAsLeader(machine, 1, 1)
	volumeSnapshot := dumpState(machine.Machine)
	lost := applyAsLeader(machine, 1, 1)

	check(machine.Replace(newPairReader(volumeSnapshot, io.EOF)))
	// The new leader's no-op entry has the index of the lost command.
	first := applyAtIndex(machine, lost.Index+1, 2, 1)
	assertEqual(t, "lost position", must(machine.ComparePosition(lost)), PositionDiverged)
	assertEqual(t, "shared position", must(machine.ComparePosition(shared)), PositionIncluded)
	assertEqual(t, "first position of the new leader", must(machine.ComparePosition(first)), PositionIncluded)
}
