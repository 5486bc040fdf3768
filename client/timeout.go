package client

import (
	"context"
	"time"
)

const (
	// hedgeTimeout is the first timeout of a request with an idempotency key, if another node can take it.
	hedgeTimeout = time.Second
	// baseTimeout is the first timeout of other short requests.
	baseTimeout = 5 * time.Second
	// longTimeout applies to requests that may run for minutes.
	longTimeout = 10 * time.Minute
	// maxDoubledTimeout bounds the growth of a timeout over the attempts of one request.
	maxDoubledTimeout = 16 * time.Second
	// nodeTimeoutMargin is how long after its own request timeout a node's error response may arrive.
	nodeTimeoutMargin = 2 * time.Second
)

// attemptTimeout says how long one attempt waits for data from its node.
//
// A node waits for a leader for longer when its --failure-timeout is raised. So
// after duration the client asks the node for its request timeout, and waits
// for that too. Before hedgeUntil it tries the next node instead.
type attemptTimeout struct {
	duration   time.Duration
	hedgeUntil time.Time
}

// newAttemptTimeout returns the timeout of the first attempt. No attempt starts after retryDeadline.
func newAttemptTimeout(k kind, nodeCount int, retryDeadline time.Time) attemptTimeout {
	switch {
	case k == long || k == once:
		return attemptTimeout{duration: longTimeout}
	case k == keyed && nodeCount > 1:
		return attemptTimeout{duration: hedgeTimeout, hedgeUntil: retryDeadline}
	default:
		return attemptTimeout{duration: baseTimeout}
	}
}

// double returns the timeout after an attempt that timed out. A node that is
// only slow would never meet a fixed one.
func (t attemptTimeout) double() attemptTimeout {
	t.duration = min(2*t.duration, max(t.duration, maxDoubledTimeout))
	return t
}

// merge returns a timeout that is at least as long as both t and other.
func (t attemptTimeout) merge(other attemptTimeout) attemptTimeout {
	t.duration = max(t.duration, other.duration)
	if other.hedgeUntil.Before(t.hedgeUntil) {
		t.hedgeUntil = other.hedgeUntil
	}
	return t
}

// waitForNodeTimeout is called once timeout.duration has passed. It returns
// when the attempt on the node with nodeIndex should be cancelled, or ctx ends.
func (c *Client) waitForNodeTimeout(ctx context.Context, nodeIndex int, timeout attemptTimeout) {
	expiry := time.Now()
	if expiry.Before(timeout.hedgeUntil) {
		return
	}
	nodeTimeout, isLive := c.nodes.fetchRequestTimeout(ctx, nodeIndex)
	if !isLive {
		return
	}
	select {
	case <-time.After(time.Until(expiry.Add(nodeTimeout + nodeTimeoutMargin - timeout.duration))):
	case <-ctx.Done():
	}
}
