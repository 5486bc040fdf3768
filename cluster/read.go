package cluster

import (
	"context"
	"errors"

	"example.com/numero/fsm"
)

// WaitForReadIndex returns once the local state holds every write that any node acknowledged
// before the call, so that a read of it is linearizable. It appends nothing to the log.
func (n *Node) WaitForReadIndex(ctx context.Context) error {
	if !n.supportsReadIndex() {
		return n.commitBarrier(ctx)
	}
	if err := n.checkServing(); err != nil {
		return err
	}
	readIndex, err := n.reader.GetReadIndex(ctx)
	if errors.Is(err, ErrStopping) {
		return n.group.GetStoppedError()
	}
	if err != nil {
		return err
	}
	return n.waitForLocalApply(ctx, readIndex)
}

// supportsReadIndex is false while a member runs a build that knows only format 1.
func (n *Node) supportsReadIndex() bool { return n.GetCommandFormat() > fsm.Format1 }

// commitBarrier is WaitForReadIndex by means of a log entry.
func (n *Node) commitBarrier(ctx context.Context) error {
	if err := n.checkServing(); err != nil {
		return err
	}
	_, writtenIndex, err := n.batcher.Submit(ctx)
	if errors.Is(err, ErrOutcomeUnknown) && ctx.Err() == nil {
		return ErrNoLeader // a barrier has no effect whose outcome could be unknown
	}
	if err != nil {
		return err
	}
	return n.WaitUntilApplied(ctx, writtenIndex)
}

// WaitUntilApplied returns once the local state has applied an index that SubmitCommand returned.
func (n *Node) WaitUntilApplied(ctx context.Context, index uint64) error {
	// Otherwise a follower would learn that the entry is committed only with the next.
	if n.replica.GetAppliedIndex() < index && n.group.CommitIndex() < index {
		if n.supportsReadIndex() {
			n.reader.RefreshCommitIndex()
		} else {
			n.batcher.RequestEntry()
		}
	}
	return n.waitForLocalApply(ctx, index)
}

func (n *Node) waitForLocalApply(ctx context.Context, index uint64) error {
	if n.replica.GetAppliedIndex() >= index {
		return nil
	}
	bounded, cancel := n.group.WithTimeout(ctx, n.group.Timeouts.Request)
	defer cancel()
	switch {
	case n.replica.WaitForIndex(bounded, index):
		return nil
	case ctx.Err() != nil:
		return ctx.Err()
	case n.ctx.Err() != nil:
		return n.group.GetStoppedError()
	}
	return ErrCatchingUp
}
