package fsm

import "example.com/numero/internal/bloom"

// keyFilter is a Bloom filter over the keys of one table. Each new idempotency
// key, reference or scope is a lookup that misses, which costs microseconds in
// Pebble. A filter is never stored, and its contents never affect a result.
//
// New keys are added as they are written. Existing keys are added by a scan that
// each lookup advances a little, so neither opening nor resizing pauses Apply.
type keyFilter struct {
	keys       bloom.Filter
	scannedTo  key // every key of the table below this one is in the filter
	scanCredit int // the number of keys that the scan may read
}

const (
	minFilterCapacity = 1 << 14
	maxFilterCapacity = 1 << 23 // 16 MiB; beyond it a rising share of lookups reaches Pebble
	// saturatedKeyCount is where a filter rules out too little to be worth scanning for.
	saturatedKeyCount = 8 * maxFilterCapacity
	scanKeysPerLookup = 32
	scanChunkKeys     = 1024
)

// keyFilters has a filter for each table in which misses are common. A filter
// is allocated at its first lookup.
type keyFilters struct{ idempotency, references, scopes, lookalikes, counters, claims, sequences keyFilter }

func (filters *keyFilters) selectFilter(k key) *keyFilter {
	if filters == nil {
		return nil
	}
	switch table(k[0]) {
	case tableIdempotency:
		return &filters.idempotency
	case tableReference:
		return &filters.references
	case tableScope:
		return &filters.scopes
	case tableLookalike:
		return &filters.lookalikes
	case tableCounter:
		return &filters.counters
	case tableClaim:
		return &filters.claims
	case tableSequence:
		return &filters.sequences
	default:
		return nil
	}
}

func (f *keyFilter) addKey(k key) {
	if f != nil && f.keys.Capacity() > 0 {
		f.keys.Add(string(k))
	}
}

// isAbsent returns true only if the state has no such key.
func (f *keyFilter) isAbsent(t *transaction, k key) bool {
	if f == nil {
		return false
	}
	prefix := k[:1]
	if capacity := f.keys.Capacity(); f.keys.Len() >= capacity && capacity < maxFilterCapacity {
		capacity = min(max(8*capacity, minFilterCapacity), maxFilterCapacity)
		*f = keyFilter{keys: bloom.New(capacity), scannedTo: table(k[0]).getPrefix(), scanCredit: scanChunkKeys}
	}
	if f.scannedTo[:1] == prefix && f.keys.Len() < saturatedKeyCount {
		f.scanCredit += scanKeysPerLookup
		if f.scanCredit >= scanChunkKeys {
			f.scanKeys(t, prefix.getUpperBound())
		}
	}
	return !f.keys.MayContain(string(k)) && k < f.scannedTo
}

func (f *keyFilter) scanKeys(t *transaction, end key) {
	for k := range t.scanRange(f.scannedTo, end, false) {
		if f.scanCredit == 0 {
			f.scannedTo = k
			return
		}
		f.scanCredit--
		f.addKey(k)
	}
	f.scannedTo = end
}
