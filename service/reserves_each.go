package service

import (
	"context"

	"example.com/numero/api"
	"example.com/numero/fsm"
)

// CallResult is the outcome of one call of ReserveEach. Reservation is valid if
// Err is nil.
type CallResult struct {
	Reservation Reservation
	Err         error
}

// ReserveEach submits independent reserves in one log entry, in order. Each call
// succeeds or fails as if it were a request of its own. A call that turns out
// stale is submitted again in a later entry. If ReserveEach itself returns an
// error other than outcome_unknown, no call has taken effect.
func (r *Reserves) ReserveEach(ctx context.Context, principal Principal, request api.CallsRequest) ([]CallResult, error) {
	err := findFirstError(principal.Authorize(PermissionReserve), validateItemCount("calls", len(request.Calls)))
	if err != nil {
		return nil, err
	}
	batch := callBatch{
		reserves: r, calls: request.Calls, items: make([]fsm.ReserveItem, len(request.Calls)), results: make([]CallResult, len(request.Calls)),
	}
	err = r.executor.runEach(ctx, principal, PermissionReserve, len(request.Calls), &batch)
	if err != nil {
		return nil, err
	}
	return batch.results, nil
}

// callBatch is the commandBatch of ReserveEach.
type callBatch struct {
	reserves  *Reserves
	calls     []api.Call
	items     []fsm.ReserveItem
	results   []CallResult
	operation fsm.Reserve // reused for each call
}

func (b *callBatch) checkLimits(e *execution) error {
	var totalCount int64
	for index := range b.calls {
		count := getOrDefault(b.calls[index].Count, 0)
		if 0 < count && count <= api.MaxCount {
			totalCount += int64(count)
		}
	}
	return checkTotalCount(e, totalCount)
}

// appendCommand counts only a call's first attempt against the token's rate.
func (b *callBatch) appendCommand(e *execution, index int, isRetry bool) (err error) {
	b.operation.Key, b.items[index], err = parseCall(e, &b.calls[index])
	if err == nil && !isRetry {
		err = e.rateLimits.consume(e.principal.token, b.items[index].Count)
	}
	if err != nil {
		return err
	}
	b.operation.Items = b.items[index : index+1]
	e.appendCommand(&b.operation)
	return nil
}

// parseCall authorizes and validates a call that names its own sequence and idempotency key.
func parseCall(e *execution, call *api.Call) (fsm.IdempotencyKey, fsm.ReserveItem, error) {
	key, keyErr := parseIdempotencyKey(idempotencyKeyField, call.IdempotencyKey)
	err := findFirstError(e.principal.AuthorizeSequence("sequence", call.Sequence), keyErr)
	if err != nil {
		return key, fsm.ReserveItem{}, err
	}
	item, err := parseReserveItem(e, call.Sequence, &call.Draw)
	return key, item, err
}

func (b *callBatch) setResult(e *execution, index int, encodedResult []byte) error {
	result, err := fsm.ParseResult(encodedResult)
	if err != nil {
		return err
	}
	var buffer [1]Reservation
	reservations, err := b.reserves.convertResult(e, result, b.items[index:index+1], buffer[:0])
	if err != nil {
		return err
	}
	b.results[index].Reservation = reservations[0]
	return nil
}

func (b *callBatch) setError(index int, err error) { b.results[index].Err = err }
