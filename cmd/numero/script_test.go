package main

import (
	"context"
	"fmt"
	"log/slog"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"

	"example.com/numero/cluster"
	"example.com/numero/cmd/numero/internal/devcluster"
	"example.com/numero/cmd/numero/internal/terminal"
)

const testToken = "a-token-that-may-do-everything-in-tests"

func TestMain(m *testing.M) {
	// A program built with -race would otherwise wait a second at each exit.
	_ = os.Setenv("GORACE", "atexit_sleep_ms=0")
	testscript.Main(m, map[string]func(){"numero": main})
}

// startCluster runs real nodes in this process, and gives the variables that lead to them.
func startCluster(t testing.TB, nodes int) (env map[string]string, stop func()) {
	dir := t.TempDir()
	ctx, cancel := context.WithCancel(context.Background())
	c, err := devcluster.Start(ctx, devcluster.Config{Dir: dir, Nodes: nodes, HTTP: "127.0.0.1:0", Token: testToken, Logger: slog.New(slog.DiscardHandler)})
	if err != nil {
		t.Fatal(err)
	}
	served := make(chan error, 1)
	go func() { served <- c.Serve(ctx) }()
	stop = sync.OnceFunc(func() {
		if cancel(); <-served != nil {
			t.Error("a node failed")
		}
	})
	t.Cleanup(stop)
	return map[string]string{
		"NUMERO_URL": strings.Join(c.ListURLs(), ","), "NUMERO_TOKEN": testToken, "NUMERO_RETRY_FOR": "1m",
		"SECRET": filepath.Join(dir, "n1", cluster.SecretFile),
	}, stop
}

// TestScripts runs testdata/script. Each script has a tenant of its own in one
// cluster, or starts a cluster of its own by naming the nodes: "cluster n1 n2 n3".
func TestScripts(t *testing.T) {
	shared, _ := startCluster(t, 3)
	var stops sync.Map
	testscript.Run(t, testscript.Params{
		Dir: "testdata/script",
		Setup: func(env *testscript.Env) error {
			for name, value := range shared {
				env.Setenv(name, value)
			}
			env.Setenv("NUMERO_TENANT", filepath.Base(env.WorkDir))
			return nil
		},
		Cmds: map[string]func(*testscript.TestScript, bool, []string){
			"cluster": func(ts *testscript.TestScript, _ bool, args []string) {
				env, stop := startCluster(t, len(args))
				for name, value := range env {
					ts.Setenv(name, value)
				}
				ts.Setenv("NUMERO_TENANT", "")
				stops.Store(ts, stop)
				ts.Defer(stop)
			},
			"stop-cluster": func(ts *testscript.TestScript, _ bool, _ []string) {
				stop, _ := stops.Load(ts)
				stop.(func())()
			},
			"exits": exits,
			// set NAME keeps the last command's output in a variable.
			"set": func(ts *testscript.TestScript, _ bool, args []string) {
				ts.Setenv(args[0], strings.TrimSpace(ts.ReadFile("stdout")))
			},
		},
	})
}

// exits CODE COMMAND... runs a command and checks its exit code.
func exits(ts *testscript.TestScript, _ bool, args []string) {
	if got := fmt.Sprint(ts.Exec(args[1], args[2:]...)); got != "exit status "+args[0] {
		ts.Fatalf("got %s, want exit status %s", got, args[0])
	}
}

// caller runs commands in this process, which is quicker than a script.
type caller struct {
	testing.TB
	env    map[string]string
	tenant string
}

func (c caller) try(stdin string, args ...string) (stdout, stderr string, code int) {
	var out, errOut strings.Builder
	code = c.runOn(terminal.New(strings.NewReader(stdin), &out, &errOut), args...)
	return out.String(), errOut.String(), code
}

func (c caller) runOn(term *terminal.Terminal, args ...string) (code int) {
	return run(c.Context(), append(args, "--url", c.env["NUMERO_URL"], "--token", testToken, "--retry-for", "1m", "--tenant", c.tenant), term)
}

func (c caller) run(stdin string, args ...string) string {
	c.Helper()
	stdout, stderr, code := c.try(stdin, args...)
	if code != 0 {
		c.Fatalf("%q exits with %d: %s", args, code, stderr)
	}
	return stdout
}
