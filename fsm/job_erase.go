package fsm

import (
	"bytes"
	"fmt"
)

// eraser runs erasure jobs.
type eraser struct {
	*state
}

func (s *eraser) stepErase(j *Job) bool {
	e := j.Erase
	seq := s.sequences.findSequenceByID(e.Sequence)
	if seq == nil {
		return true
	}
	phases := s.listTextPhases(j, seq)
	if e.erasesOnlyActor() {
		phases = s.listActorPhases(j, seq)
	}
	if !j.runPhases(s.state, phases...) {
		return false
	}
	if sc := s.scopes.findScope(seq.ID, scopeID(e.Scope)); sc != nil && e.Vars == nil && e.coversWholeCounters() {
		sc.Text = ""
		s.scopes.updateScope(seq, scopeID(e.Scope), *sc)
	}
	s.ledger.appendEvent(seq, KindErased, emptyTag, fmt.Sprintf("%d records and %d counters", j.Records, j.Counters), j.Attribution)
	s.requestPurge()
	return true
}

// listTextPhases returns the phases that erase all of the callers' text in what matches.
func (s *eraser) listTextPhases(j *Job, seq *Sequence) []phase {
	e := j.Erase
	phases := []phase{
		{tableHold.getSequencePrefix(seq.ID), func(k key, _ []byte) int {
			if h := s.holds.findHold(k); e.coversWholeCounters() && e.coversCounter(h.allocation.Counter, h.allocation.Vars) {
				s.holds.expireHold(h)
			}
			return 1
		}},
		{tableLedger.getSequencePrefix(seq.ID), func(k key, data []byte) int { return s.erasePage(j, k, data) }},
		{tableReference.getSequencePrefix(seq.ID), func(k key, data []byte) int {
			allocation := parse[idempotencyRecord](data).allocations[0]
			isNamed := e.Reference == nil || k == getItemReferenceKey(seq.ID, allocation.Counter.getScopeID(), *e.Reference)
			if e.Actor == nil && isNamed && e.coversCounter(allocation.Counter, allocation.Vars) {
				s.eraseReference(k)
			}
			return 1
		}},
		{tableCounter.getSequencePrefix(seq.ID), func(k key, data []byte) int {
			if c := parse[Counter](data); e.coversWholeCounters() && !c.Erased && e.coversCounter(CounterID(k[sequencePrefixLen:]), c.Per) {
				c.Per, c.Erased = nil, true
				s.counters.cache.set(k, c)
				j.Counters++
			}
			return 1
		}},
		s.newRefusalRemovalPhase(e),
	}
	if e.IsComplete {
		phases = append(phases, s.listIdempotencyPhases(e)...)
	}
	return phases
}

// newRefusalRemovalPhase returns the phase that removes the refusals which e covers.
func (s *eraser) newRefusalRemovalPhase(e *erasure) phase {
	return phase{tableRefusal.getSequencePrefix(e.Sequence), func(k key, data []byte) int {
		if e.coversRefusal(new(parse[RejectedReserve](data))) {
			s.remove(k)
		}
		return 1
	}}
}

// listIdempotencyPhases returns the phases that erase the text in matching idempotency records.
func (s *eraser) listIdempotencyPhases(e *erasure) (phases []phase) {
	for _, generation := range []uint32{e.KeyGeneration - 1, e.KeyGeneration} {
		prefix := getGenerationPrefix(generation).appendUint32(e.Sequence.getTenantID())
		phases = append(phases, phase{prefix, func(k key, data []byte) int { return s.eraseIdempotencyRecords(e, k, data) }})
	}
	return phases
}

// listActorPhases returns the phases that erase an actor and nothing else.
func (s *eraser) listActorPhases(j *Job, seq *Sequence) []phase {
	e := j.Erase
	return []phase{
		{tableLedger.getSequencePrefix(seq.ID), func(k key, data []byte) int { return s.erasePage(j, k, data) }},
		{tableRevision.getSequencePrefix(seq.ID), func(k key, data []byte) int {
			if revision := parse[Revision](data); e.coversActor(revision.Attribution) {
				revision.Attribution.Actor = ""
				s.save(k, &revision)
			}
			return 1
		}},
		{tableRefusal.getSequencePrefix(seq.ID), func(k key, data []byte) int {
			if rejected := parse[RejectedReserve](data); e.coversRefusal(&rejected) && *e.Actor == computeDigest(rejected.Attribution.Actor) {
				rejected.Attribution.Actor = ""
				s.save(k, &rejected)
			}
			return 1
		}},
	}
}

