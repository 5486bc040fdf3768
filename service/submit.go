package service

import (
	"cmp"

	"example.com/numero/api"
	"example.com/numero/fsm"
)

func (e *execution) newCommand(attribution api.Attribution, operation fsm.Operation) fsm.Command {
	return fsm.Command{
		Token: e.principal.getTokenID(), Tenant: e.principal.tenant, Operation: operation,
		Attribution: fsm.Attribution{Caller: e.principal.token.Name, Actor: attribution.Actor, Source: cmp.Or(attribution.Source, "api")},
	}
}

// encodeCommand appends a command to e.commandBuffer, for the next submitEncoded.
func (e *execution) encodeCommand(attribution api.Attribution, operation fsm.Operation) {
	command := e.newCommand(attribution, operation)
	e.commandBuffer = command.AppendTo(e.commandBuffer, e.node.GetCommandFormat())
	e.encodedCost += estimateApplyCost(operation)
}

// submitEncoded commits encoded commands in one log entry, in order, and returns
// their encoded results. Every command of the service goes through it.
func (e *execution) submitEncoded(commands ...[]byte) ([][]byte, error) {
	cost := e.encodedCost
	e.encodedCost = 0
	if cost > itemCost { // the connection limit bounds smaller submissions
		if err := e.acquireApplyCost(cost); err != nil {
			return nil, err
		}
		defer e.admission.applyCosts.Release(e.principal.tenant, cost)
	}
	results, writtenIndex, err := e.node.SubmitCommands(e.ctx, commands)
	if err != nil {
		return nil, err
	}
	e.writtenIndex = writtenIndex
	return results, nil
}

// submit commits one command. An error of Apply is both returned and set in the
// result. Every command except ticks and those of ReserveEach goes through it.
func (e *execution) submit(attribution api.Attribution, operation fsm.Operation) (fsm.Result, error) {
	err := validateAttribution(attribution)
	if err != nil {
		return fsm.Result{}, err
	}
	e.commandBuffer = e.commandBuffer[:0]
	e.encodeCommand(attribution, operation)
	results, err := e.submitEncoded(e.commandBuffer)
	if err != nil {
		return fsm.Result{}, err
	}
	result, err := fsm.ParseResult(results[0])
	if err != nil {
		return result, err
	}
	if result.Error == nil && fsm.RequiresArchive(operation) {
		e.requiresArchive = true
	}
	return result, getResultError(result)
}

// submitOrDryRun is submit or, if dryRun is set, the same on a copy of the state.
func (e *execution) submitOrDryRun(dryRun bool, attribution api.Attribution, operation fsm.Operation) (fsm.Result, error) {
	if !dryRun {
		return e.submit(attribution, operation)
	}
	err := validateAttribution(attribution)
	if err != nil {
		return fsm.Result{}, err
	}
	return e.runDryRun(func(state *fsm.DryRun) (fsm.Result, error) {
		result := state.Apply(e.newCommand(attribution, operation))
		return result, getResultError(result)
	})
}

// submitForOutput is submit for an operation that has a result type.
func (e *execution) submitForOutput[T any](attribution api.Attribution, operation fsm.OperationWithResult[T]) (output T, err error) {
	result, err := e.submit(attribution, operation)
	if err != nil {
		return output, err
	}
	return fsm.DecodeOutput(operation, result)
}

// getResultError avoids a non-nil error interface that holds a nil pointer.
func getResultError(result fsm.Result) error {
	if result.Error != nil {
		return result.Error
	}
	return nil
}

// waitForJob drives a job to its end, one bounded step for each log entry. If
// this node stops, the leader finishes the job alone, more slowly.
func (e *execution) waitForJob(jobID int64) (fsm.Job, error) {
	for {
		_, err := e.submitEncoded(fsm.EncodeTick())
		if err != nil {
			return fsm.Job{}, markCommitted(err)
		}
		job, err := e.read(func(view *fsm.View) (fsm.Job, error) { return view.GetJob(jobID) })
		if err != nil || job.Done {
			return job, markCommitted(err)
		}
	}
}

// expireDueHolds does what the leader would do within a second, so that a read
// does not report a hold as live after its expires_at.
func (e *execution) expireDueHolds() error {
	err := e.waitForReadIndex()
	if err != nil || !e.node.HasDueWork() {
		return err
	}
	_, _ = e.submitEncoded(fsm.EncodeTick()) // without it, the read still holds every acknowledged write
	return nil
}
