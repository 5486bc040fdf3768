package fsm

import "example.com/numero/rule"

// restoreErasedText puts the text of a repeated request back into its replayed
// allocations. The request equals the first one, so it has the text that was erased.
func (s *eraser) restoreErasedText(items []ReserveItem, replayed Result) {
	if !replayed.Replayed {
		return
	}
	for index := range min(len(items), len(replayed.Allocations)) {
		allocation, item := &replayed.Allocations[index], &items[index]
		if !allocation.Erased {
			continue
		}
		if item.Number != "" {
			allocation.Text, allocation.Erased = item.Number, false
			continue
		}
		vars, err := s.rebindVars(allocation, item.Vars)
		if err == nil {
			allocation.Vars, allocation.Erased = vars, false
		}
	}
}

// rebindVars returns the variables that an erased allocation had, given those of its request.
func (s *eraser) rebindVars(allocation *Allocation, given []rule.Var) ([]rule.Var, error) {
	revision := s.sequences.getRevision(allocation.Sequence, allocation.Revision)
	return revision.Rule.Bind(revision.addLabel(given, s.ranges.findRangeOfCounter(allocation.Sequence, allocation.Counter)))
}

// compareErasedNumber decides whether a number is the one on a record whose
// variables were erased. The counter identifies the variables in per, and the
// record keeps its date, so only other variables leave it undecided.
func compareErasedNumber(r *Record, number string, c candidate) (isSame, isCertain bool) {
	if r.Allocation.First >= foreignValues {
		return true, true // the value was derived from the text
	}
	vars, err := r.Revision.Rule.Bind(c.Vars)
	if err != nil {
		return false, true
	}
	restored := r.Allocation
	restored.Vars, restored.Erased = vars, false
	if r.Revision.FormatNumber(&restored, c.Value) != number {
		return false, true
	}
	return true, len(r.Revision.Rule.PerVars(vars)) == len(vars)
}
