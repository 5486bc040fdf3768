package service

import (
	"cmp"
	"context"

	"example.com/numero/api"
	"example.com/numero/fsm"
	"example.com/numero/internal/catalog"
	"example.com/numero/rule"
)

// unsavedKey is not a valid key, so no sequence has it.
const unsavedKey = "(unsaved)"

// Previews shows what a reserve would return, and consumes nothing.
type Previews struct{ executor *executor }

// Preview is api.Preview with numbers that are not yet formatted.
type Preview struct {
	Reservation
	ResolvedReset string
	NextPeriod    *api.NextPeriod
}

// Preview applies a reserve to a copy of the state.
func (p *Previews) Preview(ctx context.Context, principal Principal, key string, request api.Draw) (Preview, error) {
	return p.executor.runOnSequence(ctx, principal, PermissionPreview, key, func(e *execution) (Preview, error) {
		if request.Reference != "" && principal.hasHoldRole() {
			return Preview{}, newForbiddenError(catalog.HoldTokenReference())
		}
		item, err := parseReserveItem(e, key, &request)
		if err != nil {
			return Preview{}, err
		}
		return e.runDryRun(func(state *fsm.DryRun) (Preview, error) { return previewItem(e, state, item) })
	})
}

// PreviewDefinition saves a definition to a copy of the state, and applies a reserve there.
func (p *Previews) PreviewDefinition(ctx context.Context, principal Principal, request api.PreviewRequest) (Preview, error) {
	return p.executor.run(ctx, principal, PermissionRead, func(e *execution) (Preview, error) {
		e.key = cmp.Or(request.Sequence, unsavedKey)
		if request.Sequence != "" {
			err := principal.AuthorizeSequence("sequence", e.key)
			if err != nil {
				return Preview{}, err
			}
		}
		definition, err := parseDefinition(&request.Definition)
		if err != nil {
			return Preview{}, err
		}
		// An editor shows what the definition prints, even if it would reject the reserve.
		definition.Disabled, definition.RefuseNewScopes = false, false
		item, err := parseReserveItem(e, e.key, &request.Draw)
		if err != nil {
			return Preview{}, err
		}
		item.Date, err = parseDate("date", request.Date, func() string { return definition.Timezone })
		if err != nil {
			return Preview{}, err
		}
		plan, err := planDefinition(e, definition, Preconditions{}, request.Restart)
		if err != nil {
			return Preview{}, err
		}
		return e.runDryRun(func(state *fsm.DryRun) (Preview, error) {
			state.IgnoreSeal()
			err := getResultError(state.Apply(e.newCommand(api.Attribution{}, plan.operation)))
			if err != nil {
				return Preview{}, err
			}
			addSampleRange(e, state, &definition, &item)
			return previewItem(e, state, item)
		})
	})
}

// previewItem reserves item in state, and then the first number of the next period.
func previewItem(e *execution, state *fsm.DryRun, item fsm.ReserveItem) (Preview, error) {
	reservation, err := reserveInDryRun(e, state, item)
	if err != nil {
		return Preview{}, clearItemIndex(err)
	}
	reservation.setCurrentFor(&item, e.node)
	preview := Preview{Reservation: reservation, ResolvedReset: reservation.revision.Rule.GetReset().String()}
	period := reservation.GetPeriod()
	if period.Reset == rule.Never || period.Last >= rule.LastDay {
		return preview, nil
	}
	state.AllowAnyDate()
	date := fsm.Date{Given: true, At: period.GetEnd() + 1}
	next, err := reserveInDryRun(e, state, fsm.ReserveItem{Sequence: item.Sequence, Count: 1, Scope: item.Scope, Vars: item.Vars, Date: date})
	if err == nil {
		preview.NextPeriod = &api.NextPeriod{Period: next.GetPeriod().String(), Starts: next.allocation.At.Day().String(), Number: next.FormatFirstNumber()}
	}
	return preview, nil
}

func reserveInDryRun(e *execution, state *fsm.DryRun, item fsm.ReserveItem) (Reservation, error) {
	result := state.Apply(e.newCommand(api.Attribution{}, &fsm.Reserve{Items: []fsm.ReserveItem{item}}))
	if result.Error != nil {
		return Reservation{}, result.Error
	}
	allocation := &result.Allocations[0]
	return Reservation{allocation: allocation, revision: state.GetRevision(allocation), language: e.principal.language}, nil
}
