package client

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"time"
)

// failure describes an attempt that did not succeed.
type failure struct {
	err error
	// status is that of the response, if there was one.
	status int
	// transient is set if another attempt may succeed.
	transient bool
	// outcomeUnknown is set if the request may have taken effect.
	outcomeUnknown bool
	// unreachable is set if no connection was made, and misconfigured if none ever will be.
	unreachable, misconfigured bool
	// throttled is set if the next attempt must back off, whichever node it goes to.
	throttled  bool
	retryAfter time.Duration
}

func (f *failure) isNodeFault() bool { return f.transient && !f.throttled }

// retry repeats attempt until it succeeds, fails permanently, or Config.RetryFor has passed.
func (c *Client) retry(ctx context.Context, r *request, attempt func(attemptTimeout) *failure) error {
	nodeCount := len(c.nodes.urls)
	deadline := time.Now().Add(c.config.RetryFor)
	timeout := newAttemptTimeout(r.kind, nodeCount, deadline)
	// The first two count consecutive failures.
	unreachableCount, misconfiguredCount, backoffCount := 0, 0, 0
	for attemptCount := 1; ; attemptCount++ {
		if err := ctx.Err(); err != nil {
			return r.wrapFinalError(err)
		}
		f := attempt(timeout)
		if f == nil {
			return nil
		}
		r.outcomeUnknown = r.outcomeUnknown || f.outcomeUnknown
		switch {
		case !f.transient && !f.outcomeUnknown:
			return f.err
		case ctx.Err() != nil:
			return r.wrapFinalError(ctx.Err())
		case !f.transient, f.outcomeUnknown && r.kind == once:
			return r.wrapFinalError(f.err)
		case errors.Is(f.err, errTimeout):
			timeout = timeout.double()
		}

		unreachableCount = countConsecutive(unreachableCount, f.unreachable)
		misconfiguredCount = countConsecutive(misconfiguredCount, f.misconfigured)
		noNodeUsable := misconfiguredCount == nodeCount || c.config.FailFast && !r.outcomeUnknown && unreachableCount == nodeCount
		var delay time.Duration
		if f.throttled || attemptCount%nodeCount == 0 && !errors.Is(f.err, errTimeout) {
			delay = f.retryAfter + computeBackoff(backoffCount)
			backoffCount++
		}
		if noNodeUsable || time.Until(deadline) <= delay {
			return r.wrapFinalError(fmt.Errorf("%w: %w", ErrUnavailable, f.err))
		}
		select {
		case <-time.After(delay):
		case <-ctx.Done():
			return r.wrapFinalError(fmt.Errorf("%w, after: %w", ctx.Err(), f.err))
		}
	}
}

func countConsecutive(count int, continues bool) int {
	if continues {
		return count + 1
	}
	return 0
}

// computeBackoff grows exponentially from 10 ms to about a second, with jitter.
func computeBackoff(backoffCount int) time.Duration {
	half := 5 * time.Millisecond << min(backoffCount, 7)
	return half + rand.N(half)
}
