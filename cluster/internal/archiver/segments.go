package archiver

import (
	"context"
	"errors"
	"io/fs"
	"time"

	"example.com/numero/snapshot"
)

// extendChain writes or adopts segments until no entry is due.
func (u *uploader) extendChain(ctx context.Context, isFinal bool) error {
	for {
		current := u.chain
		if isVerified, err := u.verifyAdoptedSegment(ctx); !isVerified {
			return err
		}
		u.buffer.release(current.head.Index)
		delay := takeoverDelay
		if isFinal || u.progress.getRequestedIndex() > current.head.Index {
			delay = 0
		} else if current.isWriter {
			delay = writerDelay
		}
		entries, ok := u.buffer.getEntriesAfter(current.head.Index, delay, maxSegmentBytes)
		if !ok {
			u.reloadRequested.Store(true)
		}
		if len(entries) == 0 || u.getLineage().History != current.history.ID {
			return nil
		}
		if err := u.appendSegment(ctx, entries); err != nil {
			return err
		}
		// A steady stream of urgent entries must not delay the other duties.
		if !isFinal && u.areSuccessionsDue() {
			u.wakeUploader.Notify()
			return nil
		}
	}
}

// appendSegment moves the chain's head past one segment, which is another node's if it was first.
func (u *uploader) appendSegment(ctx context.Context, entries []bufferedEntry) error {
	if !u.chain.isWriter {
		if err := u.adoptSegment(ctx); !errors.Is(err, fs.ErrNotExist) {
			return err
		}
	}
	err := u.writeSegment(ctx, entries)
	if errors.Is(err, fs.ErrExist) {
		return u.adoptSegment(ctx)
	}
	return err
}

func (u *uploader) writeSegment(ctx context.Context, buffered []bufferedEntry) error {
	entries := make([]snapshot.Entry, len(buffered))
	byteCount := 0
	for index, entry := range buffered {
		entries[index] = snapshot.Entry{Index: entry.position.Index, Data: entry.data}
		byteCount += len(entry.data)
	}
	_, name := u.options.Node.GetIdentity()
	_, isSealed := u.options.Machine.GetSeal()
	manifest := snapshot.Manifest{
		Node: name, Time: time.Now().UTC(), Lineage: u.getLineage(), Sealed: isSealed,
		ChainStart: u.chain.start, After: u.chain.head, Last: EncodePosition(buffered[len(buffered)-1].position),
	}
	if manifest.Lineage.History != u.chain.history.ID { // the next step loads the new history
		return nil
	}
	ctx, cancel := context.WithTimeout(ctx, requestTimeout+time.Duration(byteCount/minUploadRate)*time.Second)
	defer cancel()
	if err := u.chain.history.WriteSegment(ctx, manifest, entries); err != nil {
		return err
	}
	u.chain.moveHead(&manifest, name)
	u.publishChain(nil)
	return nil
}

// adoptSegment reads the segment after the head, or returns fs.ErrNotExist.
func (u *uploader) adoptSegment(ctx context.Context) error {
	ctx, cancel := context.WithTimeout(ctx, requestTimeout)
	defer cancel()
	manifest, err := u.chain.history.ReadSegmentManifest(ctx, u.chain.head.Index)
	if snapshot.IsDamaged(err) || err == nil && manifest.After.Index != u.chain.head.Index {
		u.options.Logger.Warn("the archive has a damaged segment; continuing with a full backup", "after_index", u.chain.head.Index)
		u.startChain(u.chain.history)
		u.publishChain(nil)
		u.wakeBackups.Notify()
		return nil
	}
	if err != nil {
		return err
	}
	u.chain.unverified, u.chain.adoptedAt = &manifest, time.Now()
	return nil
}

// verifyAdoptedSegment moves the head over an adopted segment once it is known to
// agree with the cluster. A follower is often a moment behind the writer, so it
// waits for catchUpGracePeriod before it suspects a rollback.
func (u *uploader) verifyAdoptedSegment(ctx context.Context) (isVerified bool, err error) {
	manifest := u.chain.unverified
	if manifest == nil {
		return true, nil
	}
	if manifest.Last.Index > u.buffer.getLast().Index && time.Since(u.chain.adoptedAt) < catchUpGracePeriod {
		return false, nil
	}
	if err := u.verifyManifest(ctx, u.chain.history.ID, manifest); err != nil {
		return false, err
	}
	_, name := u.options.Node.GetIdentity()
	u.chain.moveHead(manifest, name)
	u.chain.start, u.chain.unverified = min(u.chain.start, manifest.ChainStart), nil
	u.publishChain(nil)
	return true, nil
}
