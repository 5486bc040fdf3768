package rule

import (
	"fmt"
	"slices"
	"testing"
)

func TestParseDay(t *testing.T) {
	for text, expected := range map[string]Day{"1970-01-01": 0, "2024-03-15": 19797, "9999-12-31": LastDay} {
		if actual, err := ParseDay(text); actual != expected || err != nil || actual.String() != text || (actual.Civil()+86399).Day() != expected {
			t.Errorf("%s: actual %d, %v", text, actual, err)
		}
	}
	for text, expected := range map[string]string{"0001-01-01": "before 1970", "2023-02-29": "not a date", "15.03.2024": "such as 2024-03-15"} {
		_, err := ParseDay(text)
		assertError[*InputError](t, err, expected)
	}
	if actual := Civil(-1).Day(); actual != -1 {
		t.Errorf("the second before 1970 is on day %d", actual)
	}
}

func TestPeriods(t *testing.T) {
	for _, c := range []struct {
		options       []option
		day, expected string
	}{
		{[]option{withReset(Never)}, "2024-03-15", " 1970-01-01 9999-12-31"},
		{[]option{withReset(Weekly)}, "1970-01-01", "1970-W01 1969-12-29 1970-01-04"},
		{[]option{withReset(Weekly)}, "2024-03-17", "2024-W11 2024-03-11 2024-03-17"},
		{[]option{withReset(Weekly), withSundayWeeks}, "2024-03-16", "2024-W11 2024-03-10 2024-03-16"},
		{[]option{withReset(Weekly), withSundayWeeks}, "2024-03-17", "2024-W12 2024-03-17 2024-03-23"},
		{[]option{withReset(Monthly)}, "2000-02-10", "2000-02 2000-02-01 2000-02-29"},
		{[]option{withReset(Monthly)}, "2100-02-10", "2100-02 2100-02-01 2100-02-28"},
		{[]option{withReset(Quarterly)}, "2024-03-31", "2024-Q1 2024-01-01 2024-03-31"},
		{[]option{withReset(Quarterly), withFiscalMonth(2)}, "2024-10-01", "2024-Q4 2024-10-01 2024-12-31"},
		{[]option{withReset(Yearly), withFiscalMonth(4)}, "9999-12-31", "9999 9999-01-01 9999-12-31"},
		{[]option{withReset(FiscalYearly), withFiscalMonth(4)}, "2025-03-31", "FY2024 2024-04-01 2025-03-31"},
		{[]option{withReset(FiscalYearly), withFiscalMonth(10)}, "2024-10-01", "FY2024 2024-10-01 2025-09-30"},
		{[]option{withReset(FiscalYearly), withFiscalMonth(7)}, "1970-01-01", "FY1969 1969-07-01 1970-06-30"},
	} {
		p := mustCompile(t, newSpec("{seq}", c.options...)).GetPeriod(parseCivil(t, c.day))
		if actual := fmt.Sprint(p, p.First, p.Last); actual != c.expected {
			t.Errorf("%s: actual %q, expected %q", c.day, actual, c.expected)
		}
	}
}

// longYears have 53 ISO weeks, according to Python's datetime.
var longYears = []int{
	1970, 1976, 1981, 1987, 1992, 1998, 2004, 2009, 2015, 2020, 2026, 2032, 2037, 2043, 2048,
	2054, 2060, 2065, 2071, 2076, 2082, 2088, 2093, 2099, 2105, 2111, 2116, 2122, 2128,
}

// TestCalendarMatchesCounting counts the days off from 1970, with no date library.
func TestCalendarMatchesCounting(t *testing.T) {
	r := mustCompile(t, newSpec("{yyyy-MM-dd} {isoyear} {isoweek} {quarter} {fy} {fyend} {seq}", withFiscalMonth(4)))
	day, weekday, weekYear, week := Day(0), 3, 1970, 1
	for y := 1970; y <= 2110; y++ {
		for m, length := range []int{31, 28, 31, 30, 31, 30, 31, 31, 30, 31, 30, 31} {
			if m == 1 && y%4 == 0 && y != 2100 {
				length++
			}
			fy := y - 1 + (m+9)/12
			for d := 1; d <= length; d++ {
				expected := fmt.Sprintf("%d-%02d-%02d %d %02d %d %d %d 1", y, m+1, d, weekYear, week, m/3+1, fy, fy+1)
				if actual, err := printNumber(r, day.Civil(), nil, 1); actual != expected {
					t.Fatalf("day %d: actual %q, %v; expected %q", day, actual, err, expected)
				}
				day, weekday = day+1, (weekday+1)%7
				if weekday != 0 {
					continue
				}
				week++
				if week == 54 || week == 53 && !slices.Contains(longYears, weekYear) {
					weekYear, week = weekYear+1, 1
				}
			}
		}
	}
}

