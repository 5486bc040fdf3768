// Package raftlog is the storage that hashicorp/raft sees: the log, the term
// and vote, and the record of the last snapshot. Over a plain Store it adds what
// the library leaves out: checksums, atomic votes, no gaps, and a stop
// after a failure.
package raftlog

import (
	"encoding/binary"
	"errors"
	"fmt"
	"hash/crc32"
	"sync"
	"sync/atomic"
	"time"

	"github.com/hashicorp/raft"
)

const (
	// deleteChunkEntries entries are compacted in one transaction, which appends wait for.
	deleteChunkEntries = 512
	// CachedEntries of the newest are kept in memory, unless they are over cachedEntryBytes.
	CachedEntries    = 64
	cachedEntryBytes = 256 << 10
)

var castagnoli = crc32.MakeTable(crc32.Castagnoli)

// Options configure a Log.
type Options struct {
	// OnFailure receives each error of the store once Open has returned. Raft
	// would retry, continue or panic, so OnFailure may choose never to return.
	OnFailure func(error)
	// BeforeAppend is called with entries just before they are written.
	BeforeAppend func([]*raft.Log)
	// AfterAppend is called with the duration of each append.
	AfterAppend func(time.Duration)
	// MarkPath is where to keep the mark that shows a store to have lost writes.
	MarkPath string
}

// Log is a raft.LogStore and a raft.StableStore.
type Log struct {
	store      Store
	options    Options
	firstIndex atomic.Uint64 // zero when the log is empty, like lastIndex
	lastIndex  atomic.Uint64
	cache      [CachedEntries]atomic.Pointer[raft.Log]

	// readMutex keeps the store open during an RPC, which may outlast Raft.
	readMutex sync.RWMutex
	isClosed  bool

	writeMutex sync.Mutex
	mark       highWaterMark
	writeBegan atomic.Pointer[time.Time]

	recordMutex     sync.Mutex
	hardState       hardState
	pendingVoteTerm uint64
	snapshot        Snapshot
}

// Open reads and verifies all that the store holds. The Log then owns the store.
func Open(store Store, o Options) (*Log, error) {
	l := &Log{store: store}
	if err := l.loadStore(o.MarkPath); err != nil {
		_ = l.Close() // the damage is what to report
		return nil, err
	}
	l.options = o
	return l, nil
}

func (l *Log) loadStore(markPath string) (err error) {
	defer recoverDamage(&err)
	if err := errors.Join(readRecord(l.store, hardStateKey, &l.hardState), readRecord(l.store, snapshotKey, &l.snapshot)); err != nil {
		return err
	}
	first, err := l.store.FirstIndex()
	if err != nil {
		return err
	}
	last, err := l.store.LastIndex()
	if err != nil {
		return err
	}
	if first > last || first > l.snapshot.Index+1 {
		return fmt.Errorf("entries %d to %d do not follow the snapshot at %d", first, last, l.snapshot.Index)
	}
	l.firstIndex.Store(first)
	l.lastIndex.Store(last)
	var entry raft.Log
	for index := max(first, 1); index <= last; index++ {
		if err := l.readEntry(index, &entry); err != nil {
			return err
		}
	}
	if max(entry.Term, l.snapshot.Term) > l.hardState.Term {
		return errors.New("the record of the term is missing")
	}
	if err := l.mark.open(markPath, l.getProgress()); err != nil {
		return err
	}
	return l.dropSupersededEntries()
}

func (l *Log) getProgress() progress {
	l.recordMutex.Lock()
	defer l.recordMutex.Unlock()
	return progress{l.hardState.Term, l.hardState.VoteTerm, l.snapshot.Index, max(l.lastIndex.Load(), l.snapshot.Index)}
}

// dropSupersededEntries removes entries that do not lead up to the snapshot. Raft
// keeps them when it installs one, but they may never have been committed, and
// a leader would send them out.
func (l *Log) dropSupersededEntries() error {
	snapshot := l.GetSnapshot()
	var entry raft.Log
	err := l.readEntry(snapshot.Index, &entry)
	if errors.Is(err, raft.ErrLogNotFound) || err == nil && entry.Term != snapshot.Term {
		return l.removeEntries(0, snapshot.Index)
	}
	return err
}

