package server

import (
	"fmt"
	"net"
	"runtime"
	"runtime/metrics"
	"strings"
	"testing"
	"time"

	"example.com/numero/cluster"
	"example.com/numero/httpapi"
)

func TestAdvertisedAddresses(t *testing.T) {
	open := cluster.Config{RaftAddr: ":7401", GossipAddr: "0.0.0.0:7402"}
	behindNAT := open
	behindNAT.RaftAdvertise, behindNAT.URL = "gate.test:9001", "gate.test:443"
	for expected, config := range map[string]Config{
		"http://127.0.0.1:7400  ":                           {Cluster: open},
		"http://n1.test:7400 n1.test:7401 n1.test:7402":     {Cluster: open, Advertise: "n1.test"},
		"http://[fd00::1]:7400 [fd00::1]:7401 [fd00::1]:74": {Cluster: open, Advertise: "fd00::1"},
		"https://gate.test:443 gate.test:9001 n1.test:7402": {Cluster: behindNAT, Advertise: "n1.test", HTTP: httpapi.ServerOptions{CertFile: "tls.crt"}},
		"takes a host alone":                                {Cluster: open, Advertise: "n1.test:7400"},
		"--raft listens only on loopback":                   {Cluster: cluster.Config{RaftAddr: cluster.DefaultRaftAddr}, Advertise: "n1.test"},
		"--gossip needs an address with a fixed port":       {Cluster: cluster.Config{RaftAddr: ":7401", GossipAddr: ":0"}, Advertise: "n1.test"},
		"no user or password":                               {Cluster: cluster.Config{URL: "https://root:hunter2@n1.test"}},
	} {
		member, err := resolveAdvertisedAddresses(config, &net.TCPAddr{IP: net.IPv4(127, 0, 0, 1), Port: 7400})
		actual := fmt.Sprint(member.URL, " ", member.RaftAdvertise, " ", member.GossipAdvertise)
		if err != nil {
			actual = err.Error()
		}
		if !strings.Contains(actual, expected) {
			t.Errorf("actual %q, expected %q", actual, expected)
		}
	}
}

func TestTheCollectorFollowsTheLiveHeap(t *testing.T) {
	t.Setenv("GOGC", "")
	PaceCollector()
	waitForGrowth := func(minPercent, maxPercent uint64) {
		t.Helper()
		percent := []metrics.Sample{{Name: "/gc/gogc:percent"}}
		for deadline := time.Now().Add(time.Minute); time.Now().Before(deadline); {
			runtime.GC()
			if metrics.Read(percent); minPercent <= percent[0].Value.Uint64() && percent[0].Value.Uint64() <= maxPercent {
				return
			}
		}
		t.Fatalf("the heap may grow by %d%%, expected %d to %d", percent[0].Value.Uint64(), minPercent, maxPercent)
	}
	large := make([]byte, 4*heapHeadroom)
	waitForGrowth(minGrowthPercent, minGrowthPercent)
	runtime.KeepAlive(large)
	waitForGrowth(400, 800)
}
