package rule

import (
	"slices"
	"strings"
	"testing"
)

// checkReadBack checks that a printed number gives back its counter and value.
func checkReadBack(t *testing.T, r *Rule, at Civil, given []Var, value int64) {
	t.Helper()
	text, err := printNumber(r, at, given, value)
	if err != nil {
		t.Fatalf("%s: %v", r.spec.Format, err)
	}
	g, err := r.Read(text)
	if err != nil {
		t.Fatal(err)
	}
	bound, _ := r.Bind(given)
	if g.GetValue(testSecret) != value || g.Period != r.GetPeriod(at) || g.PeriodUnknown || !slices.Equal(r.PerVars(g.Vars), r.PerVars(bound)) {
		t.Errorf("%s: %q of value %d on %s with %v reads as %+v", r.spec.Format, text, value, at.Day(), bound, g)
	}
	checkReprint(t, r, text, g)
}

func checkReprint(t *testing.T, r *Rule, text string, g Reading) {
	t.Helper()
	value := g.GetValue(testSecret)
	if value >= foreign && r.IsPermuted() {
		return
	}
	for _, at := range []Civil{g.At, g.Last.Civil() + g.At%secondsPerDay} {
		if again, err := printNumber(r, at, g.Vars, value); again != text && (at == g.At || !g.PeriodUnknown) {
			t.Errorf("%s: %q reads as %+v, which prints %q, %v", r.spec.Format, text, g, again, err)
		}
	}
}

func TestReadDates(t *testing.T) {
	for _, c := range []struct {
		spec              Spec
		text, first, last string
	}{
		{newSpec("{yyyyMM}-{seq}", withReset(Yearly)), "202402-1", "2024-02-01", "2024-02-29"},
		{newSpec("{yy}-{seq}", withReset(Never)), "25-1", "2025-01-01", "2025-12-31"},
		{newSpec("{isoyear}{isoweek}-{seq}"), "202053-1", "2020-12-28", "2021-01-03"},
		{newSpec("{isoyear}{isoweek}-{seq}"), "197001-1", "1970-01-01", "1970-01-04"},
		{newSpec("{fyend:2}Q{quarter}-{seq}", withFiscalMonth(4)), "25Q3-1", "2024-07-01", "2024-09-30"},
		{newSpec("{MMdd}-{seq}"), "0229-1", "1972-02-29", "9996-02-29"},
		{newSpec("{seq}"), "1", "1970-01-01", "9999-12-31"},
	} {
		g, err := mustCompile(t, c.spec).Read(c.text)
		if err != nil || g.First.String() != c.first || g.Last.String() != c.last {
			t.Errorf("%s: actual %s to %s, %v; expected %s to %s", c.text, g.First, g.Last, err, c.first, c.last)
		}
	}
	if g, err := mustCompile(t, newSpec("A{seq}", withReset(Daily), withRepeats)).Read("A7"); err != nil || !g.PeriodUnknown {
		t.Errorf("a ticket without a date reads as %+v, %v", g, err)
	}
}

func TestReadPrefersValuesFromStart(t *testing.T) {
	r := mustCompile(t, newSpec("{$a}{seq}{$b}", withStart(70), withMax(79), withVariable("a", VarSpec{MaxLength: 2})))
	if err := r.CheckSelf(); err == nil {
		t.Fatal("x777y has two readings")
	}
	r = mustCompile(t, newSpec("{$a}{seq}{$b}", withStart(70), withMax(76), withVariable("a", VarSpec{MaxLength: 2})))
	if err := r.CheckSelf(); err != nil {
		t.Fatal(err)
	}
	// x175y could also be read as the value 17, between x and 5y.
	checkReadBack(t, r, 0, parseVars(t, "a=x1", "b=y"), 75)
	checkReadBack(t, r, 0, parseVars(t, "a=x", "b=y"), 5)
}

func TestReadErrors(t *testing.T) {
	order := newSpec("ORD-{yyyyMMdd}-{seq:4}", withMax(20000))
	for _, c := range []struct {
		spec           Spec
		text, expected string
	}{
		{order, "", `expected "ORD-" at its end`},
		{order, "ord-20240315-0001", `expected "ORD-" at character 1`},
		{order, "ORD-20241315-0001", "expected {MM} at character 9"},
		{order, "ORD-19690315-0001", "expected {yyyy} at character 5"},
		{order, "ORD-20230229-0001", "no date"},
		{order, "ORD-20240315-001", "expected {seq:4} at character 14"},
		{order, "ORD-20240315-+001", "expected {seq:4} at character 14"},
		{order, "ORD-20240315-00001", "leading zeros"},
		{order, "ORD-20240315-20001", "above the max of 20000"},
		{order, "ORD-20240315-0001 ", "should end before character 18"},
		{order, "ORD-20240315-0001\n", "control character"},
		{order, strings.Repeat("9", 129), "max_length is 128"},
		{newSpec("{seq}"), "9223372036854775808", "above the max"},
		{newSpec("{seq}{check:luhn}"), "79927398710", "check digit at character 11 is wrong"},
		{newSpec("{seq:4}{check:luhn}/A"), "12344/B", `expected "/A"`},
		{newSpec("{isoyear}{isoweek}-{seq}"), "202453-1", "no date"},
		{newSpec("{fy}/{fyend:2}-{seq}", withFiscalMonth(4)), "2024/26-1", "no date"},
		{newSpec("{yyyy}/{yy}-{seq}"), "2024/25-1", "no date"},
		{newSpec("{MMdd}-{seq}"), "0230-1", "no date"},
		{newSpec("{random:4:alpha}"), "AB1D", "expected {random:4:alpha}"},
		{newSpec("{uuid}"), "123e4567-e89b-12d3-a456-426614174000", "expected {uuid}"},
		{newSpec("{$a}-{seq}"), "-1", "expected"},
		{newSpec("{$a}-{seq}"), " x-1", "expected"},
		{newSpec("{$a}-{seq}"), "e\u0301-1", "expected"},
		{newSpec("{$a}-{seq}", withVariable("a", VarSpec{Length: 2})), "xyz-1", "expected"},
	} {
		_, err := mustCompile(t, c.spec).Read(c.text)
		assertError[*InputError](t, err, c.expected)
	}
}

