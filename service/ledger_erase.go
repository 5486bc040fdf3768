package service

import (
	"context"

	"example.com/numero/api"
	"example.com/numero/fsm"
)

// Erase removes personal data from the matching records, and returns when all
// of them are processed.
func (l *Ledger) Erase(ctx context.Context, principal Principal, key string, request api.EraseRequest) (api.Erasure, error) {
	return l.executor.runOnSequence(ctx, principal, PermissionAdmin, key, func(e *execution) (api.Erasure, error) {
		scope, scopeErr := parseScope(request.Scope)
		vars, varsErr := parseVars(request.Vars)
		err := findFirstError(scopeErr, varsErr, validateShortText("reference", request.Reference), validateShortText("actor", request.Actor))
		if err != nil {
			return api.Erasure{}, err
		}
		// request.Actor is the text to erase, so it must not be recorded as the attribution.
		output, err := e.submitForOutput(api.Attribution{Source: request.Source}, fsm.NewErase(key, scope, vars, request.Reference, request.Actor))
		if err != nil {
			return api.Erasure{}, err
		}
		job, err := e.waitForJob(output.Job)
		return api.Erasure{Records: job.Records, Counters: job.Counters}, err
	})
}
