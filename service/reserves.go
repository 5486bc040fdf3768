package service

import (
	"cmp"
	"context"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/promauto"

	"example.com/numero/api"
	"example.com/numero/fsm"
	"example.com/numero/internal/catalog"
	"example.com/numero/internal/errorcode"
)

// Reserves issues numbers.
type Reserves struct {
	executor    *executor
	issuedTotal prometheus.Counter
}

func newReserves(shared *executor, registerer prometheus.Registerer) *Reserves {
	return &Reserves{executor: shared, issuedTotal: promauto.With(registerer).NewCounter(prometheus.CounterOpts{
		Name: "numero_numbers_issued_total", Help: "Numbers that this node has given to callers, replays aside.",
	})}
}

// Reserve issues the next numbers of one sequence.
func (r *Reserves) Reserve(ctx context.Context, principal Principal, request api.Call) (Reservation, error) {
	return r.executor.runOnSequence(ctx, principal, PermissionReserve, request.Sequence, func(e *execution) (Reservation, error) {
		item, err := parseReserveItem(e, request.Sequence, &request.Draw)
		if err != nil {
			return Reservation{}, err
		}
		return r.reserveOneItem(e, request.IdempotencyKey, item)
	})
}

// ConfirmRequest is an api.ConfirmRequest with an optional idempotency key.
type ConfirmRequest struct {
	api.ConfirmRequest
	IdempotencyKey string
}

// Confirm issues a number that is on hold.
func (r *Reserves) Confirm(ctx context.Context, principal Principal, key string, request ConfirmRequest) (Reservation, error) {
	return r.executor.runOnSequence(ctx, principal, PermissionReserve, key, func(e *execution) (Reservation, error) {
		err := validateNumber(request.Number)
		if err != nil {
			return Reservation{}, err
		}
		item, err := parseReserveOrConfirm(e, api.Item{
			Sequence: key, Holder: request.Holder, Number: request.Number,
			Scope: request.Scope, Reference: request.Reference, Attribution: request.Attribution,
		})
		if err != nil {
			return Reservation{}, err
		}
		return r.reserveOneItem(e, request.IdempotencyKey, item)
	})
}

// ItemsRequest is an api.ItemsRequest with an optional idempotency key.
type ItemsRequest struct {
	api.ItemsRequest
	IdempotencyKey string
}

// ReserveAll applies all items or none, and returns a Reservation for each.
func (r *Reserves) ReserveAll(ctx context.Context, principal Principal, request ItemsRequest) ([]Reservation, error) {
	return r.executor.run(ctx, principal, PermissionReserve, func(e *execution) ([]Reservation, error) {
		err := validateItemCount("items", len(request.Items))
		if err != nil {
			return nil, err
		}
		items := make([]fsm.ReserveItem, len(request.Items))
		for index, requested := range request.Items {
			requested.Source = cmp.Or(requested.Source, request.Source)
			items[index], err = parseReserveOrConfirm(e, requested)
			if err != nil {
				return nil, setItemIndex(index, err)
			}
		}
		return r.reserveItems(e, request.IdempotencyKey, request.Attribution, items, make([]Reservation, 0, len(items)))
	})
}

func (r *Reserves) reserveOneItem(e *execution, idempotencyKey string, item fsm.ReserveItem) (Reservation, error) {
	var buffer [1]Reservation
	reservations, err := r.reserveItems(e, idempotencyKey, api.Attribution{}, []fsm.ReserveItem{item}, buffer[:0])
	if err != nil {
		return Reservation{}, clearItemIndex(err)
	}
	return reservations[0], nil
}

