package client

import (
	"context"
	"encoding/json/jsontext"
	"io"
	"iter"

	"example.com/numero/httpapi/wire"
)

// LedgerFilter narrows the ledger. Its zero value matches all, oldest first.
type LedgerFilter struct {
	// From and To are RFC 3339 instants, or dates in the sequence's zone. Both are inclusive.
	From, To string
	// Dates selects numbers by their document date, each with its later events.
	Dates Dates

	Scope, Source, Caller, Actor, Reference, Kind string

	NewestFirst bool
	// Expand gives a record to each number of a batch.
	Expand bool
}

func (f LedgerFilter) newRequest(sequence string) *request {
	r := get("/v1/sequences/{}/ledger", sequence).withParameter("from", f.From).withParameter("to", f.To).
		withParameter("scope", f.Scope).withParameter("source", f.Source).withParameter("caller", f.Caller).withParameter("actor", f.Actor).
		withParameter("reference", f.Reference).withParameter("kind", f.Kind).withFlag("expand", f.Expand)
	SelectDates(f.Dates)(r)
	if f.NewestFirst {
		r.withParameter("order", "desc")
	}
	return r
}

// Ledger lists who took which numbers of a sequence, and when.
func (c *Client) Ledger(ctx context.Context, sequence string, filter LedgerFilter) iter.Seq2[wire.Record, error] {
	return c.iteratePages[wire.Record](ctx, filter.newRequest(sequence))
}

// LedgerJSON is Ledger for a caller that passes records on: it yields each as the node encoded it.
func (c *Client) LedgerJSON(ctx context.Context, sequence string, filter LedgerFilter) iter.Seq2[jsontext.Value, error] {
	return c.iteratePages[jsontext.Value](ctx, filter.newRequest(sequence))
}

// LedgerCSV streams the ledger to w as CSV.
func (c *Client) LedgerCSV(ctx context.Context, sequence string, filter LedgerFilter, w io.Writer) error {
	return c.streamResponse(ctx, filter.newRequest(sequence).withParameter("format", "csv"), w)
}

// Gaps lists the values that no document bears, in one scope or, if it is empty, in all.
func (c *Client) Gaps(ctx context.Context, sequence, scope string, options ...ListOption) iter.Seq2[wire.Gap, error] {
	return c.iteratePages[wire.Gap](ctx, get("/v1/sequences/{}/gaps", sequence).withParameter("scope", scope).withListOptions(options))
}

// GapsCSV streams the gaps to w as CSV.
func (c *Client) GapsCSV(ctx context.Context, sequence, scope string, w io.Writer, options ...ListOption) error {
	return c.streamResponse(ctx, get("/v1/sequences/{}/gaps", sequence).withParameter("scope", scope).withParameter("format", "csv").withListOptions(options), w)
}

// An ExplainOption refines Explain, Find and FindNear.
type ExplainOption func(*request)

// OnDate selects the period of a number that does not print it, as allow_repeats
// permits. The default is today.
func OnDate(date string) ExplainOption { return func(r *request) { r.withParameter("date", date) } }

func (r *request) withNumber(number, scope string, options []ExplainOption) *request {
	for _, option := range options {
		option(r)
	}
	return r.withParameter("number", number).withParameter("scope", scope)
}

// Explain says what became of a number.
func (c *Client) Explain(ctx context.Context, sequence, number, scope string, options ...ExplainOption) (wire.Explanation, error) {
	return c.sendAndDecode[wire.Explanation](ctx, get("/v1/sequences/{}/explain", sequence).withNumber(number, scope, options))
}

// Find is Explain for every sequence, and without a scope every scope, that could print the number.
func (c *Client) Find(ctx context.Context, number, scope string, options ...ExplainOption) iter.Seq2[wire.Explanation, error] {
	return c.iteratePages[wire.Explanation](ctx, get("/v1/explain").withNumber(number, scope, options))
}

// Refusals lists a sequence's recently rejected reserves, newest first.
func (c *Client) Refusals(ctx context.Context, sequence string) iter.Seq2[wire.Refusal, error] {
	return c.iteratePages[wire.Refusal](ctx, get("/v1/sequences/{}/refusals", sequence))
}

// Activity lists how many numbers were issued in each hour. From and to are as in LedgerFilter.
func (c *Client) Activity(ctx context.Context, sequence, from, to string) iter.Seq2[wire.Activity, error] {
	return c.iteratePages[wire.Activity](ctx, get("/v1/sequences/{}/activity", sequence).withParameter("from", from).withParameter("to", to))
}
