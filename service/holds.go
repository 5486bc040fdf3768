package service

import (
	"cmp"
	"context"
	"time"

	"example.com/numero/api"
	"example.com/numero/fsm"
	"example.com/numero/internal/catalog"
	"example.com/numero/internal/errorcode"
)

const (
	defaultHoldTTL = 30 * time.Minute
	maxHoldTTL     = 366 * 24 * time.Hour
)

// Holds keeps numbers for a holder until Reserves.Confirm issues them.
type Holds struct{ executor *executor }

// Hold keeps the next number of a sequence for request.Holder.
func (h *Holds) Hold(ctx context.Context, principal Principal, key string, request api.HoldRequest) (api.Hold, error) {
	return h.executor.runOnSequence(ctx, principal, PermissionHold, key, func(e *execution) (api.Hold, error) {
		operation, err := parseHold(e, &request)
		if err != nil {
			return api.Hold{}, err
		}
		err = e.checkRateLimit(1)
		if err != nil {
			return api.Hold{}, err
		}
		result, err := e.submit(api.Attribution{Actor: request.Actor, Source: cmp.Or(request.Source, "hold")}, operation)
		if err != nil {
			return api.Hold{}, err
		}
		output, err := fsm.DecodeOutput(operation, result)
		if err != nil {
			return api.Hold{}, err
		}
		held, err := resolveAllocation(e, &result.Allocations[0])
		if err != nil {
			return api.Hold{}, err
		}
		return api.Hold{Number: held.FormatFirstNumber(), ExpiresAt: convertTime(output.ExpiresAt)}, nil
	})
}

// parseHold restricts the role hold further, because its tokens are public in web pages.
func parseHold(e *execution, request *api.HoldRequest) (*fsm.Hold, error) {
	item, err := parseReserveItem(e, e.key, &api.Draw{Scope: request.Scope, Vars: request.Vars, Date: request.Date})
	ttl := cmp.Or(time.Duration(request.TTL), defaultHoldTTL)
	switch {
	case err != nil:
		return nil, err
	case e.principal.hasHoldRole() && request.Date != "":
		return nil, NewError(errorcode.Forbidden, "date", catalog.HoldTokenDate())
	case e.principal.hasHoldRole() && ttl > api.MaxHoldTokenTTL:
		return nil, NewError(errorcode.Forbidden, "ttl", catalog.HoldTokenTTL(api.Duration(api.MaxHoldTokenTTL).String()))
	case ttl > maxHoldTTL:
		return nil, NewInvalidError("ttl", catalog.HoldTTLTooLong(api.Duration(maxHoldTTL).String()))
	}
	item.Holder = request.Holder
	operation := &fsm.Hold{Item: item, TTL: max(ttl.Milliseconds(), 1)}
	if e.principal.hasHoldRole() {
		operation.MaxLiveHolds = api.MaxHoldTokenLiveHolds
	}
	return operation, validateRequiredText("holder", request.Holder, api.MaxTextBytes)
}
