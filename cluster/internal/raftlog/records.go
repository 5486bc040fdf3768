package raftlog

import (
	"encoding/binary"
	"encoding/json/v2"
	"errors"
	"fmt"
	"hash/crc32"

	"github.com/hashicorp/raft"
)

// Keys of the Store. Each value is JSON followed by its CRC-32C.
const (
	hardStateKey = "ballot"
	snapshotKey  = "snapshot"
)

// Keys that Raft uses in its StableStore.
const (
	currentTermKey = "CurrentTerm"
	voteTermKey    = "LastVoteTerm"
	voteForKey     = "LastVoteCand"
)

// hardState is one record because Raft writes a vote's term and its candidate
// apart, and a crash between them would pair the new term with the old candidate.
type hardState struct {
	Term     uint64 `json:"term"`
	VoteTerm uint64 `json:"vote_term"`
	VoteFor  string `json:"vote_for"`
}

// Snapshot records that the state on disk reflects the log up to Index, so
// that earlier entries may be deleted. The state itself is not copied.
type Snapshot struct {
	Index uint64 `json:"index"`
	Term  uint64 `json:"term"`
	// StateIndex is the state's own applied index at the time. It trails Index
	// if the last entries were not commands, and may be ahead of it.
	StateIndex         uint64             `json:"state_index"`
	Configuration      raft.Configuration `json:"configuration"`
	ConfigurationIndex uint64             `json:"configuration_index"`
}

type record interface{ hardState | Snapshot }

func encodeRecord[R record](r R) []byte {
	text, _ := json.Marshal(r) // these types always encode
	return binary.BigEndian.AppendUint32(text, crc32.Checksum(text, castagnoli))
}

func readRecord[R record](store Store, key string, r *R) error {
	value, err := store.Get([]byte(key))
	if errors.Is(err, errNoKey) {
		return nil
	} else if err != nil {
		return err
	}
	end := len(value) - 4
	if end < 0 || crc32.Checksum(value[:end], castagnoli) != binary.BigEndian.Uint32(value[end:]) {
		return fmt.Errorf("the %s record has a wrong checksum", key)
	}
	return json.Unmarshal(value[:end], r)
}

// updateHardState is for one goroutine at a time: Raft's main one.
func (l *Log) updateHardState(change func(*hardState)) error {
	changed := l.hardState
	change(&changed)
	if changed == l.hardState {
		return nil
	}
	return l.runWrite(func() error {
		if err := l.store.Set([]byte(hardStateKey), encodeRecord(changed)); err != nil {
			return err
		}
		l.recordMutex.Lock()
		defer l.recordMutex.Unlock()
		l.hardState = changed
		return nil
	})
}

// SetUint64 saves the current term, or holds a vote's term until Set gives its candidate.
func (l *Log) SetUint64(key []byte, term uint64) error {
	switch string(key) {
	case currentTermKey:
		return l.updateHardState(func(b *hardState) { b.Term = term })
	case voteTermKey:
		l.pendingVoteTerm = term
		return nil
	}
	return l.reportFailure(fmt.Errorf("unknown key %q", key))
}

// Set saves a vote.
func (l *Log) Set(key, candidate []byte) error {
	if string(key) != voteForKey {
		return l.reportFailure(fmt.Errorf("unknown key %q", key))
	}
	return l.updateHardState(func(b *hardState) { b.VoteTerm, b.VoteFor = l.pendingVoteTerm, string(candidate) })
}

// GetUint64 reads the current term or that of the last vote.
func (l *Log) GetUint64(key []byte) (uint64, error) {
	l.recordMutex.Lock()
	defer l.recordMutex.Unlock()
	switch string(key) {
	case currentTermKey:
		return l.hardState.Term, nil
	case voteTermKey:
		return l.hardState.VoteTerm, nil
	}
	return 0, errNoKey
}

// Get reads the candidate of the last vote.
func (l *Log) Get(key []byte) ([]byte, error) {
	l.recordMutex.Lock()
	defer l.recordMutex.Unlock()
	if string(key) != voteForKey || l.hardState.VoteFor == "" {
		return nil, errNoKey
	}
	return []byte(l.hardState.VoteFor), nil
}

// GetSnapshot returns the last saved snapshot. Its Index is zero if there is none.
func (l *Log) GetSnapshot() Snapshot {
	l.recordMutex.Lock()
	defer l.recordMutex.Unlock()
	return l.snapshot
}

// SaveSnapshot records a snapshot, unless a later one is recorded already.
func (l *Log) SaveSnapshot(s Snapshot) error {
	return l.runWrite(func() error {
		if s.Index < l.GetSnapshot().Index {
			return nil
		}
		if err := l.store.Set([]byte(snapshotKey), encodeRecord(s)); err != nil {
			return err
		}
		l.recordMutex.Lock()
		l.snapshot = s
		l.recordMutex.Unlock()
		return l.dropSupersededEntries()
	})
}

// Bootstrap begins the history of a cluster of one on an empty log. It begins with
// a snapshot, so that each node that joins is sent whatever state there is.
func (l *Log) Bootstrap(firstMember raft.Server, stateIndex uint64) error {
	if err := l.updateHardState(func(b *hardState) { b.Term = max(b.Term, 1) }); err != nil {
		return err
	}
	index := max(stateIndex, 1)
	return l.SaveSnapshot(Snapshot{
		Index: index, Term: 1, StateIndex: stateIndex,
		Configuration: raft.Configuration{Servers: []raft.Server{firstMember}}, ConfigurationIndex: index,
	})
}
