package fsm

import (
	"context"
	"errors"
	"sync"

	"github.com/cockroachdb/pebble/v2"
)

// Text that was erased from the state's records survives in three places: in the
// results that sessions keep for resent batches, in Pebble's older files, and in
// the Raft log. A tick removes the first, and then publishes the purge index, at
// which every node removes the other two.

// purgeDelay is how long, in milliseconds, sessions keep their results after an
// erasure. A batch that is resent later gets an unknown outcome.
const purgeDelay = 30_000

// purgeProgress tracks the removal of erased text from the disks.
type purgeProgress struct {
	// DueAt is when, on the replicated clock, the results of entries up to
	// RequestedIndex are dropped. It is 0 if no purge is pending.
	DueAt          int64  `cbor:"1,keyasint,omitempty"`
	RequestedIndex uint64 `cbor:"2,keyasint,omitempty"`
	// IsRequestedAgain is set if more text was erased after RequestedIndex.
	IsRequestedAgain bool `cbor:"3,keyasint,omitempty"`
	// Index is the entry that finished the last purge.
	Index uint64 `cbor:"4,keyasint,omitempty"`
}

// requestPurge must follow every removal of text that has to leave the disks.
func (s *state) requestPurge() {
	purge := &s.meta.Purge
	switch {
	case !s.meta.erasesEveryCopy():
	case purge.DueAt != 0:
		purge.IsRequestedAgain = true
	default:
		purge.DueAt = s.getClock() + purgeDelay
		purge.RequestedIndex = s.meta.Applied
	}
}

func (s *state) finishPurge() {
	pending := s.meta.Purge
	for k, data := range s.scanPrefix(tableSession.getPrefix()) {
		if session := parse[sessionRecord](data); session.index <= pending.RequestedIndex {
			session.results = nil
			s.sessions.cache.set(k, session)
		}
	}
	s.meta.Purge = purgeProgress{Index: s.meta.Applied}
	if pending.IsRequestedAgain {
		s.requestPurge()
	}
}

// GetPurgeIndex returns the index of an entry after which the state holds none of
// the text that was erased before it, or 0. Whenever it rises, a node must call
// Compact and drop its log through that index.
func (m *Machine) GetPurgeIndex() (index uint64) {
	_ = m.runLocked(func() { index = m.live.meta.Purge.Index }) // a broken machine stops its node
	return index
}

// Compact rewrites the state's files without any overwritten or deleted value. It
// first waits for the views and dry runs that are open, which keep such values alive.
// Apply continues meanwhile. Pebble deletes the old files shortly after it returns.
func (m *Machine) Compact(ctx context.Context) error {
	var source *store
	var olderReaders *sync.WaitGroup
	err := m.runLocked(func() {
		m.commit()
		source = m.store.acquire()
		olderReaders = m.readers
		m.readers = new(sync.WaitGroup)
		m.readers.Go(olderReaders.Wait) // in case this call is cancelled
	})
	if err != nil {
		return err
	}
	readersClosed := make(chan struct{})
	go func() {
		olderReaders.Wait()
		close(readersClosed)
	}()
	select {
	case <-readersClosed:
		err = source.rewriteFiles(ctx)
	case <-ctx.Done():
		err = ctx.Err()
	}
	return errors.Join(err, source.release())
}

// rewriteFiles deletes two keys that no table uses. Their file overlaps every other,
// so the compaction also rewrites files that are in the last level already.
func (s *store) rewriteFiles(ctx context.Context) error {
	lowest, highest := []byte{0}, []byte{0xff}
	err := errors.Join(s.db.Delete(lowest, pebble.NoSync), s.db.Delete(highest, pebble.NoSync), s.db.Flush())
	if err != nil {
		return err
	}
	return s.db.Compact(ctx, lowest, append(highest, 0), false)
}
