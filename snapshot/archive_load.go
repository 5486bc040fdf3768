package snapshot

import (
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"math"
	"slices"
	"time"
)

// Loader receives the content of an archive.
type Loader interface {
	// LoadState replaces the state with the pairs of a full backup, and returns its
	// position. After an error it may be called again, with an older backup.
	LoadState(stream *Reader) (Position, error)
	// ApplyEntry returns the position that the entry leads to. It must not keep the entry's Data.
	ApplyEntry(entry Entry) (Position, error)
}

// Verifier is a Loader that keeps nothing. With it, Load checks every checksum
// and that no segment is missing, but not the running hash.
type Verifier struct{}

// LoadState implements Loader.
func (Verifier) LoadState(stream *Reader) (Position, error) {
	return Position{Index: stream.Header().Index}, nil
}

// ApplyEntry implements Loader.
func (Verifier) ApplyEntry(entry Entry) (Position, error) { return Position{Index: entry.Index}, nil }

// LoadResult says what Load read.
type LoadResult struct {
	// Backup is the location of the full backup, and Info describes it.
	Backup string `json:"backup"`
	Info   Info   `json:"-"`
	// HasLog is false for a backup that came without the log, as in format 1 or after a copy of that file alone.
	HasLog bool `json:"-"`
	// SkippedBackups has the error of each newer full backup that is damaged.
	SkippedBackups []string `json:"skipped_backups,omitempty"`
	SegmentCount   int64    `json:"segments"`
	EntryCount     int64    `json:"entries"`
	// Last is the position reached, and ArchivedAt when the object that holds it was written.
	Last       Position  `json:"last"`
	ArchivedAt time.Time `json:"archived_at"`
}

// ReplayError reports a segment that is missing, damaged or of another branch.
type ReplayError struct {
	// IntactThrough is the index up to which the archive can be loaded.
	IntactThrough uint64
	Cause         error
}

func (e *ReplayError) Error() string {
	return fmt.Sprintf("%v; the archive is intact through log index %d, and --stop-at %[2]d restores that much", e.Cause, e.IntactThrough)
}

func (e *ReplayError) Unwrap() error { return e.Cause }

// ErrMissingSegment is the cause of a ReplayError for entries that no segment holds.
var ErrMissingSegment = errors.New("a log segment is missing")

// Load passes the newest intact full backup to loader, and then each later entry
// in order. If stopAt is not 0, it ignores all that lies after that index. It
// holds one block in memory at a time. It never skips a segment that is needed,
// but returns a *ReplayError.
func (h History) Load(ctx context.Context, stopAt uint64, loader Loader) (LoadResult, error) {
	backups, err := h.ListBackups(ctx)
	if err != nil {
		return LoadResult{}, err
	}
	r := replay{history: h, loader: loader, stopAt: stopAt}
	if stopAt == 0 {
		r.stopAt = math.MaxUint64
	}
	if err := r.loadNewestBackup(ctx, backups); err != nil {
		return LoadResult{}, err
	}
	if err := r.applySegments(ctx); err != nil {
		return LoadResult{}, err
	}
	if newestIndex := backups[len(backups)-1].Index; stopAt == 0 && r.result.Last.Index < newestIndex {
		return LoadResult{}, r.newMissingSegmentError(newestIndex)
	}
	return r.result, nil
}

type replay struct {
	history History
	loader  Loader
	stopAt  uint64
	// hasStopped is set once an entry after stopAt was seen.
	hasStopped bool
	result     LoadResult
}

func (r *replay) loadNewestBackup(ctx context.Context, backups []Backup) error {
	archive := r.history.archive
	var firstErr error
	for _, backup := range slices.Backward(backups) {
		if backup.Index > r.stopAt {
			continue
		}
		err := archive.wrapError(backup.Name, r.loadBackup(ctx, backup))
		if !IsDamaged(err) {
			return err
		}
		if firstErr == nil {
			firstErr = err
		}
		r.result.SkippedBackups = append(r.result.SkippedBackups, err.Error())
	}
	switch {
	case firstErr != nil:
		return firstErr
	case len(backups) > 0:
		return fmt.Errorf("%s has no full backup at or before log index %d; the oldest is at %d", archive, r.stopAt, backups[0].Index)
	default:
		return fmt.Errorf("%s has no full backup of cluster %s", archive, r.history.ID)
	}
}

