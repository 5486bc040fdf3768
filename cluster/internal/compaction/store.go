package compaction

import (
	"errors"
	"io"
	"strings"

	"github.com/hashicorp/raft"

	"example.com/numero/cluster/internal/raftlog"
)

// SnapshotLog is the part of raftlog.Log that holds the snapshot record.
type SnapshotLog interface {
	GetSnapshot() raftlog.Snapshot
	SaveSnapshot(raftlog.Snapshot) error
}

// SnapshotStore is a raft.SnapshotStore that copies nothing. The state is on disk
// already, so a snapshot is a sync and a record in the log, and its cost does not
// grow with the state. A state that is ahead of the record is safe, because it
// skips the entries that it has applied.
type SnapshotStore struct {
	Log SnapshotLog
	// SyncState makes the state durable up to the index that it returns.
	SyncState func() (index uint64, err error)
	// OnConfiguration is called with the configuration of each saved snapshot.
	OnConfiguration func(raft.Configuration)
}

// Create implements raft.SnapshotStore.
func (s *SnapshotStore) Create(_ raft.SnapshotVersion, index, term uint64, configuration raft.Configuration,
	configurationIndex uint64, _ raft.Transport,
) (raft.SnapshotSink, error) {
	return &snapshotSink{s, raftlog.Snapshot{Index: index, Term: term, Configuration: configuration, ConfigurationIndex: configurationIndex}}, nil
}

// List implements raft.SnapshotStore.
func (s *SnapshotStore) List() ([]*raft.SnapshotMeta, error) {
	last := s.Log.GetSnapshot()
	if last.Index == 0 {
		return nil, nil
	}
	return []*raft.SnapshotMeta{{
		Version: raft.SnapshotVersionMax, Index: last.Index, Term: last.Term,
		Configuration: last.Configuration, ConfigurationIndex: last.ConfigurationIndex,
	}}, nil
}

// Open returns the last snapshot, with an empty body.
func (s *SnapshotStore) Open(string) (*raft.SnapshotMeta, io.ReadCloser, error) {
	snapshots, _ := s.List()
	if len(snapshots) == 0 {
		return nil, nil, errors.New("there is no snapshot")
	}
	return snapshots[0], io.NopCloser(strings.NewReader("")), nil
}

type snapshotSink struct {
	store  *SnapshotStore
	record raftlog.Snapshot
}

func (*snapshotSink) ID() string    { return "" }
func (*snapshotSink) Cancel() error { return nil }

func (*snapshotSink) Write([]byte) (int, error) { return 0, errors.New("a snapshot has no body") }

// Close saves the record, after which Raft deletes entries. So it syncs the state first.
func (s *snapshotSink) Close() (err error) {
	s.record.StateIndex, err = s.store.SyncState()
	if err != nil {
		return err
	}
	if err := s.store.Log.SaveSnapshot(s.record); err != nil {
		return err
	}
	s.store.OnConfiguration(s.record.Configuration)
	return nil
}
