package snapshot

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"
)

// IsArchive reports whether location is a URL or a directory, and so not a lone backup file.
func IsArchive(location string) bool {
	if IsURL(location) {
		return true
	}
	info, err := os.Stat(location)
	return err == nil && info.IsDir()
}

// HasManifests reports whether a local directory is an archive with more than full backups in it.
func HasManifests(directory string) bool {
	entries, _ := os.ReadDir(filepath.Join(directory, historiesDirectory)) // most directories are no archive
	return slices.ContainsFunc(entries, func(entry os.DirEntry) bool {
		return IsArchive(filepath.Join(directory, History{ID: entry.Name()}.getDirectory("backups")))
	})
}

// OpenArchive returns the archive at a directory path or URL. It performs no I/O.
func OpenArchive(location string, keys Keys) (*Archive, error) {
	storage, err := OpenStorage(location)
	if err != nil {
		return nil, err
	}
	return NewArchive(storage, keys), nil
}

// HistorySummary describes a history to a person who is choosing one.
type HistorySummary struct {
	ID string `json:"cluster"`
	// Parent is the history that it was restored from.
	Parent string `json:"parent,omitempty"`
	// ArchivedAt is when its newest object was written.
	ArchivedAt time.Time `json:"archived_at"`
	Index      uint64    `json:"index"`
	// State is StateActive, StateSealed, StateSuperseded or StateFork.
	State string `json:"state"`
}

// The states of a HistorySummary.
const (
	StateActive     = "active"
	StateSealed     = "sealed"
	StateSuperseded = "superseded"
	StateFork       = "fork"
)

// SummarizeHistories describes each history, the most recently written first.
func (a *Archive) SummarizeHistories(ctx context.Context) ([]HistorySummary, error) {
	histories, err := a.ListHistories(ctx)
	if err != nil {
		return nil, err
	}
	manifests := make([]Manifest, len(histories))
	for index, history := range histories {
		manifests[index], err = history.readLatestManifest(ctx)
		if err != nil {
			return nil, err
		}
	}
	summaries := make([]HistorySummary, len(histories))
	for index, manifest := range manifests {
		summary := HistorySummary{ID: histories[index].ID, ArchivedAt: manifest.Time, Index: manifest.Last.Index, State: StateActive}
		isSupersededBy := func(other Manifest) bool {
			return other.Lineage.GetSuccession().Supersedes(manifest.Lineage.GetSuccession())
		}
		forks := manifest.Lineage.Forks
		if len(forks) > 0 {
			summary.Parent = forks[len(forks)-1].Parent
		}
		switch {
		case slices.ContainsFunc(manifests, isSupersededBy):
			summary.State = StateSuperseded
		case len(forks) > 0 && forks[len(forks)-1].Independent:
			summary.State = StateFork
		case manifest.Sealed:
			summary.State = StateSealed
		}
		summaries[index] = summary
	}
	slices.SortStableFunc(summaries, func(a, b HistorySummary) int { return b.ArchivedAt.Compare(a.ArchivedAt) })
	return summaries, nil
}

// readLatestManifest returns a manifest with only a time for a history that has no manifests.
func (h History) readLatestManifest(ctx context.Context) (Manifest, error) {
	head, err := h.ReadHead(ctx, 0)
	if err != nil {
		return Manifest{}, err
	}
	if latest := head.GetLatest(); latest != nil {
		return *latest, nil
	}
	backups, err := h.ListBackups(ctx)
	if len(backups) == 0 {
		return Manifest{}, err
	}
	return Manifest{Time: backups[len(backups)-1].Time}, nil
}

// AmbiguousClusterError is returned when an id does not select exactly one history.
type AmbiguousClusterError struct {
	Archive, RequestedID string
	Histories            []HistorySummary
}

func (e *AmbiguousClusterError) Error() string {
	descriptions := make([]string, len(e.Histories))
	for index, history := range e.Histories {
		descriptions[index] = fmt.Sprintf("%s (%s, last written %s)", history.ID, history.State, history.ArchivedAt.UTC().Format(time.RFC3339))
	}
	if e.RequestedID != "" {
		return fmt.Sprintf("--cluster %q does not select one of the clusters in %s: %s", e.RequestedID, e.Archive, strings.Join(descriptions, ", "))
	}
	return fmt.Sprintf("%s holds %d clusters; select one with --cluster: %s", e.Archive, len(e.Histories), strings.Join(descriptions, ", "))
}

// SelectHistory returns the one history whose id starts with idPrefix, which may
// be empty if the archive holds only one.
func (a *Archive) SelectHistory(ctx context.Context, idPrefix string) (HistorySummary, error) {
	summaries, err := a.SummarizeHistories(ctx)
	if err != nil {
		return HistorySummary{}, err
	}
	if len(summaries) == 0 {
		return HistorySummary{}, fmt.Errorf("%s holds no backup", a)
	}
	prefix := strings.ToLower(strings.TrimSpace(idPrefix))
	matches := slices.DeleteFunc(slices.Clone(summaries), func(summary HistorySummary) bool {
		// The id of a history without manifests is itself only a prefix.
		return !strings.HasPrefix(summary.ID, prefix) && !strings.HasPrefix(prefix, summary.ID)
	})
	if len(matches) != 1 {
		return HistorySummary{}, &AmbiguousClusterError{Archive: a.String(), RequestedID: idPrefix, Histories: summaries}
	}
	return matches[0], nil
}
