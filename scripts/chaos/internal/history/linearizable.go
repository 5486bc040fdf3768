package history

import (
	"fmt"
	"path/filepath"
	"time"

	"github.com/anishathalye/porcupine"
)

// searchLimit is far above what a correct history takes: with every effect
// known, Porcupine seldom has to go back.
const searchLimit = 2 * time.Minute

// state is one counter, and the revision of its sequence. Only a sequence with
// a single counter is ever edited, so each counter can be checked alone.
type state struct {
	last     int64
	revision int
}

type action string

const (
	allocate    action = "allocate" // the values first to last, under a revision
	skip        action = "skip"     // the values first to last
	passed      action = "passed"   // a replay, or an advance that changed nothing
	seeLast     action = "see last"
	revise      action = "revise"
	seeRevision action = "see revision"
)

// step is an Operation on one counter, together with its result.
type step struct {
	action      action
	first, last int64
	revision    int
	op          int
}

func (s step) from(now state) (possible bool, next state) {
	switch s.action {
	case allocate:
		return s.first == now.last+1 && s.revision == now.revision, state{s.last, now.revision}
	case skip:
		return s.first == now.last+1, state{s.last, now.revision}
	case passed:
		return s.last <= now.last, now
	case seeLast:
		return s.last == now.last, now
	case revise:
		return s.revision == now.revision+1, state{now.last, s.revision}
	default:
		return s.revision == now.revision, now
	}
}

var model = porcupine.Model{
	Init: func() any { return state{revision: 1} },
	Step: func(now, input, _ any) (bool, any) { return input.(step).from(now.(state)) },
	DescribeOperation: func(input, _ any) string {
		s := input.(step)
		return fmt.Sprintf("#%d %s %d..%d r%d", s.op, s.action, s.first, s.last, s.revision)
	},
}

func (h History) checkLinearizable(effects map[*Operation][]effect, dir string, f *Findings) {
	for counter, operations := range h.operations(effects) {
		switch porcupine.CheckOperationsTimeout(model, operations, searchLimit) {
		case porcupine.Ok:
		case porcupine.Unknown:
			f.Add(Linearizable, "no order of the %d calls on %s was found in %s", len(operations), counter, searchLimit)
		case porcupine.Illegal:
			_, info := porcupine.CheckOperationsVerbose(model, operations, searchLimit)
			page := filepath.Join(dir, fmt.Sprintf("porcupine-%s-%s-%s.html", counter.Sequence, counter.Scope, counter.Period))
			if err := porcupine.VisualizePath(model, info, page); err != nil {
				page = err.Error()
			}
			f.Add(Linearizable, "no order explains the %d calls on %s; see %s", len(operations), counter, page)
		}
	}
}

func (h History) operations(effects map[*Operation][]effect) map[Counter][]porcupine.Operation {
	var end time.Duration
	for _, op := range h.Operations {
		end = max(end, op.Return)
	}
	operations := map[Counter][]porcupine.Operation{}
	add := func(c Counter, op *Operation, s step) {
		operation := porcupine.Operation{ClientId: op.Caller, Call: int64(op.Call), Return: int64(op.Return)}
		if op.Outcome != Succeeded {
			operation.Return = int64(end) // it may take effect after its caller gave up
		}
		s.op = op.ID
		operation.Input = s
		operations[c] = append(operations[c], operation)
	}
	for op, made := range effects {
		for _, e := range made {
			switch e.kind {
			case kindIssued, kindHeld:
				add(e.Counter, op, step{action: allocate, first: e.first, last: e.last, revision: e.revision})
			case kindSkipped:
				add(e.Counter, op, step{action: skip, first: e.first, last: e.last})
			case kindRevision:
				add(e.Counter, op, step{action: revise, revision: e.revision})
			}
		}
	}
	for _, op := range h.Operations {
		if op.Outcome != Succeeded || op.MayBeLost {
			continue
		}
		for _, p := range op.Parts {
			switch {
			case op.Kind == ReadCounter:
				add(p.Counter, op, step{action: seeLast, last: p.Last})
			case op.Kind == ReadDefinition:
				add(p.Counter, op, step{action: seeRevision, revision: p.Revision})
			case op.Kind == Advance, op.Kind == Reserve && op.Replayed:
				add(p.Counter, op, step{action: passed, last: p.Last})
			}
		}
	}
	for sequence, records := range h.Records {
		for _, r := range records.Ledger {
			if e := effectOf(sequence, r); skippedByRestore(r) {
				add(e.Counter, &Operation{}, step{action: skip, first: e.first, last: e.last})
			}
		}
	}
	return operations
}
