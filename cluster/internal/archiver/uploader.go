package archiver

import (
	"context"
	"errors"
	"time"

	"example.com/numero/cluster/internal/wait"
	"example.com/numero/fsm"
	"example.com/numero/snapshot"
)

const (
	pollInterval = 100 * time.Millisecond
	// maxRetryDelay bounds the pause after a failure, which doubles from pollInterval.
	maxRetryDelay = 2 * time.Second
	// writerDelay is how long the writer of the last segment gathers entries for the
	// next. Other nodes wait for takeoverDelay, and so normally find that segment.
	// With pollInterval and an upload, both stay below one second.
	writerDelay   = 400 * time.Millisecond
	takeoverDelay = 650 * time.Millisecond
	// maxSegmentBytes of entries, before compression, go into one segment.
	maxSegmentBytes = 8 << 20
	// minUploadRate, in bytes of entries a second, extends the timeout of a large segment.
	minUploadRate = 256 << 10
	// reloadInterval is how soon an archive that was emptied or replaced is noticed.
	reloadInterval = time.Minute
	maxLoadTimeout = 2 * time.Minute
	// gapGracePeriod lets another node that shares the archive upload the entries that this one lacks.
	gapGracePeriod = time.Second
)

// chain is the end of the sequence of segments that the uploader extends.
type chain struct {
	history snapshot.History
	// start is the manifests' ChainStart, and head the position after which the next segment begins.
	start uint64
	head  snapshot.Position
	// movement is the lineage's at head, or slightly later.
	movement int64
	// isWriter is set if this node wrote the last segment, or began the chain.
	isWriter bool
	// unverified is an adopted manifest that is ahead of the local state, since adoptedAt.
	unverified *snapshot.Manifest
	adoptedAt  time.Time
}

// moveHead makes the chain end with the object that has the manifest.
func (c *chain) moveHead(manifest *snapshot.Manifest, localName string) {
	c.head, c.movement, c.isWriter = manifest.Last, manifest.Lineage.Movement, manifest.Node == localName
}

// isEmpty reports whether the chain has no segment yet.
func (c *chain) isEmpty() bool { return c.head.Index == c.start }

// uploader is the state of the goroutine that writes segments and reads evidence.
type uploader struct {
	*Archiver
	// chain is nil until the archive has been read, and in format 1.
	chain    *chain
	loadedAt time.Time
	// loadTimeout grows while listing a large archive takes longer.
	loadTimeout time.Duration
	gapSince    time.Time
	// loadedHistory is the history for which the archive was last read, and
	// divergedHistory one that it contradicts.
	loadedHistory, divergedHistory string
	successions                    successionWatcher
}

func (u *uploader) run(ctx context.Context) {
	logger := u.options.Logger.With("archive", u.options.Archive.String())
	isFailing := false
	for delay := pollInterval; ; {
		err := u.runStep(ctx)
		switch {
		case ctx.Err() != nil:
			return
		case err != nil:
			u.uploadFailures.Add(1)
			u.reloadRequested.Store(true)
			delay = min(2*delay, maxRetryDelay)
			if !isFailing {
				logger.Error("cannot update the archive; retrying", "error", err)
			}
		case isFailing:
			delay = pollInterval
			u.outageEnded.Notify()
			logger.Info("the archive is available again")
		}
		isFailing = err != nil
		if !wait.Sleep(ctx, delay, u.wakeUploader) {
			return
		}
	}
}

// runStep does whatever is due. It writes nothing to a history before it has compared it with the cluster.
func (u *uploader) runStep(ctx context.Context) error {
	history := u.getLineage().History
	err := u.archiveHistory(ctx, history)
	if errors.Is(err, errDiverged) {
		u.divergedHistory, u.chain = history, nil
		u.progress.selectHistory("")
		u.isChecked.Store(true)
		return nil
	}
	return err
}

