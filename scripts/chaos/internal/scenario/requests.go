//go:build linux

package scenario

import (
	"context"
	"net/http"
	"time"

	"example.com/numero/api"
	"example.com/numero/httpapi/wire"
	"example.com/numero/internal/testcluster"
	"example.com/numero/scripts/chaos/internal/faultcluster"
	"example.com/numero/scripts/chaos/internal/history"
)

const holdTTL = 2 * time.Second

func formatPath(sequence, suffix string) string { return "/v1/sequences/" + sequence + suffix }

func newAttribution(op *history.Operation) api.Attribution { return api.Attribution{Actor: op.Actor()} }

// postWithKey sends request as a POST, and records in op whether the response is a replay.
func postWithKey(ctx context.Context, n *faultcluster.Node, op *history.Operation, request testcluster.Request) error {
	request.Method = http.MethodPost
	header, err := n.Send(ctx, request)
	op.Replayed = header.Get(wire.HeaderReplayed) == "true"
	return err
}

func copyReservation(part *history.Part, r api.Reservation) {
	part.Period, part.First, part.Last, part.Numbers = r.Period, int64(r.First), int64(r.Last), r.Numbers
}

// newReserve takes an idempotency key, a reference or neither.
func newReserve(part history.Part, key, reference string) request {
	return request{history.Reserve, key + reference, []history.Part{part}, func(ctx context.Context, n *faultcluster.Node, op *history.Operation) error {
		var response api.Reservation
		body := api.Draw{Count: &part.Count, Scope: part.Scope, Reference: reference, Attribution: newAttribution(op)}
		err := postWithKey(ctx, n, op, testcluster.Request{Path: formatPath(part.Sequence, "/reserve"), IdempotencyKey: key, Body: body, Response: &response})
		copyReservation(&op.Parts[0], response)
		return err
	}}
}

// newAnonymousReserve is equal to every other, so that a node can coalesce them.
func newAnonymousReserve() request {
	part := history.Part{Sequence: anonymousSequence, Count: 1}
	return request{history.Reserve, "", []history.Part{part}, func(ctx context.Context, n *faultcluster.Node, op *history.Operation) error {
		op.Anonymous = true
		var response api.Reservation
		err := n.Post(ctx, formatPath(part.Sequence, "/reserve"), nil, &response)
		copyReservation(&op.Parts[0], response)
		return err
	}}
}

func newMultiReserve(key string, parts ...history.Part) request {
	return request{history.Reserve, key, parts, func(ctx context.Context, n *faultcluster.Node, op *history.Operation) error {
		body := api.ItemsRequest{Attribution: newAttribution(op)}
		for _, part := range parts {
			body.Items = append(body.Items, api.Item{Sequence: part.Sequence, Count: &part.Count, Scope: part.Scope})
		}
		var response api.ItemsResponse
		err := postWithKey(ctx, n, op, testcluster.Request{Path: "/v1/reserve", IdempotencyKey: key, Body: body, Response: &response})
		for i, item := range response.Items {
			copyReservation(&op.Parts[i], item)
		}
		return err
	}}
}

func newHold(part history.Part, holder string) request {
	return request{history.Hold, "", []history.Part{part}, func(ctx context.Context, n *faultcluster.Node, op *history.Operation) error {
		var response api.Hold
		body := api.HoldRequest{Holder: holder, TTL: api.Duration(holdTTL), Scope: part.Scope, Attribution: newAttribution(op)}
		err := n.Post(ctx, formatPath(part.Sequence, "/holds"), body, &response)
		op.Parts[0].Numbers = []string{response.Number}
		return err
	}}
}

func newConfirm(held history.Part, holder string) request {
	return request{history.Confirm, holder, []history.Part{held}, func(ctx context.Context, n *faultcluster.Node, op *history.Operation) error {
		var response api.Reservation
		body := api.ConfirmRequest{Holder: holder, Number: held.Numbers[0], Scope: held.Scope, Attribution: newAttribution(op)}
		err := postWithKey(ctx, n, op, testcluster.Request{Path: formatPath(held.Sequence, "/holds/confirm"), IdempotencyKey: holder, Body: body, Response: &response})
		op.Parts[0].First, op.Parts[0].Last = int64(response.First), int64(response.Last)
		return err
	}}
}

func newVoid(part history.Part) request {
	return request{history.Void, "", []history.Part{part}, func(ctx context.Context, n *faultcluster.Node, op *history.Operation) error {
		return n.Post(ctx, formatPath(part.Sequence, "/void"), api.VoidRequest{Number: part.Numbers[0], Attribution: newAttribution(op)}, nil)
	}}
}

func newAdvance(part history.Part) request {
	return request{history.Advance, "", []history.Part{part}, func(ctx context.Context, n *faultcluster.Node, op *history.Operation) error {
		body := api.AdvanceRequest{Last: new(api.Value(part.Last)), Scope: part.Scope, Attribution: newAttribution(op)}
		return n.Post(ctx, formatPath(part.Sequence, "/advance"), body, nil)
	}}
}

// newDefinitionRequest is a request on the definition of editedSequence, which records the revision in the response.
func newDefinitionRequest(kind history.Kind, build func(op *history.Operation) testcluster.Request) request {
	return request{kind, "", []history.Part{{Sequence: editedSequence}}, func(ctx context.Context, n *faultcluster.Node, op *history.Operation) error {
		httpRequest := build(op)
		var response api.Sequence
		if httpRequest.Method != http.MethodDelete {
			httpRequest.Response = &response
		}
		_, err := n.Send(ctx, httpRequest)
		op.Parts[0].Revision = response.Revision
		return err
	}}
}

func newEdit(format string) request {
	return newDefinitionRequest(history.Edit, func(op *history.Operation) testcluster.Request {
		// The description makes every edit a change.
		body := api.Definition{Format: format, Description: op.Actor()}
		return testcluster.Request{Method: http.MethodPut, Path: formatPath(editedSequence, "?actor="+op.Actor()), Body: body}
	})
}

func newDelete() request {
	return newDefinitionRequest(history.Edit, func(op *history.Operation) testcluster.Request {
		return testcluster.Request{Method: http.MethodDelete, Path: formatPath(editedSequence, "?force=true&actor="+op.Actor())}
	})
}

func newDefinitionRead() request {
	return newDefinitionRequest(history.ReadDefinition, func(*history.Operation) testcluster.Request {
		return testcluster.Request{Method: http.MethodGet, Path: formatPath(editedSequence, "")}
	})
}

func newCounterRead(part history.Part) request {
	return request{history.ReadCounter, "", []history.Part{part}, func(ctx context.Context, n *faultcluster.Node, op *history.Operation) error {
		counters, err := n.List[api.Counter](ctx, formatPath(part.Sequence, "/counters?scope="+part.Scope))
		// For a sequence without periods, an empty list is a read of 0.
		if len(counters) > 0 || part.Sequence == dailySequence {
			op.Parts = nil
		}
		for _, counter := range counters {
			part.Period, part.Last = counter.Period, int64(*counter.Last)
			op.Parts = append(op.Parts, part)
		}
		return err
	}}
}
