// Package bloom is an in-memory blocked Bloom filter. All bits of a key are in
// one 64-bit word, so an operation costs one cache miss. Hashes are seeded for
// each process, so a filter must not be stored.
package bloom

import "hash/maphash"

// keysPerWord is the load up to which about 1% of absent keys are reported present.
const keysPerWord = 4

var seed = maphash.MakeSeed()

// Filter is a set of strings with false positives. The zero Filter has capacity
// 0, and only Len and Capacity may be called on it.
type Filter struct {
	words    []uint64
	keyCount int
}

// New returns an empty filter. The capacity must be a power of two, at least 4.
func New(capacity int) Filter { return Filter{words: make([]uint64, capacity/keysPerWord)} }

// Capacity returns the number of keys that the filter was sized for. It accepts
// more, at a rising rate of false positives.
func (f *Filter) Capacity() int { return len(f.words) * keysPerWord }

// Len returns the approximate number of distinct keys added.
func (f *Filter) Len() int { return f.keyCount }

func (f *Filter) locateBits(key string) (word *uint64, mask uint64) {
	hash := maphash.String(seed, key)
	word = &f.words[(hash>>32)&uint64(len(f.words)-1)]
	return word, 1<<(hash&63) | 1<<(hash>>6&63) | 1<<(hash>>12&63) | 1<<(hash>>18&63)
}

// Add inserts a key.
func (f *Filter) Add(key string) {
	word, mask := f.locateBits(key)
	if *word&mask != mask {
		*word |= mask
		f.keyCount++
	}
}

// MayContain returns false only if the key was never added.
func (f *Filter) MayContain(key string) bool {
	word, mask := f.locateBits(key)
	return *word&mask == mask
}
