package compaction

import (
	"errors"
	"testing"

	"github.com/hashicorp/raft"

	"example.com/numero/cluster/internal/raftlog"
	"example.com/numero/cluster/internal/replication"
)

func TestCompactionKeepsWhatALiveFollowerNeeds(t *testing.T) {
	const entryBytes, lastIndex = 100, 100_000
	limits := Limits{Bytes: 100 * entryBytes, TrailingEntries: 1}
	for name, test := range map[string]struct {
		follower replication.Progress
		expected uint64
	}{
		"never responded":    {replication.Progress{}, minTrailingEntries},
		"caught up":          {replication.Progress{MatchIndex: lastIndex}, minTrailingEntries},
		"lagging":            {replication.Progress{MatchIndex: lastIndex - 500}, 500 + minTrailingEntries},
		"receiving a state":  {replication.Progress{MatchIndex: 1, SnapshotIndex: lastIndex - 900}, 900 + minTrailingEntries},
		"past the retention": {replication.Progress{MatchIndex: 1}, maxRetentionFactor * 100},
	} {
		actual := limits.countTrailingEntries(entryBytes, lastIndex, []replication.Progress{test.follower})
		if actual != test.expected {
			t.Errorf("%s: %d entries stay, expected %d", name, actual, test.expected)
		}
	}
}

type memorySnapshotLog struct{ snapshot raftlog.Snapshot }

func (l *memorySnapshotLog) GetSnapshot() raftlog.Snapshot { return l.snapshot }

func (l *memorySnapshotLog) SaveSnapshot(snapshot raftlog.Snapshot) error {
	l.snapshot = snapshot
	return nil
}

func TestSnapshotIsSavedOnlyAfterTheStateIsSynced(t *testing.T) {
	for syncErr, expectedIndex := range map[error]uint64{nil: 7, errors.New("disk full"): 0} {
		log := new(memorySnapshotLog)
		store := SnapshotStore{Log: log, SyncState: func() (uint64, error) { return 7, syncErr }, OnConfiguration: func(raft.Configuration) {}}
		sink, _ := store.Create(0, 7, 1, raft.Configuration{}, 1, nil)
		if err := sink.Close(); !errors.Is(err, syncErr) || log.snapshot.Index != expectedIndex {
			t.Errorf("sync error %v: Close returned %v, and the snapshot is at %d", syncErr, err, log.snapshot.Index)
		}
	}
}
