package e2e

import (
	"bytes"
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"example.com/numero/client"
	"example.com/numero/httpapi/wire"
	"example.com/numero/internal/testcluster"
	"example.com/numero/snapshot"
)

func TestARestoreNeverRewinds(t *testing.T) {
	t.Parallel()
	c := startWithOrders(t, 3)
	api := c.NewClient()
	defineSequence(t, api, "daily", wire.Definition{Format: "D-{yyyyMMdd}-{seq:4}"})
	defineSequence(t, api, "scoped", wire.Definition{Format: "S-{seq:4}", Scoped: true})
	leaked, err := api.CreateToken(t.Context(), wire.TokenRequest{Name: "leaked", Role: wire.RoleReserve})
	requireNoError(t, err)
	b := new(externalRecords)
	recordNumbers(t, api, b, 100)
	_, followers := findRoles(t, c)
	runNumero(t, c, "snapshot", "save", "at-100.backup", "--url", followers[0].URL())

	reserveAfterBackup := func() {
		defineSequence(t, api, "late", wire.Definition{Format: "L-{seq:4}"})
		b.addResult(reserveNumber(t, api, "late"), nil)
		b.addResult(reserveNumber(t, api, "daily", client.Date("2024-03-15")), nil)
		b.addResult(reserveNumber(t, api, "scoped", client.Scope("acme")), nil)
	}
	recordNumbers(t, api, b, 50)
	reserveAfterBackup()
	requireNoError(t, api.RevokeToken(t.Context(), leaked.ID))

	restoreInPlace(t, c, "at-100.backup")
	for _, n := range c.Nodes {
		assertReserveRejected(t, n.URL(), c.Token, wire.CodeSealed)
	}
	killNodes(c.Nodes...)
	startNodes(t, c.Nodes...)
	assertContains(t, runNumero(t, c, "cluster", "unseal", "--dry-run"), "Suggested skip", "leaked")
	output, err := runCommand(t, c, []string{"cluster", "unseal", "--skip", "1000"}) // nobody answers its question
	assertExitCode(t, err, 1, output)
	assertReserveRejected(t, c.Nodes[0].URL(), c.Token, wire.CodeSealed)

	runNumero(t, c, "cluster", "unseal", "--skip", "1000", "--yes")
	assertNextNumber(t, api, formatOrder(1101))
	recordNumbers(t, api, b, 60)
	reserveAfterBackup()
	b.assertNoDuplicates(t)

	gaps, err := client.Collect(api.Gaps(t.Context(), "orders", ""))
	requireNoError(t, err)
	if len(gaps) != 1 || gaps[0].First != 101 || gaps[0].Last != 1100 || gaps[0].Cause != "restore" {
		t.Fatalf("the gaps are %+v", gaps)
	}
	for value, expected := range map[int]wire.Status{100: wire.StatusIssued, 150: wire.StatusUnknown} {
		if got, err := api.Explain(t.Context(), "orders", formatOrder(value), ""); err != nil || got.Status != expected {
			t.Fatalf("%s is %s, expected %s: %v", formatOrder(value), got.Status, expected, err)
		}
	}

	runNumero(t, c, "cluster", "lift-floor", "--sequence", "scoped", "--yes")
	if got := reserveNumber(t, api, "scoped", client.Scope("newcomer")); got != "S-0001" {
		t.Fatalf("with no floor, a new scope got %s", got)
	}
	assertMembers(t, c, c.Nodes...)
}

func TestAFinalBackupUnderLoadLosesNothing(t *testing.T) {
	t.Parallel()
	c := startWithOrders(t, 3)
	l := startLoad(t, new(externalRecords), newRetryingCaller(c.NewClient()))
	runNumero(t, c, "snapshot", "save", "final.backup", "--final", "--yes")
	assertReserveRejected(t, c.Nodes[1].URL(), c.Token, wire.CodeSealed)
	l.stop()

	restoreInPlace(t, c, "final.backup")
	runNumero(t, c, "cluster", "unseal", "--skip", "0", "--yes")
	l.failures = slices.DeleteFunc(l.failures, func(err error) bool { return errors.Is(err, client.ErrSealed) })
	startLoad(t, l.externalRecords, newRetryingCaller(c.NewClient())).stopAndAssertContiguous()
}