// Close closes the store.
func (l *Log) Close() error {
	l.readMutex.Lock()
	defer l.readMutex.Unlock()
	l.isClosed = true
	return errors.Join(l.store.Close(), l.mark.close())
}

// IsEmpty reports whether there is neither an entry nor a snapshot.
func (l *Log) IsEmpty() bool { return l.lastIndex.Load() == 0 && l.GetSnapshot().Index == 0 }

// GetWriteStartTime returns when the write in progress began, or nil. Each write has its own pointer.
func (l *Log) GetWriteStartTime() *time.Time { return l.writeBegan.Load() }

func (l *Log) runWrite(change func() error) error { return l.reportFailure(l.writeAndMark(change)) }

func (l *Log) writeAndMark(change func() error) (err error) {
	l.writeMutex.Lock()
	defer l.writeMutex.Unlock()
	began := time.Now()
	l.writeBegan.Store(&began)
	defer l.writeBegan.Store(nil)
	defer recoverDamage(&err)
	if err := change(); err != nil {
		return err
	}
	return l.mark.saveProgress(l.getProgress())
}

func (l *Log) reportFailure(err error) error {
	if err != nil && l.options.OnFailure != nil {
		l.options.OnFailure(err)
	}
	return err
}

// FirstIndex returns the index of the oldest entry, or zero.
func (l *Log) FirstIndex() (uint64, error) { return l.firstIndex.Load(), nil }

// GetLastEntry returns the term and index of the newest entry, or else of the snapshot.
func (l *Log) GetLastEntry() (term, index uint64) {
	snapshot := l.GetSnapshot()
	var entry raft.Log
	if last := l.lastIndex.Load(); last > snapshot.Index && l.GetLog(last, &entry) == nil {
		return entry.Term, entry.Index
	}
	return snapshot.Term, snapshot.Index
}

// LastIndex returns the index of the newest entry, or zero.
func (l *Log) LastIndex() (uint64, error) { return l.lastIndex.Load(), nil }

// checksumBuffer has space for an entry's index, term and type.
type checksumBuffer [8 + 8 + 1]byte

// computeChecksum returns the entry's CRC-32C as a slice of buffer.
func computeChecksum(entry *raft.Log, buffer *checksumBuffer) []byte {
	header := append(binary.BigEndian.AppendUint64(binary.BigEndian.AppendUint64(buffer[:0], entry.Index), entry.Term), byte(entry.Type))
	return binary.BigEndian.AppendUint32(buffer[:0], crc32.Update(crc32.Checksum(header, castagnoli), castagnoli, entry.Data))
}

// checksummedEntry holds an entry and its Extensions in one allocation.
type checksummedEntry struct {
	entry    raft.Log
	checksum checksumBuffer
}

func copyWithChecksum(entry *raft.Log) *raft.Log {
	copied := &checksummedEntry{entry: raft.Log{Index: entry.Index, Term: entry.Term, Type: entry.Type, Data: entry.Data}}
	copied.entry.Extensions = computeChecksum(entry, &copied.checksum)
	return &copied.entry
}

// GetLog reads and verifies an entry. Its Data must not be changed.
func (l *Log) GetLog(index uint64, entry *raft.Log) error {
	err := l.readEntry(index, entry)
	if errors.Is(err, raft.ErrLogNotFound) {
		return raft.ErrLogNotFound // Raft compares with ==
	}
	return l.reportFailure(err)
}

func (l *Log) hasEntry(index uint64) bool {
	return index != 0 && index >= l.firstIndex.Load() && index <= l.lastIndex.Load()
}

