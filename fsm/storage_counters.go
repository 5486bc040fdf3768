package fsm

import (
	"cmp"
	"math"
	"strings"

	"example.com/numero/internal/catalog"
	"example.com/numero/internal/errorcode"
	"example.com/numero/rule"
)

// None represents the absence of a value. Values are never negative.
const None = -1

// Counter is the progress of one scope, set of per values and period.
type Counter struct {
	Last   int64
	Issued int64
	// FirstDay and LastDay span the dates on which its values may have been printed,
	// here or elsewhere, if FirstDay <= LastDay. See also GetDocumentDates.
	FirstDay, LastDay rule.Day
	Per               []rule.Var
	Erased            bool

	nextClaim  int64  // lower bound of the claims above Last; None if there is none
	resetEdits uint32 // Sequence.ResetEdits when the counter was last compared with those of other resets

	// hasTail is false for a counter that was last saved in format 1, which does not
	// store the following fields.
	hasTail      bool
	documentDays dayRange
	floorEdits   uint32 // the sequence's FloorEdits.Count, when the counter last applied them
	// deferredLast is the end of an unseal's skip that a closed period defers, or None.
	deferredLast int64
}

func (c *Counter) pack(p *packer) {
	p.Integer(&c.Last)
	p.Integer(&c.Issued)
	p.Integer(&c.FirstDay)
	p.Integer(&c.LastDay)
	p.packVars(&c.Per)
	p.Flag(&c.Erased)
	p.Integer(&c.nextClaim)
	p.Integer(&c.resetEdits)
	if p.HasTail(c.hasTail) {
		c.hasTail = true
		p.Integer(&c.documentDays.first)
		p.Integer(&c.documentDays.last)
		p.Integer(&c.floorEdits)
		p.Integer(&c.deferredLast)
	}
}

// addTail initializes the fields that format 1 does not store.
func (s *counterStore) addTail(c *Counter) {
	if c.hasTail || !s.meta.storesCounterTail() {
		return
	}
	documentDays := emptyDayRange
	if first, last, ok := c.GetDocumentDates(); ok {
		// An advance or an unseal may have pushed LastDay past today.
		documentDays = dayRange{first, max(first, min(last, rule.Civil(s.now/1000).Day()))}
	}
	c.hasTail = true
	c.documentDays = documentDays
	c.deferredLast = None
}

// counterUpdate is a working copy of a counter. The state is unchanged until it is saved, so a command
// can still be rejected.
type counterUpdate struct {
	Counter
	seq     *Sequence
	id      CounterID
	scope   string
	period  rule.Period
	granted *storedRange // nil unless the counter belongs to a range
	retired *Revision    // nil unless the counter predates a restart; see getRevision
	skips   []span       // skipped, and not yet recorded
	wrapped bool
	stored  *cached[Counter] // nil if the counter is new
	folded  *foldedText      // of scope and Per
	// movedFrom is the value from which saveCounter measures the lineage's movement,
	// if countsMovement is set. The skips of an unseal and its floor lie before it.
	movedFrom      int64
	countsMovement bool
}

func (c *counterUpdate) getKey(t table) key { return t.getSequencePrefix(c.seq.ID) + key(c.id) }

// getRevision returns the revision whose start and step apply to the counter.
func (c *counterUpdate) getRevision() *Revision { return cmp.Or(c.retired, c.seq.Current) }

// counterStore holds the counters, and allocates their values.
type counterStore struct {
	*state
	cache cache[Counter]
	work  commandWork
}

// openCounter returns the counter for a date and variables, advanced past the values that a change of
// reset or a restore excludes. granted is nil unless the sequence has ranges.
func (s *counterStore) openCounter(seq *Sequence, scope string, id scopeID, at rule.Civil, vars []rule.Var, granted *storedRange) counterUpdate {
	r := seq.Current.Rule
	per := r.PerVars(vars)
	c := counterUpdate{seq: seq, scope: scope, period: r.GetPeriod(at), granted: granted}
	c.id = seq.Current.newCounterID(id, per, c.period).withRange(granted)
	c.stored = s.cache.get(c.getKey(tableCounter))
	if c.stored != nil {
		c.Counter = c.stored.value
	} else {
		c.Counter = Counter{Last: None, nextClaim: None, FirstDay: math.MaxInt32, LastDay: math.MinInt32, floorEdits: seq.FloorEdits.Count}
	}
	if len(c.Per) < len(per) {
		c.Per, c.Erased = cloneVars(per), false
	}
	s.applyPendingSkips(&c)
	c.startMovement()
	return c
}

