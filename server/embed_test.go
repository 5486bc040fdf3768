package server_test

import (
	"context"
	"errors"
	"testing"

	"example.com/numero/api"
	"example.com/numero/client"
	"example.com/numero/cluster"
	"example.com/numero/httpapi"
	"example.com/numero/server"
	"example.com/numero/service"
)

func TestEmbeddedNodeServesDirectCallsAndHTTP(t *testing.T) {
	requireNoError := func(err error) {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
	}
	const anyPort = "127.0.0.1:0"
	node, err := server.Start(server.Config{
		Cluster: cluster.Config{DataDir: t.TempDir(), RaftAddr: anyPort, GossipAddr: anyPort},
		HTTP:    httpapi.ServerOptions{Addr: anyPort}, NoAuth: true,
	})
	requireNoError(err)
	ctx, stop := context.WithCancel(t.Context())
	served := make(chan error, 1)
	go func() { served <- node.Serve(ctx) }()
	defer func() {
		stop()
		requireNoError(<-served)
	}()
	requireNoError(node.WaitUntilReady(ctx))

	principal, err := node.Service.Authenticator.Authenticate(ctx, service.Credentials{})
	requireNoError(err)
	_, putErr := node.Service.Sequences.Put(ctx, principal, "orders", service.PutRequest{Definition: api.Definition{Format: "N-{seq}"}})
	direct, reserveErr := node.Service.Reserves.Reserve(ctx, principal, api.Call{Sequence: "orders"})
	remote, clientErr := client.New(client.Config{URLs: []string{node.URL}})
	requireNoError(errors.Join(putErr, reserveErr, clientErr))
	defer remote.Close()
	overHTTP, err := remote.Reserve(ctx, "orders")
	if err != nil || direct.FormatFirstNumber() != "N-1" || overHTTP != "N-2" {
		t.Errorf("the numbers are %q and %q, error %v", direct.FormatFirstNumber(), overHTTP, err)
	}
}
