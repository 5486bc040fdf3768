package e2e

import (
	"net/http"
	"testing"

	"example.com/numero/httpapi/wire"
	"example.com/numero/internal/testcluster"
)

func TestLivenessReportsTheRequestTimeout(t *testing.T) {
	t.Parallel()
	n := testcluster.Prepare(t, 1, "--failure-timeout", "3s").Nodes[0]
	requireNoError(t, n.Start())
	requireNoError(t, n.WaitLive(t.Context()))
	header, err := n.Send(t.Context(), testcluster.Request{Method: http.MethodGet, Path: "/livez"})
	requireNoError(t, err)
	if actual := header.Get(wire.HeaderRequestTimeout); actual != "30000" {
		t.Fatalf("%s is %q, expected 30000", wire.HeaderRequestTimeout, actual)
	}
}
