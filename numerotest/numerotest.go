// Package numerotest runs a real Numero node inside a test, with no port and no file.
//
//	numbers := numerotest.New(t)
//	_, err := numbers.PutSequence(ctx, "orders", api.Definition{Format: "ORD-{seq:4}"})
//	number, err := numbers.Reserve(ctx, "orders")
//
// Requests pass through the same client, HTTP handlers, Raft log and state
// machine as in production. Each node has its own state, so tests can run in parallel.
package numerotest

import (
	"net/http"
	"testing"

	"example.com/numero/client"
	"example.com/numero/server"
)

// Option configures the node that New starts.
type Option func(*server.InMemoryConfig)

// WithClock makes the node read the time from clock and not from the system.
func WithClock(clock *Clock) Option {
	return func(config *server.InMemoryConfig) { config.Now, config.Monotonic = clock.Now, clock.getElapsed }
}

// New starts an empty node and returns a client that has the rights of root.
// The node stops when the test ends. New fails the test if it cannot start.
func New(t testing.TB, options ...Option) *client.Client {
	t.Helper()
	var config server.InMemoryConfig
	for _, applyOption := range options {
		applyOption(&config)
	}
	node, err := server.StartInMemory(t.Context(), config)
	if err != nil {
		t.Fatalf("numerotest: cannot start the node: %v", err)
	}
	transport := node.API.NewTransport()
	t.Cleanup(func() {
		transport.CloseIdleConnections()
		if err := node.Close(); err != nil {
			t.Errorf("numerotest: cannot stop the node: %v", err)
		}
	})
	nodeClient, err := client.New(client.Config{URLs: []string{"http://localhost"}, HTTPClient: &http.Client{Transport: transport}})
	if err != nil {
		t.Fatalf("numerotest: cannot create the client: %v", err)
	}
	return nodeClient
}
