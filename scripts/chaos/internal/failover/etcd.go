//go:build linux

package failover

import (
	"context"
	"errors"
	"net/http"
	"syscall"
	"time"

	"example.com/numero/internal/testcluster"
	"example.com/numero/scripts/chaos/internal/network"
)

// etcdWriteTimeout is how long etcd's callers wait before they retry. etcd
// blocks a write that went to a dead leader for seconds after the election, and
// that should not count against it.
const etcdWriteTimeout = 50 * time.Millisecond

type etcd struct {
	*testcluster.Etcd
	network *network.Network
}

// StartEtcd starts a Cluster of etcd with its default settings.
func StartEtcd(ctx context.Context, dir, binary string, proxied bool) (Cluster, error) {
	processes, err := testcluster.NewEtcd(dir, binary, len(nodes))
	if err != nil {
		return nil, err
	}
	e := &etcd{Etcd: processes}
	e.network = network.New(e.listPIDs)
	if err := e.bootstrap(ctx, proxied); err != nil {
		return nil, errors.Join(err, e.Close())
	}
	return e, nil
}

func (e *etcd) bootstrap(ctx context.Context, proxied bool) error {
	if proxied {
		for i, n := range e.Nodes {
			proxyAddress, err := e.network.Proxy(i, n.PeerAddress)
			if err != nil {
				return err
			}
			n.AdvertisedPeerAddress = proxyAddress
		}
	}
	return e.WaitHealthy(ctx)
}

func (e *etcd) listPIDs() (pids []int) {
	for _, n := range e.Nodes {
		pids = append(pids, n.PID())
	}
	return pids
}

func (e *etcd) Write(ctx context.Context, node int) error {
	ctx, cancel := context.WithTimeout(ctx, etcdWriteTimeout)
	defer cancel()
	body := map[string][]byte{"key": []byte("orders"), "value": []byte("1")}
	_, err := testcluster.Send(ctx, e.Nodes[node].URL(), testcluster.Request{Method: http.MethodPost, Path: "/v3/kv/put", Body: body})
	return err
}

func (e *etcd) Stop(_ context.Context, node int, signal syscall.Signal) error {
	e.Nodes[node].SignalAndWait(signal)
	return nil
}

func (e *etcd) Signal(node int, signal syscall.Signal) {
	_ = e.Nodes[node].Signal(signal) // fails only if the node is down
}

func (e *etcd) WaitHealthy(ctx context.Context) error {
	if err := e.Start(ctx); err != nil {
		return err
	}
	return testcluster.WaitUntil(ctx, func() error { return errors.Join(e.Write(ctx, 0), e.Write(ctx, 1), e.Write(ctx, 2)) })
}

func (e *etcd) Network() *network.Network { return e.network }

func (e *etcd) Close() error {
	e.Etcd.Close()
	e.network.Close()
	return nil
}
