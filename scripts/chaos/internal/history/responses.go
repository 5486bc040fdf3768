package history

import (
	"slices"

	"example.com/numero/api"
)

// These checks need only what callers saw, so they hold across a restore and
// can be made of a cluster that never came back.

// expectedErrors are the codes that a call may get besides the retryable ones. A
// sequence may be deleted, a hold may expire, and edits may race.
var expectedErrors = map[Kind][]api.Code{
	Reserve:        {api.CodeSealed, api.CodeNotFound},
	Hold:           {api.CodeSealed},
	Confirm:        {api.CodeSealed, api.CodeConflict},
	Void:           {api.CodeSealed},
	Advance:        {api.CodeSealed},
	Edit:           {api.CodeSealed, api.CodeNotFound, api.CodeConflict},
	ReadDefinition: {api.CodeNotFound},
}

func (h History) checkResponses(f *Findings) {
	for _, op := range h.Operations {
		if op.Code != "" && !op.Code.Retryable() && !slices.Contains(expectedErrors[op.Kind], op.Code) {
			f.Add(DocumentedResponse, "call %d (%s) got %s: %s", op.ID, op.Kind, op.Code, op.Detail)
		}
		for _, part := range op.Parts {
			if op.issuedNumbers() && len(part.Numbers) != part.Count {
				f.Add(DocumentedResponse, "call %d asked for %d numbers and got %d", op.ID, part.Count, len(part.Numbers))
			}
		}
	}
}

func (h History) checkTexts(f *Findings) {
	type series struct{ sequence, scope string }
	owners := map[series]map[string]*Operation{}
	for _, op := range h.Operations {
		if !op.issuedNumbers() {
			continue
		}
		for _, part := range op.Parts {
			s := series{part.Sequence, part.Scope}
			if owners[s] == nil {
				owners[s] = map[string]*Operation{}
			}
			for _, number := range part.Numbers {
				owner, taken := owners[s][number]
				if !taken {
					owners[s][number] = op
				} else if owner == op || op.Key == "" || op.Key != owner.Key {
					f.Add(NoTextTwice, "calls %d and %d both got %s", owner.ID, op.ID, number)
					break
				}
			}
		}
	}
}

func (h History) checkKeys(f *Findings) {
	first, fresh := map[string]*Operation{}, map[string]*Operation{}
	for _, op := range h.Operations {
		if op.Key == "" || op.Outcome != Succeeded {
			continue
		}
		if earlier, seen := first[op.Key]; !seen {
			first[op.Key] = op
		} else if !slices.EqualFunc(earlier.Parts, op.Parts, func(a, b Part) bool { return slices.Equal(a.Numbers, b.Numbers) }) {
			f.Add(KeyReplays, "calls %d and %d had the key %s and got different numbers", earlier.ID, op.ID, op.Key)
		}
		if earlier := fresh[op.Key]; !op.Replayed && earlier != nil {
			f.Add(KeyReplays, "calls %d and %d had the key %s, and neither was marked as a replay", earlier.ID, op.ID, op.Key)
		} else if !op.Replayed {
			fresh[op.Key] = op
		}
	}
}

func (h History) checkSeals(f *Findings) {
	for _, op := range h.Operations {
		if op.Code == api.CodeSealed && !slices.ContainsFunc(h.SealedIntervals, func(i Interval) bool { return i.overlaps(op) }) {
			f.Add(NoFalseSeal, "call %d (%s) got %s outside a disaster", op.ID, op.Kind, op.Detail)
		}
	}
}

func (h History) checkDates(f *Findings) {
	for _, op := range h.Operations {
		if !op.issuedNumbers() || op.Return > h.DatesKnownUntil {
			continue
		}
		for _, part := range op.Parts {
			if part.Period != "" && !slices.Contains(h.Dates, part.Period) {
				f.Add(CorrectDate, "call %d got the period %s, expected one of %v", op.ID, part.Period, h.Dates)
			}
		}
	}
}

// checkPipelineOrder requires each command of a pipeline to observe the one before it.
func (h History) checkPipelineOrder(f *Findings) {
	for _, op := range h.Operations {
		if op.PipelinedAfter == nil {
			continue
		}
		previous, part := h.Operations[*op.PipelinedAfter], op.Parts[0]
		if op.Outcome == Succeeded && previous.Outcome == Succeeded && part.Last-int64(part.Count) < previous.Parts[0].Last {
			f.Add(Linearizable, "call %d got %d, but call %d before it in the pipeline got %d", op.ID, part.Last, previous.ID, previous.Parts[0].Last)
		}
	}
}
