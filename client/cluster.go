package client

import (
	"context"
	"io"

	"example.com/numero/api"
	"example.com/numero/httpapi/wire"
)

// Cluster describes the cluster as one node sees it.
func (c *Client) Cluster(ctx context.Context) (wire.Cluster, error) {
	return c.sendAndDecode[wire.Cluster](ctx, get("/v1/cluster"))
}

// InitCluster makes the node at the first URL a cluster of one. With ifNeeded,
// a cluster that exists already is no error.
func (c *Client) InitCluster(ctx context.Context, ifNeeded bool) (wire.Cluster, error) {
	return c.InitClusterWith(ctx, wire.InitRequest{IfNeeded: ifNeeded})
}

// InitClusterWith is InitCluster with every option of the request.
func (c *Client) InitClusterWith(ctx context.Context, request wire.InitRequest) (wire.Cluster, error) {
	// Moving on to another empty node could start a second cluster.
	first := &Client{config: c.config, http: c.http, nodes: &nodes{urls: c.nodes.urls[:1], http: c.http}}
	return first.sendAndDecode[wire.Cluster](ctx, post(request, "/v1/cluster/init").withKind(once))
}

// Join introduces the called node to the one at a gossip address. Whichever of
// the two is empty joins the other's cluster.
func (c *Client) Join(ctx context.Context, gossip string) (wire.Cluster, error) {
	return c.sendAndDecode[wire.Cluster](ctx, post(wire.JoinRequest{Gossip: gossip}, "/v1/cluster/join").withKind(long))
}

// Leave removes a member.
func (c *Client) Leave(ctx context.Context, name string) (wire.Cluster, error) {
	return c.sendAndDecode[wire.Cluster](ctx, post(wire.MemberRequest{Name: name}, "/v1/cluster/leave").withKind(once))
}

// Transfer makes a member the leader; without a name, the follower that is furthest ahead.
func (c *Client) Transfer(ctx context.Context, name string) (wire.Cluster, error) {
	return c.sendAndDecode[wire.Cluster](ctx, post(wire.MemberRequest{Name: name}, "/v1/cluster/transfer").withKind(once))
}

// Verify compares a hash of every member's state at one log index.
func (c *Client) Verify(ctx context.Context) (wire.Verification, error) {
	return c.sendAndDecode[wire.Verification](ctx, post(struct{}{}, "/v1/cluster/verify").withKind(long).markReadOnly())
}

// Seal stops the cluster from issuing, ahead of a final backup.
func (c *Client) Seal(ctx context.Context) (wire.Cluster, error) {
	return c.sendAndDecode[wire.Cluster](ctx, post(struct{}{}, "/v1/cluster/seal"))
}

// Unseal moves every counter on and lets a sealed cluster issue again.
func (c *Client) Unseal(ctx context.Context, unseal wire.UnsealRequest) (wire.Unseal, error) {
	r := post(unseal, "/v1/cluster/unseal").withKind(once)
	if unseal.DryRun {
		r.withKind(long).markReadOnly()
	}
	return c.sendAndDecode[wire.Unseal](ctx, r)
}

// LiftFloor lets new counters begin at their start again after an unseal. A
// sequence with scopes or per values keeps its floor unless sequences names it,
// as "key" or "tenant/key". The result's FloorSequences lists those that keep one.
func (c *Client) LiftFloor(ctx context.Context, sequences ...string) (wire.Cluster, error) {
	return c.sendAndDecode[wire.Cluster](ctx, post(api.LiftFloorRequest{Sequences: sequences}, "/v1/cluster/lift-floor"))
}

// Backup streams a backup of the whole cluster to w.
func (c *Client) Backup(ctx context.Context, w io.Writer) error {
	return c.streamResponse(ctx, get("/v1/snapshot"), w)
}
