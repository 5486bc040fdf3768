package raftlog

import (
	"bytes"
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"hash/crc32"
	"runtime"
	"sync/atomic"

	"github.com/cockroachdb/pebble/v2"
	"github.com/cockroachdb/pebble/v2/vfs"
	"github.com/hashicorp/raft"
)

// Pebble holds two kinds of pair, with big-endian integers:
//
//	'e' index:u64 = term:u64 type:u8 checksum:u32 data
//	'r' name      = value
const (
	entryPrefix      = 'e'
	recordPrefix     = 'r'
	entryHeaderBytes = 8 + 1 + crc32.Size
)

// pebbleStore is a Store that syncs once for each write.
type pebbleStore struct {
	db        *pebble.DB // nil after a failure to reopen
	path      string
	options   *pebble.Options
	onFailure func(error)
	isOpen    atomic.Bool
}

// OpenPebble opens a Store in a directory. onFailure receives the errors of background work.
func OpenPebble(files vfs.FS, path string, mustExist bool, onFailure func(error)) (Store, error) {
	s := &pebbleStore{path: path, onFailure: onFailure}
	s.options = &pebble.Options{
		FS:               files,
		ErrorIfNotExists: mustExist,
		// This format tells a damaged write-ahead log from one with a torn last write.
		FormatMajorVersion: pebble.FormatWALSyncChunks,
		// Small, so that write-ahead files are soon reused: syncing an overwrite changes no metadata.
		MemTableSize:                1 << 20,
		MemTableStopWritesThreshold: 4,
		CacheSize:                   1 << 20,
		L0StopWritesThreshold:       1000, // holding up an append would cost the leader its term
		Logger:                      s,
		EventListener: &pebble.EventListener{
			BackgroundError: onFailure,
			DataCorruption:  func(info pebble.DataCorruptionInfo) { onFailure(info.Details) },
		},
	}
	s.options.ApplyCompressionSettings(func() pebble.DBCompressionSettings { return pebble.DBCompressionNone })
	if err := files.MkdirAll(path, 0o700); err != nil {
		return nil, err
	}
	if err := s.openDB(); err != nil {
		return nil, err
	}
	return s, nil
}

func (s *pebbleStore) openDB() (err error) {
	defer recoverDamage(&err)
	s.isOpen.Store(false)
	s.db, err = pebble.Open(s.path, s.options)
	if errors.Is(err, pebble.ErrDBDoesNotExist) {
		return ErrMissing
	}
	s.isOpen.Store(err == nil)
	return err
}

func (*pebbleStore) Infof(string, ...any)  {}
func (*pebbleStore) Errorf(string, ...any) {}

// Fatalf is how Pebble reports a write that failed. It must not return.
func (s *pebbleStore) Fatalf(format string, args ...any) {
	err := fmt.Errorf(format, args...)
	if !s.isOpen.Load() {
		panic(err)
	}
	s.onFailure(err)
	runtime.Goexit()
}

func newEntryKey(index uint64) []byte {
	return binary.BigEndian.AppendUint64(append(make([]byte, 0, 9), entryPrefix), index)
}

func newRecordKey(name []byte) []byte { return append([]byte{recordPrefix}, name...) }

func (s *pebbleStore) FirstIndex() (uint64, error) { return s.findBoundIndex((*pebble.Iterator).First) }
func (s *pebbleStore) LastIndex() (uint64, error)  { return s.findBoundIndex((*pebble.Iterator).Last) }

func (s *pebbleStore) findBoundIndex(seek func(*pebble.Iterator) bool) (index uint64, err error) {
	entries, err := s.db.NewIter(&pebble.IterOptions{LowerBound: []byte{entryPrefix}, UpperBound: []byte{entryPrefix + 1}})
	if err != nil {
		return 0, err
	}
	if seek(entries) {
		index = binary.BigEndian.Uint64(entries.Key()[1:])
	}
	return index, entries.Close()
}

func (s *pebbleStore) getValue(key []byte, missing error) ([]byte, error) {
	value, closer, err := s.db.Get(key)
	if errors.Is(err, pebble.ErrNotFound) {
		return nil, missing
	} else if err != nil {
		return nil, err
	}
	defer closer.Close()
	return bytes.Clone(value), nil
}

func (s *pebbleStore) GetLog(index uint64, entry *raft.Log) error {
	value, err := s.getValue(newEntryKey(index), raft.ErrLogNotFound)
	if err != nil {
		return err
	}
	if len(value) < entryHeaderBytes {
		return errors.New("it is truncated")
	}
	*entry = raft.Log{
		Index: index, Term: binary.BigEndian.Uint64(value), Type: raft.LogType(value[8]),
		Extensions: value[9:entryHeaderBytes], Data: value[entryHeaderBytes:],
	}
	return nil
}

func (s *pebbleStore) StoreLogs(entries []*raft.Log) error {
	batch := s.db.NewBatch()
	for _, entry := range entries {
		key := newEntryKey(entry.Index)
		pair := batch.SetDeferred(len(key), entryHeaderBytes+len(entry.Data))
		copy(pair.Key, key)
		binary.BigEndian.PutUint64(pair.Value, entry.Term)
		pair.Value[8] = byte(entry.Type)
		copy(pair.Value[9:entryHeaderBytes], entry.Extensions)
		copy(pair.Value[entryHeaderBytes:], entry.Data)
		if err := pair.Finish(); err != nil {
			return err
		}
	}
	return errors.Join(batch.Commit(pebble.Sync), batch.Close())
}

func (s *pebbleStore) DeleteRange(from, to uint64) error {
	return s.db.DeleteRange(newEntryKey(from), newEntryKey(to+1), pebble.Sync)
}

func (s *pebbleStore) Set(key, value []byte) error {
	return s.db.Set(newRecordKey(key), value, pebble.Sync)
}
func (s *pebbleStore) Get(key []byte) ([]byte, error) { return s.getValue(newRecordKey(key), errNoKey) }

// Scrub compacts every table, and then reopens the database, because Pebble reuses
// write-ahead log files without clearing them.
func (s *pebbleStore) Scrub(runExclusive func(func() error) error) error {
	// A table with these two keys overlaps every other, so the compaction rewrites them all.
	lowestKey, highestKey := []byte{0}, []byte{0xff}
	if err := errors.Join(s.db.Delete(lowestKey, pebble.NoSync), s.db.Delete(highestKey, pebble.NoSync), s.db.Flush()); err != nil {
		return err
	}
	if err := s.db.Compact(context.Background(), lowestKey, append(highestKey, 0), false); err != nil {
		return err
	}
	return runExclusive(func() error {
		if err := s.Close(); err != nil {
			return err
		}
		s.options.ErrorIfNotExists = true
		return s.openDB()
	})
}

func (s *pebbleStore) Close() error {
	db := s.db
	if db == nil {
		return nil
	}
	s.db = nil
	return db.Close()
}
