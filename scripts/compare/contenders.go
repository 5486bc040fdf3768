//go:build linux

package main

import (
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"
	"time"

	"example.com/numero/scripts/compare/internal/system"
)

// slowSyncDelay is added to each sync of a contender with hasSlowSyncs.
const slowSyncDelay = 5 * time.Millisecond

const maxCallers = 10_000

// row is a workload with a number of callers, written as in "plain/64".
type row struct {
	workload string
	callers  int
}

func (r row) String() string { return r.workload + "/" + strconv.Itoa(r.callers) }

// UnmarshalText parses a row from the command line.
func (r *row) UnmarshalText(text []byte) error {
	workload, callers, _ := strings.Cut(string(text), "/")
	r.workload = workload
	r.callers, _ = strconv.Atoi(callers)
	if workloadTitles[workload] == "" || r.callers < 1 || r.callers > maxCallers {
		return fmt.Errorf("invalid row %q: expected a workload (%s) and 1 to %d callers, as in plain/64",
			text, strings.Join(slices.Sorted(maps.Keys(workloadTitles)), ", "), maxCallers)
	}
	return nil
}

// getBaseRow strips the variant: a workload BASE-VARIANT is a peer's other way to run BASE.
func (r row) getBaseRow() row {
	r.workload, _, _ = strings.Cut(r.workload, "-")
	return r
}

var workloadTitles = map[string]string{
	"plain":            "One number a request",
	"plain-pooled":     fmt.Sprintf("One number a request, pool of %d connections", system.PoolSize),
	"plain-waitaof":    "One number a request, no WAIT before WAITAOF",
	"sustained":        "One number a request, one long run",
	"resp":             "INCR over the Redis protocol",
	"pipeline":         fmt.Sprintf("Pipelines of %d INCR", system.PipelineDepth),
	"pipeline-waitaof": fmt.Sprintf("Pipelines of %d INCR, no WAIT before WAITAOF", system.PipelineDepth),
	"follower":         "Through a follower",
	"keys":             "An idempotency key on each request",
	"references":       "A reference on each request",
	"scopes":           "Over " + formatCount(system.ScopeCount) + " scopes",
	"sequences":        "Over " + formatCount(system.SequenceCount) + " sequences",
	"batch":            "Batches of " + formatCount(system.BatchSize),
	"client":           "One Go client, one number a call",
	"prefetch":         "The Go client's prefetcher",
	"get":              "Linearizable read",
	"preview":          "Preview",
	"explain":          "Explain",
}

var (
	plain1       = row{"plain", 1}
	plain64      = row{"plain", 64}
	plain256     = row{"plain", 256}
	pipelined    = row{"pipeline", 8}
	sharedClient = row{"client", 256}
	sustained    = row{"sustained", 64}
	prefetch     = row{"prefetch", 1}

	plainRows = []row{plain1, plain64, plain256}
	batchRows = []row{{"batch", 8}, {"batch", 64}}
)

// listLoadedRows returns each workload with 64 and with 256 callers.
func listLoadedRows(workloads ...string) (rows []row) {
	for _, workload := range workloads {
		rows = append(rows, row{workload, plain64.callers}, row{workload, plain256.callers})
	}
	return rows
}

// contender is a system in one configuration.
type contender struct {
	name, title string
	newSystem   func(*bench) system.System
	rows        []row
	// isUnsafe marks one that loses acknowledged writes in a failover.
	isUnsafe     bool
	hasSlowSyncs bool
}

func newDefaultNumero(b *bench) system.System { return b.newNumero() }
func newEtcd(*bench) system.System            { return &system.Etcd{} }

var contenders = []contender{
	{name: "numero", title: "Numero", newSystem: newDefaultNumero, rows: slices.Concat(
		plainRows, []row{{"resp", 1}}, listLoadedRows("resp"), []row{{"get", 1}, {"preview", 1}, {"explain", 1}}, batchRows, []row{pipelined, sharedClient, prefetch},
		// These come late: compacting what they write would take most of a short row after them.
		listLoadedRows("follower", "keys", "references", "scopes", "sequences"), []row{sustained})},
	{name: "numero-bolt", title: "Numero, --log-store bolt", rows: plainRows,
		newSystem: func(b *bench) system.System { return b.newNumero("--log-store", "bolt") }},
	{name: "etcd", title: "etcd " + system.EtcdVersion, rows: slices.Concat(plainRows, []row{{"get", 1}}), newSystem: newEtcd},
	{name: "nats", title: "NATS JetStream " + system.NATSVersion, rows: plainRows,
		newSystem: func(*bench) system.System { return &system.NATS{} }},
	{name: "redis", title: "Redis " + system.RedisVersion + ", WAITAOF",
		rows:      slices.Concat(plainRows, listLoadedRows("plain-waitaof"), []row{pipelined, {"pipeline-waitaof", pipelined.callers}}),
		newSystem: func(*bench) system.System { return &system.Redis{Synced: true} }},
	{name: "postgres", title: "PostgreSQL " + system.PostgresVersion, rows: slices.Concat(plainRows, listLoadedRows("plain-pooled")),
		newSystem: func(*bench) system.System { return &system.Postgres{} }},
	{name: "redis-unsafe", title: "Redis, not failover-safe", rows: slices.Concat(plainRows, []row{pipelined}, batchRows), isUnsafe: true,
		newSystem: func(*bench) system.System { return &system.Redis{} }},
	{name: "numero-slow", title: "Numero, slow syncs", rows: []row{plain256}, hasSlowSyncs: true, newSystem: newDefaultNumero},
	{name: "etcd-slow", title: "etcd, slow syncs", rows: []row{plain256}, hasSlowSyncs: true, newSystem: newEtcd},
}

func listContenderNames() (names []string) {
	for _, c := range contenders {
		names = append(names, c.name)
	}
	return names
}

func getTitle(name string) string { return contenders[slices.Index(listContenderNames(), name)].title }

// selection is the flag that picks contenders.
type selection struct {
	Systems []string `enum:"${systems}" default:"${systems}" placeholder:"NAME" help:"Any of ${enum}. By default all."`
}

func (s selection) listContenders() []contender {
	return slices.DeleteFunc(slices.Clone(contenders), func(c contender) bool { return !slices.Contains(s.Systems, c.name) })
}

// filterSupported returns those of rows whose workload the contender has.
func (c contender) filterSupported(rows []row) []row {
	_, isNumero := c.newSystem(&bench{}).(*system.Numero)
	return slices.DeleteFunc(slices.Clone(rows), func(requested row) bool {
		if isNumero {
			return requested.getBaseRow() != requested
		}
		return !slices.ContainsFunc(c.rows, func(r row) bool { return r.workload == requested.workload })
	})
}
