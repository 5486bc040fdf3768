package fsm

const hourMillis = 3_600_000

// usage is a sequence's running totals.
type usage struct {
	issued            int64
	lastAt            int64
	lastCounter       CounterID
	thisHour          int64 // issued in the hour of lastAt, and not yet in the activity table
	refusals          int64
	hasMissingRecords bool // some numbers have no record, or have lost it to retention
	// hasRefusalSerials is set once refusals are keyed by their serials, from oldestRefusal.
	hasRefusalSerials bool
	oldestRefusal     int64
}

func (u *usage) pack(p *packer) {
	p.Integer(&u.issued)
	p.Integer(&u.lastAt)
	p.Text(&u.lastCounter)
	p.Integer(&u.thisHour)
	p.Integer(&u.refusals)
	p.Flag(&u.hasMissingRecords)
	if p.HasTail(u.hasRefusalSerials) {
		p.Flag(&u.hasRefusalSerials)
		p.Integer(&u.oldestRefusal)
	}
}

// usageStore holds each sequence's totals, hourly activity and rejected reserves.
type usageStore struct {
	*state
	cache cache[usage]
}

func (s *usageStore) getUsage(id SequenceID) usage {
	if e := s.cache.get(tableUsage.getSequencePrefix(id)); e != nil {
		return e.value
	}
	return usage{}
}

func (s *usageStore) updateUsage(id SequenceID) *usage {
	e := s.cache.get(tableUsage.getSequencePrefix(id))
	if e == nil {
		e = s.cache.keep(tableUsage.getSequencePrefix(id), usage{})
	}
	s.cache.markDirty(e)
	return &e.value
}

func (s *usageStore) countIssued(c *counterUpdate, count int64) {
	u := s.updateUsage(c.seq.ID)
	if hour := u.lastAt / hourMillis; hour != s.now/hourMillis && u.thisHour > 0 {
		k := tableActivity.getSequencePrefix(c.seq.ID).appendInt64(hour)
		earlier, _ := s.load[int64](k) // exists only if the clock stepped back
		s.save(k, new(earlier+u.thisHour))
		u.thisHour = 0
	}
	u.issued += count
	u.thisHour += count
	u.lastAt, u.lastCounter = s.now, c.id
}
