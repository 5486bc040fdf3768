package snapshot

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"slices"
	"strings"
)

const (
	historiesDirectory = "clusters/"
	// shortIDLength is how much of a history's id the name of a full backup has.
	shortIDLength = 8
)

// Archive holds the full backups and log segments of any number of histories
// (see package lineage). Any number of nodes may write to it concurrently.
//
//	numero-HISTORY8-NODE-TIME.backup[.age]          a full backup, restorable by itself
//	clusters/HISTORY/backups/INDEX-FILE.manifest    its manifest
//	clusters/HISTORY/log/INDEX.segment              a manifest, then the entries after INDEX
//	clusters/HISTORY/restores/CHILD                 records a restore of HISTORY
//	successions/FAMILY/NUMBER                       records an unseal in the family
//
// Objects are only created and removed, never replaced.
type Archive struct {
	storage Storage
	keys    Keys
}

// NewArchive returns the archive in a storage.
func NewArchive(storage Storage, keys Keys) *Archive { return &Archive{storage: storage, keys: keys} }

// String returns the path or URL of the archive.
func (a *Archive) String() string { return a.storage.String() }

// GetLocation returns the path or URL of an object.
func (a *Archive) GetLocation(name string) string {
	return strings.TrimSuffix(a.String(), "/") + "/" + name
}

func (a *Archive) wrapError(name string, err error) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("%s: %w", a.GetLocation(name), err)
}

// IsDamaged reports whether err means that an object was read and is not intact.
func IsDamaged(err error) bool {
	return errors.Is(err, ErrDamaged) || errors.Is(err, ErrTruncated) || errors.Is(err, ErrNotSnapshot)
}

// History is the part of an archive that one history wrote.
type History struct {
	// ID has only shortIDLength characters if the archive holds nothing but backups without manifests.
	ID      string
	archive *Archive
}

// GetHistory returns the history with an id, which need not be in the archive yet.
func (a *Archive) GetHistory(id string) History { return History{ID: id, archive: a} }

func (h History) getDirectory(name string) string {
	return historiesDirectory + h.ID + "/" + name + "/"
}

func (h History) getShortID() string { return h.ID[:min(len(h.ID), shortIDLength)] }

// ListHistories returns the histories that have a full backup or a segment, ordered by id.
func (a *Archive) ListHistories(ctx context.Context) ([]History, error) {
	files, err := a.listBackupFiles(ctx)
	if err != nil {
		return nil, err
	}
	directories, err := a.storage.List(ctx, historiesDirectory, "")
	if err != nil {
		return nil, err
	}
	var histories []History
	for _, directory := range directories {
		id, isDirectory := strings.CutSuffix(directory, "/")
		if !isDirectory {
			continue
		}
		history := a.GetHistory(id)
		found := slices.ContainsFunc(files, history.ownsBackup)
		if !found {
			segments, err := history.listSegments(ctx, 0)
			if err != nil {
				return nil, err
			}
			found = len(segments) > 0
		}
		if found {
			histories = append(histories, history)
		}
	}
	for _, file := range files {
		if !slices.ContainsFunc(histories, func(history History) bool { return history.ownsBackup(file) }) {
			histories = append(histories, a.GetHistory(file.shortID))
		}
	}
	slices.SortFunc(histories, func(a, b History) int { return strings.Compare(a.ID, b.ID) })
	return histories, nil
}

// Head holds the newest intact manifests of a history. A missing one is nil.
type Head struct {
	Backup, Segment *Manifest
}

// GetLatest returns the manifest with the higher index, or nil if there is none.
func (h Head) GetLatest() *Manifest {
	if h.Segment == nil || h.Backup != nil && h.Backup.Last.Index > h.Segment.Last.Index {
		return h.Backup
	}
	return h.Segment
}

// ReadHead returns the newest manifests. It skips damaged ones, because they are no evidence.
// knownIndex, if not 0, is an index that the segments probably reach. It only shortens the listing.
func (h History) ReadHead(ctx context.Context, knownIndex uint64) (head Head, err error) {
	backups, err := h.ListBackups(ctx)
	if err != nil {
		return Head{}, err
	}
	var names []string
	var backupIndex uint64
	for _, backup := range backups {
		if backup.manifestName != "" {
			names, backupIndex = append(names, backup.manifestName), backup.Index
		}
	}
	head.Backup, err = h.archive.readLastIntactManifest(ctx, names)
	if err != nil {
		return Head{}, err
	}
	segments, err := h.listSegmentsCovering(ctx, max(backupIndex, knownIndex))
	if err != nil {
		return Head{}, err
	}
	names = make([]string, len(segments))
	for index, after := range segments {
		names[index] = h.getSegmentName(after)
	}
	head.Segment, err = h.archive.readLastIntactManifest(ctx, names)
	return head, err
}

func (a *Archive) readLastIntactManifest(ctx context.Context, names []string) (*Manifest, error) {
	for _, name := range slices.Backward(names) {
		manifest, err := a.readRecord[Manifest](ctx, name)
		if err == nil {
			return &manifest, nil
		}
		if !IsDamaged(err) && !errors.Is(err, fs.ErrNotExist) {
			return nil, err
		}
	}
	return nil, nil
}

// formatIndex pads an index with zeros, so that names sort in numeric order.
func formatIndex(index uint64) string { return fmt.Sprintf("%020d", index) }
