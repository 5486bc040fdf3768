package cluster

import (
	"errors"
)

// stopComponents runs when the node's context ends. After a failed start, some components are nil.
func (b *nodeBuilder) stopComponents() {
	defer close(b.stopped)
	if b.batcher != nil {
		b.batcher.Close(b.group.GetStoppedError())
	}
	if b.peers != nil {
		b.peers.Close()
	}
	b.gossip.Close()
	if b.isRaftRunning.Load() {
		_ = b.group.Shutdown().Error() // always nil
	}
	b.goroutines.Wait()
	if b.archive != nil {
		b.archive.flush()
	}
}

func (b *nodeBuilder) closeStores() error {
	var errs []error
	if b.replica != nil {
		b.replica.CloseViews()
	}
	if b.machine != nil {
		errs = append(errs, b.machine.Close())
	}
	if b.log != nil {
		errs = append(errs, b.log.Close())
	}
	return errors.Join(append(errs, b.directory.Close())...)
}
