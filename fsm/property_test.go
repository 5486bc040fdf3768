package fsm

import (
	"flag"
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"time"

	"example.com/numero/internal/catalog"

	"example.com/numero/internal/errorcode"
)

var (
	firstSeed = flag.Uint64("seed", 1, "the first seed of the property test and the simulation")
	seedCount = flag.Uint64("seeds", 0, "how many seeds each of them runs, in place of its short default")
)

func runForSeeds(t *testing.T, short uint64, run func(t *testing.T, random *rand.Rand)) {
	if *seedCount > 0 {
		short = *seedCount
	}
	for seed := *firstSeed; seed < *firstSeed+short && !t.Failed(); seed++ {
		t.Run(fmt.Sprint("seed=", seed), func(t *testing.T) { run(t, rand.New(rand.NewPCG(seed, 0))) })
	}
}

func newProperty(s *scenario, random *rand.Rand, successCounts map[string]int) *property {
	return &property{
		scenario: s, Rand: random, partsByFormat: map[string]definitionParts{},
		expectedStatuses: map[number]Status{}, sequenceByText: map[string]string{}, integers: map[number]bool{}, successCounts: successCounts,
	}
}

// TestNoTextTwice applies random commands to a few sequences whose formats are likely to collide.
// Commands that share an entry were all prepared before it, so they also race each other.
func TestNoTextTwice(t *testing.T) {
	taken := map[string]int{}
	runForSeeds(t, 20, func(t *testing.T, random *rand.Rand) {
		p := newProperty(&scenario{testMachine: newTestMachine(t)}, random, taken)
		p.isExtended = random.IntN(2) == 0
		defer func() {
			if t.Failed() {
				t.Log("after these commands:\n" + strings.Join(p.script, "\n"))
			}
		}()
		for range 150 {
			p.runStep()
		}
		p.runDueTicks()
		readView(p.Machine, func(v *View) bool { p.checkStatuses(v); return checkValueCoverage(t, v) })
		p.checkReplica(func(replica *Machine) {
			if random.IntN(4) == 0 {
				clearCaches(replica)
			}
		})
	})
	for _, verb := range []string{"define", "edit", "delete", "reserve", "hold", "confirm", "advance", "claim", "void", "import", "close", "reopen", "erase", "restore", "restart", "range", "delete-scope", "legacy import", "integer reserve", "rejection in a closed period"} {
		if taken[verb] == 0 && *seedCount == 0 {
			t.Errorf("no %s succeeded, so the test says nothing of it", verb)
		}
	}
	t.Log("commands that succeeded:", taken)
}

type number struct{ sequence, scope, text string }

// These expected statuses extend those that ExplainNumber returns.
const (
	statusLost   = StatusUnknown  // issued after the backup that was restored
	statusLegacy = StatusUnissued // another system's; its value may be on record under another text
)

type property struct {
	*scenario
	generator
	expectedStatuses map[number]Status
	sequenceByText   map[string]string // the sequence that issued each text of the namespace
	integers         map[number]bool   // the values of integer reserves
	statusesAtBackup map[number]Status
	latest           time.Time
	script           []string
	successCounts    map[string]int
	allocatedNumbers []number
}

func (p *property) runStep() {
	switch roll := p.IntN(100); {
	case roll < 8:
		p.latest = getLaterTime(p.latest, p.now)
		p.now = p.now.Add(pickRandom(p.Rand, -26*time.Hour, -5*time.Second, time.Minute, time.Hour, 13*time.Hour, 20*24*time.Hour, 200*24*time.Hour))
		p.script = append(p.script, "clock "+p.now.Format(time.RFC3339))
	case roll < 12:
		p.script = append(p.script, "tick")
		p.assertClosedCountersUnchanged(func() { p.runDueTicks() })
	case roll < 13 && p.backup == nil:
		p.script = append(p.script, "backup")
		p.backup, p.statusesAtBackup = dumpState(p.Machine), maps.Clone(p.expectedStatuses)
	case roll < 20 && p.backup != nil:
		p.restoreBackup()
	default:
		p.applyRandomEntry()
	}
}

func getLaterTime(a, b time.Time) time.Time { return time.Unix(max(a.Unix(), b.Unix()), 0).UTC() }

