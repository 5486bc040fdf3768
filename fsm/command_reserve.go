package fsm

import (
	"cmp"
	"slices"

	"example.com/numero/internal/catalog"
	"example.com/numero/internal/errorcode"
	"example.com/numero/rule"
)

// Date is the caller-supplied document date. The zero Date means the current time.
type Date struct {
	Given bool
	At    rule.Civil
	// Zone is set if the caller supplied Instant. At is then Instant in that zone.
	Zone    string
	Instant int64
}

func (d *Date) pack(p *packer) {
	p.Flag(&d.Given)
	if d.Given {
		p.Integer(&d.At)
		p.Text(&d.Zone)
		p.Integer(&d.Instant)
	}
}

// reservePlanner validates reserve items without changing the state, and then commits the plans.
type reservePlanner struct {
	*state
	// allocations backs the Result of a Reserve until the next command.
	allocations []Allocation
}

// resolveDate resolves a command's date, and rejects one that future_days or past_days excludes.
func (s *reservePlanner) resolveDate(seq *Sequence, d Date) (rule.Civil, *CommandError) {
	now, failure := s.getCivilTime(seq)
	d.At = seq.Current.GetDocumentTime(d)
	switch last := now.Day() + rule.Day(seq.Current.FutureDays); {
	case failure != nil || !d.Given:
		return now, failure
	case d.Zone != "" && d.Zone != seq.Current.Timezone:
		return 0, newStaleError()
	case checkDate(d.At) != nil:
		return 0, checkDate(d.At)
	case d.At.Day() > last && !s.allowAnyDate:
		return 0, newError(errorcode.InvalidRequest, catalog.DateTooFarAhead(d.At.Day().String(), last.String())).withField("date")
	}
	if pastDays := seq.Current.PastDays; pastDays != nil && !s.allowAnyDate {
		if first := now.Day() - rule.Day(*pastDays); d.At.Day() < first {
			return 0, newError(errorcode.InvalidRequest, catalog.DateTooFarBack(d.At.Day().String(), first.String())).withField("date")
		}
	}
	return d.At, nil
}

// ReserveItem requests the next numbers of a sequence or, if Number is set, confirms the hold on that number.
type ReserveItem struct {
	Sequence  string
	Count     int64
	Scope     string
	Vars      []rule.Var // sorted by name
	Date      Date
	Reference string
	Holder    string
	Number    string
	// Actor and Source override those of the command, if they are set.
	Actor, Source string
	// IsInteger asks for contiguous values of an integer counter. It must be the only item.
	IsInteger bool

	folded *foldedText
}

// packRequest packs the fields that determine whether two items are the same request.
func (item *ReserveItem) packRequest(p *packer) {
	p.Text(&item.Sequence)
	p.Integer(&item.Count)
	p.Text(&item.Scope)
	p.packVars(&item.Vars)
	item.Date.pack(p)
	p.Text(&item.Reference)
	p.Text(&item.Holder)
	p.Text(&item.Number)
}

func (item *ReserveItem) pack(p *packer) {
	item.packRequest(p)
	p.Text(&item.Actor)
	p.Text(&item.Source)
	p.packFoldedText(&item.folded, item.Scope, item.Vars)
	if !p.isFormat1Command {
		p.Flag(&item.IsInteger)
	}
}

func (item *ReserveItem) getAttribution(c *Command) Attribution {
	return Attribution{TokenID: c.Attribution.TokenID, Caller: c.Attribution.Caller, Actor: cmp.Or(item.Actor, c.Attribution.Actor), Source: cmp.Or(item.Source, c.Attribution.Source)}
}

// Reserve applies all of its items or none, and returns an Allocation for each.
type Reserve struct {
	Key   IdempotencyKey
	Items []ReserveItem

	// applyRepeat sets copyCount to the copies that remain. If apply commits them all,
	// it sets stride to the difference between the values of two consecutive ones.
	copyCount int
	stride    int64
	// visitedByMerges counts the records that the attempts to commit all copies have read.
	visitedByMerges int
}

func (*Reserve) opcode() opcode { return opReserve }

