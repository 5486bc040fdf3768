package consensus

import "time"

// Timeouts holds every peer timeout of a node.
type Timeouts struct {
	// Failure is how long a leader may be silent before it is replaced.
	Failure time.Duration
	// Raft is the library's heartbeat, election and lease timeout. It is only
	// the fallback for package election, so it is longer.
	Raft time.Duration
	// RPC bounds one round trip to a peer.
	RPC time.Duration
	// Request bounds a caller's wait, failovers included.
	Request time.Duration
	// DiskStall is how long a write to the log may block before the node stops.
	DiskStall time.Duration
}

// NewTimeouts derives the other timeouts from Failure.
func NewTimeouts(failure time.Duration) Timeouts {
	return Timeouts{
		Failure:   failure,
		Raft:      2 * failure,
		RPC:       max(5*failure, time.Second),
		Request:   max(10*failure, 4*time.Second),
		DiskStall: max(25*failure, 10*time.Second),
	}
}
