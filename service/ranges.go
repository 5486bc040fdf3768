package service

import (
	"context"
	"slices"
	"time"

	"example.com/numero/api"
	"example.com/numero/fsm"
	"example.com/numero/internal/catalog"
	"example.com/numero/internal/lookalike"
	"example.com/numero/rule"
)

// Ranges adds and lists the granted ranges of a sequence.
type Ranges struct{ executor *executor }

// AddRangeResult is a range as Ranges.Add left it.
type AddRangeResult struct {
	Range api.Range
	// Created is false if the sequence already had the same range.
	Created bool
}

// Add grants a range, unless it overlaps one that prints the same label.
func (r *Ranges) Add(ctx context.Context, principal Principal, key string, request api.RangeRequest) (AddRangeResult, error) {
	return r.executor.runOnSequence(ctx, principal, PermissionManage, key, func(e *execution) (AddRangeResult, error) {
		scope, scopeErr := parseScope(request.Scope)
		granted, rangeErr := parseRange(&request)
		err := findFirstError(scopeErr, rangeErr)
		if err != nil {
			return AddRangeResult{}, err
		}
		revision, err := e.readCurrentRevision()
		if err != nil {
			return AddRangeResult{}, err
		}
		output, err := e.submitForOutput(request.Attribution, &fsm.AddRange{Sequence: key, Scope: scope, Range: granted})
		if err != nil {
			return AddRangeResult{}, err
		}
		output.Status.Scope = scope
		result := AddRangeResult{Range: convertRange(output.Status, getToday(revision, e.node.Now())), Created: output.Created}
		if output.SkippedByFloor > 0 {
			result.Range.Warnings = []api.Warning{principal.newWarning(fsm.WarnFloorSkips, catalog.WarningRangeUnderFloor(output.SkippedByFloor))}
		}
		return result, nil
	})
}

// List returns the ranges of a sequence, by scope and then in the order added.
func (r *Ranges) List(ctx context.Context, principal Principal, key string, query CounterQuery) (api.Page[api.Range], error) {
	return r.executor.runOnSequence(ctx, principal, PermissionRead, key, func(e *execution) (api.Page[api.Range], error) {
		return readCounterPage(e, query, func(view *fsm.View, sequence *fsm.Sequence, scope string, page pageRange) ([]api.Range, pageCursor, error) {
			statuses, next, err := view.ListRanges(sequence, scope, page.item, page.size)
			today := getToday(sequence.Current, e.node.Now())
			return convertSlice(statuses, func(status fsm.RangeStatus) api.Range { return convertRange(status, today) }), pageCursor{item: next}, err
		})
	})
}

// getToday returns the document date of a reserve that gives none.
func getToday(revision *fsm.Revision, now time.Time) rule.Day {
	return revision.Rule.ToDocumentTime(convertToCivil(now, revision.Timezone)).Day()
}

func parseRange(request *api.RangeRequest) (granted fsm.Range, err error) {
	switch {
	case request.First == nil:
		return granted, NewInvalidError("first", catalog.RangeBoundRequired())
	case request.Last == nil:
		return granted, NewInvalidError("last", catalog.RangeBoundRequired())
	}
	granted.First, granted.Last = int64(*request.First), int64(*request.Last)
	granted.Label, err = rule.NewVar(rule.RangeVariable, request.Label)
	if err != nil {
		return granted, NewInvalidError("label", ConvertError(err).Message)
	}
	if lookalike.RemoveIgnorable(granted.Label.Text) != granted.Label.Text {
		return granted, NewInvalidError("label", catalog.RangeLabelInvisible(granted.Label.Text))
	}
	granted.ValidFrom, err = parseValidityDay("valid_from", request.ValidFrom, 0)
	if err != nil {
		return granted, err
	}
	granted.ValidThrough, err = parseValidityDay("valid_through", request.ValidThrough, rule.LastDay)
	return granted, err
}

func parseValidityDay(field, text string, defaultDay rule.Day) (rule.Day, error) {
	if text == "" {
		return defaultDay, nil
	}
	day, err := rule.ParseDay(text)
	if err != nil {
		return 0, NewInvalidError(field, catalog.DayInvalid(text))
	}
	return day, nil
}

func convertRange(status fsm.RangeStatus, today rule.Day) api.Range {
	granted := &status.Range
	converted := api.Range{
		Scope: status.Scope, Label: granted.Label.Text, First: api.Value(granted.First), Last: api.Value(granted.Last),
		Status: api.RangeActive, Next: convertValue(status.Next), Remaining: api.Value(status.Remaining),
	}
	if granted.ValidFrom > 0 {
		converted.ValidFrom = granted.ValidFrom.String()
	}
	if granted.ValidThrough < rule.LastDay {
		converted.ValidThrough = granted.ValidThrough.String()
	}
	switch {
	case status.Remaining == 0:
		converted.Status, converted.Next = api.RangeExhausted, nil
	case today > granted.ValidThrough:
		converted.Status = api.RangeExpired
	case today < granted.ValidFrom:
		converted.Status = api.RangePending
	}
	return converted
}

// convertRangeBounds returns nil for nil.
func convertRangeBounds(granted *fsm.Range) *api.RangeBounds {
	if granted == nil {
		return nil
	}
	return &api.RangeBounds{First: api.Value(granted.First), Last: api.Value(granted.Last)}
}

// addSampleRange lets the preview of a definition with ranges print a number before
// any range is granted. The range comes last, and is rejected if it overlaps a real one.
func addSampleRange(e *execution, state *fsm.DryRun, definition *fsm.Definition, item *fsm.ReserveItem) {
	compiled, err := rule.Compile(definition.Spec)
	if err != nil || !definition.Spec.Ranges {
		return
	}
	limit, _ := compiled.GetLimit()
	const maxSampleValue = 1 << 62
	sample := fsm.Range{Label: compiled.GetSampleRangeLabel(), First: definition.Spec.Start, Last: min(limit, maxSampleValue), ValidThrough: rule.LastDay}
	index := slices.IndexFunc(item.Vars, func(v rule.Var) bool { return v.Name == rule.RangeVariable })
	if index >= 0 && compiled.PrintsRange() {
		sample.Label = item.Vars[index]
		item.Vars = slices.Delete(item.Vars, index, index+1)
	}
	state.Apply(e.newCommand(api.Attribution{}, &fsm.AddRange{Sequence: e.key, Scope: item.Scope, Range: sample}))
}
