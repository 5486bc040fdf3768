package numerotest

import (
	"sync"
	"time"
)

// Clock is a clock that moves only when the test moves it. A move forward counts
// as elapsed time, so holds and idempotency keys expire. It is safe for concurrent use.
type Clock struct {
	mu  sync.Mutex
	now time.Time
	// elapsed is the sum of all moves forward.
	elapsed time.Duration
}

// NewClock returns a clock that shows now.
func NewClock(now time.Time) *Clock { return &Clock{now: now} }

// Now returns the time that the clock shows.
func (c *Clock) Now() time.Time {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.now
}

// Set moves the clock to now.
func (c *Clock) Set(now time.Time) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.setLocked(now)
}

// Advance moves the clock by duration.
func (c *Clock) Advance(duration time.Duration) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.setLocked(c.now.Add(duration))
}

func (c *Clock) setLocked(now time.Time) {
	c.elapsed += max(now.Sub(c.now), 0)
	c.now = now
}

func (c *Clock) getElapsed() time.Duration {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.elapsed
}
