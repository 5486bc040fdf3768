package fsm

import (
	"example.com/numero/internal/catalog"
	"example.com/numero/internal/errorcode"
)

// maxVisitedRecords bounds the claims, and the counters of other resets, that one
// command reads while it is validated. Without it, a small request that is
// rejected could repeat a long scan under Apply's lock.
const maxVisitedRecords = 50_000

// commandWork is the work that the current command has done on counters.
type commandWork struct {
	visitedRecords int
	// highestOfOtherResets memoizes findHighestOfOtherResets by counter key.
	highestOfOtherResets map[key]int64
}

func (s *counterStore) isWorkLimitExceeded() bool {
	return s.work.visitedRecords > maxVisitedRecords && s.meta.limitsCommandWork()
}

func newWorkLimitError() *CommandError {
	return newError(errorcode.TooLarge, catalog.CommandWorkLimitExceeded(maxVisitedRecords))
}

// passConsecutiveClaims handles the failure of a command with one item. If the work
// limit was exceeded on claims that directly follow the counter, no smaller request
// could succeed. So it moves the counter over one batch of them, which leaves no
// gap, and returns a retryable error. Otherwise it returns failure.
func (s *counterStore) passConsecutiveClaims(c *counterUpdate, failure *CommandError, attribution Attribution) *CommandError {
	if failure.Code != errorcode.TooLarge || c.stored == nil {
		return failure
	}
	next, _ := c.getNextValue()
	next = max(next, c.seq.Current.Spec.Start)
	visitedCount := 0
	for claim := range s.claims.scanClaims(c, next) {
		if claim > next || visitedCount == maxVisitedRecords {
			break
		}
		visitedCount++
		if claim == next {
			c.Last = claim
			next, _ = c.getNextValue()
		}
	}
	if visitedCount < maxVisitedRecords || c.Last == c.stored.value.Last {
		return failure
	}
	s.saveCounter(c, attribution)
	return newError(errorcode.Overloaded, catalog.PassingClaims(visitedCount))
}
