package e2e

import (
	"encoding/json/v2"
	"errors"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"example.com/numero/client"
	"example.com/numero/httpapi/wire"
	"example.com/numero/internal/testcluster"
)

func TestDeployingPage(t *testing.T) {
	t.Parallel()
	requirePrograms(t, "openssl")
	c := testcluster.Prepare(t, 3)
	p, first := openPage(t, c, "docs/deploying.md"), c.Nodes[0]
	assertContains(t, p.runShell("unset NUMERO_SECRET_FILE\n"+p.nextBlock(),
		"NUMERO_HTTP="+first.HTTP, "NUMERO_RAFT="+first.Raft, "NUMERO_GOSSIP="+first.Gossip, "NUMERO_URL="+first.URL()), "nmr_")

	p.runNextBlock()
	writeCertificate(t, c.Dir)
	serve := p.nextBlock()
	for _, n := range c.Nodes {
		onLoopback := strings.NewReplacer(
			"n1.example.com:7402", c.Nodes[0].Gossip, "n2.example.com:7402", c.Nodes[1].Gossip, "n3.example.com:7402", c.Nodes[2].Gossip,
			"n1.example.com", "127.0.0.1", "--name n1", "--name "+n.Name, ":7400", n.HTTP, ":7401", n.Raft, ":7402", n.Gossip, "/var/lib/numero", n.Dir)
		// The shell ignores the arguments that the harness adds.
		n.CommandPrefix, n.Env = []string{"sh", "-c", `cd "$HERE" && exec ` + onLoopback.Replace(serve)}, []string{p.formatPathVariable(), "HERE=" + c.Dir}
		requireNoError(t, n.Start())
		runNumero(t, c, "health", "--http", n.HTTP, "--tls-cert", "tls.crt", "--live", "--wait", "1m")
	}
	assertContains(t, p.runShell(strings.ReplaceAll(p.nextBlock(), "n1.example.com:7400", first.HTTP), "NUMERO_TLS_CA=tls.crt"), "https://"+c.Nodes[2].HTTP)
}

func TestRunbookPage(t *testing.T) {
	t.Parallel()
	c := testcluster.Start(t, 3)
	p, api := openPage(t, c, "docs/runbook.md"), c.NewClient()
	toNode := []string{"numero health", "numero health --http " + c.Nodes[2].HTTP}
	assertContains(t, p.runNextBlock(toNode...), "leader")

	defineSequence(t, api, "orders", wire.Definition{Format: "ORD-{seq:2}", Start: new(wire.Value(99)), Max: new(wire.Value(99))})
	assertNextNumber(t, api, "ORD-99")
	assertReserveRejected(t, c.Nodes[0].URL(), c.Token, wire.CodeExhausted)
	p.runNextBlock()
	assertNextNumber(t, api, "ORD-00000100")

	l := startLoad(t, new(externalRecords), newRetryingCaller(api))
	p.runNextBlock()
	if leader, _ := findRoles(t, c); leader.Name != "n2" {
		t.Fatalf("%s leads", leader.Name)
	}
	requireNoError(t, c.Nodes[2].Stop())
	c.Nodes[2].Flags = []string{"--failure-timeout", "1s"}
	requireNoError(t, c.Nodes[2].Start())
	p.runNextBlock(toNode...)

	added := addNode(t, c, "n4")
	added.Join = []string{}
	toMembers := []string{"numero cluster", "NUMERO_URL=" + c.Nodes[1].URL() + " numero cluster", "n4.example.com:7402", added.Gossip}
	requireNoError(t, added.Start())
	requireNoError(t, added.WaitLive(t.Context()))
	p.runNextBlock(toMembers...)
	p.runNextBlock(toMembers...)
	assertMembers(t, c, c.Nodes[1:]...)
	l.waitForProgress()
	l.stop()
	l.assertNoDuplicates(t)
	if len(l.failures) > 0 {
		t.Fatal(l.failures[0])
	}
}

