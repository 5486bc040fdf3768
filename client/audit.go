package client

import (
	"context"
	"io"
	"iter"
	"strconv"
	"time"

	"example.com/numero/api"
)

// followWait is below the timeout of an ordinary request, so that a follower
// soon leaves a node that has stopped responding.
const followWait = 4 * time.Second

// Dates selects by the dates of documents, whenever their records were written.
// Each field is optional.
type Dates struct {
	// Period is the name of a period, such as 2026, FY2026, 2026-Q4 or 2026-12.
	Period string
	// DateFrom and DateTo are inclusive days, such as 2026-12-31.
	DateFrom, DateTo string
}

// SelectDates limits Counters, Gaps or Report to document dates.
func SelectDates(dates Dates) ListOption {
	return func(r *request) {
		r.withParameter("period", dates.Period).withParameter("date_from", dates.DateFrom).withParameter("date_to", dates.DateTo)
	}
}

// Report lists what became of each counter's values, in one scope or, if it is empty, in all.
func (c *Client) Report(ctx context.Context, sequence, scope string, options ...ListOption) iter.Seq2[api.ReportItem, error] {
	return c.iteratePages[api.ReportItem](ctx, newReportRequest(sequence, scope, options))
}

// ReportCSV streams the report to w as CSV.
func (c *Client) ReportCSV(ctx context.Context, sequence, scope string, w io.Writer, options ...ListOption) error {
	return c.streamResponse(ctx, newReportRequest(sequence, scope, options).withParameter("format", "csv"), w)
}

func newReportRequest(sequence, scope string, options []ListOption) *request {
	return get("/v1/sequences/{}/report", sequence).withParameter("scope", scope).withListOptions(options)
}

// FeedQuery selects a part of the tenant's ledger feed.
type FeedQuery struct {
	// After is a NextCursor, the ID of a record, api.FeedEnd, or empty for the oldest record.
	After string
	// Sequence is a key, or empty for every sequence.
	Sequence string
	// Expand gives a record to each number of a batch. They share the batch's ID.
	Expand bool
}

// ReadFeed returns the next records of the tenant in commit order, without waiting
// for any. It fails with ErrCursorExpired or ErrCursorDiverged rather than skip a record.
func (c *Client) ReadFeed(ctx context.Context, query FeedQuery) (api.Feed, error) {
	return c.readFeedPage(ctx, query, 0)
}

func (c *Client) readFeedPage(ctx context.Context, query FeedQuery, wait time.Duration) (api.Feed, error) {
	return c.sendAndDecode[api.Feed](ctx, get("/v1/ledger").withParameter("after", query.After).withParameter("sequence", query.Sequence).
		withFlag("expand", query.Expand).withParameter("wait", wait.String()).withParameter("page_size", strconv.Itoa(api.MaxPageSize)))
}

// FollowFeed yields each page of the feed as its records are committed, across
// failovers, until ctx ends or an error is yielded. A page may be empty. To resume
// without loss or repetition, store its NextCursor together with its records.
func (c *Client) FollowFeed(ctx context.Context, query FeedQuery) iter.Seq2[api.Feed, error] {
	return func(yield func(api.Feed, error) bool) {
		remaining := query
		// The first request does not wait, so that a retry cannot move api.FeedEnd.
		for wait := time.Duration(0); ; wait = followWait {
			page, err := c.readFeedPage(ctx, remaining, wait)
			if !yield(page, err) || err != nil {
				return
			}
			remaining.After = page.NextCursor
		}
	}
}

// AuditLogFilter narrows the audit log. Its zero value matches all, oldest first.
type AuditLogFilter struct {
	// Action is an action such as token.create, or a resource such as token.
	Action      string
	NewestFirst bool
}

// AuditLog lists administrative actions: those of the client's tenant if its token
// or its Config names one, and otherwise all.
func (c *Client) AuditLog(ctx context.Context, filter AuditLogFilter) iter.Seq2[api.AuditRecord, error] {
	r := get("/v1/audit-log").withParameter("action", filter.Action)
	if filter.NewestFirst {
		r.withParameter("order", "desc")
	}
	return c.iteratePages[api.AuditRecord](ctx, r)
}

// AuditPublicKey returns the key that verifies the cluster's checkpoints, for audit.ParsePublicKey.
func (c *Client) AuditPublicKey(ctx context.Context) (api.PublicKey, error) {
	return c.sendAndDecode[api.PublicKey](ctx, get("/v1/audit-key"))
}

// Checkpoints lists the daily and closing checkpoints of one period or, if it is empty, of all.
func (c *Client) Checkpoints(ctx context.Context, sequence, period string) iter.Seq2[api.Checkpoint, error] {
	return c.iteratePages[api.Checkpoint](ctx, get("/v1/sequences/{}/checkpoints", sequence).withParameter("period", period))
}

// AuditExport streams the signed evidence of one period to w, as a ZIP file that
// audit.Verify checks. The period is empty for a sequence that never resets.
func (c *Client) AuditExport(ctx context.Context, sequence, period string, w io.Writer) error {
	return c.streamResponse(ctx, get("/v1/sequences/{}/audit-export", sequence).withParameter("period", period), w)
}
