package cluster

import (
	"context"

	"example.com/numero/fsm"
)

// SubmitCommand applies a command exactly once and returns its result. A read that must see
// its effect first calls WaitUntilApplied(writtenIndex). The command is copied; the
// result is shared, and must not be modified.
func (n *Node) SubmitCommand(ctx context.Context, command []byte) (result []byte, writtenIndex uint64, err error) {
	results, writtenIndex, err := n.SubmitCommands(ctx, [][]byte{command})
	if err != nil {
		return nil, 0, err
	}
	return results[0], writtenIndex, nil
}

// SubmitCommands is SubmitCommand for up to 4096 commands, which are applied in order in one log entry.
func (n *Node) SubmitCommands(ctx context.Context, commands [][]byte) (results [][]byte, writtenIndex uint64, err error) {
	if err := n.checkServing(); err != nil {
		return nil, 0, err
	}
	if err := n.archive.waitForStartGate(ctx); err != nil {
		return nil, 0, err
	}
	if err := n.successionGuard.WaitUntilCleared(ctx); err != nil {
		return nil, 0, err
	}
	return n.batcher.Submit(ctx, commands...)
}

func (n *Node) checkServing() error {
	if n.identity.GetClusterID() == "" {
		return n.archive.getNoClusterError()
	}
	return n.rollbackGuard.CheckNotDiverged()
}

// commitSeal returns once the local state has applied seal. It is not held back as a client's command is.
func (n *Node) commitSeal(ctx context.Context, source string, seal *fsm.SealOnEvidence) error {
	command := fsm.Command{Attribution: fsm.Attribution{Caller: n.GetName(), Source: source}, Operation: seal}
	_, writtenIndex, err := n.batcher.Submit(ctx, command.Encode(fsm.Version))
	if err != nil {
		return err
	}
	return n.WaitUntilApplied(ctx, writtenIndex)
}
