package fsm

import (
	"errors"
	"fmt"
	"io"
	"log/slog"
	"strconv"
	"strings"
	"sync/atomic"

	"github.com/cockroachdb/pebble/v2"
	"github.com/cockroachdb/pebble/v2/bloom"
	"github.com/cockroachdb/pebble/v2/vfs"
)

const (
	memTableBytes = 16 << 20
	// Pebble subtracts the size of two memtables from the block cache.
	blockCacheBytes = 48<<20 + 2*memTableBytes
	loadBatchBytes  = 1 << 20
	storePrefix     = "gen-"
)

// store is one generation of the state on disk. Replace starts a new one; the
// old one is deleted once its last View has closed.
type store struct {
	db         *pebble.DB
	fs         vfs.FS
	dir        string
	generation int
	users      atomic.Int32
	replaced   atomic.Bool
}

func (o Options) buildPebbleOptions() *pebble.Options {
	options := &pebble.Options{
		FS:                 o.FS,
		DisableWAL:         true, // the Raft log is the write-ahead log
		CacheSize:          blockCacheBytes,
		MemTableSize:       memTableBytes,
		FormatMajorVersion: pebble.FormatColumnarBlocks,
		MaxOpenFiles:       500,
		Logger:             pebbleLogger{o.Logger, o.Fatal},
		EventListener: &pebble.EventListener{
			BackgroundError: o.Fatal,
			DataCorruption:  func(info pebble.DataCorruptionInfo) { o.Fatal(info.Details) },
		},
		L0CompactionThreshold: 12,   // six sublevels: hashed keys overlap all of the next level, so rewrite it seldom
		L0StopWritesThreshold: 1000, // stalling Apply would only move the queue into Raft
	}
	// Lookups of a new idempotency key, reference or scope always miss.
	options.Levels[0].FilterPolicy = bloom.FilterPolicy(10)
	return options
}

// openNewestStore opens the last complete generation, and deletes the directories left by a crash
// during Replace.
func openNewestStore(root string, o Options) (*store, error) {
	if err := o.FS.MkdirAll(root, 0o700); err != nil {
		return nil, err
	}
	if err := syncDir(o.FS, o.FS.PathDir(root)); err != nil {
		return nil, err
	}
	names, err := o.FS.List(root)
	if err != nil {
		return nil, err
	}
	newest := 0
	for _, name := range names {
		if n, err := strconv.Atoi(strings.TrimPrefix(name, storePrefix)); err == nil {
			newest = max(newest, n)
		}
	}
	for _, name := range names {
		if strings.HasPrefix(name, storePrefix) && name != getStoreName(newest) {
			if err := o.FS.RemoveAll(o.FS.PathJoin(root, name)); err != nil {
				return nil, err
			}
		}
	}
	return openStore(root, newest, o)
}

func getStoreName(generation int) string { return storePrefix + strconv.Itoa(generation) }

func openStore(root string, generation int, o Options) (*store, error) {
	s := &store{fs: o.FS, dir: o.FS.PathJoin(root, getStoreName(generation)), generation: generation}
	s.users.Store(1)
	var err error
	s.db, err = pebble.Open(s.dir, o.buildPebbleOptions())
	return s, err
}

// buildStore writes a generation under a temporary name and renames it when it is complete, so a crash
// leaves either the old state or the new one.
func buildStore(root string, generation int, o Options, next func() (key, value []byte, err error)) (*store, error) {
	dir := o.FS.PathJoin(root, getStoreName(generation))
	partial := dir + ".partial"
	db, err := pebble.Open(partial, o.buildPebbleOptions())
	if err != nil {
		return nil, err
	}
	if err := errors.Join(loadPairs(db, next), db.Close()); err != nil {
		return nil, errors.Join(err, o.FS.RemoveAll(partial))
	}
	if err := o.FS.Rename(partial, dir); err != nil {
		return nil, err
	}
	if err := syncDir(o.FS, root); err != nil {
		return nil, err
	}
	return openStore(root, generation, o)
}

func syncDir(fs vfs.FS, path string) error {
	dir, err := fs.OpenDir(path)
	if err != nil {
		return err
	}
	return errors.Join(dir.Sync(), dir.Close())
}

func loadPairs(db *pebble.DB, next func() (key, value []byte, err error)) (err error) {
	defer recoverStorageError(&err)
	batch := db.NewBatch()
	defer func() { _ = batch.Close() }()
	for {
		k, value, err := next()
		if err == io.EOF { //nolint:errorlint // only a bare EOF is a clean end
			break
		} else if err != nil {
			return err
		}
		check(batch.Set(k, value, nil))
		if batch.Len() >= loadBatchBytes {
			check(batch.Commit(pebble.NoSync))
			batch.Reset()
		}
	}
	check(batch.Commit(pebble.NoSync))
	loadMeta(db) // rejects a format that this build does not support
	return db.Flush()
}

func (s *store) acquire() *store {
	s.users.Add(1)
	return s
}

func (s *store) release() error {
	if s.users.Add(-1) > 0 {
		return nil
	}
	if err := s.db.Close(); err != nil || !s.replaced.Load() {
		return err
	}
	return s.fs.RemoveAll(s.dir)
}

type pebbleLogger struct {
	log   *slog.Logger
	fatal func(error)
}

func (l pebbleLogger) Infof(format string, args ...any) { l.log.Debug(fmt.Sprintf(format, args...)) }

func (l pebbleLogger) Errorf(format string, args ...any) { l.log.Error(fmt.Sprintf(format, args...)) }

// Fatalf must not return: Pebble would continue with a violated invariant.
func (l pebbleLogger) Fatalf(format string, args ...any) {
	err := fmt.Errorf(format, args...)
	l.fatal(err)
	check(err)
}
