package fairshare

import "sync"

// Quota counts units of a resource against a total limit and a limit for each
// key. It never blocks.
type Quota struct {
	capacity, keyLimit int64

	mu        sync.Mutex
	used      int64
	usedByKey map[string]int64
}

// NewQuota returns a quota of capacity units, of which one key can use keyLimit.
func NewQuota(capacity, keyLimit int64) *Quota {
	return &Quota{capacity: capacity, keyLimit: keyLimit, usedByKey: map[string]int64{}}
}

// TryAdd adds units to the usage of key, unless that would exceed a limit.
func (q *Quota) TryAdd(key string, units int64) bool {
	q.mu.Lock()
	defer q.mu.Unlock()
	if units > q.getAvailableLocked(key) {
		return false
	}
	q.addLocked(key, units)
	return true
}

// Add changes the usage of key by units, which may be negative, regardless of
// the limits.
func (q *Quota) Add(key string, units int64) {
	if units == 0 {
		return
	}
	q.mu.Lock()
	defer q.mu.Unlock()
	q.addLocked(key, units)
}

// GetAvailable returns the largest number of units that TryAdd accepts for key.
func (q *Quota) GetAvailable(key string) int64 {
	q.mu.Lock()
	defer q.mu.Unlock()
	return q.getAvailableLocked(key)
}

// GetUsed returns the usage of all keys together.
func (q *Quota) GetUsed() int64 {
	q.mu.Lock()
	defer q.mu.Unlock()
	return q.used
}

func (q *Quota) getAvailableLocked(key string) int64 {
	return min(q.capacity-q.used, q.keyLimit-q.usedByKey[key])
}

func (q *Quota) addLocked(key string, units int64) {
	q.used += units
	q.usedByKey[key] += units
	if q.usedByKey[key] == 0 {
		delete(q.usedByKey, key)
	}
}
