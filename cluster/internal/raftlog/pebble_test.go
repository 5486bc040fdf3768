package raftlog

import (
	"path/filepath"
	"runtime"
	"sync/atomic"
	"testing"

	"github.com/cockroachdb/pebble/v2/vfs"
	"github.com/cockroachdb/pebble/v2/vfs/errorfs"
	"github.com/hashicorp/raft"
)

// A peer's call may still be reading as its node stops, and Pebble panics if it is closed under a reader.
func TestCloseWaitsForAReader(t *testing.T) {
	d := &testDisk{t: t, kind: "pebble", dir: t.TempDir()}
	l := d.open()
	requireNoError(t, l.StoreLogs(newEntries(1, 10, 1)))
	requireNoError(t, l.Close())

	var stall atomic.Bool
	resume := make(chan struct{})
	files := errorfs.Wrap(vfs.Default, errorfs.InjectorFunc(func(op errorfs.Op) error {
		if op.Kind == errorfs.OpFileReadAt && stall.Load() {
			<-resume
		}
		return nil
	}))
	store, err := OpenPebble(files, filepath.Join(d.dir, "store"), true, func(error) {})
	requireNoError(t, err)
	l, err = Open(store, Options{MarkPath: filepath.Join(d.dir, "mark")})
	requireNoError(t, err)

	stall.Store(true)
	read, closed := make(chan error), make(chan error)
	go func() { read <- l.GetLog(5, new(raft.Log)) }()
	for l.readMutex.TryLock() { // until the read has begun
		l.readMutex.Unlock()
		runtime.Gosched()
	}
	go func() { closed <- l.Close() }()
	for l.readMutex.TryRLock() { // until Close waits
		l.readMutex.RUnlock()
		runtime.Gosched()
	}
	close(resume)
	requireNoError(t, <-read)
	requireNoError(t, <-closed)
}
