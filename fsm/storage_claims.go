package fsm

import "iter"

// claimStore holds the claimed values that their counters have not yet passed.
type claimStore struct {
	*state
}

// scanClaims yields a counter's claims in ascending order, starting at from. The table contains only
// claims above their counter's last value.
func (s *claimStore) scanClaims(c *counterUpdate, from int64) iter.Seq[int64] {
	prefix := c.getKey(tableClaim)
	return func(yield func(int64) bool) {
		for k := range s.scanRange(prefix.appendInt64(from), prefix.getUpperBound(), false) {
			if !yield(k.parseLastInt64()) {
				return
			}
		}
	}
}

func (s *claimStore) isClaimed(id SequenceID, counter CounterID, value int64) bool {
	_, found := s.load[Kind]((tableClaim.getSequencePrefix(id) + key(counter)).appendInt64(value))
	return found
}

func (s *claimStore) addClaim(c *counterUpdate, value int64, kind Kind) {
	s.save(c.getKey(tableClaim).appendInt64(value), &kind)
	if c.nextClaim == None || value < c.nextClaim {
		c.nextClaim = value
	}
}

// dropPassedClaims deletes and returns the claims that the counter has passed.
func (s *claimStore) dropPassedClaims(c *counterUpdate) (passed []int64) {
	if c.nextClaim == None || c.nextClaim > c.Last {
		return nil
	}
	s.ledger.closePages() // otherwise an index span could grow over a claim between two steps
	from := c.nextClaim
	c.nextClaim = None
	for claim := range s.scanClaims(c, from) {
		if claim > c.Last {
			c.nextClaim = claim
			break
		}
		s.remove(c.getKey(tableClaim).appendInt64(claim))
		passed = append(passed, claim)
	}
	return passed
}
