// Package clock supplies the time that dates numbers. It follows the wall clock, except
// through a jump that the other members have not confirmed.
package clock

import (
	"sync/atomic"
	"time"
)

const (
	// Tolerance is the largest difference between two clocks that counts as agreement.
	Tolerance = 2 * time.Second
	// loneAdoptionDelay is how long a jump must last before a node without peers adopts it.
	loneAdoptionDelay = time.Minute
)

// reading is a wall time and the monotonic time at which it was read.
type reading struct {
	wall      time.Time
	monotonic time.Duration
}

// getJumpSince returns how much further the wall clock has moved than the monotonic clock.
func (r reading) getJumpSince(earlier reading) time.Duration {
	return r.wall.Sub(earlier.extrapolate(r.monotonic))
}

func (r reading) extrapolate(monotonic time.Duration) time.Time {
	return r.wall.Add(monotonic - r.monotonic)
}

// Clock filters jumps out of a wall clock. Now is safe for concurrent use.
type Clock struct {
	readWall      func() time.Time
	readMonotonic func() time.Duration
	// trusted is the last reading that was not part of an unconfirmed jump.
	trusted atomic.Pointer[reading]
	// jumpStart is the first reading of the current jump, or nil. It belongs to the caller of Update.
	jumpStart *reading
}

// New returns a Clock that trusts the current wall time.
func New(readWall func() time.Time, readMonotonic func() time.Duration) *Clock {
	c := &Clock{readWall: readWall, readMonotonic: readMonotonic}
	c.trusted.Store(new(c.takeReading()))
	return c
}

func (c *Clock) takeReading() reading {
	// Round removes time.Now's own monotonic reading, which Sub would use instead of the wall time.
	return reading{c.readWall().Round(0), c.readMonotonic()}
}

// Now returns the wall time or, during an unconfirmed jump, the last trusted time plus
// the monotonic time since then.
func (c *Clock) Now() time.Time {
	trusted, current := c.trusted.Load(), c.takeReading()
	if current.getJumpSince(*trusted).Abs() <= Tolerance {
		return current.wall
	}
	return trusted.extrapolate(current.monotonic)
}

// Update adopts a jump that a majority of voterCount voters agrees with or, with at most
// one voter, that has lasted a minute. peerTimes are the current wall times of the other
// voters that responded. Call it periodically from one goroutine. It returns the size of
// the current jump, or 0 if there is none.
func (c *Clock) Update(peerTimes []time.Time, voterCount int) (jump time.Duration, isAdopted bool) {
	current := c.takeReading()
	jump = current.getJumpSince(*c.trusted.Load())
	if jump.Abs() <= Tolerance {
		c.trustReading(current)
		return 0, false
	}
	if c.jumpStart == nil || current.getJumpSince(*c.jumpStart).Abs() > Tolerance {
		c.jumpStart = &current
	}
	agreeingCount := 1
	for _, peerTime := range peerTimes {
		if peerTime.Sub(current.wall).Abs() <= Tolerance {
			agreeingCount++
		}
	}
	isAdopted = agreeingCount > voterCount/2
	if voterCount <= 1 {
		isAdopted = current.monotonic-c.jumpStart.monotonic >= loneAdoptionDelay
	}
	if isAdopted {
		c.trustReading(current)
	}
	return jump, isAdopted
}

func (c *Clock) trustReading(current reading) {
	c.trusted.Store(&current)
	c.jumpStart = nil
}
