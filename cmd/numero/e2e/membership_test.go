package e2e

import (
	"path/filepath"
	"testing"

	"example.com/numero/cluster"
	"example.com/numero/httpapi/wire"
	"example.com/numero/internal/testcluster"
)

func TestOneNodeGrowsToFiveAndShrinksBack(t *testing.T) {
	t.Parallel()
	c := testcluster.Prepare(t, 5)
	n := c.Nodes
	n[0].SecretFile = ""
	startNodes(t, n[0])
	c.SecretFile = filepath.Join(n[0].Dir, cluster.SecretFile)
	secrets, err := cluster.ReadSecrets(c.SecretFile)
	requireNoError(t, err)
	c.Token = cluster.RootCredential(secrets[0])
	for _, joiningNode := range n[1:] {
		joiningNode.SecretFile, joiningNode.Join = c.SecretFile, []string{n[0].Gossip}
	}
	defineSequence(t, c.NewClient(n[0]), "orders", wire.Definition{Format: orderFormat})
	l := startLoad(t, new(externalRecords), newRetryingCaller(c.NewClient()))

	startNodes(t, n[1], n[2])
	assertMembers(t, c, n[:3]...)
	for _, joiningNode := range n[3:] {
		joiningNode.Join = []string{}
		requireNoError(t, joiningNode.Start())
		requireNoError(t, joiningNode.WaitLive(t.Context()))
	}
	runNumero(t, c, "cluster", "join", n[3].Gossip, "--url", n[1].URL())
	runNumero(t, c, "cluster", "join", n[2].Gossip, "--url", n[4].URL())
	assertMembers(t, c, n...)

	for range 4 {
		leader, rest := findRoles(t, c)
		runNumero(t, c, "cluster", "leave", leader.Name, "--yes")
		assertExitCode(t, leader.Wait(t.Context()), 1, leader.ReadLog())
		assertContains(t, leader.ReadLog(), "removed")
		assertMembers(t, c, rest...)
		l.waitForProgress()
	}
	last, _ := findRoles(t, c)
	runNumeroExpectingError(t, c, "cluster", "leave", last.Name, "--yes")
	l.stopAndAssertContiguous()
}

func TestLostNodesAreReplaced(t *testing.T) {
	t.Parallel()
	c := startWithOrders(t, 3)
	leader, followers := findRoles(t, c)
	l := startLoad(t, new(externalRecords), newDirectCaller(c, followers[0]))

	// A lost disk: the node returns empty under its name.
	requireNoError(t, leader.Wipe())
	l.waitForProgress()
	startNodes(t, leader)
	assertMembers(t, c, c.Nodes...)

	// A lost host: it is removed, and another added.
	lost := followers[1]
	lost.Kill()
	assertContains(t, runNumeroExpectingError(t, c, "cluster", "leave", leader.Name, "--yes"), "lose the quorum")
	runNumero(t, c, "cluster", "leave", lost.Name, "--yes")
	replacement := addNode(t, c, "n4")
	startNodes(t, replacement)
	assertMembers(t, c, leader, followers[0], replacement)

	// Should the lost host return, it issues nothing.
	requireNoError(t, lost.Start())
	assertExitCode(t, lost.Wait(t.Context()), 1, lost.ReadLog())
	assertContains(t, lost.ReadLog(), "removed")
	l.stopAndAssertContiguous()
}

func TestEveryNodeReturnsAtANewAddress(t *testing.T) {
	t.Parallel()
	c := startWithOrders(t, 3)
	b := new(externalRecords)
	startLoad(t, b, newRetryingCaller(c.NewClient())).stopAndAssertContiguous()
	killNodes(c.Nodes...)
	for _, n := range c.Nodes {
		requireNoError(t, n.AssignPorts())
	}
	startNodes(t, c.Nodes...)
	startLoad(t, b, newRetryingCaller(c.NewClient())).stopAndAssertContiguous()
	assertMembers(t, c, c.Nodes...)
}

func TestEmptyNodesNeverStartASecondCluster(t *testing.T) {
	t.Parallel()
	c := startWithOrders(t, 3)
	assertContains(t, runNumeroExpectingError(t, c, "cluster", "init"), "already in cluster")
	runNumero(t, c, "cluster", "init", "--if-needed")
	for _, n := range c.Nodes {
		requireNoError(t, n.Wipe())
	}
	for _, n := range c.Nodes {
		requireNoError(t, n.Start())
		requireNoError(t, n.WaitLive(t.Context()))
	}
	for _, n := range c.Nodes {
		assertContains(t, runNumeroExpectingError(t, c, "health", "--http", n.HTTP), "in no cluster yet")
		assertReserveRejected(t, n.URL(), c.Token, wire.CodeNoLeader)
	}
}

func TestANodeOfAnotherClusterIsRefusedByName(t *testing.T) {
	t.Parallel()
	c := startWithOrders(t, 1)
	stranger := addNode(t, c, "stranger")
	stranger.Join = []string{}
	requireNoError(t, stranger.Start())
	requireNoError(t, stranger.WaitLive(t.Context()))
	runNumero(t, c, "cluster", "init", "--url", stranger.URL())
	assertContains(t, runNumeroExpectingError(t, c, "cluster", "join", stranger.Gossip, "--url", c.Nodes[0].URL()), "another cluster", "stranger")
	assertMembers(t, c, c.Nodes[0])
}
