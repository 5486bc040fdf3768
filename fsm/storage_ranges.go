package fsm

import (
	"encoding/binary"
	"slices"

	"example.com/numero/internal/catalog"
	"example.com/numero/internal/errorcode"
	"example.com/numero/rule"
)

// A sequence with Spec.Ranges has one counter for each granted range. In place of
// a period's ordinal, its CounterID ends in firstRangeOrdinal plus the index of the
// range in its scope's list. Lists only grow, so an index never changes.
//
//	tableRange  sequence | scope | restart count  ->  rangeList

const (
	// MaxRanges bounds the ranges of one scope.
	MaxRanges         = 10_000
	firstRangeOrdinal = 1 << 31
)

// Range is a grant of the values from First to Last, for documents dated from
// ValidFrom to ValidThrough. All four are inclusive.
type Range struct {
	// Label has the name rule.RangeVariable, and may have no text.
	Label        rule.Var `cbor:"1,keyasint"`
	First        int64    `cbor:"2,keyasint"`
	Last         int64    `cbor:"3,keyasint"`
	ValidFrom    rule.Day `cbor:"4,keyasint"`
	ValidThrough rule.Day `cbor:"5,keyasint"`
}

func (r *Range) isValidOn(day rule.Day) bool { return r.ValidFrom <= day && day <= r.ValidThrough }

// storedRange is a Range with its progress.
type storedRange struct {
	Range `cbor:"1,keyasint"`
	Index int `cbor:"2,keyasint"`
	// IsExhausted is set once its counter has reached Last, to avoid reading that counter.
	IsExhausted bool `cbor:"3,keyasint,omitempty"`
}

type rangeList struct {
	Ranges []storedRange `cbor:"1,keyasint"`
}

// rangeStore holds the granted ranges, in the order in which they were added.
type rangeStore struct {
	*state
	cache cache[rangeList]
}

func getRangeListKey(id SequenceID, scope scopeID, restartCount uint8) key {
	return tableRange.getSequencePrefix(id) + key(scope) + key([]byte{restartCount})
}

// getRanges returns the ranges that a revision issues from in a scope. The caller must not modify them.
func (s *rangeStore) getRanges(id SequenceID, r *Revision, scope scopeID) []storedRange {
	if entry := s.cache.get(getRangeListKey(id, scope, r.RestartCount)); entry != nil {
		return entry.value.Ranges
	}
	return nil
}

// hasSameLabel reports whether a revision prints two labels alike.
func (r *Revision) hasSameLabel(a, b rule.Var) bool { return !r.Rule.PrintsRange() || a.Key == b.Key }

// findRangeOfPosition returns nil if the revision has no ranges, or none contains the position.
func (s *rangeStore) findRangeOfPosition(id SequenceID, r *Revision, pos *Position) *storedRange {
	if !r.Spec.Ranges {
		return nil
	}
	var label rule.Var
	if per := r.Rule.PerVars(pos.Vars); len(per) > 0 {
		label = per[0]
	}
	ranges := s.getRanges(id, r, getScopeID(pos.Scope))
	for index := range slices.Backward(ranges) {
		if granted := &ranges[index]; granted.First <= pos.Value && pos.Value <= granted.Last && r.hasSameLabel(granted.Label, label) {
			return granted
		}
	}
	return nil
}

// findRangeOfCounter returns nil for a counter that belongs to no range.
func (s *rangeStore) findRangeOfCounter(id SequenceID, counter CounterID) *storedRange {
	ordinal := binary.BigEndian.Uint32([]byte(counter[len(counter)-4:]))
	if ordinal < firstRangeOrdinal {
		return nil
	}
	entry := s.cache.get(getRangeListKey(id, counter.getScopeID(), counter.getRestartCount()))
	if entry == nil || int(ordinal-firstRangeOrdinal) >= len(entry.value.Ranges) {
		return nil
	}
	return &entry.value.Ranges[ordinal-firstRangeOrdinal]
}

// withRange returns the id of a range's counter, given that of its scope and label. granted may be nil.
func (c CounterID) withRange(granted *storedRange) CounterID {
	if granted == nil {
		return c
	}
	return CounterID(key(c[:len(c)-4]).appendUint32(firstRangeOrdinal + uint32(granted.Index)))
}

// resolveCounterID is Revision.GetCounterID for a sequence that may have ranges.
func (s *rangeStore) resolveCounterID(id SequenceID, r *Revision, pos *Position) CounterID {
	return r.GetCounterID(pos).withRange(s.findRangeOfPosition(id, r, pos))
}

// openRangeCounter opens the counter of a range of the current revision.
func (s *rangeStore) openRangeCounter(seq *Sequence, scope string, id scopeID, granted *storedRange) counterUpdate {
	return s.counters.openCounter(seq, scope, id, 0, []rule.Var{granted.Label}, granted)
}

// findLastValue returns the last value of the newest range that has moved, or None.
func (s *rangeStore) findLastValue(seq *Sequence, scope scopeID) int64 {
	ranges := s.getRanges(seq.ID, seq.Current, scope)
	for index := range slices.Backward(ranges) {
		granted := &ranges[index]
		id := seq.Current.newCounterID(scope, seq.Current.Rule.PerVars([]rule.Var{granted.Label}), seq.Current.Rule.GetPeriod(0))
		if last := s.counters.getLastValue(seq, id.withRange(granted)); last != None {
			return last
		}
	}
	return None
}

