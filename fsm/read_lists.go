package fsm

import (
	"iter"
	"slices"
	"time"

	"example.com/numero/rule"
)

// Cursor is a position in a list. The empty Cursor is its start, and is returned at its end. Any other
// text is safe to pass: it cannot address a key outside the list.
type Cursor string

// listPage reads up to limit items under prefix. The item callback may skip a record.
func (v *View) listPage[T any](prefix key, after Cursor, limit int, item func(k key, data []byte) (T, bool)) ([]T, Cursor, error) {
	records := v.state.scanPrefixAfter(prefix, key(after))
	if v.backward && after == "" {
		records = v.state.scanRange(prefix, prefix.getUpperBound(), true)
	} else if v.backward {
		records = v.state.scanRange(prefix, prefix+key(after), true)
	}
	return collectItems(records, prefix, limit, item)
}

// collectItems reads up to limit items from records whose keys have a prefix.
func collectItems[T any](records iter.Seq2[key, []byte], prefix key, limit int, item func(k key, data []byte) (T, bool)) (items []T, next Cursor, err error) {
	defer recoverStorageError(&err)
	var last key
	for k, data := range records {
		value, ok := item(k, data)
		if !ok {
			continue
		}
		if len(items) >= max(limit, 1) {
			return items, Cursor(last[len(prefix):]), nil
		}
		items, last = append(items, value), k
	}
	return items, "", nil
}

// Descending returns a view whose paginated lists are in reverse order. It is closed with v.
func (v *View) Descending() *View {
	reversed := *v
	reversed.backward = true
	return &reversed
}

// ListTenants lists the tenants by name.
func (v *View) ListTenants(after Cursor, limit int, keep func(name string) bool) ([]Tenant, Cursor, error) {
	return v.listPage(tableTenant.getPrefix(), after, limit, func(k key, data []byte) (Tenant, bool) {
		t := parse[Tenant](data)
		t.Name = string(k[1:])
		return t, !t.Deleted && keep(t.Name)
	})
}

// ListTokens lists the tokens by id.
func (v *View) ListTokens(after Cursor, limit int, keep func(*Token) bool) ([]*Token, Cursor, error) {
	return v.listPage(tableToken.getPrefix(), after, limit, func(_ key, data []byte) (*Token, bool) {
		t := new(parse[Token](data))
		return t, keep(t)
	})
}

// GetSequence returns a sequence even if it is deleted, or a NotFound error.
func (v *View) GetSequence(tenant, name string) (seq *Sequence, err error) {
	defer recoverStorageError(&err)
	seq = v.state.sequences.findSequence(tenant, name)
	if seq == nil {
		return nil, newSequenceNotFoundError(tenant, name)
	}
	if !v.isSequenceVisible(seq.Current) {
		return nil, newOutsideScopesError()
	}
	return seq, nil
}

// GetLiveSequence is like GetSequence, but returns an error for a deleted sequence.
func (v *View) GetLiveSequence(tenant, name string) (*Sequence, error) {
	seq, err := v.GetSequence(tenant, name)
	if err == nil && seq.Current.Deleted {
		return nil, newSequenceNotFoundError(tenant, name)
	}
	return seq, err
}

// ListSequences lists a tenant's sequences by key, deleted ones too.
func (v *View) ListSequences(tenant string, after Cursor, limit int, keep func(*Sequence) bool) (items []*Sequence, next Cursor, err error) {
	defer recoverStorageError(&err)
	s := v.state
	t := s.tenants.findTenant(tenant)
	if t == nil {
		return nil, "", nil
	}
	return v.listPage(tableSequence.getTenantPrefix(t.ID), after, limit, func(_ key, data []byte) (*Sequence, bool) {
		seq := new(parse[Sequence](data))
		seq.Current = s.sequences.getRevision(seq.ID, seq.Revision)
		return seq, v.isSequenceVisible(seq.Current) && keep(seq)
	})
}

// ListRevisions lists up to limit revisions of seq in descending order, starting at serial from.
func (v *View) ListRevisions(seq *Sequence, from uint32, limit int) (items []*Revision, err error) {
	defer recoverStorageError(&err)
	for serial := min(from, seq.Revision); serial > 0 && len(items) < limit; serial-- {
		// An erasure changes the stored actor, and not that of a cached revision.
		revision, _ := v.state.load[Revision](tableRevision.getSequencePrefix(seq.ID).appendUint32(serial))
		revision.Rule = v.state.sequences.getRevision(seq.ID, serial).Rule
		items = append(items, &revision)
	}
	return items, nil
}

// ListScopes lists a sequence's scopes in the order of their hashes.
func (v *View) ListScopes(seq *Sequence, only string, after Cursor, limit int) ([]Scope, Cursor, error) {
	return v.listByScope(tableScope, seq, only, after, limit, func(_ key, data []byte) (Scope, bool) {
		scope := parse[Scope](data)
		return scope, !scope.isDeleted
	})
}

