package client

const MaxInFlightRequests = maxInFlightRequests

// CountQueued returns how many reserves wait for a batch.
func (c *Client) CountQueued() int { return c.batcher.getQueueLength() }

// IsScannedReservation reports whether the fast path parses the response to an unbatched reserve.
func IsScannedReservation(body []byte) bool { return scanReservation(body, new(pendingReserve)) }

// IsScannedBatch reports whether the fast path parses the response to a batch of size reserves.
func IsScannedBatch(body []byte, size int) bool { return scanBatchResults(body, newTestBatch(size)) }
