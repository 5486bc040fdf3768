package fsm

import (
	"crypto/sha256"
	"encoding/binary"
	"flag"
	"fmt"
	"io"
	"maps"
	"math/rand/v2"
	"slices"
	"testing"
	"time"

	"github.com/cockroachdb/pebble/v2/vfs"
)

var simulationSteps = flag.Int("steps", 20_000, "steps of the simulation for each seed")

// TestSimulation runs three machines, their batchers and their callers on one goroutine, so a seed
// repeats a run exactly. Raft is reduced to its guarantee, one committed log; everything else is
// random. Batches and their results are lost, duplicated and reordered, a deposed leader's entries
// commit late or never, clocks disagree across midnight, and nodes lose power or install snapshots.
func TestSimulation(t *testing.T) {
	seen := map[string]int{}
	runForSeeds(t, 2, func(t *testing.T, random *rand.Rand) { runSimulation(t, random, *simulationSteps, seen) })
	for _, event := range []string{"acknowledged", "batch resent", "batch replayed", "batch dropped", "key replayed", "leader changed", "power lost", "snapshot installed"} {
		if seen[event] == 0 {
			t.Errorf("the simulation never produced this event: %s", event)
		}
	}
	t.Log(seen)
}

func TestSimulationRepeatsFromItsSeed(t *testing.T) {
	run := func() [32]byte { return runSimulation(t, rand.New(rand.NewPCG(1, 1)), 2000, map[string]int{}) }
	if first, second := run(), run(); first != second {
		t.Error("one seed gave two states")
	}
}

// request is one reserve of a caller. Its name is its actor in the ledger.
type request struct {
	name     string
	sequence string
	command  []byte
	mayRetry bool // it has a key or a reference
	numbers  []string
}

// simNode is a node's disk and the process that runs on it.
type simNode struct {
	*Machine
	fs       *vfs.MemFS
	skew     time.Duration
	batch    Batch // the one in flight, if it has commands
	inFlight []*request
	waiting  []*request
}

type simulation struct {
	*rand.Rand
	t           *testing.T
	eventCounts map[string]int
	now         time.Time
	nodes       [3]*simNode
	leader      *simNode

	// These three are the network.
	forwarded    []Batch
	proposed     [][]byte
	batchResults []BatchResult

	log      [][]byte
	outcomes [][32]byte // of each entry, from the first node to apply it
	applied  map[batchID]bool
	requests []*request
}

type batchID struct {
	session SessionID
	serial  uint64
}

var simulatedSequences = map[string]string{"plain": "P{seq}", "daily": "{yyyyMMdd}-{seq:4}", "random": "{random:9}"}

func runSimulation(t *testing.T, random *rand.Rand, steps int, seen map[string]int) [32]byte {
	machine := newTestMachine(t)
	for _, name := range slices.Sorted(maps.Keys(simulatedSequences)) {
		check(machine.defineSequence(name, newDefinition(simulatedSequences[name])))
	}
	// Midnight falls in the middle of the run.
	const stepTime = time.Millisecond
	start := time.Date(2025, 1, 1, 0, 0, 0, 0, time.UTC).Add(-time.Duration(steps/2) * stepTime)
	s := &simulation{Rand: random, t: t, eventCounts: seen, now: start, log: machine.log, applied: map[batchID]bool{}}
	for i := range s.nodes {
		n := &simNode{fs: vfs.NewCrashableMem(), skew: time.Duration(i-1) * 5 * time.Second}
		s.nodes[i], s.leader = n, n
		s.startNode(n)
		defer func() { check(n.Close()) }()
		s.applyRemainingEntries(n)
	}
	for range steps {
		s.now = s.now.Add(stepTime)
		s.runStep()
	}
	seen["steps"] += steps
	s.drainRequests()
	return s.verifyState()
}

func (s *simulation) startNode(n *simNode) {
	n.Machine = must(Open("state", Options{FS: n.fs}))
	n.batch, n.inFlight, n.waiting = Batch{}, nil, nil
	binary.BigEndian.PutUint64(n.batch.Session[:], s.Uint64())
}

func (s *simulation) pickNode() *simNode { return s.nodes[s.IntN(len(s.nodes))] }

// deliverMessage delivers a random message of network. It drops some messages and duplicates others.
func deliverMessage[T any](s *simulation, network *[]T, receive func(T)) {
	if len(*network) == 0 {
		return
	}
	i := s.IntN(len(*network))
	message, roll := (*network)[i], s.IntN(20)
	if roll > 0 {
		*network = slices.Delete(*network, i, i+1)
	}
	if roll != 1 {
		receive(message)
	}
}

