package fairshare

import (
	"context"
	"sync"

	"golang.org/x/sync/semaphore"
)

// WeightedSemaphores is an independent weighted semaphore for each key. A weight
// above the capacity counts as the capacity, so it excludes all others of its key.
type WeightedSemaphores struct {
	capacity int64

	mu sync.Mutex
	// byKey has an entry only for a key that holds or awaits some weight.
	byKey map[string]*countedSemaphore
}

type countedSemaphore struct {
	*semaphore.Weighted
	userCount int
}

// NewWeightedSemaphores returns semaphores that each have capacity.
func NewWeightedSemaphores(capacity int64) *WeightedSemaphores {
	return &WeightedSemaphores{capacity: capacity, byKey: map[string]*countedSemaphore{}}
}

// Acquire blocks until key has weight, first in, first out. If ctx ends first,
// it returns ctx.Err() and holds nothing.
func (s *WeightedSemaphores) Acquire(ctx context.Context, key string, weight int64) error {
	err := s.addUsers(key, 1).Acquire(ctx, min(weight, s.capacity))
	if err != nil {
		s.addUsers(key, -1)
	}
	return err
}

// Release returns the weight of one successful Acquire.
func (s *WeightedSemaphores) Release(key string, weight int64) {
	// The entry must outlive the weight, or a new one would allow a second capacity.
	s.addUsers(key, 0).Release(min(weight, s.capacity))
	s.addUsers(key, -1)
}

func (s *WeightedSemaphores) addUsers(key string, change int) *countedSemaphore {
	s.mu.Lock()
	defer s.mu.Unlock()
	counted := s.byKey[key]
	if counted == nil {
		counted = &countedSemaphore{Weighted: semaphore.NewWeighted(s.capacity)}
		s.byKey[key] = counted
	}
	counted.userCount += change
	if counted.userCount == 0 {
		delete(s.byKey, key)
	}
	return counted
}
