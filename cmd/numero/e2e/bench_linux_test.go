package e2e

import (
	"encoding/json/v2"
	"errors"
	"flag"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"golang.org/x/sync/errgroup"

	"example.com/numero/httpapi/wire"
	"example.com/numero/internal/loadgen"
	"example.com/numero/internal/testcluster"
	"example.com/numero/snapshot"
)

var (
	records = flag.Int("records", 10_000_000, "ledger records in BenchmarkBackupAndRestore")
	window  = flag.Duration("window", 5*time.Second, "how long the benchmarks watch a steady state")
)

const busyCallers = 64

// BenchmarkIdleMemory reports the largest node of three, new and after a spell of work.
func BenchmarkIdleMemory(b *testing.B) {
	c := startWithOrders(b, 3)
	largest := func() (megabytes float64) {
		time.Sleep(*window)
		for _, n := range c.Nodes {
			megabytes = max(megabytes, readMemoryMB(n.PID(), "VmRSS"))
		}
		return megabytes
	}
	reserveNumber(b, c.NewClient(), "orders")
	b.ReportMetric(largest(), "idle-MB")
	measureRequestRate(b, c, func() { time.Sleep(*window) })
	b.ReportMetric(largest(), "after-load-MB")
	b.ReportMetric(0, "ns/op")
}

// BenchmarkBackupAndRestore backs up the leader of three while 64 callers reserve from it.
func BenchmarkBackupAndRestore(b *testing.B) {
	c := startWithOrders(b, 3)
	fillLedger(b, c)
	leader, _ := findRoles(b, c)
	steady := func() float64 { return measureRequestRate(b, c, func() { time.Sleep(*window) }) }
	steady() // lets the compactions of the filling end

	resetPeak(b, leader.PID())
	before := steady()
	b.ReportMetric(readMemoryMB(leader.PID(), "VmHWM"), "node-usual-MB")
	resetPeak(b, leader.PID())
	during := measureRequestRate(b, c, func() { measureCommand(b, c, "save", "snapshot", "save", "large.backup", "--url", leader.URL()) })
	b.ReportMetric(readMemoryMB(leader.PID(), "VmHWM"), "node-saving-MB")
	usual := (before + steady()) / 2
	b.ReportMetric(usual, "usual-calls/s")
	b.ReportMetric(during/usual, "share-while-saving")

	var info snapshot.Info
	requireNoError(b, json.Unmarshal([]byte(runNumero(b, c, "snapshot", "inspect", "large.backup", "--json")), &info))
	b.ReportMetric(float64(info.Bytes)/1e6, "backup-MB")

	killNodes(c.Nodes...)
	requireNoError(b, leader.Wipe())
	measureCommand(b, c, "restore", "snapshot", "restore", filepath.Join(c.Dir, "large.backup"), "--data-dir", leader.Dir)
	startNodes(b, leader)
	assertLastRecordRestored(b, c.NewClient(leader))
	b.ReportMetric(0, "ns/op")
}

func fillLedger(b *testing.B, c *testcluster.Cluster) {
	api := c.NewClient()
	var fillers errgroup.Group
	fillers.SetLimit(4)
	for first := 0; first < *records; first += wire.MaxItems {
		fillers.Go(func() error {
			items := make([]wire.Item, min(wire.MaxItems, *records-first))
			for i := range items {
				items[i].Sequence, items[i].Actor = "orders", fmt.Sprint("user-", (first+i)*7919%100_003)
			}
			_, err := api.ReserveAll(b.Context(), wire.ItemsRequest{Items: items})
			return err
		})
	}
	requireNoError(b, fillers.Wait())
}

// startBusyCallers reserves from the leader on busyCallers connections.
func startBusyCallers(b *testing.B, c *testcluster.Cluster) (stop func() (loadgen.Result, error)) {
	leader, _ := findRoles(b, c)
	protocol := &loadgen.HTTP{Host: leader.HTTP, Token: c.Token, Method: http.MethodPost, PathSuffix: "/reserve", Count: 1, Fill: func(_ int64, r *loadgen.HTTPRequest) {
		r.Sequence = append(r.Sequence, "orders"...)
	}}
	return loadgen.Start(loadgen.NewEpollDriver(leader.HTTP, busyCallers, protocol, nil))
}

// measureRequestRate returns the reserves a second that the leader serves while work runs.
func measureRequestRate(b *testing.B, c *testcluster.Cluster, work func()) float64 {
	stop := startBusyCallers(b, c)
	work()
	result, err := stop()
	requireNoError(b, errors.Join(err, result.FirstError))
	return result.Rate
}

// measureCommand reports a command's time and peak memory. It polls for the peak,
// because the one in a child's resource usage starts at its parent's.
func measureCommand(b *testing.B, c *testcluster.Cluster, name string, args ...string) {
	var output strings.Builder
	command, began := c.NewCommand(b.Context(), args...), time.Now()
	command.Stderr = &output
	requireNoError(b, command.Start())
	exited := make(chan error)
	go func() { exited <- command.Wait() }()
	for peak := 0.0; ; peak = max(peak, readMemoryMB(command.Process.Pid, "VmHWM")) {
		select {
		case <-time.After(10 * time.Millisecond):
		case err := <-exited:
			if err != nil {
				b.Fatalf("%s: %v\n%s", name, err, output.String())
			}
			b.ReportMetric(time.Since(began).Seconds(), name+"-s")
			b.ReportMetric(peak, name+"-MB")
			return
		}
	}
}

// readMemoryMB reads a field of a process's status in megabytes, or 0 if it has exited.
func readMemoryMB(pid int, field string) float64 {
	status, _ := os.ReadFile(fmt.Sprintf("/proc/%d/status", pid))
	_, rest, _ := strings.Cut(string(status), field+":")
	var kibibytes float64
	_, _ = fmt.Sscan(rest, &kibibytes)
	return kibibytes * 1024 / 1e6
}

func resetPeak(b *testing.B, pid int) {
	requireNoError(b, os.WriteFile(fmt.Sprintf("/proc/%d/clear_refs", pid), []byte("5"), 0))
}