// restoreBackup restores the backup, with the smallest skip for which uniqueness is guaranteed.
func (p *property) restoreBackup() {
	lasts := func(pairs []pair) map[string]int64 {
		byKey := map[string]int64{}
		for _, pair := range pairs {
			if table(pair.key[0]) == tableCounter {
				byKey[string(pair.key)] = parse[Counter](pair.value).Last + 1
			}
		}
		return byKey
	}
	var skip int64
	before := lasts(p.backup)
	for k, last := range lasts(dumpState(p.Machine)) {
		skip = max(skip, last-before[k])
	}
	for n, status := range p.expectedStatuses {
		switch was, known := p.statusesAtBackup[n]; {
		case known && was != StatusHeld:
			p.expectedStatuses[n] = was
		case known || status == StatusIssued || status == StatusHeld:
			p.expectedStatuses[n] = statusLost
		default:
			delete(p.expectedStatuses, n) // claims are lost with the cluster
		}
	}
	p.now = getLaterTime(p.latest, p.now)
	p.script = append(p.script, "clock "+p.now.Format(time.RFC3339), "restore")
	p.restore(p.backup)
	p.backup = nil
	p.applyRandomEntry()
	p.script = append(p.script, fmt.Sprint("unseal skip=", skip), "tick")
	p.assertClosedCountersUnchanged(func() {
		p.applyOperation(&Unseal{Skip: skip})
		p.runDueTicks()
	})
	p.successCounts["restore"]++
}

func (p *property) applyRandomEntry() {
	var ops []Operation
	var commands [][]byte
	var lines []string
	for range 1 + p.IntN(4) {
		line := p.generateCommand(p.testMachine, p.allocatedNumbers, p.backup == nil) // uniqueness is not guaranteed for an edit that the backup lacks
		verb, rest, _ := strings.Cut(line, " ")
		items := parseItems(rest)
		if op, err := p.parseOperation(verb, items[0], items); err == nil {
			ops, commands, lines = append(ops, op), append(commands, p.encodeOperation(op)), append(lines, line)
		}
	}
	p.script = append(append(p.script, "# one entry"), lines...)
	var results []Result
	applyEntry := func() { results = p.applyCommands(commands...) }
	isSealed := readView(p.Machine, (*View).GetSeal) != nil
	if isSealed || slices.ContainsFunc(lines, func(line string) bool { return strings.HasSuffix(line, " reopen") }) {
		applyEntry()
	} else {
		p.assertClosedCountersUnchanged(applyEntry)
	}
	for i, result := range results {
		if _, isReserve := ops[i].(*Reserve); !isReserve && result.Error != nil && result.Error.Code == errorcode.PeriodClosed {
			p.successCounts["rejection in a closed period"]++
		}
		if result.Error == nil {
			verb, _, _ := strings.Cut(lines[i], " ")
			p.successCounts[verb]++
			p.checkResult(ops[i], result)
		}
	}
}

func (p *property) recordAllocation(allocation *Allocation, scope string, status Status) {
	r := must(p.FindRevision(allocation))
	for _, text := range formatNumbers(r, allocation) {
		n := number{r.Key, scope, text}
		if _, twice := p.expectedStatuses[n]; twice {
			p.tb.Fatalf("%v was allocated twice", n)
		}
		p.expectedStatuses[n] = status
		p.allocatedNumbers = append(p.allocatedNumbers, n)
		if r.Namespace != "" {
			if other := p.sequenceByText[text]; other != "" && other != r.Key {
				p.tb.Fatalf("%s and %s both issued %s in one namespace", other, r.Key, text)
			}
			p.sequenceByText[text] = r.Key
		}
	}
}

// recordIntegers fails if a client that is told only the last value would use an integer twice.
func (p *property) recordIntegers(item *ReserveItem, allocation *Allocation) {
	for value := allocation.Last - item.Count + 1; value <= allocation.Last; value++ {
		integer := number{item.Sequence, item.Scope, fmt.Sprint(value)}
		if p.integers[integer] || slices.Contains(allocation.Claimed, value) {
			p.tb.Fatalf("the integer %v was issued twice", integer)
		}
		p.integers[integer] = true
	}
	p.successCounts["integer reserve"]++
}

func (p *property) checkResult(op Operation, result Result) {
	switch op := op.(type) {
	case *Define:
		if op.Basis.Used > 0 && must(DecodeOutput(op, result)).Changed {
			p.successCounts["edit"]++
			if op.Restart {
				p.successCounts["restart"]++
			}
		}
	case *Close:
		if must(DecodeOutput(op, result)).Reopened {
			p.successCounts["reopen"]++
		}
	case *Reserve:
		for i, item := range op.Items {
			n := number{item.Sequence, item.Scope, item.Number}
			switch {
			case item.Number == "":
				p.recordAllocation(&result.Allocations[i], item.Scope, StatusIssued)
				if item.IsInteger {
					p.recordIntegers(&item, &result.Allocations[i])
				}
			case p.expectedStatuses[n] != StatusHeld:
				p.tb.Fatalf("%v was confirmed, but was %s", n, p.expectedStatuses[n])
			default:
				p.expectedStatuses[n] = StatusIssued
				p.successCounts["confirm"]++
			}
		}
	case *Hold:
		n := number{op.Item.Sequence, op.Item.Scope, p.formatNumbers(&result.Allocations[0])[0]}
		if renewed := p.expectedStatuses[n] == StatusHeld && p.holders[n] == op.Item.Holder; !renewed {
			p.recordAllocation(&result.Allocations[0], n.scope, StatusHeld)
			p.recordHold(n, op.Item.Holder)
		}
	case *Claim:
		p.recordAllocation(&result.Allocations[0], op.Position.Scope, StatusClaimed)
	case *Void:
		if n := (number{op.Sequence, getGeneratedScope(&result.Allocations[0]), op.Number}); p.expectedStatuses[n] != statusLegacy {
			p.expectedStatuses[n] = StatusVoided
		}
	case *Import:
		r := must(p.FindRevision(&Allocation{Sequence: p.findSequence(op.Sequence).ID, Revision: op.Revision}))
		for _, row := range op.Rows {
			if row.isLegacy() {
				p.successCounts["legacy import"]++
			} else if row.IsLast {
				continue
			}
			allocation := r.newAllocation(0, &row.Position, r.GetCounterID(&row.Position))
			n := number{op.Sequence, row.Scope, r.FormatNumber(&allocation, row.Value)}
			if _, known := p.expectedStatuses[n]; !known {
				p.expectedStatuses[n] = statusLegacy
			}
		}
	}
}

