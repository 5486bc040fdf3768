package rule

import (
	"flag"
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
)

var bruteRounds = flag.Int("brute", 400, "how many random pairs of definitions to check against brute force")

// A testDomain contains the pieces of its formats, and the requests that are enumerated.
type meaning struct {
	at    Civil
	value int64
	per   string
}

// A testDomain is the pieces that its formats are made of, and the draws that are tried.
type testDomain struct {
	pieces []string
	// bodies are the tokens that print the value, or nil for {seq:1} to {seq:3}.
	bodies []string
	// configure sets fields besides the format, unless it is nil.
	configure func(*rand.Rand, *Spec)
	days      []Day
	// hours are the hours of each day, or nil for midnight alone.
	hours []Civil
	// alphabet is what variables hold, up to two characters of it.
	alphabet []string
	highest  []int64
	// complete is set if the enumerated requests are all that the formats allow.
	complete bool
}

func daysAround(years ...int) (days []Day) {
	for _, y := range years {
		for _, offset := range []Day{-3, -1, 0, 1, 3, 6, 11, 31, 32, 90, 91, 305, 334} {
			days = append(days, DayOf(y, 1, 1)+offset)
		}
	}
	return days
}

var testDomains = map[string]testDomain{
	"counters": {pieces: []string{"0", "1", "10", "-", "A"}, days: []Day{20000}, highest: []int64{3, 9, 10, 12, 99, 101, 120, 1005}, complete: true},
	"variables": {
		pieces: []string{"{$a}", "{$b}", "{$a|}", "{$b|1}", "-", "-", "1", "é", "{check:luhn}"},
		days:   []Day{20000}, alphabet: []string{"0", "1", "-", "é"}, highest: []int64{2, 11},
	},
	"dates": {
		pieces: []string{"{yyyy}", "{yy}", "{MM}", "{dd}", "{quarter}", "{isoyear}", "{isoweek}", "{fy}", "{fyend:2}", "{yyMM}", "20", "1", "-"},
		days:   daysAround(1971, 2001, 2011, 2012, 2020, 2021, 2024, 2025, 2101, 2120), highest: []int64{2, 12},
	},
	"both": {
		pieces: []string{"{$a}", "{$a|}", "{yy}", "{yyyy}", "{quarter}", "{MM}", "2", "-"},
		days:   daysAround(2011, 2021), alphabet: []string{"1", "2"}, highest: []int64{2},
	},
	"spelled dates": {
		pieces: strings.Fields("{yyyy} {yy} {yy} {y} {M} {MM} {d} {dd} {doy} {MMM} {month:roman} {month:letter} {year:buddhist} {year:minguo} {fy} 1 I -"),
		days:   daysAround(2011, 2012, 2021, 2026, 2554), highest: []int64{2, 12},
		configure: func(_ *rand.Rand, s *Spec) { s.FiscalStartDay = map[int]int{2: 2, 4: 2}[s.FiscalStartMonth] },
	},
	"hours": {
		pieces: strings.Fields("{yyMMdd} {yyMMdd} {yyMMddHH} {yy}{doy} {HH} {HH} {dd} 1 -"), days: daysAround(2011), hours: []Civil{0, 1, 11, 12}, highest: []int64{2, 12},
		configure: func(rng *rand.Rand, s *Spec) {
			s.Reset, s.DayStartMinute = pickRandom(rng, []Reset{s.Reset, Hourly}), pickRandom(rng, []int{0, 240})
		},
	},
	"numerals": {
		pieces: strings.Fields("0 1 A B X - {check:mod11_2} {check:mod37_36} {check:belgian}"), days: []Day{20000}, highest: []int64{3, 9, 17, 40, 233},
		bodies: strings.Fields("{seq:2} {seq:1:hex} {seq:2:hex} {seq:2:alpha} {seq:1:base36} {seq:2:crockford} {seq:2:custom} {seq:A0} {seq:A1} {seq:0A} {seq:A-01}"),
		configure: func(rng *rand.Rand, s *Spec) {
			if strings.Contains(s.Format, "custom") {
				s.Alphabet = pickRandom(rng, []string{"01", "10", "BA-", "X0123"})
			}
		},
	},
	"listed values and ranges": {
		pieces: strings.Fields("{$a} {$b|} {range} - 1 é {check:rf}"), days: []Day{20000}, alphabet: []string{"1", "-", "é"}, highest: []int64{2, 11},
		configure: func(rng *rand.Rand, s *Spec) {
			s.Ranges = strings.Contains(s.Format, "{range}")
			for _, name := range slices.Sorted(maps.Keys(s.Vars)) {
				s.Vars[name] = VarSpec{Values: pickRandom(rng, [][]string{{"1"}, {"1", "11"}, {"-", "1-", "-1"}, {"é", "é1", "éé"}})}
			}
		},
	},
}

