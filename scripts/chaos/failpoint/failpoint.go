//go:build linux

// Package failpoint lets the fault harness step a running node's clock and stall
// its disk. The product does not import it: the harness adds the import with
// `go build -overlay`, so no release can reach it.
package failpoint

import (
	"os"
	"sync"
	"sync/atomic"
	"syscall"
	"time"
	"unsafe"

	"github.com/cockroachdb/pebble/v2/vfs"
	"github.com/cockroachdb/pebble/v2/vfs/errorfs"
)

// EnvironmentVariable names the file of a node's Controls.
const EnvironmentVariable = "CHAOS_FAILPOINTS"

// Controls live in a file that the harness and the node both map, so a change
// takes effect at once and outlasts a restart.
type Controls struct {
	// ClockOffset and ClockJump are durations that are both added to the wall clock.
	ClockOffset, ClockJump atomic.Int64
	// LogDelay is a duration that is added to each write to the log.
	LogDelay atomic.Int64
	// Writes to the log and the state wait while StallCount is above zero.
	StallCount atomic.Int64
}

// OpenControls maps the Controls in a file, which it makes if need be, for the life of the process.
func OpenControls(path string) (*Controls, error) {
	const size = unsafe.Sizeof(Controls{})
	file, err := os.OpenFile(path, os.O_RDWR|os.O_CREATE, 0o600)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	if err := file.Truncate(int64(size)); err != nil {
		return nil, err
	}
	memory, err := syscall.Mmap(int(file.Fd()), 0, int(size), syscall.PROT_READ|syscall.PROT_WRITE, syscall.MAP_SHARED)
	if err != nil {
		return nil, err
	}
	return (*Controls)(unsafe.Pointer(&memory[0])), nil
}

var getProcessControls = sync.OnceValue(func() *Controls {
	path := os.Getenv(EnvironmentVariable)
	if path == "" { // an offline command
		return new(Controls)
	}
	controls, err := OpenControls(path)
	if err != nil {
		panic(err)
	}
	return controls
})

// Now is the node's clock.
func Now() time.Time {
	controls := getProcessControls()
	return time.Now().Round(0).Add(time.Duration(controls.ClockOffset.Load() + controls.ClockJump.Load()))
}

func waitWhileStalled() {
	for getProcessControls().StallCount.Load() > 0 {
		time.Sleep(5 * time.Millisecond)
	}
}

// BeforeLogWrite blocks while the disk is stalled, and then for LogDelay.
func BeforeLogWrite() {
	waitWhileStalled()
	time.Sleep(time.Duration(getProcessControls().LogDelay.Load()))
}

// NewStateFS returns a file system for the state, whose writes block while the disk is stalled.
func NewStateFS() vfs.FS {
	return errorfs.Wrap(vfs.Default, errorfs.InjectorFunc(func(op errorfs.Op) error {
		if op.Kind.ReadOrWrite() == errorfs.OpIsWrite {
			waitWhileStalled()
		}
		return nil
	}))
}
