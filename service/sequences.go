package service

import (
	"cmp"
	"context"
	"maps"
	"math"
	"slices"
	"time"

	"example.com/numero/api"
	"example.com/numero/cluster"
	"example.com/numero/fsm"
	"example.com/numero/internal/fairshare"
)

// Sequences reads and edits definitions. sequences_edit.go has the edits.
type Sequences struct {
	executor *executor
	// namespaceLocks is a mutex for each namespace of each tenant. Every saved
	// edit makes the concurrent analyses in its namespace stale, so they queue.
	namespaceLocks *fairshare.Semaphore
}

func newSequences(shared *executor) *Sequences {
	return &Sequences{executor: shared, namespaceLocks: fairshare.NewSemaphore(math.MaxInt, 1)}
}

// Get returns a sequence that is not deleted.
func (s *Sequences) Get(ctx context.Context, principal Principal, key string) (api.Sequence, error) {
	return s.executor.runOnSequence(ctx, principal, PermissionRead, key, func(e *execution) (api.Sequence, error) {
		return e.readLiveSequence(func(view *fsm.View, sequence *fsm.Sequence) (api.Sequence, error) {
			return describeSequence(view, sequence, e.node.Now())
		})
	})
}

func describeSequence(view *fsm.View, sequence *fsm.Sequence, now time.Time) (api.Sequence, error) {
	revision := sequence.Current
	progress, err := view.GetProgress(sequence, now, cluster.GetZoneOffset)
	return api.Sequence{
		Key: revision.Key, Definition: convertDefinition(revision), Revision: int(sequence.Revision), ResolvedReset: revision.Rule.GetReset().String(),
		CreatedAt: convertTime(sequence.CreatedAt), UpdatedAt: convertTime(revision.Time), Used: len(sequence.Used) > 0,
		Issued: api.Value(progress.Issued), LastIssuedAt: convertTime(progress.LastAt), Next: progress.Next,
		MaxUsed: computeMaxUsed(revision, progress.Last), Floor: api.Value(progress.Floor),
		ClosedThrough: formatClosedThrough(sequence.GetFirstOpenDay(nil)), Restarts: int(revision.RestartCount),
	}, err
}

// SequenceQuery selects a page of sequences. An empty field selects all.
type SequenceQuery struct {
	// Text holds words, each of which must be in the key, name, description, category,
	// format or next number, in any letter case, or be a number that the sequence can print.
	Text     string
	Category string
	Enabled  *bool
	PageRequest
}

func isSequenceVisible(principal Principal, sequence *fsm.Sequence) bool {
	return !sequence.Current.Deleted && principal.canAccessSequence(sequence.Current.Key)
}

// List returns the matching sequences that the principal can access, by key.
func (s *Sequences) List(ctx context.Context, principal Principal, query SequenceQuery) (api.Page[api.Sequence], error) {
	matchesFilters := func(sequence *fsm.Sequence) bool {
		revision := sequence.Current
		return isSequenceVisible(principal, sequence) &&
			(query.Enabled == nil || *query.Enabled != revision.Disabled) &&
			(query.Category == "" || query.Category == revision.Category)
	}
	return s.executor.run(ctx, principal, PermissionRead, func(e *execution) (api.Page[api.Sequence], error) {
		words, err := parseSearchText(query.Text)
		if err != nil {
			return api.Page[api.Sequence]{}, err
		}
		return readPage(e, query.PageRequest, func(view *fsm.View, page pageRange) ([]api.Sequence, pageCursor, error) {
			now := e.node.Now()
			sequences, next, err := view.ListSequences(principal.tenant, page.item, page.size, func(sequence *fsm.Sequence) bool {
				return matchesFilters(sequence) && matchesSequence(view, sequence, words, now)
			})
			items := make([]api.Sequence, len(sequences))
			for index := 0; index < len(sequences) && err == nil; index++ {
				items[index], err = describeSequence(view, sequences[index], now)
			}
			return items, pageCursor{item: next}, err
		})
	})
}

// ListCategories returns the categories of the sequences that the principal can access.
func (s *Sequences) ListCategories(ctx context.Context, principal Principal, request PageRequest) (api.Page[string], error) {
	return s.executor.run(ctx, principal, PermissionRead, func(e *execution) (api.Page[string], error) {
		return readPage(e, request, func(view *fsm.View, page pageRange) ([]string, pageCursor, error) {
			categories := map[string]bool{}
			_, _, err := view.ListSequences(principal.tenant, "", 1, func(sequence *fsm.Sequence) bool {
				if isSequenceVisible(principal, sequence) && sequence.Current.Category != "" {
					categories[sequence.Current.Category] = true
				}
				return false
			})
			items, next := slicePage(slices.Sorted(maps.Keys(categories)), page)
			return items, next, err
		})
	})
}

// ListRevisions returns the revisions of a sequence, newest first.
func (s *Sequences) ListRevisions(ctx context.Context, principal Principal, key string, request PageRequest) (api.Page[api.Revision], error) {
	return s.executor.runOnSequence(ctx, principal, PermissionRead, key, func(e *execution) (api.Page[api.Revision], error) {
		return readSequencePage(e, request, func(view *fsm.View, sequence *fsm.Sequence, page pageRange) ([]api.Revision, pageCursor, error) {
			revisions, err := view.ListRevisions(sequence, cmp.Or(uint32(decodeOffset(page.item)), math.MaxUint32), page.size)
			var next pageCursor
			if len(revisions) > 0 {
				next.item = encodeOffset(int(revisions[len(revisions)-1].Serial) - 1)
			}
			return convertSlice(revisions, convertRevision), next, err
		})
	})
}

func convertRevision(revision *fsm.Revision) api.Revision {
	return api.Revision{
		Revision: int(revision.Serial), Time: convertTime(revision.Time), Caller: revision.Attribution.Caller, Deleted: revision.Deleted,
		Definition: convertDefinition(revision), Attribution: convertAttribution(revision.Attribution),
	}
}
