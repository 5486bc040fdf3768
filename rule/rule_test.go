package rule

import (
	"errors"
	"maps"
	"slices"
	"strings"
	"testing"
	"time"
)

type option func(*Spec)

func withReset(r Reset) option         { return func(s *Spec) { s.Reset = r } }
func withStart(value int64) option     { return func(s *Spec) { s.Start = value } }
func withStep(value int64) option      { return func(s *Spec) { s.Step = value } }
func withMax(value int64) option       { return func(s *Spec) { s.Max = &value } }
func withOverflow(o Overflow) option   { return func(s *Spec) { s.Overflow = o } }
func withPer(names ...string) option   { return func(s *Spec) { s.Per = names } }
func withFiscalMonth(month int) option { return func(s *Spec) { s.FiscalStartMonth = month } }
func withMaxLength(n int) option       { return func(s *Spec) { s.MaxLength = n } }
func withSundayWeeks(s *Spec)          { s.SundayWeeks = true }
func withRepeats(s *Spec)              { s.AllowRepeats = true }

func withVariable(name string, limits VarSpec) option {
	return func(s *Spec) {
		s.Vars = maps.Clone(s.Vars)
		if s.Vars == nil {
			s.Vars = map[string]VarSpec{}
		}
		s.Vars[name] = limits
	}
}

func newSpec(format string, options ...option) Spec {
	s := Spec{Format: format, Start: 1, Step: 1, FiscalStartMonth: 1, MaxLength: 128}
	for _, o := range options {
		o(&s)
	}
	return s
}

func buildRule(s Spec) (*Rule, error) {
	s, err := s.Normalized()
	if err != nil {
		return nil, err
	}
	return Compile(s)
}

func mustCompile(t testing.TB, s Spec) *Rule {
	t.Helper()
	r, err := buildRule(s)
	if err != nil {
		t.Fatalf("%s: %v", s.Format, err)
	}
	return r
}

// parseCivil reads "2024-03-15" or "2024-03-15 09:05:07".
func parseCivil(t testing.TB, text string) Civil {
	t.Helper()
	at, err := time.Parse(time.DateTime[:len(text)], text)
	if err != nil {
		t.Fatal(err)
	}
	return Civil(at.Unix())
}

// parseVars turns "name=text" pairs into variables.
func parseVars(t testing.TB, pairs ...string) []Var {
	t.Helper()
	var given []Var
	for _, pair := range slices.Sorted(slices.Values(pairs)) {
		name, text, _ := strings.Cut(pair, "=")
		v, err := NewVar(name, text)
		if err != nil {
			t.Fatal(err)
		}
		given = append(given, v)
	}
	return given
}

var testSecret = Secret{Key: [32]byte{1, 2, 3, 31: 4}, Tweak: []byte("tweak")}

// printNumber prints a number as the state machine would.
func printNumber(r *Rule, at Civil, given []Var, value int64) (string, error) {
	bound, err := r.Bind(given)
	if err != nil {
		return "", err
	}
	if err := r.CheckPrintable(at, bound, value); err != nil {
		return "", err
	}
	p := r.NewPrinter(at, bound, testSecret)
	return string(p.Append(nil, value)), nil
}

// assertError checks an error's type, and that its text holds `expected`.
func assertError[E error](t *testing.T, err error, expected string) {
	t.Helper()
	if _, ok := errors.AsType[E](err); !ok || !strings.Contains(err.Error(), expected) {
		t.Errorf("actual %T %v, expected %T with %q", err, err, *new(E), expected)
	}
}

