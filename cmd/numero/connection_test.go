package main

import (
	"encoding/pem"
	"maps"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
)

func (c caller) firstNode() http.Handler {
	first, _, _ := strings.Cut(c.env["NUMERO_URL"], ",")
	target, _ := url.Parse(first)
	return httputil.NewSingleHostReverseProxy(target)
}

func (c caller) at(proxy *httptest.Server) caller {
	c.Cleanup(proxy.Close)
	c.env = maps.Clone(c.env)
	c.env["NUMERO_URL"] = proxy.URL
	return c
}

// through gives a caller whose requests pass a handler on their way to the first node.
func (c caller) through(handle func(w http.ResponseWriter, r *http.Request, node http.Handler)) caller {
	node := c.firstNode()
	proxy := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) { handle(w, r, node) }))
	return c.at(proxy)
}

func TestPrivateAuthority(t *testing.T) {
	t.Parallel()
	env, _ := startCluster(t, 1)
	c := caller{t, env, "default"}
	proxy := httptest.NewTLSServer(c.firstNode())
	c = c.at(proxy)
	if _, stderr, code := c.try("", "reserve", "orders"); code != exitUnavailable || !strings.Contains(stderr, "--tls-ca") {
		t.Errorf("exit code %d: %s", code, stderr)
	}
	ca := filepath.Join(t.TempDir(), "ca.pem")
	if err := os.WriteFile(ca, pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: proxy.Certificate().Raw}), 0o600); err != nil {
		t.Fatal(err)
	}
	c.run("", "reserve", "orders", "--tls-ca", ca)
	c.run("", "bench", "--calls", "5", "--callers", "2", "--duration", "1m", "--tls-ca", ca)
}

func TestUnknownOutcomeTellsTheKeyThatGetsTheNumber(t *testing.T) {
	t.Parallel()
	env, _ := startCluster(t, 1)
	c := caller{t, env, "default"}
	lossy := c.through(func(w http.ResponseWriter, r *http.Request, node http.Handler) {
		node.ServeHTTP(httptest.NewRecorder(), r)
		w.Header().Set("Retry-After", "3600")
		w.WriteHeader(http.StatusBadGateway)
	})
	_, stderr, code := lossy.try("", "reserve", "invoices", "--date", "2024-01-01")
	key := regexp.MustCompile(`--idempotency-key (\w+)`).FindStringSubmatch(stderr)
	if code != exitUnknown || key == nil {
		t.Fatalf("exit code %d: %s", code, stderr)
	}
	if number := c.run("", "reserve", "invoices", "--date", "2024-01-01", "--idempotency-key", key[1]); number != "INV-2024-00001\n" {
		t.Errorf("the key gets %s", number)
	}
}

func TestSaveRefusesADamagedStream(t *testing.T) {
	t.Parallel()
	env, _ := startCluster(t, 1)
	for expected, damage := range map[string]func([]byte) []byte{
		"cut short": func(b []byte) []byte { return b[:len(b)-9] },
		"damaged":   func(b []byte) []byte { b[len(b)-50]++; return b },
	} {
		c, dir := caller{t, env, "default"}.through(func(w http.ResponseWriter, r *http.Request, node http.Handler) {
			whole := httptest.NewRecorder()
			node.ServeHTTP(whole, r)
			_, _ = w.Write(damage(whole.Body.Bytes()))
		}), t.TempDir()
		_, stderr, code := c.try("", "snapshot", "save", dir+"/a.backup")
		if left, _ := os.ReadDir(dir); code != exitFailed || !strings.Contains(stderr, expected) || len(left) > 0 {
			t.Errorf("exit code %d, files %v: %s", code, left, stderr)
		}
	}
}