func pickRandom[T any](rng *rand.Rand, choices []T) T { return choices[rng.IntN(len(choices))] }

func (domain testDomain) pickBody(rng *rand.Rand) string {
	if domain.bodies == nil {
		return fmt.Sprintf("{seq:%d}", 1+rng.IntN(3))
	}
	return pickRandom(rng, domain.bodies)
}

func (domain testDomain) listTimes() (times []Civil) {
	for _, day := range domain.days {
		if domain.hours == nil {
			times = append(times, day.Civil())
		}
		for _, hour := range domain.hours {
			times = append(times, day.Civil()+hour*secondsPerHour)
		}
	}
	return times
}

// mutatePieces inserts, replaces, removes or moves a piece, as an edit would.
func (domain testDomain) mutatePieces(rng *rand.Rand, pieces []string) []string {
	pieces = slices.Clone(pieces)
	added := pickRandom(rng, domain.pieces)
	if i := rng.IntN(len(pieces)); rng.IntN(2) == 0 {
		if strings.Contains(pieces[i], "seq") {
			added = domain.pickBody(rng)
		} else if rng.IntN(2) == 0 {
			added = pickRandom(rng, []string{pieces[i], ""})
		}
		pieces = slices.Delete(pieces, i, i+1)
	}
	return slices.Insert(pieces, rng.IntN(len(pieces)+1), added)
}

func (domain testDomain) compileRule(rng *rand.Rand, pieces []string, fixed Spec) (*Rule, error) {
	s := fixed
	s.Format = strings.Join(pieces, "")
	withMax(pickRandom(rng, domain.highest))(&s)
	s.Start = pickRandom(rng, []int64{0, 1, 1, 2, *s.Max})
	s.MaxLength = pickRandom(rng, []int{128, 128, 128, 6})
	if len(domain.days) > 1 && rng.IntN(2) == 0 {
		s.Reset = Reset(rng.IntN(8))
	}
	if !domain.complete && rng.IntN(4) == 0 {
		s.Overflow = OverflowExtend
	}
	for _, name := range []string{"a", "b"} {
		if strings.Contains(s.Format, "$"+name) {
			withVariable(name, pickRandom(rng, []VarSpec{{}, {}, {MaxLength: 2}, {Length: 1}, {Length: 2}, {Charset: "digits"}}))(&s)
		}
	}
	if domain.configure != nil {
		domain.configure(rng, &s)
	}
	return buildRule(s)
}

// enumerateTexts prints every request of the testDomain that r accepts.
func (domain testDomain) enumerateTexts(t *testing.T, r *Rule) map[string][]meaning {
	values := []string{""}
	for _, first := range domain.alphabet {
		values = append(values, first)
		for _, second := range domain.alphabet {
			values = append(values, first+second)
		}
	}
	calls := [][]Var{nil}
	for _, v := range r.variables {
		var longer [][]Var
		for _, call := range calls {
			for _, value := range values {
				longer = append(longer, slices.Concat(call, parseVars(t, v.name+"="+value)))
			}
		}
		calls = longer
	}
	texts := map[string][]meaning{}
	for _, call := range calls {
		bound, err := r.Bind(call)
		if err != nil {
			continue
		}
		perValues := fmt.Sprint(r.PerVars(bound))
		for _, at := range domain.listTimes() {
			p := r.NewPrinter(at, bound, Secret{})
			for value := r.spec.Start; value <= min(r.limit, slices.Max(domain.highest)); value++ {
				if r.CheckPrintable(at, bound, value) == nil {
					text := string(p.Append(nil, value))
					texts[text] = append(texts[text], meaning{at, value, perValues})
				}
			}
		}
	}
	return texts
}

func (m meaning) collidesWith(later meaning, r *Rule) bool {
	return m.value != later.value || m.per != later.per || r.GetPeriod(m.at) != r.GetPeriod(later.at)
}

