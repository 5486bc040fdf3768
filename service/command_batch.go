package service

import (
	"context"
	"slices"

	"example.com/numero/api"
	"example.com/numero/fsm"
	"example.com/numero/internal/errorcode"
)

// commandBatch is a list of independent commands that share a log entry. Its methods
// take the index of a command. An error that they return is passed to setError.
type commandBatch interface {
	// checkLimits checks the limits of the whole list.
	checkLimits(e *execution) error
	// appendCommand appends one command to e.commandBuffer, or none if it has set
	// the result itself. isRetry is set if the command was stale in an earlier entry.
	appendCommand(e *execution, index int, isRetry bool) error
	// setResult takes the command's result. After a stale error it is submitted again.
	setResult(e *execution, index int, encodedResult []byte) error
	setError(index int, err error)
}

// runEach gives every command of a batch a result or an error. It returns an error,
// which each command has too, only if that concerns the whole batch.
func (x *executor) runEach(ctx context.Context, principal Principal, permission Permission, commandCount int, batch commandBatch) error {
	progress := batchProgress{batch: batch, pendingIndexes: make([]int, commandCount)}
	for index := range progress.pendingIndexes {
		progress.pendingIndexes[index] = index
	}
	_, err := x.run(ctx, principal, permission, func(e *execution) (noResult, error) {
		if !progress.isCommitted {
			if err := batch.checkLimits(e); err != nil {
				return noResult{}, err
			}
		}
		return noResult{}, progress.submitPending(e)
	})
	for _, index := range progress.pendingIndexes {
		batch.setError(index, err)
	}
	if progress.isCommitted {
		return nil // other commands have taken effect, so err belongs to the pending ones alone
	}
	return err
}

// batchProgress is the state of one runEach over its attempts.
type batchProgress struct {
	batch commandBatch
	// pendingIndexes lists the commands that have no final result yet.
	pendingIndexes []int
	// isCommitted is true once a log entry with some of the commands is committed.
	isCommitted bool
}

// submitPending submits the pending commands, and returns a stale error if some remain pending.
func (p *batchProgress) submitPending(e *execution) error {
	commands := p.encodePending(e)
	if len(commands) == 0 {
		return nil
	}
	encodedResults, err := e.submitEncoded(commands...)
	if err != nil {
		return err
	}
	p.isCommitted = true
	var staleErr error
	staleIndexes := p.pendingIndexes[:0]
	for commandIndex, index := range p.pendingIndexes {
		err := p.batch.setResult(e, index, encodedResults[commandIndex])
		if hasCode(err, errorcode.Stale) {
			staleIndexes, staleErr = append(staleIndexes, index), err
		} else if err != nil {
			p.batch.setError(index, clearItemIndex(err))
		}
	}
	p.pendingIndexes = staleIndexes
	return staleErr
}

// encodePending returns the commands to submit, and leaves only their indexes pending.
func (p *batchProgress) encodePending(e *execution) [][]byte {
	const typicalCommandBytes = 96
	commands := make([][]byte, 0, len(p.pendingIndexes))
	e.commandBuffer = slices.Grow(e.commandBuffer[:0], typicalCommandBytes*len(p.pendingIndexes))
	encodedIndexes := p.pendingIndexes[:0]
	for _, index := range p.pendingIndexes {
		start := len(e.commandBuffer)
		err := p.batch.appendCommand(e, index, p.isCommitted)
		if err != nil {
			p.batch.setError(index, err)
		} else if len(e.commandBuffer) > start {
			encodedIndexes, commands = append(encodedIndexes, index), append(commands, e.commandBuffer[start:])
		}
	}
	p.pendingIndexes = encodedIndexes
	return commands
}

// appendCommand appends an operation without an attribution to e.commandBuffer.
func (e *execution) appendCommand(operation fsm.Operation) {
	e.encodeCommand(api.Attribution{}, operation)
}
