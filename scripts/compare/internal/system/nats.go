//go:build linux

package system

import (
	"context"
	"encoding/json/v2"
	"errors"
	"fmt"
	"os"
	"slices"
	"time"

	"github.com/nats-io/nats.go"

	"example.com/numero/internal/loadgen"
)

const natsConfig = `server_name: %s
listen: %s
jetstream { store_dir: %q, sync_interval: always }
cluster { name: compare, listen: %s, routes: ["nats://%s", "nats://%s"] }
`

// NATS issues a number by publishing an empty message to a JetStream stream
// with three replicas: the acknowledged sequence is the number.
type NATS struct{ leaderAddress string }

// Start implements System.
func (n *NATS) Start(ctx context.Context, c *Cluster) (leaderIndex int, err error) {
	program, err := c.Programs.buildFromModule(ctx, "nats-server", "github.com/nats-io/nats-server/v2", NATSVersion)
	if err != nil {
		return 0, err
	}
	clients, clientsErr := c.reserveAddresses()
	routes, routesErr := c.reserveAddresses()
	if err := errors.Join(clientsErr, routesErr); err != nil {
		return 0, err
	}
	for i := range NodeCount {
		process, dataDir := c.newProcess(i)
		configFile := dataDir + ".conf"
		config := fmt.Appendf(nil, natsConfig, process.Name, clients[i], dataDir, routes[i], routes[(i+1)%NodeCount], routes[(i+2)%NodeCount])
		process.Command = []string{program, "--config", configFile}
		c.addNode(process, dataDir)
		if err := errors.Join(os.WriteFile(configFile, config, 0o600), process.Start()); err != nil {
			return 0, err
		}
	}
	err = c.waitUntil(ctx, func(context.Context) error {
		name, err := findNATSStreamLeader(clients[0])
		leaderIndex = slices.IndexFunc(c.Nodes, func(node *Node) bool { return node.Name == name })
		return err
	})
	if err != nil {
		return 0, err
	}
	n.leaderAddress = clients[leaderIndex]
	return leaderIndex, nil
}

// findNATSStreamLeader makes the stream if need be, and names its leader once every replica is current.
func findNATSStreamLeader(address string) (string, error) {
	conn, err := nats.Connect(address)
	if err != nil {
		return "", err
	}
	defer conn.Close()
	streams, err := conn.JetStream(nats.MaxWait(500 * time.Millisecond))
	if err != nil {
		return "", err
	}
	stream, err := streams.AddStream(&nats.StreamConfig{Name: "n", Replicas: NodeCount, Storage: nats.FileStorage})
	if err != nil {
		return "", err
	}
	if c := stream.Cluster; c == nil || c.Leader == "" || len(c.Replicas) != NodeCount-1 || !c.Replicas[0].Current || !c.Replicas[1].Current {
		return "", errors.New("a replica is not current")
	}
	return stream.Cluster.Leader, nil
}

// NewDriver implements System. The callers share one connection to the stream's
// leader, which lets the client join their writes.
func (n *NATS) NewDriver(_ context.Context, workload string, callers int) (loadgen.Driver, error) {
	if workload != "plain" {
		return nil, newUnknownWorkloadError(workload)
	}
	return func(ctx context.Context, recorder *loadgen.Recorder) error {
		conn, err := nats.Connect(n.leaderAddress)
		if err != nil {
			return err
		}
		defer conn.Close()
		return loadgen.NewGoroutineDriver(callers, func(ctx context.Context, _ int, _ int64, response *loadgen.Response) error {
			reply, err := conn.RequestWithContext(ctx, "n", nil)
			if err != nil {
				return err
			}
			var ack struct {
				Seq uint64 `json:"seq"`
			}
			if json.Unmarshal(reply.Data, &ack) != nil || ack.Seq == 0 {
				return fmt.Errorf("NATS rejected a message: %s", reply.Data)
			}
			response.AddValue(ack.Seq)
			return nil
		})(ctx, recorder)
	}, nil
}
