package client

import (
	"context"
	"errors"
	"sync"
	"time"

	"example.com/numero/api"
)

// MaxPrefetch is the most numbers that a Prefetcher fetches ahead.
const MaxPrefetch = 10 * api.MaxCount

const (
	// minBatchLifetime is how long a batch must stay current to be worth fetching.
	// It is also how often a Prefetcher that fetches no batches checks again.
	minBatchLifetime = time.Second
	// wallClockCheckInterval is shorter than a machine takes to suspend.
	wallClockCheckInterval = 10 * time.Microsecond
)

// ErrClosed reports a call on a closed Prefetcher.
var ErrClosed = errors.New("the prefetcher is closed")

// errBatchTooShortLived makes Next reserve a single number.
var errBatchTooShortLived = errors.New("a batch would expire within minBatchLifetime")

// A Prefetcher serves numbers from memory and fetches more ahead of need. It is
// safe for concurrent use, never repeats a number, and never hands out one whose
// period or printed date has passed. It fetches no batch that would expire before
// its first use, so on a format that prints seconds it reserves one number at a
// time. For its speed it gives up:
//
//   - order: numbers do not follow the time of their use;
//   - small gaps: what is unused at a period's end or the process's is lost;
//   - the ledger's detail: it shows each batch as issued when it was fetched;
//   - prompt control: an edit, a disabled sequence, a closed period or a
//     revoked token shows only at the next fetch.
type Prefetcher struct {
	client            *Client
	call              api.Call
	batchSize         int
	maxPendingFetches int
	// ctx ends with Close.
	ctx    context.Context
	cancel context.CancelFunc

	mu      sync.Mutex
	current prefetchedBatch
	// currentSince is when current got its first use.
	currentSince time.Time
	pending      []*batchFetch
	// checkedLifetime is the remaining lifetime of current when the wall clock was last read.
	checkedLifetime time.Duration
	// Before unbatchedUntil, Next reserves single numbers.
	unbatchedUntil time.Time
}

type prefetchedBatch struct {
	numbers []string
	// expiry is zero for numbers that never expire.
	expiry time.Time
}

// expiresWithin reads both clocks: the monotonic one stops while a machine is
// suspended, and the wall clock can be set back.
func (b *prefetchedBatch) expiresWithin(duration time.Duration) bool {
	if b.expiry.IsZero() {
		return false
	}
	limit := time.Now().Add(duration)
	return !limit.Before(b.expiry) || limit.UnixNano() >= b.expiry.UnixNano()
}

// batchFetch is one request for a batch. Its other fields are valid once done is closed.
type batchFetch struct {
	done chan struct{}
	prefetchedBatch
	err error
}

func (f *batchFetch) isDone() bool {
	select {
	case <-f.done:
		return true
	default:
		return false
	}
}

// Prefetch returns a Prefetcher that buffers about ahead numbers, from 2 to
// MaxPrefetch. It reserves nothing before the first Next.
func (c *Client) Prefetch(sequence string, ahead int, options ...Option) (*Prefetcher, error) {
	if ahead < 2 || ahead > MaxPrefetch {
		return nil, newInvalidError("a prefetcher keeps 2 to %d numbers ahead, not %d", MaxPrefetch, ahead)
	}
	p := &Prefetcher{client: c, call: api.Call{Sequence: sequence}, maxPendingFetches: (ahead + api.MaxCount - 1) / api.MaxCount}
	p.batchSize = ahead / p.maxPendingFetches
	for _, o := range options {
		o.apply(&p.call)
	}
	if p.call.Reference != "" || p.call.IdempotencyKey != "" {
		return nil, newInvalidError("a prefetcher takes no reference or idempotency key: every batch would repeat the first")
	}
	p.ctx, p.cancel = context.WithCancel(context.Background())
	return p, nil
}

// Next returns a number. It waits only when the buffer is empty.
func (p *Prefetcher) Next(ctx context.Context) (string, error) {
	for {
		number, fetch, err := p.takeBuffered()
		if fetch != nil {
			err = p.waitForFetch(ctx, fetch)
		}
		switch {
		case errors.Is(err, errBatchTooShortLived), errors.Is(err, ErrExhausted): // a single number may still fit below max
			return p.reserveSingle(ctx)
		case err != nil || fetch == nil:
			return number, err
		}
	}
}

func (p *Prefetcher) waitForFetch(ctx context.Context, fetch *batchFetch) error {
	select {
	case <-ctx.Done():
		return ctx.Err()
	case <-fetch.done:
	}
	switch {
	case p.ctx.Err() != nil:
		return ErrClosed
	case fetch.err == nil && fetch.expiresWithin(0):
		return errBatchTooShortLived
	default:
		return fetch.err
	}
}

