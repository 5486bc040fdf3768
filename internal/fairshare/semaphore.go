// Package fairshare divides a limited resource among keys, such as tenants, so
// that no key can take all of it or make another key wait behind its queue.
package fairshare

import (
	"container/list"
	"context"
	"sync"
)

// Semaphore is a counting semaphore with a limit for each key. A free slot goes
// to the waiting key that holds the fewest slots, in round-robin order among
// equals. The waiters of one key are served first in, first out.
type Semaphore struct {
	keyLimit int

	mu        sync.Mutex
	freeSlots int
	// shares has an entry only for a key that holds or awaits a slot.
	shares map[string]*share
	// eligible lists the shares that have waiters and are below keyLimit.
	eligible list.List
}

type share struct {
	heldSlots int
	// waiters lists channels, each of which is closed when its slot is granted.
	waiters         list.List
	eligibleElement *list.Element
}

// NewSemaphore returns a semaphore with capacity slots, of which one key can
// hold keyLimit.
func NewSemaphore(capacity, keyLimit int) *Semaphore {
	return &Semaphore{keyLimit: keyLimit, freeSlots: capacity, shares: map[string]*share{}}
}

// TryAcquire takes a slot for key if that needs no wait.
func (s *Semaphore) TryAcquire(key string) bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.tryAcquireLocked(key)
}

// tryAcquireLocked overtakes no waiter, because freeSlots > 0 implies that no
// share is eligible.
func (s *Semaphore) tryAcquireLocked(key string) bool {
	if s.freeSlots == 0 {
		return false
	}
	keyShare := s.ensureShare(key)
	if keyShare.heldSlots == s.keyLimit {
		return false
	}
	keyShare.heldSlots++
	s.freeSlots--
	return true
}

// Acquire blocks until key has a slot. If ctx ends first, it returns ctx.Err()
// and holds nothing.
func (s *Semaphore) Acquire(ctx context.Context, key string) error {
	s.mu.Lock()
	if s.tryAcquireLocked(key) {
		s.mu.Unlock()
		return nil
	}
	granted := make(chan struct{})
	keyShare := s.ensureShare(key)
	waiter := keyShare.waiters.PushBack(granted)
	s.updateEligibility(keyShare)
	s.mu.Unlock()

	select {
	case <-granted:
		return nil
	case <-ctx.Done():
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	select {
	case <-granted:
		return nil
	default:
	}
	keyShare.waiters.Remove(waiter)
	s.updateEligibility(keyShare)
	s.deleteIfIdle(key, keyShare)
	return ctx.Err()
}

// Release returns a slot that key holds.
func (s *Semaphore) Release(key string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	keyShare := s.shares[key]
	keyShare.heldSlots--
	s.updateEligibility(keyShare)
	s.deleteIfIdle(key, keyShare)

	next := s.findNextShare()
	if next == nil {
		s.freeSlots++
		return
	}
	next.heldSlots++
	close(next.waiters.Remove(next.waiters.Front()).(chan struct{}))
	s.eligible.MoveToBack(next.eligibleElement)
	s.updateEligibility(next)
}

// CountKeys returns the number of keys that hold or await a slot.
func (s *Semaphore) CountKeys() int {
	s.mu.Lock()
	defer s.mu.Unlock()
	return len(s.shares)
}

// findNextShare visits at most capacity+1 shares, because it stops at the first
// that holds no slot.
func (s *Semaphore) findNextShare() *share {
	var next *share
	for element := s.eligible.Front(); element != nil; element = element.Next() {
		candidate := element.Value.(*share)
		if next == nil || candidate.heldSlots < next.heldSlots {
			next = candidate
		}
		if next.heldSlots == 0 {
			break
		}
	}
	return next
}

func (s *Semaphore) ensureShare(key string) *share {
	keyShare := s.shares[key]
	if keyShare == nil {
		keyShare = new(share)
		s.shares[key] = keyShare
	}
	return keyShare
}

func (s *Semaphore) updateEligibility(keyShare *share) {
	isEligible := keyShare.waiters.Len() > 0 && keyShare.heldSlots < s.keyLimit
	switch {
	case isEligible && keyShare.eligibleElement == nil:
		keyShare.eligibleElement = s.eligible.PushBack(keyShare)
	case !isEligible && keyShare.eligibleElement != nil:
		s.eligible.Remove(keyShare.eligibleElement)
		keyShare.eligibleElement = nil
	}
}

func (s *Semaphore) deleteIfIdle(key string, keyShare *share) {
	if keyShare.heldSlots == 0 && keyShare.waiters.Len() == 0 {
		delete(s.shares, key)
	}
}