// openStoredCounter returns a counter that a scan found, without any pending skip.
func (s *counterStore) openStoredCounter(seq *Sequence, k key, data []byte) counterUpdate {
	c := counterUpdate{Counter: parse[Counter](data), seq: seq, id: CounterID(k[sequencePrefixLen:])}
	c.period, c.granted = c.id.getPeriod(), s.ranges.findRangeOfCounter(seq.ID, c.id)
	c.retired = s.sequences.findRetiredRevision(seq, c.id)
	s.addTail(&c.Counter)
	return c
}

// getStoredLast is Last before any pending skip.
func (c *counterUpdate) getStoredLast() int64 {
	if c.stored == nil {
		return None
	}
	return c.stored.value.Last
}

func (s *counterStore) applyPendingSkips(c *counterUpdate) {
	seq := c.seq
	s.addTail(&c.Counter)
	c.applyRestoreSkips()
	var floor, until int64
	if c.stored == nil {
		floor, until = s.getFloor(seq, c.getFirstDay())
	}
	if c.resetEdits != seq.ResetEdits {
		cause := CauseReset
		if floor > 0 {
			cause = CauseRestore // the other counters have skipped what this one may have issued
		}
		c.skipThrough(s.findHighestOfOtherResets(c), cause)
		c.resetEdits = seq.ResetEdits
	}
	c.skipLostValues(floor, until)
}

// cloneVars copies vars, so that a cached counter does not retain the memory of the command that created it.
func cloneVars(vars []rule.Var) []rule.Var {
	clones := make([]rule.Var, len(vars))
	for i, v := range vars {
		clones[i] = rule.Var{Name: strings.Clone(v.Name), Text: strings.Clone(v.Text), Key: strings.Clone(v.Key)}
	}
	return clones
}

// addSteps returns value + n*step, or false if that overflows int64.
func addSteps(value, n, step int64) (int64, bool) {
	if n > (math.MaxInt64-value)/step {
		return math.MaxInt64, false
	}
	return value + n*step, true
}

// getFirstDay, getStart and getLimit return the bounds of a counter, which a granted range narrows.
func (c *counterUpdate) getFirstDay() rule.Day {
	if c.granted != nil {
		return c.granted.ValidFrom
	}
	return c.period.First
}

func (c *counterUpdate) getStart() int64 {
	if c.granted != nil {
		return max(c.granted.First, c.getRevision().Spec.Start)
	}
	return c.getRevision().Spec.Start
}

func (c *counterUpdate) getLimit() int64 {
	limit, _ := c.seq.Current.Rule.GetLimit()
	if c.granted != nil {
		return min(c.granted.Last, limit)
	}
	return limit
}

// getNextValue returns the value after Last, ignoring start and claims.
func (c *counterUpdate) getNextValue() (int64, bool) {
	if c.Last == None {
		return c.getStart(), true
	}
	return addSteps(c.Last, 1, c.getRevision().Spec.Step)
}

// skipThrough moves the counter forward to a value, leaving a gap.
func (c *counterUpdate) skipThrough(last int64, cause Cause) {
	if c.granted != nil {
		// The values outside a range are no gaps of it.
		if last < c.granted.First {
			return
		}
		last = min(last, c.granted.Last)
	}
	if last <= c.Last {
		return
	}
	first, _ := c.getNextValue()
	if cause == CauseRestore && c.Last != None {
		first = c.Last + 1 // the lost cluster's values may not be aligned to the step
	}
	// A move of less than a step is recorded too, since it shifts all later values.
	if first <= last || c.Last != None {
		c.skips = append(c.skips, span{first: min(first, last), last: last, cause: cause})
	}
	c.Last = last
}

