// Package replica is a node's copy of the state as Raft sees it. It encodes log
// entries on the leader, applies them on every node, and lets readers wait for an index.
package replica

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"sync"
	"sync/atomic"
	"time"

	"github.com/hashicorp/raft"

	"example.com/numero/cluster/internal/nodeerror"
	"example.com/numero/fsm"
)

// Options configure a Replica. The callbacks run on Raft's FSM goroutine, and must not wait for Raft.
type Options struct {
	Machine *fsm.Machine
	// Session identifies the entries that this process proposed.
	Session fsm.SessionID
	// Directory is named in errors.
	Directory string
	// Now returns the time with which entries are stamped.
	Now func() time.Time
	// Monotonic returns the time since any fixed instant.
	Monotonic  func() time.Duration
	ZoneOffset fsm.ZoneOffset
	// GetEntryFormat returns the format of the leader's next entry.
	GetEntryFormat func() int
	// OnApply is called after each entry and before its index is published, with the
	// uncompressed entry, which it must not keep. OnReplace is called likewise when the state was replaced.
	OnApply   func(position fsm.LogPosition, entry []byte)
	OnReplace func(position fsm.LogPosition)
	// OnConfiguration is called with each committed configuration.
	OnConfiguration func(raft.Configuration)
	Failures        nodeerror.Handler
}

// Replica is a raft.FSM. It is safe for concurrent use.
type Replica struct {
	options    Options
	entryTimer entryTimer
	compressor Compressor // belongs to the caller of EncodeEntry
	views      verificationViews

	// stateMutex is held to apply an entry or to replace the state.
	stateMutex    sync.Mutex
	decompressor  Compressor
	hasFailed     atomic.Bool
	applyingIndex atomic.Uint64
	appliedIndex  atomic.Uint64

	waiterMutex sync.Mutex
	advanced    chan struct{} // nil while nobody waits
}

// New returns a Replica of options.Machine.
func New(options Options) *Replica {
	r := &Replica{options: options}
	r.appliedIndex.Store(options.Machine.GetAppliedIndex())
	r.entryTimer.monotonic = options.Monotonic
	r.entryTimer.restart()
	return r
}

// EncodeEntry returns the data of the leader's next log entry. Calls must not overlap. An error stops the node.
func (r *Replica) EncodeEntry(batches []fsm.Batch) ([]byte, error) {
	entry, err := r.options.Machine.EncodeEntry(fsm.EntryContext{
		Format: r.options.GetEntryFormat(), Now: r.options.Now(), Elapsed: r.entryTimer.restart(),
		Leader: r.options.Session, ZoneOffset: r.options.ZoneOffset, Entropy: rand.Reader,
	}, batches)
	if err != nil {
		r.options.Failures.ReportStorageFailure("the state", err)
		return nil, err
	}
	return r.compressor.CompressEntry(entry), nil
}

// HasDueWork reports whether a tick would expire, delete or advance anything.
func (r *Replica) HasDueWork() bool {
	return r.options.Machine.HasDueWork(r.options.Now(), r.entryTimer.getElapsed())
}

// Apply returns the entry's []fsm.BatchResult. After an entry that fails, it stops
// the node and applies no other: skipping one would make this replica diverge.
func (r *Replica) Apply(entry *raft.Log) any {
	r.stateMutex.Lock()
	defer r.stateMutex.Unlock()
	if r.hasFailed.Load() {
		return nil
	}
	results, err := r.applyEntry(entry)
	if err != nil {
		r.hasFailed.Store(true)
		r.options.Failures.Stop(fmt.Errorf("cannot apply the log in %s: %w", r.options.Directory, err))
		return nil
	}
	return results
}

