package election

import (
	"context"
	"slices"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/hashicorp/raft"

	"example.com/numero/cluster/internal/consensus"
	"example.com/numero/cluster/internal/health"
	"example.com/numero/cluster/internal/peer"
	"example.com/numero/cluster/internal/rpc"
)

const testFailureTimeout = time.Second

// fakeFollower is a follower of the node "leader" in a cluster with the voters a, b and leader.
type fakeFollower struct {
	network     *fakeNetwork
	elector     *Elector
	router      *rpc.Router
	leadership  consensus.Leadership
	lastContact time.Time
	isCandidate atomic.Bool
}

type fakeNetwork struct {
	followers       map[string]*fakeFollower
	isLeaderStopped bool
}

func (f *fakeFollower) State() raft.RaftState {
	if f.isCandidate.Load() {
		return raft.Candidate
	}
	return raft.Follower
}

func (*fakeFollower) CurrentTerm() uint64                    { return 1 }
func (f *fakeFollower) LastContact() time.Time               { return f.lastContact }
func (f *fakeFollower) GetLeadership() *consensus.Leadership { return &f.leadership }
func (*fakeFollower) ListVoterIDs() []string                 { return []string{"a", "b", "leader"} }
func (*fakeFollower) WaitForAppends()                        {}

func (f *fakeFollower) DeliverTimeoutNow() error {
	f.isCandidate.Store(true)
	return nil
}

func (n *fakeNetwork) IsStopped(context.Context, string, time.Duration) bool {
	return n.isLeaderStopped
}

func (n *fakeNetwork) Call(_ context.Context, id string, kind peer.Kind, payload []byte, _ time.Duration) ([]byte, error) {
	response, remoteError := n.followers[id].router.Dispatch(peer.Request{From: &peer.NodeInfo{ClusterID: "c"}, Kind: kind, Payload: payload})
	if remoteError != nil {
		return nil, remoteError
	}
	return response, nil
}

func (n *fakeNetwork) addFollower(ctx context.Context, id string, lastIndex uint64, lastContact time.Time) {
	f := &fakeFollower{network: n, router: rpc.NewRouter(func() string { return "c" }), lastContact: lastContact}
	f.leadership.LeaderID = "leader"
	f.elector = NewElector(ctx, Options{
		LocalID: id, FailureTimeout: testFailureTimeout, Raft: f, Inbox: f, Peers: n,
		GetLastEntry: func() (uint64, uint64) { return 1, lastIndex }, HasDiverged: func() bool { return false },
	}, f.router)
	n.followers[id] = f
}

func TestOnlyTheMostRecentLogCampaignsAndOnlyWithAMajority(t *testing.T) {
	for name, test := range map[string]struct {
		isLeaderStopped    bool
		silenceA, silenceB time.Duration
		expected           []string
	}{
		"the leader's process stopped":       {isLeaderStopped: true, expected: []string{"a"}},
		"the leader is silent":               {silenceA: testFailureTimeout, silenceB: testFailureTimeout, expected: []string{"a"}},
		"only one follower lost the leader":  {silenceA: testFailureTimeout},
		"a running leader closed connection": {},
	} {
		synctest.Test(t, func(t *testing.T) {
			network := &fakeNetwork{followers: map[string]*fakeFollower{}, isLeaderStopped: test.isLeaderStopped}
			network.addFollower(t.Context(), "a", 8, time.Now().Add(-test.silenceA))
			network.addFollower(t.Context(), "b", 7, time.Now().Add(-test.silenceB))
			for _, f := range network.followers {
				go f.elector.Run()
			}
			network.followers["b"].elector.HandleDisconnect("leader")
			synctest.Wait()
			var candidates []string
			for id, f := range network.followers {
				if f.isCandidate.Load() {
					candidates = append(candidates, id)
				}
			}
			if !slices.Equal(candidates, test.expected) {
				t.Errorf("%s: candidates = %v, expected %v", name, candidates, test.expected)
			}
		})
	}
}

func TestTransferTargetIsTheHealthyVoterWithTheLongestLog(t *testing.T) {
	statuses := health.Statuses{
		"a": {LastIndex: 9, IsDraining: true}, "b": {LastIndex: 8, IsLagging: true}, "c": {LastIndex: 7}, "d": {LastIndex: 6},
	}
	if target, _ := selectTarget(statuses, nil); target.LastIndex != 7 {
		t.Errorf("target = %+v, expected the one at index 7", target)
	}
	if target, found := selectTarget(statuses, func(status health.NodeStatus) bool { return status.LastIndex == 9 }); found {
		t.Errorf("target = %+v, expected none", target)
	}
}
