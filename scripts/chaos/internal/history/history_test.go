package history

import (
	"fmt"
	"slices"
	"testing"
	"time"

	"example.com/numero/api"
)

var orders = Counter{Sequence: "orders"}

func number(value int64) string { return fmt.Sprintf("N%d", value) }

func newParts(first, last int64) []Part {
	p := Part{Counter: orders, Count: int(last - first + 1), First: first, Last: last}
	for value := first; value <= last; value++ {
		p.Numbers = append(p.Numbers, number(value))
	}
	return []Part{p}
}

func record(kind, actor string, first, last int64) api.Record {
	return api.Record{
		Kind: kind, First: new(api.Value(first)), Last: new(api.Value(last)), Number: number(first), LastNumber: number(last),
		Revision: 1, Actor: actor,
	}
}

// newValidHistory has a batch, a keyed reserve whose answer was lost, its replay, a read, a hold and a refusal.
func newValidHistory() ([]*Operation, SequenceRecords) {
	asked := []Part{{Counter: orders, Count: 1}}
	return []*Operation{
		{ID: 0, Kind: Reserve, Call: 0, Return: 1, Outcome: Succeeded, Parts: newParts(1, 3)},
		{ID: 1, Kind: Reserve, Call: 2, Return: 3, Outcome: Unknown, Key: "k", Parts: asked},
		{ID: 2, Kind: Reserve, Call: 4, Return: 5, Outcome: Succeeded, Key: "k", Replayed: true, Parts: newParts(4, 4)},
		{ID: 3, Kind: ReadCounter, Call: 6, Return: 7, Outcome: Succeeded, Parts: []Part{{Counter: orders, Last: 4}}},
		{ID: 4, Kind: Hold, Call: 8, Return: 9, Outcome: Succeeded, Parts: newParts(5, 5)},
		{ID: 5, Kind: Reserve, Call: 10, Return: 11, Outcome: Rejected, Code: api.CodeNoLeader, Parts: asked},
	}, SequenceRecords{
		Counters: []api.Counter{{Last: new(api.Value(5))}},
		Gaps:     []api.Gap{{First: 5, Last: 5}},
		Ledger:   []api.Record{record(kindIssued, "0", 1, 3), record(kindIssued, "1", 4, 4), record(kindHeld, "4", 5, 5)},
	}
}

func TestEachCheckCanFail(t *testing.T) {
	sixth := func(b *SequenceRecords, actor string) {
		b.Counters[0].Last, b.Ledger = new(api.Value(6)), append(b.Ledger, record(kindIssued, actor, 6, 6))
	}
	succeed := func(op *Operation, parts []Part) { op.Outcome, op.Code, op.Parts = Succeeded, "", parts }
	for _, c := range []struct {
		name     string
		change   func(ops []*Operation, b *SequenceRecords)
		expected []Check
	}{
		{"valid", func([]*Operation, *SequenceRecords) {}, nil},
		{"a number again", func(ops []*Operation, _ *SequenceRecords) { succeed(ops[5], newParts(2, 2)) }, []Check{NoTextTwice, NothingLost}},
		{"a lost reserve", func(ops []*Operation, _ *SequenceRecords) { succeed(ops[5], newParts(6, 6)) }, []Check{NothingLost}},
		{"a reserve lost to a restore", func(ops []*Operation, _ *SequenceRecords) { succeed(ops[5], newParts(6, 6)); ops[5].MayBeLost = true }, nil},
		{"a refusal that took effect", func(_ []*Operation, b *SequenceRecords) { sixth(b, "5") }, []Check{AppliedOnce}},
		{"a call applied twice", func(_ []*Operation, b *SequenceRecords) { sixth(b, "1") }, []Check{AppliedOnce}},
		{"half of a call's items", func(ops []*Operation, _ *SequenceRecords) {
			ops[1].Parts = append(ops[1].Parts, Part{Sequence: "other", Count: 1})
		}, []Check{AppliedOnce}},
		{"a forgotten key", func(ops []*Operation, b *SequenceRecords) {
			succeed(ops[5], newParts(6, 6))
			ops[5].Key = "k"
			sixth(b, "5")
		}, []Check{KeyReplays}},
		{"a record from nowhere", func(_ []*Operation, b *SequenceRecords) { sixth(b, "99") }, []Check{AllAccounted}},
		{"a value with no record", func(_ []*Operation, b *SequenceRecords) { b.Counters[0].Last = new(api.Value(6)) }, []Check{AllAccounted}},
		{"an unlisted gap", func(_ []*Operation, b *SequenceRecords) { b.Gaps = nil }, []Check{AllAccounted}},
		{"a stale read", func(ops []*Operation, _ *SequenceRecords) { ops[3].Parts[0].Last = 3 }, []Check{Linearizable}},
		{"numbers out of order", func(ops []*Operation, _ *SequenceRecords) { ops[0].Call, ops[0].Return = 20, 21 }, []Check{Linearizable}},
		{"a seal outside a disaster", func(ops []*Operation, _ *SequenceRecords) { ops[5].Code = api.CodeSealed }, []Check{NoFalseSeal}},
		{"a wrong date", func(ops []*Operation, _ *SequenceRecords) {
			succeed(ops[5], newParts(6, 6))
			ops[5].Parts[0].Period, ops[5].MayBeLost = "2037-01-01", true
		}, []Check{CorrectDate}},
		{"a reordered pipeline", func(ops []*Operation, _ *SequenceRecords) { ops[0].PipelinedAfter = new(3) }, []Check{Linearizable}},
		{"an anonymous reserve", func(ops []*Operation, b *SequenceRecords) { ops[0].Anonymous, b.Ledger[0].Actor = true, "" }, nil},
		{"an anonymous reserve with an unknown outcome", func(ops []*Operation, b *SequenceRecords) {
			ops[1].Anonymous, b.Ledger[1].Actor = true, ""
			ops[2].Outcome = Unknown
		}, nil},
		{"a rejected anonymous reserve that took effect", func(ops []*Operation, b *SequenceRecords) {
			ops[5].Anonymous = true
			sixth(b, "")
		}, []Check{AllAccounted}},
		{"a server error", func(ops []*Operation, _ *SequenceRecords) { ops[5].Code = api.CodeInternal }, []Check{DocumentedResponse}},
	} {
		t.Run(c.name, func(t *testing.T) {
			ops, records := newValidHistory()
			c.change(ops, &records)
			findings := History{Operations: ops, Records: map[string]SequenceRecords{orders.Sequence: records}, DatesKnownUntil: time.Hour}.Verify(t.TempDir())
			var got []Check
			for _, v := range findings {
				got = append(got, v.Check)
			}
			if !slices.Equal(slices.Compact(got), c.expected) {
				t.Errorf("got %v, expected %v", findings, c.expected)
			}
		})
	}
}

func TestAReplayIsNotCountedAgain(t *testing.T) {
	ops, _ := newValidHistory()
	if got := (History{Operations: append(ops, ops[2])}).CountNumbers(); got != 5 {
		t.Errorf("got %d numbers, expected 5", got)
	}
}
