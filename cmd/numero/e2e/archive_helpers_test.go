package e2e

import (
	"encoding/json/v2"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"testing"

	"example.com/numero/api"
	"example.com/numero/internal/testcluster"
)

// startWithArchive starts a cluster that has the sequence "orders" and a shared archive.
func startWithArchive(t testing.TB, nodeCount int) (c *testcluster.Cluster, archive string) {
	t.Helper()
	archive = t.TempDir()
	return startWithOrders(t, nodeCount, "--backup-dir", archive), archive
}

func getClusterStatus(t testing.TB, c *testcluster.Cluster) api.Cluster {
	t.Helper()
	status, err := c.NewClient().Cluster(t.Context())
	requireNoError(t, err)
	return status
}

// waitUntilArchived waits until the archive of every node has all that the node has applied.
func waitUntilArchived(t testing.TB, c *testcluster.Cluster) {
	t.Helper()
	for _, n := range c.Nodes {
		waitUntil(t, func() error {
			if lag := readMetric(t, n, "numero_archive_lag_seconds"); lag > 0 {
				return fmt.Errorf("the archive of %s lags by %g s", n.Name, lag)
			}
			return nil
		})
	}
}

func waitForSeal(t testing.TB, c *testcluster.Cluster, reason string) (seal api.Seal) {
	t.Helper()
	waitUntil(t, func() error {
		status, err := c.NewClient().Cluster(t.Context())
		if err != nil || status.Seal == nil || status.Seal.Reason != reason {
			return errors.Join(fmt.Errorf("the seal is %+v, expected %s", status.Seal, reason), err)
		}
		seal = *status.Seal
		return nil
	})
	return seal
}

// restoreInPlace loses every disk of a cluster, and starts it again from source.
func restoreInPlace(t testing.TB, c *testcluster.Cluster, source string, flags ...string) (output string) {
	t.Helper()
	for _, n := range c.Nodes {
		requireNoError(t, n.Wipe())
	}
	output = runNumero(t, c, append([]string{"snapshot", "restore", source, "--data-dir", c.Nodes[0].Dir}, flags...)...)
	startNodes(t, c.Nodes...)
	return output
}

func planUnseal(t testing.TB, c *testcluster.Cluster, flags ...string) (plan api.Unseal) {
	t.Helper()
	output := runNumero(t, c, append([]string{"cluster", "unseal", "--dry-run", "--json"}, flags...)...)
	requireNoError(t, json.Unmarshal([]byte(output), &plan))
	return plan
}

func unsealWithSuggestedSkip(t testing.TB, c *testcluster.Cluster) api.Unseal {
	t.Helper()
	plan := planUnseal(t, c)
	if plan.SuggestedSkip == nil {
		t.Fatalf("no skip is suggested: %q", plan.Warnings)
	}
	runNumero(t, c, "cluster", "unseal", "--skip", plan.SuggestedSkip.String(), "--yes")
	return plan
}

// copyVolumes stops the nodes, copies their data directories, and starts them again.
// It returns a function that kills the nodes and puts the copies back.
func copyVolumes(t testing.TB, nodes ...*testcluster.Node) (rollBack func()) {
	t.Helper()
	copies := t.TempDir()
	killNodes(nodes...)
	for _, n := range nodes {
		requireNoError(t, os.CopyFS(filepath.Join(copies, n.Name), os.DirFS(n.Dir)))
	}
	startNodes(t, nodes...)
	return func() {
		for _, n := range nodes {
			requireNoError(t, n.Wipe())
			requireNoError(t, os.Rename(filepath.Join(copies, n.Name), n.Dir))
		}
	}
}
