package service

import (
	"context"
	"time"

	"example.com/numero/api"
	"example.com/numero/fsm"
)

// Ledger reads the history of a sequence, even of a deleted one.
// ledger_records.go lists and exports its records, and ledger_erase.go erases them.
type Ledger struct{ executor *executor }

// ListGaps returns the values that no document bears, each with its cause.
func (l *Ledger) ListGaps(ctx context.Context, principal Principal, key string, query CounterQuery) (api.Page[api.Gap], error) {
	return l.executor.runOnSequence(ctx, principal, PermissionRead, key, func(e *execution) (api.Page[api.Gap], error) {
		err := e.expireDueHolds()
		if err != nil {
			return api.Page[api.Gap]{}, err
		}
		return readCounterPage(e, query, func(view *fsm.View, sequence *fsm.Sequence, scope string, page pageRange) ([]api.Gap, pageCursor, error) {
			gaps, next, err := view.ListGaps(sequence, scope, page.item, page.size)
			return convertSlice(gaps, convertGap), pageCursor{item: next}, err
		})
	})
}

func convertGap(gap fsm.Gap) api.Gap {
	converted := api.Gap{
		Scope: gap.Counter.Scope, Per: convertVars(gap.Counter.Per), Period: gap.Counter.Period.String(),
		First: api.Value(gap.First), Last: api.Value(gap.Last), Cause: gap.Cause.String(), Time: time.UnixMilli(gap.Time).UTC(),
	}
	if record := gap.Record; record != nil {
		converted.Caller = record.Attribution.Caller
		if record.Kind.HasNumbers() {
			converted.Number, converted.Reason = record.Revision.FormatNumber(&record.Allocation, gap.First), record.Reason
		}
	}
	return converted
}

// ListRefusals returns the most recent reserves that failed, newest first.
func (l *Ledger) ListRefusals(ctx context.Context, principal Principal, key string, request PageRequest) (api.Page[api.Refusal], error) {
	return l.executor.runOnSequence(ctx, principal, PermissionRead, key, func(e *execution) (api.Page[api.Refusal], error) {
		return readSequencePage(e, request, func(view *fsm.View, sequence *fsm.Sequence, page pageRange) ([]api.Refusal, pageCursor, error) {
			refusals, next, err := view.ListRefusals(sequence, e.node.Now().UnixMilli(), page.item, page.size)
			return convertSlice(refusals, func(rejected fsm.RejectedReserve) api.Refusal {
				return api.Refusal{
					Time: convertTime(rejected.Time), Code: rejected.Error.Code, Detail: rejected.Error.Message.Localize(principal.language),
					Scope: rejected.Scope, Reference: rejected.Reference, Caller: rejected.Attribution.Caller, CallerID: rejected.Attribution.TokenID.String(),
					Attribution: convertAttribution(rejected.Attribution),
				}
			}), pageCursor{item: next}, err
		})
	})
}

// ActivityQuery selects a page of hours.
type ActivityQuery struct {
	TimeRange
	PageRequest
}

// ListActivity returns how many numbers were issued in each hour, oldest first.
func (l *Ledger) ListActivity(ctx context.Context, principal Principal, key string, query ActivityQuery) (api.Page[api.Activity], error) {
	return l.executor.runOnSequence(ctx, principal, PermissionRead, key, func(e *execution) (api.Page[api.Activity], error) {
		return readSequencePage(e, query.PageRequest, func(view *fsm.View, sequence *fsm.Sequence, page pageRange) ([]api.Activity, pageCursor, error) {
			from, through, err := query.TimeRange.parse(sequence.Current.Timezone)
			if err != nil {
				return nil, pageCursor{}, err
			}
			all, err := view.ListActivity(sequence, from, through)
			selected, next := slicePage(all, page)
			return convertSlice(selected, func(hour fsm.Activity) api.Activity { return api.Activity(hour) }), next, err
		})
	})
}
