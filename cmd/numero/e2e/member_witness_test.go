package e2e

import (
	"errors"
	"net/http"
	"strings"
	"testing"

	"example.com/numero/httpapi/wire"
	"example.com/numero/internal/testcluster"
)

// waitForStatusText returns the first output of `cluster status` at node n that contains text.
func waitForStatusText(t testing.TB, c *testcluster.Cluster, n *testcluster.Node, text string) (output string) {
	t.Helper()
	waitUntil(t, func() (err error) {
		output, err = runCommand(t, c, []string{"cluster", "status", "--url", n.URL()})
		if err == nil && !strings.Contains(output, text) {
			return errors.New(output)
		}
		return err
	})
	return output
}

func TestRunbookAfterARollbackKeepsTheTrueLedger(t *testing.T) {
	t.Parallel()
	c := startWithOrders(t, 3)
	rolledBack, intact := c.Nodes[:2], c.Nodes[2]
	recordNumbers(t, c.NewClient(), new(externalRecords), 5)
	rollBack := copyVolumes(t, rolledBack...)
	recordNumbers(t, c.NewClient(), new(externalRecords), 5)
	runNumero(t, c, "counter", "list", "orders", "--url", intact.URL()) // the read makes n3 apply all ten
	killNodes(c.Nodes...)
	rollBack()
	startNodes(t, rolledBack...)
	recordNumbers(t, c.NewClient(), new(externalRecords), 20) // 6 to 25, of which five are duplicates

	requireNoError(t, intact.Start())
	assertContains(t, waitForStatusText(t, c, rolledBack[0], "Keep"), "rollback", "keep the data of n3")
	assertReserveRejected(t, rolledBack[1].URL(), c.Token, wire.CodeSealed)
	assertReserveRejected(t, intact.URL(), c.Token, wire.CodeNoLeader)
	output, err := runCommand(t, c, []string{"cluster", "verify"})
	assertExitCode(t, err, 1, output)
	assertContains(t, output, "keep the data of n3")
	assertContains(t, runNumero(t, c, "counter", "list", "orders"), "25")
	assertContains(t, runNumero(t, c, "ledger", "orders", "--expand", "--csv"), formatOrder(25))

	killNodes(c.Nodes...)
	runNumero(t, c, "cluster", "recover", "--data-dir", intact.Dir, "--yes")
	for _, n := range rolledBack {
		requireNoError(t, n.Wipe())
	}
	startNodes(t, c.Nodes...)
	assertContains(t, runNumero(t, c, "counter", "list", "orders"), "10")
	runNumero(t, c, "cluster", "unseal", "--skip", "1000", "--yes")
	assertNextNumber(t, c.NewClient(), formatOrder(1011))
	assertMembers(t, c, c.Nodes...)
}

func TestRunbookAfterASuccessionSealsTheOldHosts(t *testing.T) {
	t.Parallel()
	c := startWithOrders(t, 3)
	successor, oldHosts := c.Nodes[0], c.Nodes[1:]
	recordNumbers(t, c.NewClient(), new(externalRecords), 5)
	runNumero(t, c, "snapshot", "save", "old.backup")
	recordNumbers(t, c.NewClient(), new(externalRecords), 3)
	killNodes(c.Nodes...)
	requireNoError(t, successor.Wipe())
	runNumero(t, c, "snapshot", "restore", "old.backup", "--data-dir", successor.Dir)
	startNodes(t, successor)
	runNumero(t, c, "cluster", "unseal", "--skip", "1000", "--yes", "--url", successor.URL())

	startNodes(t, oldHosts...)
	for _, n := range oldHosts {
		assertReserveRejected(t, n.URL(), c.Token, wire.CodeSealed)
	}
	assertContains(t, waitForStatusText(t, c, oldHosts[0], "superseded"), "has replaced it")
	assertContains(t, runNumero(t, c, "ledger", "orders", "--expand", "--csv", "--url", oldHosts[0].URL()), formatOrder(8))

	for _, n := range oldHosts {
		requireNoError(t, n.Wipe())
	}
	startNodes(t, oldHosts...)
	assertNextNumber(t, c.NewClient(), formatOrder(1006))
	assertMembers(t, c, c.Nodes...)
}

func TestStatusShowsWhichMembersAreReachableWithoutAMajority(t *testing.T) {
	t.Parallel()
	c := startWithOrders(t, 3)
	killNodes(c.Nodes[1:]...)
	var status wire.Cluster
	_, err := testcluster.Send(t.Context(), c.Nodes[0].URL(), testcluster.Request{Method: http.MethodGet, Path: "/v1/cluster", Token: &c.Token, Response: &status})
	requireNoError(t, err)
	for _, member := range status.Members {
		if member.Reachable != (member.Name == "n1") {
			t.Errorf("member = %+v", member)
		}
	}
	output := strings.Join(strings.Fields(waitForStatusText(t, c, c.Nodes[0], "none")), " ")
	assertContains(t, output, "HEALTHY REACHABLE", "n1 follower no yes", "n2 follower no no")
}
