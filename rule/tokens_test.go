package rule

import (
	"fmt"
	"math"
	"strings"
	"testing"
)

func withAlphabet(alphabet string) option { return func(s *Spec) { s.Alphabet = alphabet } }
func withFiscalDay(day int) option        { return func(s *Spec) { s.FiscalStartDay = day } }
func withDayStart(minute int) option      { return func(s *Spec) { s.DayStartMinute = minute } }
func withRanges(s *Spec)                  { s.Ranges = true }

func withValues(name string, values ...string) option {
	return withVariable(name, VarSpec{Values: values})
}

func TestFormat2DefinitionsPrintAndReadBack(t *testing.T) {
	const may = "2026-05-15"
	fromApril6 := newSpec("{fy:2}-{fyend:2}/{seq}", withFiscalMonth(4), withFiscalDay(6))
	for _, c := range []struct {
		spec             Spec
		at               string
		value            int64
		expected, period string
		vars             []string
	}{
		{newSpec("{yy}{MMM}_{$branch}_{seq:5}"), may, 1, "26MAY_HQ01_00001", "2026-05", []string{"branch=HQ01"}},
		{newSpec("{seq:3}/INV/{month:roman}/{yyyy}"), "2026-09-01", 1, "001/INV/IX/2026", "2026-09", nil},
		{newSpec("PO{year:buddhist}/{seq:4}"), may, 1, "PO2569/0001", "2026", nil},
		{newSpec("{year:minguo}{MMdd}{seq:3}"), may, 1, "1150515001", may, nil},
		{newSpec("{year:minguo}-{seq}"), "2010-01-01", 1, "099-1", "2010", nil},
		{newSpec("{d/M/yyyy}-{seq}"), "2026-07-09", 1, "9/7/2026-1", "2026-07-09", nil},
		{newSpec("{dd-MMM-yy}/{seq}"), may, 1, "15-MAY-26/1", may, nil},
		{newSpec("{yy}{month:letter}{seq}"), may, 1, "26E1", "2026-05", nil},
		{newSpec("{yy}{doy}{seq}"), "2026-04-18", 1, "261081", "2026-04-18", nil},
		{newSpec("{y}{doy}-{seq}"), "2026-01-02", 1, "6002-1", "", nil},
		{fromApril6, "2025-04-05", 1, "24-25/1", "FY2024", nil},
		{fromApril6, "2025-04-06", 1, "25-26/1", "FY2025", nil},
		{newSpec("{fyend}-{seq}", withFiscalDay(15)), "2026-01-15", 1, "2027-1", "FY2026", nil},
		{newSpec("{yyMMddHH}-{seq}", withReset(Hourly)), may + " 09:59:59", 1, "26051509-1", may + "T09", nil},
		{newSpec("{seq:4:hex}"), may, 169, "00A9", "", nil},
		{newSpec("{seq:4:hex}"), may, 170, "00AA", "", nil},
		{newSpec("{seq:1:hex}"), may, math.MaxInt64, "7FFFFFFFFFFFFFFF", "", nil},
		{newSpec("{seq:2:base36}"), may, 36 * 36, "100", "", nil},
		{newSpec("{seq:2:crockford}"), may, 18*32 + 27, "JV", "", nil},
		{newSpec("{seq:3:alpha}"), may, 27, "ABB", "", nil},
		{newSpec("{seq:4:custom}", withAlphabet("x_")), may, 5, "x_x_", "", nil},
		{newSpec("{seq:1:custom}", withAlphabet("01")), may, math.MaxInt64, strings.Repeat("1", 63), "", nil},
		{newSpec("{seq:AA000}", withStart(0)), may, 0, "AA000", "", nil},
		{newSpec("{seq:AA000}"), may, 999, "AA999", "", nil},
		{newSpec("{seq:AA000}"), may, 1000, "AB000", "", nil},
		{newSpec("{seq:AA001}"), may, 999, "AA999", "", nil},
		{newSpec("{seq:AA001}"), may, 1000, "AB001", "", nil},
		{newSpec("{seq:AA001}"), may, 26 * 26 * 999, "ZZ999", "", nil},
		{newSpec("{seq:AA-001-AA}"), may, 677, "AA-002-AA", "", nil},
		{newSpec("{$kind}{seq}", withValues("kind", "INV", " CN ")), may, 7, "CN7", "", []string{"kind=CN"}},
		{newSpec("{$a}-{$b}-{seq}", withPer("a", "b"), withValues("a", "x"), withValues("b", "y-z", "y")), may, 7, "x-y-z-7", "", []string{"a=x", "b=y-z"}},
		{newSpec("{range}-{yyyy}-{seq:8}", withRanges), may, 7, "AB-2026-00000007", "", []string{"range=AB"}},
	} {
		r, at := mustCompile(t, c.spec), parseCivil(t, c.at)
		actual, err := printNumber(r, at, parseVars(t, c.vars...), c.value)
		if period := r.GetPeriod(at).String(); err != nil || actual != c.expected || period != c.period {
			t.Errorf("%s prints %q in period %q, %v; expected %q in %q", c.spec.Format, actual, period, err, c.expected, c.period)
		}
		if err := r.CheckSelf(); err != nil || r.FitsFormat1() {
			t.Errorf("%s: CheckSelf = %v, FitsFormat1 = %v", c.spec.Format, err, r.FitsFormat1())
		}
		if period := r.GetPeriod(at); GetPeriodByOrdinal(period.Reset, period.GetOrdinal()) != period {
			t.Errorf("period %s does not survive its ordinal", period)
		}
		checkReadBack(t, r, at, parseVars(t, c.vars...), c.value)
	}
}

