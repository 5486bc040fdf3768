package e2e

import (
	"errors"
	"os"
	"path/filepath"
	"testing"

	"example.com/numero/api"
	"example.com/numero/client"
	"example.com/numero/internal/testcluster"
)

// startAndAssertSealedFromTheStart starts nodes while a caller tries to reserve from each.
func startAndAssertSealedFromTheStart(t *testing.T, c *testcluster.Cluster, nodes ...*testcluster.Node) {
	t.Helper()
	outcomes := make(chan error, len(nodes))
	for _, n := range nodes {
		go func() {
			outcomes <- testcluster.WaitUntil(t.Context(), func() error {
				number, err := reserveOnce(n.URL(), c.Token, "")
				switch {
				case err == nil:
					return testcluster.MarkPermanent(errors.New(n.Name + " issued " + number))
				case errors.Is(err, api.CodeSealed):
					return nil
				}
				return err
			})
		}()
		requireNoError(t, n.Start())
	}
	for range nodes {
		requireNoError(t, <-outcomes)
	}
}

func TestAllVolumesRolledBackSealBeforeAnyNumber(t *testing.T) {
	t.Parallel()
	c, archive := startWithArchive(t, 3)
	root, records := c.NewClient(), new(externalRecords)
	recordNumbers(t, root, records, 5)
	rollBack := copyVolumes(t, c.Nodes...)
	recordNumbers(t, root, records, 20)
	waitUntilArchived(t, c)

	rollBack()
	startAndAssertSealedFromTheStart(t, c, c.Nodes...)
	assertContains(t, runNumero(t, c, "cluster", "status"), "rollback", archive)

	// The sealed branch wrote nothing over the true ledger.
	restoreInPlace(t, c, archive)
	unsealWithSuggestedSkip(t, c)
	recordNumbers(t, root, records, 5)
	records.assertNoDuplicates(t)
	if explanation, err := root.Explain(t.Context(), "orders", formatOrder(25), ""); explanation.Status != api.StatusIssued {
		t.Fatalf("%s is %s: %v", formatOrder(25), explanation.Status, err)
	}
}

func TestTwoVolumesRolledBackSealThroughAFollowersArchive(t *testing.T) {
	t.Parallel()
	c := testcluster.Prepare(t, 3)
	c.Nodes[1].Flags = []string{"--backup-dir", t.TempDir()}
	c.Nodes[2].Flags = []string{"--backup-dir", t.TempDir()}
	requireNoError(t, c.Bootstrap(t.Context()))
	root, records := c.NewClient(), new(externalRecords)
	defineSequence(t, root, "orders", api.Definition{Format: orderFormat})
	rollBack := copyVolumes(t, c.Nodes[:2]...)
	recordNumbers(t, root, records, 5)
	_, err := c.NewClient(c.Nodes[1]).Advance(t.Context(), "orders", api.AdvanceRequest{Last: new(api.Value(50_000))})
	requireNoError(t, err)
	requireNoError(t, c.Nodes[1].Stop())
	c.Nodes[2].Kill()

	rollBack()
	startAndAssertSealedFromTheStart(t, c, c.Nodes[:2]...)

	// An unseal in place abandons the lost entries, but passes them, and is not undone by the same evidence.
	if plan := unsealWithSuggestedSkip(t, c); *plan.SuggestedSkip < 50_000 {
		t.Fatalf("the plan is %+v", plan)
	}
	killNodes(c.Nodes...)
	startNodes(t, c.Nodes[:2]...)
	recordNumbers(t, root, records, 5)
	records.assertNoDuplicates(t)
	if status := getClusterStatus(t, c); status.History == "" {
		t.Fatalf("the history is still the cluster's: %+v", status)
	}
}

func TestAnEmptyNodeWhoseArchiveHoldsAClusterStartsNoNewOne(t *testing.T) {
	t.Parallel()
	c, archive := startWithArchive(t, 2)
	recordNumbers(t, c.NewClient(), new(externalRecords), 1)
	waitUntilArchived(t, c)

	// Only a peer of the node that is told to init has the archive.
	c.Flags, c.Nodes[1].Flags = nil, c.Flags
	killNodes(c.Nodes...)
	for _, n := range c.Nodes {
		requireNoError(t, n.Wipe())
		requireNoError(t, n.Start())
		requireNoError(t, n.WaitLive(t.Context()))
	}
	assertContains(t, runNumeroExpectingError(t, c, "cluster", "init", "--if-needed"), filepath.Join(archive, "numero-"), "--force")

	// The directory of a node that refused can be restored into.
	killNodes(c.Nodes...)
	runNumero(t, c, "snapshot", "restore", archive, "--data-dir", c.Nodes[0].Dir)
	startNodes(t, c.Nodes...)
	runNumero(t, c, "cluster", "unseal", "--skip", "0", "--yes")
	assertNextNumber(t, c.NewClient(), formatOrder(2))
}