func (r *Replica) applyEntry(entry *raft.Log) ([]fsm.BatchResult, error) {
	data, err := r.decompressor.DecompressEntry(entry)
	if err != nil {
		return nil, err
	}
	r.applyingIndex.Store(entry.Index)
	applied, err := r.options.Machine.Apply(entry.Index, data)
	r.applyingIndex.Store(0)
	if err != nil {
		return nil, err
	}
	if applied.VerifyView != nil {
		r.views.addView(entry.Index, applied.VerifyView)
	}
	if applied.Position.LeaderRun != r.options.Session.GetLeaderRun() {
		r.entryTimer.restart() // for this process's own entries, EncodeEntry restarted it
	}
	r.options.OnApply(applied.Position, data)
	r.setAppliedIndex(entry.Index)
	return applied.BatchResults, nil
}

// ReplaceState installs the state at index that readPair yields, unless this replica
// has applied index already. If readPair fails, the old state stays.
func (r *Replica) ReplaceState(index uint64, readPair func() (key, value []byte, err error)) (isReplaced bool, err error) {
	r.stateMutex.Lock()
	defer r.stateMutex.Unlock()
	if index <= r.options.Machine.GetAppliedIndex() {
		return false, nil
	}
	var readErr error
	err = r.options.Machine.Replace(func() (key, value []byte, err error) {
		key, value, readErr = readPair()
		return key, value, readErr
	})
	if err != nil {
		if readErr == nil || errors.Is(readErr, io.EOF) {
			r.options.Failures.ReportStorageFailure("replacing the state", err)
		}
		return false, err
	}
	position, err := r.options.Machine.GetLogPosition()
	if err != nil {
		return false, err
	}
	r.options.OnReplace(position)
	r.entryTimer.restart()
	r.setAppliedIndex(index)
	return true, nil
}

// OpenView returns a consistent view of the state, which the caller must close.
func (r *Replica) OpenView() (*fsm.View, error) { return r.options.Machine.OpenView() }

// SyncState makes the state durable up to the index that it returns. A storage error stops the node.
func (r *Replica) SyncState() (index uint64, err error) {
	if r.hasFailed.Load() {
		return 0, errors.New("the state failed to apply an entry")
	}
	index, err = r.options.Machine.Sync()
	if err != nil {
		r.options.Failures.ReportStorageFailure("a sync of the state", err)
	}
	return index, err
}

// GetAppliedIndex returns the index of the last command entry that the state holds.
func (r *Replica) GetAppliedIndex() uint64 { return r.appliedIndex.Load() }

// GetApplyingIndex returns the index of the entry that is being applied, or zero.
func (r *Replica) GetApplyingIndex() uint64 { return r.applyingIndex.Load() }

// setAppliedIndex requires stateMutex.
func (r *Replica) setAppliedIndex(index uint64) {
	if index <= r.appliedIndex.Load() {
		return
	}
	r.appliedIndex.Store(index)
	r.waiterMutex.Lock()
	defer r.waiterMutex.Unlock()
	if r.advanced != nil {
		close(r.advanced)
		r.advanced = nil
	}
}

// GetAppliedChannel returns a channel that is closed when the applied index next increases.
func (r *Replica) GetAppliedChannel() <-chan struct{} {
	r.waiterMutex.Lock()
	defer r.waiterMutex.Unlock()
	if r.advanced == nil {
		r.advanced = make(chan struct{})
	}
	return r.advanced
}

// WaitForIndex blocks until the applied index reaches index. It returns false if ctx ends first.
func (r *Replica) WaitForIndex(ctx context.Context, index uint64) bool {
	for {
		advanced := r.GetAppliedChannel()
		if r.appliedIndex.Load() >= index {
			return true
		}
		select {
		case <-advanced:
		case <-ctx.Done():
			return false
		}
	}
}

// StoreConfiguration implements raft.ConfigurationStore.
func (r *Replica) StoreConfiguration(_ uint64, configuration raft.Configuration) {
	r.options.OnConfiguration(configuration)
}

// Snapshot captures nothing: package compaction syncs the state in place.
func (*Replica) Snapshot() (raft.FSMSnapshot, error) { return emptySnapshot{}, nil }

// Restore does nothing: package transfer replaces the state before it notifies Raft.
func (*Replica) Restore(io.ReadCloser) error { return nil }

type emptySnapshot struct{}

func (emptySnapshot) Persist(raft.SnapshotSink) error { return nil }
func (emptySnapshot) Release()                        {}
