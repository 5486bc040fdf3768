package fsm

import "time"

// The wall clock of an entry dates numbers and records, and can be wrong by
// years. So whatever deletes data or ends a promise also consults the replicated
// clock, which advances by the monotonic time that each entry reports and pauses
// while the cluster is down. It starts near the wall clock, in Unix milliseconds.
//
// Schedules such as meta.NextSweep use the replicated clock alone, so a wrong
// wall clock cannot postpone them.

// getClock returns the replicated clock in milliseconds.
func (s *state) getClock() int64 { return s.meta.predictClock(s.now, 0) }

// predictClock returns the replicated clock of an entry with the given times.
func (m *meta) predictClock(now int64, elapsed time.Duration) int64 {
	if !m.hasReplicatedClock() {
		return now
	}
	return (m.ClockMicros + elapsed.Microseconds()) / 1000
}

// startReplicatedClock starts the clock where the wall-clock deadlines in the
// state stay valid, and pulls back any schedule that a wrong time postponed.
func (s *state) startReplicatedClock() {
	clock := max(s.now, 1)
	if s.meta.WrittenAt > 0 {
		clock = min(clock, s.meta.WrittenAt)
	}
	s.meta.ClockMicros = clock * 1000
	s.meta.PagesBeforeClock = s.meta.PageCount
	s.meta.NextSweep = min(s.meta.NextSweep, clock+sweepInterval)
	s.meta.IdempotencyKeys.RotateAt = min(s.meta.IdempotencyKeys.RotateAt, clock+keyLifetime)
}

// advanceClock adds an entry's elapsed time. When the clock enters another hour,
// it records how many ledger pages existed until then, for retention.
func (s *state) advanceClock(elapsedMicros int64) {
	previous := s.getClock()
	s.meta.ClockMicros += max(elapsedMicros, 0)
	if s.getClock()/hourMillis != previous/hourMillis && s.meta.PageCount > s.meta.PagesAtClockMark {
		s.meta.PagesAtClockMark = s.meta.PageCount
		s.save(tableClockMark.getPrefix().appendInt64(previous), &s.meta.PageCount)
	}
}

// countPagesWrittenBy returns a page number such that it and all lower ones were
// written by the given time of the replicated clock. It lags by up to an hour.
func (s *state) countPagesWrittenBy(clock int64) int64 {
	for _, data := range s.scanRange(tableClockMark.getPrefix(), tableClockMark.getPrefix().appendInt64(max(clock, 0)).getSuccessor(), true) {
		return parse[int64](data)
	}
	return 0
}

// expiry is a deadline on both clocks, in milliseconds.
type expiry struct {
	// deadline is on the replicated clock.
	deadline int64
	// wallOffset is the wall clock minus the replicated clock when the expiry was set.
	wallOffset int64
}

func (s *state) newExpiry(lifetime int64) expiry {
	clock := s.getClock()
	return expiry{deadline: clock + lifetime, wallOffset: s.now - clock}
}

// getWallDeadline returns the deadline as callers see it.
func (e expiry) getWallDeadline() int64 { return e.deadline + e.wallOffset }

// getRemainingTime returns how long until both clocks have reached an expiry, or
// 0 once they have. The wall clock is ignored if it is earlier than when the
// expiry was set: one of the two readings was wrong, and must not stop expiry.
func (s *state) getRemainingTime(e expiry, lifetime int64) int64 {
	onWallClock := e.getWallDeadline() - s.now
	if onWallClock > lifetime {
		onWallClock = 0
	}
	return max(e.deadline-s.getClock(), onWallClock, 0)
}
