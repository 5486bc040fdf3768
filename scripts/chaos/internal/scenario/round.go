//go:build linux

// Package scenario runs one round of fault injection: a new cluster, callers on
// every node, bursts of faults, and then every check. The seed determines the
// faults and each caller's choices, but not how they interleave.
package scenario

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"math"
	"math/rand/v2"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"example.com/numero/scripts/chaos/internal/faultcluster"
	"example.com/numero/scripts/chaos/internal/history"
)

// Options describe a round.
type Options struct {
	// Dir must exist and be empty.
	Dir string `json:"dir"`
	// Binary must be built with mutation.Failpoints.
	Binary     string `json:"binary"`
	Seed       uint64 `json:"seed"`
	FaultCount int    `json:"fault_count"`
	// Kinds is a subset of ListFaultNames.
	Kinds []string `json:"kinds"`
	// Flags are passed to `numero serve`.
	Flags []string `json:"flags"`
}

// FaultRecord describes one injected fault.
type FaultRecord struct {
	Kind   string `json:"kind"`
	Target string `json:"target"`
	// Elapsed is on the time scale of the history's operations.
	Elapsed time.Duration `json:"elapsed"`
	Time    time.Time     `json:"time"`
}

// Result is what a round did and found.
type Result struct {
	Faults   []FaultRecord
	Findings history.Findings
	Stats    Stats
}

// Stats show that the faults had an effect. They add up over rounds.
type Stats struct {
	Requests, UnknownOutcomes, Replays, Numbers int
	Elections, SnapshotInstalls, DiskFailures   int
}

// Add adds the counts of another round.
func (s *Stats) Add(other Stats) {
	s.Requests += other.Requests
	s.UnknownOutcomes += other.UnknownOutcomes
	s.Replays += other.Replays
	s.Numbers += other.Numbers
	s.Elections += other.Elections
	s.SnapshotInstalls += other.SnapshotInstalls
	s.DiskFailures += other.DiskFailures
}

type round struct {
	Options
	Result
	random   *rand.Rand
	cluster  *faultcluster.Cluster
	workload *workload
	// records is what readRecords last read, by sequence key.
	records map[string]history.SequenceRecords
	// The nodes' clocks are clockOffset ahead, so that the round passes midnight in the daily sequence's zone.
	midnight    time.Time
	clockOffset time.Duration
	// faultQueue is a shuffled list of Kinds, so that no kind repeats before all have occurred.
	faultQueue []fault

	// disaster is the one kind that the round injects, or nil.
	disaster        *disaster
	sealedIntervals []history.Interval
	// datesKnownUntil is the elapsed time of the first jump of a majority's clocks.
	datesKnownUntil atomic.Int64

	faultsMu sync.Mutex
}

// Run runs a round. An error means that the round could not be run. A failed
// check is in Result.Findings, and options.Dir then contains the evidence.
func Run(ctx context.Context, options Options) (_ Result, err error) {
	r := &round{Options: options, random: rand.New(rand.NewPCG(options.Seed, 0))}
	r.datesKnownUntil.Store(math.MaxInt64)
	candidates := slices.DeleteFunc(slices.Clone(disasters), func(d disaster) bool { return !slices.Contains(r.Kinds, d.name) })
	if len(candidates) > 0 {
		r.disaster = &candidates[r.Seed%uint64(len(candidates))]
	}
	if err := r.startCluster(ctx); err != nil {
		return Result{}, err
	}
	defer func() { err = errors.Join(err, r.cluster.Close()) }()
	for _, key := range slices.Sorted(maps.Keys(definitions)) {
		if err := r.cluster.Nodes[0].DefineSequence(ctx, key, definitions[key]); err != nil {
			return Result{}, err
		}
	}

	r.workload = newWorkload(r.cluster)
	defer r.workload.close()
	r.workload.start(ctx, r.random.Uint64())
	recoveryErr := r.injectFaults(ctx)
	r.workload.stop()
	if recoveryErr == nil && r.records == nil {
		recoveryErr = r.readRecords(ctx, pickRandom(r.random, r.cluster.ListMembers()))
	}
	if ctx.Err() != nil {
		return Result{}, ctx.Err()
	}
	if recoveryErr != nil && !errors.Is(recoveryErr, errCheckFailed) {
		r.Findings.Add(history.Recovers, "%v", recoveryErr)
	}
	for _, crash := range r.cluster.ListCrashes() {
		r.Findings.Add(history.NoCrash, "%s", crash)
	}
	r.verifyHistory()
	r.collectStats()
	if len(r.Findings) > 0 {
		err = r.saveEvidence()
	}
	return r.Result, err
}

func (r *round) hasArchive() bool {
	if r.disaster == nil || r.disaster.archive == archiveOptional {
		return r.Seed%2 == 1
	}
	return r.disaster.archive == archiveRequired
}

