package readindex

import (
	"context"
	"sync"

	"github.com/hashicorp/raft"

	"example.com/numero/cluster/internal/nodeerror"
	"example.com/numero/cluster/internal/rpc"
)

// readIndex is the leader's response to a read.
type readIndex struct {
	// CommandIndex is the last command entry that is committed. A reader waits until it is applied.
	CommandIndex uint64 `json:"command_index"`
	// CommitIndex is the leader's commit index. That entry is of the leader's Term.
	CommitIndex uint64 `json:"commit_index"`
	Term        uint64 `json:"term"`
}

// resolveOnLeader returns an index that covers every entry committed before the call.
// requesterID, if not empty, is a node that was in requesterTerm after its reads began.
//
// A newer leader needs the votes of a majority, each cast in a higher term. So if a
// majority is still in this term after a read began, no newer leader preceded the read.
func (r *Reader) resolveOnLeader(requesterID string, requesterTerm uint64) (readIndex, error) {
	term := r.Raft.CurrentTerm()
	voterIDs := r.Raft.ListVoterIDs()
	commitIndex := r.Raft.CommitIndex()
	isLeader := r.Raft.State() == raft.Leader && r.Raft.CurrentTerm() == term
	// Until a leader commits an entry of its own term, its commit index may be stale.
	if !isLeader || requesterTerm > term || r.getEntryTerm(commitIndex) != term {
		return readIndex{}, nodeerror.ErrNotLeader
	}
	missingCount := len(voterIDs)/2 + 1
	var unconfirmedIDs []string
	for _, id := range voterIDs {
		if id == r.LocalID || id == requesterID {
			missingCount--
		} else {
			unconfirmedIDs = append(unconfirmedIDs, id)
		}
	}
	if missingCount > 0 && !r.confirmTerm(term, unconfirmedIDs, missingCount) {
		return readIndex{}, nodeerror.ErrNotLeader
	}
	return readIndex{CommandIndex: r.findLastCommand(commitIndex), CommitIndex: commitIndex, Term: term}, nil
}

// getEntryTerm returns 0 if neither the log nor the snapshot has the entry.
func (r *Reader) getEntryTerm(index uint64) uint64 {
	var entry raft.Log
	if r.Log.GetLog(index, &entry) == nil {
		return entry.Term
	}
	if snapshot := r.Log.GetSnapshot(); snapshot.Index == index {
		return snapshot.Term
	}
	return 0
}

// findLastCommand skips Raft's own entries, which do not advance the state's applied index.
func (r *Reader) findLastCommand(commitIndex uint64) uint64 {
	var entry raft.Log
	for index := commitIndex; index > r.GetAppliedIndex(); index-- {
		if r.Log.GetLog(index, &entry) == nil && entry.Type == raft.LogCommand {
			return index
		}
	}
	return r.GetAppliedIndex()
}

// confirmTerm reports whether requiredCount of the voters respond that they are not past term.
func (r *Reader) confirmTerm(term uint64, voterIDs []string, requiredCount int) bool {
	ctx, cancel := context.WithTimeout(r.Raft.GetLeadership().Context, r.Timeouts.Failure)
	defer cancel()
	confirmations := make(chan bool, len(voterIDs))
	pendingCount := 0
	for _, id := range voterIDs {
		if r.Followers.GetProgress(id).Silence < r.Timeouts.Raft { // so that a read does not dial a node that is down
			pendingCount++
			go func() { confirmations <- r.probeVoter(ctx, id, term) }()
		}
	}
	for ; requiredCount > 0 && requiredCount <= pendingCount; pendingCount-- {
		select {
		case isConfirmed := <-confirmations:
			if isConfirmed {
				requiredCount--
			}
		case <-ctx.Done():
			return false
		}
	}
	return requiredCount == 0
}

// probeVoter sends nothing if ctx ends while an earlier probe of that voter is in flight.
func (r *Reader) probeVoter(ctx context.Context, id string, term uint64) bool {
	slot := r.probeSlots.getSlot(id)
	select {
	case slot <- struct{}{}:
	case <-ctx.Done():
		return false
	}
	defer func() { <-slot }()
	// Canceling the RPC would close its connection.
	voterTerm, err := getTermRPC.Call(context.Background(), r.Peers, id, rpc.Empty{}, r.Timeouts.RPC)
	return err == nil && voterTerm <= term
}

// probeSlots limits each voter to one probe in flight.
type probeSlots struct {
	mutex sync.Mutex
	slots map[string]chan struct{}
}

func (p *probeSlots) getSlot(id string) chan struct{} {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	if p.slots[id] == nil {
		p.slots[id] = make(chan struct{}, 1)
	}
	return p.slots[id]
}
