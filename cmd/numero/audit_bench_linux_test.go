package main

import (
	"flag"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"example.com/numero/api"
	"example.com/numero/client"
)

var benchmarkRecords = flag.Int("records", 1_000_000, "ledger records under BenchmarkLedgerCommands")

// BenchmarkLedgerCommands runs the commands that read a whole ledger, against one node,
// and reports each command's peak resident memory.
func BenchmarkLedgerCommands(b *testing.B) {
	env, _ := startCluster(b, 1)
	numero, err := client.New(client.Config{URLs: []string{env["NUMERO_URL"]}, Token: testToken})
	if err == nil {
		_, err = numero.PutSequence(b.Context(), "invoices", api.Definition{Format: "INV-{yyyy}-{seq:8}"})
	}
	items := slices.Repeat([]api.Item{{Sequence: "invoices", Date: "2020-06-01"}}, api.MaxItems)
	for first := 0; first < *benchmarkRecords && err == nil; first += len(items) {
		for index := range items {
			items[index].Reference = "order-" + strconv.Itoa(first+index)
		}
		_, err = numero.ReserveAll(b.Context(), api.ItemsRequest{Items: items})
	}
	if err != nil {
		b.Fatal(err)
	}
	directory := b.TempDir()
	runCommand := func(b *testing.B, outputFile, arguments string) {
		output, err := os.Create(filepath.Join(directory, outputFile))
		if err != nil {
			b.Fatal(err)
		}
		defer output.Close()
		var stderr strings.Builder
		command := exec.CommandContext(b.Context(), "numero", strings.Fields(arguments)...)
		command.Dir, command.Stdout, command.Stderr = directory, output, &stderr
		command.Env = []string{"NUMERO_URL=" + env["NUMERO_URL"], "NUMERO_TOKEN=" + testToken}
		if err := command.Start(); err != nil {
			b.Fatal(err)
		}
		exited := make(chan error)
		go func() { exited <- command.Wait() }()
		// Rusage.Maxrss would include this process, from before the exec.
		peakKilobytes := 0
		for isRunning := true; isRunning; {
			select {
			case err = <-exited:
				isRunning = false
			case <-time.After(20 * time.Millisecond):
				peakKilobytes = max(peakKilobytes, readPeakKilobytes(command.Process.Pid))
			}
		}
		if err != nil {
			b.Fatalf("numero %s: %v: %s", arguments, err, &stderr)
		}
		b.ReportMetric(float64(peakKilobytes)/1024, "command-MiB")
		b.ReportMetric((command.ProcessState.UserTime() + command.ProcessState.SystemTime()).Seconds(), "command-cpu-s")
	}
	books := []byte("number\n")
	for index := range *benchmarkRecords {
		books = fmt.Appendf(books, "INV-2020-%08d\n", index+1)
	}
	if err := os.WriteFile(filepath.Join(directory, "books.csv"), books, 0o600); err != nil {
		b.Fatal(err)
	}
	runCommand(b, "numero.pub", "audit public-key")
	// verify reads the output of export.
	for _, step := range [][2]string{
		{"export", "audit export invoices --period 2020 --output evidence"},
		{"verify", "audit verify evidence --public-key numero.pub"},
		{"csv", "ledger invoices --csv"},
		{"json", "ledger invoices --expand --json"},
		{"reconcile", "reconcile books.csv --sequence invoices --period 2020"},
	} {
		b.Run(step[0], func(b *testing.B) {
			for b.Loop() {
				if step[0] == "export" {
					_ = os.RemoveAll(filepath.Join(directory, "evidence")) // the command reports a failure
				}
				runCommand(b, step[0], step[1])
			}
		})
	}
}

// readPeakKilobytes returns the peak resident memory of a process, or 0 once it has exited.
func readPeakKilobytes(pid int) (kilobytes int) {
	status, _ := os.ReadFile(fmt.Sprintf("/proc/%d/status", pid))
	_, field, _ := strings.Cut(string(status), "VmHWM:")
	_, _ = fmt.Sscan(field, &kilobytes)
	return kilobytes
}