// allocateValues advances c over the next count free values, and stores them in allocation.
func (s *counterStore) allocateValues(c *counterUpdate, count int64, allocation *Allocation) *CommandError {
	def := c.seq.Current
	start, limit := c.getStart(), c.getLimit()
	first, ok := c.getNextValue()
	if c.Last < start {
		if first < start {
			c.skipThrough(start-1, CauseStart)
		}
		first, ok = start, true
	}
	visitedBefore := s.work.visitedRecords
	fits := ok && s.fitValues(c, first, count, limit, allocation)
	if s.work.visitedRecords > visitedBefore && s.isWorkLimitExceeded() {
		return newWorkLimitError()
	}
	if !fits && def.Spec.Overflow == rule.OverflowWrap {
		c.wrapped, c.skips = true, nil
		fits = s.fitValues(c, def.Spec.Start, count, limit, allocation)
	}
	if !fits {
		return newExhaustedError(c, count, limit)
	}
	c.Last = allocation.Last
	c.Issued += count
	return nil
}

func (s *counterStore) fitValues(c *counterUpdate, first, count, limit int64, allocation *Allocation) bool {
	step := c.seq.Current.Spec.Step
	last, ok := addSteps(first, count-1, step)
	allocation.Claimed = nil
	if c.nextClaim != None && c.nextClaim <= last {
		for claim := range s.claims.scanClaims(c, first) {
			if claim > last || !ok {
				break
			}
			s.work.visitedRecords++
			if s.isWorkLimitExceeded() {
				return false
			}
			if (claim-first)%step != 0 {
				continue
			}
			last, ok = addSteps(last, 1, step)
			if claim == first && ok {
				first += step
			} else {
				allocation.Claimed = append(allocation.Claimed, claim)
			}
		}
	}
	allocation.First, allocation.Last = first, last
	return ok && last <= limit
}

func newExhaustedError(c *counterUpdate, count, limit int64) *CommandError {
	def := c.seq.Current
	if def.Spec.Overflow == rule.OverflowWrap {
		return newError(errorcode.Exhausted, catalog.WrapRangeTooSmall(count, def.Spec.Start, limit))
	}
	if def.Rule.HasMask() {
		return newError(errorcode.Exhausted, catalog.MaskExhausted(def.Key, max(c.Last, 0), limit, count))
	}
	if def.Rule.IsPermuted() {
		return newError(errorcode.Exhausted, catalog.RandomSequenceExhausted(def.Key, max(c.Last, 0), limit, count))
	}
	return newError(errorcode.Exhausted, catalog.SequenceExhausted(def.Key, max(c.Last, 0), limit, count))
}

// saveCounter stores c, records its skips, and returns the claims that it passed.
func (s *counterStore) saveCounter(c *counterUpdate, attribution Attribution) (passed []int64) {
	s.sequences.markUsed(c.seq)
	if c.stored == nil || c.seq.ScopesDiffer {
		s.scopes.registerScope(c.seq.ID, c.id.getScopeID(), c.scope)
	}
	if c.stored == nil {
		s.lookalikes.indexCounter(c)
	}
	if c.wrapped {
		s.clearWrappedSpans(c)
	}
	for _, skip := range c.skips {
		s.spans.recordSkip(c, skip, attribution)
	}
	c.skips, c.wrapped = nil, false
	passed = s.claims.dropPassedClaims(c)
	if c.stored == nil {
		c.stored = s.cache.set(c.getKey(tableCounter), c.Counter)
	}
	s.recordMovement(c)
	s.ranges.markExhausted(c)
	c.stored.value = c.Counter
	s.cache.markDirty(c.stored)
	return passed
}

// clearWrappedSpans deletes the spans of values that are about to be issued again. The ledger keeps
// their records.
func (s *counterStore) clearWrappedSpans(c *counterUpdate) {
	s.ledger.closePages()
	for _, t := range []table{tableIndex, tableGap} {
		for k := range s.scanRange(c.getKey(t), c.getKey(t).getUpperBound(), false) {
			s.remove(k)
		}
	}
}
