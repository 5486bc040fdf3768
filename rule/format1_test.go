package rule

import (
	"fmt"
	"math/rand/v2"
	"os"
	"strings"
	"testing"
)

// generateFormat1Spec returns a random definition in the vocabulary of format 1.
func generateFormat1Spec(rng *rand.Rand) Spec {
	bodies := strings.Fields("{seq} {seq:3} {seq:001} {seq:20} {random:1} {random:6:} {random:5:alpha} {random:30:alnum} {random:4:digits} {uuid}")
	pieces := strings.Fields(`- / A 0 20 é ｛yyyy｝ {$a|X} {$b|7-1} {$range|} {yyyy} {yy} {MM} {dd} {HHmm} {yyyy-MM} {quarter} {isoyear} {isoweek}
		{fy} {fy:2} {fyend} {check:luhn} {check:gs1} {check:mod97}`)
	format := bodies[rng.IntN(len(bodies))]
	for range rng.IntN(6) {
		if piece := pieces[rng.IntN(len(pieces))]; rng.IntN(3) == 0 {
			format += piece
		} else {
			format = piece + format
		}
	}
	spec := Spec{Format: format, Start: 1, Step: 1, FiscalStartMonth: 1 + rng.IntN(4), MaxLength: 128}
	if rng.IntN(3) == 0 {
		spec.Reset = Reset(rng.IntN(8))
	}
	if strings.Contains(format, "$a") && rng.IntN(2) == 0 {
		spec.Per = []string{"a"}
	}
	return spec
}

// describeFormat1Behavior returns one line for each definition that is accepted:
// what it prints, and whether it may follow the previous one or share its namespace.
func describeFormat1Behavior(definitionCount int) (lines []string, accepted []*Rule) {
	rng := rand.New(rand.NewPCG(1, 15))
	for range definitionCount {
		r, err := buildRule(generateFormat1Spec(rng))
		at, value := DayOf(2001, 1, 1).Civil()+Civil(rng.IntN(90*365*secondsPerDay)), 1+rng.Int64N(2000)
		if err != nil || r.CheckSelf() != nil {
			continue
		}
		accepted = append(accepted, r)
		previous := accepted[max(len(accepted)-2, 0)]
		bound, _ := r.Bind(nil)
		printer := r.NewPrinter(at, bound, testSecret)
		number := printer.Append(nil, min(value, r.limit))
		lines = append(lines, fmt.Sprint(r.spec.Format, " ", r.reset, " ", string(number), " ", r.CheckEdit(previous) == nil, r.CheckNeighbour(previous) == nil))
	}
	return lines, accepted
}

// The golden file is the output of describeFormat1Behavior at commit 950376f. Never regenerate it.
func TestFormat1DefinitionsBehaveAsReleased(t *testing.T) {
	golden, err := os.ReadFile("testdata/format1_definitions.golden")
	if err != nil {
		t.Fatal(err)
	}
	actual, accepted := describeFormat1Behavior(800)
	for index, expected := range strings.Split(string(golden), "\n") {
		if index >= len(actual) || actual[index] != expected {
			t.Fatalf("line %d is %q, expected %q", index+1, actual[min(index, len(actual)-1)], expected)
		}
		if !accepted[index].FitsFormat1() {
			t.Errorf("%s does not fit format 1", accepted[index].spec.Format)
		}
	}
}
