// Package election decides when the leader changes: soon after it fails, or on request.
//
// Raft's timers are random, and an election succeeds only once most nodes have
// timed out, so a failover takes several timeouts. An Elector starts the same
// election sooner. A follower suspects the leader after one failure timeout of
// silence, or at once if the leader's process has stopped. It then polls the other
// voters, and campaigns if a majority suspects the leader and no log is more recent.
//
// Safety does not depend on this package: terms, votes and the log check are
// Raft's, and its timers remain as the fallback.
package election

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"sync"
	"time"

	"github.com/hashicorp/raft"

	"example.com/numero/cluster/internal/consensus"
	"example.com/numero/cluster/internal/nodeerror"
	"example.com/numero/cluster/internal/peer"
	"example.com/numero/cluster/internal/replication"
	"example.com/numero/cluster/internal/rpc"
	"example.com/numero/cluster/internal/wait"
)

const (
	pollVoterRPC       = rpc.Method[pollRequest, pollResponse](rpc.KindPollVoter)
	firstRetryInterval = 2 * time.Millisecond
)

// logPosition orders candidates as Raft's log check does. The node id breaks ties.
type logPosition struct {
	Term   uint64 `json:"term"`
	Index  uint64 `json:"index"`
	NodeID string `json:"id"`
}

func (p logPosition) isAheadOf(other logPosition) bool {
	return cmp.Or(cmp.Compare(p.Term, other.Term), cmp.Compare(p.Index, other.Index), cmp.Compare(p.NodeID, other.NodeID)) > 0
}

// pollRequest asks a voter whether the sender should campaign.
type pollRequest struct {
	Position logPosition `json:"standing"`
	// StoppedLeaderID is set if the sender found that the leader's process has stopped.
	StoppedLeaderID string `json:"gone,omitzero"`
}

type pollResponse struct {
	SuspectsLeader bool `json:"suspects"`
	// IsAhead means that the voter should campaign instead.
	IsAhead bool `json:"better"`
}

// Raft is the part of consensus.Group that an Elector reads.
type Raft interface {
	State() raft.RaftState
	CurrentTerm() uint64
	LastContact() time.Time
	GetLeadership() *consensus.Leadership
	ListVoterIDs() []string
}

// Inbox is the part of replication.Transport that an Elector uses.
type Inbox interface {
	WaitForAppends()
	DeliverTimeoutNow() error
}

// Peers is the part of peer.Transport that an Elector uses.
type Peers interface {
	rpc.Caller
	IsStopped(ctx context.Context, id string, timeout time.Duration) bool
}

// Options configure an Elector.
type Options struct {
	LocalID        string
	FailureTimeout time.Duration
	Raft           Raft
	Inbox          Inbox
	Peers          Peers
	// GetLastEntry returns the term and index of the end of the local log.
	GetLastEntry func() (term, index uint64)
	// HasDiverged reports whether this node must take no part in elections.
	HasDiverged func() bool
}

// Elector detects the failure of the leader and starts elections. It is safe for concurrent use.
type Elector struct {
	Options
	ctx  context.Context
	wake wait.Signal

	// campaignMutex keeps this node from campaigning just after it has let another
	// follower do so, which would split the vote.
	campaignMutex sync.Mutex
	yieldedAt     time.Time
}

// NewElector returns an Elector that works until ctx ends, and registers its RPC handlers.
func NewElector(ctx context.Context, options Options, router *rpc.Router) *Elector {
	e := &Elector{Options: options, ctx: ctx, wake: wait.NewSignal()}
	pollVoterRPC.Register(router, func(_ *peer.NodeInfo, request pollRequest) (pollResponse, error) {
		return e.handlePoll(request), nil
	})
	replication.TimeoutNowRPC.Register(router, func(*peer.NodeInfo, raft.TimeoutNowRequest) (raft.TimeoutNowResponse, error) {
		return raft.TimeoutNowResponse{}, e.StartCampaign()
	})
	return e
}

// Wake makes the Elector check the leader now.
func (e *Elector) Wake() { e.wake.Notify() }

// HandleDisconnect checks the leader if id is the leader's.
func (e *Elector) HandleDisconnect(id string) {
	if id == e.Raft.GetLeadership().LeaderID {
		e.Wake()
	}
}

// Run watches the leader until the context ends.
func (e *Elector) Run() {
	timer := time.NewTimer(0)
	defer timer.Stop()
	retryInterval := firstRetryInterval
	mayBeStopped := false
	for {
		select {
		case <-timer.C:
		case <-e.wake:
			mayBeStopped = true
		case <-e.ctx.Done():
			return
		}
		if !e.isVotingFollower() {
			e.clearSilentLeader()
			retryInterval = firstRetryInterval
			mayBeStopped = false
			timer.Reset(e.FailureTimeout / 2)
			continue
		}
		leaderID := e.Raft.GetLeadership().LeaderID
		silence := e.measureSilence(e.FailureTimeout)
		mayBeStopped = mayBeStopped && silence < e.FailureTimeout && e.isLeaderStopped(leaderID, e.FailureTimeout-silence)
		if !mayBeStopped && silence < e.FailureTimeout {
			retryInterval = firstRetryInterval
			timer.Reset(e.FailureTimeout - time.Since(e.Raft.LastContact()))
			continue
		}
		e.CampaignIfSupported(leaderID, mayBeStopped)
		timer.Reset(retryInterval)
		retryInterval = min(2*retryInterval, e.FailureTimeout/4)
	}
}

