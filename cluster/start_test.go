package cluster

import (
	"bytes"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/prometheus/client_golang/prometheus"

	"example.com/numero/cluster/internal/datadir"
	"example.com/numero/fsm"
)

func TestDamagedDirectoryIsRefused(t *testing.T) {
	n := startCluster(t, 1, withEarlyCompaction, withLogStore(LogBolt))[0]
	n.waitForCompactionPast(5)
	n.submitCommand(encodeCommand(&fsm.Reserve{Items: []fsm.ReserveItem{{Sequence: "orders", Count: 1, Reference: "a mark in the log"}}}))
	n.kill()
	edit := func(name, old, replacement string) func(string) error {
		return func(dir string) error {
			content, err := os.ReadFile(filepath.Join(dir, name))
			if err != nil {
				return err
			}
			return os.WriteFile(filepath.Join(dir, name), bytes.ReplaceAll(content, []byte(old), []byte(replacement)), 0o600)
		}
	}
	remove := func(name string) func(string) error {
		return func(dir string) error { return os.RemoveAll(filepath.Join(dir, name)) }
	}
	for expected, damage := range map[string]func(string) error{
		"raft.db is damaged: it is missing":      remove(datadir.BoltLog),
		"state is damaged: it is at entry 0":     remove(datadir.StateDir),
		"not a Numero data directory":            remove(datadir.IdentityFile),
		"has a wrong checksum; move":             edit(datadir.BoltLog, "a mark", "a mask"),
		"the ballot record has a wrong checksum": edit(datadir.BoltLog, `"vote_term":2`, `"vote_term":1`),
		"run a newer Numero":                     edit(datadir.IdentityFile, `"format": 1`, `"new": 0, "format": 3`),
		"node.json is damaged":                   edit(datadir.IdentityFile, `"member"`, `"mamber"`),
		"recovery of": func(path string) error {
			dir, err := datadir.Open(path)
			if err != nil {
				return err
			}
			defer dir.Close()
			return dir.UpdateIdentity(func(identity *datadir.Identity) error { identity.Stage = datadir.Recovering; return nil })
		},
	} {
		copied := newTestNode(t, "n1", n.copyDataDirectory(), withLogStore(""))
		requireNoError(t, damage(copied.config.DataDir))
		copied.assertStartFails(expected)
	}
}

func TestDirectoryRemembersItsLogStore(t *testing.T) {
	n := startCluster(t, 1, withLogStore(LogPebble))[0]
	n.assertNextValues(1, 1)
	n.kill()
	n.configure([]option{withLogStore(LogBolt)})
	n.assertStartFails("keeps its log in pebble", "--log-store")
	n.start(withLogStore("")).assertNextValues(2, 2)
	n.kill()
	requireNoError(t, Recover(n.config.DataDir))
	if next := n.start(withLogStore(LogBolt)).unseal(10); next != 13 {
		t.Errorf("after a recovery into the other store, the next value is %d", next)
	}
}

func TestNewDirectoryKeepsEntriesInPebbleAndStableStateInBolt(t *testing.T) {
	n := startCluster(t, 1, withLogStore(""))[0]
	n.kill()
	if files := n.findText(`"vote_term"`); !slices.Equal(files, []string{datadir.BoltLog}) {
		t.Errorf("the vote is in %v, expected only %s", files, datadir.BoltLog)
	}
	for _, name := range []string{datadir.BoltLog, datadir.PebbleLog} {
		copied := newTestNode(t, "n1", n.copyDataDirectory(), withLogStore(""))
		requireNoError(t, os.RemoveAll(filepath.Join(copied.config.DataDir, name)))
		copied.assertStartFails(name + " is damaged: it is missing")
	}
}

