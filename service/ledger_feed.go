package service

import (
	"context"
	"time"

	"example.com/numero/api"
	"example.com/numero/fsm"
	"example.com/numero/internal/catalog"
)

// feedPollInterval is how often a waiting feed looks for newly applied entries.
const feedPollInterval = 25 * time.Millisecond

// FeedQuery selects a part of the tenant's feed.
type FeedQuery struct {
	// After is a NextCursor, the id of a record, api.FeedEnd, or empty for the oldest record.
	After string
	// Wait is how long to wait if no record is ready.
	Wait time.Duration
	// Sequence is a key, or empty for every sequence that the principal can access.
	Sequence string
	// Expand returns one record for each number. A page never ends inside a batch,
	// so it may exceed PageSize by one batch.
	Expand   bool
	PageSize int
}

// ReadFeed returns the records of the principal's tenant in commit order. It fails
// with cursor_expired if retention has deleted records after the cursor, and with
// cursor_diverged if the cursor is from a history that a restore lost.
func (l *Ledger) ReadFeed(ctx context.Context, principal Principal, query FeedQuery) (api.Feed, error) {
	return l.executor.run(ctx, principal, PermissionRead, func(e *execution) (api.Feed, error) {
		page, err := PageRequest{PageSize: query.PageSize}.parse()
		if err == nil && query.Sequence != "" {
			err = principal.AuthorizeSequence("sequence", query.Sequence)
		}
		if err == nil && (query.Wait < 0 || query.Wait > api.MaxFeedWait) {
			err = NewInvalidError("wait", catalog.FeedWaitInvalid(api.MaxFeedWait.String()))
		}
		if err != nil {
			return api.Feed{}, err
		}
		remaining := query
		remaining.PageSize = page.size
		deadline := time.Now().Add(query.Wait)
		for {
			appliedIndex := e.node.GetState().GetAppliedIndex()
			feed, err := e.read(func(view *fsm.View) (api.Feed, error) { return readFeedPage(principal, view, &remaining) })
			err = findFirstError(err, checkTokenLive(e.node, principal))
			if err != nil || len(feed.Items) > 0 || feed.HasMore || !e.waitForEntryAfter(appliedIndex, deadline) {
				return feed, err
			}
			remaining.After = feed.NextCursor
		}
	})
}

// waitForEntryAfter reports whether this node applied another entry before the
// deadline. It gives up early if the node stops serving, so that the client moves on.
func (e *execution) waitForEntryAfter(appliedIndex uint64, deadline time.Time) bool {
	for time.Now().Before(deadline) && e.node.CheckReady() == nil {
		select {
		case <-e.ctx.Done():
			return false
		case <-time.After(feedPollInterval):
		}
		if e.node.GetState().GetAppliedIndex() > appliedIndex {
			return true
		}
	}
	return false
}

func readFeedPage(principal Principal, view *fsm.View, query *FeedQuery) (feed api.Feed, err error) {
	if query.Sequence != "" {
		_, err = view.GetSequence(principal.tenant, query.Sequence)
		if err != nil {
			return feed, err
		}
	}
	includesSequence := func(key string) bool {
		return principal.canAccessSequence(key) && (query.Sequence == "" || query.Sequence == key)
	}
	scan := fsm.FeedQuery{Tenant: principal.tenant, After: query.After, IncludesSequence: includesSequence}
	feed.NextCursor, feed.HasMore, err = view.ScanFeed(scan, func(record *fsm.Record) bool {
		if len(feed.Items) >= query.PageSize {
			return false
		}
		converted := convertRecord(record)
		converted.Sequence = record.Revision.Key
		if !query.Expand || !record.Kind.HasNumbers() {
			feed.Items = append(feed.Items, converted)
			return true
		}
		printer := record.Revision.NewPrinter(&record.Allocation)
		for value := range record.Revision.IterateValues(&record.Allocation) {
			feed.Items = append(feed.Items, selectRecordNumber(converted, string(printer.Append(nil, value)), convertValue(value)))
		}
		return true
	})
	return feed, err
}
