package archiver

import (
	"bytes"
	"cmp"
	"slices"
	"sync"
	"time"

	"example.com/numero/fsm"
)

const (
	// maxBufferBytes bounds the entries that wait for an unavailable archive. Beyond
	// it the oldest are dropped, and the archive goes on with a full backup.
	maxBufferBytes = 64 << 20
	// entryOverheadBytes is about the size of a bufferedEntry.
	entryOverheadBytes = 96
	// archivedRetention keeps archived entries for a moment, so that this node can
	// continue a chain of another node's that ends slightly before its own.
	archivedRetention = time.Second
)

type bufferedEntry struct {
	position  fsm.LogPosition
	data      []byte
	appliedAt time.Time
}

func (e *bufferedEntry) getSize() int { return len(e.data) + entryOverheadBytes }

// entryBuffer holds the most recently applied entries, with no gap. Keeping them
// in memory makes the archive independent of log compaction.
type entryBuffer struct {
	mu sync.Mutex
	// start is the position before entries[0].
	start     fsm.LogPosition
	entries   []bufferedEntry
	byteCount int
	// unarchivedSince is when the oldest entry that the archive lacks was applied, or zero.
	unarchivedSince time.Time
}

func newEntryBuffer(start fsm.LogPosition) *entryBuffer { return &entryBuffer{start: start} }

func (b *entryBuffer) append(position fsm.LogPosition, data []byte) {
	b.mu.Lock()
	defer b.mu.Unlock()
	if position.Index <= b.getLastLocked().Index { // Raft replays entries that the state holds
		return
	}
	if position.Hash == (fsm.Digest{}) { // format 1 has only full backups
		b.start = position
		return
	}
	entry := bufferedEntry{position: position, data: bytes.Clone(data), appliedAt: time.Now()}
	b.entries = append(b.entries, entry)
	b.byteCount += entry.getSize()
	if b.unarchivedSince.IsZero() {
		b.unarchivedSince = entry.appliedAt
	}
	for b.byteCount > maxBufferBytes {
		b.dropOldest()
	}
}

func (b *entryBuffer) dropOldest() {
	b.start = b.entries[0].position
	b.byteCount -= b.entries[0].getSize()
	b.entries[0] = bufferedEntry{}
	b.entries = b.entries[1:]
}

func (b *entryBuffer) reset(start fsm.LogPosition) {
	b.mu.Lock()
	defer b.mu.Unlock()
	b.start, b.entries, b.byteCount = start, nil, 0
}

// getLast returns the position of the last applied entry.
func (b *entryBuffer) getLast() fsm.LogPosition {
	b.mu.Lock()
	defer b.mu.Unlock()
	return b.getLastLocked()
}

func (b *entryBuffer) getLastLocked() fsm.LogPosition {
	if len(b.entries) == 0 {
		return b.start
	}
	return b.entries[len(b.entries)-1].position
}

// findFirstAfter returns the offset of the first entry whose index is greater than index.
func (b *entryBuffer) findFirstAfter(index uint64) int {
	offset, _ := slices.BinarySearchFunc(b.entries, index+1, func(entry bufferedEntry, target uint64) int {
		return cmp.Compare(entry.position.Index, target)
	})
	return offset
}

// canContinue reports whether the buffer has every applied entry after index.
func (b *entryBuffer) canContinue(index uint64) bool {
	b.mu.Lock()
	defer b.mu.Unlock()
	return index >= b.start.Index
}

// getEntriesAfter returns about maxBytes of the entries after index, or none if the
// first of them is younger than minAge. ok is false if some were dropped.
func (b *entryBuffer) getEntriesAfter(index uint64, minAge time.Duration, maxBytes int) (entries []bufferedEntry, ok bool) {
	b.mu.Lock()
	defer b.mu.Unlock()
	if index < b.start.Index {
		return nil, false
	}
	pending := b.entries[b.findFirstAfter(index):]
	if len(pending) == 0 || time.Since(pending[0].appliedAt) < minAge {
		return nil, true
	}
	count := 0
	for byteCount := 0; count < len(pending) && byteCount < maxBytes; count++ {
		byteCount += pending[count].getSize()
	}
	return slices.Clone(pending[:count]), true
}

// markArchived records that a restore would include the entries through index.
func (b *entryBuffer) markArchived(index uint64) {
	b.mu.Lock()
	defer b.mu.Unlock()
	if index < b.start.Index {
		return
	}
	b.unarchivedSince = time.Time{}
	if offset := b.findFirstAfter(index); offset < len(b.entries) {
		b.unarchivedSince = b.entries[offset].appliedAt
	}
}

// release frees the entries that the chain of segments has passed.
func (b *entryBuffer) release(index uint64) {
	b.mu.Lock()
	defer b.mu.Unlock()
	now := time.Now()
	for len(b.entries) > 0 && b.entries[0].position.Index <= index && now.Sub(b.entries[0].appliedAt) > archivedRetention {
		b.dropOldest()
	}
}

func (b *entryBuffer) getLag() time.Duration {
	b.mu.Lock()
	defer b.mu.Unlock()
	if b.unarchivedSince.IsZero() {
		return 0
	}
	return time.Since(b.unarchivedSince)
}
