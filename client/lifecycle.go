package client

import (
	"context"
	"iter"

	"example.com/numero/httpapi/wire"
)

// Counters lists a sequence's counters, in one scope or, if it is empty, in all.
func (c *Client) Counters(ctx context.Context, sequence, scope string, options ...ListOption) iter.Seq2[wire.Counter, error] {
	return c.iteratePages[wire.Counter](ctx, get("/v1/sequences/{}/counters", sequence).withParameter("scope", scope).withListOptions(options))
}

// Advance moves a counter forward, never back.
func (c *Client) Advance(ctx context.Context, sequence string, advance wire.AdvanceRequest) (wire.Advance, error) {
	r := post(advance, "/v1/sequences/{}/advance", sequence)
	r.readOnly = advance.DryRun
	return c.sendAndDecode[wire.Advance](ctx, r)
}

// Import records up to wire.MaxImportRows numbers that another system issued,
// and moves the counters past them.
func (c *Client) Import(ctx context.Context, sequence string, rows wire.ImportRequest) (wire.Import, error) {
	r := post(rows, "/v1/sequences/{}/import", sequence)
	r.readOnly = rows.DryRun
	return c.sendAndDecode[wire.Import](ctx, r)
}

// Claim takes a number that was typed by hand, so that it is never issued.
func (c *Client) Claim(ctx context.Context, sequence string, claim wire.ClaimRequest, key ...IdempotencyKey) (wire.Marked, error) {
	// The response may wait for the archive, which takes longer than a keyed request's first timeout.
	return c.sendAndDecode[wire.Marked](ctx, post(claim, "/v1/sequences/{}/claim", sequence).withKey(key...).withKind(ordinary))
}

// Void marks a number as unused. It is not issued again.
func (c *Client) Void(ctx context.Context, sequence string, void wire.VoidRequest) (wire.Marked, error) {
	return c.sendAndDecode[wire.Marked](ctx, post(void, "/v1/sequences/{}/void", sequence))
}

// ClosePeriods makes the dates through a day immutable, and expires their holds.
// An earlier day than the last closed one needs Reopen.
func (c *Client) ClosePeriods(ctx context.Context, sequence string, through wire.CloseRequest) (wire.CloseRequest, error) {
	return c.sendAndDecode[wire.CloseRequest](ctx, post(through, "/v1/sequences/{}/close", sequence))
}

// Erase removes the matching callers' text from the ledger and the counters.
func (c *Client) Erase(ctx context.Context, sequence string, erase wire.EraseRequest) (wire.Erasure, error) {
	return c.sendAndDecode[wire.Erasure](ctx, post(erase, "/v1/sequences/{}/erase", sequence).withKind(long))
}
