package client

import (
	"cmp"
	"context"
	"crypto/rand"
	"net/http"
	"runtime"
	"slices"
	"sync"
	"sync/atomic"

	"example.com/numero/api"
)

const (
	// maxInFlightRequests is how many reserve requests may be in flight before reserves are batched.
	maxInFlightRequests = 2
	// Only reserves within these limits are batched, so that a full batch is within the API's.
	maxBatchedCount = api.MaxTotalCount / api.MaxItems
	maxBatchedBytes = api.MaxBodyBytes/api.MaxItems - maxKeyFieldBytes
	// maxKeyFieldBytes bounds what the batcher adds to an encoded call.
	maxKeyFieldBytes = 64
)

// pendingReserve is one caller's reserve, across all its attempts.
type pendingReserve struct {
	call api.Call
	// unbatchable is set once the reserve is known to need a request of its own.
	unbatchable bool
	// abandoned is set if the caller returned while a batch may still refer to the reserve.
	abandoned bool

	// The batcher owns the remaining fields from enqueue until it signals done.
	encodedCall []byte
	timeout     attemptTimeout
	// key is assigned by the first batch if needsKey is set, and kept for every later attempt.
	needsKey bool
	key      batchKey
	// claimed is set by the batch that sends the reserve or by its caller on cancellation, whichever is first.
	claimed atomic.Bool
	done    chan struct{}
	// result.Numbers may have spare capacity, which the parser uses.
	result  Reservation
	failure *failure
	// singleNumber backs result.Numbers for Client.Reserve, which does not return the slice.
	singleNumber [1]string
}

var pendingReservePool = sync.Pool{New: func() any { return &pendingReserve{done: make(chan struct{}, 1)} }}

func (p *pendingReserve) release() {
	if !p.abandoned {
		*p = pendingReserve{encodedCall: p.encodedCall, done: p.done}
		pendingReservePool.Put(p)
	}
}

func (p *pendingReserve) getCount() int {
	if p.call.Count == nil {
		return 1
	}
	return *p.call.Count
}

// requestBatcher sends a reserve at once while fewer than maxInFlightRequests are
// in flight. Otherwise it queues the reserve, and sends the queue as one request
// when a request completes. It makes single attempts: each caller retries and
// backs off by itself, and so delays no other.
type requestBatcher struct {
	client *Client

	// inFlightCount changes only under mu.
	inFlightCount atomic.Int32
	mu            sync.Mutex
	queue         []*pendingReserve
}

// attemptReserve makes one attempt. If it returns nil, p.result is set.
func (b *requestBatcher) attemptReserve(ctx context.Context, p *pendingReserve, timeout attemptTimeout) *failure {
	if p.unbatchable || p.getCount() < 1 || p.getCount() > maxBatchedCount {
		return b.client.reserveUnbatched(ctx, p, timeout)
	}
	if b.inFlightCount.Load() < maxInFlightRequests && b.acquireSlot(nil) {
		defer b.releaseSlot()
		return b.client.reserveUnbatched(ctx, p, timeout)
	}
	encodedCall, err := appendOpenCall(p.encodedCall[:0], &p.call)
	if err != nil || len(encodedCall) > maxBatchedBytes {
		p.unbatchable = true
		return b.client.reserveUnbatched(ctx, p, timeout)
	}
	p.encodedCall, p.timeout, p.needsKey = encodedCall, timeout, p.call.IdempotencyKey == ""
	p.claimed.Store(false)
	if b.acquireSlot(p) {
		b.releaseSlot()
	}
	select {
	case <-ctx.Done():
		p.abandoned = true
		return &failure{err: ctx.Err(), transient: true, outcomeUnknown: p.claimed.Swap(true)}
	case <-p.done:
	}
	// One call, or a proxy, may have caused the rejection of the whole batch.
	if p.failure != nil && p.failure.status != 0 && !p.failure.transient {
		p.unbatchable = true
		return b.client.reserveUnbatched(ctx, p, timeout)
	}
	return p.failure
}