func TestBackupPage(t *testing.T) {
	t.Parallel()
	c, archive := startWithArchive(t, 1)
	p, api, n := openPage(t, c, "docs/backup.md"), c.NewClient(), c.Nodes[0]
	assertNextNumber(t, api, formatOrder(1))
	p.runNextBlock("/mnt/numero-backups", archive)
	assertNextNumber(t, api, formatOrder(2))
	waitUntilArchived(t, c)

	requireNoError(t, n.Wipe())
	p.runNextBlock("/mnt/numero-backups", archive, "/var/lib/numero", n.Dir)
	startNodes(t, n)
	n.Kill()
	p.runNextBlock("/var/lib/numero", n.Dir)
	startNodes(t, n)
	p.runNextBlock()
	assertNextNumber(t, api, formatOrder(10_003))

	restoreInPlace(t, c, "monday.backup")
	books := "sequence,number\norders," + formatOrder(2) + "\norders," + formatOrder(3) + "\n"
	requireNoError(t, os.WriteFile(filepath.Join(c.Dir, "books.csv"), []byte(books), 0o600))
	p.runNextBlock()
	assertNextNumber(t, api, formatOrder(4))

	p.runNextBlock()
	assertReserveRejected(t, n.URL(), c.Token, wire.CodeSealed)
	runNumero(t, c, "cluster", "unseal", "--skip", "0", "--yes") // calls the move off
	assertNextNumber(t, api, formatOrder(5))
	assertContains(t, p.runNextBlock(), "sealed fork")
}

func TestSecurityPage(t *testing.T) {
	t.Parallel()
	c := startWithOrders(t, 1)
	var leaked, slow wire.Token
	requireNoError(t, json.Unmarshal([]byte(runNumeroForStdout(t, c, "token", "create", "leaked", "--role", "reserve", "--json")), &leaked))
	page := openPage(t, c, "docs/security.md")
	assertContains(t, page.runNextBlock(" ID", " "+leaked.ID), "orders-*")
	assertContains(t, page.runNextBlock(), "nmr_")
	assertReserveRejected(t, c.Nodes[0].URL(), leaked.Token, wire.CodeUnauthenticated)

	requireNoError(t, json.Unmarshal([]byte(runNumeroForStdout(t, c, "token", "create", "slow", "--role", "reserve", "--rate", "1", "--json")), &slow))
	b := new(externalRecords)
	waitUntil(t, func() error {
		if number, err := reserveOnce(c.Nodes[0].URL(), slow.Token, ""); !errors.Is(err, client.ErrRateLimited) {
			b.addResult(number, err)
			return errors.New("the token has not met its rate")
		}
		return nil
	})
	recordNumbers(t, c.NewClient(), b, 1)
	b.assertContiguous(t)
}

func runNumeroForStdout(t *testing.T, c *testcluster.Cluster, args ...string) string {
	t.Helper()
	output, err := c.NewCommand(t.Context(), args...).Output()
	requireNoError(t, err)
	return string(output)
}

func TestConfigurationPageHasEachFlagWithItsDefault(t *testing.T) {
	t.Parallel()
	c := testcluster.Prepare(t, 0)
	reference := readFile(t, testcluster.GetRepositoryRoot(), "docs/configuration.md")
	for _, command := range []string{"serve", "dev", "health"} {
		_, section, _ := strings.Cut(reference, "## `numero "+command+"`")
		section, _, _ = strings.Cut(section, "\n## ")
		help := runNumero(t, c, command, "--help")
		flags := regexp.MustCompile(`(?m)^ {2,6}(--[a-z-]+)(?:="?([0-9][^\s"]*|[a-z]+))?`).FindAllStringSubmatch(help, -1)
		for _, flag := range flags {
			expected := "`" + flag[1] + "`"
			if flag[2] != "" {
				expected += " | `" + flag[2] + "`"
			}
			if !strings.Contains(section, expected) {
				t.Errorf("the section on %s lacks %s", command, expected)
			}
		}
		for _, flag := range regexp.MustCompile("`(--[a-z-]+)`").FindAllStringSubmatch(section, -1) {
			assertContains(t, help, " "+flag[1])
		}
		if len(flags) == 0 {
			t.Errorf("found no flag in:\n%s", help)
		}
	}
}

func TestPackagesSetOnlyVariablesThatServeReads(t *testing.T) {
	t.Parallel()
	help := runNumero(t, testcluster.Prepare(t, 0), "serve", "--help")
	for _, file := range []string{"Dockerfile", "scripts/compose/compose.yaml", "scripts/kubernetes/numero.yaml", "scripts/systemd/numero.env"} {
		variables := regexp.MustCompile(`NUMERO_([A-Z_]+)`).FindAllStringSubmatch(readFile(t, testcluster.GetRepositoryRoot(), file), -1)
		for _, variable := range variables {
			assertContains(t, help, " --"+strings.ReplaceAll(strings.ToLower(variable[1]), "_", "-")+"=")
		}
		if len(variables) == 0 {
			t.Errorf("%s sets no variable", file)
		}
	}
}
