package snapshot

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"net/url"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"golang.org/x/sync/errgroup"
)

const (
	backupTimeLayout = "20060102T150405Z"
	manifestSuffix   = ".manifest"
	// uploadStallTimeout ends the upload of a full backup that makes no progress.
	uploadStallTimeout = time.Minute
	// maxConcurrentRemovals hides the latency of a remote storage: an hour has thousands of segments.
	maxConcurrentRemovals = 8
)

var (
	backupNamePattern = regexp.MustCompile(`^numero-([0-9a-z]{8})-(.+)-(\d{8}T\d{6}Z)\.backup(?:\.age)?$`)
	errUploadStalled  = fmt.Errorf("the upload made no progress for %s", uploadStallTimeout)
)

// Backup describes a full backup in an archive.
type Backup struct {
	// Name is the object's name, and Node and Time are parts of it.
	Name, Node string
	Time       time.Time
	// Index is the last entry that it holds. It is 0 without a manifest, which
	// is missing if a format-1 build or a crash left the backup.
	Index uint64

	shortID, manifestName string
}

func (h History) ownsBackup(backup Backup) bool { return backup.shortID == h.getShortID() }

// listBackupFiles returns the full backups of all histories, without their indexes.
func (a *Archive) listBackupFiles(ctx context.Context) ([]Backup, error) {
	names, err := a.storage.List(ctx, "", "")
	if err != nil {
		return nil, err
	}
	var backups []Backup
	for _, name := range names {
		parts := backupNamePattern.FindStringSubmatch(name)
		if parts == nil {
			continue
		}
		if created, err := time.Parse(backupTimeLayout, parts[3]); err == nil {
			backups = append(backups, Backup{Name: name, Node: parts[2], Time: created, shortID: parts[1]})
		}
	}
	return backups, nil
}

// ListBackups returns the full backups, oldest first. The order is by log index,
// so a wrong clock cannot make an old backup the newest.
func (h History) ListBackups(ctx context.Context) ([]Backup, error) {
	backups, err := h.archive.listBackupFiles(ctx)
	if err != nil {
		return nil, err
	}
	backups = slices.DeleteFunc(backups, func(backup Backup) bool { return !h.ownsBackup(backup) })
	manifests, err := h.archive.storage.List(ctx, h.getDirectory("backups"), "")
	if err != nil {
		return nil, err
	}
	indexesByName := map[string]uint64{}
	for _, manifest := range manifests {
		digits, name, _ := strings.Cut(strings.TrimSuffix(manifest, manifestSuffix), "-")
		if index, err := strconv.ParseUint(digits, 10, 64); err == nil {
			indexesByName[name] = index
		}
	}
	for position := range backups {
		backup := &backups[position]
		if index, found := indexesByName[backup.Name]; found {
			backup.Index, backup.manifestName = index, h.getBackupManifestName(index, backup.Name)
		}
	}
	slices.SortFunc(backups, func(a, b Backup) int {
		return cmp.Or(cmp.Compare(a.Index, b.Index), a.Time.Compare(b.Time), cmp.Compare(a.Name, b.Name))
	})
	return backups, nil
}

func (h History) getBackupManifestName(index uint64, backupName string) string {
	return h.getDirectory("backups") + formatIndex(index) + "-" + backupName + manifestSuffix
}

// WriteBackup stores the stream that writeState produces, and then its manifest.
// It returns fs.ErrExist if the node already has a backup of the same second.
func (h History) WriteBackup(ctx context.Context, manifest Manifest, writeState func(io.Writer) error) error {
	name := fmt.Sprintf("numero-%s-%s-%s.backup", h.getShortID(), url.QueryEscape(manifest.Node), manifest.Time.UTC().Format(backupTimeLayout))
	if len(h.archive.keys.recipients) > 0 {
		name += ".age"
	}
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	stallTimer := time.AfterFunc(uploadStallTimeout, func() { cancel(errUploadStalled) })
	defer stallTimer.Stop()

	reader, writer := io.Pipe()
	written := make(chan struct{})
	go func() {
		defer close(written)
		writer.CloseWithError(h.archive.writeEncrypted(&timerResettingWriter{writer, stallTimer}, writeState))
	}()
	err := h.archive.storage.Create(ctx, name, reader)
	reader.Close()
	<-written
	if err != nil {
		return err
	}
	return h.archive.createRecord(ctx, h.getBackupManifestName(manifest.Last.Index, name), manifest)
}

func (a *Archive) writeEncrypted(output io.Writer, write func(io.Writer) error) error {
	plaintext, err := a.keys.encrypt(output)
	if err != nil {
		return err
	}
	if err := write(plaintext); err != nil {
		return err
	}
	return plaintext.Close()
}

type timerResettingWriter struct {
	output io.Writer
	timer  *time.Timer
}

func (w *timerResettingWriter) Write(data []byte) (int, error) {
	w.timer.Reset(uploadStallTimeout)
	return w.output.Write(data)
}

// RemoveExpired keeps the newest keepCount full backups and every segment that
// Load would read after one of them. It never touches another history.
func (h History) RemoveExpired(ctx context.Context, keepCount int) error {
	backups, err := h.ListBackups(ctx)
	if err != nil || len(backups) == 0 {
		return err
	}
	expiredCount := max(len(backups)-max(keepCount, 1), 0)
	for _, backup := range backups[:expiredCount] {
		if err := h.archive.storage.Remove(ctx, backup.Name); err != nil {
			return err
		}
		if backup.manifestName == "" {
			continue
		}
		if err := h.archive.storage.Remove(ctx, backup.manifestName); err != nil {
			return err
		}
	}
	segments, err := h.listSegments(ctx, 0)
	if err != nil {
		return err
	}
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(maxConcurrentRemovals)
	// A kept backup without a manifest has index 0, and so keeps every segment.
	for _, after := range segments[:findFirstCoveringSegment(segments, backups[expiredCount].Index)] {
		group.Go(func() error { return h.archive.storage.Remove(ctx, h.getSegmentName(after)) })
	}
	return group.Wait()
}
