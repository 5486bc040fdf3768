package e2e

import (
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"example.com/numero/api"
	"example.com/numero/client"
	"example.com/numero/internal/testcluster"
)

func TestAClusterUnderLoadLosesEveryDiskAndRepeatsNothing(t *testing.T) {
	t.Parallel()
	archive := t.TempDir()
	c := startWithOrders(t, 3, "--backup-dir", archive, "--snapshot-entries", "64", "--trailing-entries", "32")
	load := startLoad(t, new(externalRecords), newDirectCaller(c, c.Nodes[0]), newDirectCaller(c, c.Nodes[1]), newDirectCaller(c, c.Nodes[2]))
	// An edit is acknowledged only once it is archived, and so is every number before it.
	archivedCount := load.countNumbers()
	defineSequence(t, c.NewClient(), "marker", api.Definition{Format: "M{seq}"})
	load.waitForProgress()
	killNodes(c.Nodes...)

	assertContains(t, restoreInPlace(t, c, archive), "Later entries")
	if plan := unsealWithSuggestedSkip(t, c); plan.Estimate || plan.Seal.Archive != archive {
		t.Fatalf("the plan is %+v", plan)
	}
	load.waitForProgress()
	load.stop()
	load.assertNoDuplicates(t)
	explanation, err := c.NewClient().Explain(t.Context(), "orders", formatOrder(archivedCount), "")
	if err != nil || explanation.Status != api.StatusIssued {
		t.Fatalf("%s is %s: %v", formatOrder(archivedCount), explanation.Status, err)
	}
	assertMembers(t, c, c.Nodes...)
}

func TestEveryChangeAfterTheLastFullBackupSurvivesARestore(t *testing.T) {
	t.Parallel()
	archive := t.TempDir()
	c := testcluster.Prepare(t, 3)
	c.Nodes[2].Flags = []string{"--backup-dir", archive} // the nodes that take the requests have none
	requireNoError(t, c.Bootstrap(t.Context()))
	root, ctx := c.NewClient(c.Nodes[0]), t.Context()
	guest, err := client.New(client.Config{URLs: c.URLs()[1:2], Token: c.Token, Tenant: "guest"})
	requireNoError(t, err)
	defineSequence(t, root, "orders", api.Definition{Format: orderFormat})
	defineSequence(t, root, "yearly", api.Definition{Format: "Y{yyyy}-{seq}"})
	defineSequence(t, root, "codes", api.Definition{Format: "C{random:4}"})
	defineSequence(t, guest, "orders", api.Definition{Format: orderFormat})
	admin, err := root.CreateToken(ctx, api.TokenRequest{Name: "leaked", Role: api.RoleAdmin})
	requireNoError(t, err)
	recordNumbers(t, root, new(externalRecords), 2)

	_, err = root.Claim(ctx, "orders", api.ClaimRequest{Number: formatOrder(3)})
	requireNoError(t, err)
	imported := new(externalRecords)
	var rows []api.ImportRow
	for value := 1000; value < 2000; value++ {
		rows = append(rows, api.ImportRow{Number: "C" + api.Value(value).String()})
		imported.addResult(rows[len(rows)-1].Number, nil)
	}
	_, err = root.Import(ctx, "codes", api.ImportRequest{Rows: rows})
	requireNoError(t, err)
	_, err = root.ClosePeriods(ctx, "yearly", api.CloseRequest{Through: "2020-12-31"})
	requireNoError(t, err)
	_, err = root.Void(ctx, "orders", api.VoidRequest{Number: formatOrder(2)})
	requireNoError(t, err)
	requireNoError(t, guest.DeleteSequence(ctx, "orders", true))
	requireNoError(t, root.DeleteTenant(ctx, "guest"))
	requireNoError(t, root.RevokeToken(ctx, admin.ID))
	killNodes(c.Nodes[2], c.Nodes[1], c.Nodes[0])
	if backups, err := filepath.Glob(filepath.Join(archive, "*.backup")); len(backups) != 1 {
		t.Fatalf("expected only the first full backup, got %q and %v", backups, err)
	}

	restoreInPlace(t, c, archive)
	assertReserveRejected(t, c.Nodes[0].URL(), admin.Token, api.CodeUnauthenticated)
	runNumero(t, c, "cluster", "unseal", "--skip", "0", "--yes")
	assertNextNumber(t, root, formatOrder(4))
	codes, err := root.ReserveN(ctx, "codes", 100)
	requireNoError(t, err)
	imported.numbers = append(imported.numbers, codes...)
	imported.assertNoDuplicates(t)
	if _, err := root.Reserve(ctx, "yearly", client.Date("2020-06-01")); !errors.Is(err, api.CodePeriodClosed) {
		t.Errorf("a reserve in the closed year: got %v", err)
	}
	if explanation, err := root.Explain(ctx, "orders", formatOrder(2), ""); explanation.Status != api.StatusVoided {
		t.Errorf("the voided number is %s: %v", explanation.Status, err)
	}
	if _, err := root.Tenant(ctx, "guest"); !errors.Is(err, api.CodeNotFound) {
		t.Errorf("the purged tenant: got %v", err)
	}
}

