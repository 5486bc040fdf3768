package replica

import (
	"sync/atomic"
	"time"
)

// entryTimer measures the monotonic time between log entries, by which the state's
// replicated clock advances.
type entryTimer struct {
	monotonic func() time.Duration
	startedAt atomic.Int64
}

func (t *entryTimer) getElapsed() time.Duration {
	return t.monotonic() - time.Duration(t.startedAt.Load())
}

// restart returns the time since the previous restart.
func (t *entryTimer) restart() time.Duration {
	now := t.monotonic()
	return now - time.Duration(t.startedAt.Swap(int64(now)))
}
