package rule

import (
	"fmt"
	"time"

	"example.com/numero/internal/catalog"
)

// Day counts days since 1970-01-01.
type Day int32

// Civil is a date and a time of day, as seconds since 1970-01-01T00:00:00. It is
// either a wall-clock time in a sequence's zone, or a document time: see
// Rule.ToDocumentTime. A Rule's other methods take document times.
type Civil int64

// LastDay is 9999-12-31, the last date that a number can bear.
const LastDay Day = 2932896

const (
	hoursPerDay      = 24
	secondsPerMinute = 60
	secondsPerHour   = 60 * secondsPerMinute
	secondsPerDay    = hoursPerDay * secondsPerHour
)

// DayOf returns the day of a date. Like time.Date it carries a month or day that is out of range.
func DayOf(year int, month time.Month, day int) Day {
	return Day(time.Date(year, month, day, 0, 0, 0, 0, time.UTC).Unix() / secondsPerDay)
}

// ParseDay reads a date such as 2024-03-15.
func ParseDay(text string) (Day, error) {
	t, err := time.Parse(time.DateOnly, text)
	if err != nil {
		return 0, newInputError("date", catalog.DayInvalid(text))
	}
	if t.Year() < 1970 {
		return 0, newInputError("date", catalog.DayBefore1970(text))
	}
	return DayOf(t.Date()), nil
}

func (d Day) String() string { return d.Civil().getTime().Format(time.DateOnly) }

// Civil returns the day's first second.
func (d Day) Civil() Civil { return Civil(d) * secondsPerDay }

func (d Day) getDate() (year int, month time.Month, day int) { return d.Civil().getTime().Date() }

// getWeekStart returns the latest day up to d that falls on the weekday.
func (d Day) getWeekStart(weekday time.Weekday) Day {
	return d - Day(d.Civil().getTime().Weekday()+7-weekday)%7
}

// Day returns the day on which c falls.
func (c Civil) Day() Day {
	if c < 0 {
		c -= secondsPerDay - 1
	}
	return Day(c / secondsPerDay)
}

func (c Civil) getTime() time.Time { return time.Unix(int64(c), 0).UTC() }

// Period is the span of time that one counter serves. First and Last are inclusive.
type Period struct {
	Reset Reset
	// Hour is the hour of the day under Hourly, and otherwise 0.
	Hour        uint8
	First, Last Day
}

// ordinalDayOffset keeps the ordinals of periods that begin in 1969 positive.
const ordinalDayOffset = 1 << 10

// GetOrdinal returns a number that identifies the period among those of its
// reset, and ascends with its first day. It is stored in counter keys.
func (p Period) GetOrdinal() uint32 {
	if p.Reset == Hourly {
		return uint32(p.First+ordinalDayOffset)*hoursPerDay + uint32(p.Hour)
	}
	return uint32(p.First + ordinalDayOffset)
}

// GetPeriodByOrdinal is the inverse of Period.GetOrdinal. It needs no rule, because
// the ordinal tells on which day a week or a fiscal year starts.
func GetPeriodByOrdinal(reset Reset, ordinal uint32) Period {
	first := Day(ordinal) - ordinalDayOffset
	monthCount := time.Month(12)
	switch reset {
	case Hourly:
		first = Day(ordinal/hoursPerDay) - ordinalDayOffset
		return Period{Reset: reset, First: first, Last: first, Hour: uint8(ordinal % hoursPerDay)}
	case Daily:
		return Period{Reset: reset, First: first, Last: first}
	case Weekly:
		return Period{Reset: reset, First: first, Last: first + 6}
	case Monthly:
		monthCount = 1
	case Quarterly:
		monthCount = 3
	case Yearly, FiscalYearly:
	default:
		return Period{Reset: Never, Last: LastDay}
	}
	year, month, day := first.getDate()
	return Period{Reset: reset, First: first, Last: DayOf(year, month+monthCount, day-1)}
}

func (p Period) contains(d Day) bool { return p.First <= d && d <= p.Last }

// String names the period; the one period of Never has no name.
func (p Period) String() string { return string(p.Append(nil)) }

// Append adds the period's String.
func (p Period) Append(dst []byte) []byte {
	year, month, day := p.First.getDate()
	add := func(before string, n, width int) { dst = appendDigits(append(dst, before...), uint64(n), width) }
	switch p.Reset {
	case Daily, Hourly:
		add("", year, 4)
		add("-", int(month), 2)
		add("-", day, 2)
		if p.Reset == Hourly {
			add("T", int(p.Hour), 2)
		}
	case Weekly:
		// A week from Sunday takes the name of the ISO week with which it shares six days.
		year, week := (p.First + 1).Civil().getTime().ISOWeek()
		add("", year, 4)
		add("-W", week, 2)
	case Monthly:
		add("", year, 4)
		add("-", int(month), 2)
	case Quarterly:
		add("", year, 4)
		add("-Q", getQuarter(month), 1)
	case Yearly:
		add("", year, 4)
	case FiscalYearly:
		add("FY", year, 4)
	default:
	}
	return dst
}