func (l *Log) readEntry(index uint64, entry *raft.Log) (err error) {
	l.readMutex.RLock()
	defer l.readMutex.RUnlock()
	if l.isClosed || !l.hasEntry(index) {
		return raft.ErrLogNotFound
	}
	defer recoverDamage(&err)
	if cached := l.cache[index%CachedEntries].Load(); cached != nil && cached.Index == index {
		*entry = *cached
	} else {
		*entry = raft.Log{}
		err = l.store.GetLog(index, entry)
		if err == nil && (entry.Index != index || string(entry.Extensions) != string(computeChecksum(entry, new(checksumBuffer)))) {
			err = errors.New("it has a wrong checksum")
		}
	}
	entry.Extensions = nil
	if err != nil {
		return fmt.Errorf("entry %d: %w", index, err)
	}
	return nil
}

// StoreLog appends an entry.
func (l *Log) StoreLog(entry *raft.Log) error { return l.StoreLogs([]*raft.Log{entry}) }

// StoreLogs appends entries, each with a checksum in its Extensions.
func (l *Log) StoreLogs(entries []*raft.Log) error {
	if l.options.BeforeAppend != nil {
		l.options.BeforeAppend(entries)
	}
	began := time.Now()
	checksummed := make([]*raft.Log, len(entries))
	for i, entry := range entries {
		checksummed[i] = copyWithChecksum(entry)
	}
	err := l.runWrite(func() error {
		if entries[0].Index == l.GetSnapshot().Index+1 { // a late append may have put entries under it
			if err := l.dropSupersededEntries(); err != nil {
				return err
			}
		}
		if last := l.lastIndex.Load(); last != 0 && entries[0].Index != last+1 {
			return fmt.Errorf("entry %d does not follow entry %d", entries[0].Index, last)
		}
		if err := l.store.StoreLogs(checksummed); err != nil {
			return err
		}
		for _, entry := range checksummed {
			slot := &l.cache[entry.Index%CachedEntries]
			if len(entry.Data) > cachedEntryBytes {
				entry = nil
			}
			slot.Store(entry)
		}
		l.firstIndex.CompareAndSwap(0, entries[0].Index)
		l.lastIndex.Store(entries[len(entries)-1].Index)
		return nil
	})
	if l.options.AfterAppend != nil {
		l.options.AfterAppend(time.Since(began))
	}
	return err
}

// DeleteRange removes the start or the end of the log. A prefix is deleted in
// chunks, between which appends continue; a suffix in one write, to leave no gap.
func (l *Log) DeleteRange(from, to uint64) error {
	if to >= l.lastIndex.Load() {
		return l.runWrite(func() error { return l.removeEntries(from, to) })
	}
	for from = max(from, l.firstIndex.Load()); from <= to; from += deleteChunkEntries {
		if err := l.runWrite(func() error { return l.removeEntries(from, min(from+deleteChunkEntries-1, to)) }); err != nil {
			return err
		}
	}
	return nil
}

func (l *Log) removeEntries(from, to uint64) error {
	first, last := l.firstIndex.Load(), l.lastIndex.Load()
	if last == 0 || to < first || from > last {
		return nil
	}
	if left := l.getProgress(); to >= last && last > left.snapshotIndex {
		left.lastIndex = max(from, left.snapshotIndex+1) - 1
		if err := l.mark.lowerProgress(left); err != nil {
			return err
		}
	}
	if err := l.store.DeleteRange(from, to); err != nil {
		return err
	}
	switch {
	case from <= first && to >= last:
		first, last = 0, 0
	case from <= first:
		first = to + 1
	default:
		last = from - 1
	}
	l.firstIndex.Store(first)
	l.lastIndex.Store(last)
	return nil
}

// PurgeEntriesBefore deletes the entries below index, which the snapshot must cover, and
// removes all deleted entries from the store's files. Appends and reads pause briefly.
func (l *Log) PurgeEntriesBefore(index uint64) error {
	if snapshotIndex := l.GetSnapshot().Index; index == 0 || index > snapshotIndex {
		return fmt.Errorf("cannot purge the log before index %d: the snapshot is at %d", index, snapshotIndex)
	}
	if err := l.DeleteRange(0, index-1); err != nil {
		return err
	}
	return l.store.Scrub(func(step func() error) error {
		return l.runWrite(func() error {
			l.readMutex.Lock()
			defer l.readMutex.Unlock()
			return step()
		})
	})
}
