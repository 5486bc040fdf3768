package e2e

import (
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/redis/go-redis/v9"

	"example.com/numero/api"
	"example.com/numero/httpapi/wire"
	"example.com/numero/internal/testcluster"
)

// readMetric reads a node's metric that has no labels.
func readMetric(t testing.TB, n *testcluster.Node, name string) float64 {
	t.Helper()
	value, err := n.ReadMetric(t.Context(), name)
	requireNoError(t, err)
	return value
}

func waitForCompaction(t testing.TB, n *testcluster.Node, count float64) {
	t.Helper()
	waitUntil(t, func() error {
		if readMetric(t, n, "numero_snapshots_total") < count {
			return fmt.Errorf("%s has not compacted its log", n.Name)
		}
		return nil
	})
}

func readFile(t testing.TB, path ...string) string {
	t.Helper()
	text, err := os.ReadFile(filepath.Join(path...))
	requireNoError(t, err)
	return string(text)
}

func TestAlertsAndDocsNameTheMetricsThatANodeExports(t *testing.T) {
	t.Parallel()
	c, secure := startWithTLS(t, "--backup-dir", t.TempDir())
	defineSequence(t, secure.api, "orders", wire.Definition{Format: orderFormat, Max: new(wire.Value(10))})
	reserveNumber(t, secure.api, "orders")
	defineSequence(t, secure.api, "granted", api.Definition{Format: "G{seq:4}", Ranges: true})
	_, err := secure.api.AddRange(t.Context(), "granted", api.RangeRequest{First: new(api.Value(1)), Last: new(api.Value(9)), ValidThrough: "2999-12-31"})
	requireNoError(t, err)
	redisClient := redis.NewClient(&redis.Options{Addr: c.Nodes[0].RESP, Password: c.Token, TLSConfig: secure.web.Transport.(*http.Transport).TLSClientConfig})
	defer redisClient.Close()
	requireNoError(t, redisClient.Do(t.Context(), "NUMERO.RESERVE", "granted").Err())
	page := secure.get(t, "/metrics", c.Token)
	assertContains(t, page, `numero_sequence_max_used_ratio{sequence="orders",tenant="default"} 0.1`, `numero_members{state="unhealthy"} 0`, `numero_http_requests_total{code="200"`)

	for _, file := range []string{"scripts/prometheus/alerts.yml", "docs/configuration.md", "docs/runbook.md", "docs/backup.md"} {
		for _, name := range regexp.MustCompile(`\bnumero_[a-z_]+`).FindAllString(readFile(t, testcluster.GetRepositoryRoot(), file), -1) {
			if !regexp.MustCompile(`(?m)^(# TYPE )?` + name + `[ {]`).MatchString(page) {
				t.Errorf("%s names %s, which no node exports", file, name)
			}
		}
	}
	reference := readFile(t, testcluster.GetRepositoryRoot(), "docs/configuration.md")
	for _, exported := range regexp.MustCompile(`# TYPE (numero_\w+)`).FindAllStringSubmatch(page, -1) {
		if !strings.Contains(reference, "`"+exported[1]) {
			t.Errorf("docs/configuration.md lacks %s", exported[1])
		}
	}
	runbook := readFile(t, testcluster.GetRepositoryRoot(), "docs/runbook.md")
	for _, alert := range regexp.MustCompile(`alert: (\w+)`).FindAllStringSubmatch(readFile(t, testcluster.GetRepositoryRoot(), "scripts/prometheus/alerts.yml"), -1) {
		if !strings.Contains(runbook, alert[1]) {
			t.Errorf("docs/runbook.md lacks %s", alert[1])
		}
	}
}
