// Package fsm is Numero's replicated state machine: definitions, counters, the ledger, and the
// commands that change them. Apply reads no clock, zone table or source of randomness, so one log
// produces one state, byte for byte.
package fsm

import (
	"errors"
	"fmt"
	"log/slog"
	"sync"
	"sync/atomic"

	"github.com/cockroachdb/pebble/v2/vfs"
	lru "github.com/hashicorp/golang-lru/v2"
)

// Version is the highest command and state format that this build supports.
const Version = 2

// Entries share a Pebble batch until it reaches this size or a View is opened.
const (
	commitBytes = 256 << 10
	commitDirty = 4096
)

// ErrClosed is returned by a Machine after Close.
var ErrClosed = errors.New("the state is closed")

// Options configure a Machine. Each field has a default.
type Options struct {
	FS vfs.FS
	// Fatal receives a storage error that cannot be returned to a caller.
	Fatal  func(error)
	Logger *slog.Logger
}

// Machine holds the state. Its methods are safe for concurrent use.
type Machine struct {
	dir     string
	options Options

	applied     atomic.Uint64
	format      atomic.Int64
	zoneOffsets zoneOffsetCache
	tokens      tokenSet
	revisions   *lru.Cache[revisionKey, *Revision]

	replacing sync.Mutex // held throughout Replace, before mu

	mu              sync.Mutex
	store           *store
	live            *state
	readers         *sync.WaitGroup // the views and dry runs opened since the last Compact
	sorter          batchSorter
	recentPositions [recentPositionCount]LogPosition // indexed by Index modulo the length
	committed       uint64                           // the applied index that the store holds
	broken          error                            // once set, live may contain a partial entry and is never committed
}

// Open opens the state in dir, or creates an empty one.
func Open(dir string, o Options) (*Machine, error) {
	if o.FS == nil {
		o.FS = vfs.Default
	}
	if o.Logger == nil {
		o.Logger = slog.New(slog.DiscardHandler)
	}
	if o.Fatal == nil {
		o.Fatal = func(err error) { o.Logger.Error("state storage failed", "error", err) }
	}
	m := &Machine{dir: dir, options: o, revisions: newRevisionCache(), readers: new(sync.WaitGroup)}
	m.tokens.changes = make(chan struct{}, 1)
	if err := m.open(); err != nil {
		return nil, fmt.Errorf("open %s: %w", dir, err)
	}
	return m, nil
}

func (m *Machine) open() (err error) {
	defer recoverStorageError(&err)
	s := must(openNewestStore(m.dir, m.options))
	if err := m.activateStore(s); err != nil {
		return errors.Join(err, s.release())
	}
	return nil
}

func (m *Machine) activateStore(s *store) (err error) {
	defer recoverStorageError(&err)
	live := newState(s.db, loadMeta(s.db), m.revisions, &m.tokens)
	m.tokens.replaceTokens(live.tokens.listTokens())
	live.batch = s.db.NewIndexedBatch()
	live.reader, live.filters = live.batch, new(keyFilters)
	m.store = s
	m.live = live
	m.committed = live.meta.Applied
	clear(m.recentPositions[:])
	m.recordPosition()
	m.format.Store(int64(live.meta.Format))
	m.applied.Store(live.meta.Applied)
	return nil
}

// runLocked runs f on the live state. After an error, every later call fails too.
func (m *Machine) runLocked(f func()) (err error) {
	m.mu.Lock()
	defer m.mu.Unlock()
	if m.broken != nil {
		return m.broken
	}
	m.broken = errors.New("a command panicked") // overwritten unless f panics
	defer func() {
		if err != nil {
			m.broken = err
		}
	}()
	defer recoverStorageError(&err)
	f()
	m.broken = nil
	return nil
}

// commit commits the pending batch, with the applied index, to Pebble. It runs only between entries,
// so the state after a crash is that of a prefix of the log.
func (m *Machine) commit() {
	s := m.live
	check(s.closeIterator())
	if m.committed == s.meta.Applied && s.batch.Empty() {
		return
	}
	s.flushPendingWrites()
	s.save(tableMeta.getPrefix(), &s.meta)
	m.sorter.commit(m.store.db, s.batch)
	s.batch.Reset()
	s.trimCaches()
	m.committed = s.meta.Applied
}

// AppliedEntry is the result of applying one log entry.
type AppliedEntry struct {
	BatchResults []BatchResult
	// Position is the state's position after the entry. It is zero if the entry was skipped.
	Position LogPosition
	// VerifyView is the state after an entry that contained a verify command. The caller must close it.
	VerifyView *View
}

// Apply applies one log entry, or skips it if the state already holds it.
// After an error the node must stop: its peers may have applied the entry.
func (m *Machine) Apply(index uint64, data []byte) (applied AppliedEntry, err error) {
	err = m.runLocked(func() {
		s := m.live
		if index <= s.meta.Applied {
			return
		}
		batchResults, hasVerify := s.applyEntry(index, data)
		applied.BatchResults = batchResults
		applied.Position = m.recordPosition()
		m.format.Store(int64(s.meta.Format))
		if hasVerify {
			applied.VerifyView = m.newView()
		} else if s.batch.Len() >= commitBytes || len(s.counters.cache.dirty) >= commitDirty {
			m.commit()
		}
		m.applied.Store(index)
	})
	if err != nil {
		return AppliedEntry{}, fmt.Errorf("log entry %d: %w", index, err)
	}
	return applied, nil
}

// GetAppliedIndex returns the index of the last applied entry.
func (m *Machine) GetAppliedIndex() uint64 { return m.applied.Load() }

// GetFormat returns the format of the state at this node's applied index.
func (m *Machine) GetFormat() int { return int(m.format.Load()) }

// Sync makes the state durable up to the index that it returns.
func (m *Machine) Sync() (applied uint64, err error) {
	var s *store
	err = m.runLocked(func() {
		m.commit()
		applied, s = m.committed, m.store.acquire()
	})
	if err != nil {
		return 0, err
	}
	return applied, errors.Join(s.db.Flush(), s.release())
}

// Replace replaces the state with the pairs that next yields in ascending key order, up to io.EOF.
// After any other error the old state is unchanged.
func (m *Machine) Replace(next func() (key, value []byte, err error)) (err error) {
	m.replacing.Lock()
	defer m.replacing.Unlock()
	defer recoverStorageError(&err)
	var old *store
	if err := m.runLocked(func() { old = m.store }); err != nil {
		return err
	}
	fresh, err := buildStore(m.dir, old.generation+1, m.options, next)
	if err != nil {
		return err
	}
	return m.runLocked(func() {
		pending := m.live
		m.revisions.Purge()
		check(m.activateStore(fresh))
		old.replaced.Store(true)
		check(errors.Join(pending.discardBatch(), old.release()))
	})
}

// Close syncs and closes the state. Open Views stay usable until they close.
func (m *Machine) Close() error {
	m.replacing.Lock()
	defer m.replacing.Unlock()
	_, err := m.Sync()
	m.mu.Lock()
	defer m.mu.Unlock()
	if errors.Is(m.broken, ErrClosed) {
		return nil
	}
	m.broken = ErrClosed
	return errors.Join(err, m.live.discardBatch(), m.store.release())
}