// markExhausted must be called when a counter is saved.
func (s *rangeStore) markExhausted(c *counterUpdate) {
	if c.granted == nil || c.Last < c.granted.Last {
		return
	}
	entry := s.cache.get(getRangeListKey(c.seq.ID, c.id.getScopeID(), c.id.getRestartCount()))
	if granted := &entry.value.Ranges[c.granted.Index]; !granted.IsExhausted {
		granted.IsExhausted = true
		s.cache.markDirty(entry)
	}
}

// checkInRange rejects a claim, advance or import of a value that no range contains.
func (c *counterUpdate) checkInRange(value int64) *CommandError {
	if c.seq.Current.Spec.Ranges && c.granted == nil {
		return newError(errorcode.Conflict, catalog.ValueOutsideRanges(value, c.seq.Current.Key)).withField("number")
	}
	return nil
}

// selectRange returns the first range that is valid on a day and has count
// consecutive free values. moved holds the counters that earlier items of the command moved.
func (s *rangeStore) selectRange(seq *Sequence, item *ReserveItem, scope scopeID, day rule.Day, moved map[key]Counter) (*storedRange, *CommandError) {
	isLabel := func(v rule.Var) bool { return v.Name == rule.RangeVariable }
	if seq.Current.Rule.PrintsRange() && slices.ContainsFunc(item.Vars, isLabel) {
		return nil, newError(errorcode.InvalidRequest, catalog.RangeLabelAsVariable()).withField("vars." + rule.RangeVariable)
	}
	count, largestRemainder := max(item.Count, 1), int64(0)
	ranges := s.getRanges(seq.ID, seq.Current, scope)
	for index := range ranges {
		granted := &ranges[index]
		if granted.IsExhausted || !granted.isValidOn(day) {
			continue
		}
		c := s.openRangeCounter(seq, item.Scope, scope, granted)
		if counter, found := moved[c.getKey(tableCounter)]; found {
			c.Counter = counter
		}
		largestRemainder = max(largestRemainder, c.countRemainingValues())
		failure := s.counters.allocateValues(&c, count, &Allocation{})
		if failure == nil || failure.Code != errorcode.Exhausted {
			return granted, nil // the caller allocates again, and handles any other failure
		}
		s.counters.work.visitedRecords++
		if s.counters.isWorkLimitExceeded() {
			return nil, newWorkLimitError()
		}
	}
	if count > largestRemainder && largestRemainder > 0 {
		return nil, newError(errorcode.Exhausted, catalog.RangesTooSmall(seq.Current.Key, count, largestRemainder))
	}
	return nil, newError(errorcode.Exhausted, catalog.NoValidRange(seq.Current.Key, day.String()))
}

// addLabel returns a reserve item's variables with the label of its range, if the format prints that. granted may be nil.
func (r *Revision) addLabel(vars []rule.Var, granted *storedRange) []rule.Var {
	if granted == nil || !r.Rule.PrintsRange() {
		return vars
	}
	return append(slices.Clip(vars), granted.Label)
}

// countRemainingValues returns how many values of a range lie above its counter, claimed or not.
func (c *counterUpdate) countRemainingValues() int64 {
	return max(c.getLimit()-max(c.Last, c.getStart()-1), 0)
}

// The codes of the warnings about ranges.
const (
	WarnRangeLow      = "range_low"
	WarnRangeExpiring = "range_expiring"
)

// rangeExpiryWarningDays is how long before the last valid date WarnRangeExpiring starts.
const rangeExpiryWarningDays = 30

// AllocationWarning is a warning that depends on the state in which an allocation was made.
type AllocationWarning struct {
	// Index is that of the allocation in its Result.
	Index   int
	Code    string
	Message catalog.Message
}

// appendWarnings warns that a counter's range is ending, unless another can take over.
func (s *rangeStore) appendWarnings(warnings []AllocationWarning, index int, c *counterUpdate, day rule.Day) []AllocationWarning {
	granted := c.granted
	if granted == nil {
		return warnings
	}
	hasOtherRangeOn := func(day rule.Day) bool {
		return slices.ContainsFunc(s.getRanges(c.seq.ID, c.seq.Current, c.id.getScopeID()), func(other storedRange) bool {
			return other.Index != granted.Index && !other.IsExhausted && other.isValidOn(day)
		})
	}
	if remaining := c.countRemainingValues(); remaining <= (granted.Last-granted.First+1)/10 && !hasOtherRangeOn(day) {
		warnings = append(warnings, AllocationWarning{index, WarnRangeLow, catalog.WarningRangeLow(granted.First, granted.Last, remaining)})
	}
	if granted.ValidThrough-day <= rangeExpiryWarningDays && !hasOtherRangeOn(granted.ValidThrough+1) {
		warnings = append(warnings, AllocationWarning{index, WarnRangeExpiring, catalog.WarningRangeExpiring(granted.First, granted.Last, granted.ValidThrough.String())})
	}
	return warnings
}
