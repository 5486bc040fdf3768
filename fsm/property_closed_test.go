package fsm

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
)

// describeClosedCounters returns the values, spans and claims of each counter in
// current whose whole period is closed in closedIn. It leaves out a counter that
// has a hold in closedIn, which a close job has yet to expire, and one whose scope is deleted in latest.
func describeClosedCounters(closedIn, current, latest *state) map[key]string {
	descriptions := map[key]string{}
	for k, data := range current.scanPrefix(tableCounter.getPrefix()) {
		seq, id := closedIn.sequences.findSequenceByID(k.parseSequenceID()), CounterID(k[sequencePrefixLen:])
		if seq == nil || latest.scopes.checkNotDeleted(latest.sequences.findSequenceByID(seq.ID), id.getScopeID()) != nil {
			continue
		}
		period := current.sequences.findSequenceByID(seq.ID).Current.GetPeriod(id)
		if !closedIn.scopes.isClosed(seq, id.getScopeID(), period.Last) || hasHeldValue(closedIn, seq.ID, id) {
			continue
		}
		counter := parse[Counter](data)
		var description strings.Builder
		fmt.Fprintf(&description, "%s %s last=%d issued=%d", seq.Current.Key, period, counter.Last, counter.Issued)
		for _, t := range []table{tableIndex, tableGap, tableClaim} {
			for k, data := range current.scanPrefix(t.getSequencePrefix(seq.ID) + key(id)) {
				fmt.Fprintf(&description, " %c%d=%x", t, k.parseLastInt64(), data)
			}
		}
		descriptions[k] = description.String()
	}
	return descriptions
}

func hasHeldValue(s *state, sequence SequenceID, counter CounterID) bool {
	for k, data := range s.scanPrefix(tableGap.getSequencePrefix(sequence) + key(counter)) {
		if parseSpan(k, data).cause == CauseHeld {
			return true
		}
	}
	return false
}

// assertClosedCountersUnchanged fails if change creates or modifies a counter of a closed period.
func (machine *testMachine) assertClosedCountersUnchanged(change func()) {
	before := must(machine.OpenView())
	defer func() { check(before.Close()) }()
	change()
	diff := readView(machine.Machine, func(after *View) string {
		return cmp.Diff(describeClosedCounters(before.state, before.state, after.state), describeClosedCounters(before.state, after.state, after.state))
	})
	if diff != "" {
		machine.tb.Fatalf("a closed period changed (-before +after):\n%s", diff)
	}
}

// ticketDay is the model of one day's counter.
type ticketDay struct {
	last     int
	statuses map[int]Status
}

// predictResult updates the model for a command on value, and returns the first line that the command prints.
func (d *ticketDay) predictResult(verb string, value int, isClosed bool) (prefix string) {
	status := d.statuses[value]
	isInUse := status >= StatusClaimed
	switch {
	case verb == "explain":
		return fmt.Sprintf("A%d %s:", value, status)
	case verb == "import" && status >= StatusVoided && isClosed:
		return "0 imported"
	case verb == "void" && status == StatusVoided:
		return ""
	case verb == "void" && !isInUse:
		return "conflict"
	case isClosed:
		return "period_closed"
	}
	switch verb {
	case "reserve":
		for d.last++; d.statuses[d.last] != StatusUnissued; {
			d.last++
		}
		d.statuses[d.last] = StatusIssued
		return fmt.Sprint("A", d.last)
	case "claim":
		if status != StatusUnissued {
			return "conflict"
		}
		d.statuses[value] = StatusClaimed
		return fmt.Sprint("A", value)
	case "void":
		d.statuses[value] = StatusVoided
		return ""
	default:
		return d.predictImport(value)
	}
}

func (d *ticketDay) predictImport(value int) (prefix string) {
	for ; d.last < value; d.last++ {
		d.statuses[d.last+1] = max(d.statuses[d.last+1], StatusSkipped)
	}
	if d.statuses[value] != StatusSkipped {
		return "0 imported"
	}
	d.statuses[value] = StatusImported
	return "1 imported"
}

// TestRepeatingNumbersFollowTheirDate compares a sequence that does not print its
// daily period with a model that has one counter for each day.
func TestRepeatingNumbersFollowTheirDate(t *testing.T) {
	runForSeeds(t, 4, func(t *testing.T, random *rand.Rand) {
		s := &scenario{testMachine: newTestMachine(t)}
		s.runLine("define tickets A{seq} reset=daily allow_repeats")
		days, closedThrough := map[string]*ticketDay{}, ""
		for range 300 {
			if random.IntN(25) == 0 {
				s.now = s.now.Add(24 * time.Hour)
			}
			daysBack := pickRandom(random, 0, 0, 1, 2, 3)
			date, dateOption := s.now.AddDate(0, 0, -daysBack).Format(time.DateOnly), ""
			if daysBack > 0 {
				dateOption = " date=" + date
			}
			if daysBack >= 2 && random.IntN(10) == 0 {
				s.runLine("close tickets " + date + " reopen")
				closedThrough = date
				continue
			}
			if days[date] == nil {
				days[date] = &ticketDay{statuses: map[int]Status{}}
			}
			verb, value := pickRandom(random, "reserve", "reserve", "claim", "void", "import", "explain"), 1+random.IntN(days[date].last+4)
			line := fmt.Sprintf("%s tickets A%d%s", verb, value, dateOption)
			expected, actual := days[date].predictResult(verb, value, date <= closedThrough), strings.Join(s.runLine(line), "")
			if actual != expected && (expected == "" || verb == "reserve" && expected[0] == 'A' || !strings.HasPrefix(actual, expected)) {
				t.Fatalf("%s on %s gives %q, expected %q", line, date, actual, expected)
			}
		}
	})
}
