package e2e

import (
	"encoding/json/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"example.com/numero/httpapi/wire"
	"example.com/numero/internal/testcluster"
)

func TestABadStartSaysWhatToDoInOneLine(t *testing.T) {
	t.Parallel()
	c := startWithOrders(t, 1)
	running, spare := c.Nodes[0], addNode(t, c, "spare")
	file := func(name, content string) string {
		path := filepath.Join(c.Dir, name)
		requireNoError(t, os.WriteFile(path, []byte(content), 0o600))
		return path
	}
	for name, bad := range map[string]struct {
		flags    []string
		expected string
	}{
		"busy HTTP port":    {[]string{"--http", running.HTTP}, "with --http"},
		"busy Raft port":    {[]string{"--raft", running.Raft}, "with --raft"},
		"busy gossip port":  {[]string{"--gossip", running.Gossip}, "with --gossip"},
		"no port":           {[]string{"--http", "7400"}, "host:port"},
		"locked directory":  {[]string{"--data-dir", running.Dir}, "in use by another process"},
		"foreign directory": {[]string{"--data-dir", c.Dir}, "not a Numero data directory"},
		"wrong secret":      {[]string{"--secret-file", file("other", strings.Repeat("x", 32)), "--join", running.Gossip}, "secret"},
		"short secret":      {[]string{"--secret-file", file("short", "password")}, "32 bytes"},
		"missing secret":    {[]string{"--secret-file", "nowhere"}, "cannot read the secret file"},
		"no tokens in view": {[]string{"--no-auth", "--http", "0.0.0.0:0"}, "loopback"},
		"bad certificate":   {[]string{"--tls-cert", file("tls.crt", "?"), "--tls-key", file("tls.key", "?")}, "TLS certificate"},
		"backups in data":   {[]string{"--data-dir", spare.Dir, "--backup-dir", filepath.Join(spare.Dir, "backups")}, "outside it"},
		"backups in a file": {[]string{"--backup-dir", c.SecretFile}, "with --backup-dir"},
		"advertised port":   {[]string{"--advertise", "127.0.0.1:7400"}, "a host alone"},
	} {
		t.Run(name, func(t *testing.T) {
			good := []string{"serve", "--data-dir", t.TempDir(), "--http", spare.HTTP, "--raft", spare.Raft, "--gossip", spare.Gossip}
			assertContains(t, runNumeroExpectingError(t, c, slices.Concat(good, bad.flags)...), bad.expected)
		})
	}
	assertNextNumber(t, c.NewClient(running), formatOrder(1))
}

func TestANodeIsQuietWhileAllIsWell(t *testing.T) {
	t.Parallel()
	c := startWithOrders(t, 1, "--log-format", "json")
	n := c.Nodes[0]
	before := n.ReadLog()
	startLoad(t, new(externalRecords), newDirectCaller(c, n)).stopAndAssertContiguous()
	assertReserveRejected(t, n.URL(), "", wire.CodeUnauthenticated)
	requireNoError(t, n.Stop())
	if n.ReadLog() != before {
		t.Errorf("it logged while it served:\n%s", strings.TrimPrefix(n.ReadLog(), before))
	}
	for line := range strings.Lines(before) {
		var entry struct {
			Level string `json:"level"`
		}
		if err := json.Unmarshal([]byte(line), &entry); err != nil || entry.Level != "INFO" {
			t.Errorf("expected JSON at the level INFO, got %s", line)
		}
	}
}

func TestVariablesStandForFlags(t *testing.T) {
	t.Parallel()
	c := testcluster.Prepare(t, 1)
	n := c.Nodes[0]
	n.SecretFile, n.Env = "", []string{"NUMERO_NO_AUTH=true", "NUMERO_HTTP_ADVERTISE=https://localhost/numbers", "NUMERO_NAME=overruled"}
	startNodes(t, n)
	c.Token = ""
	status, err := c.NewClient().Cluster(t.Context())
	requireNoError(t, err)
	if m := status.Members[0]; m.Name != n.Name || m.URL != "https://localhost/numbers" {
		t.Fatalf("the member is %+v", m)
	}
}