func TestPrintAndReadBack(t *testing.T) {
	const ides = "2024-03-15"
	for _, c := range []struct {
		spec             Spec
		at               string
		value            int64
		expected, period string
		vars             []string
	}{
		{newSpec("ORD-{yyyyMMdd}-{seq:6}"), ides, 1, "ORD-20240315-000001", ides, nil},
		{newSpec("INV{yyyyMM}-{seq:4}"), ides, 1, "INV202403-0001", "2024-03", nil},
		{newSpec("DOC-{yyyy}-{seq:8}"), ides, 1, "DOC-2024-00000001", "2024", nil},
		{newSpec("{seq:10}"), ides, 1, "0000000001", "", nil},
		{newSpec("{seq:4}", withStart(2), withStep(2)), ides, 6, "0006", "", nil},
		{newSpec("{seq:4}"), ides, 10000, "10000", "", nil},
		{newSpec("{seq}", withStart(0)), ides, 0, "0", "", nil},
		{newSpec("{seq:22}"), ides, 1<<63 - 1, "0009223372036854775807", "", nil},
		{newSpec("{seq}", withStart(9007199254740993)), ides, 9007199254740993, "9007199254740993", "", nil},
		{newSpec("№{yy}‑{seq:4}", withReset(Never)), "2025-12-31", 412, "№25‑0412", "", nil},
		{newSpec("№{yy}‑{seq:4}", withReset(Never)), "2026-01-01", 413, "№26‑0413", "", nil},
		{newSpec("Q1-PM-Jan-{seq}"), ides, 7, "Q1-PM-Jan-7", "", nil},
		{newSpec("{{{seq}}}"), ides, 7, "{7}", "", nil},
		{newSpec("{seq:3}/{dd.MM.yyyy HH:mm:ss}"), ides + " 09:05:07", 7, "007/15.03.2024 09:05:07", ides, nil},
		{newSpec("{yyyy年MM月}{seq}号"), ides, 7, "2024年03月7号", "2024-03", nil},
		{newSpec("{yyyy}Q{quarter}-{seq}"), ides, 7, "2024Q1-7", "2024-Q1", nil},
		{newSpec("{isoyear}-W{isoweek}-{seq}"), "2024-12-30", 1, "2025-W01-1", "2025-W01", nil},
		{newSpec("{yyMMdd}-{seq}", withReset(Weekly), withSundayWeeks), "2024-03-17", 1, "240317-1", "2024-W12", nil},
		{newSpec("{fy:2}-{fyend:2}/{seq:4}", withFiscalMonth(4)), "2025-03-31", 451, "24-25/0451", "FY2024", nil},
		{newSpec("{fy}-{fyend}/{seq:4}", withFiscalMonth(4)), "2025-04-01", 1, "2025-2026/0001", "FY2025", nil},
		{newSpec("{fy}-{fyend}/{seq}"), ides, 1, "2024-2024/1", "FY2024", nil},
		{newSpec("{fyend}{MM}-{seq}", withFiscalMonth(10)), "2024-11-05", 1, "202511-1", "2024-11", nil},
		{newSpec("{$customer}-{yyyyMMdd}-{seq:3}", withPer("customer")), ides, 1, "a:b-c-20240315-001", ides, []string{"customer=a:b-c"}},
		{newSpec("{$type}{yyyyMMdd}{seq:5}", withPer("type"), withMax(99999)), ides, 1, "IQC2024031500001", ides, []string{"type=IQC"}},
		{newSpec("{$dept|GEN}-{seq}", withPer("dept")), ides, 1, "GEN-1", "", nil},
		{newSpec("{$dept| Bu\u0308ro }-{seq}", withPer("dept")), ides, 1, "Büro-1", "", []string{"dept= "}},
		{newSpec("{$dept|}-{seq}", withPer("dept")), ides, 1, "-1", "", nil},
		{newSpec("{$z}/{$a}/{seq}", withPer("z", "a")), ides, 1, "x/y/Ä/1", "", []string{"z=x/y", "a= A\u0308"}},
	} {
		r, at := mustCompile(t, c.spec), parseCivil(t, c.at)
		actual, err := printNumber(r, at, parseVars(t, c.vars...), c.value)
		if period := r.GetPeriod(at).String(); err != nil || actual != c.expected || period != c.period {
			t.Errorf("%s: actual %q in %q, %v; expected %q in %q", c.spec.Format, actual, period, err, c.expected, c.period)
		}
		if err := r.CheckSelf(); err != nil {
			t.Errorf("%s: %v", c.spec.Format, err)
		}
		checkReadBack(t, r, at, parseVars(t, c.vars...), c.value)
	}
}

