package client

import (
	"cmp"
	"context"
	"crypto/rand"
	"fmt"

	"example.com/numero/httpapi/wire"
)

// Reservation is the response to a reserve or a confirm.
type Reservation struct {
	wire.Reservation
	// Replayed is true if an earlier attempt or call already got these numbers.
	Replayed bool `json:"replayed,omitzero"`
}

// Reserve takes the next number of a sequence.
func (c *Client) Reserve(ctx context.Context, sequence string, options ...Option) (string, error) {
	p := pendingReservePool.Get().(*pendingReserve)
	defer p.release()
	p.call.Sequence, p.result.Numbers = sequence, p.singleNumber[:0]
	if err := c.reserve(ctx, p, options); err != nil {
		return "", err
	}
	return p.result.Numbers[0], nil
}

// ReserveN takes the next count numbers of a sequence, all or none, in ascending order.
func (c *Client) ReserveN(ctx context.Context, sequence string, count int, options ...Option) ([]string, error) {
	reservation, err := c.Draw(ctx, sequence, wire.Draw{Count: &count}, options...)
	return reservation.Numbers, err
}

// Draw is Reserve with the whole request and the whole response.
func (c *Client) Draw(ctx context.Context, sequence string, draw wire.Draw, options ...Option) (Reservation, error) {
	p := pendingReservePool.Get().(*pendingReserve)
	defer p.release()
	p.call = wire.Call{Sequence: sequence, Draw: draw}
	if err := c.reserve(ctx, p, options); err != nil {
		return Reservation{}, err
	}
	return p.result, nil
}

// reserve applies options to p.call, and retries until p.result is set or an error is final.
func (c *Client) reserve(ctx context.Context, p *pendingReserve, options []Option) error {
	for _, o := range options {
		o.apply(&p.call)
	}
	if err := cmp.Or(checkName(p.call.Sequence), checkKey(p.call.IdempotencyKey)); err != nil {
		return err
	}
	err := c.retry(ctx, &request{kind: keyed}, func(timeout attemptTimeout) *failure { return c.batcher.attemptReserve(ctx, p, timeout) })
	if err == nil {
		c.reportWarnings(p.call.Sequence, p.result.Warnings)
	}
	return err
}

// reserveUnbatched makes one attempt in a request of its own. If it returns nil, p.result is set.
func (c *Client) reserveUnbatched(ctx context.Context, p *pendingReserve, timeout attemptTimeout) *failure {
	p.call.IdempotencyKey = cmp.Or(p.call.IdempotencyKey, p.key.String())
	if p.call.IdempotencyKey == "" {
		p.call.IdempotencyKey = rand.Text()
	}
	r := post(p.call.Draw, "/v1/sequences/{}/reserve", p.call.Sequence).withKey(IdempotencyKey(p.call.IdempotencyKey))
	if r.err != nil {
		return &failure{err: r.err}
	}
	r.reportsLeader = true
	return c.attempt(ctx, r, timeout, func(res *response) error {
		p.result.Replayed = res.isReplayed()
		return res.parseBody(func(body []byte) error { return parseReservation(body, p) })
	})
}

func (c *Client) reportWarnings(sequence string, warnings []wire.Warning) {
	if c.config.OnWarning != nil {
		for _, warning := range warnings {
			c.config.OnWarning(sequence, warning)
		}
	}
}

// ReserveAll makes several reserves and confirms, all or none, and returns their results in order.
func (c *Client) ReserveAll(ctx context.Context, items wire.ItemsRequest, key ...IdempotencyKey) ([]wire.Reservation, error) {
	r := post(items, "/v1/reserve").withKey(key...)
	r.reportsLeader = true
	response, err := c.sendAndDecode[wire.ItemsResponse](ctx, r)
	if err != nil {
		return nil, err
	}
	if len(response.Items) != len(items.Items) {
		return nil, fmt.Errorf("%w: %d answers to %d items", errNotNumero, len(response.Items), len(items.Items))
	}
	for i, item := range response.Items {
		c.reportWarnings(items.Items[i].Sequence, item.Warnings)
	}
	return response.Items, nil
}

// Preview says what a reserve would give. It consumes nothing.
func (c *Client) Preview(ctx context.Context, sequence string, draw wire.Draw) (wire.Preview, error) {
	return c.sendAndDecode[wire.Preview](ctx, post(draw, "/v1/sequences/{}/preview", sequence).markReadOnly())
}

// PreviewDefinition is Preview for a definition that is not saved.
func (c *Client) PreviewDefinition(ctx context.Context, preview wire.PreviewRequest) (wire.Preview, error) {
	return c.sendAndDecode[wire.Preview](ctx, post(preview, "/v1/preview").markReadOnly())
}

// Hold keeps a number for a form that is still open.
func (c *Client) Hold(ctx context.Context, sequence string, hold wire.HoldRequest) (wire.Hold, error) {
	return c.sendAndDecode[wire.Hold](ctx, post(hold, "/v1/sequences/{}/holds", sequence))
}

// Confirm issues a held number.
func (c *Client) Confirm(ctx context.Context, sequence string, confirm wire.ConfirmRequest, key ...IdempotencyKey) (Reservation, error) {
	var result Reservation
	err := c.sendWithRetries(ctx, post(confirm, "/v1/sequences/{}/holds/confirm", sequence).withKey(key...), func(res *response) (err error) {
		result.Replayed = res.isReplayed()
		result.Reservation, err = res.decode[wire.Reservation]()
		return err
	})
	return result, err
}