// firstCollision returns some text that has two meanings, or "".
func firstCollision(earlier, later map[string][]meaning, r *Rule, anyText bool) string {
	for text, laterMeanings := range later {
		for _, b := range laterMeanings {
			if slices.ContainsFunc(earlier[text], func(a meaning) bool { return anyText || a.collidesWith(b, r) }) {
				return text
			}
		}
	}
	return ""
}

// printExample prints one request of an example through the exported API.
func printExample(t *testing.T, d exampleRequest, expected string) meaning {
	t.Helper()
	value := d.rule.ParseValue(d.body, Secret{})
	if actual, err := printNumber(d.rule, d.at, d.vars, value); actual != expected || value < d.rule.spec.Start || value > d.rule.limit {
		t.Errorf("%s: the example %q is not real: %s prints %q, %v", d.rule.spec.Format, expected, d.describe(true), actual, err)
	}
	return meaning{d.at, value, fmt.Sprint(d.rule.PerVars(d.vars))}
}

func TestAnalysisAgreesWithBruteForce(t *testing.T) {
	for name, domain := range testDomains {
		t.Run(name, func(t *testing.T) {
			rng := rand.New(rand.NewPCG(2024, uint64(len(name))))
			var verdicts [tooComplex + 1]int
			for round := 0; round < *bruteRounds; {
				fixed := newSpec("", withFiscalMonth(pickRandom(rng, []int{1, 2, 4})))
				fixed.SundayWeeks, fixed.Per = rng.IntN(4) == 0, pickRandom(rng, [][]string{nil, nil, {"a"}, {"a", "b"}})
				pieces := []string{domain.pickBody(rng)}
				for range 1 + rng.IntN(5) {
					pieces = domain.mutatePieces(rng, pieces)
				}
				a, errA := domain.compileRule(rng, pieces, fixed)
				for range rng.IntN(3) {
					pieces = domain.mutatePieces(rng, pieces)
				}
				b, errB := domain.compileRule(rng, pieces, fixed)
				if errA != nil || errB != nil {
					continue
				}
				round++
				textsA, textsB := domain.enumerateTexts(t, a), domain.enumerateTexts(t, b)
				self := domain.checkVerdict(t, a, a, false, firstCollision(textsA, textsA, a, false))
				if verdicts[self]++; self == safe {
					checkAllReadBack(t, a, textsA)
				}
				verdicts[domain.checkVerdict(t, a, b, false, firstCollision(textsA, textsB, b, false))]++
				verdicts[domain.checkVerdict(t, a, b, true, firstCollision(textsA, textsB, b, true))]++
			}
			t.Logf("safe, collides, undecided, too complex: %v", verdicts)
			if total := 3 * *bruteRounds; min(verdicts[safe], verdicts[collides]) < total/20 || verdicts[undecided] > total/50 || verdicts[tooComplex] > 0 {
				t.Errorf("the verdicts are lopsided: %v", verdicts)
			}
		})
	}
}

func checkAllReadBack(t *testing.T, r *Rule, texts map[string][]meaning) {
	for text, meanings := range texts {
		g, err := r.Read(text)
		if err != nil || meanings[0].collidesWith(meaning{g.At, g.GetValue(Secret{}), fmt.Sprint(r.PerVars(g.Vars))}, r) {
			t.Fatalf("%+v: %q of %+v reads as %+v, %v", r.spec, text, meanings[0], g, err)
		}
	}
}

// checkVerdict compares one verdict with the text, if any, that brute force found.
func (domain testDomain) checkVerdict(t *testing.T, a, b *Rule, anyText bool, found string) verdict {
	e, v := compareRules(a, b, anyText)
	pair := fmt.Sprintf("%s (%s) and %s (%s), any text %v:\n%+v\n%+v", a.spec.Format, a.reset, b.spec.Format, b.reset, anyText, a.spec, b.spec)
	switch {
	case v == safe && found != "":
		t.Errorf("%q collides, yet the analysis accepts %s", found, pair)
	case v != safe && found == "" && domain.complete && (anyText || a == b):
		t.Errorf("nothing collides, yet the analysis refuses %s", pair)
	case v == collides:
		if first, second := printExample(t, e.earlier, e.text), printExample(t, e.later, e.text); !anyText && !first.collidesWith(second, b) {
			t.Errorf("the draws of %q are alike for %s", e.text, pair)
		}
	case v != safe:
		t.Logf("no example (brute force has %q) for %s", found, pair)
	}
	return v
}
