package archiver

import (
	"context"
	"crypto/rand"
	"errors"
	"log/slog"
	"testing"
	"time"

	"github.com/cockroachdb/pebble/v2/vfs"

	"example.com/numero/fsm"
	"example.com/numero/internal/lineage"
	"example.com/numero/snapshot"
)

// laggingNode has committed entries that its state applies only when it commits a seal.
type laggingNode struct {
	Node
	t             *testing.T
	leader, local *fsm.Machine
	entries       [][]byte
}

func openMachine(t *testing.T) *fsm.Machine {
	machine, err := fsm.Open("state", fsm.Options{FS: vfs.NewMem()})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = machine.Close() })
	return machine
}

func (n *laggingNode) commitEntry(batches ...fsm.Batch) fsm.LogPosition {
	entry, err := n.leader.EncodeEntry(fsm.EntryContext{Format: fsm.Version, Now: time.Now(), Leader: fsm.SessionID{1}, Entropy: rand.Reader}, batches)
	if err != nil {
		n.t.Fatal(err)
	}
	n.entries = append(n.entries, entry)
	applied, err := n.leader.Apply(uint64(len(n.entries)), entry)
	if err != nil {
		n.t.Fatal(err)
	}
	return applied.Position
}

func (n *laggingNode) CommitSeal(_ context.Context, op *fsm.SealOnEvidence) error {
	command := fsm.Command{Operation: op}
	n.commitEntry(fsm.Batch{Session: fsm.SessionID{2}, Serial: uint64(len(n.entries)), Commands: [][]byte{command.Encode(fsm.Version)}})
	for index := n.local.GetAppliedIndex(); index < uint64(len(n.entries)); index++ {
		if _, err := n.local.Apply(index+1, n.entries[index]); err != nil {
			return err
		}
	}
	return nil
}

func TestAnArchiveAheadOfTheStateSealsOnlyIfItIsAheadOfTheLog(t *testing.T) {
	for name, isRolledBack := range map[string]bool{"stale member": false, "rolled-back cluster": true} {
		t.Run(name, func(t *testing.T) {
			node := &laggingNode{t: t, leader: openMachine(t), local: openMachine(t)}
			node.commitEntry()
			archived := node.commitEntry()
			if isRolledBack {
				archived.Index += 10
			}
			archive := snapshot.NewArchive(snapshot.NewDirectory(t.TempDir()), snapshot.Keys{})
			archiver, err := New(Options{Archive: archive, Node: node, Machine: node.local, Logger: slog.New(slog.DiscardHandler)})
			if err != nil {
				t.Fatal(err)
			}
			manifest := &snapshot.Manifest{Lineage: lineage.Lineage{History: "history"}, Last: EncodePosition(archived)}
			err = archiver.uploader.verifyManifest(t.Context(), "history", manifest)
			_, isSealed := node.leader.GetSeal()
			if isSealed != isRolledBack || errors.Is(err, errDiverged) != isRolledBack || len(node.entries) != 3 {
				t.Fatalf("isSealed is %v after %d entries, with the error %v; expected %v after 3", isSealed, len(node.entries), err, isRolledBack)
			}
		})
	}
}
