package cluster

import (
	"context"
	"errors"
	"io"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"example.com/numero/cluster/internal/wait"
	"example.com/numero/fsm"
	"example.com/numero/snapshot"
)

type storageFault int32

const (
	storageWorks storageFault = iota
	storageRefuses
	storageHangs
	// storageLosesResponses creates objects, but reports an error.
	storageLosesResponses
)

// faultyStorage is a directory that can refuse or hang.
type faultyStorage struct {
	snapshot.Storage
	fault atomic.Int32
}

func newFaultyStorage(t *testing.T) *faultyStorage {
	return &faultyStorage{Storage: snapshot.NewDirectory(t.TempDir())}
}

func (s *faultyStorage) setFault(fault storageFault) { s.fault.Store(int32(fault)) }

func (s *faultyStorage) hasFault(fault storageFault) bool { return s.fault.Load() == int32(fault) }

func (s *faultyStorage) injectFault(ctx context.Context) error {
	wait.Until(ctx, func() bool { return !s.hasFault(storageHangs) })
	if s.hasFault(storageRefuses) {
		return errors.New("the storage refuses")
	}
	return ctx.Err()
}

func (s *faultyStorage) Create(ctx context.Context, name string, content io.Reader) error {
	if err := s.injectFault(ctx); err != nil {
		return err
	}
	err := s.Storage.Create(ctx, name, content)
	if s.hasFault(storageLosesResponses) {
		return errors.New("the response was lost")
	}
	return err
}

func (s *faultyStorage) Open(ctx context.Context, name string) (io.ReadCloser, error) {
	if err := s.injectFault(ctx); err != nil {
		return nil, err
	}
	return s.Storage.Open(ctx, name)
}

func (s *faultyStorage) List(ctx context.Context, directory, after string) ([]string, error) {
	if err := s.injectFault(ctx); err != nil {
		return nil, err
	}
	return s.Storage.List(ctx, directory, after)
}

func (s *faultyStorage) findFiles(t *testing.T, pattern string) []string {
	paths, err := filepath.Glob(filepath.Join(s.String(), pattern))
	requireNoError(t, err)
	return paths
}

func withArchive(storage snapshot.Storage) option {
	return func(c *Config) {
		c.Backup = &BackupConfig{Archive: snapshot.NewArchive(storage, snapshot.Keys{}), Interval: time.Hour, KeepCount: 24}
	}
}

func startNodeWithArchive(t *testing.T) (*testNode, *faultyStorage) {
	storage := newFaultyStorage(t)
	return startCluster(t, 1, withArchive(storage), withEarlyCompaction)[0], storage
}

// waitUntilArchived waits until the node's own archive has all that the node has applied.
func (n *testNode) waitUntilArchived() {
	n.t.Helper()
	requireNoError(n.t, n.WaitForReadIndex(newTestContext(n.t)))
	requireNoError(n.t, n.archive.local.WaitArchived(newTestContext(n.t), n.GetState().GetAppliedIndex()))
}

func (n *testNode) assertNotSealed() {
	n.t.Helper()
	requireNoError(n.t, n.WaitForReadIndex(newTestContext(n.t)))
	if seal, isSealed := n.GetState().GetSeal(); isSealed {
		n.t.Fatalf("%s is sealed: %+v", n.GetName(), seal)
	}
}

// assertArchiveRestores checks that a fork of the archive goes on after lastValue.
func assertArchiveRestores(t *testing.T, storage snapshot.Storage, lastValue int64) {
	t.Helper()
	fork := newTestNode(t, "fork")
	_, err := Restore(t.Context(), RestoreOptions{Source: storage.String(), DataDir: fork.config.DataDir, Fork: true})
	requireNoError(t, err)
	fork.start().waitUntilReady()
	fork.submitCommand(encodeCommand(&fsm.Unseal{}))
	fork.submitCommand(fsm.EncodeTick())
	fork.assertNextValues(lastValue+1, lastValue+1)
}

func TestReservesGoOnWhileTheArchiveFailsAndNothingIsLostWhenItReturns(t *testing.T) {
	t.Parallel()
	for name, fault := range map[string]storageFault{"refuses": storageRefuses, "hangs": storageHangs} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			n, storage := startNodeWithArchive(t)
			n.waitUntilArchived()

			storage.setFault(fault)
			n.assertNextValues(1, 100)
			if err := n.WaitArchived(newTestContext(t), n.GetState().GetAppliedIndex()); !errors.Is(err, ErrNotArchived) {
				t.Fatalf("WaitArchived: got %v", err)
			}
			if lag := *n.GetStatus(newTestContext(t)).Members[0].ArchiveLag; lag < ArchiveTimeout {
				t.Fatalf("the lag is %s", lag)
			}

			storage.setFault(storageLosesResponses)
			n.waitUntilArchived()
			storage.setFault(storageWorks)
			n.assertNextValues(101, 110)
			waitUntil(t, "the lag to end", func() bool { return n.archive.local.GetLag() == 0 })
			if backups := storage.findFiles(t, "*.backup"); len(backups) != 1 {
				t.Fatalf("the outage left a gap: %q", backups)
			}
			assertArchiveRestores(t, storage, 110)
		})
	}
}

