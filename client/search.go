package client

import (
	"context"
	"iter"

	"example.com/numero/api"
)

// A ListOption narrows or orders Scopes, Counters and Tokens. Without one their
// order is unspecified. With one, the server scans the whole list for each page.
type ListOption func(*request)

// Search keeps the items that contain every word of text, in any letter case,
// and sorts them by name unless SortBy is given.
func Search(text string) ListOption { return func(r *request) { r.withParameter("q", text) } }

// SortBy sorts by api.SortByName or, for Tokens, by api.SortByCreated or api.SortByExpires.
func SortBy(field string) ListOption { return func(r *request) { r.withParameter("sort", field) } }

// Descending reverses the order.
func Descending() ListOption { return func(r *request) { r.withParameter("order", "desc") } }

func (r *request) withListOptions(options []ListOption) *request {
	for _, apply := range options {
		apply(r)
	}
	return r
}

// FindNear is Find for a number that a person typed or pasted. It also matches
// numbers that differ in letter case, white space, punctuation, character width
// or invisible characters. Each Explanation has the number as it is printed.
func (c *Client) FindNear(ctx context.Context, number, scope string, options ...ExplainOption) iter.Seq2[api.Explanation, error] {
	return c.iteratePages[api.Explanation](ctx, get("/v1/explain").withNumber(number, scope, options).withFlag("near", true))
}