func (e *Elector) isVoter() bool {
	return !e.HasDiverged() && slices.Contains(e.Raft.ListVoterIDs(), e.LocalID)
}

func (e *Elector) isVotingFollower() bool { return e.Raft.State() == raft.Follower && e.isVoter() }

// clearSilentLeader fixes a candidate that campaigned by TimeoutNow and lost. Raft lets
// it accept the winner without becoming a follower, and so never times that leader
// out. It would reject every pre-vote. On a candidate, TimeoutNow only clears the leader.
func (e *Elector) clearSilentLeader() {
	isSilent := e.measureSilence(e.FailureTimeout) >= e.FailureTimeout
	if isSilent && e.Raft.GetLeadership().LeaderID != "" && e.Raft.State() == raft.Candidate {
		_ = e.Inbox.DeliverTimeoutNow() // it fails only if the node is stopping
	}
}

// isLeaderStopped returns within timeout, because a frozen leader neither accepts nor refuses a connection.
func (e *Elector) isLeaderStopped(leaderID string, timeout time.Duration) bool {
	return leaderID != "" && e.Peers.IsStopped(e.ctx, leaderID, min(timeout, e.FailureTimeout/2))
}

// measureSilence returns the time since this node heard from a leader or granted a
// vote. From threshold on, it first rules out a slow local disk as the cause.
func (e *Elector) measureSilence(threshold time.Duration) time.Duration {
	if time.Since(e.Raft.LastContact()) >= threshold {
		e.Inbox.WaitForAppends()
	}
	return time.Since(e.Raft.LastContact())
}

func (e *Elector) getLogPosition() logPosition {
	e.Inbox.WaitForAppends()
	term, index := e.GetLastEntry()
	return logPosition{term, index, e.LocalID}
}

// CampaignIfSupported polls the other voters, and campaigns if a majority suspects
// the leader and none has a more recent log.
func (e *Elector) CampaignIfSupported(leaderID string, isLeaderStopped bool) {
	request := pollRequest{Position: e.getLogPosition()}
	if isLeaderStopped {
		request.StoppedLeaderID = leaderID
	}
	term, lastContact, voterIDs := e.Raft.CurrentTerm(), e.Raft.LastContact(), e.Raft.ListVoterIDs()
	otherIDs := slices.DeleteFunc(slices.Clone(voterIDs), func(id string) bool { return id == e.LocalID || id == leaderID })
	responses := wait.CallAll(otherIDs, func(id string) (pollResponse, error) {
		return pollVoterRPC.Call(e.ctx, e.Peers, id, request, e.FailureTimeout/2)
	})
	supporterCount := 1
	for _, response := range responses {
		if response.IsAhead {
			return
		}
		if response.SuspectsLeader {
			supporterCount++
		}
	}
	e.campaignMutex.Lock()
	defer e.campaignMutex.Unlock()
	isUnchanged := e.Raft.CurrentTerm() == term && e.Raft.LastContact().Equal(lastContact)
	if supporterCount > len(voterIDs)/2 && isUnchanged && time.Since(e.yieldedAt) > e.FailureTimeout/4 {
		_ = e.StartCampaign() // it fails only if this node's role has changed
	}
}

func (e *Elector) handlePoll(request pollRequest) pollResponse {
	leadership := e.Raft.GetLeadership()
	// Each follower last heard from the leader at a slightly different time.
	threshold := e.FailureTimeout / 2
	isLeaderStopped := request.StoppedLeaderID == leadership.LeaderID && e.isLeaderStopped(leadership.LeaderID, e.FailureTimeout/4)
	if leadership.IsLocal || !isLeaderStopped && e.measureSilence(threshold) < threshold {
		return pollResponse{}
	}
	isAhead := e.isVoter() && e.getLogPosition().isAheadOf(request.Position)
	e.campaignMutex.Lock()
	defer e.campaignMutex.Unlock()
	if e.Raft.GetLeadership() != leadership {
		return pollResponse{}
	}
	switch {
	case !isAhead:
		e.yieldedAt = time.Now()
	case isLeaderStopped: // a silent leader is left to the timer, because probing it would block for longer
		e.Wake()
	}
	return pollResponse{SuspectsLeader: true, IsAhead: isAhead}
}

// StartCampaign starts an election now, if this node is a voting follower. Raft
// itself would do so in any state, even on the leader or a learner.
func (e *Elector) StartCampaign() error {
	if !e.isVotingFollower() {
		return fmt.Errorf("%w: node %s is not a voting follower", nodeerror.ErrRefused, e.LocalID)
	}
	return e.Inbox.DeliverTimeoutNow()
}
