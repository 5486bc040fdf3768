package e2e

import (
	"encoding/json/v2"
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"testing"

	"example.com/numero/client"
	"example.com/numero/httpapi/wire"
	"example.com/numero/internal/testcluster"
)

var update = flag.Bool("update", false, "write the backup of the current format anew; never once that format is released")

// fixtureRandomValues is what a fixture's cluster drew at random.
type fixtureRandomValues struct {
	Token       string `json:"token"`
	NextVoucher string `json:"next_voucher"`
}

func TestABackupOfEachFormatRestores(t *testing.T) {
	t.Parallel()
	var build struct {
		Format int `json:"format"`
	}
	requireNoError(t, json.Unmarshal([]byte(runNumero(t, testcluster.Prepare(t, 0), "version", "--json")), &build))
	fixture := func(format int) string {
		return filepath.Join(testcluster.GetRepositoryRoot(), "cmd/numero/e2e/testdata", fmt.Sprint("format-", format))
	}
	if *update {
		writeFixture(t, fixture(build.Format))
	}
	for format := 1; format <= max(build.Format, 1); format++ {
		checkFixture(t, fixture(format))
	}
}

func writeFixture(t *testing.T, path string) {
	c := startWithOrders(t, 1)
	api, ctx := c.NewClient(), t.Context()
	recordNumbers(t, api, new(externalRecords), 2)
	reserveNumber(t, api, "orders", client.Reference("document-3"))
	_, err := api.Void(ctx, "orders", wire.VoidRequest{Number: formatOrder(2), Reason: "misprint"})
	requireNoError(t, err)
	_, err = api.Claim(ctx, "orders", wire.ClaimRequest{Number: formatOrder(5)})
	requireNoError(t, err)
	defineSequence(t, api, "bills", wire.Definition{Format: "{$type}-{yyyyMM}-{seq:3}", Scoped: true, Per: []string{"type"}})
	reserveBill(t, api)
	defineSequence(t, api, "vouchers", wire.Definition{Format: "V-{random:8:alnum}"})
	reserveNumber(t, api, "vouchers")
	next, err := api.Preview(ctx, "vouchers", wire.Draw{})
	requireNoError(t, err)
	token, err := api.CreateToken(ctx, wire.TokenRequest{Name: "fixture", Role: wire.RoleReserve})
	requireNoError(t, err)

	runNumero(t, c, "snapshot", "save", "final.backup", "--final", "--yes")
	text, err := json.Marshal(fixtureRandomValues{token.Token, next.Numbers[0]})
	requireNoError(t, err)
	requireNoError(t, os.MkdirAll(filepath.Dir(path), 0o755))
	requireNoError(t, os.WriteFile(path+".json", append(text, '\n'), 0o644))
	requireNoError(t, os.WriteFile(path+".backup", []byte(readFile(t, c.Dir, "final.backup")), 0o644))
}

func reserveBill(t *testing.T, api *client.Client) string {
	return reserveNumber(t, api, "bills", client.Scope("Zürich"), client.Var("type", "IQC"), client.Date("2024-03-15"))
}

func checkFixture(t *testing.T, path string) {
	var expected fixtureRandomValues
	requireNoError(t, json.Unmarshal([]byte(readFile(t, path+".json")), &expected))
	c := testcluster.Prepare(t, 1)
	// A restore leaves a marker beside its file, so it gets a copy.
	requireNoError(t, os.WriteFile(filepath.Join(c.Dir, "fixture.backup"), []byte(readFile(t, path+".backup")), 0o600))
	restoreInPlace(t, c, "fixture.backup")
	runNumero(t, c, "cluster", "unseal", "--skip", "0", "--yes")
	c.Token = expected.Token
	api := c.NewClient()

	assertNextNumber(t, api, formatOrder(3), client.Reference("document-3"))
	assertNextNumber(t, api, formatOrder(4))
	assertNextNumber(t, api, formatOrder(6))
	assertContains(t, reserveBill(t, api), "IQC-202403-002")
	assertContains(t, reserveNumber(t, api, "vouchers"), expected.NextVoucher)
	if voided, err := api.Explain(t.Context(), "orders", formatOrder(2), ""); err != nil || voided.Status != wire.StatusVoided {
		t.Fatalf("%s is %s: %v", formatOrder(2), voided.Status, err)
	}
}
