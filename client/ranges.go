package client

import (
	"context"
	"iter"
	"net/http"
	"net/url"
	"strings"

	"example.com/numero/api"
)

// Restart makes PutSequence start new counters, so that any field can change. The
// new format must share no text with one that the sequence has issued under.
func Restart() PutOption { return func(r *request) { r.withFlag("restart", true) } }

// AddRange grants a range of values to a sequence whose definition has Ranges.
// The same range again changes nothing.
func (c *Client) AddRange(ctx context.Context, sequence string, granted api.RangeRequest) (api.Range, error) {
	return c.sendAndDecode[api.Range](ctx, post(granted, "/v1/sequences/{}/ranges", sequence))
}

// Ranges lists a sequence's ranges, in one scope or, if it is empty, in all.
func (c *Client) Ranges(ctx context.Context, sequence, scope string) iter.Seq2[api.Range, error] {
	return c.iteratePages[api.Range](ctx, get("/v1/sequences/{}/ranges", sequence).withParameter("scope", scope))
}

// DeleteScope purges a scope's counters and ledger. The scope can never be used
// again. Of the options, only By applies.
func (c *Client) DeleteScope(ctx context.Context, sequence, scope string, options ...PutOption) error {
	if scope == "" {
		return newInvalidError("scope is empty")
	}
	r := newRequest(http.MethodDelete, "/v1/sequences/{}/scopes/", sequence).withKind(long)
	// Escaped dots keep the scope ".." from being read as a relative path.
	r.path += strings.ReplaceAll(url.PathEscape(scope), ".", "%2E")
	for _, applyOption := range options {
		applyOption(r)
	}
	return c.sendDelete(ctx, r)
}