func (op *Reserve) pack(p *packer) {
	op.Key.pack(p)
	if n := p.Length(len(op.Items)); p.Decoding {
		op.Items = slices.Grow(op.Items[:0], n)[:n]
		clear(op.Items)
	}
	for i := range op.Items {
		op.Items[i].pack(p)
	}
}

// reservePlan is a validated ReserveItem that has not yet changed any state.
type reservePlan struct {
	allocation Allocation
	replayed   bool
	counter    counterUpdate
	hold       *hold // set for a confirm
	reference  key
	// movedCounters is pendingChanges.counters.
	movedCounters map[key]Counter
	run           recordRun // set if the plan is for several copies of one item
}

// pendingChanges contains the uncommitted changes of a command's earlier items.
type pendingChanges struct {
	counters   map[key]Counter
	taken      map[key]bool // references and holds
	lookalikes pendingLookalikes
}

func (op *Reserve) apply(s *state, c *Command) Result {
	if len(op.Items) == 0 {
		return newErrorResult(newError(errorcode.InvalidRequest, catalog.ReserveWithoutItems()).withField("items"))
	}
	var request Digest
	if op.Key.Given {
		request = s.idempotency.computeFingerprint(op.Items...)
		if result, found := s.idempotency.findIdempotencyRecord(c, op.Key, request); found {
			s.eraser.restoreErasedText(op.Items, result)
			return result
		}
	}
	var one [1]reservePlan
	plans, earlier := one[:], pendingChanges{}
	if len(op.Items) != 1 {
		plans, earlier = make([]reservePlan, len(op.Items)), pendingChanges{map[key]Counter{}, map[key]bool{}, pendingLookalikes{}}
	}
	for i := range op.Items {
		if failure := s.planner.planItem(c, &op.Items[i], earlier, &plans[i]); failure != nil {
			if len(op.Items) == 1 {
				failure = s.counters.passConsecutiveClaims(&plans[i].counter, failure, c.Attribution)
			}
			s.usages.recordRejection(c, &op.Items[i], failure.HideExistingScope())
			failure.Item = new(i)
			if failure.Code == errorcode.KeyReused {
				return Result{Error: failure, Allocations: []Allocation{plans[i].allocation}}
			}
			return newErrorResult(failure)
		}
	}
	s.planner.allocations = slices.Grow(s.planner.allocations[:0], len(plans))[:len(plans)]
	result := Result{Allocations: s.planner.allocations, Replayed: true}
	for i := range plans {
		if op.copyCount <= 1 || !s.planner.commitCopies(c, op, &plans[i]) {
			s.planner.commitPlan(c, &op.Items[i], &plans[i])
		}
		result.Allocations[i] = plans[i].allocation
		result.Warnings = s.ranges.appendWarnings(result.Warnings, i, &plans[i].counter, plans[i].allocation.At.Day())
		result.Replayed = result.Replayed && plans[i].replayed
	}
	s.idempotency.saveIdempotencyRecord(c, op.Key, request, result.Allocations)
	return result
}

func (s *reservePlanner) planItem(c *Command, item *ReserveItem, earlier pendingChanges, p *reservePlan) *CommandError {
	seq, failure := s.getItemSequence(c.Tenant, item)
	if failure != nil {
		return failure
	}
	p.counter.seq, p.movedCounters = seq, earlier.counters
	if item.Reference != "" {
		p.reference = getReferenceKey(seq.ID, item.Scope, item.Reference)
		if earlier.markTaken(p.reference) {
			return newError(errorcode.InvalidRequest, catalog.ReferenceOnTwoItems(item.Reference)).withField("reference")
		}
		p.replayed, failure = s.idempotency.replayReference(p.reference, item, &p.allocation)
		if p.replayed || failure != nil {
			return failure
		}
	}
	if s.meta.Seal != nil {
		return s.meta.Seal.newSealedError()
	}
	if item.Number != "" {
		return s.planConfirm(seq, item, earlier, p)
	}
	if s.counters.isWorkLimitExceeded() {
		return newWorkLimitError()
	}
	if failure := s.resolveCounter(seq, item, p); failure != nil {
		return failure
	}
	if failure := s.lookalikes.checkCounter(&p.counter, false, earlier.lookalikes); failure != nil {
		return failure
	}
	if item.IsInteger && earlier.counters == nil {
		return s.planIntegerValues(item.Count, p)
	}
	if earlier.counters == nil {
		return s.planValues(item.Count, p)
	}
	k := p.counter.getKey(tableCounter)
	if moved, found := earlier.counters[k]; found {
		p.counter.Counter, p.counter.skips = moved, nil
		p.counter.startMovement()
	}
	failure = s.planValues(item.Count, p)
	earlier.counters[k] = p.counter.Counter
	return failure
}

