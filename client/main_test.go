package client_test

import (
	"context"
	"flag"
	"fmt"
	"log"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"os"
	"os/exec"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"example.com/numero/client"
	"example.com/numero/httpapi/wire"
	"example.com/numero/internal/testcluster"
)

// shared is three real nodes, for every test that harms none of them.
var shared *testcluster.Cluster

func TestMain(m *testing.M) {
	if flag.Parse(); flag.Lookup("test.fuzzworker").Value.String() == "true" {
		m.Run()
	} else if err := runOnCluster(m); err != nil {
		log.Fatal(err)
	}
}

func runOnCluster(m *testing.M) error {
	dir, err := os.MkdirTemp("", "numero-client")
	if err != nil {
		return err
	}
	defer os.RemoveAll(dir)
	shared, err = testcluster.New(dir)
	if err != nil {
		return err
	}
	defer shared.Close()
	for _, name := range []string{"n1", "n2", "n3"} {
		if _, err := shared.AddNode(name); err != nil {
			return err
		}
	}
	if err := shared.Bootstrap(context.Background()); err != nil {
		return err
	}
	m.Run()
	return nil
}

var tenants atomic.Int64

// newTenant configures a client of the shared cluster that sees no other test's sequences.
func newTenant() client.Config {
	return client.Config{URLs: shared.URLs(), Token: shared.Token, Tenant: fmt.Sprint("t", tenants.Add(1))}
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// connect gives a client whose tenant has the sequence "s".
func connect(t testing.TB, config client.Config, definition wire.Definition) *client.Client {
	c := must(client.New(config))
	t.Cleanup(c.Close)
	must(c.PutSequence(t.Context(), "s", definition))
	return c
}

// behindProxy puts a handler between the client and the shared cluster's first node.
func behindProxy(t *testing.T, handle func(w http.ResponseWriter, r *http.Request, node http.Handler)) client.Config {
	config := newTenant()
	node := httputil.NewSingleHostReverseProxy(must(url.Parse(config.URLs[0])))
	proxy := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) { handle(w, r, node) }))
	t.Cleanup(proxy.Close)
	config.URLs = []string{proxy.URL}
	return config
}

// wantEachOnce checks that the numbers are those of the format {seq:9}, from 1 on.
func wantEachOnce(t *testing.T, numbers []string) {
	t.Helper()
	slices.Sort(numbers)
	for i, number := range numbers {
		if expected := fmt.Sprintf("%09d", i+1); number != expected {
			t.Fatalf("among %d numbers, %s stands where %s should", len(numbers), number, expected)
		}
	}
}

var plain = wire.Definition{Format: "{seq:9}"}

func TestImportsStayLight(t *testing.T) {
	listed := must(exec.Command("go", "list", "-deps", "-f", "{{if not .Standard}}{{.ImportPath}}{{end}}", ".").Output())
	if got, expected := strings.Fields(string(listed)), []string{"example.com/numero/internal/errorcode", "example.com/numero/api", "example.com/numero/httpapi/wire", "example.com/numero/client"}; !slices.Equal(got, expected) {
		t.Errorf("beyond the standard library the client needs %q, expected %q", got, expected)
	}
}