func (r *round) startCluster(ctx context.Context) (err error) {
	r.midnight = time.Now().Truncate(24 * time.Hour).Add(24*time.Hour - zoneOffset)
	r.clockOffset = time.Until(r.midnight) - time.Duration(1+r.random.IntN(1+r.FaultCount/2))*time.Second
	// With so short a log, most outages of a node end in a snapshot install.
	flags := []string{"--snapshot-entries", fmt.Sprint(64 << r.random.IntN(4)), "--trailing-entries", "64"}
	if r.hasArchive() {
		flags = append(flags, "--backup-dir", r.getArchiveDir())
	}
	r.cluster, err = faultcluster.Start(ctx, faultcluster.Options{
		Dir: r.Dir, Binary: r.Binary, Flags: append(flags, r.Flags...), Proxied: true, PowerLoss: slices.Contains(r.Kinds, PowerLoss),
		BeforeStart: func(cluster *faultcluster.Cluster) {
			for _, n := range cluster.Nodes {
				n.Controls.ClockOffset.Store(int64(r.clockOffset))
			}
		},
	})
	return err
}

// injectFaults injects FaultCount faults, of which one is a disaster if Kinds has
// any. An error other than errCheckFailed means that the cluster did not recover.
func (r *round) injectFaults(ctx context.Context) error {
	isDisasterDue := r.disaster != nil
	disasterIndex := r.random.IntN(r.FaultCount)
	for len(r.Faults) < r.FaultCount && len(r.Findings) == 0 {
		sleep(ctx, time.Duration(100+r.random.IntN(200))*time.Millisecond)
		burst := r.dequeueBurst()
		var err error
		if isDisasterDue && (len(burst) == 0 || len(r.Faults)+len(burst) > disasterIndex) {
			r.faultQueue = append(burst, r.faultQueue...)
			err = r.injectDisaster(ctx)
			isDisasterDue = len(burst) == 0
		} else {
			err = r.injectBurst(ctx, burst)
		}
		if err != nil {
			return err
		}
		if err := r.cluster.WaitHealthy(ctx); err != nil {
			return err
		}
		if err := r.checkUnsealed(ctx); err != nil {
			return err
		}
		// A later snapshot install would hide a state that differs.
		if err := r.compareStateHashes(ctx); err != nil {
			return err
		}
	}
	return nil
}

// dequeueBurst returns up to four faults that may overlap. It returns none if Kinds has only disasters.
func (r *round) dequeueBurst() (burst []fault) {
	for range min(1+r.random.IntN(4), r.FaultCount-len(r.Faults)) {
		if len(r.faultQueue) == 0 {
			queue := slices.DeleteFunc(slices.Clone(faults), func(f fault) bool { return !slices.Contains(r.Kinds, f.name) })
			r.random.Shuffle(len(queue), func(i, j int) { queue[i], queue[j] = queue[j], queue[i] })
			r.faultQueue = queue
		}
		if len(r.faultQueue) == 0 || slices.ContainsFunc(burst, r.faultQueue[0].conflictsWith) {
			break
		}
		burst, r.faultQueue = append(burst, r.faultQueue[0]), r.faultQueue[1:]
	}
	return burst
}

// injectBurst injects the faults of burst concurrently, and waits until all have ended.
func (r *round) injectBurst(ctx context.Context, burst []fault) error {
	leader, followers, err := r.cluster.FindRoles(ctx)
	if err != nil {
		return err
	}
	errs := make([]error, len(burst))
	var running sync.WaitGroup
	for i, f := range burst {
		in := r.newInjection(leader, followers)
		running.Go(func() {
			sleep(ctx, time.Duration(i)*in.pickDuration(250*time.Millisecond))
			r.recordFault(f.name, in.target)
			errs[i] = f.inject(in, ctx)
		})
	}
	running.Wait()
	return errors.Join(errs...)
}

func (r *round) recordFault(kind string, target *faultcluster.Node) {
	r.faultsMu.Lock()
	defer r.faultsMu.Unlock()
	r.Faults = append(r.Faults, FaultRecord{kind, target.Name, r.workload.getElapsed(), time.Now()})
}

func (r *round) collectStats() {
	r.Stats = Stats{
		Requests:         len(r.workload.operations),
		Numbers:          r.getHistory().CountNumbers(),
		Elections:        r.cluster.CountElections(),
		SnapshotInstalls: r.cluster.CountInLogs("caught up from a snapshot"),
		DiskFailures:     r.cluster.CountInLogs("check the disk's space and health"),
	}
	for _, op := range r.workload.operations {
		if op.Outcome == history.Unknown {
			r.Stats.UnknownOutcomes++
		} else if op.Replayed {
			r.Stats.Replays++
		}
	}
}

func pickRandom[T any](random *rand.Rand, choices []T) T { return choices[random.IntN(len(choices))] }

// sleep returns after duration, or when ctx ends.
func sleep(ctx context.Context, duration time.Duration) {
	select {
	case <-time.After(duration):
	case <-ctx.Done():
	}
}
