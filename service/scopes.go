package service

import (
	"context"

	"example.com/numero/api"
	"example.com/numero/fsm"
	"example.com/numero/internal/catalog"
	"example.com/numero/rule"
)

// Scopes lists, registers and disables the scopes of a sequence, and closes their periods.
type Scopes struct{ executor *executor }

// List returns the scopes of a sequence. With query.Scope it returns that one, if it exists.
func (s *Scopes) List(ctx context.Context, principal Principal, key string, query CounterSearch) (api.Page[api.Scope], error) {
	return s.executor.runOnSequence(ctx, principal, PermissionRead, key, func(e *execution) (api.Page[api.Scope], error) {
		return readCounterSearchPage(e, query, (*fsm.View).ListScopes, listSearch.searchScopes, convertScope)
	})
}

func convertScope(sequence *fsm.Sequence, scope fsm.Scope) api.Scope {
	return api.Scope{
		Scope: scope.Text, Enabled: !scope.Disabled, Erased: scope.Text == "",
		ClosedThrough: formatClosedThrough(sequence.GetFirstOpenDay(&scope)),
	}
}

// Set registers a scope, and enables or disables it.
func (s *Scopes) Set(ctx context.Context, principal Principal, key string, request api.ScopeRequest) (api.Scope, error) {
	return s.executor.runOnSequence(ctx, principal, PermissionManage, key, func(e *execution) (api.Scope, error) {
		scope, err := parseScope(request.Scope)
		if err != nil {
			return api.Scope{}, err
		}
		enabled := getOrDefault(request.Enabled, true)
		output, err := e.submitForOutput(request.Attribution, &fsm.SetScope{Sequence: key, Scope: scope, Disabled: !enabled, Distinct: request.Distinct})
		if err != nil {
			return api.Scope{}, err
		}
		return api.Scope{Scope: scope, Enabled: enabled, ClosedThrough: formatClosedThrough(output.FirstOpenDay)}, nil
	})
}

// ClosePeriods closes every date up to request.Through, in one scope or in all.
// It returns once the holds on those dates have expired. The result is the request
// with the scope normalized, and with Reopen set only if a date was reopened.
func (s *Scopes) ClosePeriods(ctx context.Context, principal Principal, key string, request api.CloseRequest) (api.CloseRequest, error) {
	return s.executor.runOnSequence(ctx, principal, PermissionManage, key, func(e *execution) (api.CloseRequest, error) {
		scope, err := parseScope(request.Scope)
		if err != nil {
			return api.CloseRequest{}, err
		}
		through, err := parseDate("through", request.Through, func() string { return "UTC" })
		if err != nil || !through.Given || through.Zone != "" {
			return api.CloseRequest{}, NewInvalidError("through", catalog.ThroughInvalid())
		}
		output, err := e.submitForOutput(request.Attribution, &fsm.Close{
			Sequence: key, Scope: scope, Through: through.At.Day(), Reopen: request.Reopen, KeepLater: request.KeepLater,
		})
		if err == nil && output.Job != 0 {
			_, err = e.waitForJob(output.Job)
		}
		closed := request
		closed.Scope, closed.Reopen = scope, output.Reopened
		return closed, err
	})
}

// formatClosedThrough returns the last closed date, or "" if none is closed.
func formatClosedThrough(firstOpenDay rule.Day) string {
	if firstOpenDay <= 0 {
		return ""
	}
	return (firstOpenDay - 1).String()
}
