// Package transfer streams the whole state: to a follower that needs entries which
// the log no longer has, and to a backup.
package transfer

import (
	"context"
	"encoding/json/v2"
	"io"
	"time"

	"github.com/hashicorp/raft"

	"example.com/numero/cluster/internal/peer"
	"example.com/numero/cluster/internal/rpc"
	"example.com/numero/cluster/internal/wait"
	"example.com/numero/fsm"
	"example.com/numero/snapshot"
)

// maxThrottleDelay bounds the pause of a backup after one block.
const maxThrottleDelay = 100 * time.Millisecond

// Source is the part of replica.Replica that a Sender reads.
type Source interface {
	OpenView() (*fsm.View, error)
	GetAppliedIndex() uint64
}

// Streamer is the part of peer.Transport that a Sender uses.
type Streamer interface {
	CallWithStream(ctx context.Context, id string, kind peer.Kind, payload []byte, writeBody func(io.Writer) error) ([]byte, error)
}

// Sender writes the state while entries continue to be applied. It is safe for concurrent use.
type Sender struct {
	Source       Source
	Peers        Streamer
	GetClusterID func() string
	Now          func() time.Time
}

// SendSnapshot sends request and the current state to a follower.
func (s *Sender) SendSnapshot(ctx context.Context, id string, request *raft.InstallSnapshotRequest) (response raft.InstallSnapshotResponse, err error) {
	payload, err := json.Marshal(request)
	if err != nil {
		return response, err
	}
	payload, err = s.Peers.CallWithStream(ctx, id, rpc.KindInstallSnapshot, payload, s.writeState)
	if err != nil {
		return response, err
	}
	err = json.Unmarshal(payload, &response)
	return response, err
}

// WriteBackup writes the current state, using at most half of a processor while
// entries are being applied. It stops when ctx ends.
func (s *Sender) WriteBackup(ctx context.Context, output io.Writer) error {
	return s.writeState(s.throttle(ctx, output))
}

// WriteView is WriteBackup for a view that the caller has opened.
func (s *Sender) WriteView(ctx context.Context, view *fsm.View, output io.Writer) error {
	return s.writeView(view, s.throttle(ctx, output))
}

func (s *Sender) throttle(ctx context.Context, output io.Writer) io.Writer {
	return &throttledWriter{ctx: ctx, source: s.Source, output: output, resumedAt: time.Now()}
}

func (s *Sender) writeState(output io.Writer) error {
	view, err := s.Source.OpenView()
	if err != nil {
		return err
	}
	defer view.Close()
	return s.writeView(view, output)
}

func (s *Sender) writeView(view *fsm.View, output io.Writer) error {
	summary, err := view.GetSummary()
	if err != nil {
		return err
	}
	stream, err := snapshot.NewWriter(output, snapshot.Header{
		StateVersion: view.GetFormat(), Cluster: s.GetClusterID(), Index: view.GetAppliedIndex(), Time: s.Now().UTC(),
		Final:   summary.Seal != nil && summary.Seal.Reason == fsm.SealFinal,
		Summary: snapshot.Summary{AsOf: summary.AsOf.UTC(), Tenants: summary.Tenants, Sequences: summary.Sequences, Tokens: summary.Tokens},
	})
	if err != nil {
		return err
	}
	if err := view.ScanState(stream.Add); err != nil {
		return err
	}
	return stream.Close()
}

// throttledWriter sleeps after each block for as long as the block took to
// produce, if an entry was applied meanwhile.
type throttledWriter struct {
	ctx          context.Context
	source       Source
	output       io.Writer
	resumedAt    time.Time
	appliedIndex uint64
}

func (w *throttledWriter) Write(block []byte) (int, error) {
	busyTime := time.Since(w.resumedAt)
	count, err := w.output.Write(block)
	if appliedIndex := w.source.GetAppliedIndex(); appliedIndex != w.appliedIndex {
		w.appliedIndex = appliedIndex
		wait.Sleep(w.ctx, min(busyTime, maxThrottleDelay), nil)
	}
	w.resumedAt = time.Now()
	if err != nil {
		return count, err
	}
	return count, w.ctx.Err()
}
