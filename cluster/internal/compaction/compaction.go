// Package compaction takes Raft snapshots and truncates the log. It replaces Raft's
// own schedule, which counts entries but not bytes, and deletes entries that a
// follower needs while it is being sent a large state.
package compaction

import (
	"log/slog"
	"sync/atomic"

	"example.com/numero/cluster/internal/consensus"
	"example.com/numero/cluster/internal/replication"
	"example.com/numero/cluster/internal/wait"
)

const (
	// minTrailingEntries is far above the entries in flight. A follower whose uncommitted
	// entries start before the leader's log would be sent snapshots indefinitely.
	minTrailingEntries = 32
	// maxRetentionFactor times Limits.Bytes of log may be kept for a follower that is catching up.
	maxRetentionFactor = 64
)

// Limits say when the log is compacted, and how much of it stays.
type Limits struct {
	// A snapshot is taken after Entries entries or Bytes uncompressed bytes.
	Entries, Bytes uint64
	// TrailingEntries stay, or as many as fit in about Bytes.
	TrailingEntries uint64
}

// Options configure a Compactor.
type Options struct {
	Limits      Limits
	Group       *consensus.Group
	GetProgress func(followerID string) replication.Progress
	// OnSnapshot is called after each compaction.
	OnSnapshot func()
	Logger     *slog.Logger
}

// Compactor schedules the compaction of the log. It is safe for concurrent use.
type Compactor struct {
	options Options
	wake    wait.Signal
	// entryCount and byteCount measure what was applied since the last snapshot.
	entryCount, byteCount atomic.Uint64
}

// NewCompactor returns a Compactor. Call Run.
func NewCompactor(options Options) *Compactor {
	return &Compactor{options: options, wake: wait.NewSignal()}
}

// RecordEntry counts an applied entry. It does not block.
func (c *Compactor) RecordEntry(entryBytes int) {
	c.entryCount.Add(1)
	c.byteCount.Add(uint64(entryBytes))
	if c.IsDue() {
		c.wake.Notify()
	}
}

// IsDue reports whether a limit has been reached and the compaction has not finished.
func (c *Compactor) IsDue() bool {
	return c.entryCount.Load() >= c.options.Limits.Entries || c.byteCount.Load() >= c.options.Limits.Bytes
}

// Run compacts the log whenever that is due, until the node stops.
func (c *Compactor) Run() {
	group := c.options.Group
	for wait.Sleep(group.Context, wait.Forever, c.wake) {
		if !c.IsDue() {
			continue
		}
		if err := c.compactLog(); err != nil { // as during a change of leader or members
			c.options.Logger.Debug("compaction postponed", "reason", err)
			wait.Sleep(group.Context, group.Timeouts.Failure, nil)
		}
	}
}

func (c *Compactor) compactLog() error {
	group := c.options.Group
	entryCount, byteCount := c.entryCount.Load(), c.byteCount.Load()
	config := group.ReloadableConfig()
	config.TrailingLogs = c.options.Limits.countTrailingEntries(byteCount/entryCount+1, group.LastIndex(), c.listLiveFollowers())
	if err := group.ReloadConfig(config); err != nil {
		return err
	}
	if err := wait.ForFuture(group.Context, group.Snapshot()); err != nil {
		return err
	}
	c.options.OnSnapshot()
	c.entryCount.Add(-entryCount)
	c.byteCount.Add(-byteCount)
	return nil
}

func (c *Compactor) listLiveFollowers() (followers []replication.Progress) {
	for _, id := range c.options.Group.ListMemberIDs() {
		if progress := c.options.GetProgress(id); progress.Silence < c.options.Group.Timeouts.RPC {
			followers = append(followers, progress)
		}
	}
	return followers
}

// countTrailingEntries returns how many entries of meanEntryBytes each stay in a log that ends at lastIndex.
func (l Limits) countTrailingEntries(meanEntryBytes, lastIndex uint64, followers []replication.Progress) uint64 {
	entriesPerSnapshot := l.Bytes / meanEntryBytes
	count := max(min(l.TrailingEntries, entriesPerSnapshot), minTrailingEntries)
	for _, follower := range followers {
		if index := max(follower.MatchIndex, follower.SnapshotIndex); index > 0 && index < lastIndex {
			count = max(count, min(lastIndex-index+minTrailingEntries, maxRetentionFactor*entriesPerSnapshot))
		}
	}
	return count
}
