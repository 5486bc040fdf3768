package transfer

import (
	"bytes"
	"encoding/json/v2"
	"errors"
	"log/slog"
	"testing"

	"github.com/hashicorp/raft"

	"example.com/numero/cluster/internal/peer"
	"example.com/numero/fsm"
	"example.com/numero/snapshot"
)

// fakeFollower has applied appliedIndex, and reaches indexAfterTransfer while a state is in transit.
type fakeFollower struct {
	appliedIndex, indexAfterTransfer uint64
	isReplaced, isRaftNotified       bool
}

func (f *fakeFollower) AppliedIndex() uint64 { return f.appliedIndex }
func (*fakeFollower) CurrentTerm() uint64    { return 1 }

func (f *fakeFollower) ReplaceState(uint64, func() ([]byte, []byte, error)) (bool, error) {
	f.appliedIndex = f.indexAfterTransfer
	f.isReplaced = true
	return true, nil
}

func (f *fakeFollower) notifyRaft(*raft.InstallSnapshotRequest) (raft.InstallSnapshotResponse, error) {
	f.isRaftNotified = true
	return raft.InstallSnapshotResponse{Success: true}, nil
}

func TestLateSnapshotNeverMovesRaftBack(t *testing.T) {
	const snapshotIndex = 10
	for name, test := range map[string]struct {
		follower                   fakeFollower
		isReplaced, isRaftNotified bool
	}{
		"needed":                   {fakeFollower{appliedIndex: 5, indexAfterTransfer: 5}, true, true},
		"late on arrival":          {fakeFollower{appliedIndex: 12}, false, false},
		"late during the transfer": {fakeFollower{appliedIndex: 5, indexAfterTransfer: 12}, true, false},
	} {
		var body bytes.Buffer
		stream, streamErr := snapshot.NewWriter(&body, snapshot.Header{StateVersion: fsm.Version, Index: snapshotIndex})
		payload, payloadErr := json.Marshal(raft.InstallSnapshotRequest{LastLogIndex: snapshotIndex})
		if err := errors.Join(streamErr, payloadErr, stream.Close()); err != nil {
			t.Fatal(err)
		}
		follower := &test.follower
		receiver := Receiver{Destination: follower, Raft: follower, NotifyRaft: follower.notifyRaft, Logger: slog.New(slog.DiscardHandler)}
		receiver.CheckSender = func(*peer.NodeInfo, uint64) error { return nil }
		_, err := receiver.HandleInstallSnapshot(peer.Request{Payload: payload, Body: &body})
		if err != nil || follower.isReplaced != test.isReplaced || follower.isRaftNotified != test.isRaftNotified {
			t.Errorf("%s: error = %v, follower = %+v", name, err, *follower)
		}
	}
}
