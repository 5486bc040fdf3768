package rule

import (
	"regexp"
	"strconv"
	"time"
)

// GetStart returns the first second of the period.
func (p Period) GetStart() Civil { return p.First.Civil() + Civil(p.Hour)*secondsPerHour }

// GetEnd returns the last second of the period.
func (p Period) GetEnd() Civil {
	if p.Reset == Hourly {
		return p.GetStart() + secondsPerHour - 1
	}
	return (p.Last + 1).Civil() - 1
}

// periodNameNumbers matches the numbers in a period's name, and the letter before the second.
var periodNameNumbers = regexp.MustCompile(`^(?:FY)?(\d{4})(?:-([QW]?)(\d\d?))?(?:-(\d\d))?(?:T(\d\d))?$`)

// ParsePeriod is the inverse of Period.String, under any reset but Never and with
// r's week and fiscal year. It reports false if no period has the name.
func (r *Rule) ParsePeriod(name string) (Period, bool) {
	match := periodNameNumbers.FindStringSubmatch(name)
	if match == nil {
		return Period{}, false
	}
	parseNumber := func(text string, fallback int) int {
		number, err := strconv.Atoi(text)
		if err != nil {
			return fallback
		}
		return number
	}
	year, ordinal := parseNumber(match[1], 0), parseNumber(match[3], 1)
	day := DayOf(year, time.Month(ordinal), parseNumber(match[4], 1))
	switch {
	case match[2] == "Q":
		day = DayOf(year, time.Month(3*ordinal), 1)
	case match[2] == "W":
		// The Monday of the ISO week is also in the week from Sunday that has its name.
		day = DayOf(year, time.January, 4).getWeekStart(time.Monday) + Day(7*(ordinal-1))
	case name[0] == 'F':
		day = DayOf(year, time.December, 31)
	}
	at := day.Civil() + Civil(parseNumber(match[5], 0))*secondsPerHour
	for reset := Never; reset <= LastReset; reset++ {
		if period := r.GetPeriodForReset(reset, at); period.String() == name {
			return period, true
		}
	}
	return Period{}, false
}
