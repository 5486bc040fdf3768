package client

import (
	"context"
	"net/http"
	"strconv"
	"sync"
	"sync/atomic"
	"time"

	"example.com/numero/httpapi/wire"
)

const (
	probeTimeout = time.Second
	// defaultNodeTimeout is the request timeout of a node with default settings.
	defaultNodeTimeout = 4 * time.Second
	// searchBackoff is the pause after a search that met only followers, as when
	// the leader is not among the URLs.
	searchBackoff = 5 * time.Second
)

// nodes selects the node for a request: the leader if it is known, else one that responds.
type nodes struct {
	urls    []string
	http    *http.Client
	current atomic.Int64

	mu           sync.Mutex
	searching    bool
	moveCount    int
	backoffUntil time.Time
}

func (n *nodes) pickNode() int { return int(n.current.Load()) }

// leaveNode switches from node to the next, unless another request already has.
func (n *nodes) leaveNode(node int) {
	n.current.CompareAndSwap(int64(node), int64((node+1)%len(n.urls)))
}

// recordLeaderHint starts a search for the leader if header shows that node forwarded a reserve.
func (n *nodes) recordLeaderHint(node int, header http.Header) {
	if len(n.urls) == 1 || node != n.pickNode() {
		return
	}
	n.mu.Lock()
	defer n.mu.Unlock()
	switch {
	case header.Get(wire.HeaderForwarded) != "true":
		n.moveCount = 0
	case !n.searching && time.Now().After(n.backoffUntil):
		n.searching = true
		go n.moveToNextReadyNode(node)
	}
}

// moveToNextReadyNode switches from a follower to the next node that is ready. It probes readiness
// first, so that no request waits for an unresponsive node.
func (n *nodes) moveToNextReadyNode(from int) {
	steps := 1
	for ; steps < len(n.urls); steps++ {
		if to := (from + steps) % len(n.urls); n.passesProbe(context.Background(), to, "/readyz") {
			n.current.CompareAndSwap(int64(from), int64(to))
			break
		}
	}
	n.mu.Lock()
	defer n.mu.Unlock()
	n.searching = false
	if n.moveCount += steps; n.moveCount >= len(n.urls) {
		n.moveCount, n.backoffUntil = 0, time.Now().Add(searchBackoff)
	}
}

// pickLiveNode is pickNode for a request that cannot be moved once it is sent.
func (n *nodes) pickLiveNode(ctx context.Context) int {
	for range len(n.urls) - 1 {
		node := n.pickNode()
		if n.passesProbe(ctx, node, "/livez") || ctx.Err() != nil {
			return node
		}
		n.leaveNode(node)
	}
	return n.pickNode()
}

// fetchRequestTimeout returns how long node waits for a leader before it fails a request.
func (n *nodes) fetchRequestTimeout(ctx context.Context, node int) (timeout time.Duration, isLive bool) {
	header, isLive := n.sendProbe(ctx, node, "/livez")
	milliseconds, err := strconv.ParseUint(header.Get(wire.HeaderRequestTimeout), 10, 32)
	if err != nil {
		return defaultNodeTimeout, isLive
	}
	return min(time.Duration(milliseconds)*time.Millisecond, longTimeout), isLive
}

func (n *nodes) passesProbe(ctx context.Context, node int, path string) bool {
	_, passed := n.sendProbe(ctx, node, path)
	return passed
}

func (n *nodes) sendProbe(ctx context.Context, node int, path string) (header http.Header, passed bool) {
	ctx, cancel := context.WithTimeout(ctx, probeTimeout)
	defer cancel()
	req, err := http.NewRequestWithContext(ctx, http.MethodGet, n.urls[node]+path, http.NoBody)
	if err != nil {
		return nil, false
	}
	resp, err := n.http.Do(req)
	if err != nil {
		return nil, false
	}
	_ = resp.Body.Close()
	return resp.Header, resp.StatusCode == http.StatusOK
}
