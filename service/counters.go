package service

import (
	"context"

	"example.com/numero/api"
	"example.com/numero/fsm"
	"example.com/numero/internal/catalog"
)

// Counters lists and advances the counters of a sequence.
type Counters struct{ executor *executor }

// List returns the counters of a sequence, even of a deleted one.
func (c *Counters) List(ctx context.Context, principal Principal, key string, query CounterSearch) (api.Page[api.Counter], error) {
	return c.executor.runOnSequence(ctx, principal, PermissionRead, key, func(e *execution) (api.Page[api.Counter], error) {
		return readCounterSearchPage(e, query, (*fsm.View).ListCounters, listSearch.searchCounters, convertCounter)
	})
}

func convertCounter(_ *fsm.Sequence, counter fsm.ListedCounter) api.Counter {
	converted := api.Counter{
		Scope: counter.Scope, Per: convertVars(counter.Per), Period: counter.Period.String(), Reset: counter.Period.Reset.String(),
		Last: convertValue(counter.Last), Issued: api.Value(counter.Issued), MaxUsed: computeMaxUsed(counter.Revision, counter.Last), Erased: counter.Erased,
		Range: convertRangeBounds(counter.Range), Restarts: int(counter.Revision.RestartCount),
	}
	if granted := counter.Range; granted != nil {
		converted.MaxUsed = new(float64(max(counter.Last-granted.First+1, 0)) / float64(granted.Last-granted.First+1))
	}
	if converted.Period != "" {
		converted.PeriodStart = max(counter.Period.First, 0).String()
	}
	if first, last, ok := counter.GetDocumentDates(); ok {
		converted.LastDate = last.String()
		if first > 0 { // in format 1 an advance sets 0, because the first day is then unknown
			converted.FirstDate = first.String()
		}
	}
	return converted
}

// Advance moves a counter forward to a value or a number. It never moves one back.
func (c *Counters) Advance(ctx context.Context, principal Principal, key string, request api.AdvanceRequest) (api.Advance, error) {
	return c.executor.runOnSequence(ctx, principal, PermissionManage, key, func(e *execution) (api.Advance, error) {
		revision, err := e.readCurrentRevision()
		switch {
		case err != nil:
			return api.Advance{}, err
		case revision.Rule.IsPermuted():
			return api.Advance{}, newRandomSequenceError(revision)
		case request.Number != "" && request.Vars != nil:
			return api.Advance{}, NewInvalidError("vars", catalog.NumberHasOwnVariables())
		}
		row := api.ImportRow{Number: request.Number, Last: request.Last, Scope: request.Scope, Date: request.Date, Vars: request.Vars}
		position, err := newRowLocator(revision, e.node.Now(), false).locateRow(&row)
		if err != nil {
			return api.Advance{}, err
		}
		operation := fsm.Advance{Sequence: key, Revision: revision.Serial, Position: position, Today: request.Last != nil && request.Date == ""}
		result, err := e.submitOrDryRun(request.DryRun, request.Attribution, &operation)
		if err != nil {
			return api.Advance{}, err
		}
		change, err := fsm.DecodeOutput(&operation, result)
		if err != nil {
			return api.Advance{}, err
		}
		advance := api.Advance{
			Changed: change.Changed, Previous: convertValue(change.Previous), Last: api.Value(change.Last),
			Period: revision.GetPeriod(result.Allocations[0].Counter).String(),
		}
		if change.Last == fsm.None {
			advance.Last = api.Value(position.Value) // an advance to 0 creates no counter
		}
		return advance, nil
	})
}
