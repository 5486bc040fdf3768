package archiver

import (
	"context"
	"errors"
	"io"
	"io/fs"
	"time"

	"example.com/numero/cluster/internal/wait"
	"example.com/numero/snapshot"
)

const (
	// maxBackupDelay bounds the pause after a failure, and how late a step of the clock is seen.
	maxBackupDelay = time.Minute
	minBackupDelay = 250 * time.Millisecond
	// maxClockSkew is how far in the future another node's backup may be dated and still count as recent.
	maxClockSkew   = time.Minute
	listingTimeout = 30 * time.Second
	// retentionTimeout bounds one pass of retention. The next pass continues it.
	retentionTimeout = 5 * time.Minute
)

// backupSchedule is the state of the goroutine that makes full backups.
type backupSchedule struct {
	*Archiver
	// lastBackupAt is when this process last began a backup that succeeded, by the monotonic clock.
	lastBackupAt time.Time
}

func (a *Archiver) runBackups(ctx context.Context) {
	schedule := backupSchedule{Archiver: a}
	retryDelay := minBackupDelay
	for {
		delay, err := schedule.backUpIfDue(ctx)
		wake := a.wakeBackups
		switch {
		case err == nil:
			retryDelay = minBackupDelay
		case errors.Is(err, fs.ErrExist): // names have a resolution of one second
			delay = minBackupDelay
		case ctx.Err() == nil:
			a.backupFailures.Add(1)
			a.options.Logger.Error("the full backup failed", "archive", a.options.Archive.String(), "error", err)
			delay, wake = retryDelay, a.outageEnded
			retryDelay = min(2*retryDelay, maxBackupDelay)
		}
		if !wait.Sleep(ctx, min(delay, maxBackupDelay), wake) {
			return
		}
	}
}

// backUpIfDue returns the time until the next backup may be due.
func (s *backupSchedule) backUpIfDue(ctx context.Context) (time.Duration, error) {
	historyID := s.progress.get().history
	if historyID == "" {
		return maxBackupDelay, nil
	}
	history := s.options.Archive.GetHistory(historyID)
	newest, err := s.findNewestBackup(ctx, history)
	if err != nil {
		return 0, err
	}
	if delay := s.getTimeUntilDue(newest); delay > 0 {
		return delay, nil
	}
	if err := s.writeBackup(ctx, history); err != nil {
		return 0, err
	}
	s.RequestCheck() // nodes that began separate chains settle on one
	ctx, cancel := context.WithTimeout(ctx, retentionTimeout)
	defer cancel()
	return minBackupDelay, history.RemoveExpired(ctx, s.options.KeepCount)
}

// findNewestBackup returns the zero Backup if there is none.
func (s *backupSchedule) findNewestBackup(ctx context.Context, history snapshot.History) (newest snapshot.Backup, err error) {
	ctx, cancel := context.WithTimeout(ctx, listingTimeout)
	defer cancel()
	backups, err := history.ListBackups(ctx)
	if err != nil {
		return newest, err
	}
	if len(backups) > 0 {
		newest = backups[len(backups)-1]
	}
	s.recordBackup(history, newest.Index, newest.Time)
	return newest, nil
}

func (s *backupSchedule) recordBackup(history snapshot.History, index uint64, began time.Time) {
	s.updateProgress(history.ID, func(state *progressState) { state.backupIndex, state.backupTime = index, began })
}

// getTimeUntilDue gives the node that made the newest backup the first turn, so
// that nodes which share an archive make one backup in each interval between them.
func (s *backupSchedule) getTimeUntilDue(newest snapshot.Backup) time.Duration {
	if state := s.progress.get(); newest.Name == "" || state.needsBaseBackup() {
		return 0
	}
	interval := s.options.BackupInterval
	delay := interval - time.Since(newest.Time)
	if delay > interval+maxClockSkew {
		delay = 0
	} else if _, name := s.options.Node.GetIdentity(); newest.Node != name {
		delay += max(interval/10, time.Second)
	}
	if !s.lastBackupAt.IsZero() {
		delay = max(delay, interval-time.Since(s.lastBackupAt))
	}
	return delay
}

func (s *backupSchedule) writeBackup(ctx context.Context, history snapshot.History) error {
	if err := s.options.Node.Barrier(ctx); err != nil {
		return err
	}
	view, err := s.options.Machine.OpenView()
	if err != nil {
		return err
	}
	defer view.Close()
	clusterID, name := s.options.Node.GetIdentity()
	began := time.Now()
	manifest := snapshot.Manifest{
		Node: name, Time: began.UTC(), Last: EncodePosition(view.GetLogPosition()),
		Lineage: view.GetLineage(clusterID), Sealed: view.GetSeal() != nil,
	}
	if manifest.Lineage.History != history.ID { // the uploader is about to load the new history
		return nil
	}
	err = history.WriteBackup(ctx, manifest, func(output io.Writer) error { return s.options.Node.WriteView(ctx, view, output) })
	if err != nil {
		return err
	}
	s.lastBackupAt = began
	s.recordBackup(history, manifest.Last.Index, manifest.Time.Truncate(time.Second))
	s.options.Logger.Debug("saved a full backup", "archive", s.options.Archive.String(), "index", manifest.Last.Index)
	return nil
}
