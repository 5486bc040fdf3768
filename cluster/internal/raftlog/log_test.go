package raftlog

import (
	"bytes"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/cockroachdb/pebble/v2/vfs"
	"github.com/hashicorp/raft"
)

// testDisk is a directory with a log in one kind of store.
type testDisk struct {
	t         *testing.T
	kind, dir string
	writes    int
}

func forEachStore(t *testing.T, test func(*testing.T, *testDisk)) {
	for _, kind := range []string{"bolt", "pebble"} {
		t.Run(kind, func(t *testing.T) { test(t, &testDisk{t: t, kind: kind, dir: t.TempDir()}) })
	}
}

type countingStore struct {
	Store
	writes *int
}

func (s countingStore) Set(key, value []byte) error {
	*s.writes++
	return s.Store.Set(key, value)
}

func (s countingStore) DeleteRange(from, to uint64) error {
	*s.writes++
	return s.Store.DeleteRange(from, to)
}

func (d *testDisk) tryOpen(mustExist bool) (l *Log, err error) {
	var store Store
	if path := filepath.Join(d.dir, "store"); d.kind == "bolt" {
		store, err = OpenBolt(path, mustExist, 0)
	} else {
		store, err = OpenPebble(vfs.Default, path, mustExist, func(error) {})
	}
	if err != nil {
		return nil, err
	}
	return Open(countingStore{store, &d.writes}, Options{MarkPath: filepath.Join(d.dir, "mark")})
}

func (d *testDisk) open() *Log {
	d.t.Helper()
	l, err := d.tryOpen(false)
	requireNoError(d.t, err)
	requireNoError(d.t, l.SetUint64([]byte(currentTermKey), 9))
	return l
}

func (d *testDisk) reopen(l *Log) *Log {
	d.t.Helper()
	requireNoError(d.t, l.Close())
	return d.open()
}