func TestBadDefinitions(t *testing.T) {
	for expected, spec := range map[string]Spec{
		"a format is required":                newSpec(""),
		"257 characters; the limit is 256":    newSpec(strings.Repeat("é", 252) + "{seq}"),
		"character 2 is the control":          newSpec("A\n{seq}"),
		"character 1 is damaged":              newSpec("\xff{seq}"),
		"does not assign":                     newSpec("\u0378{seq}"),
		"{ at character 2 is not closed":      newSpec("é{seq"),
		"{ at character 1 is not closed":      newSpec("{yyyy-{seq}"),
		"} at character 6 closes nothing":     newSpec("{seq}}"),
		"needs one of {seq}":                  newSpec("INV-{yyyy}"),
		"both {seq} and {uuid}":               newSpec("{seq}{uuid}"),
		"{YYYYMMDD} is not a token; use {yyy": newSpec("{YYYYMMDD}{seq}"),
		"for ##### use {seq:5}":               newSpec("INV-.YYYY.-.#####"),
		"for %06d use {seq:6}; dates go in":   newSpec("INV-%Y-%06d"),
		"single ones":                         newSpec("INV-{{seq}}"),
		"write 4 for 0000":                    newSpec("{seq:0000}"),
		"{seq:0} needs a width":               newSpec("{seq:0}"),
		"{seq:+3} needs a width":              newSpec("{seq:+3}"),
		"{seq:65} needs a width from 1 to 64": newSpec("{seq:65}"),
		"{random} needs a width":              newSpec("{random}"),
		"names no alphabet":                   newSpec("{random:8:morse}"),
		"names no method":                     newSpec("{seq}{check:crc}"),
		"and there are none":                  newSpec("{random:8:alpha}{check:luhn}"),
		"{$} needs a name":                    newSpec("{$}{seq}"),
		"a length goes in vars":               newSpec("{$store:3}{seq}"),
		"printed twice":                       newSpec("{$a}-{$a}-{seq}"),
		"for the month use MM":                newSpec("{yyyymm}-{seq}"),
		"start: start is -1":                  newSpec("{seq}", withStart(-1)),
		"step: step is 0":                     newSpec("{seq}", withStep(0)),
		"below the start":                     newSpec("{seq}", withStart(5), withMax(4)),
		"needs allow_repeats":                 newSpec("{seq}", withMax(9), withOverflow(OverflowWrap)),
		"needs a max":                         newSpec("{seq}", withRepeats, withOverflow(OverflowWrap)),
		"takes no start":                      newSpec("{random:4}", withStart(2)),
		"takes no step":                       newSpec("{random:4}", withStep(2)),
		"takes no max":                        newSpec("{uuid}", withMax(2)),
		"takes no overflow":                   newSpec("{uuid}", withOverflow(OverflowExtend)),
		"13 is not a month":                   newSpec("{seq}", withFiscalMonth(13)),
		"has 19 characters, and max_length":   newSpec("ORD-{yyyyMMdd}-{seq:6}", withMaxLength(16)),
		"between 1 and 1024":                  newSpec("{seq}", withMaxLength(1025)),
		`per: "b" is not a variable`:          newSpec("{$a}-{seq}", withPer("b")),
		`vars: "b" is not a variable`:         newSpec("{$a}-{seq}", withVariable("b", VarSpec{})),
		"is not one of digits":                newSpec("{$a}-{seq}", withVariable("a", VarSpec{Charset: "hex"})),
		"between 1 and 255":                   newSpec("{$a}-{seq}", withVariable("a", VarSpec{Length: 256})),
		"not both":                            newSpec("{$a}-{seq}", withVariable("a", VarSpec{Length: 2, MaxLength: 3})),
		"default of a does not fit":           newSpec("{$a|X}-{seq}", withVariable("a", VarSpec{Charset: "digits"})),
		"default of b does not fit":           newSpec("{$a}-{$b|x-y}-{seq}", withPer("a", "b")),
	} {
		_, err := buildRule(spec)
		assertError[*DefinitionError](t, err, expected)
	}
}

func TestHints(t *testing.T) {
	for token, expected := range map[string]string{
		"YYYY": "{yyyy}", "YYYYMMDD": "{yyyyMMdd}", "YYYY-mm-DD": "{yyyy-MM-dd}", "%Y": "{yyyy}", "%y%m%d": "{yyMMdd}",
		"20060102": "{yyyyMMdd}", "date:YYYYMM": "{yyyyMM}", "date:yyyyMMdd": "{yyyyMMdd}", "hhmmss": "{HHmmss}",
		"0000": "{seq:4}", "#####": "{seq:5}", "NNN": "{seq:3}", "%05d": "{seq:5}", "SEQ:6": "{seq:6}", "seq 6": "the tokens are",
		"year": "{yyyy}", "WW": "{isoweek}", "Q": "{quarter}", "GUID": "{uuid}", "FY": "{fy}",
		"customer": "{$customer}", "MMMM": "{MMM}", "DDD": "{doy}", "%-m": "{M}", "roman": "{month:roman}", "": "the tokens are", "?": "the tokens are",
	} {
		_, err := buildRule(newSpec("{" + token + "}-{seq}"))
		assertError[*DefinitionError](t, err, expected)
	}
}