func TestRandomBodiesOfEveryAlphabetReadBack(t *testing.T) {
	const allCharacters = base36Chars + lowerChars + "-_"
	for _, base := range []int{2, 3, 5, 9, 10, 16, 36, 37, 64} {
		for _, width := range []int{1, 2, 7, 21, 25, 41, 64} {
			r := mustCompile(t, newSpec(fmt.Sprintf("{random:%d:custom}", width), withAlphabet(allCharacters[:base])))
			if expected := min(math.Pow(float64(base), float64(width)), 1<<62); math.Abs(float64(r.limit)/expected-1) > 1e-9 {
				t.Errorf("base %d, width %d has %d values, expected %g", base, width, r.limit, expected)
			}
			for _, value := range []int64{1, 2, r.limit / 2, r.limit} {
				checkReadBack(t, r, 0, nil, value)
			}
		}
	}
	r := mustCompile(t, newSpec("{random:2:crockford}"))
	for value := int64(1); value <= r.limit; value++ {
		if number := printValue(r, testSecret, value); strings.ContainsAny(number, "ILOU") {
			t.Fatalf("value %d prints %s", value, number)
		}
	}
}

func TestInvalidFormat2Definitions(t *testing.T) {
	for expected, spec := range map[string]Spec{
		"use {seq:4:hex}":                newSpec("{seq:4:HEX}"),
		"use {random:8:crockford}":       newSpec("{random:8:base32}"),
		"use {seq:6:hex}":                newSpec("{seq:hex}"),
		"write {seq:4:custom}":           newSpec("{seq:4:base58}"),
		"use {seq:AA000}":                newSpec("{seq:LLNNN}"),
		"use {seq:AA-000}":               newSpec("{seq:aa-999}"),
		"use {check:mod11_2}":            newSpec("{seq}{check:MOD 11-2}"),
		"use {check:gs1}":                newSpec("{seq}{check:ean13}"),
		"use {check:damm}":               newSpec("{seq}{damm}"),
		"use {year:minguo}":              newSpec("{year:ROC}{seq}"),
		"use one of {MM}, {M}, {MMM}":    newSpec("{month:name}{seq}"),
		"use {MMM}":                      newSpec("{%b}{seq}"),
		"use {yy}{doy}":                  newSpec("{%y%j}{seq}"),
		"1 may only end a run":           newSpec("{seq:A100}"),
		"is too large":                   newSpec("{seq:AAAAAAAAAAAAAA}"),
		"do not include 0":               newSpec("{seq:A1}", withStart(0)),
		"max: {seq:A0} prints":           newSpec("{seq:A0}", withMax(260)),
		"needs the field alphabet":       newSpec("{seq:4:custom}"),
		"2 to 64 different":              newSpec("{seq:4:custom}", withAlphabet("аб")),
		`"A" twice`:                      newSpec("{seq:4:custom}", withAlphabet("ABA")),
		"no {seq:N:custom}":              newSpec("{seq:4}", withAlphabet("AB")),
		"printed after it":               newSpec("{seq}{check:rf}"),
		"has {check:rf} twice":           newSpec("{check:rf}{check:rf}{seq}"),
		"{check:damm} covers the digits": newSpec("{MMM}{seq:AA}{check:damm}"),
		"must be from 1 to 28":           newSpec("{seq}", withFiscalMonth(2), withFiscalDay(29)),
		"day_start: ":                    newSpec("{seq}", withDayStart(1440)),
		`values has "A" twice`:           newSpec("{$a}-{seq}", withValues("a", "A", "A ")),
		"write {$a|}":                    newSpec("{$a}-{seq}", withValues("a", "A", "")),
		"exactly 2 characters":           newSpec("{$a}-{seq}", withVariable("a", VarSpec{Length: 2, Values: []string{"A"}})),
		"default of a does not fit":      newSpec("{$a|B}-{seq}", withValues("a", "A")),
		"exceeds a limit":                newSpec("{$a}-{seq}", withValues("a", make([]string, MaxVarValues+1)...)),
		"needs ranges: true":             newSpec("{range}-{seq}"),
		"leave reset at its default":     newSpec("{yyyy}-{seq}", withRanges, withReset(Yearly)),
		"needs {seq} in place of":        newSpec("{uuid}", withRanges),
	} {
		_, err := buildRule(spec)
		assertError[*DefinitionError](t, err, expected)
	}
}

