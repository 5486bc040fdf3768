// Package postgres_test runs the recipe for consecutive invoices on a real PostgreSQL.
package postgres_test

import (
	"context"
	"fmt"
	"math/rand/v2"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"sync/atomic"
	"syscall"
	"testing"
	"time"

	"example.com/numero/api"
	"example.com/numero/client"
	"example.com/numero/internal/testcluster"
)

const (
	writerCount          = 3
	transactionsByWriter = 12
	workerCount          = 2
)

func requireNoError(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// startPostgres returns the address of a new server, which trusts the user "test".
func startPostgres(t *testing.T) (address string) {
	postgres, err := filepath.EvalSymlinks(testcluster.RequireProgram(t, "postgres"))
	requireNoError(t, err)
	initdb := filepath.Join(filepath.Dir(postgres), "initdb")
	// Debian's psql on the PATH is a Perl wrapper, which takes several times as long to start.
	t.Setenv("PATH", filepath.Dir(postgres)+":"+os.Getenv("PATH"))
	// The server's user cannot enter t.TempDir.
	directory, err := os.MkdirTemp("", "numero-postgres-")
	requireNoError(t, err)
	t.Cleanup(func() { requireNoError(t, os.RemoveAll(directory)) })
	var user *syscall.Credential
	if os.Geteuid() == 0 { // PostgreSQL refuses to run as root
		const nobody = 65534
		user = &syscall.Credential{Uid: nobody, Gid: nobody}
		requireNoError(t, os.Chown(directory, nobody, nobody))
	}
	dataDirectory := filepath.Join(directory, "data")
	create := exec.CommandContext(t.Context(), initdb, "--username", "test", "--auth", "trust", "--locale", "C", "--no-sync", dataDirectory)
	create.Dir, create.SysProcAttr = directory, &syscall.SysProcAttr{Credential: user}
	if output, err := create.CombinedOutput(); err != nil {
		t.Fatalf("initdb: %v\n%s", err, output)
	}
	ports, err := testcluster.ReservePorts()
	requireNoError(t, err)
	t.Cleanup(func() { ports.Close() })
	host, port, _ := net.SplitHostPort(ports.Addresses[0])
	server := &testcluster.Process{
		Name: "postgres", LogFile: filepath.Join(directory, "log"),
		Command:    []string{postgres, "-D", dataDirectory, "-h", host, "-p", port, "-k", "", "-c", "fsync=off"},
		KillSignal: syscall.SIGQUIT, // SIGKILL would leave its child processes
		BeforeStart: func(command *exec.Cmd) error {
			command.Dir, command.SysProcAttr.Credential = directory, user
			return nil
		},
	}
	requireNoError(t, server.Start())
	t.Cleanup(server.Kill)
	requireNoError(t, server.WaitUntil(t.Context(), func() error {
		_, err := querySQL(t.Context(), ports.Addresses[0], "SELECT 1")
		return err
	}))
	return ports.Addresses[0]
}

// querySQL runs statements on a new connection, and returns their rows, with spaces between the columns.
func querySQL(ctx context.Context, address, sql string) ([]string, error) {
	command := exec.CommandContext(ctx, "psql", "--no-psqlrc", "--quiet", "--tuples-only", "--no-align", "--field-separator", " ", "--command", sql)
	command.Env = buildPostgresEnvironment(address)
	output, err := command.CombinedOutput()
	if err != nil {
		return nil, fmt.Errorf("psql: %w: %s", err, output)
	}
	return strings.FieldsFunc(string(output), func(r rune) bool { return r == '\n' }), nil
}

func buildPostgresEnvironment(address string) []string {
	host, port, _ := net.SplitHostPort(address)
	return append(testcluster.GetCleanEnvironment(),
		"PGHOST="+host, "PGHOSTADDR="+host, "PGPORT="+port, "PGUSER=test", "PGDATABASE=postgres", "PGSSLMODE=disable")
}

// faultyNumero stands before the real program on the workers' PATH. In two calls of
// five it kills its worker: once before the reserve, and once after it.
const faultyNumero = `#!/bin/sh
echo >>"$CALL_LOG"
call=$(($(wc -l <"$CALL_LOG") % 5))
[ $call != 1 ] || { kill -KILL "$WORKER_PID"; exit 1; }
"$REAL_NUMERO" "$@" || exit
[ $call != 3 ] || kill -KILL "$WORKER_PID"
`

func TestInvoicesAreConsecutiveThroughRollbacksAndKills(t *testing.T) {
	ctx, database := t.Context(), startPostgres(t)
	schema, err := os.ReadFile("schema.sql")
	requireNoError(t, err)
	_, err = querySQL(ctx, database, string(schema))
	requireNoError(t, err)
	cluster := testcluster.Start(t, 3)
	numero := cluster.NewClient()
	defer numero.Close()
	_, err = numero.PutSequence(ctx, "invoices", api.Definition{Format: "INV-{yyyy}-{seq:5}", Chronological: true})
	requireNoError(t, err)

	directory := t.TempDir()
	requireNoError(t, os.WriteFile(filepath.Join(directory, "numero"), []byte(faultyNumero), 0o700))
	environment := append(buildPostgresEnvironment(database),
		"PATH="+directory+":"+os.Getenv("PATH"), "REAL_NUMERO="+cluster.Binary, "CALL_LOG="+filepath.Join(directory, "calls"),
		"NUMERO_URL="+strings.Join(cluster.URLs(), ","), "NUMERO_TOKEN="+cluster.Token)

	var group sync.WaitGroup
	var killCount atomic.Int32
	workerCtx, stopWorkers := context.WithCancel(ctx)
	defer group.Wait()
	defer stopWorkers()
	for range workerCount {
		group.Go(func() {
			for workerCtx.Err() == nil {
				worker := exec.CommandContext(ctx, "sh", "-c", "WORKER_PID=$$ exec ./number-invoices.sh")
				worker.Env = environment
				output, err := worker.CombinedOutput()
				if err != nil && worker.ProcessState.ExitCode() != -1 {
					t.Errorf("a worker failed: %v\n%s", err, output)
					return
				}
				if err != nil {
					killCount.Add(1)
				}
			}
		})
	}
	// Transactions overlap, so they commit out of the order of their ids and of their dates.
	for writer := range writerCount {
		group.Go(func() {
			random := rand.New(rand.NewPCG(uint64(writer), 0))
			for index := range transactionsByWriter {
				date := time.Date(2020, 3, 5+index+random.IntN(5), 0, 0, 0, 0, time.UTC).Format(time.DateOnly)
				end := []string{"COMMIT", "COMMIT", "ROLLBACK"}[index%3]
				sql := fmt.Sprintf("BEGIN; INSERT INTO invoices (customer, requested_date) VALUES ('c', '%s'); SELECT pg_sleep(%f); %s", date, random.Float64()/10, end)
				if _, err := querySQL(ctx, database, sql); err != nil {
					t.Error(err)
				}
			}
		})
	}

	const invoiceCount = writerCount * transactionsByWriter * 2 / 3
	waitForNumbered := func(expected int) {
		t.Helper()
		requireNoError(t, testcluster.WaitUntil(ctx, func() error {
			rows, err := querySQL(ctx, database, "SELECT id FROM invoices WHERE number IS NOT NULL")
			if err == nil && len(rows) < expected {
				return fmt.Errorf("%d invoices are numbered, expected %d", len(rows), expected)
			}
			return err
		}))
	}
	waitForNumbered(invoiceCount / 3)
	leader, err := cluster.WaitForLeader(ctx)
	requireNoError(t, err)
	leader.Kill()
	waitForNumbered(invoiceCount)
	stopWorkers()
	group.Wait()

	books, err := querySQL(ctx, database, "SELECT number, invoice_date, id FROM invoices ORDER BY invoice_date, number")
	requireNoError(t, err)
	ledger, err := client.Collect(numero.Ledger(ctx, "invoices", client.LedgerFilter{}))
	requireNoError(t, err)
	if len(books) != invoiceCount || len(ledger) != invoiceCount || killCount.Load() < invoiceCount/5 {
		t.Fatalf("got %d invoices, %d ledger records and %d kills; expected %d invoices and records", len(books), len(ledger), killCount.Load(), invoiceCount)
	}
	for index, record := range ledger {
		expected := fmt.Sprintf("INV-2020-%05d %s %s", index+1, record.Date, record.Reference)
		if books[index] != expected {
			t.Errorf("invoice %d in order of date is %q, expected %q", index+1, books[index], expected)
		}
	}
}