func TestStartSaysWhatToDo(t *testing.T) {
	running := newTestNode(t, "n1").start()
	foreign := t.TempDir()
	requireNoError(t, os.WriteFile(filepath.Join(foreign, "notes.txt"), nil, 0o600))
	for expected, misconfigure := range map[string]option{
		"choose another address with --raft":   func(c *Config) { c.RaftAddr = running.GetRaftAddr() },
		"choose another address with --gossip": func(c *Config) { c.GossipAddr = running.GetGossipAddr() },
		"in use by another process":            func(c *Config) { c.DataDir = running.config.DataDir },
		`it holds "notes.txt"`:                 func(c *Config) { c.DataDir = foreign },
		"cannot make the data directory":       func(c *Config) { c.DataDir = filepath.Join(foreign, "notes.txt") },
		"32 bytes or more":                     withSecrets([]byte("short")),
		"--join needs the cluster's secret":    func(c *Config) { c.Secrets, c.Join = nil, []string{running.GetGossipAddr()} },
		"host:port":                            func(c *Config) { c.Join = []string{"http://127.0.0.1:1"} },
		"node name":                            func(c *Config) { c.Name = "two words" },
		"too long to gossip":                   func(c *Config) { c.URL = strings.Repeat("u", 500) },
		"use bolt or pebble":                   withLogStore("wal"),
		"out of range":                         withFailureTimeout(400),
	} {
		newTestNode(t, "n2", misconfigure).assertStartFails(expected)
	}
	if entries, _ := os.ReadDir(foreign); len(entries) != 1 {
		t.Errorf("the foreign directory was touched: %v", entries)
	}
	// Forgetting the flag must not turn a node that waits into a cluster of its own.
	running.kill()
	running.configure([]option{withSecrets()})
	running.assertStartFails("last ran with --secret-file")
}

func TestNodeOnItsOwnKeepsItsFilesPrivate(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("no permission bits")
	}
	n := newTestNode(t, "", withSecrets())
	requireNoError(t, os.Chmod(n.config.DataDir, 0o755))
	n.start().waitUntilReady()
	name := n.GetName()
	n.kill()
	entries, err := filepath.Glob(filepath.Join(n.config.DataDir, "*"))
	requireNoError(t, err)
	for _, path := range append(entries, n.config.DataDir) {
		if info, err := os.Stat(path); err != nil || info.Mode().Perm()&0o077 != 0 {
			t.Errorf("%s: %v, %v", path, info.Mode(), err)
		}
	}
	if n.start().waitUntilReady(); n.GetName() != name {
		t.Errorf("its name went from %s to %s", name, n.GetName())
	}
}

func TestReadSecrets(t *testing.T) {
	a, b := strings.Repeat("a", 32), strings.Repeat("b", 32)
	for text, expected := range map[string]string{
		a:                              fmt.Sprint([]string{a}),
		"\ufeff " + a + " \r\n\r\n":    fmt.Sprint([]string{a}),
		a + "\nwrapped==\n":            fmt.Sprint([]string{a + "wrapped=="}),
		a + "\r\nalso: " + b + "\r\n":  fmt.Sprint([]string{a, b}),
		a + "\nalso: short":            "32 bytes or more",
		"also: " + b:                   "32 bytes or more",
		"":                             "32 bytes or more",
		strings.Repeat("a", 64<<10+10): "over 64 KiB",
	} {
		path := filepath.Join(t.TempDir(), "secret")
		requireNoError(t, os.WriteFile(path, []byte(text), 0o600))
		actual, err := ReadSecrets(path)
		if !strings.Contains(fmt.Sprintf("%s %v", actual, err), expected) {
			t.Errorf("%.80q gave %s, %v; expected %s", text, actual, err, expected)
		}
	}
}

func TestMetrics(t *testing.T) {
	registry := prometheus.NewPedanticRegistry()
	n := startCluster(t, 1, func(c *Config) { c.Metrics = registry })[0]
	waitUntil(t, "a poll finds the node healthy", func() bool { return n.monitor.GetLastStatuses()[n.group.LocalID].HasLeader })
	families, err := registry.Gather()
	requireNoError(t, err)
	actual := map[string]float64{}
	for _, family := range families {
		m := family.GetMetric()[0]
		actual[family.GetName()] = m.GetGauge().GetValue() + m.GetCounter().GetValue() + min(1, float64(m.GetHistogram().GetSampleCount()))
	}
	expected := map[string]float64{
		"numero_batch_calls": 1, "numero_log_sync_duration_seconds": 1, "numero_leader_changes_total": 1, "numero_members": 1,
		"numero_has_leader": 1, "numero_is_leader": 1, "numero_replication_lag_entries": 0, "numero_clock_skew_seconds": 0,
		"numero_snapshots_total": 0, "numero_archive_timeouts_total": 0,
	}
	if fmt.Sprint(actual) != fmt.Sprint(expected) {
		t.Errorf("actual   %v\nexpected %v", actual, expected)
	}
}