func TestFormat2Collisions(t *testing.T) {
	for _, c := range []struct {
		spec     Spec
		expected string
	}{
		{newSpec("{yyyy}{M}{d}-{seq}"), "print {MM} and {dd}"},
		{newSpec("{yyyy}-{M}{seq}"), "without padding"},
		{newSpec("{yyyy}{month:roman}{seq:2:alpha}"), "without padding"},
		{newSpec("{y}{MMdd}-{seq}", withReset(Daily)), "print {yyyyMMdd}"},
		{newSpec("{yyyyMMdd}-{seq}", withReset(Hourly)), "at 01:00:00. The hourly reset"},
		{newSpec("{fy}{MM}-{seq}", withReset(Monthly), withFiscalMonth(4), withFiscalDay(6)), "reset: "},
		{newSpec("{yyyyMM}-{seq}", withReset(FiscalYearly), withFiscalMonth(4), withFiscalDay(6)), "print {fy}"},
		{newSpec("{$a}{seq:2:hex}", withVariable("a", VarSpec{Charset: "upper"})), "set a max"},
		{newSpec("{$a}{seq}", withValues("a", "A", "A1")), "separator"},
		{newSpec("{range}{seq:8}", withRanges), "set a max"},
	} {
		r := mustCompile(t, c.spec)
		err := r.CheckSelf()
		assertExample(t, err, r, r)
		assertError[*Collision](t, err, c.expected)
	}
}

func TestFormat2Edits(t *testing.T) {
	for _, pair := range [][2]Spec{
		{newSpec("{yyyy}-{MM}-{dd}-{seq}"), newSpec("{yyyy}-{M}-{d}-{seq}")},
		{newSpec("{yyyy}-{MM}-{seq}"), newSpec("{yyyy}-{MMM}-{seq}")},
		{newSpec("{seq:2:hex}"), newSpec("{seq:6:hex}")},
		{newSpec("{seq:AA001}"), newSpec("{seq:AAA001}")},
		{newSpec("{yyMMddHH}-{seq}"), newSpec("{yyMMddHH}-{seq}", withReset(Hourly), withDayStart(240))},
		{newSpec("{$a}-{seq}", withPer("a")), newSpec("{$a}-{seq}", withPer("a"), withValues("a", "X"))},
	} {
		assertSafeEdit(t, pair[0], pair[1])
		assertSafeEdit(t, pair[1], pair[0])
	}
	for _, pair := range [][2]Spec{
		{newSpec("{seq:4}"), newSpec("{seq:4:hex}")},
		{newSpec("{seq:AA000}"), newSpec("{seq:AA001}")},
		{newSpec("{seq:2:custom}", withAlphabet("AB")), newSpec("{seq:2:custom}", withAlphabet("BA"))},
		{newSpec("{yyyy}/{seq}"), newSpec("{year:buddhist}/{seq}")},
		{newSpec("{yy}{month:letter}-{seq}"), newSpec("{yy}{month:roman}-{seq}")},
	} {
		used, r := mustCompile(t, pair[0]), mustCompile(t, pair[1])
		assertExample(t, r.CheckEdit(used), used, r)
	}
	err := mustCompile(t, newSpec("{seq}", withFiscalDay(6))).CheckEdit(mustCompile(t, newSpec("{seq}")))
	assertError[*DefinitionError](t, err, "fiscal_start_day cannot change")
}