func TestRecoveringFromAStaleSurvivorRepeatsNothing(t *testing.T) {
	t.Parallel()
	c := startWithOrders(t, 3)
	leader, followers := findRoles(t, c)
	survivor := followers[0]
	assertContains(t, runNumeroExpectingError(t, c, "cluster", "recover", "--data-dir", survivor.Dir, "--yes"), "in use")
	l := startLoad(t, new(externalRecords), newDirectCaller(c, leader))
	survivor.Kill()
	l.stopAndAssertContiguous()
	killNodes(c.Nodes...)

	runNumero(t, c, "cluster", "recover", "--data-dir", survivor.Dir, "--yes")
	startNodes(t, survivor)
	assertReserveRejected(t, survivor.URL(), c.Token, wire.CodeSealed)

	// A node of the old cluster that returns must not get in.
	requireNoError(t, leader.Start())
	waitUntil(t, checkLogContains(leader, "another cluster"))
	requireNoError(t, leader.Wipe())
	requireNoError(t, followers[1].Wipe())
	startNodes(t, leader, followers[1])

	runNumero(t, c, "cluster", "unseal", "--skip", "100000", "--yes")
	startLoad(t, l.externalRecords, newRetryingCaller(c.NewClient())).stop()
	l.assertNoDuplicates(t)
	assertMembers(t, c, c.Nodes...)
}

func checkLogContains(n *testcluster.Node, text string) func() error {
	return func() error {
		if !strings.Contains(n.ReadLog(), text) {
			return fmt.Errorf("%s has not logged %q", n.Name, text)
		}
		return nil
	}
}

func TestABadRestoreWritesNothing(t *testing.T) {
	t.Parallel()
	c := startWithOrders(t, 1)
	recordNumbers(t, c.NewClient(), new(externalRecords), 10)
	backup := filepath.Join(c.Dir, "good.backup")
	runNumero(t, c, "snapshot", "save", backup)
	good, err := os.ReadFile(backup)
	requireNoError(t, err)
	assertContains(t, runNumero(t, c, "snapshot", "inspect", backup), fmt.Sprintf("%x", sha256.Sum256(good)))
	altered := slices.Clone(good)
	altered[len(altered)-100] ^= 1

	target := filepath.Join(c.Dir, "target")
	for expected, content := range map[string][]byte{
		"cut short": good[:len(good)-1], "altered": altered, "not a Numero backup": []byte("number,date\r\nORD-1,2024-03-15\r\n"),
		"newer Numero": backupOfANewerFormat(t),
	} {
		bad := filepath.Join(c.Dir, "bad.backup")
		requireNoError(t, os.WriteFile(bad, content, 0o600))
		assertContains(t, runNumeroExpectingError(t, c, "snapshot", "restore", bad, "--data-dir", target), expected)
		if _, err := os.Stat(target); !errors.Is(err, fs.ErrNotExist) {
			t.Fatalf("a backup that is %s left a directory: %v", expected, err)
		}
	}

	n := c.Nodes[0]
	requireNoError(t, n.Stop())
	assertContains(t, runNumeroExpectingError(t, c, "snapshot", "restore", backup, "--data-dir", n.Dir), "not empty")
	assertContains(t, runNumeroExpectingError(t, c, "snapshot", "restore", backup, "--data-dir", c.Dir), "not empty")
	startNodes(t, n)
	assertNextNumber(t, c.NewClient(), formatOrder(11))
}

func backupOfANewerFormat(t *testing.T) []byte {
	var backup bytes.Buffer
	writer, err := snapshot.NewWriter(&backup, snapshot.Header{StateVersion: 1000})
	requireNoError(t, err)
	requireNoError(t, writer.Close())
	return backup.Bytes()
}

func TestScheduledBackupsAgeOutAndRestore(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	c := startWithOrders(t, 1, "--backup-dir", dir, "--backup-every", "1s", "--backup-keep", "2")
	l := startLoad(t, new(externalRecords), newRetryingCaller(c.NewClient()))
	seen := map[string]bool{}
	var kept []string
	waitUntil(t, func() (err error) {
		kept, err = filepath.Glob(filepath.Join(dir, "*.backup"))
		for _, file := range kept {
			seen[file] = true
		}
		if len(seen) < 3 || len(kept) != 2 {
			return errors.Join(fmt.Errorf("of %d backups, %d are kept", len(seen), len(kept)), err)
		}
		return nil
	})
	l.stopAndAssertContiguous()
	c.Nodes[0].Kill()
	kept, err := filepath.Glob(filepath.Join(dir, "*.backup"))
	requireNoError(t, err)

	// A restarted node knows of its backups before it makes another.
	c.Nodes[0].Flags = []string{"--backup-every", "1d"}
	startNodes(t, c.Nodes[0])
	waitUntil(t, func() error {
		if status, err := c.NewClient().Cluster(t.Context()); status.LastBackup.IsZero() {
			return errors.Join(errors.New("the status shows no backup"), err)
		}
		return nil
	})

	restoreInPlace(t, c, kept[len(kept)-1])
	runNumero(t, c, "cluster", "unseal", "--skip", "100000", "--yes")
	recordNumbers(t, c.NewClient(), l.externalRecords, 10)
	l.assertNoDuplicates(t)
}