// recordsPerUnit is how many records of a page can be decoded for the work of reading one key.
const recordsPerUnit = 16

func (s *eraser) erasePage(j *Job, k key, data []byte) int {
	var rewritten packer
	work, erasedBefore := 0, j.Records
	for r := range iteratePageRecords(k, data) {
		work++
		isMatch := !r.Erased && j.Erase.coversRecord(r)
		if !isMatch && !r.Erased && r.Kind == KindHeld && j.Erase.IsComplete && j.Erase.Reference != nil {
			// The reference is only on the record that confirmed the hold.
			isMatch = s.coversAllocation(j.Erase, &r.Allocation) && (j.Erase.Actor == nil || *j.Erase.Actor == computeDigest(r.Attribution.Actor))
			work += recordsPerUnit
		}
		if isMatch {
			if r.Reference != "" {
				work += recordsPerUnit
			}
			work += s.leaves.preserveLeaf(r) * recordsPerUnit
			s.eraseRecord(j.Erase, r)
			j.Records++
		}
		r.pack(&rewritten)
	}
	if j.Records > erasedBefore {
		s.put(k, rewritten.Output)
	}
	return work / recordsPerUnit
}

func (s *eraser) eraseRecord(e *erasure, r *Record) {
	r.Attribution.Actor = ""
	if e.erasesOnlyActor() {
		return
	}
	if r.Reference != "" {
		s.eraseReference(getItemReferenceKey(r.Allocation.Sequence, r.Allocation.Counter.getScopeID(), computeDigest(r.Reference)))
	}
	if r.Kind == KindVoided {
		r.Reason = ""
	}
	s.eraseForeignNumber(&r.Allocation)
	r.Allocation.erase()
	r.Reference, r.Holder, r.Erased = "", "", true
}

// coversAllocation matches an allocation that is stored without its reference.
func (s *eraser) coversAllocation(e *erasure, allocation *Allocation) bool {
	if allocation.Sequence != e.Sequence || !e.coversCounter(allocation.Counter, allocation.Vars) {
		return false
	}
	if e.Reference == nil {
		return true
	}
	referenced, found := s.load[idempotencyRecord](getItemReferenceKey(e.Sequence, allocation.Counter.getScopeID(), *e.Reference))
	if !found {
		return false
	}
	other := &referenced.allocations[0]
	return other.Counter == allocation.Counter && other.First == allocation.First && other.At == allocation.At
}

// eraseIdempotencyRecords erases the text in one stored record, or in one group of them.
func (s *eraser) eraseIdempotencyRecords(e *erasure, k key, data []byte) (work int) {
	eraseEncoded := func(encoded []byte) []byte {
		record := parse[idempotencyRecord](encoded)
		for index := range record.allocations {
			allocation := &record.allocations[index]
			work++
			if allocation.hasCallerText() && s.coversAllocation(e, allocation) {
				allocation.erase()
			}
		}
		return encode(nil, &record)
	}
	var erased []byte
	if group, ok := parseKeyGroup(data); ok {
		for slot, encoded := range group.slots {
			if len(encoded) > len(storedSeparately) {
				group.slots[slot] = eraseEncoded(encoded)
			}
		}
		erased = encode(nil, &group)
	} else {
		erased = eraseEncoded(data)
	}
	if !bytes.Equal(erased, data) {
		s.put(k, erased)
	}
	return work
}

// parseKeyGroup returns false for a single record, whose key looks like a group's.
// A record starts with a hash, and so does not decode as a list of records.
func parseKeyGroup(data []byte) (group keyGroup, ok bool) {
	if decode(data, &group) != nil {
		return group, false
	}
	for _, encoded := range group.slots {
		isRecord := decode(encoded, new(idempotencyRecord)) == nil
		if !isRecord && len(encoded) > 0 && !bytes.Equal(encoded, storedSeparately) {
			return group, false
		}
	}
	return group, true
}

func (s *eraser) eraseReference(k key) {
	if m, found := s.load[idempotencyRecord](k); found {
		m.allocations[0].erase()
		s.save(k, &m)
	}
}
