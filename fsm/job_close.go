package fsm

// closeJob finishes a Close: it expires the holds on closed dates, and records
// the deferred skips of the counters that are open again.
type closeJob struct {
	Sequence SequenceID `cbor:"1,keyasint"`
	// Scope is the tag of the scope, or emptyTag for all scopes.
	Scope []byte `cbor:"2,keyasint"`
	// RecordsSkips is set if the Close reopened a sequence with deferred skips.
	RecordsSkips bool `cbor:"3,keyasint,omitempty"`
}

// closer runs close jobs.
type closer struct {
	*state
}

// startCloseJob returns the job's number, or 0 if the Close leaves nothing to do.
func (s *closer) startCloseJob(seq *Sequence, scope scopeID, reopens bool, attribution Attribution) (int64, *CommandError) {
	work := closeJob{Sequence: seq.ID, Scope: []byte(scope), RecordsSkips: reopens && seq.HasDeferredSkips}
	if !work.RecordsSkips && !s.hasPrefix(tableHold.getSequencePrefix(seq.ID)) {
		return 0, nil
	}
	return s.jobs.startJob(&Job{Close: &work, Attribution: attribution, Queue: seq.ID.getTenantID()})
}

func (s *closer) stepClose(j *Job) (isDone bool) {
	seq := s.sequences.findSequenceByID(j.Close.Sequence)
	if seq == nil {
		return true
	}
	phases := []phase{{tableHold.getSequencePrefix(seq.ID), func(k key, _ []byte) int {
		h := s.holds.findHold(k)
		if s.scopes.isClosed(seq, h.allocation.Counter.getScopeID(), h.allocation.At.Day()) {
			s.holds.expireHold(h)
		}
		return 1
	}}}
	if j.Close.RecordsSkips {
		prefix := tableCounter.getSequencePrefix(seq.ID)
		if string(j.Close.Scope) != emptyTag {
			prefix += key(j.Close.Scope)
		}
		phases = append(phases, phase{prefix, func(k key, data []byte) int {
			c := s.counters.openStoredCounter(seq, k, data)
			if c.deferredLast != None && !s.scopes.isClosed(seq, c.id.getScopeID(), c.period.Last) {
				c.applyRestoreSkips()
				s.counters.saveCounter(&c, j.Attribution)
			}
			return 1
		}})
	}
	isDone = j.runPhases(s.state, phases...)
	if isDone {
		s.checkpoints.requestCheckpoints(seq.ID)
	}
	return isDone
}
