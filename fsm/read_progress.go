package fsm

import (
	"math"
	"time"
)

// Progress contains a sequence's totals and its next number.
type Progress struct {
	Issued int64
	LastAt int64
	// Last is the last value of the most recently used counter, or None.
	Last  int64
	Floor int64
	// Next is the number that a reserve without arguments would return, if it would succeed.
	Next string
}

// GetProgress reads a sequence's totals, and plans a reserve at time now.
func (v *View) GetProgress(seq *Sequence, now time.Time, offset ZoneOffset) (p Progress, err error) {
	defer recoverStorageError(&err)
	s, def := v.state, seq.Current
	var u usage
	if v.selection.scopes == nil { // the totals are over all scopes
		u = s.usages.getUsage(seq.ID)
	}
	p = Progress{Issued: u.issued, LastAt: u.lastAt, Last: s.counters.getLastValue(seq, u.lastCounter)}
	p.Floor, _ = s.counters.getFloor(seq, 0)
	if s.now != now.UnixMilli() {
		s.now, s.offsets = now.UnixMilli(), getZoneOffsets(now, s.meta.Zones, offset)
	}
	s.counters.work = commandWork{}
	var next reservePlan
	if !def.Scoped && s.meta.Seal == nil && s.planner.resolveCounter(seq, &ReserveItem{}, &next) == nil {
		if len(def.Spec.Per) == 0 {
			p.Last = next.counter.Last
		}
		if s.planner.planValues(1, &next) == nil {
			p.Next = def.FormatNumber(&next.allocation, next.allocation.First)
		}
	}
	return p, nil
}

// ListSequencesUnderFloor returns "tenant/key" for up to limit live sequences on
// which a floor is in force. It may read every sequence.
func (v *View) ListSequencesUnderFloor(limit int) (names []string, err error) {
	defer recoverStorageError(&err)
	s := v.state
	for _, data := range s.scanPrefix(tableSequence.getPrefix()) {
		seq := parse[Sequence](data)
		seq.Current = s.sequences.getRevision(seq.ID, seq.Revision)
		if skip, _ := s.counters.getFloor(&seq, 0); skip == 0 || seq.Current.Deleted {
			continue
		}
		names = append(names, seq.Current.Tenant+"/"+seq.Current.Key)
		if len(names) == limit {
			break
		}
	}
	return names, nil
}

// UnsealStats contains the statistics from which an operator chooses a skip.
type UnsealStats struct {
	Sequences, Counters int64
	// BusiestHour is the most numbers that one sequence has issued in an hour.
	BusiestHour int64
	// Bounded lists the sequences that have a maximum, each with the fewest remaining values of any of its
	// counters in a current period.
	Bounded []RemainingValues
}

// RemainingValues is how many more values a sequence's fullest counter can issue.
type RemainingValues struct {
	Tenant, Key string
	Count       int64
}

// GetUnsealStats reads every sequence and counter.
func (v *View) GetUnsealStats(now time.Time) (c UnsealStats, err error) {
	defer recoverStorageError(&err)
	s := v.state
	yesterday := getLatestDate(now.UnixMilli(), -2)
	for _, data := range s.scanPrefix(tableSequence.getPrefix()) {
		seq := parse[Sequence](data)
		def := s.sequences.getRevision(seq.ID, seq.Revision)
		for _, a := range s.usages.listActivity(seq.ID, 0, math.MaxInt64) {
			c.BusiestHour = max(c.BusiestHour, a.Issued)
		}
		highest := def.Spec.Start - def.Spec.Step
		for k, data := range s.scanPrefix(tableCounter.getSequencePrefix(seq.ID)) {
			c.Counters++
			if id := CounterID(k[sequencePrefixLen:]); id.getPeriod().Last >= yesterday && id.getRestartCount() == def.RestartCount {
				highest = max(highest, parse[Counter](data).Last)
			}
		}
		if def.Deleted {
			continue
		}
		c.Sequences++
		if def.Spec.Ranges {
			seq.Current = def
			supply, found, err := v.GetRangeSupply(&seq, yesterday, new(math.MaxInt))
			check(err)
			if found {
				c.Bounded = append(c.Bounded, RemainingValues{def.Tenant, def.Key, supply.RemainingValues})
			}
			continue
		}
		if limit, bounded := def.Rule.GetLimit(); bounded && !def.Spec.AllowRepeats {
			c.Bounded = append(c.Bounded, RemainingValues{def.Tenant, def.Key, max(limit-max(highest, 0), 0) / def.Spec.Step})
		}
	}
	return c, nil
}
