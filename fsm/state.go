package fsm

import (
	"github.com/cockroachdb/pebble/v2"
	lru "github.com/hashicorp/golang-lru/v2"
)

// state is the replicated state as one goroutine sees it: a transaction, the
// context of the entry being applied, and one component for each kind of record
// or work. Components embed the state, and reach each other through its fields.
type state struct {
	transaction
	meta meta

	// now is the wall clock of the entry being applied, in Unix milliseconds. It
	// dates numbers and records, and may jump. See getClock for expiry.
	now int64
	// offsets holds the UTC offset of each zone in meta.Zones at now.
	offsets []int32
	// allowAnyDate lets a DryRun preview the next period, however far ahead it is.
	allowAnyDate bool
	decoder      commandDecoder

	tenants     tenantStore
	tokens      tokenStore
	sequences   sequenceStore
	namespaces  namespaceStore
	scopes      scopeStore
	lookalikes  lookalikeStore
	counters    counterStore
	ranges      rangeStore
	claims      claimStore
	holds       holdStore
	ledger      ledgerStore
	dates       dateIndex
	feed        feedIndex
	checkpoints checkpointStore
	auditLog    auditLog
	spans       spanStore
	usages      usageStore
	idempotency idempotencyStore
	sessions    sessionStore

	planner   reservePlanner
	leaves    leafBuilder
	explainer numberExplainer
	jobs      jobQueue
	eraser    eraser
	retention retentionSweeper
	closer    closer
}

func newState(reader pebble.Reader, m meta, revisions *lru.Cache[revisionKey, *Revision], tokens *tokenSet) *state {
	s := &state{transaction: transaction{reader: reader}, meta: m}
	s.tenants = tenantStore{state: s, cache: newCache[Tenant](s)}
	s.tokens = tokenStore{state: s, set: tokens}
	s.sequences = sequenceStore{state: s, cache: newCache[Sequence](s), revisions: revisions}
	s.namespaces = namespaceStore{state: s}
	s.scopes = scopeStore{state: s, cache: newCache[Scope](s)}
	s.counters = counterStore{state: s, cache: newCache[Counter](s)}
	s.lookalikes = lookalikeStore{state: s}
	s.closer = closer{state: s}
	s.ranges = rangeStore{state: s, cache: newCache[rangeList](s)}
	s.claims = claimStore{state: s}
	s.holds = holdStore{state: s}
	s.ledger = ledgerStore{state: s}
	s.dates = dateIndex{state: s}
	s.feed = feedIndex{state: s}
	s.checkpoints = checkpointStore{state: s}
	s.auditLog = auditLog{state: s}
	s.leaves = leafBuilder{state: s}
	s.spans = spanStore{state: s}
	s.usages = usageStore{state: s, cache: newCache[usage](s)}
	s.idempotency = idempotencyStore{state: s, keyGroups: newCache[keyGroup](s)}
	s.sessions = sessionStore{state: s, cache: newCache[sessionRecord](s)}
	s.planner = reservePlanner{state: s}
	s.explainer = numberExplainer{state: s}
	s.jobs = jobQueue{state: s}
	s.eraser = eraser{state: s}
	s.retention = retentionSweeper{state: s}
	return s
}

// Bounds on the records kept in memory.
const (
	cachedSequences = 16_000
	cachedCounters  = 120_000
)

func newRevisionCache() *lru.Cache[revisionKey, *Revision] {
	return must(lru.New[revisionKey, *Revision](cachedSequences))
}

// flushPendingWrites writes all pending changes to the batch, so that scans see them. The time of the
// call affects only where ledger pages end.
func (s *state) flushPendingWrites() {
	s.ledger.closePages()
	s.idempotency.closeKeyGroups()
	s.writeCaches()
}

func (s *state) writeCaches() {
	s.tenants.cache.write()
	s.sequences.cache.write()
	s.usages.cache.write()
	s.scopes.cache.write()
	s.counters.cache.write()
	s.ranges.cache.write()
	s.sessions.cache.write()
}

func (s *state) trimCaches() {
	s.tenants.cache.trim(cachedSequences)
	s.sequences.cache.trim(cachedSequences)
	s.usages.cache.trim(cachedSequences)
	s.scopes.cache.trim(cachedCounters)
	s.counters.cache.trim(cachedCounters)
	s.ranges.cache.trim(cachedSequences)
}
