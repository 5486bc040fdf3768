package fsm

import (
	"slices"
	"strings"

	"example.com/numero/internal/catalog"
	"example.com/numero/internal/errorcode"
	"example.com/numero/rule"
)

// An integer counter is a counter whose bare values a client uses as identifiers,
// as with Redis INCR. A counter key names it: a sequence's key, or a scoped
// sequence's key, a colon and the scope.

// maxRunAttempts bounds the search for contiguous values between claims.
const maxRunAttempts = 100

// CounterKey is a counter key split into its parts.
type CounterKey struct {
	Sequence string `cbor:"1,keyasint"`
	Scope    string `cbor:"2,keyasint,omitempty"`
}

// MatchCounterKey splits a counter key, at this node's applied index. A key that
// matches no sequence or two is a *CommandError.
func (m *Machine) MatchCounterKey(tenant, text string) (match CounterKey, err error) {
	var failure *CommandError
	err = m.runLocked(func() { match, failure = m.live.sequences.matchCounterKey(tenant, text) })
	if failure != nil {
		return match, failure
	}
	return match, err
}

// matchCounterKey also matches deleted sequences, so that a key never moves to
// another counter, which would repeat its values.
func (s *sequenceStore) matchCounterKey(tenant, text string) (match CounterKey, failure *CommandError) {
	for end := 1; end <= len(text); end++ {
		hasScope := end < len(text)
		if hasScope && text[end] != ':' {
			continue
		}
		seq := s.findSequence(tenant, text[:end])
		switch {
		case seq == nil:
		case seq.Current.Scoped != hasScope:
			if match.Sequence == "" && !hasScope {
				failure = seq.Current.CheckScope("")
			}
		case match.Sequence != "":
			return match, newError(errorcode.Conflict, catalog.CounterKeyAmbiguous(text, match.Sequence, text[:end]))
		default:
			match = CounterKey{Sequence: text[:end], Scope: strings.TrimPrefix(text[end:], ":")}
		}
	}
	if match.Sequence == "" && failure == nil {
		failure = newError(errorcode.NotFound, catalog.CounterKeyNotFound(tenant, text))
	}
	return match, failure
}

// getIntegerSequence returns the live sequence of an integer counter.
func (s *sequenceStore) getIntegerSequence(tenant string, counterKey CounterKey) (*Sequence, *CommandError) {
	seq, failure := s.getScopedSequence(tenant, counterKey.Sequence, counterKey.Scope)
	if failure != nil {
		return nil, failure
	}
	if feature := findRecurrence(seq); feature != "" {
		return nil, newError(errorcode.Conflict, catalog.CounterValuesRecur(counterKey.Sequence, feature))
	}
	text := counterKey.Sequence
	if counterKey.Scope != "" {
		text += ":" + counterKey.Scope
	}
	if strings.Contains(text, ":") { // the receiving node may not have known of a second match
		_, failure = s.matchCounterKey(tenant, text)
	}
	return seq, failure
}

// findRecurrence names the setting that lets a value occur twice in one scope, or returns "".
func findRecurrence(seq *Sequence) string {
	switch r := seq.Current; {
	case r.Rule.IsPermuted():
		return "{random} or {uuid}"
	case r.Rule.GetReset() != rule.Never:
		return "reset: " + r.Rule.GetReset().String()
	case r.Spec.AllowRepeats:
		return "allow_repeats"
	case len(r.Spec.Per) > 0:
		return "per"
	case r.Rule.PrintsRange():
		return "{range}"
	case r.RestartCount > 0:
		return "restart"
	default:
		return ""
	}
}

// planIntegerValues plans contiguous values, because the client is told only the last.
// Free values before a claim that is in the way become a gap.
func (s *reservePlanner) planIntegerValues(count int64, p *reservePlan) *CommandError {
	current := p.counter.seq.Current
	if count > 1 && current.Spec.Step != 1 {
		return newError(errorcode.Conflict, catalog.CounterStepNotOne(current.Key, current.Spec.Step))
	}
	for range maxRunAttempts {
		attempt := *p
		attempt.counter.skips = slices.Clip(attempt.counter.skips)
		failure := s.planValues(count, &attempt)
		claimed := attempt.allocation.Claimed
		if failure != nil || len(claimed) == 0 {
			*p = attempt
			return failure
		}
		p.counter.skipThrough(claimed[len(claimed)-1], CauseAdvance)
	}
	return newError(errorcode.Conflict, catalog.CounterRunBlocked(current.Key, count))
}

// IntegerCounterResult is an integer counter before the command.
type IntegerCounterResult struct {
	IsUsed bool  `cbor:"1,keyasint,omitempty"`
	Last   int64 `cbor:"2,keyasint,omitempty"`
}

func (s *state) readIntegerCounter(tenant string, counterKey CounterKey) (IntegerCounterResult, *CommandError) {
	seq, failure := s.sequences.getIntegerSequence(tenant, counterKey)
	if failure != nil {
		return IntegerCounterResult{}, failure
	}
	last := s.counters.getLastValue(seq, seq.Current.GetCounterID(&Position{Scope: counterKey.Scope}))
	if seq.Current.Spec.Ranges {
		last = s.ranges.findLastValue(seq, getScopeID(counterKey.Scope))
	}
	return IntegerCounterResult{IsUsed: last != None, Last: max(last, 0)}, nil
}

// ReadIntegerCounter is ReadCounter on a view.
func (v *View) ReadIntegerCounter(tenant string, counterKey CounterKey) (result IntegerCounterResult, err error) {
	defer recoverStorageError(&err)
	if err := v.checkScope(counterKey.Scope); err != nil {
		return result, err
	}
	result, failure := v.state.readIntegerCounter(tenant, counterKey)
	if failure != nil {
		return result, failure
	}
	return result, nil
}

// ReadCounter reads an integer counter between the other commands of a log entry.
type ReadCounter struct {
	CounterKey CounterKey `cbor:"1,keyasint"`
}

func (*ReadCounter) opcode() opcode                  { return opReadCounter }
func (*ReadCounter) newResult() IntegerCounterResult { return IntegerCounterResult{} }

func (op *ReadCounter) apply(s *state, c *Command) Result {
	output, failure := s.readIntegerCounter(c.Tenant, op.CounterKey)
	if failure != nil {
		return newErrorResult(failure)
	}
	return newOutputResult(op, output)
}

// AdvanceIfUnused advances an integer counter to Position.Value, unless it has been used.
type AdvanceIfUnused struct {
	Sequence string
	Position Position
}

func (*AdvanceIfUnused) opcode() opcode                  { return opAdvanceIfUnused }
func (*AdvanceIfUnused) newResult() IntegerCounterResult { return IntegerCounterResult{} }

func (op *AdvanceIfUnused) pack(p *packer) {
	p.Text(&op.Sequence)
	op.Position.pack(p)
}

func (op *AdvanceIfUnused) apply(s *state, c *Command) Result {
	output, failure := s.readIntegerCounter(c.Tenant, CounterKey{Sequence: op.Sequence, Scope: op.Position.Scope})
	if failure == nil && !output.IsUsed {
		advance := Advance{Sequence: op.Sequence, Revision: s.sequences.findSequence(c.Tenant, op.Sequence).Revision, Position: op.Position, Today: true}
		failure = advance.apply(s, c).Error
	}
	if failure != nil {
		return newErrorResult(failure)
	}
	return newOutputResult(op, output)
}