// acquireSlot enqueues p unless it is nil, and takes an in-flight slot if one is free.
func (b *requestBatcher) acquireSlot(p *pendingReserve) bool {
	b.mu.Lock()
	defer b.mu.Unlock()
	if p != nil {
		b.queue = append(b.queue, p)
	}
	if b.inFlightCount.Load() == maxInFlightRequests {
		return false
	}
	b.inFlightCount.Add(1)
	return true
}

// releaseSlot frees a slot, or passes it to a goroutine that sends batches until the queue is empty.
func (b *requestBatcher) releaseSlot() {
	batch := b.dequeueBatch()
	if batch == nil {
		return
	}
	go func() {
		for ; batch != nil; batch = b.dequeueBatch() {
			b.sendBatch(batch)
			b.yieldToCallers(len(batch))
		}
	}()
}

// yieldToCallers lets the callers of the last batch run for as long as they keep
// enqueueing. Otherwise the next batch would have only the first few, and still cost the cluster a sync.
func (b *requestBatcher) yieldToCallers(lastBatchSize int) {
	previousLength := -1
	for length := b.getQueueLength(); previousLength < length && length < 2*lastBatchSize; length = b.getQueueLength() {
		previousLength = length
		runtime.Gosched()
	}
}

func (b *requestBatcher) getQueueLength() int {
	b.mu.Lock()
	defer b.mu.Unlock()
	return len(b.queue)
}

// dequeueBatch claims the reserves for the next request of a slot. If there are none, it frees the slot.
func (b *requestBatcher) dequeueBatch() []*pendingReserve {
	b.mu.Lock()
	defer b.mu.Unlock()
	for len(b.queue) > 0 {
		size := min(len(b.queue), api.MaxItems)
		batch := slices.DeleteFunc(b.queue[:size:size], func(p *pendingReserve) bool { return p.claimed.Swap(true) })
		// The next batch tends to be as large, so the queue is allocated once for it.
		b.queue = slices.Grow(b.queue[size:], size)
		if len(batch) > 0 {
			return batch
		}
	}
	b.inFlightCount.Add(-1)
	return nil
}

// sendBatch makes one attempt for all of batch, and signals each reserve.
func (b *requestBatcher) sendBatch(batch []*pendingReserve) {
	timeout := batch[0].timeout
	for _, p := range batch[1:] {
		timeout = timeout.merge(p.timeout)
	}
	r := &request{kind: keyed, reportsLeader: true, method: http.MethodPost, path: "/v1/reserve/each", body: encodeBatch(batch)}
	nodeIndex := b.client.nodes.pickNode()
	// The request belongs to no single caller, so no caller's context may cancel it.
	batchFailure := b.client.attempt(context.Background(), r, timeout, func(res *response) error {
		return res.parseBody(func(body []byte) error { return parseBatchResults(body, batch) })
	})
	for _, p := range batch {
		if batchFailure != nil {
			p.failure = batchFailure
		} else if p.failure != nil && p.failure.isNodeFault() {
			b.client.nodes.leaveNode(nodeIndex)
		}
		p.done <- struct{}{}
	}
}

// encodeBatch returns the body of POST /v1/reserve/each, and assigns the missing idempotency keys.
func encodeBatch(batch []*pendingReserve) []byte {
	body := make([]byte, 0, (len(batch)+1)*(len(batch[0].encodedCall)+maxKeyFieldBytes))
	body = append(body, `{"calls":[`...)
	keyStem := rand.Text()
	for index, p := range batch {
		body = append(body, p.encodedCall...)
		if p.needsKey {
			p.key = cmp.Or(p.key, batchKey{keyStem, index})
			body = append(p.key.appendTo(append(body, `,"idempotency_key":"`...)), '"')
		}
		body = append(body, "},"...)
	}
	return append(body[:len(body)-1], "]}"...)
}