func (s *simulation) runStep() {
	n := s.pickNode()
	switch roll := s.IntN(10_000); {
	case roll < 4:
		s.injectPowerLoss(n)
	case roll < 8:
		s.injectPowerLoss(n) // so that it is behind
		s.installSnapshot(n, s.pickNode())
	case roll < 14:
		must(n.Sync())
	case roll < 100:
		s.leader = n
		s.eventCounts["leader changed"]++
	case roll < 300:
		s.resendBatch(n)
	case roll < 1300:
		n.waiting = append(n.waiting, s.newRequest())
	case roll < 1500 && len(s.requests) > 0: // a caller retries after a timeout or a lost response
		if r := s.requests[max(len(s.requests)-1-s.IntN(50), 0)]; r.mayRetry {
			n.waiting = append(n.waiting, r)
		}
	case roll < 3000:
		s.forwardBatch(n)
	case roll < 4000:
		s.proposeEntry()
	case roll < 5000:
		deliverMessage(s, &s.proposed, func(entry []byte) { s.log = append(s.log, entry) })
	case roll < 8000:
		for range 1 + s.IntN(4) {
			s.applyNext(n)
		}
	default:
		deliverMessage(s, &s.batchResults, s.receiveBatchResult)
	}
}

func (s *simulation) newRequest() *request {
	r := &request{name: fmt.Sprint(pickRandom(s.Rand, "r", "r."), len(s.requests)), sequence: pickRandom(s.Rand, "plain", "daily", "random")}
	op := &Reserve{Items: []ReserveItem{{Sequence: r.sequence, Count: pickRandom[int64](s.Rand, 1, 1, 3)}}}
	switch s.IntN(3) {
	case 0:
		op.Key, r.mayRetry = NewIdempotencyKey(r.name), true
	case 1:
		op.Items[0].Reference, r.mayRetry = r.name, true
	}
	r.command = (&Command{Tenant: "default", Attribution: Attribution{Actor: r.name}, Operation: op}).Encode(Version)
	s.requests = append(s.requests, r)
	return r
}

func (s *simulation) forwardBatch(n *simNode) {
	if n.inFlight != nil || n.waiting == nil {
		return
	}
	n.inFlight, n.waiting = n.waiting, nil
	n.batch = Batch{Session: n.batch.Session, Serial: n.batch.Serial + 1}
	for _, r := range n.inFlight {
		n.batch.Commands = append(n.batch.Commands, r.command)
	}
	s.forwarded = append(s.forwarded, n.batch)
}

func (s *simulation) resendBatch(n *simNode) {
	if n.inFlight != nil {
		s.forwarded = append(s.forwarded, n.batch)
		s.eventCounts["batch resent"]++
	}
}

func (s *simulation) proposeEntry() {
	var batches []Batch
	for range 1 + s.IntN(3) {
		deliverMessage(s, &s.forwarded, func(b Batch) { batches = append(batches, must(ParseBatch(b.AppendTo(nil)))) })
	}
	// A leader applies its predecessors' entries before it encodes its first.
	if batches != nil && s.leader.GetAppliedIndex() >= uint64(len(simulatedSequences)) {
		s.proposed = append(s.proposed, must(s.leader.EncodeEntry(newEntryContext(s.now.Add(s.leader.skew), time.Second), batches)))
	}
}

func (s *simulation) applyNext(n *simNode) {
	index := int(n.GetAppliedIndex())
	if index == len(s.log) {
		return
	}
	batchResults := must(n.Apply(uint64(index+1), s.log[index])).BatchResults
	var encoded []byte
	for _, r := range batchResults {
		encoded = r.AppendTo(encoded)
		if n == s.leader || r.Session == n.batch.Session {
			s.batchResults = append(s.batchResults, must(ParseBatchResult(r.AppendTo(nil))))
		}
	}
	if outcome := sha256.Sum256(encoded); index == len(s.outcomes) {
		s.outcomes = append(s.outcomes, outcome)
		s.countBatchResults(batchResults)
	} else if outcome != s.outcomes[index] {
		s.t.Fatalf("entry %d gave two different results", index+1)
	}
}

func (s *simulation) countBatchResults(batchResults []BatchResult) {
	for _, r := range batchResults {
		id := batchID{r.Session, r.Serial}
		if r.Dropped {
			s.eventCounts["batch dropped"]++
		} else if s.applied[id] {
			s.eventCounts["batch replayed"]++
		}
		s.applied[id] = true
	}
}

func (s *simulation) applyRemainingEntries(n *simNode) {
	for int(n.GetAppliedIndex()) < len(s.log) {
		s.applyNext(n)
	}
}

