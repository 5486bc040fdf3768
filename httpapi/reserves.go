package httpapi

import (
	"example.com/numero/api"
	"example.com/numero/httpapi/wire"
	"example.com/numero/internal/catalog"
	"example.com/numero/service"
)

func reserveNumbers(c *requestContext) error {
	body, idempotencyKey, err := decodeIdempotentRequest[api.Draw](c)
	if err != nil {
		return err
	}
	reservation, err := c.service.Reserves.Reserve(c.ctx, c.principal, api.Call{Sequence: c.pathValue, IdempotencyKey: idempotencyKey, Draw: body})
	if err != nil {
		return err
	}
	setReserveHeaders(c, reservation.Replayed)
	return sendReservation(&c.response, reservation)
}

func createHold(c *requestContext) error { return handleSequenceRequest(c, c.service.Holds.Hold) }

func confirmHold(c *requestContext) error {
	body, idempotencyKey, err := decodeIdempotentRequest[api.ConfirmRequest](c)
	if err != nil {
		return err
	}
	reservation, err := c.service.Reserves.Confirm(c.ctx, c.principal, c.pathValue, service.ConfirmRequest{ConfirmRequest: body, IdempotencyKey: idempotencyKey})
	if err != nil {
		return err
	}
	setReserveHeaders(c, reservation.Replayed)
	return sendReservation(&c.response, reservation)
}

func reserveAll(c *requestContext) error {
	body, idempotencyKey, err := decodeIdempotentRequest[api.ItemsRequest](c)
	if err != nil {
		return err
	}
	reservations, err := c.service.Reserves.ReserveAll(c.ctx, c.principal, service.ItemsRequest{ItemsRequest: body, IdempotencyKey: idempotencyKey})
	if err != nil {
		return err
	}
	var totalCount int64
	for index := range reservations {
		totalCount += reservations[index].CountNumbers()
	}
	c.lease.SetNumberCount(totalCount)
	setReserveHeaders(c, reservations[0].Replayed)
	c.response.setLanguageHeaders()
	return sendObjectList(&c.response, "items", len(reservations), func(index int) { appendReservationFields(&c.response, &reservations[index]) })
}

// reserveEach serves the request into which a client batches concurrent reserves.
func reserveEach(c *requestContext) error {
	request, err := decodeBody[api.CallsRequest](c)
	if err != nil {
		return err
	}
	if c.getHeader(wire.HeaderIdempotencyKey) != "" {
		return service.NewInvalidError(wire.HeaderIdempotencyKey, catalog.IdempotencyKeyPerCall())
	}
	results, err := c.service.Reserves.ReserveEach(c.ctx, c.principal, request)
	if err != nil {
		return err
	}
	var totalCount int64
	for index := range results {
		if results[index].Err == nil {
			totalCount += results[index].Reservation.CountNumbers()
		}
	}
	c.lease.SetNumberCount(totalCount)
	setReserveHeaders(c, false)
	c.response.setLanguageHeaders()
	return sendObjectList(&c.response, "results", len(results), func(index int) { appendCallResultFields(&c.response, &results[index]) })
}

// appendCallResultFields appends the fields of an api.CallResult.
func appendCallResultFields(w *responseWriter, result *service.CallResult) {
	if result.Err != nil {
		w.buffer = appendJSON(append(w.buffer, `"error":`...), convertToProblem(result.Err, w.language))
		return
	}
	if result.Reservation.Replayed {
		w.appendText(`"replayed":true,`)
	}
	w.appendText(`"reservation":{`)
	appendReservationFields(w, &result.Reservation)
	w.appendText("}")
}

func decodeIdempotentRequest[T any](c *requestContext) (body T, idempotencyKey string, err error) {
	body, err = decodeBody[T](c)
	if err != nil {
		return body, "", err
	}
	idempotencyKey, err = c.getIdempotencyKey()
	return body, idempotencyKey, err
}

func setReplayedHeader(c *requestContext, replayed bool) {
	if replayed {
		c.response.setHeader(wire.HeaderReplayed, "true")
	}
}

func setReserveHeaders(c *requestContext, replayed bool) {
	setReplayedHeader(c, replayed)
	if !c.service.Health.IsLeader() {
		c.response.setHeader(wire.HeaderForwarded, "true")
	}
}
