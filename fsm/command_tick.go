package fsm

import "time"

type tick struct{}

func (*tick) opcode() opcode { return opTick }

// EncodeTick returns a command that does one bounded step of all due work.
func EncodeTick() []byte { return (&Command{Operation: &tick{}}).Encode(Format1) }

// isDeadlineReached treats the deadline 0 as none.
func isDeadlineReached(deadline, clock int64) bool { return deadline != 0 && clock >= deadline }

// HasDueWork reports whether a tick would have anything to do, in an entry with
// the given EntryContext.Now and EntryContext.Elapsed.
func (m *Machine) HasDueWork(now time.Time, elapsed time.Duration) (isDue bool) {
	_ = m.runLocked(func() { // a failed machine has no due work
		meta := &m.live.meta
		clock := meta.predictClock(now.UnixMilli(), elapsed)
		isDue = meta.JobsDone < meta.JobsStarted ||
			meta.Audit.hasDueWork(now.UnixMilli()) ||
			isDeadlineReached(meta.Purge.DueAt, clock) ||
			isDeadlineReached(meta.NextExpiry, clock) ||
			isDeadlineReached(meta.IdempotencyKeys.RotateAt, clock) ||
			isDeadlineReached(meta.NextSweep, clock)
	})
	return isDue
}

func (*tick) apply(s *state, _ *Command) Result {
	if !s.jobs.claimTick() {
		return Result{}
	}
	clock := s.getClock()
	if isDeadlineReached(s.meta.Purge.DueAt, clock) {
		s.finishPurge()
	}
	if isDeadlineReached(s.meta.NextExpiry, clock) {
		s.holds.expireHolds()
	}
	if isDeadlineReached(s.meta.IdempotencyKeys.RotateAt, clock) {
		s.idempotency.rotateGeneration()
	}
	if s.meta.Audit.hasDueWork(s.now) {
		s.checkpoints.stepAudit()
	}
	// A sweep deletes only what is in a checkpoint, so it waits for those that are due.
	if isDeadlineReached(s.meta.NextSweep, clock) && !s.meta.Audit.hasDueWork(s.now) {
		s.retention.startSweep()
	}
	if s.meta.JobsDone < s.meta.JobsStarted {
		s.jobs.stepJob()
	}
	return Result{}
}
