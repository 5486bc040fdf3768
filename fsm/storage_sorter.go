package fsm

import (
	"bytes"
	"cmp"
	"encoding/binary"
	"slices"

	"github.com/cockroachdb/pebble/v2"
)

// minSortedWrites is the smallest batch that is worth sorting.
const minSortedWrites = 256

// batchSorter commits a batch in the order of its keys. Pebble starts the memtable
// search for each key from the previous key, so hashed keys in order cost a
// fraction of the cache misses.
type batchSorter struct {
	writes   []batchWrite
	prefixes []keyPrefix
}

type batchWrite struct {
	key, value []byte
	isDelete   bool
}

// keyPrefix holds the first 16 bytes of a key, padded with zeros, and the key's
// index in a list. Sorting prefixes rarely has to read the keys.
type keyPrefix struct {
	high, low uint64
	index     int
}

func newKeyPrefix(k []byte, index int) keyPrefix {
	var padded [16]byte
	copy(padded[:], k)
	return keyPrefix{high: binary.BigEndian.Uint64(padded[:8]), low: binary.BigEndian.Uint64(padded[8:]), index: index}
}

func (p keyPrefix) compare(other keyPrefix) int {
	if p.high != other.high {
		return cmp.Compare(p.high, other.high)
	}
	return cmp.Compare(p.low, other.low)
}

func (s *batchSorter) commit(db *pebble.DB, batch *pebble.Batch) {
	if batch.Count() < minSortedWrites || !s.readBatch(batch) {
		check(batch.Commit(pebble.NoSync))
		return
	}
	slices.SortFunc(s.prefixes, func(a, b keyPrefix) int { return cmp.Or(s.compareKeys(a, b), b.index-a.index) })
	sorted := db.NewBatchWithSize(batch.Len())
	defer func() { _ = sorted.Close() }()
	// Of the writes to one key, the last now comes first.
	for _, prefix := range slices.CompactFunc(s.prefixes, func(a, b keyPrefix) bool { return s.compareKeys(a, b) == 0 }) {
		write := &s.writes[prefix.index]
		if write.isDelete {
			check(sorted.Delete(write.key, nil))
		} else {
			check(sorted.Set(write.key, write.value, nil))
		}
	}
	check(sorted.Commit(pebble.NoSync))
}

func (s *batchSorter) compareKeys(a, b keyPrefix) int {
	if order := a.compare(b); order != 0 {
		return order
	}
	return bytes.Compare(s.writes[a.index].key, s.writes[b.index].key)
}

// readBatch reports false if the batch deletes a range, since its order then matters.
func (s *batchSorter) readBatch(batch *pebble.Batch) bool {
	clear(s.writes)
	s.writes, s.prefixes = s.writes[:0], s.prefixes[:0]
	for reader := batch.Reader(); ; {
		kind, k, value, ok, err := reader.Next()
		check(err)
		if !ok || kind == pebble.InternalKeyKindRangeDelete {
			return !ok
		}
		s.prefixes = append(s.prefixes, newKeyPrefix(k, len(s.writes)))
		s.writes = append(s.writes, batchWrite{key: k, value: value, isDelete: kind == pebble.InternalKeyKindDelete})
	}
}
