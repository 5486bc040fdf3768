package service

import (
	"context"
	"io"

	"golang.org/x/sync/semaphore"

	"example.com/numero/fsm"
	"example.com/numero/internal/catalog"
	"example.com/numero/internal/errorcode"
)

const maxConcurrentBackups = 2

// Backups streams copies of the state.
type Backups struct {
	executor *executor
	slots    *semaphore.Weighted
}

func newBackups(shared *executor) *Backups {
	return &Backups{executor: shared, slots: semaphore.NewWeighted(maxConcurrentBackups)}
}

// GetFileName returns the conventional name of a backup that is taken now.
func (b *Backups) GetFileName() string {
	return b.executor.node.Now().UTC().Format("numero-20060102T150405Z.backup")
}

// Write streams a backup that holds every write acknowledged before the call. If
// the backup cannot begin, nothing is written to output.
func (b *Backups) Write(ctx context.Context, principal Principal, output io.Writer) error {
	_, err := b.executor.run(ctx, principal, PermissionOperate, func(e *execution) (noResult, error) {
		if !b.slots.TryAcquire(1) {
			return noResult{}, NewError(errorcode.Overloaded, "", catalog.TooManyBackups(maxConcurrentBackups))
		}
		defer b.slots.Release(1)
		// The record comes first, so that no backup leaves without one.
		err := findFirstError(e.recordAction(fsm.ActionDownloadBackup, ""), e.waitForReadIndex())
		if err != nil {
			return noResult{}, err
		}
		return noResult{}, e.node.WriteBackup(ctx, output)
	})
	return err
}
