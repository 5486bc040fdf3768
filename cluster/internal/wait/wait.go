// Package wait holds the blocking primitives of a node's goroutines. Each
// returns when its context ends.
package wait

import (
	"context"
	"sync"
	"time"
)

// Forever is a duration that no process outlives.
const Forever = 100_000 * time.Hour

const pollInterval = 5 * time.Millisecond

// Signal wakes one goroutine. Notifications that arrive before it next receives are merged.
type Signal chan struct{}

// NewSignal returns a Signal with no pending notification.
func NewSignal() Signal { return make(Signal, 1) }

// Notify never blocks.
func (s Signal) Notify() {
	select {
	case s <- struct{}{}:
	default:
	}
}

// Clear discards a pending notification.
func (s Signal) Clear() {
	select {
	case <-s:
	default:
	}
}

// IsClosed reports whether a channel that is never sent on has been closed.
func IsClosed(channel <-chan struct{}) bool {
	select {
	case <-channel:
		return true
	default:
		return false
	}
}

// Sleep blocks for duration or until wake, which may be nil, is ready. It returns false if ctx has ended.
func Sleep(ctx context.Context, duration time.Duration, wake <-chan struct{}) bool {
	timer := time.NewTimer(duration)
	defer timer.Stop()
	select {
	case <-timer.C:
	case <-wake:
	case <-ctx.Done():
	}
	return ctx.Err() == nil
}

// Until polls condition until it holds. It returns false if ctx ends first.
func Until(ctx context.Context, condition func() bool) bool {
	for !condition() {
		if !Sleep(ctx, pollInterval, nil) {
			return false
		}
	}
	return true
}

// ForFuture returns the error of a Raft future, or that of ctx. After Raft's
// shutdown, a future may never resolve.
func ForFuture(ctx context.Context, future interface{ Error() error }) error {
	result := make(chan error, 1)
	go func() { result <- future.Error() }()
	select {
	case err := <-result:
		return err
	case <-ctx.Done():
		return ctx.Err()
	}
}

// WithTimeout returns a child of ctx that also ends after timeout, and when lifetime ends.
func WithTimeout(ctx, lifetime context.Context, timeout time.Duration) (context.Context, context.CancelFunc) {
	ctx, cancel := context.WithTimeout(ctx, timeout)
	unregister := context.AfterFunc(lifetime, cancel)
	return ctx, func() {
		unregister()
		cancel()
	}
}

// CallAll calls call for every key concurrently, and returns the results of the calls that succeeded.
func CallAll[Result any](keys []string, call func(key string) (Result, error)) map[string]Result {
	results := make(map[string]Result, len(keys))
	var mutex sync.Mutex
	var calls sync.WaitGroup
	for _, key := range keys {
		calls.Go(func() {
			result, err := call(key)
			if err != nil {
				return
			}
			mutex.Lock()
			defer mutex.Unlock()
			results[key] = result
		})
	}
	calls.Wait()
	return results
}