func requireNoError(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func newEntryData(index, term uint64) []byte {
	return fmt.Appendf(nil, "entry %d of term %d%100s", index, term, "")
}

func newEntries(from, to, term uint64) (all []*raft.Log) {
	for index := from; index <= to; index++ {
		all = append(all, &raft.Log{Index: index, Term: term, Data: newEntryData(index, term)})
	}
	return all
}

// assertEntries checks that the log holds first to last and nothing around them.
func assertEntries(t *testing.T, l *Log, first, last uint64) {
	t.Helper()
	if l.firstIndex.Load() != first || l.lastIndex.Load() != last {
		t.Fatalf("it holds %d to %d, expected %d to %d", l.firstIndex.Load(), l.lastIndex.Load(), first, last)
	}
	for index := max(first, 2) - 1; index <= last+1; index++ {
		var entry raft.Log
		err := l.GetLog(index, &entry)
		if index < first || index > last {
			if err != raft.ErrLogNotFound { //nolint:errorlint // Raft compares with ==
				t.Fatalf("entry %d gave %v", index, err)
			}
		} else if err != nil || !bytes.Equal(entry.Data, newEntryData(index, entry.Term)) {
			t.Fatalf("entry %d is %q, %v", index, entry.Data, err)
		}
	}
}

func TestTruncatedEndIsReplaced(t *testing.T) {
	forEachStore(t, func(t *testing.T, d *testDisk) {
		l := d.open()
		requireNoError(t, l.StoreLogs(newEntries(1, 10, 1)))
		requireNoError(t, l.DeleteRange(6, 10))
		assertEntries(t, l, 1, 5)
		l = d.reopen(l) // the mark must not take the truncation for a loss
		requireNoError(t, l.StoreLogs(newEntries(6, 7, 2)))
		requireNoError(t, l.DeleteRange(7, 7))
		requireNoError(t, l.StoreLogs(newEntries(7, 8, 3)))
		var entry raft.Log
		if err := l.GetLog(7, &entry); err != nil || entry.Term != 3 {
			t.Errorf("entry 7 has term %d, %v", entry.Term, err)
		}
		if l.StoreLogs(newEntries(10, 10, 3)) == nil {
			t.Error("a gap was stored")
		}
		assertEntries(t, l, 1, 8)
		requireNoError(t, l.Close())
	})
}

func TestStartIsCompactedInChunks(t *testing.T) {
	forEachStore(t, func(t *testing.T, d *testDisk) {
		const end = 3 * deleteChunkEntries
		l := d.open()
		requireNoError(t, l.StoreLogs(newEntries(1, end+5, 1)))
		requireNoError(t, l.SaveSnapshot(Snapshot{Index: end + 2, Term: 1}))
		d.writes = 0
		if requireNoError(t, l.DeleteRange(1, end)); d.writes != 3 {
			t.Errorf("it took %d writes", d.writes)
		}
		l = d.reopen(l)
		assertEntries(t, l, end+1, end+5)
		requireNoError(t, l.Close())
	})
}

func TestInstalledSnapshotDropsEntriesThatDoNotLeadToIt(t *testing.T) {
	forEachStore(t, func(t *testing.T, d *testDisk) {
		l := d.open()
		requireNoError(t, l.StoreLogs(newEntries(1, 10, 1)))
		requireNoError(t, l.SaveSnapshot(Snapshot{Index: 8, Term: 2}))
		assertEntries(t, l, 9, 10)
		requireNoError(t, l.SaveSnapshot(Snapshot{Index: 20, Term: 2}))
		assertEntries(t, l, 0, 0)
		requireNoError(t, l.StoreLogs(newEntries(1, 3, 1))) // a request from long ago
		requireNoError(t, l.StoreLogs(newEntries(21, 22, 2)))
		l = d.reopen(l)
		assertEntries(t, l, 21, 22)
		requireNoError(t, l.Close())
	})
}

func TestVoteIsOneWrite(t *testing.T) {
	forEachStore(t, func(t *testing.T, d *testDisk) {
		l := d.open()
		requireNoError(t, l.SetUint64([]byte(voteTermKey), 8))
		requireNoError(t, l.Set([]byte(voteForKey), []byte("a")))
		requireNoError(t, l.SetUint64([]byte(voteTermKey), 9)) // and it dies before it names the candidate
		l = d.reopen(l)
		term, _ := l.GetUint64([]byte(voteTermKey))
		if candidate, err := l.Get([]byte(voteForKey)); term != 8 || string(candidate) != "a" {
			t.Errorf("it voted for %q in term %d, %v", candidate, term, err)
		}
		requireNoError(t, l.Close())
	})
}

func TestStoreIsNeitherRemadeNorShared(t *testing.T) {
	forEachStore(t, func(t *testing.T, d *testDisk) {
		if _, err := d.tryOpen(true); !errors.Is(err, ErrMissing) {
			t.Errorf("a missing store gave %v", err)
		}
		l := d.open()
		if _, err := d.tryOpen(true); err == nil {
			t.Error("it was opened twice")
		}
		requireNoError(t, l.Close())
	})
}

// Both stores would silently go back to the write before.
func TestDamageToTheLastWriteIsNoticed(t *testing.T) {
	forEachStore(t, func(t *testing.T, d *testDisk) {
		l := d.open()
		requireNoError(t, l.StoreLogs(newEntries(1, 2, 1)))
		requireNoError(t, l.StoreLogs(newEntries(3, 3, 1)))
		requireNoError(t, l.Close())
		lost := 0
		for file, data := range d.readFiles() {
			offsets := []int{bytes.Index(data, newEntryData(3, 1))}
			if file == "store" {
				offsets = []int{72, os.Getpagesize() + 72} // the checksums of Bolt's two roots
			}
			for _, at := range offsets {
				if at < 0 {
					continue
				}
				if l, err := d.copyWithFlippedBit(file, data, 8*at).tryOpen(true); err == nil {
					assertEntries(t, l, 1, 3)
					requireNoError(t, l.Close())
				} else if strings.Contains(err.Error(), "lost its last writes") {
					lost++
				}
			}
		}
		if lost != 1 {
			t.Errorf("%d losses were reported, expected 1", lost)
		}
	})
}

func (d *testDisk) readFiles() map[string][]byte {
	files := map[string][]byte{}
	requireNoError(d.t, filepath.WalkDir(d.dir, func(path string, entry os.DirEntry, err error) error {
		if err == nil && !entry.IsDir() {
			files[path[len(d.dir)+1:]], err = os.ReadFile(path)
		}
		return err
	}))
	return files
}

func (d *testDisk) copyWithFlippedBit(file string, data []byte, bit int) *testDisk {
	copied := &testDisk{t: d.t, kind: d.kind, dir: d.t.TempDir()}
	requireNoError(d.t, os.CopyFS(copied.dir, os.DirFS(d.dir)))
	data = bytes.Clone(data)
	data[bit/8] ^= 1 << (bit % 8)
	requireNoError(d.t, os.WriteFile(filepath.Join(copied.dir, file), data, 0o600))
	return copied
}

func TestCompactionFreesTheDisk(t *testing.T) {
	forEachStore(t, func(t *testing.T, d *testDisk) {
		const rounds, each, entryBytes = 40, 16, 64 << 10
		l, data := d.open(), make([]byte, entryBytes)
		for last := uint64(each); last <= rounds*each; last += each {
			batch := newEntries(last-each+1, last, 1)
			for _, entry := range batch {
				entry.Data = data
			}
			requireNoError(t, l.StoreLogs(batch[:each/2]))
			requireNoError(t, l.StoreLogs(batch[each/2:]))
			if last%(4*each) == 0 {
				requireNoError(t, l.SaveSnapshot(Snapshot{Index: last, Term: 1}))
				requireNoError(t, l.DeleteRange(1, last-each))
			}
		}
		defer l.Close()
		limit := time.Now().Add(20 * time.Second)
		for size := d.measureSize(); size > rounds*each*entryBytes/2; size = d.measureSize() {
			if time.Now().After(limit) {
				t.Fatalf("%d bytes hold %d", size, each*entryBytes)
			}
			time.Sleep(10 * time.Millisecond)
		}
	})
}

func (d *testDisk) measureSize() (bytes int64) {
	_ = filepath.Walk(d.dir, func(_ string, info os.FileInfo, err error) error {
		if err == nil { // or it was just deleted
			bytes += info.Size()
		}
		return nil
	})
	return bytes
}

func TestPurgedEntriesLeaveEveryFile(t *testing.T) {
	forEachStore(t, func(t *testing.T, d *testDisk) {
		const lastIndex = 20_000 // enough for Pebble to flush, and to reuse write-ahead log files
		l := d.open()
		for index := uint64(1); index <= lastIndex; index += 2000 {
			requireNoError(t, l.StoreLogs(newEntries(index, index+1999, 1)))
		}
		requireNoError(t, l.StoreLogs(newEntries(lastIndex+1, lastIndex+2, 2)))
		if l.PurgeEntriesBefore(lastIndex+1) == nil {
			t.Fatal("entries that no snapshot covers were purged")
		}
		requireNoError(t, l.SaveSnapshot(Snapshot{Index: lastIndex + 1, Term: 2}))
		requireNoError(t, l.PurgeEntriesBefore(lastIndex+1))
		requireNoError(t, l.StoreLogs(newEntries(lastIndex+3, lastIndex+3, 2)))
		requireNoError(t, l.Close())
		for name, data := range d.readFiles() {
			if bytes.Contains(data, []byte("of term 1")) {
				t.Errorf("%s holds a purged entry", name)
			}
		}
		l, err := d.tryOpen(true)
		requireNoError(t, err)
		assertEntries(t, l, lastIndex+1, lastIndex+3)
		requireNoError(t, l.Close())
	})
}