func TestASecondRestoreOfAFileSuggestsNoSkip(t *testing.T) {
	t.Parallel()
	c := startWithOrders(t, 1)
	recordNumbers(t, c.NewClient(), new(externalRecords), 5)
	runNumero(t, c, "snapshot", "save", "monday.backup")
	restoreInPlace(t, c, "monday.backup", "--fork")
	restoreInPlace(t, c, "monday.backup")
	assertContains(t, runNumero(t, c, "cluster", "unseal", "--dry-run"), "1000 (an estimate)")
	firstID := getClusterStatus(t, c).ID
	unsealWithSuggestedSkip(t, c)
	runNumero(t, c, "snapshot", "save", "tuesday.backup")

	assertContains(t, restoreInPlace(t, c, "monday.backup"), "restored before", firstID)
	if plan := planUnseal(t, c); plan.SuggestedSkip != nil || !strings.Contains(plan.Warnings[0], firstID) {
		t.Fatalf("the plan is %+v", plan)
	}
	if _, err := c.NewClient().Unseal(t.Context(), api.UnsealRequest{OldClusterStopped: true}); !errors.Is(err, api.CodeInvalidRequest) {
		t.Fatalf("an unseal without a skip: got %v", err)
	}

	// The marker is about the content, and not the name.
	requireNoError(t, os.Rename(filepath.Join(c.Dir, "tuesday.backup"), filepath.Join(c.Dir, "monday.backup")))
	restoreInPlace(t, c, "monday.backup")
	unsealWithSuggestedSkip(t, c)
}

func TestASecondRestoreOfAnArchiveSkipsPastTheFirst(t *testing.T) {
	t.Parallel()
	c, archive := startWithArchive(t, 1)
	root, records, originalID := c.NewClient(), new(externalRecords), getClusterStatus(t, c).ID
	recordNumbers(t, root, records, 5)
	restoreInPlace(t, c, archive)
	unsealWithSuggestedSkip(t, c)
	_, err := root.Advance(t.Context(), "orders", api.AdvanceRequest{Last: new(api.Value(700_000))})
	requireNoError(t, err)
	recordNumbers(t, root, records, 5)
	waitUntilArchived(t, c)

	assertContains(t, runNumeroExpectingError(t, c, "snapshot", "restore", archive, "--data-dir", t.TempDir()), "--cluster", originalID+" (superseded")
	assertContains(t, runNumero(t, c, "snapshot", "inspect", archive), originalID, "active")
	c.Flags = nil // what the restore read must be enough
	assertContains(t, restoreInPlace(t, c, archive, "--cluster", originalID[:8]), "was superseded")
	unsealWithSuggestedSkip(t, c)
	if number := reserveNumber(t, root, "orders"); number <= slices.Max(records.numbers) {
		t.Fatalf("got %s after %s", number, slices.Max(records.numbers))
	}

	// That cluster wrote no archive, so nobody knows how far it counted.
	restoreInPlace(t, c, archive, "--cluster", originalID)
	if plan := planUnseal(t, c); plan.SuggestedSkip != nil {
		t.Fatalf("the plan is %+v", plan)
	}
}

func TestAFinalBackupSuggestsZeroOnlyOnConfirmation(t *testing.T) {
	t.Parallel()
	for name, hasArchive := range map[string]bool{"without an archive": false, "with an archive": true} {
		c := testcluster.Prepare(t, 1)
		if hasArchive {
			c.Flags = []string{"--backup-dir", t.TempDir()}
		}
		requireNoError(t, c.Bootstrap(t.Context()))
		root, records := c.NewClient(), new(externalRecords)
		defineSequence(t, root, "orders", api.Definition{Format: orderFormat})
		recordNumbers(t, root, records, 5)
		runNumero(t, c, "snapshot", "save", "final.backup", "--final", "--yes")
		if plan := unsealWithSuggestedSkip(t, c); *plan.SuggestedSkip != 0 {
			t.Fatalf("%s: calling the move off suggests %d", name, *plan.SuggestedSkip)
		}
		recordNumbers(t, root, records, 1)
		requireNoError(t, c.Nodes[0].Stop())

		restoreInPlace(t, c, "final.backup")
		// An archive refutes the confirmation.
		if skip := *planUnseal(t, c, "--source-stayed-sealed").SuggestedSkip; (skip > 0) != hasArchive {
			t.Fatalf("%s: with the confirmation, %d is suggested", name, skip)
		}
		unsealWithSuggestedSkip(t, c)
		recordNumbers(t, root, records, 1)
		records.assertNoDuplicates(t)
	}
}

func TestAMissingOrDamagedSegmentStopsARestore(t *testing.T) {
	t.Parallel()
	c, archive := startWithArchive(t, 1)
	for _, key := range []string{"a", "b", "c"} {
		defineSequence(t, c.NewClient(), key, api.Definition{Format: key + "{seq}"})
	}
	requireNoError(t, c.Nodes[0].Wipe())
	segments, err := filepath.Glob(filepath.Join(archive, "clusters/*/log/*.segment"))
	requireNoError(t, err)
	segment := segments[len(segments)-2]
	intactThrough := strings.TrimLeft(strings.TrimSuffix(filepath.Base(segment), ".segment"), "0")
	for expected, damage := range map[string]func() error{
		"is missing": func() error { return os.Remove(segment) },
		"is damaged": func() error { return os.WriteFile(segment, []byte("garbage"), 0o600) },
	} {
		requireNoError(t, damage())
		for _, args := range [][]string{{"snapshot", "inspect", archive}, {"snapshot", "restore", archive, "--data-dir", c.Nodes[0].Dir}} {
			assertContains(t, runNumeroExpectingError(t, c, args...), segment, expected, "--stop-at "+intactThrough)
		}
	}
	runNumero(t, c, "snapshot", "restore", archive, "--data-dir", c.Nodes[0].Dir, "--stop-at", intactThrough)
	startNodes(t, c.Nodes...)
	if sequences, err := client.Collect(c.NewClient().Sequences(t.Context(), client.SequenceFilter{})); len(sequences) != 2 {
		t.Fatalf("expected orders and a, got %+v and %v", sequences, err)
	}
}
