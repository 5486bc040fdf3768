package testcluster

import (
	"os"
	"os/exec"
	"regexp"
	"testing"
)

// maxLogBytes is how much of the end of each node's log a failed test prints.
const maxLogBytes = 8 << 10

// crashPattern matches the Go runtime's reports, and the error attribute with
// which a node logs a panic that it recovered from in a request.
var crashPattern = regexp.MustCompile(`(?m)^(panic: |fatal error: |WARNING: DATA RACE).*|"panic: .{0,200}`)

// FindCrash returns the first panic, fatal error or data race in a node's log, or "".
func FindCrash(log string) string { return crashPattern.FindString(log) }

// Prepare returns a cluster of nodeCount nodes, named n1, n2 and so on, that are
// not started. The cluster ends with the test. A crash in a node's log fails the
// test, and a failed test prints the logs.
func Prepare(t testing.TB, nodeCount int, serveFlags ...string) *Cluster {
	t.Helper()
	c, err := New(t.TempDir())
	if err != nil {
		t.Fatal(err)
	}
	c.Flags = serveFlags
	t.Cleanup(func() {
		c.Close()
		for _, n := range c.Nodes {
			if log := n.ReadLog(); FindCrash(log) != "" || t.Failed() {
				t.Errorf("log of %s:\n%s", n.Name, log[max(0, len(log)-maxLogBytes):])
			}
		}
	})
	c.Binary, err = GetBinary()
	if err != nil {
		t.Fatal(err)
	}
	if err := c.AddNodes(nodeCount); err != nil {
		t.Fatal(err)
	}
	return c
}

// Start is Prepare followed by Bootstrap.
func Start(t testing.TB, nodeCount int, serveFlags ...string) *Cluster {
	t.Helper()
	c := Prepare(t, nodeCount, serveFlags...)
	if err := c.Bootstrap(t.Context()); err != nil {
		t.Fatal(err)
	}
	return c
}

// SkipUnlessCI skips the test because of a missing prerequisite. If CI is set, it fails the test instead.
func SkipUnlessCI(t testing.TB, cause error) {
	t.Helper()
	if os.Getenv("CI") != "" {
		t.Fatal(cause)
	}
	t.Skip(cause)
}

// RequireProgram returns the path of a program on the PATH, or calls SkipUnlessCI.
func RequireProgram(t testing.TB, name string) string {
	t.Helper()
	path, err := exec.LookPath(name)
	if err != nil {
		SkipUnlessCI(t, err)
	}
	return path
}
