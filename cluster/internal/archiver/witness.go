package archiver

import (
	"context"
	"errors"
	"time"

	"example.com/numero/cluster/internal/wait"
	"example.com/numero/fsm"
	"example.com/numero/internal/lineage"
	"example.com/numero/snapshot"
)

const (
	// catchUpGracePeriod is how long a node may be behind a shared archive before it asks the log why.
	catchUpGracePeriod = time.Second
	// successionInterval is how often the archive is searched for a successor.
	successionInterval = time.Second
)

// errDiverged means that the archive holds another branch of the history, and that the cluster is sealed.
var errDiverged = errors.New("the archive holds entries that the cluster lacks")

// verifyManifest compares a manifest, which may be nil, with the cluster. If the
// manifest is ahead of the log or contradicts it, verifyManifest seals the cluster
// and returns errDiverged. Otherwise the local state has reached the manifest's index.
//
// A local state that is behind proves nothing, as this node may be stale. So the
// decision is left to a command that is committed after the manifest was read.
func (u *uploader) verifyManifest(ctx context.Context, history string, manifest *snapshot.Manifest) error {
	if manifest == nil || manifest.Lineage.History != history {
		return nil
	}
	position := decodePosition(manifest.Last)
	seal := &fsm.SealOnEvidence{
		Reason: fsm.SealRollback, History: history, Archive: u.options.Archive.String(), ArchivedMovement: manifest.Lineage.Movement,
	}
	comparison, err := u.options.Machine.ComparePosition(position)
	if err == nil && comparison == fsm.PositionAhead {
		conditional := *seal
		conditional.UnlessPast = position.Index
		if err := u.options.Node.CommitSeal(ctx, &conditional); err != nil {
			return err
		}
		comparison, err = u.options.Machine.ComparePosition(position)
	}
	switch {
	case err != nil:
		return err
	case comparison == fsm.PositionDiverged:
		if err := u.options.Node.CommitSeal(ctx, seal); err != nil {
			return err
		}
	case comparison != fsm.PositionAhead:
		return nil
	}
	u.options.Logger.Error("the cluster was rolled back and is sealed: the archive holds entries that it lacks; restore from the archive",
		"archive", seal.Archive, "archived_index", position.Index)
	return errDiverged
}

// waitToCatchUp spares the log a command when a follower is a moment behind a
// shared archive. The first check does not wait, because a cold start waits for it.
func (u *uploader) waitToCatchUp(ctx context.Context, manifest *snapshot.Manifest) {
	if manifest == nil || !u.IsChecked() {
		return
	}
	ctx, cancel := context.WithTimeout(ctx, catchUpGracePeriod)
	defer cancel()
	for u.buffer.getLast().Index < manifest.Last.Index && ctx.Err() == nil {
		wait.Sleep(ctx, pollInterval/10, nil)
	}
}

// successionWatcher follows the succession log of one family.
type successionWatcher struct {
	log *snapshot.SuccessionLog
	// checked is the cluster's own succession at checkedAt.
	checked   lineage.Succession
	checkedAt time.Time
}

func (u *uploader) areSuccessionsDue() bool {
	return time.Since(u.successions.checkedAt) >= successionInterval
}

// checkSuccessions announces the cluster's own unseal, and seals the cluster if
// the archive announces a later one in its family.
func (u *uploader) checkSuccessions(ctx context.Context) error {
	own, watcher := u.getLineage().GetSuccession(), &u.successions
	if own == watcher.checked && !u.areSuccessionsDue() {
		return nil
	}
	if watcher.log == nil { // a running cluster never changes its family
		watcher.log = u.options.Archive.OpenSuccessionLog(own.Family)
	}
	requestCtx, cancel := context.WithTimeout(ctx, requestTimeout)
	defer cancel()
	successions, err := watcher.log.Read(requestCtx)
	if err == nil && own.Epoch != 0 && !own.Pending {
		err = watcher.log.Add(requestCtx, own)
	}
	if err != nil {
		return err
	}
	for _, other := range successions {
		seal, _ := u.options.Machine.GetSeal()
		if !other.Supersedes(own) || seal.Successor.Epoch >= other.Epoch {
			continue
		}
		err := u.options.Node.CommitSeal(ctx, &fsm.SealOnEvidence{Reason: fsm.SealSuperseded, History: own.History, Successor: other})
		if err != nil {
			return err
		}
		u.options.Logger.Error("the cluster is sealed: the archive shows that a restored cluster has replaced it", "successor", other.History)
	}
	watcher.checked, watcher.checkedAt = own, time.Now()
	return nil
}