func (s *reservePlanner) getItemSequence(tenant string, item *ReserveItem) (*Sequence, *CommandError) {
	if item.IsInteger {
		return s.sequences.getIntegerSequence(tenant, CounterKey{Sequence: item.Sequence, Scope: item.Scope})
	}
	return s.sequences.getScopedSequence(tenant, item.Sequence, item.Scope)
}

// markTaken adds k to the pending keys, and reports whether an earlier item had added it.
func (e pendingChanges) markTaken(k key) bool {
	if e.taken == nil {
		return false
	}
	was := e.taken[k]
	e.taken[k] = true
	return was
}

// resolveCounter validates an item's date, scope and variables, and opens its counter.
func (s *reservePlanner) resolveCounter(seq *Sequence, item *ReserveItem, p *reservePlan) *CommandError {
	at, failure := s.resolveDate(seq, item.Date)
	if failure != nil {
		return failure
	}
	scope := getScopeID(item.Scope)
	if failure := s.scopes.checkScopeOpen(seq, scope, item.Scope, at.Day()); failure != nil {
		return failure
	}
	var granted *storedRange
	if seq.Current.Spec.Ranges {
		granted, failure = s.ranges.selectRange(seq, item, scope, at.Day(), p.movedCounters)
		if failure != nil {
			return failure
		}
	}
	vars, err := seq.Current.Rule.Bind(seq.Current.addLabel(item.Vars, granted))
	if err != nil {
		return convertRuleError(err)
	}
	p.counter = s.counters.openCounter(seq, item.Scope, scope, at, vars, granted)
	p.counter.folded = item.folded
	p.allocation = Allocation{Sequence: seq.ID, Revision: seq.Revision, Counter: p.counter.id, At: at, Vars: vars}
	return nil
}

func (s *reservePlanner) planValues(count int64, p *reservePlan) *CommandError {
	if count < 1 {
		return newError(errorcode.InvalidRequest, catalog.CountBelowOne()).withField("count")
	}
	if failure := p.counter.checkChronological(p.allocation.At.Day()); failure != nil {
		return failure
	}
	if failure := s.counters.allocateValues(&p.counter, count, &p.allocation); failure != nil {
		return failure
	}
	p.counter.addDocumentDate(p.allocation.At.Day())
	return convertRuleError(p.counter.seq.Current.Rule.CheckPrintable(p.allocation.At, p.allocation.Vars, p.allocation.Last))
}

func (s *reservePlanner) commitPlan(c *Command, item *ReserveItem, p *reservePlan) {
	if p.replayed {
		return
	}
	seq := p.counter.seq
	record := Record{Kind: KindIssued, Allocation: p.allocation, Reference: item.Reference, Attribution: item.getAttribution(c), run: p.run}
	if p.hold != nil {
		record.Kind, record.Holder = KindConfirmed, item.Holder
		s.holds.confirmHold(seq, p.hold)
	} else {
		record.passedClaims = s.counters.saveCounter(&p.counter, record.Attribution)
		s.usages.countIssued(&p.counter, item.Count)
	}
	s.ledger.appendRecord(seq, &record)
	if item.Reference != "" {
		m := idempotencyRecord{fingerprint: s.idempotency.computeFingerprint(*item), matchesAnySingle: p.hold != nil, allocations: []Allocation{p.allocation}}
		s.save(p.reference, &m)
	}
}
