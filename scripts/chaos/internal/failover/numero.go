//go:build linux

package failover

import (
	"context"
	"errors"
	"syscall"

	"example.com/numero/api"
	"example.com/numero/scripts/chaos/internal/faultcluster"
	"example.com/numero/scripts/chaos/internal/network"
)

type numero struct{ *faultcluster.Cluster }

// StartNumero starts a Cluster whose callers wait for as long as it takes, and never retry.
func StartNumero(ctx context.Context, o faultcluster.Options) (Cluster, error) {
	r, err := faultcluster.Start(ctx, o)
	if err != nil {
		return nil, err
	}
	if err := r.Nodes[0].DefineSequence(ctx, "orders", api.Definition{Format: "ORD-{yyyyMMdd}-{seq:6}"}); err != nil {
		return nil, errors.Join(err, r.Close())
	}
	return numero{r}, nil
}

func (n numero) Write(ctx context.Context, node int) error {
	return n.Nodes[node].Post(ctx, "/v1/sequences/orders/reserve", api.Draw{}, nil)
}

func (n numero) WaitForLeader(ctx context.Context) (int, error) {
	leader, _, err := n.FindRoles(ctx)
	if err != nil {
		return 0, err
	}
	return leader.Index, nil
}

func (n numero) Stop(ctx context.Context, node int, signal syscall.Signal) error {
	if signal == syscall.SIGTERM {
		return n.Nodes[node].Terminate(ctx)
	}
	n.Nodes[node].Kill()
	return nil
}

func (n numero) Signal(node int, signal syscall.Signal) { n.Nodes[node].Signal(signal) }

func (n numero) Network() *network.Network { return n.Cluster.Network }