// reserveItems submits items as one command, and appends its results to the empty slice buffer.
func (r *Reserves) reserveItems(e *execution, idempotencyKey string, attribution api.Attribution, items []fsm.ReserveItem, buffer []Reservation) ([]Reservation, error) {
	key, err := parseIdempotencyKey(idempotencyKeyHeader, idempotencyKey)
	if err != nil {
		return nil, err
	}
	var totalCount int64
	for index := range items {
		totalCount += items[index].Count
	}
	err = checkTotalCount(e, totalCount)
	if err != nil {
		return nil, err
	}
	err = e.checkRateLimit(totalCount)
	if err != nil {
		return nil, err
	}
	result, err := e.submit(attribution, &fsm.Reserve{Key: key, Items: items})
	if err != nil && result.Error == nil {
		return nil, err
	}
	return r.convertResult(e, result, items, buffer)
}

// convertResult appends the reservations of a committed Reserve of items to the
// empty slice buffer, and counts them in the metric.
func (r *Reserves) convertResult(e *execution, result fsm.Result, items []fsm.ReserveItem, buffer []Reservation) ([]Reservation, error) {
	reservations, err := appendReservations(e, buffer, result)
	if err != nil {
		return nil, err
	}
	for index := range reservations {
		reservations[index].setCurrentFor(&items[index], e.node)
		if !result.Replayed {
			r.issuedTotal.Add(float64(items[index].Count))
		}
	}
	return reservations, nil
}

func validateItemCount(field string, itemCount int) error {
	if itemCount == 0 {
		return NewInvalidError(field, catalog.ListEmpty(field))
	}
	return validateListLength(field, itemCount, api.MaxItems)
}

// checkTotalCount checks the count of a whole request, and adds it to the backlog.
func checkTotalCount(e *execution, totalCount int64) error {
	if totalCount > api.MaxTotalCount {
		return NewError(errorcode.TooLarge, "count", catalog.TotalCountTooLarge(totalCount, api.MaxTotalCount))
	}
	return e.addToBacklog(totalCount)
}

// parseReserveItem validates a reserve and normalizes its text, because Apply
// must not use Unicode tables.
func parseReserveItem(e *execution, key string, request *api.Draw) (fsm.ReserveItem, error) {
	item := fsm.ReserveItem{
		Sequence: key, Count: int64(getOrDefault(request.Count, 1)), Reference: request.Reference, Actor: request.Actor, Source: request.Source,
	}
	if item.Count < 1 || item.Count > api.MaxCount {
		return item, NewInvalidError("count", catalog.CountOutsideRange(item.Count, api.MaxCount))
	}
	err := findFirstError(validateShortText("reference", request.Reference), validateAttribution(request.Attribution))
	if err != nil {
		return item, err
	}
	item.Scope, err = parseScope(request.Scope)
	if err != nil {
		return item, err
	}
	item.Vars, err = parseVars(request.Vars)
	if err != nil {
		return item, err
	}
	item.Date, err = parseDate("date", request.Date, func() string { return getLocalTimezone(e, key) })
	return item, err
}

// getLocalTimezone returns a sequence's time zone as this node last applied it.
// If that is out of date, Apply returns the command as stale.
func getLocalTimezone(e *execution, key string) string {
	revision, _ := e.node.GetState().FindCurrentRevision(e.principal.tenant, key)
	if revision == nil {
		return "UTC"
	}
	return revision.Timezone
}

// parseReserveOrConfirm authorizes and validates an item that may confirm a hold.
func parseReserveOrConfirm(e *execution, request api.Item) (fsm.ReserveItem, error) {
	err := e.principal.AuthorizeSequence("sequence", request.Sequence)
	if err != nil {
		return fsm.ReserveItem{}, err
	}
	item, err := parseReserveItem(e, request.Sequence, &request.Draw)
	if err != nil || request.Holder == "" && request.Number == "" {
		return item, err
	}
	if item.Count != 1 || request.Vars != nil || request.Date != "" {
		return item, NewInvalidError("number", catalog.ConfirmHasReserveFields())
	}
	item.Holder, item.Number, item.Source = request.Holder, request.Number, cmp.Or(request.Source, "hold")
	return item, findFirstError(validateRequiredText("holder", request.Holder, api.MaxTextBytes), validateNumber(request.Number))
}
