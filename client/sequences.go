package client

import (
	"context"
	"errors"
	"iter"
	"net/http"
	"strconv"

	"example.com/numero/httpapi/wire"
)

// A PutOption qualifies PutSequence. IfRevision and By suit DeleteSequence too.
type PutOption func(*request)

// IfAbsent fails with ErrPreconditionFailed if the sequence exists.
func IfAbsent() PutOption { return func(r *request) { r.setHeader("If-None-Match", "*") } }

// IfRevision fails with ErrPreconditionFailed unless the sequence is at this revision.
func IfRevision(revision int) PutOption {
	return func(r *request) { r.setHeader("If-Match", `"`+strconv.Itoa(revision)+`"`) }
}

// By says on whose behalf the change is made. Revisions shows it.
func By(by wire.Attribution) PutOption {
	return func(r *request) { r.withParameter("actor", by.Actor).withParameter("source", by.Source) }
}

// DryRun checks the definition and saves nothing.
func DryRun() PutOption { return func(r *request) { r.withFlag("dry_run", true).markReadOnly() } }

// PutSequence creates a sequence or replaces its definition. The same
// definition again changes nothing, so it is safe to call at every start.
func (c *Client) PutSequence(ctx context.Context, key string, definition wire.Definition, options ...PutOption) (wire.Sequence, error) {
	r := newRequest(http.MethodPut, "/v1/sequences/{}", key).withBody(definition)
	for _, o := range options {
		o(r)
	}
	sequence, err := c.sendAndDecode[wire.Sequence](ctx, r)
	if errors.Is(err, ErrPreconditionFailed) {
		err = r.wrapFinalError(err) // an earlier attempt may be what changed the revision
	}
	return sequence, err
}

// Sequence reads a sequence.
func (c *Client) Sequence(ctx context.Context, key string) (wire.Sequence, error) {
	return c.sendAndDecode[wire.Sequence](ctx, get("/v1/sequences/{}", key))
}

// SequenceFilter narrows Sequences. Its zero value matches all.
type SequenceFilter struct {
	// Text holds words that are sought in the key, name, description, category, format and numbers.
	Text     string
	Category string
	Enabled  *bool
}

// Sequences lists the tenant's sequences by key.
func (c *Client) Sequences(ctx context.Context, filter SequenceFilter) iter.Seq2[wire.Sequence, error] {
	r := get("/v1/sequences").withParameter("q", filter.Text).withParameter("category", filter.Category)
	if filter.Enabled != nil {
		r.withParameter("enabled", strconv.FormatBool(*filter.Enabled))
	}
	return c.iteratePages[wire.Sequence](ctx, r)
}

// Categories lists the categories that the tenant's sequences name.
func (c *Client) Categories(ctx context.Context) iter.Seq2[string, error] {
	return c.iteratePages[string](ctx, get("/v1/categories"))
}

// DeleteSequence deletes a sequence; one that has issued numbers, only with
// force. Its counters stay, so a sequence made again with its key continues.
func (c *Client) DeleteSequence(ctx context.Context, key string, force bool, options ...PutOption) error {
	r := newRequest(http.MethodDelete, "/v1/sequences/{}", key).withFlag("force", force)
	for _, o := range options {
		o(r)
	}
	return c.sendDelete(ctx, r)
}

// Revisions lists a sequence's definitions, newest first.
func (c *Client) Revisions(ctx context.Context, key string) iter.Seq2[wire.Revision, error] {
	return c.iteratePages[wire.Revision](ctx, get("/v1/sequences/{}/revisions", key))
}

// Scopes lists a sequence's scopes.
func (c *Client) Scopes(ctx context.Context, sequence string, options ...ListOption) iter.Seq2[wire.Scope, error] {
	return c.iteratePages[wire.Scope](ctx, get("/v1/sequences/{}/scopes", sequence).withListOptions(options))
}

// PutScope registers, disables or enables a scope.
func (c *Client) PutScope(ctx context.Context, sequence string, scope wire.ScopeRequest) (wire.Scope, error) {
	return c.sendAndDecode[wire.Scope](ctx, post(scope, "/v1/sequences/{}/scopes", sequence))
}
