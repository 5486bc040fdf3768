package fsm

import (
	"encoding/binary"
	"math"

	"example.com/numero/rule"
)

// RangeStatus is a range with the position of its counter.
type RangeStatus struct {
	Range Range  `cbor:"1,keyasint"`
	Scope string `cbor:"-"`
	// Next is the lowest value above its counter. It means nothing if Remaining is 0.
	Next      int64 `cbor:"2,keyasint"`
	Remaining int64 `cbor:"3,keyasint"`
}

func (s *rangeStore) getStatus(seq *Sequence, scope scopeID, granted *storedRange) RangeStatus {
	status := RangeStatus{Range: granted.Range}
	if !granted.IsExhausted {
		c := s.openRangeCounter(seq, "", scope, granted)
		status.Next, status.Remaining = max(c.Last+1, c.getStart()), c.countRemainingValues()
	}
	return status
}

// ListRanges lists the ranges that the current definition issues from, by scope
// and then in the order added. If scope is not empty, it lists only that scope's.
func (v *View) ListRanges(seq *Sequence, scope string, after Cursor, limit int) (statuses []RangeStatus, next Cursor, err error) {
	defer recoverStorageError(&err)
	if err := v.checkScopeFilter(scope); err != nil {
		return nil, "", err
	}
	s := v.state
	prefix := getScopePrefix(tableRange, seq, scope)
	// A cursor is the index of the first range not yet listed, then the rest of its list's key.
	from, skipCount := prefix, 0
	if len(after) >= 4 {
		from, skipCount = prefix+key(after[4:]), int(binary.BigEndian.Uint32([]byte(after)))
	}
	for k, data := range s.scanRange(from, prefix.getUpperBound(), false) {
		id := scopeID(getFirstTag(string(k[sequencePrefixLen:])))
		if k != getRangeListKey(seq.ID, id, seq.Current.RestartCount) || !v.selection.includesScope(id) {
			continue
		}
		for index, granted := range parse[rangeList](data).Ranges {
			if k == from && index < skipCount {
				continue
			}
			if len(statuses) == limit {
				return statuses, Cursor(key("").appendUint32(uint32(index)) + k[len(prefix):]), nil
			}
			status := s.ranges.getStatus(seq, id, &granted)
			status.Scope = s.scopes.getScopeText(seq.ID, id)
			statuses = append(statuses, status)
		}
	}
	return statuses, "", nil
}

// RangeSupply is what is left of the ranges that are neither exhausted nor expired.
// Each field is that of the scope in which it is worst.
type RangeSupply struct {
	RemainingValues int64
	// UsedRatio is the used share of those ranges, and 1 if there are none.
	UsedRatio float64
	// RemainingDays counts the days from today through the last valid date of any.
	RemainingDays int64
}

// GetRangeSupply reads the enabled scopes that have ranges, until it has read
// *rangeBudget ranges, and subtracts from that budget. found is false if it read no scope.
func (v *View) GetRangeSupply(seq *Sequence, today rule.Day, rangeBudget *int) (worst RangeSupply, found bool, err error) {
	defer recoverStorageError(&err)
	s := v.state
	worst = RangeSupply{RemainingValues: math.MaxInt64, RemainingDays: math.MaxInt64}
	for k, data := range s.scanPrefix(tableRange.getSequencePrefix(seq.ID)) {
		if *rangeBudget <= 0 {
			break
		}
		id, ranges := scopeID(getFirstTag(string(k[sequencePrefixLen:]))), parse[rangeList](data).Ranges
		*rangeBudget -= len(ranges)
		scope := s.scopes.findScope(seq.ID, id)
		if k != getRangeListKey(seq.ID, id, seq.Current.RestartCount) || scope != nil && scope.Disabled {
			continue
		}
		supply := s.ranges.sumSupply(seq, id, ranges, today)
		worst = RangeSupply{
			RemainingValues: min(worst.RemainingValues, supply.RemainingValues),
			UsedRatio:       max(worst.UsedRatio, supply.UsedRatio),
			RemainingDays:   min(worst.RemainingDays, supply.RemainingDays),
		}
		found = true
	}
	return worst, found, nil
}

func (s *rangeStore) sumSupply(seq *Sequence, scope scopeID, ranges []storedRange, today rule.Day) RangeSupply {
	supply := RangeSupply{UsedRatio: 1}
	var size, remaining float64
	for index := range ranges {
		granted := &ranges[index]
		if granted.ValidThrough < today {
			continue
		}
		if status := s.getStatus(seq, scope, granted); status.Remaining > 0 {
			size += float64(granted.Last - granted.First + 1)
			remaining += float64(status.Remaining)
			supply.RemainingValues += min(status.Remaining, math.MaxInt64-supply.RemainingValues)
			supply.UsedRatio = 1 - remaining/size
			supply.RemainingDays = max(supply.RemainingDays, int64(granted.ValidThrough-today)+1)
		}
	}
	return supply
}
