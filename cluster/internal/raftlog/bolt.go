package raftlog

import (
	"errors"
	"io"
	"io/fs"
	"os"
	"time"

	"github.com/hashicorp/raft"
	raftboltdb "github.com/hashicorp/raft-boltdb/v2"
	"go.etcd.io/bbolt"

	"example.com/numero/internal/atomicfile"
)

// boltStore is a Store that syncs twice for each write.
type boltStore struct {
	*raftboltdb.BoltStore
	path              string
	preallocatedBytes int64
}

// OpenBolt opens a Store in one file, which it extends to at least preallocatedBytes.
func OpenBolt(path string, mustExist bool, preallocatedBytes int64) (Store, error) {
	db, err := openBoltFile(path, mustExist, preallocatedBytes)
	if err != nil {
		return nil, err
	}
	return &boltStore{db, path, preallocatedBytes}, nil
}

func openBoltFile(path string, mustExist bool, preallocatedBytes int64) (db *raftboltdb.BoltStore, err error) {
	defer recoverDamage(&err)
	if info, err := os.Stat(path); errors.Is(err, fs.ErrNotExist) || err == nil && info.Size() == 0 {
		if mustExist {
			return nil, ErrMissing
		}
	} else if err := checkPages(path); err != nil {
		return nil, err
	}
	db, err = raftboltdb.New(raftboltdb.Options{
		Path:                    path,
		MsgpackUseNewTimeFormat: true,
		BoltOptions:             &bbolt.Options{Timeout: time.Second, NoFreelistSync: true, FreelistType: bbolt.FreelistMapType},
	})
	if err != nil || preallocatedBytes == 0 {
		return db, err
	}
	if err := preallocateFile(path, preallocatedBytes); err != nil {
		_ = db.Close() // the first error is the one to report
		return nil, err
	}
	return db, nil
}

// preallocateFile extends a file to size with zeros. A sync that must also record
// newly allocated blocks takes 1.5 times as long as that of an overwrite.
func preallocateFile(path string, size int64) (err error) {
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_APPEND, 0)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, file.Close()) }()
	end, err := file.Seek(0, io.SeekEnd)
	// Page by page, or the kernel caches the file in larger units and syncs those whole.
	for page := make([]byte, os.Getpagesize()); end < size && err == nil; end += int64(len(page)) {
		_, err = file.Write(page)
	}
	if err != nil {
		return err
	}
	return file.Sync()
}

// Scrub replaces the file with a copy of its live content, because Bolt leaves deleted data in its free pages.
func (s *boltStore) Scrub(runExclusive func(func() error) error) error {
	copyPath := s.path + ".new"
	if err := os.RemoveAll(copyPath); err != nil { // left by a crash
		return err
	}
	defer os.Remove(copyPath)
	destination, err := openBoltFile(copyPath, false, s.preallocatedBytes)
	if err != nil {
		return err
	}
	return runExclusive(func() error {
		if err := errors.Join(s.copyContent(destination), destination.Close(), s.Close()); err != nil {
			return err
		}
		if err := atomicfile.Rename(copyPath, s.path); err != nil {
			return err
		}
		reopened, err := openBoltFile(s.path, true, 0)
		if err == nil {
			s.BoltStore = reopened
		}
		return err
	})
}

func (s *boltStore) copyContent(destination *raftboltdb.BoltStore) error {
	for _, key := range [][]byte{[]byte(hardStateKey), []byte(snapshotKey)} {
		value, err := s.Get(key)
		if err == nil {
			err = destination.Set(key, value)
		}
		if err != nil && !errors.Is(err, errNoKey) {
			return err
		}
	}
	firstIndex, firstErr := s.FirstIndex()
	lastIndex, lastErr := s.LastIndex()
	if err := errors.Join(firstErr, lastErr); err != nil || lastIndex == 0 {
		return err
	}
	entries := make([]*raft.Log, lastIndex-firstIndex+1)
	for offset := range entries {
		entries[offset] = new(raft.Log)
		if err := s.GetLog(firstIndex+uint64(offset), entries[offset]); err != nil {
			return err
		}
	}
	return destination.StoreLogs(entries)
}
