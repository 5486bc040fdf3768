package e2e

import (
	"context"
	"encoding/json/v2"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"sync/atomic"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"example.com/numero/api"
	"example.com/numero/client"
	"example.com/numero/internal/testcluster"
	"example.com/numero/snapshot"
)

// upgradeDefinitions are the sequences of newMixedCaller, besides "orders".
var upgradeDefinitions = map[string]api.Definition{
	"bills":    {Format: "{$type}-{yyyyMM}-{seq:5}", Scoped: true, Per: []string{"type"}, Timezone: "Asia/Kolkata"},
	"tickets":  {Format: "T-{seq:6}"},
	"vouchers": {Format: "V-{random:8:alnum}"},
	"full":     {Format: "F-{seq}", Max: new(api.Value(1))},
}

// newMixedCaller returns a caller that precedes each reserve of "orders" with a
// command of another kind, so that both builds apply every common one.
func newMixedCaller(c *client.Client) caller {
	ctx := context.Background()
	commands := []func(id string) error{
		func(id string) error {
			_, err := c.Reserve(ctx, "bills", client.Scope("scope-"+id), client.Var("type", "A"), client.Reference(id), client.Actor(id))
			return err
		},
		func(id string) error {
			held, err := c.Hold(ctx, "tickets", api.HoldRequest{Holder: id})
			if err == nil {
				_, err = c.Confirm(ctx, "tickets", api.ConfirmRequest{Holder: id, Number: held.Number})
			}
			return err
		},
		func(id string) error {
			number, err := c.Reserve(ctx, "tickets")
			if err == nil {
				_, err = c.Void(ctx, "tickets", api.VoidRequest{Number: number, Reason: id})
			}
			return err
		},
		func(id string) error {
			_, err := c.Advance(ctx, "bills", api.AdvanceRequest{Last: new(api.Value(7)), Scope: "scope-" + id, Vars: map[string]string{"type": "B"}})
			return err
		},
		func(id string) error {
			_, err := c.Import(ctx, "bills", api.ImportRequest{Rows: []api.ImportRow{{Number: "C-202403-00009", Scope: "scope-" + id}}})
			return err
		},
		func(id string) error {
			_, err := c.PutSequence(ctx, "new-"+id, api.Definition{Format: "N-{seq}"})
			return err
		},
		func(string) error {
			_, err := c.ReserveAll(ctx, api.ItemsRequest{Items: []api.Item{{Sequence: "vouchers", Count: new(3)}, {Sequence: "tickets"}}})
			return err
		},
		func(string) error { // format 1 stores the text of this error
			if _, err := c.ReserveN(ctx, "full", 2); !errors.Is(err, client.ErrExhausted) {
				return errors.Join(errors.New("expected ErrExhausted"), err)
			}
			return nil
		},
	}
	var lastSerial atomic.Int64
	return func() (string, error) {
		serial := lastSerial.Add(1)
		if err := commands[serial%int64(len(commands))](fmt.Sprint(serial)); err != nil {
			return "", err
		}
		return c.Reserve(ctx, "orders")
	}
}

// savedBackup is a backup file, with the ledgers as they were before it was taken.
type savedBackup struct {
	path          string
	format        int
	ledgersBefore map[string][]api.Record
}

func readLedgers(t *testing.T, c *client.Client) map[string][]api.Record {
	t.Helper()
	ledgers := map[string][]api.Record{}
	for _, key := range []string{"orders", "bills", "tickets", "vouchers"} {
		records, err := client.Collect(c.Ledger(t.Context(), key, client.LedgerFilter{}))
		requireNoError(t, err)
		ledgers[key] = records
	}
	return ledgers
}

func saveBackup(t *testing.T, c *testcluster.Cluster, n *testcluster.Node) savedBackup {
	t.Helper()
	backup := savedBackup{path: filepath.Join(t.TempDir(), "saved.backup"), ledgersBefore: readLedgers(t, c.NewClient(n))}
	runNumero(t, c, "snapshot", "save", backup.path, "--url", n.URL())
	var info snapshot.Info
	requireNoError(t, json.Unmarshal([]byte(runNumeroForStdout(t, c, "snapshot", "inspect", backup.path, "--json")), &info))
	backup.format = info.StateVersion
	return backup
}