func (p *Prefetcher) reserveSingle(ctx context.Context) (string, error) {
	reservation, err := p.client.Draw(ctx, p.call.Sequence, p.call.Draw)
	if err != nil {
		return "", err
	}
	return reservation.Numbers[0], nil
}

// takeBuffered returns a buffered number, or else the fetch to wait for.
func (p *Prefetcher) takeBuffered() (string, *batchFetch, error) {
	p.mu.Lock()
	defer p.mu.Unlock()
	for len(p.current.numbers) == 0 || p.hasCurrentExpired() {
		if p.ctx.Err() != nil {
			return "", nil, ErrClosed
		}
		if len(p.pending) == 0 {
			if time.Now().Before(p.unbatchedUntil) {
				return "", nil, errBatchTooShortLived
			}
			// A batch with a date never expires. For another, only the previous batch or a preview gives the lifetime.
			isLifetimeKnown := p.call.Date != "" || p.current.numbers != nil && !p.current.expiresWithin(minBatchLifetime)
			p.startFetch(!isLifetimeKnown)
			return "", p.pending[0], nil
		}
		fetch := p.pending[0]
		if !fetch.isDone() {
			return "", fetch, nil
		}
		p.current, p.pending = fetch.prefetchedBatch, p.pending[1:]
		p.currentSince, p.checkedLifetime = time.Now(), 0
		if errors.Is(fetch.err, errBatchTooShortLived) {
			p.unbatchedUntil = p.currentSince.Add(minBatchLifetime)
		}
	}
	number := p.current.numbers[0]
	p.current.numbers = p.current.numbers[1:]
	if len(p.current.numbers) == p.batchSize/2 {
		p.fetchAhead()
	}
	return number, nil, nil
}

// hasCurrentExpired reads the wall clock only once in wallClockCheckInterval, which halves its cost.
func (p *Prefetcher) hasCurrentExpired() bool {
	if p.current.expiry.IsZero() {
		return false
	}
	lifetime := time.Until(p.current.expiry)
	if lifetime > 0 && lifetime <= p.checkedLifetime && p.checkedLifetime-lifetime < wallClockCheckInterval {
		return false
	}
	p.checkedLifetime = lifetime
	return p.current.expiresWithin(0)
}

// fetchAhead is called when half of the current batch is used. It starts the
// fetches whose batches, at the rate so far, are needed before they expire.
func (p *Prefetcher) fetchAhead() {
	halfBatchTime := time.Since(p.currentSince)
	for len(p.pending) < p.maxPendingFetches {
		timeUntilNeeded := halfBatchTime * time.Duration(1+2*len(p.pending))
		if p.current.expiresWithin(timeUntilNeeded + minBatchLifetime) {
			return
		}
		p.startFetch(false)
	}
}

func (p *Prefetcher) startFetch(previewFirst bool) {
	fetch := &batchFetch{done: make(chan struct{})}
	p.pending = append(p.pending, fetch)
	go func() {
		defer close(fetch.done)
		if previewFirst {
			fetch.err = p.checkBatchLifetime()
		}
		if fetch.err == nil {
			fetch.prefetchedBatch, fetch.err = p.reserveBatch()
		}
	}()
}

// checkBatchLifetime previews a batch, which consumes no value, and returns errBatchTooShortLived if it is.
func (p *Prefetcher) checkBatchLifetime() error {
	body := p.call.Draw
	body.Count = new(2) // the smallest count whose response has a lifetime
	preview, err := p.client.Preview(p.ctx, p.call.Sequence, body)
	if lifetime, expires := p.getLifetime(preview.Reservation); err == nil && expires && lifetime < minBatchLifetime {
		return errBatchTooShortLived
	}
	return err
}

func (p *Prefetcher) reserveBatch() (prefetchedBatch, error) {
	body := p.call.Draw
	body.Count = &p.batchSize
	sent := time.Now() // the numbers are issued no earlier, whichever attempt gets them
	reservation, err := p.client.Draw(p.ctx, p.call.Sequence, body)
	batch := prefetchedBatch{numbers: reservation.Numbers}
	if lifetime, expires := p.getLifetime(reservation.Reservation); expires {
		batch.expiry = sent.Add(lifetime)
	}
	return batch, err
}

func (p *Prefetcher) getLifetime(r api.Reservation) (lifetime time.Duration, expires bool) {
	return time.Duration(r.CurrentForMS) * time.Millisecond, p.call.Date == "" && (r.CurrentForMS > 0 || r.Period != "")
}

// Close stops fetching. It returns the buffered numbers, which the caller may void.
func (p *Prefetcher) Close() (unused []string) {
	p.mu.Lock()
	p.cancel()
	current, pending := p.current, p.pending
	p.current, p.pending = prefetchedBatch{}, nil
	p.mu.Unlock()

	unused = append(unused, current.numbers...)
	for _, fetch := range pending {
		<-fetch.done
		unused = append(unused, fetch.numbers...)
	}
	return unused
}