// getGeneratedScope does not read the state, in which the scope may be erased.
func getGeneratedScope(allocation *Allocation) string {
	return map[scopeID]string{getScopeID("x"): "x", getScopeID("y"): "y"}[allocation.Counter.getScopeID()]
}

// checkStatuses checks that ExplainNumber agrees with the results that callers received.
func (p *property) checkStatuses(v *View) {
	for n, status := range p.expectedStatuses {
		got := must(v.ExplainNumber(must(v.GetSequence(p.tenant, n.sequence)), n.scope, n.text, Date{}))
		switch {
		case got.Status == status, status == statusLegacy, p.holders[n] != "" && status != StatusIssued && got.Status == StatusExpired:
		case got.Detail.ID == catalog.StatusScopeDeleted().ID:
		// Erasing a variable that is not in per removes what told the numbers of one value apart.
		case got.isUndecided:
		// Imports, voids and advances since the restore may have recorded a lost value.
		case status == statusLost && got.Status != StatusIssued && (got.Status != StatusUnissued || strings.HasPrefix(got.Detail.String(), "its value went to")):
		default:
			p.tb.Fatalf("%v is %s, but explain says %s: %s", n, status, got.Status, got.Detail)
		}
	}
}

// checkValueCoverage checks that exactly one ledger record or skip covers each value up to a counter's
// last, except for values between two steps.
func checkValueCoverage(t *testing.T, v *View) bool {
	s := v.state
	for k, data := range s.scanPrefix(tableCounter.getPrefix()) {
		seq, id, last := s.sequences.findSequenceByID(k.parseSequenceID()), CounterID(k[sequencePrefixLen:]), parse[Counter](data).Last
		var start, step int64
		for _, r := range must(v.ListRevisions(seq, seq.Revision, int(seq.Revision))) {
			start, step = max(start, r.Spec.Start), max(step, r.Spec.Step)
		}
		if granted := s.ranges.findRangeOfCounter(seq.ID, id); granted != nil {
			start = max(start, granted.First)
		}
		accounts := map[int64]int{}
		for k, data := range s.scanPrefix(tableIndex.getSequencePrefix(seq.ID) + key(id)) {
			sp := parseSpan(k, data)
			for value := sp.first; value <= sp.last; value += sp.step {
				accounts[value]++
				found, _ := s.spans.findSpan(tableIndex.getSequencePrefix(seq.ID)+key(id), value)
				if found != sp || s.ledger.findRecord(seq.ID, sp.page, id, value, Kind.isIndexed) == nil {
					t.Fatalf("%s: the index does not lead to the record of value %d", seq.Current.Key, value)
				}
			}
		}
		for k, data := range s.scanPrefix(tableGap.getSequencePrefix(seq.ID) + key(id)) {
			for gap, value := parseSpan(k, data), k.parseLastInt64(); value <= gap.last; value++ {
				// A number of a lost cluster may be voided, though it has no record.
				if gap.cause.isSkip() || gap.cause == CauseVoided && accounts[value] == 0 {
					accounts[value]++
				}
			}
		}
		for value, run := int64(0), int64(0); value <= last; value++ {
			run++
			if accounts[value] > 0 || value < start {
				run = 0
			}
			if accounts[value] > 1 || run >= step {
				t.Fatalf("%s: value %d is covered by %d spans in: %s", seq.Current.Key, value, accounts[value], describeCounterRecords(v, seq, id))
			}
		}
	}
	return true
}

func describeCounterRecords(v *View, seq *Sequence, id CounterID) (text string) {
	must(v.ScanLedger(seq, Query{}, "", func(r *Record) bool {
		if r.Allocation.Counter == id {
			text += fmt.Sprintf("%s %d..%d step %d %s; ", r.Kind, r.Allocation.First, r.Allocation.Last, r.Revision.Spec.Step, r.Reason)
		}
		return true
	}))
	return text
}
