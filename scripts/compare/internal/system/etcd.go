//go:build linux

package system

import (
	"context"

	"go.etcd.io/etcd/api/v3/etcdserverpb"
	"google.golang.org/grpc"
	"google.golang.org/grpc/credentials/insecure"

	"example.com/numero/internal/loadgen"
	"example.com/numero/internal/testcluster"
)

// Etcd issues a number by a put to one key: the revision is the number. That is
// one round trip, and cheaper than a transaction on a counter.
type Etcd struct{ leaderAddress string }

// Start implements System.
func (e *Etcd) Start(ctx context.Context, c *Cluster) (int, error) {
	binary, err := c.Programs.buildFromModule(ctx, "etcd", "go.etcd.io/etcd/server/v3", EtcdVersion)
	if err != nil {
		return 0, err
	}
	etcd, err := testcluster.NewEtcd(c.clusterDir, binary, NodeCount)
	if err != nil {
		return 0, err
	}
	c.cleanups = append(c.cleanups, etcd.Close)
	for _, node := range etcd.Nodes {
		c.addNode(&node.Process, node.Dir)
	}
	if err := etcd.Start(ctx); err != nil {
		return 0, err
	}
	leaderIndex, err := etcd.WaitForLeader(ctx)
	e.leaderAddress = etcd.Nodes[leaderIndex].ClientAddress
	return leaderIndex, err
}

// NewDriver implements System. The callers share one connection, which lets gRPC
// batch their writes. The workload "get" is a linearizable read of the key.
func (e *Etcd) NewDriver(_ context.Context, workload string, callerCount int) (loadgen.Driver, error) {
	if workload != "plain" && workload != "get" {
		return nil, newUnknownWorkloadError(workload)
	}
	return func(ctx context.Context, recorder *loadgen.Recorder) error {
		conn, err := grpc.NewClient("passthrough:///"+e.leaderAddress, grpc.WithNoProxy(), grpc.WithTransportCredentials(insecure.NewCredentials()),
			// Fixed windows spare both ends gRPC's bandwidth probes.
			grpc.WithStaticStreamWindowSize(1<<20), grpc.WithStaticConnWindowSize(1<<24))
		if err != nil {
			return err
		}
		defer conn.Close()
		store := etcdserverpb.NewKVClient(conn)
		put, get := &etcdserverpb.PutRequest{Key: []byte("n")}, &etcdserverpb.RangeRequest{Key: []byte("n")}
		return loadgen.NewGoroutineDriver(callerCount, func(ctx context.Context, _ int, _ int64, response *loadgen.Response) error {
			if workload == "get" {
				_, err := store.Range(ctx, get)
				response.AddRead()
				return err
			}
			result, err := store.Put(ctx, put)
			response.AddValue(uint64(result.GetHeader().GetRevision()))
			return err
		})(ctx, recorder)
	}, nil
}
