package gossip

import (
	"errors"
	"io"
	"log"
	"strings"
	"testing"
	"time"

	"example.com/numero/cluster/internal/peer"
)

func newTestOptions(id, clusterID, secret string) Options {
	return Options{
		BindAddr: "127.0.0.1:0", Secrets: [][]byte{[]byte(secret)}, LocalID: id, GetClusterID: func() string { return clusterID },
		Registry: peer.NewNodeRegistry(func() {}), OnOtherCluster: func(peer.NodeInfo) {}, Timeout: 30 * time.Second, Logger: log.New(io.Discard, "", 0),
	}
}

func openTestPool(t *testing.T, options Options) *Pool {
	t.Helper()
	pool, err := Open(options)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(pool.Close)
	if err := pool.Announce(peer.NodeInfo{ID: options.LocalID, Name: options.LocalID, ClusterID: options.GetClusterID(), Serial: 1}); err != nil {
		t.Fatal(err)
	}
	return pool
}

func TestJoinAcceptsOnlyTheSameSecretAndCluster(t *testing.T) {
	for name, test := range map[string]struct {
		clusterID, secret string
		expected          error
		expectedText      string
	}{
		"same cluster":  {"c1", "s", nil, ""},
		"no cluster":    {"", "s", nil, ""},
		"other cluster": {"c2", "s", ErrOtherCluster, "node b belongs to cluster c2 and this node to c1;"},
		"other secret":  {"c1", "t", peer.ErrWrongSecret, "--secret-file"},
	} {
		local, remote := openTestPool(t, newTestOptions("a", "c1", "s")), openTestPool(t, newTestOptions("b", test.clusterID, test.secret))
		err := local.Join(t.Context(), remote.GetAddr())
		if !errors.Is(err, test.expected) || err != nil && !strings.Contains(err.Error(), test.expectedText) {
			t.Errorf("%s: error = %v, expected %v", name, err, test.expected)
		}
		if peers := local.ListPeers(); (len(peers) == 1) != (test.expected == nil) {
			t.Errorf("%s: peers = %v", name, peers)
		}
	}
}

func TestJoinNamesAreResolvedByTheSystemResolver(t *testing.T) {
	config, err := newMemberlistConfig(newTestOptions("a", "", "s"), nil)
	if err != nil || config.DNSConfigPath != "" {
		t.Errorf("DNSConfigPath = %q, error = %v", config.DNSConfigPath, err)
	}
}

func TestNameThatResolvesToLoopbackIsNotAdvertised(t *testing.T) {
	for _, test := range []struct {
		addr, resolvedIP string
		isAccepted       bool
	}{
		{"n1.example.com:7402", "127.0.1.1", false},
		{"n1:7402", "::1", false},
		{"n1.example.com:7402", "192.0.2.1", true},
		{"localhost:7402", "127.0.0.1", true},
		{"127.0.1.1:7402", "127.0.1.1", true},
		{":7402", "0.0.0.0", true},
	} {
		err := checkAdvertisedName(test.addr, test.resolvedIP)
		if (err == nil) != test.isAccepted || err != nil && !strings.Contains(err.Error(), test.resolvedIP) {
			t.Errorf("%s at %s: error = %v", test.addr, test.resolvedIP, err)
		}
	}
}
