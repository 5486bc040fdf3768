package httpapi

import (
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"example.com/numero/cluster"
	"example.com/numero/httpapi/wire"
)

func startRestoredNode(t *testing.T, source testClient) testClient {
	t.Helper()
	file, dir := filepath.Join(t.TempDir(), "backup"), t.TempDir()
	requireNoError(t, os.WriteFile(file, source.get("/v1/snapshot").requireSuccess().Body.Bytes(), 0o600))
	_, err := cluster.Restore(t.Context(), cluster.RestoreOptions{Source: file, DataDir: dir})
	requireNoError(t, err)
	c := startNode(t, cluster.Config{DataDir: dir}, source.clock, testOptions{})
	requireNoError(t, c.node.WaitUntilReady(t.Context()))
	return c
}

func TestUnsealSaysWhatItWillDoAndAsksForConsent(t *testing.T) {
	source := startSingleNode(t)
	source.defineSequence("s", `{"format": "{seq}"}`).requireSuccess()
	source.defineSequence("small", `{"format": "{seq}", "max": 500}`).requireSuccess()
	source.reserve("s", `{"count": 100}`).requireSuccess()
	source.createToken(`{"name": "shop", "role": "read"}`)
	source.post("/v1/cluster/unseal", `{"dry_run": true}`).requireProblem(wire.CodeConflict, "not sealed")
	c := startRestoredNode(t, source)
	c.clock.Add(int64(90 * time.Minute))

	c.get("/readyz").requireSuccess()
	c.get("/v1/cluster").assertBodyContains(`"sealed":true`, `"reason":"restore"`)
	assertEqual(t, c.reserve("s", "").requireProblem(wire.CodeSealed).Retryable, false)
	plan := decodeResponse[wire.Unseal](c.post("/v1/cluster/unseal", `{"dry_run": true, "sequences": {"smal": 5}}`))
	assertEqual(t, []wire.Value{*plan.SuggestedSkip, wire.Value(plan.BusiestHour), wire.Value(len(plan.Tokens))}, []wire.Value{10_000, 100, 1})
	for _, expected := range []string{"default/small has 500 values left", "default/smal has a skip"} {
		if !strings.Contains(strings.Join(plan.Warnings, "\n"), expected) {
			t.Errorf("no %q in %q", expected, plan.Warnings)
		}
	}
	c.post("/v1/cluster/unseal", `{"old_cluster_stopped": true}`).requireProblem(wire.CodeInvalidRequest, "10000 is suggested")
	c.post("/v1/cluster/unseal", `{"skip": 1000}`).requireProblem(wire.CodeInvalidRequest, "old_cluster_stopped")
	c.post("/v1/cluster/unseal", `{"skip": 1000, "sequences": {"small": 5}, "old_cluster_stopped": true}`).requireSuccess()
	c.reserve("s", "").assertNumbers("1101")
	c.reserve("small", "").assertNumbers("6")
	c.defineSequence("new", `{"format": "{seq}"}`).assertBodyContains(`"next":"1001"`, `"floor":"1000"`)
	assertEqual(t, decodeResponse[wire.Cluster](c.post("/v1/cluster/lift-floor", "")).Floor, 0)
	c.reserve("new", "").assertNumbers("1")

	c.post("/v1/cluster/seal", "").assertBodyContains(`"reason":"final"`)
	moved := startRestoredNode(t, c)
	moved.post("/v1/cluster/unseal", `{"skip": 0, "old_cluster_stopped": true, "source_stayed_sealed": true}`).assertBodyContains(`"suggested_skip":"0"`)
	moved.reserve("s", "").assertNumbers("1102")
}

func TestNodeInNoClusterSaysSo(t *testing.T) {
	t.Parallel()
	c := startNode(t, cluster.Config{DataDir: t.TempDir()}, new(atomic.Int64), testOptions{})
	c.get("/livez").requireSuccess()
	c.get("/readyz").requireProblem(wire.CodeNoLeader, "cluster init")
	c.reserve("s", "").assertHeader("Retry-After", "1").requireProblem(wire.CodeNoLeader, "cluster init")
	c.get("/v1/cluster").assertBodyContains(`"id":""`)
	c.withToken(cluster.RootCredential([]byte("another secret"))).post("/v1/cluster/init", "").requireProblem(wire.CodeUnauthenticated)
	c.post("/v1/cluster/join", `{"gossip": "nowhere"}`).requireProblem(wire.CodeInvalidRequest, "gossip address")
	c.post("/v1/cluster/init", "").requireSuccess()
	c.post("/v1/cluster/init", "").requireProblem(wire.CodeConflict)
	c.post("/v1/cluster/leave", `{"name": "n9"}`).requireProblem(wire.CodeNotFound, "n9")
	c.get("/debug/pprof/cmdline").requireStatus(404)
	c.get("/debug/pprof/trace?seconds=600").requireProblem(wire.CodeInvalidRequest, "5 at most")
}
