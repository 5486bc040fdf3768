package e2e

import (
	"bytes"
	"crypto/rand"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"testing"

	"example.com/numero/api"
	"example.com/numero/internal/testcluster"
)

// createFlushedToken returns a new token once node has written it to a table of its state.
func createFlushedToken(t *testing.T, c *testcluster.Cluster, node *testcluster.Node) api.Token {
	t.Helper()
	token, err := c.NewClient().CreateToken(t.Context(), api.TokenRequest{Name: rand.Text(), Role: api.RoleRead})
	requireNoError(t, err)
	waitUntil(t, func() error {
		tables, err := filepath.Glob(filepath.Join(node.Dir, "state", "*", "*.sst"))
		requireNoError(t, err)
		for _, table := range tables {
			if contents, _ := os.ReadFile(table); bytes.Contains(contents, []byte(token.Name)) {
				return nil
			}
		}
		return fmt.Errorf("none of the state's %d tables holds the token", len(tables))
	})
	return token
}

func TestRestartedNodeServesMetricsToARecentTokenWithoutAQuorum(t *testing.T) {
	t.Parallel()
	c := testcluster.Start(t, 3)
	node := c.Nodes[0]
	token := createFlushedToken(t, c, node)
	// A second flush starts only after the first is durable.
	createFlushedToken(t, c, node)
	killNodes(c.Nodes...)
	requireNoError(t, node.Start())
	requireNoError(t, node.WaitLive(t.Context()))
	_, err := node.Send(t.Context(), testcluster.Request{Method: http.MethodGet, Path: "/metrics", Token: &token.Token})
	requireNoError(t, err)
}