func (r *replay) loadBackup(ctx context.Context, backup Backup) error {
	archive := r.history.archive
	object, err := archive.storage.Open(ctx, backup.Name)
	if err != nil {
		return err
	}
	defer object.Close()
	stream, err := archive.keys.OpenStream(ctx, object)
	if err != nil {
		return err
	}
	if index := stream.Header().Index; index > r.stopAt { // without a manifest, the index was not known
		return fmt.Errorf("it is at log index %d, after %d", index, r.stopAt)
	}
	r.result.Last, err = r.loader.LoadState(stream)
	if err == nil {
		err = stream.skipToEnd()
	}
	r.result.HasLog = backup.manifestName != "" && r.result.Last.Hash != ""
	r.result.Backup, r.result.Info, r.result.ArchivedAt = archive.GetLocation(backup.Name), stream.getInfo(), stream.Header().Time
	return err
}

func (r *replay) applySegments(ctx context.Context) error {
	segments, err := r.history.listSegmentsCovering(ctx, r.result.Last.Index)
	if err != nil {
		return err
	}
	opener := newPrefetcher(ctx, r.history.archive.storage)
	defer opener.close()
	for len(segments) > 0 && !r.hasStopped && r.result.Last.Index < r.stopAt {
		for _, after := range segments[:min(len(segments), prefetchCount)] {
			opener.prefetch(r.history.getSegmentName(after))
		}
		intactThrough := r.result.Last.Index
		// A listing can miss a segment that a running cluster created meanwhile, so a hole is looked up by name.
		after := min(segments[0], intactThrough)
		isHole := after != segments[0]
		if !isHole {
			segments = segments[1:]
		}
		err := r.history.archive.wrapError(r.history.getSegmentName(after), r.applySegment(ctx, opener, after))
		hasAdvanced := r.result.Last.Index > intactThrough
		isRedundant := !isHole && !hasAdvanced && len(segments) > 0 && segments[0] <= intactThrough
		switch {
		case isHole && errors.Is(err, fs.ErrNotExist):
			return r.newMissingSegmentError(segments[0])
		case isRedundant && (IsDamaged(err) || errors.Is(err, fs.ErrNotExist)):
		case IsDamaged(err):
			return &ReplayError{IntactThrough: intactThrough, Cause: err}
		case err != nil:
			return err
		}
	}
	return nil
}

func (r *replay) newMissingSegmentError(lastMissing uint64) error {
	last := r.result.Last.Index
	cause := fmt.Errorf("%w, with entries %d to %d", ErrMissingSegment, last+1, lastMissing)
	return &ReplayError{IntactThrough: last, Cause: r.history.archive.wrapError(r.history.getSegmentName(last), cause)}
}

// applySegment applies the entries of one segment that lie after the position reached.
func (r *replay) applySegment(ctx context.Context, opener *prefetcher, after uint64) error {
	archive := r.history.archive
	object, err := opener.open(r.history.getSegmentName(after))
	if err != nil {
		return err
	}
	defer object.Close()
	manifest, payload, err := decodeRecord[Manifest](object)
	switch {
	case err != nil:
		return err
	case manifest.After.Index != after || manifest.Last.Index <= after || manifest.Lineage.History != r.history.ID:
		return fmt.Errorf("%w (it holds the entries after %d of cluster %s)", ErrDamaged, manifest.After.Index, manifest.Lineage.History)
	case manifest.Last.Index <= r.result.Last.Index:
		return nil
	}
	stream, err := archive.keys.OpenStream(ctx, payload)
	if err != nil {
		return err
	}
	if err := r.applyEntries(stream); err != nil {
		return err
	}
	r.result.SegmentCount++
	r.result.ArchivedAt = manifest.Time
	reached := r.result.Last
	if !r.hasStopped && (reached.Index != manifest.Last.Index || reached.Hash != "" && reached != manifest.Last) {
		return fmt.Errorf("%w (the running hash at index %d differs from the manifest's)", ErrDamaged, manifest.Last.Index)
	}
	return nil
}

func (r *replay) applyEntries(stream *Reader) error {
	for {
		key, data, err := stream.Next()
		switch {
		case errors.Is(err, io.EOF):
			return nil
		case err != nil:
			return err
		case len(key) != 8:
			return fmt.Errorf("%w (it is not a log segment)", ErrDamaged)
		}
		entry := Entry{Index: binary.BigEndian.Uint64(key), Data: data}
		if entry.Index > r.stopAt {
			r.hasStopped = true
			return nil
		}
		if entry.Index <= r.result.Last.Index {
			continue
		}
		r.result.Last, err = r.loader.ApplyEntry(entry)
		if err != nil {
			return err
		}
		r.result.EntryCount++
	}
}
