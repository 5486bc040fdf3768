package service

import (
	"context"
	"sync"
	"time"

	"example.com/numero/cluster"
	"example.com/numero/internal/catalog"
	"example.com/numero/internal/errorcode"
)

// staleRetryTimeout bounds the retries of an operation whose commands keep
// turning out stale.
const staleRetryTimeout = 4 * time.Second

// executor runs operations. It holds the components that all resources share.
type executor struct {
	node       *cluster.Node
	admission  *Admission
	rateLimits *rateLimits
}

// execution is the state of one operation, over all of its attempts. submit.go
// has its writes and read.go its reads. It is for one goroutine, and must not
// be used after the operation returns.
type execution struct {
	*executor
	ctx       context.Context
	principal Principal
	// key is that of the operation's sequence, if it has one.
	key string

	commandBuffer []byte
	// encodedCost is the estimated Apply cost of the commands that are encoded and not yet submitted.
	encodedCost int64
	// writtenIndex is the log index that holds the effect of the last command.
	writtenIndex uint64
	// hasReadIndex is true once this node has applied every write that was
	// acknowledged before the operation began.
	hasReadIndex       bool
	isRateLimitChecked bool
	// requiresArchive is set once a command has succeeded whose loss no skip can cover.
	requiresArchive bool
	// backlogCount is how many numbers the operation has added to the backlog.
	backlogCount int64
}

var executionPool = sync.Pool{New: func() any { return new(execution) }}

func (x *executor) newExecution(ctx context.Context, principal Principal, key string) *execution {
	e := executionPool.Get().(*execution)
	e.executor, e.ctx, e.principal, e.key = x, ctx, principal, key
	return e
}

func (e *execution) release() {
	e.admission.backlog.Add(e.principal.tenant, -e.backlogCount)
	*e = execution{commandBuffer: ResetBuffer(e.commandBuffer)}
	executionPool.Put(e)
}

// run authorizes an operation and calls attempt. If a command was prepared
// against a state that has since changed, it calls attempt again on a newer
// state, so attempt must not modify the request.
func (x *executor) run[T any](ctx context.Context, principal Principal, permission Permission, attempt func(*execution) (T, error)) (result T, err error) {
	err = principal.Authorize(permission)
	if err != nil {
		return result, err
	}
	e := x.newExecution(ctx, principal, "")
	defer e.release()
	if permission == PermissionOperate && principal.getTokenID() != 0 {
		// Most of these operations never reach Apply, which would detect a revocation.
		err = e.tryWaitForReadIndex()
		if err != nil {
			return result, err
		}
	}
	var deadline time.Time
	for {
		result, err = attempt(e)
		if err == nil {
			e.waitForArchive()
		}
		if err == nil {
			return result, nil
		}
		if !hasCode(err, errorcode.Stale) {
			return result, principal.redactError(err)
		}
		if deadline.IsZero() {
			deadline = time.Now().Add(staleRetryTimeout)
		} else if time.Now().After(deadline) {
			return result, NewError(errorcode.Overloaded, "", catalog.StaleRetriesExhausted())
		}
		err = e.waitForReadIndex()
		if err != nil {
			return result, err
		}
	}
}

// runOnSequence is run for an operation on the sequence that has key.
func (x *executor) runOnSequence[T any](ctx context.Context, principal Principal, permission Permission, key string, attempt func(*execution) (T, error)) (T, error) {
	return x.run(ctx, principal, permission, func(e *execution) (result T, err error) {
		err = principal.AuthorizeSequence("key", key)
		if err != nil {
			return result, err
		}
		e.key = key
		return attempt(e)
	})
}

// noResult is the result type of an operation that returns only an error.
type noResult struct{}
