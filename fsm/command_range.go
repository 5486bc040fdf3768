package fsm

import (
	"fmt"
	"math"
	"slices"

	"example.com/numero/internal/catalog"
	"example.com/numero/internal/errorcode"
	"example.com/numero/rule"
)

// AddRange grants a range to a sequence, or to one of its scopes. Adding the same range again changes nothing.
type AddRange struct {
	Sequence string `cbor:"1,keyasint"`
	Scope    string `cbor:"2,keyasint,omitempty"`
	Range    Range  `cbor:"3,keyasint"`
	// FoldedScope is set by encoding the command.
	FoldedScope []byte `cbor:"4,keyasint,omitempty"`
}

// AddRangeResult describes the range after the command.
type AddRangeResult struct {
	Created bool        `cbor:"1,keyasint,omitempty"`
	Status  RangeStatus `cbor:"2,keyasint"`
	// SkippedByFloor is how many of a new range's values the floor of a restore covers.
	SkippedByFloor int64 `cbor:"3,keyasint,omitempty"`
}

func (*AddRange) newResult() AddRangeResult { return AddRangeResult{} }

func (*AddRange) opcode() opcode { return opAddRange }

func (op *AddRange) withFoldedScope() Operation {
	folded := *op
	folded.FoldedScope = []byte(foldText(op.Scope, nil).getScopeID())
	return &folded
}

func (op *AddRange) describeAction(s *state, c *Command) AuditRecord {
	seq := s.sequences.findSequence(c.Tenant, op.Sequence)
	if seq == nil || op.findOverlap(s, seq) != nil {
		return AuditRecord{}
	}
	added := &op.Range
	detail := fmt.Sprintf("first=%d last=%d valid_from=%s valid_through=%s", added.First, added.Last, added.ValidFrom, added.ValidThrough)
	return AuditRecord{Action: "range.add", Tenant: c.Tenant, Target: op.Sequence, Detail: detail}
}

// findOverlap returns a range that could print a number of the new one, or nil.
func (op *AddRange) findOverlap(s *state, seq *Sequence) *storedRange {
	ranges := s.ranges.getRanges(seq.ID, seq.Current, getScopeID(op.Scope))
	for index := range ranges {
		if other := &ranges[index]; other.First <= op.Range.Last && op.Range.First <= other.Last && seq.Current.hasSameLabel(other.Label, op.Range.Label) {
			return other
		}
	}
	return nil
}

// checkRange rejects a range whose label or values the revision cannot print.
func (r *Revision) checkRange(added *Range) *CommandError {
	limit, _ := r.Rule.GetLimit()
	limit = min(limit, math.MaxInt64-1) // so that the size of a range fits an int64
	switch {
	case !r.Spec.Ranges:
		return newError(errorcode.InvalidRequest, catalog.SequenceWithoutRanges(r.Key))
	case added.First < r.Spec.Start || added.First > added.Last:
		return newError(errorcode.InvalidRequest, catalog.RangeValuesInvalid(added.First, added.Last, r.Spec.Start, limit)).withField("first")
	case added.Last > limit:
		return newError(errorcode.InvalidRequest, catalog.RangeValuesInvalid(added.First, added.Last, r.Spec.Start, limit)).withField("last")
	case added.ValidFrom < 0 || added.ValidThrough > rule.LastDay || added.ValidFrom > added.ValidThrough:
		return newError(errorcode.InvalidRequest, catalog.RangeDatesInvalid(added.ValidFrom.String(), added.ValidThrough.String())).withField("valid_through")
	case r.Rule.PrintsRange() && added.Label.Text == "":
		return newError(errorcode.InvalidRequest, catalog.RangeLabelRequired()).withField("label")
	}
	if _, err := r.Rule.BindPer([]rule.Var{added.Label}); err != nil {
		return convertRuleError(err).withField("label")
	}
	return nil
}

func (op *AddRange) apply(s *state, c *Command) Result {
	seq, failure := s.sequences.getScopedSequence(c.Tenant, op.Sequence, op.Scope)
	if failure == nil {
		failure = seq.Current.checkRange(&op.Range)
	}
	if failure != nil {
		return newErrorResult(failure)
	}
	scope := getScopeID(op.Scope)
	ranges := s.ranges.getRanges(seq.ID, seq.Current, scope)
	switch other := op.findOverlap(s, seq); {
	case other != nil && other.Range == op.Range:
		return newOutputResult(op, AddRangeResult{Status: s.ranges.getStatus(seq, scope, other)})
	case other != nil:
		return newErrorResult(newError(errorcode.Conflict, catalog.RangeOverlaps(op.Range.First, op.Range.Last, other.First, other.Last)).withField("first"))
	case len(ranges) >= MaxRanges:
		return newErrorResult(newError(errorcode.Conflict, catalog.TooManyRanges(MaxRanges)))
	}
	if failure := s.lookalikes.checkScope(seq, op.Scope, scope, scopeID(op.FoldedScope), nil); failure != nil {
		return newErrorResult(failure)
	}
	s.lookalikes.indexScope(seq.ID, scope, scopeID(op.FoldedScope))
	s.scopes.registerScope(seq.ID, scope, op.Scope)
	// Whether ranges may overlap depends on {range}, so that is fixed from now on.
	s.sequences.markUsed(seq)
	added := storedRange{Range: op.Range, Index: len(ranges)}
	s.ranges.cache.set(getRangeListKey(seq.ID, scope, seq.Current.RestartCount), rangeList{Ranges: append(slices.Clip(ranges), added)})

	output := AddRangeResult{Created: true, Status: s.ranges.getStatus(seq, scope, &added)}
	// Once the counter is stored, every unseal moves it. Under a floor it is stored
	// only at its first use, so that lifting the floor before then frees the values.
	counter := s.ranges.openRangeCounter(seq, op.Scope, scope, &added)
	if counter.Last == None {
		s.counters.saveCounter(&counter, c.Attribution)
	} else {
		output.SkippedByFloor = counter.Last - added.First + 1
	}
	return newOutputResult(op, output)
}