// TestIdentifiesIsSound goes through a 28-year cycle: days that agree in the fields must lie in one period.
func TestIdentifiesIsSound(t *testing.T) {
	for _, spec := range []Spec{newSpec("", withFiscalMonth(1)), newSpec("", withFiscalMonth(2), withSundayWeeks), newSpec("", withFiscalMonth(4)), newSpec("", withFiscalMonth(4), withFiscalDay(6)), newSpec("", withFiscalDay(2))} {
		spec.Format = "{isoweek}{doy}{seq}"
		r := mustCompile(t, spec)
		// Two days can agree in a year only if they lie at most 53 weeks apart.
		days := make([]fieldValues, 29*366)
		for d := range days {
			days[d] = r.getFieldValues(Day(d).Civil())
		}
		var straddled [FiscalYearly + 1][1 << hour]bool
		for d := range 28 * 366 {
			var last [FiscalYearly + 1]Day
			for reset := Never; reset <= FiscalYearly; reset++ {
				last[reset] = r.GetPeriodForReset(reset, Day(d).Civil()).Last
			}
			for e := d + 1; e < min(d+372, len(days)); e++ {
				var agreed fieldSet
				for f := range hour {
					if days[d][f] == days[e][f] {
						agreed |= 1 << f
					}
				}
				for reset := Daily; reset <= FiscalYearly && agreed != 0; reset++ {
					if Day(e) > last[reset] {
						straddled[reset][agreed] = true
					}
				}
			}
		}
		for reset := Daily; reset <= FiscalYearly; reset++ {
			for agreed, found := range straddled[reset] {
				// Agreeing in more fields identifies no less, so subsets need no test.
				if found && r.identifiesPeriod(fieldSet(agreed), reset) {
					t.Errorf("fields %08b do not identify a %s period with %+v", agreed, reset, spec)
				}
			}
		}
	}
}

func TestAutoReset(t *testing.T) {
	for tokens, expected := range map[string]Reset{
		"": Never, "{MMdd}": Never, "{HHmm}": Never, "{isoyear}": Never, "{yyMMddHH}": Daily, "{fy}{MMdd}": Daily,
		"{isoyear}{isoweek}": Weekly, "{yyyyMM}": Monthly, "{yy}{quarter}": Quarterly, "{fy}{quarter}": Quarterly,
		"{yy}": Yearly, "{yyyy}{dd}": Yearly, "{yyyy}{isoweek}": Yearly, "{fy:2}{fyend:2}": FiscalYearly, "{fyend}": FiscalYearly,
		"{y}": Never, "{y}{doy}": Never, "{yy}{doy}": Daily, "{year:buddhist}{MMM}": Monthly, "{year:minguo}": Yearly,
	} {
		if actual := mustCompile(t, newSpec(tokens+"{seq}", withFiscalMonth(4))).GetReset(); actual != expected {
			t.Errorf("%s: actual %s, expected %s", tokens, actual, expected)
		}
	}
}

func TestNextChange(t *testing.T) {
	at := parseCivil(t, "2024-03-15 09:05:07")
	for _, c := range []struct {
		spec     Spec
		expected string
	}{
		{newSpec("{ss}{seq}"), "2024-03-15 09:05:08"},
		{newSpec("{HHmm}{seq}"), "2024-03-15 09:06"},
		{newSpec("{HH}{seq}"), "2024-03-15 10"},
		{newSpec("{seq}", withReset(Hourly), withRepeats), "2024-03-15 10"},
		{newSpec("{y}{seq}"), "2025-01-01"},
		{newSpec("{fy}{seq}", withFiscalMonth(4), withFiscalDay(6)), "2024-04-06"},
		{newSpec("{dd}{seq}"), "2024-03-16"},
		{newSpec("{isoweek}{seq}"), "2024-03-18"},
		{newSpec("{yyyyMM}{seq}", withReset(Never)), "2024-04-01"},
		{newSpec("{quarter}{seq}"), "2024-04-01"},
		{newSpec("{fyend}{seq}", withFiscalMonth(7), withReset(Never)), "2024-07-01"},
		{newSpec("{isoyear}{seq}"), "2024-12-30"},
		{newSpec("{yy}{seq}"), "2025-01-01"},
		{newSpec("{seq}", withReset(Weekly), withSundayWeeks, withRepeats), "2024-03-17"},
	} {
		if actual, ok := mustCompile(t, c.spec).NextChange(at); !ok || actual != parseCivil(t, c.expected) {
			t.Errorf("%s: actual %s, %v; expected %s", c.spec.Format, actual.getTime(), ok, c.expected)
		}
	}
	if _, ok := mustCompile(t, newSpec("{seq}")).NextChange(at); ok {
		t.Error("a format without a date changes")
	}
}
