//go:build linux

package system

import (
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"syscall"

	"github.com/jackc/pgx/v5/pgconn"

	"example.com/numero/internal/loadgen"
)

// PoolSize is how many connections the "plain-pooled" workload shares: pgxpool's default on a small machine.
const PoolSize = 4

// Postgres issues a number by updating one row, on a primary that waits for
// either of two standbys to sync.
type Postgres struct{ primaryAddress string }

// Start implements System.
func (p *Postgres) Start(ctx context.Context, c *Cluster) (int, error) {
	bin, err := c.Programs.installFromConda(ctx, "postgresql", PostgresVersion)
	if err != nil {
		return 0, err
	}
	addresses, err := c.reserveAddresses()
	if err != nil {
		return 0, err
	}
	p.primaryAddress = addresses[0]
	var user *syscall.Credential
	if os.Geteuid() == 0 { // PostgreSQL refuses to run as root
		const nobody = 65534
		user = &syscall.Credential{Uid: nobody, Gid: nobody}
		if err := os.Chown(c.clusterDir, nobody, nobody); err != nil {
			return 0, err
		}
	}
	for i, address := range addresses {
		process, dataDir := c.newProcess(i)
		create := NewCommand(ctx, filepath.Join(bin, "initdb"), "--username", "compare", "--auth", "trust", "--locale", "C")
		if i > 0 {
			create = NewCommand(ctx, filepath.Join(bin, "pg_basebackup"), "--dbname", p.formatURL(), "--write-recovery-conf", "--checkpoint", "fast")
		}
		create.Args = append(create.Args, "--no-sync", "--pgdata", dataDir)
		create.Dir, create.SysProcAttr = c.clusterDir, &syscall.SysProcAttr{Credential: user}
		if _, err := runCommand(create); err != nil {
			return 0, err
		}
		host, port, _ := net.SplitHostPort(address)
		process.Command = []string{
			filepath.Join(bin, "postgres"), "-D", dataDir, "-h", host, "-p", port, "-k", "",
			"-c", "max_connections=300", "-c", "synchronous_commit=on", "-c", "synchronous_standby_names=ANY 1 (*)",
		}
		process.KillSignal = syscall.SIGQUIT // SIGKILL would leave its child processes
		process.BeforeStart = func(command *exec.Cmd) error {
			command.SysProcAttr.Credential = user
			return nil
		}
		c.addNode(process, dataDir)
		if err := process.Start(); err != nil {
			return 0, err
		}
		if err := c.waitUntil(ctx, func(ctx context.Context) error {
			return p.executeSQL(ctx, fmt.Sprintf(`DO $$BEGIN ASSERT (SELECT count(*) FROM pg_stat_replication WHERE sync_state = 'quorum') = %d; END$$`, i))
		}); err != nil {
			return 0, err
		}
	}
	return 0, p.executeSQL(ctx, `CREATE TABLE counter (id int PRIMARY KEY, n bigint NOT NULL); INSERT INTO counter VALUES (1, 0)`)
}

func (p *Postgres) formatURL() string {
	return "postgres://compare@" + p.primaryAddress + "/postgres?sslmode=disable"
}

func (p *Postgres) executeSQL(ctx context.Context, sql string) error {
	conn, err := pgconn.Connect(ctx, p.formatURL())
	if err != nil {
		return err
	}
	return errors.Join(conn.Exec(ctx, sql).Close(), conn.Close(ctx))
}

// NewDriver implements System. With "plain" each caller has a connection, and all
// queue on the row's lock. With "plain-pooled" they queue for a few connections instead.
func (p *Postgres) NewDriver(_ context.Context, workload string, callers int) (loadgen.Driver, error) {
	connections := callers
	if workload == "plain-pooled" {
		connections = PoolSize
	} else if workload != "plain" {
		return nil, newUnknownWorkloadError(workload)
	}
	return func(ctx context.Context, recorder *loadgen.Recorder) error {
		pool := make(chan *pgconn.PgConn, connections)
		for range connections {
			conn, err := pgconn.Connect(ctx, p.formatURL())
			if err != nil {
				return err
			}
			defer conn.Close(ctx)
			if _, err := conn.Prepare(ctx, "next", `UPDATE counter SET n = n + 1 WHERE id = 1 RETURNING n`, nil); err != nil {
				return err
			}
			pool <- conn
		}
		binaryResult := []int16{1}
		return loadgen.NewGoroutineDriver(callers, func(ctx context.Context, _ int, _ int64, response *loadgen.Response) error {
			conn := <-pool
			defer func() { pool <- conn }()
			// Read returns once the server is ready again, which is after the commit.
			result := conn.ExecPrepared(ctx, "next", nil, nil, binaryResult).Read()
			for _, row := range result.Rows {
				response.AddValue(binary.BigEndian.Uint64(row[0]))
			}
			return result.Err
		})(ctx, recorder)
	}, nil
}
