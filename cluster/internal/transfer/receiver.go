package transfer

import (
	"encoding/json/v2"
	"errors"
	"fmt"
	"io"
	"log/slog"

	"github.com/hashicorp/raft"

	"example.com/numero/cluster/internal/nodeerror"
	"example.com/numero/cluster/internal/peer"
	"example.com/numero/fsm"
	"example.com/numero/snapshot"
)

// Destination is the part of replica.Replica that a Receiver writes.
type Destination interface {
	ReplaceState(index uint64, readPair func() (key, value []byte, err error)) (isReplaced bool, err error)
}

// Raft is the part of consensus.Group that a Receiver reads.
type Raft interface {
	AppliedIndex() uint64
	CurrentTerm() uint64
}

// Receiver installs the state that the leader sends. It is safe for concurrent use.
type Receiver struct {
	Destination Destination
	Raft        Raft
	// NotifyRaft passes the request to the local Raft instance.
	NotifyRaft func(*raft.InstallSnapshotRequest) (raft.InstallSnapshotResponse, error)
	// CheckSender returns an error if the sender must not replace the state.
	CheckSender func(sender *peer.NodeInfo, term uint64) error
	Failures    nodeerror.Handler
	Logger      *slog.Logger
}

// HandleInstallSnapshot replaces the state directly from the network, and only then
// passes the request to Raft. A state holds only committed entries, so a more recent
// one is safe to accept from any member, and a crash between the two steps only
// leaves the state ahead of the log.
func (r *Receiver) HandleInstallSnapshot(incoming peer.Request) ([]byte, error) {
	var request raft.InstallSnapshotRequest
	if err := json.Unmarshal(incoming.Payload, &request); err != nil || incoming.Body == nil {
		return nil, errors.New("malformed InstallSnapshot request")
	}
	if err := r.CheckSender(incoming.From, request.Term); err != nil {
		return nil, err
	}
	if !r.isObsolete(&request) {
		if err := r.ReplaceState(incoming.Body); err != nil {
			return nil, err
		}
	}
	// Appends may have passed the snapshot while the state was in transit.
	if r.isObsolete(&request) {
		return json.Marshal(raft.InstallSnapshotResponse{Term: r.Raft.CurrentTerm(), Success: true})
	}
	response, err := r.NotifyRaft(&request)
	if err != nil {
		return nil, err
	}
	return json.Marshal(response)
}

// isObsolete reports whether installing the snapshot would move Raft's applied index back.
func (r *Receiver) isObsolete(request *raft.InstallSnapshotRequest) bool {
	return request.LastLogIndex <= r.Raft.AppliedIndex()
}

// ReplaceState installs the state in a stream, unless the local state is as recent.
func (r *Receiver) ReplaceState(body io.Reader) error {
	stream, err := snapshot.NewReader(body)
	if err == nil {
		err = stream.Header().Readable(fsm.Version)
	}
	if errors.Is(err, snapshot.ErrTooNew) {
		r.Failures.Stop(errors.New("the leader's state is in a newer format than this build reads; upgrade this node"))
	}
	if err != nil {
		return err
	}
	index := stream.Header().Index
	isReplaced, err := r.Destination.ReplaceState(index, stream.Next)
	if err != nil {
		return fmt.Errorf("cannot install the leader's state: %w", err)
	}
	if isReplaced {
		r.Logger.Info("caught up from a snapshot", "index", index)
	}
	return nil
}
