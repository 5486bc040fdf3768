// Package examples_test runs the manual's retrying calls against a real node.
package examples_test

import (
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"os"
	"os/exec"
	"regexp"
	"strings"
	"sync/atomic"
	"testing"

	"example.com/numero/httpapi/wire"
	"example.com/numero/internal/testcluster"
)

var examples = []struct {
	needs, file string
	runner      []string
}{
	{"curl", "reserve.sh", []string{"sh"}},
	{"python3", "reserve.py", []string{"python3"}},
	{"node", "reserve.mjs", []string{"node"}},
	{"javac", "Reserve.java", []string{"java"}},
	{"dotnet", "Reserve.cs", []string{"dotnet", "run"}},
}

func TestExamples(t *testing.T) {
	cluster := testcluster.Start(t, 1)
	root := cluster.NewClient()
	defer root.Close()
	node, err := url.Parse(cluster.Nodes[0].URL())
	if err != nil {
		t.Fatal(err)
	}

	for _, example := range examples {
		t.Run(example.file, func(t *testing.T) {
			if _, err := exec.LookPath(example.needs); err != nil {
				t.Skip(err)
			}
			run := func(sequence string, urls ...string) (string, error) {
				command := exec.CommandContext(t.Context(), example.runner[0], append(example.runner[1:], example.file, sequence)...)
				command.Env = append(os.Environ(), "NUMERO_URL="+strings.Join(urls, ","), "NUMERO_TOKEN="+cluster.Token)
				output, err := command.CombinedOutput()
				return string(output), err
			}
			key := example.needs
			if _, err := root.PutSequence(t.Context(), key, wire.Definition{Format: "N-{seq:4}"}); err != nil {
				t.Fatal(err)
			}

			var calls atomic.Int32
			relay := httputil.NewSingleHostReverseProxy(node)
			serve := func(handle http.HandlerFunc) string {
				server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
					calls.Add(1)
					handle(w, r)
				}))
				t.Cleanup(server.Close)
				return server.URL
			}
			losesReply := serve(func(_ http.ResponseWriter, r *http.Request) {
				relay.ServeHTTP(httptest.NewRecorder(), r)
				panic(http.ErrAbortHandler)
			})
			unavailable := serve(func(w http.ResponseWriter, _ *http.Request) { w.WriteHeader(http.StatusServiceUnavailable) })
			sound := serve(relay.ServeHTTP)

			output, err := run(key, losesReply, unavailable, sound)
			if err != nil || !strings.Contains(output, "N-0001") || calls.Load() < 3 {
				t.Fatalf("after a lost reply and a 503, want the first number; got %v in %d calls:\n%s", err, calls.Load(), output)
			}
			if sequence, err := root.Sequence(t.Context(), key); err != nil || sequence.Issued != 1 {
				t.Errorf("the retries took %d numbers, want 1 (%v)", sequence.Issued, err)
			}

			calls.Store(0)
			output, err = run("missing", sound)
			if err == nil || !strings.Contains(output, "not_found") || calls.Load() != 1 {
				t.Errorf("a refusal must be reported and not retried; got %v in %d calls:\n%s", err, calls.Load(), output)
			}
		})
	}
}

func TestFirstCallOfTheReference(t *testing.T) {
	if _, err := exec.LookPath("curl"); err != nil {
		t.Skip(err)
	}
	page, err := os.ReadFile("../api.md")
	if err != nil {
		t.Fatal(err)
	}
	shown := regexp.MustCompile("(?s)```sh\n(.*?)```\\s*```json\n(.*?)\n```").FindStringSubmatch(string(page))
	if shown == nil {
		t.Fatal("api.md shows no commands with their reply")
	}
	script := strings.ReplaceAll(shown[1], "http://127.0.0.1:7400", testcluster.Start(t, 1, "--no-auth").Nodes[0].URL())
	output, err := exec.CommandContext(t.Context(), "sh", "-ec", script).Output()
	if err != nil || !strings.HasSuffix(strings.TrimSpace(string(output)), shown[2]) {
		t.Errorf("want %s, have %v:\n%s", shown[2], err, output)
	}
}
