// Package archiver copies one node's committed log entries and periodic full
// backups to an archive, and uses the archive as a witness: it seals the cluster
// if the archive proves a rollback or holds an unsealed successor.
//
// Nodes that share an archive need no other coordination. A segment is named by
// the index that it follows and is never replaced, so the first writer extends
// the chain and the others adopt its segment.
package archiver

import (
	"context"
	"errors"
	"io"
	"log/slog"
	"sync"
	"sync/atomic"
	"time"

	"example.com/numero/cluster/internal/wait"
	"example.com/numero/fsm"
	"example.com/numero/internal/lineage"
	"example.com/numero/snapshot"
)

const (
	// requestTimeout bounds one small request to the storage.
	requestTimeout = 5 * time.Second
	// finalFlushTimeout bounds the upload of the last entries when the node stops.
	finalFlushTimeout = 2 * time.Second
)

// Node is what an Archiver needs of the node that runs it.
type Node interface {
	// GetIdentity returns the id of the node's cluster, and the node's name.
	GetIdentity() (clusterID, name string)
	// Barrier returns once the local state holds every acknowledged write.
	Barrier(ctx context.Context) error
	// CommitSeal commits the command, and returns once the local state has applied it.
	CommitSeal(ctx context.Context, op *fsm.SealOnEvidence) error
	// WriteView writes a view as a backup stream.
	WriteView(ctx context.Context, view *fsm.View, output io.Writer) error
}

// Options configures an Archiver. Every field is required.
type Options struct {
	Archive *snapshot.Archive
	// BackupInterval is the time between full backups, and KeepCount how many stay.
	BackupInterval time.Duration
	KeepCount      int

	Node    Node
	Machine *fsm.Machine
	Logger  *slog.Logger
}

// Archiver maintains one node's archive. Its methods are safe for concurrent use.
type Archiver struct {
	options  Options
	buffer   *entryBuffer
	progress *progress
	uploader uploader
	bursts   burstDetector

	wakeUploader, wakeBackups wait.Signal
	// outageEnded cuts short the pause after a failed backup, which wakeBackups does not.
	outageEnded     wait.Signal
	reloadRequested atomic.Bool
	// isChecked is set once the archive has been compared with the cluster since the start.
	isChecked                      atomic.Bool
	uploadFailures, backupFailures atomic.Int64
}

// New returns an Archiver that buffers the entries passed to Append until Run
// uploads them. No entry may be applied to options.Machine during the call.
func New(options Options) (*Archiver, error) {
	position, err := options.Machine.GetLogPosition()
	if err != nil {
		return nil, err
	}
	a := &Archiver{
		options: options, buffer: newEntryBuffer(position), progress: newProgress(),
		wakeUploader: wait.NewSignal(), wakeBackups: wait.NewSignal(), outageEnded: wait.NewSignal(),
	}
	a.uploader = uploader{Archiver: a, loadTimeout: requestTimeout}
	return a, nil
}

// Append takes a copy of an entry that was just applied. It never waits for I/O.
func (a *Archiver) Append(position fsm.LogPosition, entry []byte) {
	a.buffer.append(position, entry)
	a.uploadIfBurst()
}

func (a *Archiver) uploadIfBurst() {
	if a.bursts.checkMovement(a.options.Machine.GetLineage("").Movement) {
		a.requestUpload(a.buffer.getLast().Index)
	}
}

func (a *Archiver) requestUpload(index uint64) {
	a.progress.requestIndex(index)
	a.wakeUploader.Notify()
}

// Reset tells the Archiver that the state was replaced by one at position.
func (a *Archiver) Reset(position fsm.LogPosition) { a.buffer.reset(position) }

// Run works until ctx ends. Call it once, after the local state has caught up with the cluster.
func (a *Archiver) Run(ctx context.Context) {
	var backups sync.WaitGroup
	backups.Go(func() { a.runBackups(ctx) })
	a.uploader.run(ctx)
	backups.Wait()
}

// Flush uploads the buffered entries, so that a restart finds no gap. Call it
// after Run has returned and the last entry was applied, with the state still open.
func (a *Archiver) Flush() {
	ctx, cancel := context.WithTimeout(context.Background(), finalFlushTimeout)
	defer cancel()
	if a.uploader.chain == nil {
		return
	}
	if err := a.uploader.extendChain(ctx, true); err != nil && !errors.Is(err, errDiverged) {
		a.options.Logger.Warn("the last log entries were not archived", "archive", a.options.Archive.String(), "error", err)
	}
}

// RequestCheck has the archive read again and compared with the cluster, as after an election.
func (a *Archiver) RequestCheck() {
	a.reloadRequested.Store(true)
	a.wakeUploader.Notify()
}

// IsChecked reports whether the archive has been compared with the cluster since
// the node started. If it proved a rollback or a successor, the cluster is sealed by then.
func (a *Archiver) IsChecked() bool { return a.isChecked.Load() }

// WaitArchived uploads without the usual delay, and returns once a restore from
// the archive would include the entry at index, which this node must have applied.
func (a *Archiver) WaitArchived(ctx context.Context, index uint64) error {
	history := a.getLineage().History
	a.requestUpload(index)
	return a.progress.waitForIndex(ctx, history, index)
}

// GetLag returns the age of the oldest applied entry that a restore from the archive would lack.
func (a *Archiver) GetLag() time.Duration { return a.buffer.getLag() }

// GetLastBackupTime returns when the history's newest full backup began, or zero.
func (a *Archiver) GetLastBackupTime() time.Time { return a.progress.get().backupTime }

// GetUploadFailureCount returns how many attempts to check the archive or to upload entries have failed.
func (a *Archiver) GetUploadFailureCount() int64 { return a.uploadFailures.Load() }

// GetBackupFailureCount returns how many full backups have failed.
func (a *Archiver) GetBackupFailureCount() int64 { return a.backupFailures.Load() }

func (a *Archiver) getLineage() lineage.Lineage {
	clusterID, _ := a.options.Node.GetIdentity()
	return a.options.Machine.GetLineage(clusterID)
}

// updateProgress changes the progress of a history, and lets the lag follow it.
func (a *Archiver) updateProgress(history string, change func(*progressState)) {
	a.buffer.markArchived(a.progress.update(history, change))
}
