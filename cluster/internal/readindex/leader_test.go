package readindex

import (
	"context"
	"errors"
	"strconv"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/hashicorp/raft"

	"example.com/numero/cluster/internal/consensus"
	"example.com/numero/cluster/internal/nodeerror"
	"example.com/numero/cluster/internal/peer"
	"example.com/numero/cluster/internal/raftlog"
	"example.com/numero/cluster/internal/replication"
	"example.com/numero/cluster/internal/rpc"
)

// fakeLeader is node "a" in term 2, with the voters a, b and c. Entry 1 is a command of
// term 1, and entry 2 is its own no-op.
type fakeLeader struct {
	leadership  consensus.Leadership
	commitIndex uint64
	// peerTerms lacks the peers that are unreachable.
	peerTerms  map[string]uint64
	probeDelay time.Duration
	probeCount atomic.Int64
}

func (*fakeLeader) State() raft.RaftState                     { return raft.Leader }
func (*fakeLeader) CurrentTerm() uint64                       { return 2 }
func (l *fakeLeader) CommitIndex() uint64                     { return l.commitIndex }
func (l *fakeLeader) GetLeadership() *consensus.Leadership    { return &l.leadership }
func (*fakeLeader) ListVoterIDs() []string                    { return []string{"a", "b", "c"} }
func (*fakeLeader) GetSnapshot() raftlog.Snapshot             { return raftlog.Snapshot{} }
func (*fakeLeader) GetProgress(string) replication.Progress   { return replication.Progress{} }
func (*fakeLeader) DisableAppendDelay(string)                 {}
func (*fakeLeader) AdvanceCommitIndex(string, uint64, uint64) {}

func (*fakeLeader) GetLog(index uint64, entry *raft.Log) error {
	*entry = []raft.Log{1: {Term: 1, Type: raft.LogCommand}, 2: {Term: 2, Type: raft.LogNoop}}[index]
	return nil
}

func (l *fakeLeader) Call(_ context.Context, id string, _ peer.Kind, _ []byte, _ time.Duration) ([]byte, error) {
	term, isReachable := l.peerTerms[id]
	if !isReachable {
		return nil, errors.New("unreachable")
	}
	l.probeCount.Add(1)
	time.Sleep(l.probeDelay)
	return strconv.AppendUint(nil, term, 10), nil
}

func (l *fakeLeader) newReader(ctx context.Context) *Reader {
	l.leadership = consensus.Leadership{LeaderID: "a", IsLocal: true, Context: ctx}
	return NewReader(ctx, Options{
		LocalID: "a", Timeouts: consensus.NewTimeouts(time.Minute), Raft: l, Log: l, Followers: l, Peers: l,
		GetAppliedIndex: func() uint64 { return 0 },
	}, rpc.NewRouter(nil))
}

func TestLeaderNeedsAMajorityOfVotersAndACommitInItsTerm(t *testing.T) {
	for name, test := range map[string]struct {
		commitIndex   uint64
		peerTerms     map[string]uint64
		requesterID   string
		requesterTerm uint64
		isConfirmed   bool
	}{
		"one voter confirms":            {2, map[string]uint64{"b": 2}, "", 0, true},
		"no voter responds":             {2, nil, "", 0, false},
		"the voters have a newer term":  {2, map[string]uint64{"b": 3, "c": 3}, "", 0, false},
		"nothing committed in its term": {1, map[string]uint64{"b": 2, "c": 2}, "", 0, false},
		"the requester is a voter":      {2, nil, "b", 2, true},
		"the requester has a new term":  {2, nil, "b", 3, false},
		"the requester is a learner":    {2, map[string]uint64{"learner": 2}, "learner", 2, false},
	} {
		leader := &fakeLeader{commitIndex: test.commitIndex, peerTerms: test.peerTerms}
		index, err := leader.newReader(t.Context()).resolveOnLeader(test.requesterID, test.requesterTerm)
		if (err == nil) != test.isConfirmed || err == nil && index != (readIndex{CommandIndex: 1, CommitIndex: 2, Term: 2}) {
			t.Errorf("%s: index = %+v, error = %v", name, index, err)
		}
	}
}

func TestReadsShareOnlyARoundThatStartsAfterThem(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		leader := &fakeLeader{commitIndex: 2, peerTerms: map[string]uint64{"b": 2}, probeDelay: time.Second}
		reader := leader.newReader(t.Context())
		go reader.Run()
		first := reader.joinBatch()
		synctest.Wait()
		second, third := reader.joinBatch(), reader.joinBatch()
		<-second.done
		if first == second || second != third || second.err != nil || leader.probeCount.Load() != 2 {
			t.Errorf("batches = %p, %p, %p; error = %v; probes = %d", first, second, third, second.err, leader.probeCount.Load())
		}
	})
}

func TestEachReadGetsItsWholeTimeout(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		reader := (&fakeLeader{commitIndex: 2}).newReader(t.Context())
		go reader.Run()
		var reads sync.WaitGroup
		for range 4 {
			reads.Go(func() {
				startedAt := time.Now()
				_, err := reader.GetReadIndex(t.Context())
				excess := time.Since(startedAt) - reader.Timeouts.Request
				if !errors.Is(err, nodeerror.ErrNoLeader) || excess < 0 || excess > reader.Timeouts.Failure {
					t.Errorf("error = %v, at %s from the timeout", err, excess)
				}
			})
			time.Sleep(reader.Timeouts.Request / 3)
		}
		reads.Wait()
	})
}
