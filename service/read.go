package service

import (
	"context"
	"time"

	"example.com/numero/cluster"
	"example.com/numero/fsm"
	"example.com/numero/internal/catalog"
)

// optionalReadIndexTimeout bounds the wait of tryWaitForReadIndex.
const optionalReadIndexTimeout = time.Second

// waitForReadIndex blocks until this node has applied every acknowledged write,
// and then checks that none of them revoked the principal's token.
func (e *execution) waitForReadIndex() error {
	err := e.node.WaitForReadIndex(e.ctx)
	if err != nil {
		return err
	}
	e.hasReadIndex = true
	return checkTokenLive(e.node, e.principal)
}

// tryWaitForReadIndex is waitForReadIndex for an operation that must also
// succeed without a quorum.
func (e *execution) tryWaitForReadIndex() error {
	if e.node.CheckReady() == nil {
		ctx, cancel := context.WithTimeout(e.ctx, optionalReadIndexTimeout)
		defer cancel()
		e.hasReadIndex = e.node.WaitForReadIndex(ctx) == nil
	}
	return checkTokenLive(e.node, e.principal)
}

// waitForCurrentState blocks until the local state holds every write that was
// acknowledged before the operation began, and the operation's own writes.
func (e *execution) waitForCurrentState() error {
	if !e.hasReadIndex {
		err := e.waitForReadIndex()
		if err != nil {
			return err
		}
	}
	return e.node.WaitUntilApplied(e.ctx, e.writtenIndex)
}

// acquireViewSlot waits for the current state and for the tenant's turn to read
// it. On success the caller must release the slot.
func (e *execution) acquireViewSlot() error {
	err := e.waitForCurrentState()
	if err != nil {
		return err
	}
	return acquireSlot(e.ctx, e.admission.views, e.principal.tenant, catalog.ResourceViews)
}

// read is a linearizable read of the scopes that the principal may see. The view is valid only until readView returns.
func (e *execution) read[T any](readView func(*fsm.View) (T, error)) (result T, err error) {
	err = e.acquireViewSlot()
	if err != nil {
		return result, err
	}
	defer e.admission.views.Release(e.principal.tenant)
	return readLocal(e.node, func(view *fsm.View) (T, error) { return readView(view.RestrictToScopes(e.principal.token.Scopes)) })
}

// readLocal reads this node's state as it is, which may be out of date.
func readLocal[T any](node *cluster.Node, readView func(*fsm.View) (T, error)) (result T, err error) {
	view, err := node.GetState().OpenView()
	if err != nil {
		return result, err
	}
	defer view.Close()
	return readView(view)
}

// readSequence reads the operation's sequence even if it was deleted, because
// its counters and ledger outlive it.
func (e *execution) readSequence[T any](readView func(*fsm.View, *fsm.Sequence) (T, error)) (T, error) {
	return e.read(func(view *fsm.View) (result T, err error) {
		sequence, err := view.GetSequence(e.principal.tenant, e.key)
		if err != nil {
			return result, err
		}
		return readView(view, sequence)
	})
}

// readLiveSequence is readSequence, but returns not_found for a deleted sequence.
func (e *execution) readLiveSequence[T any](readView func(*fsm.View, *fsm.Sequence) (T, error)) (T, error) {
	return e.read(func(view *fsm.View) (result T, err error) {
		sequence, err := view.GetLiveSequence(e.principal.tenant, e.key)
		if err != nil {
			return result, err
		}
		return readView(view, sequence)
	})
}

func (e *execution) readCurrentRevision() (*fsm.Revision, error) {
	return e.readLiveSequence(func(_ *fsm.View, sequence *fsm.Sequence) (*fsm.Revision, error) { return sequence.Current, nil })
}

// runDryRun calls apply on a copy of the current state that is then discarded.
func (e *execution) runDryRun[T any](apply func(*fsm.DryRun) (T, error)) (result T, err error) {
	err = e.acquireViewSlot()
	if err != nil {
		return result, err
	}
	defer e.admission.views.Release(e.principal.tenant)
	storageErr := e.node.GetState().RunDryRun(e.node.Now(), cluster.GetZoneOffset, func(state *fsm.DryRun) {
		state.RestrictToScopes(e.principal.token.Scopes)
		result, err = apply(state)
	})
	if storageErr != nil {
		return result, storageErr
	}
	return result, err
}