func TestFullWidthTokensAreExplained(t *testing.T) {
	for format, expected := range map[string]string{
		"单号｛seq:4｝":               "｛seq:4｝ has full-width characters, so it is not a token; switch the input method to half-width and write {seq:4}",
		"{yyyy年MM月}{seq：4}":       "write {seq:4}",
		"{seq｝":                   "write {seq}",
		"｛yyyyMMdd}-{seq}":        "write {yyyyMMdd}",
		"{＄dept}-{seq}":           "write {$dept}",
		"{yyyy－MM}{seq}{unknown}": "{unknown} is not a token",
	} {
		_, err := buildRule(newSpec(format))
		assertError[*DefinitionError](t, err, expected)
	}
}

func TestNames(t *testing.T) {
	for r := Auto; r <= LastReset; r++ {
		if actual, err := ParseReset(r.String()); actual != r || err != nil {
			t.Errorf("%s reads as %s, %v", r, actual, err)
		}
	}
	if actual, err := ParseOverflow("wrap"); actual != OverflowWrap || err != nil {
		t.Errorf("wrap reads as %s, %v", actual, err)
	}
	_, err := ParseReset("minutely")
	assertError[*DefinitionError](t, err, "never, daily")
}

func TestCheckPrintable(t *testing.T) {
	for _, c := range []struct {
		spec            Spec
		at              Civil
		value           int64
		variable, fault string
	}{
		{newSpec("{yy}{seq}"), parseCivil(t, "2099-12-31 23:59:59"), 1, "", ""},
		{newSpec("{yy}{seq}"), parseCivil(t, "2100-01-01"), 1, "", "2000-01-01 to 2099-12-31"},
		{newSpec("{yy}{seq}"), parseCivil(t, "1999-12-31 23:59:59"), 1, "", "two digits"},
		{newSpec("{fy:2}{fyend:2}{seq}", withFiscalMonth(4)), parseCivil(t, "2000-03-31"), 1, "", "2000-04-01 to 2099-03-31"},
		{newSpec("{fyend}{seq}", withFiscalMonth(4)), parseCivil(t, "9999-04-01"), 1, "", "1970-01-01 to 9999-03-31"},
		{newSpec("{seq}"), parseCivil(t, "0001-01-01"), 1, "", "1970-01-01 to 9999-12-31"},
		{newSpec("{seq}"), 1 << 62, 1, "", "1970-01-01 to 9999-12-31"},
		{newSpec("№{seq}", withMaxLength(3)), 0, 99, "", ""},
		{newSpec("№{seq}", withMaxLength(3)), 0, 100, "", "would have 4 characters"},
		{newSpec("{$a}-{seq}", withMaxLength(4)), 0, 1, "a=éé", ""},
		{newSpec("{$a}-{seq}", withMaxLength(4)), 0, 1, "a=ééé", "shorten a variable"},
	} {
		_, err := printNumber(mustCompile(t, c.spec), c.at, parseVars(t, strings.Fields(c.variable)...), c.value)
		if c.fault != "" {
			assertError[*InputError](t, err, c.fault)
		} else if err != nil {
			t.Errorf("%s: %v", c.spec.Format, err)
		}
	}
}

func TestLimitsAndWarnings(t *testing.T) {
	const unbounded = 1<<63 - 1
	for _, c := range []struct {
		spec           Spec
		limit, highest int64
		expected       string
	}{
		{newSpec("{seq:4}"), unbounded, 9999, ""},
		{newSpec("{seq:4}"), unbounded, 10000, WarnWidthExceeded},
		{newSpec("{seq}"), unbounded, 10000, ""},
		{newSpec("{seq}", withMax(100)), 100, 89, ""},
		{newSpec("{seq}", withMax(100)), 100, 90, WarnNearMax},
		{newSpec("{seq}", withMax(100), withStep(50)), 100, 51, WarnNearMax},
		{newSpec("{seq}", withStart(0), withMax(unbounded)), unbounded, unbounded - 100, WarnNearMax},
		{newSpec("{seq}", withMax(100), withOverflow(OverflowWrap), withRepeats), 100, 100, ""},
		{newSpec("{seq:2}", withMax(99), withOverflow(OverflowExtend)), unbounded, 101, WarnWidthExceeded + " " + WarnPastMax},
		{newSpec("{random:3}"), 1000, 950, WarnNearMax},
		{newSpec("{random:3:alnum}"), 36 * 36 * 36, 950, ""},
		{newSpec("{uuid}"), 1<<62 - 1, 950, ""},
	} {
		r := mustCompile(t, c.spec)
		var codes []string
		for _, w := range r.Warnings(c.highest) {
			codes = append(codes, w.Code)
		}
		limit, _ := r.GetLimit()
		if actual := strings.Join(codes, " "); actual != c.expected || limit != c.limit {
			t.Errorf("%s at %d: actual %q and limit %d, expected %q and %d", c.spec.Format, c.highest, actual, limit, c.expected, c.limit)
		}
	}
}