func TestReadRefusesTextsThatFormat2TokensDoNotPrint(t *testing.T) {
	for text, spec := range map[string]Spec{
		"AB000": newSpec("{seq:AA001}"), "00a9": newSpec("{seq:4:hex}"), "0O": newSpec("{seq:2:crockford}"), "07-1": newSpec("{M}-{seq}"),
		"IIII-1": newSpec("{month:roman}-{seq}"), "26366-1": newSpec("{yy}{doy}-{seq}"), "0229/1-1": newSpec("{MMdd}/{y}-{seq}"),
		"oops-1": newSpec("{$kind}-{seq}", withValues("kind", "INV", "CN")), "2569/2025-1": newSpec("{year:buddhist}/{yyyy}-{seq}"),
	} {
		_, err := mustCompile(t, spec).Read(text)
		assertError[*InputError](t, err, "does not fit")
	}
}

func TestUnlistedValueIsRefused(t *testing.T) {
	_, err := mustCompile(t, newSpec("{$kind}-{seq}", withValues("kind", "INV", "CN"))).Bind(parseVars(t, "kind=oops"))
	assertError[*InputError](t, err, `vars.kind: "oops" is not an allowed value of kind; use one of CN, INV`)
}

func TestMaxLengthCountsTheSpelledDate(t *testing.T) {
	r := mustCompile(t, newSpec("{month:roman}-{seq}", withMaxLength(5)))
	if _, err := printNumber(r, parseCivil(t, "2026-07-01"), nil, 1); err != nil {
		t.Error(err)
	}
	_, err := printNumber(r, parseCivil(t, "2026-08-01"), nil, 1)
	assertError[*InputError](t, err, "would have 6 characters")
}

func TestDayStart(t *testing.T) {
	r := mustCompile(t, newSpec("{yyyyMMdd}-{seq}", withDayStart(4*60)))
	for wallClock, expected := range map[string]struct {
		period          string
		secondsToChange Civil
	}{
		"2026-01-01 00:00:00": {"2025-12-31", 4 * secondsPerHour},
		"2026-01-01 03:59:59": {"2025-12-31", 1},
		"2026-01-01 04:00:00": {"2026-01-01", secondsPerDay},
	} {
		at := r.ToDocumentTime(parseCivil(t, wallClock))
		next, _ := r.NextChange(at)
		if period := r.GetPeriod(at).String(); period != expected.period || next-at != expected.secondsToChange {
			t.Errorf("%s is in %s for %d more seconds, expected %v", wallClock, period, next-at, expected)
		}
	}
}

func TestReadAnyWidth(t *testing.T) {
	r := mustCompile(t, newSpec("{yyyy}-{seq:4}"))
	for text, expected := range map[string]int64{"2026-0001": 1, "2026-00002": 2, "2026-3": 3} {
		reading, err := r.ReadAnyWidth(text)
		if err != nil || reading.GetValue(Secret{}) != expected {
			t.Errorf("%s reads as %+v, %v", text, reading, err)
		}
	}
	// The boundary between store and value depends on the width.
	_, err := mustCompile(t, newSpec("{$store}{seq:3}", withMax(999))).ReadAnyWidth("A12")
	assertError[*InputError](t, err, "does not fit")
}
