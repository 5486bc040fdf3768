package mutation

// Mutation is a deliberate bug, which shows that the checks can fail.
type Mutation struct {
	Name string
	// Faults are the names of the faults that expose it.
	Faults  []string
	Patches []Patch
}

// Mutations are applied one at a time.
var Mutations = []Mutation{
	{"reply-before-commit", []string{"partition"}, []Patch{{
		Package: "cluster/internal/batcher",
		Old:     "future := p.group.Apply(entry, 0)",
		New: `future := p.group.Apply(entry, 0)
		committed := make(chan struct{})
		go func() { _ = future.Error(); close(committed) }()
		select {
		case <-committed:
		case <-time.After(100 * time.Millisecond):
			early, _ := p.encoder.(raft.FSM).Apply(&raft.Log{Index: p.group.LastIndex(), Data: entry}).([]fsm.BatchResult)
			if len(early) == len(batches) {
				return early, nil
			}
			<-committed
		}`,
	}}},
	{"resend-applied-twice", []string{"kill", "reset-connections", "one-way-partition"}, []Patch{{
		Package: "fsm",
		Old:     "batch.Serial > last.value.serial",
		New:     "batch.Serial >= last.value.serial",
	}}},
	{"counter-missing-from-snapshots", []string{"snapshot-install"}, []Patch{{
		Package: "cluster/internal/transfer",
		Old:     "if err := view.ScanState(stream.Add); err != nil {",
		New: `dropped := false
		if err := view.ScanState(func(key, value []byte) error {
			if key[0] == 'c' && !dropped {
				dropped = true
				return nil
			}
			return stream.Add(key, value)
		}); err != nil {`,
	}}},
	{"no-sync", []string{"power-loss"}, []Patch{{
		Package: "cluster/internal/raftlog",
		Old:     "MsgpackUseNewTimeFormat: true,",
		New:     "MsgpackUseNewTimeFormat: true, NoSync: true,",
	}, {
		Package: "cluster/internal/raftlog",
		Old:     "batch.Commit(pebble.Sync)",
		New:     "batch.Commit(pebble.NoSync)",
	}}},
	{"stale-read", []string{"partition", "delay"}, []Patch{{
		Package: "cluster",
		Old:     "return n.waitForLocalApply(ctx, readIndex)",
		New:     "return n.waitForLocalApply(ctx, min(readIndex, 1))",
	}}},
	{"unsealed-restore", []string{"restore"}, []Patch{{
		Package: "fsm",
		Old:     "s.meta.Seal, s.meta.SessionCount = &seal, 0",
		New:     "s.meta.Seal, s.meta.SessionCount = nil, 0",
	}}},
	{"reference-forgotten", []string{"kill"}, []Patch{{
		Package: "fsm",
		Old:     "s.save(p.reference, &m)",
		New:     "_ = m",
	}}},
	{"skip-not-recorded", []string{"kill"}, []Patch{{
		Package: "fsm",
		Old:     "s.spans.recordSkip(c, skip, attribution)",
		New:     "_ = skip",
	}}},
	{"coalesced-values-overlap", []string{"delay"}, []Patch{{
		Package: "fsm",
		Old:     "run.Count, run.Stride = count, op.stride",
		New:     "run.Count, run.Stride = count, 0",
	}}},
	{"segments-not-replayed", []string{"archive-restore"}, []Patch{{
		Package: "snapshot",
		Old:     "for len(segments) > 0 && !r.hasStopped",
		New:     "for len(segments) < 0 && !r.hasStopped",
	}}},
	{"suggested-skip-zero", []string{"archive-restore"}, []Patch{{
		Package: "service",
		Old:     "suggestion.skip = new(api.Value(allowance))",
		New:     "suggestion.skip = new(api.Value(0))",
	}}},
	{"archive-not-compared", []string{"rollback"}, []Patch{{
		Package: "cluster/internal/archiver",
		Old:     "if manifest == nil || manifest.Lineage.History != history {",
		New:     "if manifest == nil || manifest.Lineage.History == history {",
	}}},
	{"serves-before-archive-check", []string{"rollback"}, []Patch{{
		Package: "cluster",
		Old:     "return !isMember || len(s.listArchivingMembers()) > 0",
		New:     "return !isMember",
	}}},
	{"member-not-compared", []string{"majority-rollback"}, []Patch{{
		Package: "cluster/internal/witness",
		Old:     "if !hasConflict {",
		New:     "if !hasConflict || err == nil {",
	}}},
	{"successor-ignored-on-contact", []string{"predecessor"}, []Patch{{
		Package: "cluster/internal/witness",
		Old:     "g.successor.Store(&other)",
		New:     "_ = other",
	}}},
	{"successor-ignored-in-archive", []string{"partitioned-predecessor"}, []Patch{{
		Package: "cluster/internal/archiver",
		Old:     "for _, other := range successions {",
		New:     "for _, other := range successions[:0] {",
	}}},
	{"clock-jump-trusted", []string{"clock-jump"}, []Patch{{
		Package: "cluster/internal/clock",
		Old:     "return trusted.extrapolate(current.monotonic)",
		New:     "return current.wall",
	}}},
	{"expiry-by-wall-clock", []string{"majority-clock-jump"}, []Patch{{
		Package: "fsm",
		Old:     "hasReplicatedClock() bool { return !m.isFormat1() }",
		New:     "hasReplicatedClock() bool { return false }",
	}}},
}