func TestFormat1BackupsCountAsAClusterAndRestore(t *testing.T) {
	t.Parallel()
	archive := t.TempDir()
	backup := filepath.Join(archive, "numero-0a1b2c3d-n1-20240315T120000Z.backup")
	fixture := readFile(t, testcluster.GetRepositoryRoot(), "cmd/numero/e2e/testdata/format-1.backup")
	requireNoError(t, os.WriteFile(backup, []byte(fixture), 0o600))
	c := testcluster.Prepare(t, 1, "--backup-dir", archive)
	n := c.Nodes[0]
	n.SecretFile, c.SecretFile = "", filepath.Join(n.Dir, "secret") // with default flags, a node starts a cluster by itself
	requireNoError(t, n.Start())
	requireNoError(t, n.WaitLive(t.Context()))
	assertContains(t, n.ReadLog(), backup)
	assertContains(t, runNumeroExpectingError(t, c, "health", "--http", n.HTTP), backup)

	runNumero(t, c, "snapshot", "restore", archive, "--data-dir", t.TempDir(), "--fork")
	runNumero(t, c, "cluster", "init", "--force")
	requireNoError(t, n.WaitReady(t.Context()))
}

// restoreBeside restores an archive as a second cluster of one, which archives to backupDir.
func restoreBeside(t *testing.T, archive, backupDir string, flags ...string) *testcluster.Cluster {
	t.Helper()
	c := testcluster.Prepare(t, 1, "--backup-dir", backupDir)
	restoreInPlace(t, c, archive, flags...)
	return c
}

func TestADrillLeavesItsSourceServingAndARestoreReplacesIt(t *testing.T) {
	t.Parallel()
	source, archive := startWithArchive(t, 1)
	sourceID := getClusterStatus(t, source).ID
	load := startLoad(t, new(externalRecords), newDirectCaller(source, source.Nodes[0]))

	drill := restoreBeside(t, archive, archive, "--fork")
	_, err := drill.NewClient().Unseal(t.Context(), api.UnsealRequest{Skip: new(api.Value(0))})
	requireNoError(t, err)
	reserveNumber(t, drill.NewClient(), "orders")

	successor := restoreBeside(t, archive, t.TempDir(), "--cluster", sourceID)
	_, err = successor.NewClient().Unseal(t.Context(), api.UnsealRequest{Skip: new(api.Value(1_000_000)), OldClusterStopped: true})
	if problem, ok := errors.AsType[*client.Problem](err); !ok || problem.Code != api.CodeConflict {
		t.Fatalf("an unseal beside a running predecessor: got %v", err)
	}
	assertContains(t, err.Error(), sourceID, "--fork")
	load.stopAndAssertContiguous()

	// The predecessor is idle now, and learns of its successor only through the archive that was restored.
	waitUntilArchived(t, source)
	unsealWithSuggestedSkip(t, successor)
	if seal := waitForSeal(t, source, "superseded"); seal.Successor != getClusterStatus(t, successor).ID {
		t.Fatalf("the seal is %+v", seal)
	}
	assertReserveRejected(t, source.Nodes[0].URL(), source.Token, api.CodeSealed)
	recordNumbers(t, successor.NewClient(), load.externalRecords, 5)
	load.assertNoDuplicates(t)
	reserveNumber(t, drill.NewClient(), "orders")
}

func TestAPredecessorThatReturnsSealsBeforeAnyNumber(t *testing.T) {
	t.Parallel()
	predecessor, archive := startWithArchive(t, 1)
	killNodes(predecessor.Nodes...)
	unsealWithSuggestedSkip(t, restoreBeside(t, archive, archive))
	waitUntil(t, func() error {
		records, err := filepath.Glob(filepath.Join(archive, "successions/*/*"))
		if len(records) == 0 {
			return errors.Join(errors.New("the succession is not archived"), err)
		}
		return nil
	})
	startAndAssertSealedFromTheStart(t, predecessor, predecessor.Nodes...)
}