func getQuarter(month time.Month) int { return (int(month) + 2) / 3 }

// GetPeriod returns the period whose counter serves a document time.
func (r *Rule) GetPeriod(at Civil) Period { return r.GetPeriodForReset(r.reset, at) }

// GetPeriodForReset returns the period of a document time under any reset, with r's week and fiscal year.
func (r *Rule) GetPeriodForReset(reset Reset, at Civil) Period {
	d := at.Day()
	switch reset {
	case Hourly:
		return Period{Reset: reset, First: d, Last: d, Hour: uint8((at - d.Civil()) / secondsPerHour)}
	case Daily:
		return Period{Reset: reset, First: d, Last: d}
	case Weekly:
		first := d.getWeekStart(r.getWeekStart())
		return Period{Reset: reset, First: first, Last: first + 6}
	case Monthly:
		return getMonthsAround(reset, d, 1)
	case Quarterly:
		return getMonthsAround(reset, d, 3)
	case Yearly:
		return getMonthsAround(reset, d, 12)
	case FiscalYearly:
		startYear := r.getFieldValues(at)[fiscalYear]
		return Period{Reset: reset, First: r.getYearStart(fiscalYear, startYear), Last: r.getYearStart(fiscalYear, startYear+1) - 1}
	default:
		return Period{Reset: Never, Last: LastDay}
	}
}

// getMonthsAround returns d's period, among those of length months that divide the calendar year.
func getMonthsAround(reset Reset, d Day, length time.Month) Period {
	year, month, _ := d.getDate()
	month -= (month - time.January) % length
	return Period{Reset: reset, First: DayOf(year, month, 1), Last: DayOf(year, month+length, 0)}
}

func (r *Rule) getWeekStart() time.Weekday {
	if r.spec.SundayWeeks {
		return time.Sunday
	}
	return time.Monday
}

func (r *Rule) getFiscalMonth() time.Month { return time.Month(r.spec.FiscalStartMonth) }

func (r *Rule) getFiscalDay() int { return max(r.spec.FiscalStartDay, 1) }

func (r *Rule) isFiscalYearCalendarYear() bool {
	return r.getFiscalMonth() == time.January && r.getFiscalDay() == 1
}

// ParseDayStart converts a time of day such as 04:00 to minutes after midnight. The empty text is 0.
func ParseDayStart(text string) (int, error) {
	if text == "" {
		return 0, nil
	}
	parsed, err := time.Parse("15:04", text)
	if err != nil {
		return 0, newDefinitionError("day_start", catalog.SpecInvalidDayStart(text))
	}
	return parsed.Hour()*60 + parsed.Minute(), nil
}

// FormatDayStart is the inverse of ParseDayStart.
func FormatDayStart(minute int) string { return fmt.Sprintf("%02d:%02d", minute/60, minute%60) }

func (r *Rule) isBeforeDayStart(at Civil) bool {
	return at-at.Day().Civil() < Civil(r.spec.DayStartMinute)*secondsPerMinute
}

// ToDocumentTime converts a wall-clock time. Before the day's start it returns the
// same time of day on the previous date, so {HH} still prints the wall clock's hour.
func (r *Rule) ToDocumentTime(wallClock Civil) Civil {
	if r.spec.DayStartMinute != 0 && r.isBeforeDayStart(wallClock) {
		return wallClock - secondsPerDay
	}
	return wallClock
}

// NextChange returns at plus the wall-clock seconds until the printed date or the
// period changes, and false if neither ever does.
func (r *Rule) NextChange(at Civil) (Civil, bool) {
	if r.fields == 0 && r.reset == Never {
		return 0, false
	}
	next := (r.getLastDayOfText(at.Day(), r.GetPeriod(at)) + 1).Civil() + Civil(r.spec.DayStartMinute)*secondsPerMinute
	if r.isBeforeDayStart(at) {
		next -= secondsPerDay
	}
	switch {
	case r.fields.has(second):
		next = at + 1
	case r.fields.has(minute):
		next = at - at%secondsPerMinute + secondsPerMinute
	case r.fields.has(hour) || r.reset == Hourly:
		next = min(next, at-at%secondsPerHour+secondsPerHour)
	}
	return next, true
}

// getLastDayOfText returns the last day, within d's period, up to which r prints d's date.
func (r *Rule) getLastDayOfText(d Day, period Period) Day {
	last := period.Last
	for f := range (r.fields &^ clockFields).iterateFields() {
		last = min(last, r.getLastDayOfField(f, d))
	}
	return last
}
