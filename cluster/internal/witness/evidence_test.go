package witness

import (
	"crypto/rand"
	"testing"
	"time"

	"github.com/cockroachdb/pebble/v2/vfs"
	"github.com/hashicorp/raft"

	"example.com/numero/cluster/internal/replica"
	"example.com/numero/fsm"
)

// testMember is a real state with a log in memory. Its entries all have term 1, as after a reused term.
type testMember struct {
	t         *testing.T
	machine   *fsm.Machine
	entries   []raft.Log
	positions []fsm.LogPosition
	marked    fsm.LogPosition
}

func requireValue[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func newTestMember(t *testing.T) *testMember {
	machine := requireValue(fsm.Open("state", fsm.Options{FS: vfs.NewMem()}))
	t.Cleanup(func() { _ = machine.Close() })
	return &testMember{t: t, machine: machine}
}

func (m *testMember) GetLog(index uint64, entry *raft.Log) error {
	if index == 0 || index > uint64(len(m.entries)) {
		return raft.ErrLogNotFound
	}
	*entry = m.entries[index-1]
	return nil
}

func (m *testMember) GetLastEntry() (term, index uint64)  { return 1, uint64(len(m.entries)) }
func (m *testMember) GetAppliedPosition() fsm.LogPosition { return m.marked }

func (m *testMember) proposeEntry(leader byte) *testMember {
	data := requireValue(m.machine.EncodeEntry(fsm.EntryContext{Format: fsm.Version, Now: time.Now(), Leader: fsm.SessionID{leader}, Entropy: rand.Reader}, nil))
	m.entries = append(m.entries, raft.Log{Index: uint64(len(m.entries) + 1), Term: 1, Data: new(replica.Compressor).CompressEntry(data)})
	return m
}

func (m *testMember) applyLog() *testMember {
	for _, entry := range m.entries[len(m.positions):] {
		data := requireValue(new(replica.Compressor).DecompressEntry(&entry))
		m.positions = append(m.positions, requireValue(m.machine.Apply(entry.Index, data)).Position)
	}
	return m
}

// copyLog returns a member that has the first count entries, and has applied none.
func (m *testMember) copyLog(count int) *testMember {
	member := newTestMember(m.t)
	member.entries = append(member.entries, m.entries[:count]...)
	return member
}

func TestHistoryConflictsOnlyIfItLacksOrContradictsACommittedEntry(t *testing.T) {
	intact := newTestMember(t).proposeEntry(1).applyLog().proposeEntry(1).applyLog()
	crashed := intact.copyLog(2)
	crashed.marked = intact.positions[1]
	withRaftEntry := intact.copyLog(1)
	withRaftEntry.entries = append(withRaftEntry.entries, raft.Log{Index: 2, Term: 1, Type: raft.LogNoop})
	for name, test := range map[string]struct {
		leader   *testMember
		expected bool
	}{
		"same entries, applied":          {intact.copyLog(2).applyLog(), false},
		"same entries, not applied":      {intact.copyLog(2), false},
		"more entries":                   {intact.copyLog(2).applyLog().proposeEntry(2).applyLog(), false},
		"fewer entries":                  {intact.copyLog(1).applyLog(), true},
		"another entry, applied":         {intact.copyLog(1).applyLog().proposeEntry(2).applyLog(), true},
		"another entry, not applied":     {intact.copyLog(1).applyLog().proposeEntry(2), true},
		"an entry of Raft at that index": {withRaftEntry, true},
	} {
		for _, member := range []*testMember{intact, crashed} {
			collected := requireValue(history{member.machine, member}.collectEvidence("c", 0))
			actual := requireValue(history{test.leader.machine, test.leader}.conflictsWith(collected))
			if actual != test.expected {
				t.Errorf("%s, member crashed = %t: conflict = %t, expected %t", name, member == crashed, actual, test.expected)
			}
		}
	}
	if !requireValue(history{intact.machine, intact}.conflictsWith(evidence{CommitIndex: 2, CommitTerm: 2})) {
		t.Error("a committed entry of another term is no conflict")
	}
}
