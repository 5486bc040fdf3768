package history

import (
	"cmp"
	"maps"
	"slices"

	"example.com/numero/api"
)

// effect is a ledger record or a revision, in the checks' terms.
type effect struct {
	Counter
	kind                    string
	first, last             int64
	firstNumber, lastNumber string
	revision                int
}

const (
	kindIssued    = "issued"
	kindHeld      = "held"
	kindConfirmed = "confirmed"
	kindVoided    = "voided"
	kindSkipped   = "skipped"
	kindExpired   = "expired"
	kindRevision  = "revision"
)

var recordedAs = map[Kind]string{
	Reserve: kindIssued, Hold: kindHeld, Confirm: kindConfirmed, Void: kindVoided, Advance: kindSkipped, Edit: kindRevision,
}

func effectOf(sequence string, r api.Record) effect {
	e := effect{
		Counter: Counter{sequence, r.Scope, r.Period}, kind: r.Kind, revision: r.Revision,
		firstNumber: r.Number, lastNumber: cmp.Or(r.LastNumber, r.Number),
	}
	if r.First != nil && r.Last != nil {
		e.first, e.last = int64(*r.First), int64(*r.Last)
	}
	return e
}

func skippedByRestore(r api.Record) bool { return r.Kind == kindSkipped && r.Reason == "restore" }

// effects gives each Operation the records that bear its name, and finds those that no call explains.
func (h History) effects(f *Findings) map[*Operation][]effect {
	byActor := make(map[string]*Operation, len(h.Operations))
	for _, op := range h.Operations {
		byActor[op.Actor()] = op
	}
	type keyUse struct{ key, sequence string }
	effects, keyUsers := map[*Operation][]effect{}, map[keyUse]*Operation{}
	anonymous := h.indexAnonymousReserves()
	note := func(actor string, e effect) {
		op := byActor[actor]
		if actor == "" && e.kind == kindIssued {
			op = anonymous.findOperation(e)
		}
		if op == nil {
			f.Add(AllAccounted, "no call explains the %s record of %d in %s", e.kind, e.first, e.Counter)
			return
		}
		asked := slices.ContainsFunc(op.Parts, func(p Part) bool {
			return p.Sequence == e.Sequence && p.Scope == e.Scope && (op.Kind != Reserve || int64(p.Count) == e.last-e.first+1)
		})
		use := keyUse{op.Key, e.Sequence}
		switch {
		case !asked || recordedAs[op.Kind] != e.kind:
			f.Add(AllAccounted, "call %d (%s) did not ask for the %s record of %d in %s", op.ID, op.Kind, e.kind, e.first, e.Counter)
		case op.Outcome == Rejected:
			f.Add(AppliedOnce, "call %d (%s) was rejected with %s, but took effect", op.ID, op.Kind, op.Code)
		case slices.ContainsFunc(effects[op], func(other effect) bool { return other.Sequence == e.Sequence }):
			f.Add(AppliedOnce, "call %d (%s) took effect twice in %s", op.ID, op.Kind, e.Counter)
		case op.Key != "" && keyUsers[use] != nil:
			f.Add(KeyReplays, "calls %d and %d had the key %s, and both took effect", keyUsers[use].ID, op.ID, op.Key)
		}
		effects[op], keyUsers[use] = append(effects[op], e), op
	}
	for sequence, records := range h.Records {
		for _, r := range records.Ledger {
			if r.Kind != kindExpired && !skippedByRestore(r) {
				note(r.Actor, effectOf(sequence, r))
			}
		}
		for _, r := range records.Revisions {
			if r.Revision > 1 { // the first is made before the history starts
				note(r.Actor, effect{Sequence: sequence, kind: kindRevision, revision: r.Revision})
			}
		}
	}
	for op, made := range effects {
		if len(made) < len(op.Parts) {
			f.Add(AppliedOnce, "only %d of the %d items of call %d took effect", len(made), len(op.Parts), op.ID)
		}
	}
	return effects
}

