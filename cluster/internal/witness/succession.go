package witness

import (
	"context"
	"sync"
	"sync/atomic"
	"time"

	"example.com/numero/cluster/internal/nodeerror"
	"example.com/numero/cluster/internal/peer"
	"example.com/numero/cluster/internal/wait"
	"example.com/numero/fsm"
	"example.com/numero/internal/catalog"
	"example.com/numero/internal/lineage"
)

// maxPendingContacts bounds the nodes of other clusters that wait for a handshake. Gossip reports a dropped one again.
const maxPendingContacts = 16

// Contacts is the queue of nodes that gossip found in other clusters.
type Contacts struct {
	queue chan peer.NodeInfo
	added wait.Signal
}

// NewContacts returns an empty queue.
func NewContacts() Contacts {
	return Contacts{make(chan peer.NodeInfo, maxPendingContacts), wait.NewSignal()}
}

// Add never blocks.
func (c Contacts) Add(info peer.NodeInfo) {
	select {
	case c.queue <- info:
		c.added.Notify()
	default:
	}
}

// SuccessionGuard seals this cluster when a node meets its unsealed successor. Every
// handshake carries both ends' lineage.Succession. It is safe for concurrent use.
type SuccessionGuard struct {
	Options
	contacts Contacts
	// exchangeHandshake connects to a node of another cluster, only for the handshake.
	exchangeHandshake func(context.Context, peer.NodeInfo)
	wake              wait.Signal

	// successor is set from the contact until the seal is applied.
	successor atomic.Pointer[lineage.Succession]
	// firstContactDone is closed once the node has tried its peers after the start.
	firstContactDone chan struct{}
}

// NewSuccessionGuard returns a SuccessionGuard. Call Run.
func NewSuccessionGuard(options Options, contacts Contacts, exchangeHandshake func(context.Context, peer.NodeInfo)) *SuccessionGuard {
	return &SuccessionGuard{Options: options, contacts: contacts, exchangeHandshake: exchangeHandshake, wake: contacts.added, firstContactDone: make(chan struct{})}
}

// GetSuccession returns this cluster's claim, as far as this node has applied.
func (g *SuccessionGuard) GetSuccession() lineage.Succession { return g.getLineage().GetSuccession() }

// HandleSuccession takes the claim of another cluster.
func (g *SuccessionGuard) HandleSuccession(other lineage.Succession) {
	if other.Supersedes(g.GetSuccession()) && !g.isRecorded(other) {
		g.successor.Store(&other)
		g.wake.Notify()
	}
}

func (g *SuccessionGuard) isRecorded(successor lineage.Succession) bool {
	seal, isSealed := g.State.GetSeal()
	return isSealed && seal.Successor.Epoch >= successor.Epoch
}

// WaitUntilCleared blocks a client's command until the node has tried its peers after
// the start, and while a seal is pending.
func (g *SuccessionGuard) WaitUntilCleared(ctx context.Context) error {
	isCleared := func() bool { return wait.IsClosed(g.firstContactDone) && g.successor.Load() == nil }
	if isCleared() {
		return nil
	}
	bounded, cancel := g.Group.WithTimeout(ctx, g.Group.Timeouts.Request)
	defer cancel()
	if wait.Until(bounded, isCleared) {
		return nil
	}
	if successor := g.successor.Load(); successor != nil {
		return nodeerror.New(catalog.SealedBySuccessor(successor.History), nodeerror.ErrNoLeader)
	}
	if err := ctx.Err(); err != nil {
		return err
	}
	return g.Group.GetStoppedError()
}

// Run first calls contactPeers, for at most the failure timeout. It then handles
// contacts until the node stops.
func (g *SuccessionGuard) Run(contactPeers func(context.Context)) {
	ctx, cancel := context.WithTimeout(g.Group.Context, g.Group.Timeouts.Failure)
	contactPeers(ctx)
	cancel()
	g.exchangeHandshakes(g.Group.Timeouts.Failure)
	close(g.firstContactDone)
	for {
		g.sealIfSuperseded()
		if !wait.Sleep(g.Group.Context, recheckInterval, g.wake) {
			return
		}
		if g.successor.Load() == nil {
			g.exchangeHandshakes(g.Group.Timeouts.RPC)
		}
	}
}

// exchangeHandshakes connects to each queued contact.
func (g *SuccessionGuard) exchangeHandshakes(timeout time.Duration) {
	ctx, cancel := context.WithTimeout(g.Group.Context, timeout)
	defer cancel()
	contacts := map[string]peer.NodeInfo{}
	for range len(g.contacts.queue) {
		info := <-g.contacts.queue
		contacts[info.ID] = info
	}
	var handshakes sync.WaitGroup
	for _, info := range contacts {
		handshakes.Go(func() { g.exchangeHandshake(ctx, info) })
	}
	handshakes.Wait()
}

func (g *SuccessionGuard) sealIfSuperseded() {
	local, successor := g.GetSuccession(), g.successor.Load()
	if successor == nil {
		return
	}
	if successor.Supersedes(local) && !g.isRecorded(*successor) {
		err := g.CommitSeal(g.Group.Context, &fsm.SealOnEvidence{Reason: fsm.SealSuperseded, History: local.History, Successor: *successor})
		if err != nil {
			return // the next pass retries
		}
		if g.isRecorded(*successor) {
			g.Logger.Error("sealed the cluster: a cluster that was restored from it has been unsealed", "successor", successor.History)
		}
		g.wake.Notify() // the local history may have been stale, so the next pass checks again
		return
	}
	g.successor.CompareAndSwap(successor, nil)
}
