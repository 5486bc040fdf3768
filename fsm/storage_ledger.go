package fsm

// Kind is the type of a ledger record.
type Kind uint8

// The kinds of record. Those up to KindImported have numbers.
const (
	KindIssued    Kind = 1
	KindHeld      Kind = 2
	KindConfirmed Kind = 3
	KindExpired   Kind = 4
	KindVoided    Kind = 5
	KindClaimed   Kind = 6
	KindImported  Kind = 7
	KindSkipped   Kind = 8
	KindClosed    Kind = 9
	KindScope     Kind = 10
	KindErased    Kind = 11
	KindReopened  Kind = 12
)

// KindNames maps each Kind to its name.
var KindNames = [...]string{"", "issued", "held", "confirmed", "expired", "voided", "claimed", "imported", "skipped", "closed", "scope", "erased", "reopened"}

func (k Kind) String() string { return KindNames[k] }

// HasNumbers reports whether records of this kind can be printed.
func (k Kind) HasNumbers() bool { return k <= KindImported }

// HasValues reports whether records of this kind are about a counter's values.
func (k Kind) HasValues() bool { return k <= KindSkipped }

// isIndexed reports whether the value index refers to records of this kind.
func (k Kind) isIndexed() bool { return k.HasNumbers() && k != KindExpired && k != KindVoided }

// A page contains the records that one log entry added to one sequence, stored under one key. These
// limits bound the cost of finding one record.
const (
	pageRecords = 128
	pageBytes   = 16 << 10
)

// pageID orders a sequence's pages. The zero pageID names no page.
type pageID struct{ time, number int64 }

func (id pageID) getKey(seq SequenceID) key {
	return tableLedger.getSequencePrefix(seq).appendInt64(id.time).appendInt64(id.number)
}

func parsePageID(k key) pageID {
	return pageID{time: k[:len(k)-8].parseLastInt64(), number: k.parseLastInt64()}
}

type page struct {
	id       pageID
	sequence SequenceID
	packer   packer
	records  int
	index    []indexed
	dates    []pageDate
}

type indexed struct {
	counter CounterID
	span    span
}

// openPages are the pages of the entry being applied.
type openPages struct {
	bySequence map[SequenceID]*page
	open       []*page
	spare      []*page
}

// ledgerStore appends records to ledger pages, and reads them back.
type ledgerStore struct {
	*state
	pages openPages
}

func (s *ledgerStore) openPage(id SequenceID) *page {
	o := &s.pages
	p := o.bySequence[id]
	if p != nil && p.records < pageRecords && len(p.packer.Output) < pageBytes {
		return p
	}
	if n := len(o.spare); n > 0 {
		p, o.spare = o.spare[n-1], o.spare[:n-1]
	} else {
		p = new(page)
	}
	s.meta.PageCount++
	*p = page{id: pageID{max(s.now, 0), s.meta.PageCount}, sequence: id, packer: newEncoder(p.packer.Output[:0]), index: p.index[:0], dates: p.dates[:0]}
	if o.bySequence == nil {
		o.bySequence = map[SequenceID]*page{}
	}
	o.bySequence[id], o.open = p, append(o.open, p)
	return p
}

func (s *ledgerStore) closePages() {
	const maxSpare = 256
	o := &s.pages
	for _, p := range o.open {
		s.put(p.id.getKey(p.sequence), p.packer.Output)
		for _, run := range p.index {
			s.spans.putSpan(tableIndex.getSequencePrefix(p.sequence)+key(run.counter), run.span)
		}
		if s.meta.indexesLedgerPages() {
			s.indexPage(p.sequence, p.id, p.dates)
		}
		delete(o.bySequence, p.sequence)
		if len(o.spare) < maxSpare {
			o.spare = append(o.spare, p)
		}
	}
	s.feed.flushEntry()
	clear(o.open)
	o.open = o.open[:0]
}

// appendRecord appends r to the ledger, and indexes its values. No existing index span may overlap them.
func (s *ledgerStore) appendRecord(seq *Sequence, r *Record) pageID {
	if seq.Current.NoLedger && r.Kind.HasNumbers() {
		s.usages.updateUsage(seq.ID).hasMissingRecords = true
		return pageID{}
	}
	p := s.openPage(seq.ID)
	r.pack(&p.packer)
	p.records += max(r.run.count, 1)
	if s.meta.indexesLedgerPages() {
		r.Time, r.Allocation.Sequence = p.id.time, seq.ID
		p.dates = s.dates.appendPageDate(p.dates, r)
	}
	if r.Kind.isIndexed() {
		step := seq.Current.Spec.Step
		rest := span{first: r.Allocation.First, last: r.Allocation.Last, step: step, page: p.id}
		// Another system's values may lie between two steps.
		mayJoin := r.passedClaims == nil && (step == 1 || r.Kind == KindIssued)
		for _, claim := range r.passedClaims {
			if claim >= rest.first && claim <= rest.last {
				var before span
				before, rest = rest.split(claim, step)
				p.addToIndex(r.Allocation.Counter, before, false)
			}
		}
		p.addToIndex(r.Allocation.Counter, rest, mayJoin)
	}
	return p.id
}

// addToIndex extends the last span if possible, so that a page of reserves from one counter costs one write.
func (p *page) addToIndex(counter CounterID, sp span, mayJoin bool) {
	if sp.first > sp.last {
		return
	}
	if n := len(p.index); mayJoin && n > 0 {
		if last := &p.index[n-1]; last.counter == counter && last.span.step == sp.step && sp.first-last.span.last == sp.step {
			last.span.last = sp.last
			return
		}
	}
	p.index = append(p.index, indexed{counter, sp})
}

func (s *ledgerStore) appendEvent(seq *Sequence, kind Kind, scope scopeID, reason string, attribution Attribution) {
	s.appendRecord(seq, &Record{Kind: kind, Allocation: Allocation{Revision: seq.Revision, Counter: CounterID(scope)}, Reason: reason, Attribution: attribution})
}

// findRecord returns the last record of a page that covers value and has an accepted kind, or nil.
// Retention may have deleted the page.
func (s *ledgerStore) findRecord(seq SequenceID, id pageID, counter CounterID, value int64, expected func(Kind) bool) (found *Record) {
	k := id.getKey(seq)
	for _, data := range s.scanRange(k, k.getSuccessor(), false) {
		for r := range iteratePageRecords(k, data) {
			if r.Allocation.Counter != counter || value < r.Allocation.First || value > r.Allocation.Last || !expected(r.Kind) {
				continue
			}
			if r.Kind == KindSkipped || s.sequences.getRevision(seq, r.Allocation.Revision).containsValue(&r.Allocation, value) {
				found = new(*r)
			}
		}
	}
	if found != nil {
		s.resolveRecord(found)
	}
	return found
}

// resolveRecord loads the data that r refers to by id.
func (s *ledgerStore) resolveRecord(r *Record) {
	r.Revision, r.Scope = s.sequences.getRevision(r.Allocation.Sequence, r.Allocation.Revision), ""
	if !r.Erased {
		r.Scope = s.scopes.getScopeText(r.Allocation.Sequence, r.Allocation.Counter.getScopeID())
	}
}