func (s *simulation) receiveBatchResult(batchResult BatchResult) {
	for _, n := range s.nodes {
		if n.inFlight == nil || batchResult.Session != n.batch.Session || batchResult.Serial != n.batch.Serial {
			continue
		}
		if batchResult.Dropped {
			s.t.Fatal("a batch was dropped while its session still waited for it")
		}
		if n.GetAppliedIndex() < uint64(len(simulatedSequences)) {
			s.applyRemainingEntries(n) // it needs the definitions to print
		}
		for i, r := range n.inFlight {
			s.recordResult(n, r, must(ParseResult(batchResult.Results[i])))
		}
		n.inFlight = nil
	}
}

func (s *simulation) recordResult(n *simNode, r *request, result Result) {
	if result.Error != nil {
		s.t.Fatalf("%s was rejected: %v", r.name, result.Error)
	}
	numbers := formatNumbers(must(n.FindRevision(&result.Allocations[0])), &result.Allocations[0])
	if r.numbers != nil && !slices.Equal(r.numbers, numbers) {
		s.t.Fatalf("%s got %v, and then %v", r.name, r.numbers, numbers)
	}
	r.numbers = numbers
	if s.eventCounts["acknowledged"]++; result.Replayed {
		s.eventCounts["key replayed"]++
	}
}

// injectPowerLoss discards the node's unsynced data. Its callers retry on another node if their requests are
// idempotent.
func (s *simulation) injectPowerLoss(n *simNode) {
	pendingRequests := slices.Concat(n.inFlight, n.waiting)
	disk := n.fs.CrashClone(vfs.CrashCloneCfg{})
	check(n.Close())
	n.fs = disk
	s.startNode(n)
	for _, r := range pendingRequests {
		if other := s.pickNode(); r.mayRetry {
			other.waiting = append(other.waiting, r)
		}
	}
	s.eventCounts["power lost"]++
}

func (s *simulation) installSnapshot(n, from *simNode) {
	s.applyRemainingEntries(from)
	if from.GetAppliedIndex() > n.GetAppliedIndex() {
		check(n.Replace(newPairReader(dumpState(from.Machine), io.EOF)))
		s.eventCounts["snapshot installed"]++
	}
}

// drainRequests runs without node faults until no request is pending.
func (s *simulation) drainRequests() {
	for slices.ContainsFunc(s.nodes[:], func(n *simNode) bool { return n.inFlight != nil || n.waiting != nil }) {
		for _, n := range s.nodes {
			s.forwardBatch(n)
			s.resendBatch(n)
			s.applyRemainingEntries(n)
		}
		for len(s.forwarded)+len(s.proposed)+len(s.batchResults) > 0 {
			s.proposeEntry()
			deliverMessage(s, &s.proposed, func(entry []byte) { s.log = append(s.log, entry) })
			deliverMessage(s, &s.batchResults, s.receiveBatchResult)
		}
	}
}

// verifyState compares the results that callers received with the ledger, and returns the state's hash.
func (s *simulation) verifyState() [32]byte {
	for _, n := range s.nodes {
		s.applyRemainingEntries(n)
		if computeHash(n.Machine) != computeHash(s.nodes[0].Machine) {
			s.t.Fatal("two nodes have different states at one index")
		}
	}
	v := must(s.leader.OpenView())
	defer func() { check(v.Close()) }()
	recorded, texts := map[string][]string{}, map[string]bool{}
	for name := range simulatedSequences {
		seq, issued := must(v.GetSequence("default", name)), map[CounterID]int64{}
		for at, more := Cursor(""), true; more; more = at != "" {
			at = must(v.ScanLedger(seq, Query{}, at, func(r *Record) bool {
				if recorded[r.Attribution.Actor] != nil {
					s.t.Fatalf("%s took effect twice", r.Attribution.Actor)
				}
				recorded[r.Attribution.Actor] = formatNumbers(r.Revision, &r.Allocation)
				for _, text := range recorded[r.Attribution.Actor] {
					if texts[text] {
						s.t.Fatalf("%s was issued twice", text)
					}
					texts[text] = true
					issued[r.Allocation.Counter]++
				}
				return true
			}))
		}
		for id, count := range issued {
			if last := must(v.GetLastValue(seq, id)); last != count {
				s.t.Fatalf("a counter of %s has last=%d, and the ledger has %d of its values", name, last, count)
			}
		}
	}
	for _, r := range s.requests {
		if (r.numbers != nil || r.mayRetry) && (r.numbers == nil || !slices.Equal(r.numbers, recorded[r.name])) {
			s.t.Fatalf("%s received %v, and the ledger has %v", r.name, r.numbers, recorded[r.name])
		}
	}
	return must(v.ComputeHash())
}
