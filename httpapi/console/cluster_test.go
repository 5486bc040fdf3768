//go:build unix

package console_test

import (
	"slices"
	"syscall"
	"testing"
	"time"

	"example.com/numero/api"
	"example.com/numero/internal/testcluster"
)

func testLeaderKill(t *testing.T, env *environment) {
	env.defineSequence("order", api.Definition{Format: "O-{seq:2}"})
	token := env.createToken("ann", api.RoleReserve)
	leader := requireValue(env.cluster.WaitForLeader(t.Context()))(t)
	survivor := env.cluster.Nodes[slices.IndexFunc(env.cluster.Nodes, func(node *testcluster.Node) bool { return node != leader })]
	tab := env.openTabAt(survivor.URL()).signIn(token)
	tab.openPage("sequences/order")
	tab.click("Reserve for real")
	tab.waitForText("h2", "Reserve for real?")

	leader.Kill()
	tab.click("Reserve")
	tab.waitForText(".reserve-result", "issued", "O-01")
	assertEqual(t, "issued count", env.getSequence("order").Issued, 1)
	tab.click("Cluster")
	tab.waitForText("tbody tr", leader.Name, "unreachable")
	tab.waitForText(".tiles", "degraded", "2 / 3")
	tab.saveScreenshot("degraded")
	requireNoError(t, leader.Start())
	tab.waitForText(".tiles", "healthy", "3 / 3")
}

func testOutages(t *testing.T, env *environment) {
	ownNode, peers := env.cluster.Nodes[0], env.cluster.Nodes[1:]
	tab := env.signInAs("ann", api.RoleRead)
	tab.openPage("cluster")
	tab.waitForText(".tiles", "healthy", "3 / 3")

	requireNoError(t, ownNode.Signal(syscall.SIGSTOP))
	t.Cleanup(func() { _ = ownNode.Signal(syscall.SIGCONT) }) // a failure must not leave the node stopped
	tab.waitForText(".outage", "This node does not answer", "s ago", peers[0].URL())
	tab.waitForText(".tiles", "unknown", "? / 3")
	tab.saveScreenshot("frozen")
	// The request of this page is still pending, so the placeholder comes from the monitor.
	tab.click("Sequences")
	tab.waitForText(".empty", "Waiting for the cluster")
	requireNoError(t, ownNode.Signal(syscall.SIGCONT))
	tab.waitForText(".empty", "No sequences yet")

	tab.click("Cluster")
	for _, peer := range peers {
		peer.Kill()
	}
	tab.waitForText(".outage", "Issuing has stopped", "Reachable: n1. Unreachable: n2, n3.")
	tab.waitForText("tbody tr", "n1", "up, without a leader")
	tab.waitForText(".tiles", "not issuing", "1 / 3")
	tab.saveScreenshot("no-majority")

	ownNode.Kill()
	tab.waitForText(".outage", "This node does not answer")
	for _, node := range env.cluster.Nodes {
		requireNoError(t, node.Start())
	}
	tab.waitForText(".tiles", "healthy", "3 / 3")
	tab.waitForCount(".outage .notice", 0)
}

func testBackupAndSeal(t *testing.T, env *environment) {
	tab := env.signInAsRoot()
	tab.openPage("cluster")
	backup := tab.downloadFile("Download a backup", "numero-*.snap")
	if output, err := env.cluster.NewCommand(t.Context(), "snapshot", "inspect", backup).CombinedOutput(); err != nil {
		t.Errorf("snapshot inspect: %v\n%s", err, output)
	}
	tab.waitForText(".tiles time")
	tab.waitForText(".tiles", "Continuous backup", "up to date")
	tab.waitForText("th", "Archive lag")

	requireValue(env.client.Seal(t.Context()))(t)
	tab.waitForText(".banner", "sealed", "final backup")
	tab.waitForText(".tiles", "sealed")
	tab.saveScreenshot("sealed")
}

// testSealCauses replaces the seal in the status of a real node. The tests of package cluster produce each seal itself.
func testSealCauses(t *testing.T, env *environment) {
	proxy := startFaultProxy(t, env.cluster.Nodes[0].URL())
	tab := env.openTabAt(proxy.url).signIn(env.createToken("ann", api.RoleRead))
	for expectedText, seal := range map[string]api.Seal{
		"restored from a backup":               {Reason: "restore"},
		"losing its majority":                  {Reason: "recover"},
		"which has the lost records: n3":       {Reason: "rollback", Member: "n3"},
		"which has the lost records: s3://b/p": {Reason: "rollback", Archive: "s3://b/p"},
		"Its successor: 5f2a":                  {Reason: "superseded", Successor: "5f2a"},
	} {
		proxy.seal.Store(&seal)
		tab.waitForText(".banner", expectedText)
	}
	proxy.seal.Store(nil)
	tab.waitForCount(".banner .notice", 0)

	// A node that responds, but with an error, must not leave its last status on the page as current.
	tab.openPage("cluster")
	proxy.rejectsStatus.Store(true)
	tab.waitForText(".outage", "status is unavailable", "s ago")
	tab.waitForText(".tiles", "unknown")
}

// BenchmarkOutageDetection times the outage notice from the moment that nodes are frozen.
func BenchmarkOutageDetection(b *testing.B) {
	env := newEnvironment(startChromium(b), b, testcluster.Start(b, 3), "outage")
	tab := env.signInAsRoot()
	tab.openPage("cluster")
	for _, outage := range []struct {
		name, notice string
		frozenNodes  []*testcluster.Node
	}{
		{"own-node", "This node does not answer", env.cluster.Nodes[:1]},
		{"two-peers", "Unreachable: n2, n3.", env.cluster.Nodes[1:]},
	} {
		b.Run(outage.name, func(b *testing.B) {
			tab.t = b
			signalNodes := func(signal syscall.Signal) {
				for _, node := range outage.frozenNodes {
					requireNoError(b, node.Signal(signal))
				}
			}
			var detectionTime time.Duration
			for b.Loop() {
				tab.waitForText(".tiles", "healthy", "3 / 3")
				start := time.Now()
				signalNodes(syscall.SIGSTOP)
				tab.waitForText(".outage", outage.notice)
				detectionTime += time.Since(start)
				signalNodes(syscall.SIGCONT)
			}
			b.ReportMetric(0, "ns/op")
			b.ReportMetric(float64(detectionTime.Milliseconds())/float64(b.N), "ms/detection")
		})
	}
}
