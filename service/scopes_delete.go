package service

import (
	"context"

	"example.com/numero/api"
	"example.com/numero/fsm"
)

// Delete purges a scope's counters and ledger, and returns when they are gone. The
// scope can never be used again. Like an erasure, it needs the role admin.
func (s *Scopes) Delete(ctx context.Context, principal Principal, key, scope string, attribution api.Attribution) error {
	_, err := s.executor.runOnSequence(ctx, principal, PermissionAdmin, key, func(e *execution) (fsm.Job, error) {
		normalized, err := parseScope(scope)
		if err != nil {
			return fsm.Job{}, err
		}
		output, err := e.submitForOutput(attribution, fsm.NewDeleteScope(key, normalized))
		if err != nil {
			return fsm.Job{}, err
		}
		return e.waitForJob(output.Job)
	})
	return err
}
