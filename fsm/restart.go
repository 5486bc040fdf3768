package fsm

import (
	"cmp"
	"slices"

	"example.com/numero/rule"
)

// A restart gives a sequence new counters. Each revision has the count of restarts
// before it, which is part of its counters' ids, and must share no text with any
// revision of a lower count that issued numbers. A restart counts only if the
// counters before it were used, so maxUsedRules keeps the count below 255.

// getSeriesTag returns the part of a CounterID between its scope and its period.
// Its first byte is 0 for the empty tag, and otherwise 1 plus the restart count.
func (r *Revision) getSeriesTag(per []rule.Var) string {
	if len(per) == 0 && r.RestartCount == 0 {
		return emptyTag
	}
	parts := make([]string, 0, 4)
	for _, v := range per {
		parts = append(parts, v.Key)
	}
	tag := computeTag(parts...)
	if r.RestartCount > 0 {
		return string([]byte{1 + r.RestartCount}) + tag[1:]
	}
	return tag
}

func (c CounterID) getRestartCount() uint8 { return max(c[len(c.getScopeID())], 1) - 1 }

// hasUsedCounters reports whether the sequence has moved a counter since its last restart.
func (s *sequenceStore) hasUsedCounters(seq *Sequence) bool {
	return len(seq.Used) > 0 && s.getRevision(seq.ID, seq.Used[len(seq.Used)-1]).RestartCount == seq.Current.RestartCount
}

// isRepeatedRestart reports whether the current revision is the result of the same restart, as after a retry.
func (op *Define) isRepeatedRestart(seq *Sequence) bool {
	current := seq.Current
	return current.IsRestart && isSameEncoding(&current.Definition, &op.Definition)
}

// getRestartCount returns the restart count of the revision that op makes. seq may be nil.
func (s *sequenceStore) getRestartCount(seq *Sequence, op *Define) uint8 {
	switch {
	case seq == nil:
		return 0
	case op.Restart && s.hasUsedCounters(seq) && !op.isRepeatedRestart(seq):
		return seq.Current.RestartCount + 1
	default:
		return seq.Current.RestartCount
	}
}

// getCounterRevision returns the current revision or, for a counter from before a
// restart, the last revision that it issued under.
func (s *sequenceStore) getCounterRevision(seq *Sequence, id CounterID) *Revision {
	return cmp.Or(s.findRetiredRevision(seq, id), seq.Current)
}

// findRetiredRevision is getCounterRevision, but returns nil for a counter of the current revision.
func (s *sequenceStore) findRetiredRevision(seq *Sequence, id CounterID) *Revision {
	if restartCount := id.getRestartCount(); restartCount != seq.Current.RestartCount {
		for _, serial := range slices.Backward(seq.Used) {
			if r := s.getRevision(seq.ID, serial); r.RestartCount == restartCount {
				return r
			}
		}
	}
	return nil
}

// checkScopeOfAnyRevision is Revision.CheckScope for a read, since a restart can change whether a sequence is scoped.
func (s *sequenceStore) checkScopeOfAnyRevision(seq *Sequence, scope string) *CommandError {
	failure := seq.Current.CheckScope(scope)
	if failure != nil && slices.ContainsFunc(seq.Used, func(serial uint32) bool { return s.getRevision(seq.ID, serial).CheckScope(scope) == nil }) {
		return nil
	}
	return failure
}

// hasCurrentClaim reports whether a claim lies ahead of a counter that can still issue.
func (s *claimStore) hasCurrentClaim(seq *Sequence) bool {
	prefix := tableClaim.getSequencePrefix(seq.ID)
	for from := prefix; ; {
		var counter CounterID
		for k := range s.scanRange(from, prefix.getUpperBound(), false) {
			counter = parseCounterID(k)
			break
		}
		if counter == "" || counter.getRestartCount() == seq.Current.RestartCount {
			return counter != ""
		}
		// Seek past this scope's claims from before the restart.
		scopePrefix := prefix + key(counter.getScopeID())
		from = scopePrefix + key([]byte{1 + seq.Current.RestartCount})
	}
}