func TestAColdStartServesWithoutItsArchiveAndSealsWhenItReturns(t *testing.T) {
	t.Parallel()
	n, storage := startNodeWithArchive(t)
	n.kill()
	volume := filepath.Join(t.TempDir(), "volume")
	requireNoError(t, os.CopyFS(volume, os.DirFS(n.config.DataDir)))
	n.start().waitUntilReady()
	n.assertNextValues(1, 5)
	n.waitUntilArchived()
	n.wipe()
	requireNoError(t, os.CopyFS(n.config.DataDir, os.DirFS(volume)))

	storage.setFault(storageHangs)
	n.start()
	if _, err := reserveValue(newTestContext(t), n.Node); !errors.Is(err, ErrCatchingUp) {
		t.Fatalf("a reserve during the check: got %v", err)
	}
	n.waitUntilReady()
	n.assertNextValues(1, 20) // the log is now past the archive, which contradicts it

	storage.setFault(storageWorks)
	waitUntil(t, "a seal", func() bool { seal, _ := n.GetState().GetSeal(); return seal.Reason == fsm.SealRollback })
	n.kill()
	assertArchiveRestores(t, storage, 5)
}

func TestAFailoverAndARestartDoNotWaitForTheArchive(t *testing.T) {
	t.Parallel()
	storage := newFaultyStorage(t)
	nodes := startCluster(t, 3, withArchive(storage))
	leader, followers := waitForLeader(t, nodes)
	storage.setFault(storageRefuses)
	leader.kill()
	followers[0].assertNextValues(1, 5)
	leader.start(withJoin(followers...)).waitUntilReady()
	for _, n := range nodes {
		if logs := n.logs.String(); strings.Contains(logs, "no archive could be checked") {
			t.Fatalf("%s waited for the archive:\n%s", n.GetName(), logs)
		}
	}
}

func TestNodesThatShareAnArchiveKeepOneChainThroughFailovers(t *testing.T) {
	t.Parallel()
	storage := newFaultyStorage(t)
	nodes := startCluster(t, 3, withArchive(storage), withEarlyCompaction)
	var lastValue int64
	for range 3 {
		leader, followers := waitForLeader(t, nodes)
		leader.kill()
		followers[0].assertNextValues(lastValue+1, lastValue+100) // enough that the killed node needs a snapshot
		lastValue += 100
		leader.start(withJoin(followers...)).waitUntilReady()
	}
	for _, n := range nodes {
		n.waitUntilArchived()
		n.assertNotSealed()
	}
	// Only the oldest full backup is left, so every later entry must be in a segment.
	history := nodes[0].config.Backup.Archive.GetHistory(nodes[0].identity.GetClusterID())
	backups, err := history.ListBackups(t.Context())
	requireNoError(t, err)
	for _, n := range nodes {
		n.kill()
	}
	for _, backup := range backups[1:] {
		requireNoError(t, storage.Remove(t.Context(), backup.Name))
	}
	assertArchiveRestores(t, storage, lastValue)
}

func TestAFullBackupFollowsAGapInANodesOwnArchive(t *testing.T) {
	t.Parallel()
	storage := newFaultyStorage(t)
	nodes := startCluster(t, 2, withEarlyCompaction)
	archiving := newTestNode(t, "n3", withArchive(storage), withJoin(nodes...)).start()
	waitForVoters(t, append(nodes, archiving)...)
	archiving.waitUntilArchived()
	archiving.kill()
	nodes[0].assertNextValues(1, 200)
	archiving.start().waitUntilReady()
	nodes[0].assertNextValues(201, 205)
	requireNoError(t, nodes[0].WaitForReadIndex(newTestContext(t)))
	waitUntil(t, "another member's archive", func() bool { return nodes[0].WaitArchived(t.Context(), nodes[0].GetState().GetAppliedIndex()) == nil })
	assertArchiveRestores(t, storage, 205)
}

func TestDamagedOrMissingEvidenceNeverSealsAndTheArchiveIsRebuilt(t *testing.T) {
	t.Parallel()
	for name, damage := range map[string]func(path string) error{
		"damaged": func(path string) error {
			return os.WriteFile(path, []byte(`{"last": {"index": 999999}}`+"\n00000000\n"), 0o600)
		},
		"removed": os.Remove,
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			n, storage := startNodeWithArchive(t)
			n.assertNextValues(1, 5)
			n.waitUntilArchived()
			requireNoError(t, n.Shutdown(newTestContext(t)))
			for _, path := range storage.findFiles(t, "clusters/*/*/*") {
				requireNoError(t, damage(path))
			}
			n.start().waitUntilReady()
			n.assertNextValues(6, 10)
			n.waitUntilArchived()
			assertArchiveRestores(t, storage, 10)
		})
	}
}

func TestAStopArchivesTheLastEntries(t *testing.T) {
	t.Parallel()
	n, storage := startNodeWithArchive(t)
	n.waitUntilArchived()
	n.assertNextValues(1, 5)
	requireNoError(t, n.Shutdown(newTestContext(t)))
	assertArchiveRestores(t, storage, 5)
}

func TestANodeWithoutASecretWaitsForItsArchiveBeforeItStartsACluster(t *testing.T) {
	t.Parallel()
	storage := newFaultyStorage(t)
	storage.setFault(storageRefuses)
	n := newTestNode(t, "n1", withArchive(storage), withSecrets()).start()
	assertErrorContains(t, n.CheckReady(), "may hold a cluster", "the storage refuses")
	storage.setFault(storageWorks)
	n.waitUntilReady()
}