// manyVariables returns a format's first n variables, each followed by `after`.
func manyVariables(n int, after string) string {
	var format strings.Builder
	for _, name := range (lowerChars + upperChars + digitChars)[:n] {
		format.WriteString("{$" + string(name) + after)
	}
	return format.String()
}

func TestReadIsBounded(t *testing.T) {
	r := mustCompile(t, newSpec(manyVariables(12, "}")+"-{seq}"))
	_, err := r.Read(strings.Repeat("x", 128))
	assertError[*InputError](t, err, `expected`)
	if _, err := r.Read(strings.Repeat("x", 126) + "-1"); err != nil {
		t.Error(err)
	}
	_, err = mustCompile(t, newSpec(manyVariables(20, "}{MMdd}")+"{isoweek}-{seq}", withMaxLength(1024))).Read(strings.Repeat("11", 300) + "-1")
	assertError[*InputError](t, err, "too many ways")
}

var fuzzFormats = []string{
	"ORD-{yyyyMMdd}-{seq:6}", "{$c}-{$d|É}/{yy}{seq:2}{check:luhn}", "{fy:2}-{fyend}{quarter}{{{random:3:alnum}}}",
	"{isoyear}W{isoweek} {HH:mm}{uuid}{check:mod97}", "{$a|}{MMdd}{$b}-{seq}",
	"{d}{MMM}{y}/{doy}-{seq:AA-001}{check:mod37_36}", "{year:buddhist}{M}.{month:roman}.{seq:2:hex}{check:damm}{check:verhoeff}",
	"{year:minguo}{month:letter}{random:5:crockford}{check:isin}{check:iso6346}{check:lei}", "RF{check:rf}{yyMMddHH}{seq:3:custom}{check:finnish}",
	"{range}/{$kind}{seq:2:base36}-{check:mod11_2}{check:mod11_10}{check:isbn10}{check:swiss_qr}{check:belgian}",
	"%Y-####{YYYY}",
}

// newFuzzSpec derives the calendar fields from settings, and sets the fields that the format's tokens need.
func newFuzzSpec(format string, settings uint8) Spec {
	spec := newSpec(format, withReset(Reset(settings%9)), withFiscalMonth(int(settings/9%12+1)), withFiscalDay(int(settings%7)), withDayStart(int(settings%5)*60))
	spec.Ranges = strings.Contains(format, "{range}")
	if spec.Ranges {
		spec.Reset = Auto
	}
	if strings.Contains(format, ":custom}") {
		spec.Alphabet = "2A_z"
	}
	if strings.Contains(format, "{$kind}") {
		withValues("kind", "é1", "x1", "CN")(&spec)
	}
	return spec
}

// FuzzCompile checks that any format is either rejected, or prints numbers that parse back.
func FuzzCompile(f *testing.F) {
	for i, format := range fuzzFormats {
		f.Add(format, uint8(i), uint16(11000+i), "x1", uint16(i))
	}
	f.Fuzz(func(t *testing.T, format string, settings uint8, day uint16, text string, value uint16) {
		r, err := buildRule(newFuzzSpec(format, settings))
		if err != nil {
			assertError[*DefinitionError](t, err, "")
			return
		}
		var given []Var
		for _, v := range r.variables {
			if value, err := NewVar(v.name, text); err == nil {
				given = append(given, value)
			}
		}
		at, n := r.ToDocumentTime(Day(day).Civil()+Civil(value)), min(int64(value)+1, r.limit)
		if _, err := printNumber(r, at, given, n); err == nil && len(r.variables) < 4 && r.CheckSelf() == nil {
			checkReadBack(t, r, at, given, n)
		}
	})
}

// FuzzRead checks that Read accepts only texts that the format prints.
func FuzzRead(f *testing.F) {
	var rules []*Rule
	for i, format := range fuzzFormats[:len(fuzzFormats)-1] {
		r := mustCompile(f, newFuzzSpec(format, 3*9))
		var given []Var
		for _, v := range r.variables {
			given = append(given, parseVars(f, v.name+"=é1")...)
		}
		text, err := printNumber(r, parseCivil(f, "2024-03-15"), given, 7)
		if err != nil {
			f.Fatal(err)
		}
		rules = append(rules, r)
		f.Add(uint8(i), text)
	}
	f.Fuzz(func(t *testing.T, which uint8, text string) {
		r := rules[int(which)%len(rules)]
		if g, err := r.Read(text); err != nil {
			assertError[*InputError](t, err, "")
		} else {
			checkReprint(t, r, text, g)
		}
	})
}
