package clock

import (
	"testing"
	"time"
)

const tenYears = 10 * 365 * 24 * time.Hour

// testHost has a wall clock that is wallError away from the true time.
type testHost struct {
	*Clock
	elapsed, wallError time.Duration
}

func newTestHost() *testHost {
	h := new(testHost)
	h.Clock = New(func() time.Time { return h.getTrueTime().Add(h.wallError) }, func() time.Duration { return h.elapsed })
	return h
}

func (h *testHost) getTrueTime() time.Time { return time.Unix(1_800_000_000, 0).Add(h.elapsed) }

// advance updates the clock once a second. Each of peerErrors is the error of one peer's clock.
func (h *testHost) advance(seconds, voterCount int, peerErrors ...time.Duration) {
	for range seconds {
		h.elapsed += time.Second
		var peerTimes []time.Time
		for _, peerError := range peerErrors {
			peerTimes = append(peerTimes, h.getTrueTime().Add(peerError))
		}
		h.Update(peerTimes, voterCount)
	}
}

func (h *testHost) assertError(t *testing.T, situation string, expected time.Duration) {
	t.Helper()
	if actual := h.Now().Sub(h.getTrueTime()); actual != expected {
		t.Errorf("%s: Now is off by %s, expected %s", situation, actual, expected)
	}
}

func TestJumpIsAdoptedOnlyWhenAMajorityAgrees(t *testing.T) {
	for _, jump := range []time.Duration{tenYears, -tenYears, 3 * time.Second} {
		h := newTestHost()
		h.wallError = jump
		h.assertError(t, "before any update", 0)
		h.advance(120, 3, 0, 0)
		h.assertError(t, "both peers disagree", 0)
		h.advance(120, 3)
		h.assertError(t, "no peer responds", 0)
		h.advance(1, 5, jump, 0, 0, 0)
		h.assertError(t, "two of five agree", 0)
		h.advance(1, 3, jump, 0)
		h.assertError(t, "two of three agree", jump)
	}
}

func TestLoneNodeAdoptsAJumpThatLastsAMinute(t *testing.T) {
	h := newTestHost()
	for _, wallError := range []time.Duration{tenYears, 0, tenYears, time.Hour} {
		h.wallError = wallError
		h.advance(59, 1)
		h.assertError(t, "within a minute of a jump", 0)
	}
	h.advance(2, 1)
	h.assertError(t, "after a minute", time.Hour)
}

func TestSmallCorrectionsAreFollowed(t *testing.T) {
	h := newTestHost()
	for range 10 {
		h.wallError += time.Second
		h.assertError(t, "after a correction", h.wallError)
		h.advance(1, 3)
	}
}
