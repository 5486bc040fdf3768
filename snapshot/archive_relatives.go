package snapshot

import (
	"context"
	"errors"
	"io/fs"
	"slices"
	"time"

	"example.com/numero/internal/lineage"
)

// Relative is another history in an archive that shares an ancestor with a given one.
type Relative struct {
	// Manifest is the relative's newest.
	Manifest Manifest `json:"manifest"`
	// ExcessMovement bounds how far any of its counters is ahead of the given history's.
	ExcessMovement int64 `json:"excess_movement"`
}

// Relatives is what an archive knows about the family of a history.
type Relatives struct {
	Archived []Relative `json:"archived"`
	// Unarchived lists the histories that were restored from this archive and
	// have no manifest in it. How far they moved is unknown.
	Unarchived []string `json:"unarchived"`
}

// GetExcessMovement returns the largest ExcessMovement of the archived relatives.
func (r Relatives) GetExcessMovement() (excess int64) {
	for _, relative := range r.Archived {
		excess = max(excess, relative.ExcessMovement)
	}
	return excess
}

// ListUnknownHistories returns the ids in Unarchived that are not in Archived, sorted and without repeats.
func (r Relatives) ListUnknownHistories() []string {
	unknown := slices.Compact(slices.Sorted(slices.Values(r.Unarchived)))
	return slices.DeleteFunc(unknown, func(id string) bool {
		return slices.ContainsFunc(r.Archived, func(relative Relative) bool { return relative.Manifest.Lineage.History == id })
	})
}

// FindRelatives returns the other histories that share an ancestor with own. It
// leaves out those with an older epoch, which an earlier unseal has skipped past.
func (a *Archive) FindRelatives(ctx context.Context, own lineage.Lineage) (Relatives, error) {
	histories, err := a.ListHistories(ctx)
	if err != nil {
		return Relatives{}, err
	}
	var relatives Relatives
	known := map[string]bool{own.History: true}
	for _, fork := range own.Forks {
		known[fork.Parent] = true
	}
	// parents are the histories whose restores matter. A format-1 parent has no manifest.
	parents := map[string]bool{own.History: true}
	if own.Pending {
		parents[own.Forks[len(own.Forks)-1].Parent] = true
	}
	for _, history := range histories {
		head, err := history.ReadHead(ctx, 0)
		if err != nil {
			return Relatives{}, err
		}
		latest := head.GetLatest()
		if latest == nil || history.ID == own.History {
			continue
		}
		known[history.ID] = true
		if excess, related := own.GetExcessMovement(latest.Lineage); related && latest.Lineage.Epoch >= own.Epoch {
			relatives.Archived = append(relatives.Archived, Relative{Manifest: *latest, ExcessMovement: excess})
			parents[history.ID] = true
		}
	}
	for id := range parents {
		children, err := a.storage.List(ctx, a.GetHistory(id).getDirectory("restores"), "")
		if err != nil {
			return Relatives{}, err
		}
		relatives.Unarchived = append(relatives.Unarchived, slices.DeleteFunc(children, func(id string) bool { return known[id] })...)
	}
	slices.Sort(relatives.Unarchived)
	return relatives, nil
}

// RecordRestore notes that the history was restored as the history with id child.
func (h History) RecordRestore(ctx context.Context, child string, now time.Time) error {
	return h.archive.createRecord(ctx, h.getDirectory("restores")+child, now.UTC())
}

// SuccessionLog reads and extends the list of unsealed histories of one family.
// The records have consecutive numbers, so that polling costs one Open and no List.
// It is not safe for concurrent use.
type SuccessionLog struct {
	archive     *Archive
	family      string
	recordCount uint64
	successions []lineage.Succession
}

// OpenSuccessionLog returns the log of a family. It performs no I/O.
func (a *Archive) OpenSuccessionLog(family string) *SuccessionLog {
	return &SuccessionLog{archive: a, family: family}
}

func (l *SuccessionLog) getNextName() string {
	return "successions/" + l.family + "/" + formatIndex(l.recordCount+1)
}

// Read returns every intact record. It fetches only those that are new since the last call.
func (l *SuccessionLog) Read(ctx context.Context) ([]lineage.Succession, error) {
	for {
		succession, err := l.archive.readRecord[lineage.Succession](ctx, l.getNextName())
		switch {
		case errors.Is(err, fs.ErrNotExist):
			return l.successions, nil
		case err == nil:
			l.successions = append(l.successions, succession)
		case !IsDamaged(err):
			return nil, err
		}
		l.recordCount++
	}
}

// Add appends a record, unless the log has an equal one.
func (l *SuccessionLog) Add(ctx context.Context, succession lineage.Succession) error {
	for !slices.Contains(l.successions, succession) {
		if err := l.archive.createRecord(ctx, l.getNextName(), succession); err != nil && !errors.Is(err, fs.ErrExist) {
			return err
		}
		if _, err := l.Read(ctx); err != nil {
			return err
		}
	}
	return nil
}
