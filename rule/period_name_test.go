package rule

import "testing"

func TestParsePeriodInvertsString(t *testing.T) {
	for _, spec := range []Spec{{FiscalStartMonth: 1}, {FiscalStartMonth: 4, SundayWeeks: true}, {FiscalStartMonth: 12}} {
		spec.Format, spec.Start, spec.Step, spec.MaxLength = "{seq}", 1, 1, 128
		compiled, err := Compile(spec)
		if err != nil {
			t.Fatal(err)
		}
		for at := DayOf(2020, 12, 20).Civil(); at < DayOf(2022, 1, 10).Civil(); at += 25 * secondsPerHour {
			for reset := Never + 1; reset <= LastReset; reset++ {
				expected := compiled.GetPeriodForReset(reset, at)
				actual, ok := compiled.ParsePeriod(expected.String())
				if !ok || actual != expected || at < actual.GetStart() || at > actual.GetEnd() {
					t.Fatalf("ParsePeriod(%q) is %+v, %t; expected %+v", expected, actual, ok, expected)
				}
			}
		}
		for _, name := range []string{"", "26", "2026-13", "2026-1", "2026-Q5", "2025-W53", "2026-02-30", "2026-01-01T24", "FY2026-01", "2026 "} {
			if period, ok := compiled.ParsePeriod(name); ok {
				t.Errorf("ParsePeriod(%q) is %+v, expected no period", name, period)
			}
		}
	}
}
