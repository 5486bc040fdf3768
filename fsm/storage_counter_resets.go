package fsm

import (
	"example.com/numero/rule"
)

// findHighestOfOtherResets returns the highest value that the series issued, under another reset, for
// a date in the period of c. Only counters of the current reset issue, so one lookup for each edit is
// enough. It reads only the counters whose periods overlap, once for each command.
func (s *counterStore) findHighestOfOtherResets(c *counterUpdate) int64 {
	if highest, found := s.work.highestOfOtherResets[c.getKey(tableCounter)]; found {
		return highest
	}
	s.cache.write()
	highest, r := int64(None), c.seq.Current.Rule
	for reset := rule.Never; reset <= rule.LastReset; reset++ {
		if reset == c.period.Reset {
			continue
		}
		prefix := tableCounter.getSequencePrefix(c.seq.ID) + c.id.getSeriesPrefix() + key([]byte{byte(reset)})
		first, last := r.GetPeriodForReset(reset, c.period.First.Civil()), r.GetPeriodForReset(reset, (c.period.Last+1).Civil()-1)
		for _, data := range s.scanRange(prefix.appendUint32(first.GetOrdinal()), prefix.appendUint32(last.GetOrdinal()).getSuccessor(), false) {
			s.work.visitedRecords++
			if other := parse[Counter](data); other.overlapsPeriod(c.period) {
				highest = max(highest, other.getHighestUsedValue())
			}
		}
	}
	if s.work.highestOfOtherResets == nil {
		s.work.highestOfOtherResets = map[key]int64{}
	}
	s.work.highestOfOtherResets[c.getKey(tableCounter)] = highest
	return highest
}

func (c *Counter) overlapsPeriod(period rule.Period) bool {
	return c.FirstDay <= period.Last && c.LastDay >= period.First
}

// getHighestUsedValue is Last, or the end of a skip that a closed period defers.
func (c *Counter) getHighestUsedValue() int64 {
	if c.hasTail {
		return max(c.Last, c.deferredLast)
	}
	return c.Last
}
