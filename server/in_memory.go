package server

import (
	"context"
	"errors"
	"time"

	"example.com/numero/cluster"
	"example.com/numero/httpapi"
	"example.com/numero/service"
)

// InMemoryConfig supplies the clocks of an InMemoryNode, as in cluster.Config.
// Each defaults to the system's.
type InMemoryConfig struct {
	Now       func() time.Time
	Monotonic func() time.Duration
}

// InMemoryNode is a cluster of one node that opens no port and no file, requires
// no token, and loses its state at Close. It is for tests.
type InMemoryNode struct {
	Service *service.Service
	// API.NewTransport connects an HTTP client to the node, at http://localhost.
	API *httpapi.API

	member *cluster.Node
}

// StartInMemory returns when the node is ready, or when ctx ends.
func StartInMemory(ctx context.Context, config InMemoryConfig) (*InMemoryNode, error) {
	member, err := cluster.Start(cluster.Config{InMemory: true, Now: config.Now, Monotonic: config.Monotonic})
	if err != nil {
		return nil, err
	}
	node := &InMemoryNode{member: member}
	err = member.WaitUntilReady(ctx)
	if err != nil {
		return nil, errors.Join(err, node.Close())
	}
	node.Service = service.New(member, service.Options{NoAuth: true})
	node.API = httpapi.New(node.Service, httpapi.Options{})
	return node, nil
}

// Close stops the node.
func (n *InMemoryNode) Close() error {
	ctx, cancel := context.WithTimeout(context.Background(), stopTimeout)
	defer cancel()
	return n.member.Shutdown(ctx)
}