// getScopePrefix returns the key prefix of seq in table t or, if scope is not empty, of that scope.
func getScopePrefix(t table, seq *Sequence, scope string) key {
	if scope == "" {
		return t.getSequencePrefix(seq.ID)
	}
	return t.getSequencePrefix(seq.ID) + key(getScopeID(scope))
}

// ListedCounter is a counter with the fields that identify it.
type ListedCounter struct {
	Counter
	Scope  string
	Period rule.Period
	// Range is set for the counter of a granted range.
	Range *Range
	// Revision is the current one, or the last that the counter issued under before a restart.
	Revision *Revision
}

func (s *counterStore) describeCounter(seq *Sequence, id CounterID, c Counter) ListedCounter {
	listed := ListedCounter{Counter: c, Scope: s.scopes.getScopeText(seq.ID, id.getScopeID()), Period: id.getPeriod(), Revision: s.sequences.getCounterRevision(seq, id)}
	if granted := s.ranges.findRangeOfCounter(seq.ID, id); granted != nil {
		listed.Range = new(granted.Range)
	}
	return listed
}

// ListCounters lists a sequence's counters, or one scope's, by series and period.
func (v *View) ListCounters(seq *Sequence, scope string, after Cursor, limit int) ([]ListedCounter, Cursor, error) {
	return v.listByScope(tableCounter, seq, scope, after, limit, func(k key, data []byte) (ListedCounter, bool) {
		counter := v.state.counters.describeCounter(seq, CounterID(k[sequencePrefixLen:]), parse[Counter](data))
		return counter, v.isCounterInDates(&counter)
	})
}

// GetLastValue returns the last value of a counter, or None.
func (v *View) GetLastValue(seq *Sequence, id CounterID) (last int64, err error) {
	defer recoverStorageError(&err)
	return v.state.counters.getLastValue(seq, id), nil
}

func (s *counterStore) getLastValue(seq *Sequence, id CounterID) int64 {
	if e := s.cache.get(tableCounter.getSequencePrefix(seq.ID) + key(id)); e != nil {
		return e.value.Last
	}
	return None
}

// Gap is a run of a counter's values that are not in use.
type Gap struct {
	Counter     ListedCounter
	First, Last int64
	Cause       Cause
	Time        int64
	Record      *Record // nil if none is kept
}

// ListGaps lists a sequence's gaps, or one scope's, by counter and value.
func (v *View) ListGaps(seq *Sequence, scope string, after Cursor, limit int) ([]Gap, Cursor, error) {
	s := v.state
	return v.listByScope(tableGap, seq, scope, after, limit, func(k key, data []byte) (Gap, bool) {
		sp, id := parseSpan(k, data), CounterID(k[sequencePrefixLen:len(k)-8])
		counter := Counter{Last: None} // of a voided foreign number, or of a scope that is being purged
		if stored := s.counters.cache.get(tableCounter.getSequencePrefix(seq.ID) + key(id)); stored != nil {
			counter = stored.value
		}
		gap := Gap{
			Counter: s.counters.describeCounter(seq, id, counter), First: sp.first, Last: sp.last,
			Cause: sp.cause, Time: sp.page.time, Record: s.ledger.findGapRecord(seq.ID, id, sp, sp.first),
		}
		return gap, v.isGapInDates(&gap)
	})
}

// Activity is the numbers that a sequence issued in one hour.
type Activity struct {
	Hour   time.Time
	Issued int64
}

// ListActivity lists the hours from one time through another in which a sequence
// issued anything.
func (v *View) ListActivity(seq *Sequence, from, through int64) (items []Activity, err error) {
	defer recoverStorageError(&err)
	if v.selection.scopes != nil {
		return nil, newOutsideScopesError() // it is counted over all scopes
	}
	return v.state.usages.listActivity(seq.ID, from/hourMillis, through/hourMillis), nil
}

func (s *usageStore) listActivity(id SequenceID, first, last int64) (items []Activity) {
	at := func(hour int64) time.Time { return time.UnixMilli(hour * hourMillis).UTC() }
	for k, data := range s.scanRange(tableActivity.getSequencePrefix(id).appendInt64(first), tableActivity.getSequencePrefix(id).appendInt64(last).getSuccessor(), false) {
		items = append(items, Activity{at(k.parseLastInt64()), parse[int64](data)})
	}
	u := s.getUsage(id)
	hour := u.lastAt / hourMillis
	if u.thisHour == 0 || hour < first || hour > last {
		return items
	}
	i, found := slices.BinarySearchFunc(items, at(hour), func(a Activity, t time.Time) int { return a.Hour.Compare(t) })
	if !found {
		items = slices.Insert(items, i, Activity{Hour: at(hour)})
	}
	items[i].Issued += u.thisHour
	return items
}
