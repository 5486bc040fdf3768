package compaction

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"slices"
	"strconv"
	"time"

	"example.com/numero/cluster/internal/consensus"
	"example.com/numero/cluster/internal/datadir"
	"example.com/numero/cluster/internal/raftlog"
	"example.com/numero/cluster/internal/replication"
	"example.com/numero/cluster/internal/wait"
)

const (
	purgePollInterval = time.Second
	// maxFollowerWait is how long a purge waits for a live follower that still needs
	// the entries. After that the follower is sent a snapshot.
	maxFollowerWait = 2 * time.Minute
)

// PurgeableState is the part of fsm.Machine that a Purger uses.
type PurgeableState interface {
	GetPurgeIndex() uint64
	Compact(ctx context.Context) error
}

// PurgeableLog is the part of raftlog.Log that a Purger uses.
type PurgeableLog interface {
	GetSnapshot() raftlog.Snapshot
	PurgeEntriesBefore(index uint64) error
}

// Purger removes erased text from this node's files whenever the state's purge index increases.
type Purger struct {
	Group     *consensus.Group
	State     PurgeableState
	Log       PurgeableLog
	Directory *datadir.Dir
	Compactor *Compactor
	Logger    *slog.Logger
	// Warn logs a persistent problem at a limited rate.
	Warn func(message string)
}

// errNotApplied means that Raft has not replayed the log up to the purge index since the start.
var errNotApplied = errors.New("the purge index is not applied yet")

// Run purges until the node stops. After a restart it repeats a purge that was interrupted.
func (p *Purger) Run() {
	content, _ := p.Directory.ReadFile(datadir.PurgeFile) // if it is missing or damaged, the last purge is repeated
	purgedIndex, _ := strconv.ParseUint(string(content), 10, 64)
	if purgedIndex > p.Log.GetSnapshot().Index {
		purgedIndex = 0
	}
	for wait.Sleep(p.Group.Context, purgePollInterval, nil) {
		index := p.State.GetPurgeIndex()
		if index <= purgedIndex {
			continue
		}
		err := p.purgeFiles(index)
		switch {
		case err == nil:
			purgedIndex = index
			p.Logger.Info("removed erased text from the data directory", "index", index)
		case p.Group.Context.Err() == nil && !errors.Is(err, errNotApplied):
			p.Warn(fmt.Sprintf("cannot remove erased text from the data directory yet: %v", err))
		}
	}
}

func (p *Purger) purgeFiles(index uint64) error {
	ctx := p.Group.Context
	if p.Group.AppliedIndex() < index {
		return errNotApplied
	}
	bounded, cancel := context.WithTimeout(ctx, maxFollowerWait)
	defer cancel()
	wait.Until(bounded, func() bool {
		return !slices.ContainsFunc(p.Compactor.listLiveFollowers(), func(follower replication.Progress) bool { return follower.MatchIndex < index })
	})
	if p.Log.GetSnapshot().Index < index {
		if err := wait.ForFuture(ctx, p.Group.Snapshot()); err != nil {
			return err
		}
	}
	// The entry at index is later than the erasure. It stays, so that a follower that ends there needs no snapshot.
	if err := p.Log.PurgeEntriesBefore(index); err != nil {
		return err
	}
	if err := p.State.Compact(ctx); err != nil {
		return err
	}
	return p.Directory.WriteFile(datadir.PurgeFile, strconv.AppendUint(nil, index, 10))
}