func (u *uploader) archiveHistory(ctx context.Context, history string) error {
	if err := u.checkSuccessions(ctx); err != nil {
		return err
	}
	if history == u.divergedHistory {
		return nil
	}
	awaitsChain := u.chain == nil && u.buffer.getLast().Hash != fsm.Digest{}
	if u.reloadRequested.Swap(false) || awaitsChain || history != u.loadedHistory || time.Since(u.loadedAt) > reloadInterval {
		if err := u.loadChain(ctx, u.options.Archive.GetHistory(history)); err != nil {
			return err
		}
	}
	if u.chain == nil {
		return nil
	}
	return u.extendChain(ctx, false)
}

// loadChain reads the newest manifests, compares them with the cluster, and
// decides after which position the next segment begins.
func (u *uploader) loadChain(ctx context.Context, history snapshot.History) error {
	head, err := u.readHead(ctx, history)
	if err != nil {
		return err
	}
	for _, manifest := range []*snapshot.Manifest{head.Segment, head.Backup} {
		u.waitToCatchUp(ctx, manifest)
		if err := u.verifyManifest(ctx, history.ID, manifest); err != nil {
			return err
		}
	}
	u.isChecked.Store(true)
	u.loadedHistory, u.loadedAt = history.ID, time.Now()

	_, name := u.options.Node.GetIdentity()
	canContinue := func(manifest *snapshot.Manifest) bool {
		return manifest != nil && manifest.Last.Hash != "" && u.buffer.canContinue(manifest.Last.Index)
	}
	previous := u.chain
	u.chain = nil
	switch {
	case canContinue(head.Segment):
		u.chain = &chain{history: history, start: head.Segment.ChainStart}
		u.chain.moveHead(head.Segment, name)
	case canContinue(head.Backup):
		u.chain = &chain{history: history, start: head.Backup.Last.Index}
		u.chain.moveHead(head.Backup, name)
	case previous != nil && previous.history == history && previous.isEmpty() && u.buffer.canContinue(previous.start):
		u.chain = previous // its full backup may be under way
	case head.Segment != nil && head.Segment.Node != name && u.isInGapGracePeriod():
		return nil
	default:
		u.startChain(history)
	}
	u.gapSince = time.Time{}
	u.progress.selectHistory(history.ID)
	u.publishChain(head.Backup)
	u.wakeBackups.Notify()
	return nil
}

func (u *uploader) readHead(ctx context.Context, history snapshot.History) (snapshot.Head, error) {
	var knownIndex uint64
	if u.chain != nil && u.chain.history.ID == history.ID {
		knownIndex = u.chain.head.Index
	}
	ctx, cancel := context.WithTimeout(ctx, u.loadTimeout)
	defer cancel()
	head, err := history.ReadHead(ctx, knownIndex)
	if err == nil {
		u.loadTimeout = requestTimeout
	} else if ctx.Err() != nil && knownIndex == 0 {
		u.loadTimeout = min(2*u.loadTimeout, maxLoadTimeout)
	}
	return head, err
}

func (u *uploader) isInGapGracePeriod() bool {
	if u.gapSince.IsZero() {
		u.gapSince = time.Now()
	}
	return time.Since(u.gapSince) < gapGracePeriod
}

// startChain begins a chain at the last applied entry. It needs a full backup,
// but does not wait for it: entries would pile up while a large state is written.
func (u *uploader) startChain(history snapshot.History) {
	if last := EncodePosition(u.buffer.getLast()); last.Hash != "" {
		u.chain = &chain{history: history, start: last.Index, head: last, movement: u.getLineage().Movement, isWriter: true}
	}
}

// publishChain shares the chain's extent, and that of a backup if it is not nil.
func (u *uploader) publishChain(backup *snapshot.Manifest) {
	if u.chain != nil && u.chain.isWriter {
		u.bursts.arm(u.chain.movement)
		u.uploadIfBurst() // one may have begun during the upload
	} else {
		u.bursts.disarm()
	}
	u.updateProgress(u.loadedHistory, func(state *progressState) {
		if u.chain != nil {
			state.chainStart, state.chainEnd = u.chain.start, u.chain.head.Index
		}
		if backup != nil {
			state.backupIndex = max(state.backupIndex, backup.Last.Index)
		}
	})
}