func TestCheckDigitsMatchPublishedExamples(t *testing.T) {
	for _, c := range []struct {
		format   string
		value    int64
		expected string
	}{
		{"{seq}{check:luhn}", 7992739871, "79927398713"},                                   // the usual textbook example
		{"{seq}{check:luhn}", 411111111111111, "4111111111111111"},                         // Visa's test card
		{"49-015420-{seq}-{check:luhn}", 323751, "49-015420-323751-8"},                     // an IMEI
		{"{seq}{check:gs1}", 629104150021, "6291041500213"},                                // GS1's GTIN-13
		{"{seq:11}{check:gs1}", 3600029145, "036000291452"},                                // a UPC-A
		{"ISBN 978-0-306-{seq}-{check:gs1}", 40615, "ISBN 978-0-306-40615-7"},              // an ISBN-13
		{"{seq}{check:mod97}", 794, "79444"},                                               // ISO 7064
		{"{seq}2715{check:mod97}", 539007547034, "539007547034271518"},                     // RF18 5390 0754 7034
		{"32142829{seq}1611{check:mod97}", 12345698765432, "3214282912345698765432161182"}, // GB82 WEST 1234 5698 7654 32
		{"7992739871{check:luhn}/{seq}", 5, "79927398713/5"},
	} {
		r := mustCompile(t, newSpec(c.format))
		p := r.NewPrinter(0, nil, Secret{})
		if actual := string(p.Append([]byte("12,"), c.value)); actual != "12,"+c.expected {
			t.Errorf("%s: actual %s, expected 12,%s", c.format, actual, c.expected)
		}
		checkReadBack(t, r, 0, nil, c.value)
	}
}

func TestRunPrintsAsSingleNumbersDo(t *testing.T) {
	for _, format := range []string{"{seq}", "{seq:2}", "A-{seq:4}-{yyyy}", "{seq:3}{check:luhn}", "{random:9}", "{seq:2:hex}", "{seq:AAAA001}"} {
		r := mustCompile(t, newSpec(format))
		p := r.NewPrinter(parseCivil(t, "2024-03-15"), nil, testSecret)
		limit, _ := r.GetLimit()
		for _, step := range []int64{1, 3, 10, 99, 100, 1000} {
			for _, count := range []int64{1, 2, 11, 250} {
				for _, first := range []int64{1, 9, 10, 99, 9950, limit - (count-1)*step} {
					expected := []byte("before")
					for n := range count {
						expected = p.Append(append(expected, ", "...), first+n*step)
					}
					if actual := p.AppendRun([]byte("before"), ", ", first, step, count); string(actual) != string(expected) {
						t.Fatalf("%s from %d by %d gives\n%s, expected\n%s", format, first, step, actual, expected)
					}
				}
			}
		}
	}
}

func TestHotPathDoesNotAllocate(t *testing.T) {
	at, buffer := parseCivil(t, "2024-03-15"), make([]byte, 0, 128)
	for _, format := range []string{"ORD-{yyyyMMdd}-{seq:6}{check:luhn}", "{random:30:alnum}", "{uuid}", "RF{check:rf}{d-M}-{seq:AA001}{check:isin}"} {
		r := mustCompile(t, newSpec(format))
		p := r.NewPrinter(at, nil, testSecret)
		allocations := testing.AllocsPerRun(10, func() {
			if bound, err := r.Bind(nil); err != nil || r.CheckPrintable(at, bound, 7) != nil || r.Warnings(7) != nil {
				t.Fatal("the draw is refused or warned of")
			}
			p.Append(buffer, 7)
		})
		if allocations != 0 {
			t.Errorf("%s allocates %v times", format, allocations)
		}
	}
}