// assertRestoresWhole restores backup on a new node, and asserts that each ledger starts with all that preceded the backup.
func assertRestoresWhole(t *testing.T, backup savedBackup) {
	t.Helper()
	c := testcluster.Prepare(t, 1)
	restoreInPlace(t, c, backup.path)
	restored := readLedgers(t, c.NewClient())
	for key, expected := range backup.ledgersBefore {
		assertLedgerPrefix(t, key, expected, restored[key])
	}
	runNumero(t, c, "cluster", "unseal", "--skip", "1000", "--yes")
	lastValue := *restored["orders"][len(restored["orders"])-1].Last
	assertNextNumber(t, c.NewClient(), formatOrder(int(lastValue)+1001))
}

func assertLedgerPrefix(t *testing.T, key string, expectedPrefix, ledger []api.Record) {
	t.Helper()
	ignoreID := cmpopts.IgnoreFields(api.Record{}, "ID") // a format-1 build sends none
	if diff := cmp.Diff(expectedPrefix, ledger[:min(len(expectedPrefix), len(ledger))], ignoreID); diff != "" || len(expectedPrefix) == 0 {
		t.Fatalf("the ledger of %s differs in its first %d records (-expected +actual):\n%s", key, len(expectedPrefix), diff)
	}
}

func TestAFormat1ClusterUpgradesUnderLoad(t *testing.T) {
	t.Parallel()
	oldBinary := testcluster.BuildRelease(t, testcluster.Format1Commit)
	for _, logStore := range []string{"bolt", "pebble"} {
		t.Run(logStore, func(t *testing.T) {
			t.Parallel()
			runRollingUpgrade(t, oldBinary, logStore)
		})
	}
}

func runRollingUpgrade(t *testing.T, oldBinary, logStore string) {
	archive := t.TempDir()
	c := testcluster.Prepare(t, 3, slices.Concat(compactOften, []string{"--backup-dir", archive})...)
	for _, n := range c.Nodes {
		n.Binary, n.Flags = oldBinary, []string{"--log-store", logStore}
	}
	requireNoError(t, c.Bootstrap(t.Context()))
	root := c.NewClient()
	defineSequence(t, root, "orders", api.Definition{Format: orderFormat})
	for key, definition := range upgradeDefinitions {
		defineSequence(t, root, key, definition)
	}
	assertNextNumber(t, root, formatOrder(1), client.IdempotencyKey("before the upgrade"))
	records := new(externalRecords)
	records.addResult(formatOrder(1), nil)
	load := startLoad(t, records, newRetryingCaller(root), newMixedCaller(root))

	// The new build gets no --log-store, and must detect the directory's.
	upgradeNode := func(n *testcluster.Node) {
		requireNoError(t, n.Stop())
		n.Binary, n.Flags = "", nil
		startNodes(t, n)
	}
	verifyUnderLeader := func(leader *testcluster.Node) {
		requireNoError(t, c.WaitForVoters(t.Context(), c.Nodes...))
		runNumero(t, c, "cluster", "transfer", leader.Name)
		load.waitForProgress()
		assertMembers(t, c, c.Nodes...)
	}
	backups := []savedBackup{saveBackup(t, c, c.Nodes[0])}
	upgradeNode(c.Nodes[0])
	verifyUnderLeader(c.Nodes[0])
	upgradeNode(c.Nodes[1])
	verifyUnderLeader(c.Nodes[2])
	backups = append(backups, saveBackup(t, c, c.Nodes[0]))

	upgradeNode(c.Nodes[2])
	var upgraded savedBackup
	waitUntil(t, func() error {
		upgraded = saveBackup(t, c, c.Nodes[2])
		if upgraded.format == 1 {
			return errors.New("the state still has format 1")
		}
		return nil
	})
	verifyUnderLeader(c.Nodes[1])
	load.stopAndAssertContiguous()
	assertNextNumber(t, root, formatOrder(1), client.IdempotencyKey("before the upgrade"))

	// Every node replays its log across the upgrade entry.
	killNodes(c.Nodes...)
	startNodes(t, c.Nodes...)
	assertMembers(t, c, c.Nodes...)
	assertNextNumber(t, root, formatOrder(load.countNumbers()+1))
	finalLedgers := readLedgers(t, root)
	waitUntilArchived(t, c)
	killNodes(c.Nodes...)

	for _, backup := range backups {
		if backup.format != 1 {
			t.Errorf("a backup from before the last node's upgrade has format %d", backup.format)
		}
		for key, expected := range backup.ledgersBefore {
			assertLedgerPrefix(t, key, expected, finalLedgers[key])
		}
	}
	for _, backup := range append(backups, upgraded, savedBackup{path: archive, ledgersBefore: finalLedgers}) {
		assertRestoresWhole(t, backup)
	}
}
