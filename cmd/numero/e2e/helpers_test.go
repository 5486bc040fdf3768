package e2e

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"os/exec"
	"slices"
	"strings"
	"testing"

	"example.com/numero/client"
	"example.com/numero/httpapi/wire"
	"example.com/numero/internal/testcluster"
)

const orderFormat = "ORD-{seq:7}"

func formatOrder(value int) string { return fmt.Sprintf("ORD-%07d", value) }

func requireNoError(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func waitUntil(t testing.TB, condition func() error) {
	t.Helper()
	requireNoError(t, testcluster.WaitUntil(t.Context(), condition))
}

func assertContains(t testing.TB, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(text, part) {
			t.Fatalf("expected %q in:\n%s", part, text)
		}
	}
}

// startWithOrders starts a cluster that has the sequence "orders".
func startWithOrders(t testing.TB, nodes int, flags ...string) *testcluster.Cluster {
	t.Helper()
	c := testcluster.Start(t, nodes, flags...)
	defineSequence(t, c.NewClient(), "orders", wire.Definition{Format: orderFormat})
	return c
}

func defineSequence(t testing.TB, api *client.Client, key string, definition wire.Definition) {
	t.Helper()
	_, err := api.PutSequence(t.Context(), key, definition)
	requireNoError(t, err)
}

func reserveNumber(t testing.TB, api *client.Client, key string, options ...client.Option) string {
	t.Helper()
	number, err := api.Reserve(t.Context(), key, options...)
	requireNoError(t, err)
	return number
}

func assertNextNumber(t testing.TB, api *client.Client, expected string, options ...client.Option) {
	t.Helper()
	if got := reserveNumber(t, api, "orders", options...); got != expected {
		t.Fatalf("got %s, expected %s", got, expected)
	}
}

// recordNumbers records count numbers of "orders", each in a log entry of its own.
func recordNumbers(t testing.TB, api *client.Client, b *externalRecords, count int) {
	t.Helper()
	for range count {
		b.addResult(reserveNumber(t, api, "orders"), nil)
	}
}

func findRoles(t testing.TB, c *testcluster.Cluster) (leader *testcluster.Node, followers []*testcluster.Node) {
	t.Helper()
	leader, err := c.WaitForLeader(t.Context())
	requireNoError(t, err)
	return leader, slices.DeleteFunc(slices.Clone(c.Nodes), func(n *testcluster.Node) bool { return n == leader || !n.IsRunning() })
}

func addNode(t testing.TB, c *testcluster.Cluster, name string) *testcluster.Node {
	t.Helper()
	n, err := c.AddNode(name)
	requireNoError(t, err)
	return n
}

// startNodes starts nodes together, and waits until they are ready.
func startNodes(t testing.TB, nodes ...*testcluster.Node) {
	t.Helper()
	for _, n := range nodes {
		requireNoError(t, n.Start())
	}
	for _, n := range nodes {
		requireNoError(t, n.WaitReady(t.Context()))
	}
}

func killNodes(nodes ...*testcluster.Node) {
	for _, n := range nodes {
		n.Kill()
	}
}

// assertMembers waits until exactly these nodes are healthy voters, and asserts that their state hashes are equal.
func assertMembers(t testing.TB, c *testcluster.Cluster, nodes ...*testcluster.Node) {
	t.Helper()
	requireNoError(t, c.WaitForVoters(t.Context(), nodes...))
	runNumero(t, c, "cluster", "verify")
}

// runNumero runs a command that must succeed, and returns its combined output.
func runNumero(t testing.TB, c *testcluster.Cluster, args ...string) string {
	t.Helper()
	output, err := runCommand(t, c, args)
	if err != nil {
		t.Fatalf("numero %s: %v\n%s", strings.Join(args, " "), err, output)
	}
	return output
}

// runNumeroExpectingError runs a command that must fail with one line of output, and returns that line.
func runNumeroExpectingError(t testing.TB, c *testcluster.Cluster, args ...string) string {
	t.Helper()
	output, err := runCommand(t, c, args)
	assertExitCode(t, err, 1, output)
	if strings.Count(output, "\n") != 1 {
		t.Fatalf("numero %s: expected one line, got:\n%s", strings.Join(args, " "), output)
	}
	return output
}

func runCommand(t testing.TB, c *testcluster.Cluster, args []string) (string, error) {
	ctx, cancel := context.WithTimeout(t.Context(), testcluster.Timeout)
	defer cancel()
	output, err := c.NewCommand(ctx, args...).CombinedOutput()
	return string(output), err
}

func assertExitCode(t testing.TB, err error, code int, output string) {
	t.Helper()
	if exit, ok := errors.AsType[*exec.ExitError](err); !ok || exit.ExitCode() != code {
		t.Fatalf("expected exit code %d, got %v after:\n%s", code, err, output)
	}
}

// reserveOnce sends one reserve request for "orders" to url, without retries.
func reserveOnce(url, token, idempotencyKey string) (string, error) {
	var response wire.Reservation
	_, err := testcluster.Send(context.Background(), url, testcluster.Request{
		Method: http.MethodPost, Path: "/v1/sequences/orders/reserve", Token: &token, IdempotencyKey: idempotencyKey, Response: &response,
	})
	if err != nil {
		return "", err
	}
	if len(response.Numbers) != 1 {
		return "", fmt.Errorf("expected one number, got %q", response.Numbers)
	}
	return response.Numbers[0], nil
}

func assertReserveRejected(t testing.TB, url, token string, code wire.Code) {
	t.Helper()
	if number, err := reserveOnce(url, token, ""); !errors.Is(err, code) {
		t.Fatalf("expected %s, got %q and %v", code, number, err)
	}
}
