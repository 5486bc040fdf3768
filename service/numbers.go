package service

import (
	"context"
	"strings"

	"example.com/numero/api"
	"example.com/numero/fsm"
	"example.com/numero/internal/catalog"
)

// Numbers changes the status of single numbers.
type Numbers struct{ executor *executor }

// ClaimRequest is an api.ClaimRequest with an optional idempotency key.
type ClaimRequest struct {
	api.ClaimRequest
	IdempotencyKey string
}

// MarkResult is the result of Claim and Void.
type MarkResult struct {
	api.Marked
	// Replayed is true if an earlier claim had the same idempotency key.
	Replayed bool
}

// Claim takes a number that its counter has not reached, so that no reserve issues it.
func (n *Numbers) Claim(ctx context.Context, principal Principal, key string, request ClaimRequest) (MarkResult, error) {
	return n.executor.runOnSequence(ctx, principal, PermissionReserve, key, func(e *execution) (MarkResult, error) {
		idempotencyKey, keyErr := parseIdempotencyKey(idempotencyKeyHeader, request.IdempotencyKey)
		scope, scopeErr := parseScope(request.Scope)
		err := findFirstError(keyErr, scopeErr)
		if err != nil {
			return MarkResult{}, err
		}
		revision, err := e.readCurrentRevision()
		if err != nil {
			return MarkResult{}, err
		}
		position, err := locateClaim(e, revision, scope, &request.ClaimRequest)
		if err != nil {
			return MarkResult{}, err
		}
		err = e.checkRateLimit(1)
		if err != nil {
			return MarkResult{}, err
		}
		result, err := e.submit(request.Attribution, &fsm.Claim{
			Sequence: key, Revision: revision.Serial, Position: position, Number: request.Number, Key: idempotencyKey,
		})
		if err != nil && result.Error == nil {
			return MarkResult{}, err
		}
		return convertMarked(e, result, request.Number, api.StatusClaimed)
	})
}

// locateClaim rejects a number that a neighbour in the namespace can issue. Apply
// would reject it too, as below start, but could not name the neighbour.
func locateClaim(e *execution, revision *fsm.Revision, scope string, request *api.ClaimRequest) (fsm.Position, error) {
	date, err := parseDateOrToday(request.Date, revision, e.node.Now())
	if err != nil {
		return fsm.Position{}, err
	}
	position, err := locateNumber(revision, scope, request.Number, date)
	if err != nil || position.Value >= revision.Spec.Start {
		return position, err
	}
	rowErrors, err := checkNeighbourNumbers(e, revision, &fsm.Import{Revision: revision.Serial, Rows: []fsm.ImportRow{{Position: position}}})
	if len(rowErrors) > 0 {
		rowErrors[0].Item = nil
		return position, rowErrors[0]
	}
	return position, err
}

// Void records that no document bears an issued number. The number is not issued again.
func (n *Numbers) Void(ctx context.Context, principal Principal, key string, request api.VoidRequest) (MarkResult, error) {
	return n.executor.runOnSequence(ctx, principal, PermissionReserve, key, func(e *execution) (MarkResult, error) {
		scope, err := parseScope(request.Scope)
		err = findFirstError(err, validateNumber(request.Number), validateShortText("reason", request.Reason))
		if err != nil {
			return MarkResult{}, err
		}
		operation, err := e.readLiveSequence(func(view *fsm.View, sequence *fsm.Sequence) (*fsm.Void, error) {
			date, err := parseDateOrToday(request.Date, sequence.Current, e.node.Now())
			if err != nil {
				return nil, err
			}
			return view.PlanVoid(sequence, scope, request.Number, strings.TrimSpace(request.Reason), date)
		})
		if err != nil {
			return MarkResult{}, err
		}
		result, err := e.submit(request.Attribution, operation)
		if err != nil {
			return MarkResult{}, err
		}
		return convertMarked(e, result, request.Number, api.StatusVoided)
	})
}

func convertMarked(e *execution, result fsm.Result, number string, status api.Status) (MarkResult, error) {
	reservations, err := appendReservations(e, nil, result)
	if err != nil {
		return MarkResult{}, err
	}
	marked := api.Marked{Number: number, Status: status, Value: api.Value(reservations[0].GetFirst()), Period: reservations[0].GetPeriod().String()}
	marked.Changed = !result.Replayed
	if reservations[0].voidedValue != nil {
		marked.Warnings = []api.Warning{e.principal.newWarning(warnVoided, catalog.WarningReplayVoided(number))}
	}
	// A second void is no replay of an idempotency key.
	return MarkResult{Marked: marked, Replayed: result.Replayed && status == api.StatusClaimed}, nil
}