func (h History) checkNothingLost(effects map[*Operation][]effect, f *Findings) {
	byKey := map[string][]effect{}
	for op, made := range effects {
		if op.Key != "" {
			byKey[op.Key] = append(byKey[op.Key], made...)
		}
	}
	for _, op := range h.Operations {
		made := effects[op]
		if op.Replayed {
			made = byKey[op.Key]
		}
		// An advance may rightly change nothing; the linearizability check covers it.
		if op.Outcome != Succeeded || recordedAs[op.Kind] == "" || op.Kind == Advance || op.MayBeLost && len(made) == 0 {
			continue
		}
		for _, part := range op.Parts {
			if !slices.ContainsFunc(made, func(e effect) bool { return e.confirms(op.Kind, part) }) {
				f.Add(NothingLost, "call %d (%s) succeeded in %s, but the records have %+v for it", op.ID, op.Kind, part.Counter, made)
			}
		}
	}
}

func (e effect) confirms(kind Kind, p Part) bool {
	if kind == Edit {
		return p.Revision == 0 || p.Revision == e.revision // a deletion is not told its revision
	}
	return e.Counter == p.Counter && len(p.Numbers) > 0 &&
		e.firstNumber == p.Numbers[0] && e.lastNumber == p.Numbers[len(p.Numbers)-1] &&
		(kind == Hold || e.first == p.First && e.last == p.Last) // a hold is not told its value
}

// span is the values from first to last.
type span struct{ first, last int64 }

// merged joins spans that touch, and leaves those that overlap.
func merged(spans []span) (out []span) {
	for _, s := range slices.SortedFunc(slices.Values(spans), func(a, b span) int { return cmp.Compare(a.first, b.first) }) {
		if n := len(out); n > 0 && out[n-1].last+1 == s.first {
			out[n-1].last = s.last
		} else {
			out = append(out, s)
		}
	}
	return out
}

// checkAccounts wants each value that a counter has passed in exactly one
// record, and the list of gaps to be exactly the values that are not in use.
func (h History) checkAccounts(f *Findings) {
	type account struct {
		passed, recorded, listed []span
		unused                   map[span]bool
		confirmed                []span
	}
	accounts := map[Counter]*account{}
	of := func(c Counter) *account {
		if accounts[c] == nil {
			accounts[c] = &account{unused: map[span]bool{}}
		}
		return accounts[c]
	}
	for sequence, records := range h.Records {
		for _, c := range records.Counters {
			if c.Last != nil {
				of(Counter{sequence, c.Scope, c.Period}).passed = []span{{1, int64(*c.Last)}}
			}
		}
		for _, g := range records.Gaps {
			a := of(Counter{sequence, g.Scope, g.Period})
			a.listed = append(a.listed, span{int64(g.First), int64(g.Last)})
		}
		for _, r := range records.Ledger {
			e := effectOf(sequence, r)
			a, values := of(e.Counter), span{e.first, e.last}
			switch e.kind {
			case kindIssued:
				a.recorded = append(a.recorded, values)
			case kindHeld, kindSkipped:
				a.recorded, a.unused[values] = append(a.recorded, values), true
			case kindVoided:
				a.unused[values] = true
			case kindConfirmed:
				a.confirmed = append(a.confirmed, values)
			}
		}
	}
	for counter, a := range accounts {
		if recorded := merged(a.recorded); !slices.Equal(recorded, a.passed) {
			f.Add(AllAccounted, "%s has passed %v, but its ledger covers %v", counter, a.passed, recorded[:min(len(recorded), 4)])
		}
		for _, value := range a.confirmed {
			if !a.unused[value] {
				f.Add(AllAccounted, "%d of %s was confirmed twice, or never held", value.first, counter)
			}
			delete(a.unused, value)
		}
		if unused, listed := merged(slices.Collect(maps.Keys(a.unused))), merged(a.listed); !slices.Equal(unused, listed) {
			f.Add(AllAccounted, "the %d gaps listed for %s are not the %d that its ledger implies", len(listed), counter, len(unused))
		}
	}
}
