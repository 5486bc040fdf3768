package fsm

import (
	"errors"
	"iter"

	"github.com/cockroachdb/pebble/v2"
)

// transaction reads records from a Pebble batch or snapshot, and writes them to
// the batch. Its methods panic with a storageError if Pebble fails.
type transaction struct {
	reader pebble.Reader
	batch  *pebble.Batch // nil in a View
	// pinned is set in a DryRun. A batch alone reads through to the newest
	// committed state, but clones of one iterator keep the state that it saw.
	pinned *pebble.Iterator
	// iterator serves point lookups, from the first until the batch is committed.
	iterator   *pebble.Iterator
	filters    *keyFilters // only in the live state
	seekBuffer []byte
	scratch    []byte
}

func (t *transaction) openIterator(options *pebble.IterOptions) *pebble.Iterator {
	if t.pinned != nil {
		return must(t.pinned.Clone(pebble.CloneOptions{IterOptions: options, RefreshBatchView: true}))
	}
	return must(t.reader.NewIter(options))
}

func (t *transaction) load[T any](k key) (v T, found bool) {
	if t.batch != nil {
		if t.filters.selectFilter(k).isAbsent(t, k) || !t.seekKey(k) {
			return v, false
		}
		return parse[T](must(t.iterator.ValueAndErr())), true
	}
	data, closer, err := t.reader.Get([]byte(k))
	if errors.Is(err, pebble.ErrNotFound) {
		return v, false
	}
	check(err)
	defer func() { _ = closer.Close() }()
	return parse[T](data), true
}

// seekKey positions the lookup iterator at k. Most of Apply's lookups miss, and Pebble's Get would
// build an iterator for each and ignore the last level's Bloom filters.
func (t *transaction) seekKey(k key) bool {
	options := pebble.IterOptions{UseL6Filters: true}
	if t.iterator == nil {
		t.iterator = t.openIterator(new(options))
	} else {
		t.iterator.SetOptions(&options) // makes the batch's latest writes visible
	}
	t.seekBuffer = append(t.seekBuffer[:0], k...)
	found := t.iterator.SeekPrefixGE(t.seekBuffer)
	check(t.iterator.Error())
	return found
}

func (t *transaction) closeIterator() error {
	iterator := t.iterator
	t.iterator = nil
	if iterator == nil {
		return nil
	}
	return iterator.Close()
}

func (t *transaction) save[T any](k key, v *T) {
	t.scratch = encode(t.scratch[:0], v)
	t.put(k, t.scratch)
}

func (t *transaction) put(k key, value []byte) {
	t.filters.selectFilter(k).addKey(k)
	op := t.batch.SetDeferred(len(k), len(value))
	copy(op.Key, k)
	copy(op.Value, value)
	check(op.Finish())
}

func (t *transaction) remove(k key) { check(t.batch.Delete([]byte(k), nil)) }

func (t *transaction) removePrefix(prefix key) {
	check(t.batch.DeleteRange([]byte(prefix), []byte(prefix.getUpperBound()), nil))
}

// scanRange yields the records in [from, to), as of the start of the scan. A value is valid until the
// next iteration.
func (t *transaction) scanRange(from, to key, backward bool) iter.Seq2[key, []byte] {
	return func(yield func(key, []byte) bool) {
		if from >= to {
			return
		}
		it := t.openIterator(&pebble.IterOptions{LowerBound: []byte(from), UpperBound: []byte(to)})
		defer func() { check(it.Close()) }()
		start, step := it.First, it.Next
		if backward {
			start, step = it.Last, it.Prev
		}
		for ok := start(); ok && yield(key(it.Key()), must(it.ValueAndErr())); {
			ok = step()
		}
	}
}

// scanPrefix yields the records under a prefix.
func (t *transaction) scanPrefix(prefix key) iter.Seq2[key, []byte] {
	return t.scanPrefixAfter(prefix, "")
}

// scanPrefixAfter is like scanPrefix, but starts after the key prefix+rest if rest is not empty.
func (t *transaction) scanPrefixAfter(prefix, rest key) iter.Seq2[key, []byte] {
	if rest == "" {
		return t.scanRange(prefix, prefix.getUpperBound(), false)
	}
	return t.scanRange((prefix + rest).getSuccessor(), prefix.getUpperBound(), false)
}

func (t *transaction) hasPrefix(prefix key) bool {
	for range t.scanPrefix(prefix) {
		return true
	}
	return false
}

// discardBatch drops what was not committed.
func (t *transaction) discardBatch() error { return errors.Join(t.closeIterator(), t.batch.Close()) }
