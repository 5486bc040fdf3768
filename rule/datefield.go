package rule

import (
	"iter"
	"math/bits"
	"time"
)

// field is one part of a date or time that a format can print.
type field uint8

// The fields that identify a year come first, and the time of day last.
const (
	year field = iota
	isoYear
	fiscalYear
	fiscalEnd
	buddhistYear
	minguoYear
	// yearDigit is the last digit of the year, which identifies none.
	yearDigit
	quarter
	month
	isoWeek
	dayOfMonth
	dayOfYear
	hour
	minute
	second
	fieldCount
)

// fieldShapes returns each field's full width and range.
var fieldShapes = [fieldCount]struct{ width, low, high int }{
	year: {4, 1970, 9999}, isoYear: {4, 1970, 9999}, fiscalYear: {4, 1969, 9999}, fiscalEnd: {4, 1970, 9999},
	buddhistYear: {4, 1970 + buddhistOffset, 9999}, minguoYear: {3, 1970 + minguoOffset, 999}, yearDigit: {1, 0, 9},
	quarter: {1, 1, 4}, month: {2, 1, 12}, isoWeek: {2, 1, 53}, dayOfMonth: {2, 1, 31}, dayOfYear: {3, 1, 366},
	hour: {2, 0, 23}, minute: {2, 0, 59}, second: {2, 0, 59},
}

// A year printed in two digits lies in this century, so it stands for one year only.
const century = 2000

// What the Thai Buddhist and the Republic of China (Minguo) calendars add to the Gregorian year.
const (
	buddhistOffset = 543
	minguoOffset   = -1911
)

var eraOffsets = [fieldCount]int{buddhistYear: buddhistOffset, minguoYear: minguoOffset}

func (f field) isYear() bool { return yearFields.has(f) }

type fieldSet uint16

const (
	// calendarYearFields each determine the Gregorian year.
	calendarYearFields fieldSet = 1<<year | 1<<buddhistYear | 1<<minguoYear
	fiscalFields       fieldSet = 1<<fiscalYear | 1<<fiscalEnd
	yearFields                  = calendarYearFields | fiscalFields | 1<<isoYear
	// monthFields keep their values throughout a month, unless a fiscal year starts within it.
	monthFields          = calendarYearFields | fiscalFields | 1<<yearDigit | 1<<quarter | 1<<month
	clockFields fieldSet = 1<<hour | 1<<minute | 1<<second
)

func (s fieldSet) has(f field) bool { return s&(1<<f) != 0 }

func (s fieldSet) getFirstField() field { return field(bits.TrailingZeros16(uint16(s))) }

func (s fieldSet) iterateFields() iter.Seq[field] {
	return func(yield func(field) bool) {
		for rest := s; rest != 0 && yield(rest.getFirstField()); {
			rest &= rest - 1
		}
	}
}

type fieldValues [fieldCount]int

// getFieldValues returns the value of each field that r prints, and of the years, month and day in any case.
func (r *Rule) getFieldValues(at Civil) fieldValues {
	t := at.getTime()
	y, m, d := t.Date()
	v := fieldValues{
		year: y, fiscalYear: y, fiscalEnd: y, buddhistYear: y + buddhistOffset, minguoYear: y + minguoOffset, yearDigit: y % 10,
		quarter: getQuarter(m), month: int(m), dayOfMonth: d,
	}
	if m < r.getFiscalMonth() || m == r.getFiscalMonth() && d < r.getFiscalDay() {
		v[fiscalYear]--
	} else if !r.isFiscalYearCalendarYear() {
		v[fiscalEnd]++
	}
	if r.fields.has(isoYear) || r.fields.has(isoWeek) {
		v[isoYear], v[isoWeek] = t.ISOWeek()
	}
	if r.fields.has(dayOfYear) {
		v[dayOfYear] = t.YearDay()
	}
	if r.fields&clockFields != 0 {
		v[hour], v[minute], v[second] = t.Clock()
	}
	return v
}

// getYearStart returns the first day on which a field of yearFields has the value y.
func (r *Rule) getYearStart(f field, y int) Day {
	switch {
	case f == isoYear:
		return DayOf(y, time.January, 4).getWeekStart(time.Monday)
	case calendarYearFields.has(f):
		return DayOf(y-eraOffsets[f], time.January, 1)
	case f == fiscalEnd && !r.isFiscalYearCalendarYear():
		y--
	}
	return DayOf(y, r.getFiscalMonth(), r.getFiscalDay())
}

// getLastDayOfField returns the last day up to which a field keeps the value that it has on d.
func (r *Rule) getLastDayOfField(f field, d Day) Day {
	switch {
	case f.isYear():
		return r.getYearStart(f, r.getFieldValues(d.Civil())[f]+1) - 1
	case f == yearDigit:
		return r.GetPeriodForReset(Yearly, d.Civil()).Last
	case f == quarter:
		return r.GetPeriodForReset(Quarterly, d.Civil()).Last
	case f == month:
		return r.GetPeriodForReset(Monthly, d.Civil()).Last
	case f == isoWeek:
		return d.getWeekStart(time.Monday) + 6
	default:
		return d
	}
}

// identifiesPeriod reports whether two times that agree in the fields s must lie in one period.
func (r *Rule) identifiesPeriod(s fieldSet, reset Reset) bool {
	if reset == Hourly {
		return s.has(hour) && r.identifiesPeriod(s, Daily)
	}
	hasFiscalYear := s&fiscalFields != 0
	hasWeek := s.has(isoYear) && s.has(isoWeek)
	if hasWeek && (s.has(dayOfMonth) || s.has(dayOfYear)) {
		return true
	}
	// Whether the fields tell on which side of the fiscal year's start a date lies.
	hasFiscalSide := r.isFiscalYearCalendarYear() || s.has(month) && s.has(dayOfMonth) ||
		r.getFiscalDay() == 1 && (s.has(month) || s.has(quarter) && r.getFiscalMonth()%3 == 1)
	hasQuarter := s.has(month) || s.has(quarter)
	hasYear := s&calendarYearFields != 0 || hasFiscalYear && hasFiscalSide || hasWeek && hasQuarter
	if hasYear && (s.has(dayOfYear) || s.has(month) && s.has(dayOfMonth)) {
		return true
	}
	switch reset {
	case Daily:
		return false
	case Weekly:
		// Week 1 can fall at both ends of a year, and so can week 52.
		return (hasWeek || hasYear && s.has(isoWeek) && hasQuarter) && !r.spec.SundayWeeks
	case Monthly:
		return hasYear && s.has(month)
	case Quarterly:
		return hasYear && hasQuarter
	case Yearly:
		return hasYear
	case FiscalYearly:
		return hasFiscalYear || hasYear && hasFiscalSide
	default:
		return true
	}
}

// resolveAutoReset returns the shortest period, down to a day, that the printed fields identify.
func (r *Rule) resolveAutoReset() Reset {
	switch dateFields := r.fields &^ clockFields; {
	case r.identifiesPeriod(dateFields, Daily):
		return Daily
	case dateFields.has(isoYear) && dateFields.has(isoWeek):
		// Even with weeks from Sunday, which CheckSelf then explains.
		return Weekly
	case dateFields != 0 && dateFields&^fiscalFields == 0:
		return FiscalYearly
	}
	for _, reset := range []Reset{Weekly, Monthly, Quarterly, Yearly, FiscalYearly} {
		if r.identifiesPeriod(r.fields, reset) {
			return reset
		}
	}
	return Never
}

// findMatchingDay iterates from one day to another, with a step of 1 or -1, and
// returns the first on which matches accepts every printed date field. It skips
// the rest of a month or week that cannot match.
func (r *Rule) findMatchingDay(from, to, step Day, matches func(field, int) bool) (_ Day, attemptCount int, ok bool) {
	for d := from; (to-d)*step >= 0; d += step {
		attemptCount++
		values := r.getFieldValues(d.Civil())
		var mismatches fieldSet
		for f := range (r.fields &^ clockFields).iterateFields() {
			if !matches(f, values[f]) {
				mismatches |= 1 << f
			}
		}
		monthMismatches := mismatches & monthFields
		if values[month] == r.spec.FiscalStartMonth && r.getFiscalDay() > 1 {
			monthMismatches &^= fiscalFields
		}
		switch {
		case mismatches == 0:
			return d, attemptCount, true
		case monthMismatches != 0 && step > 0:
			d = DayOf(values[year], time.Month(values[month]+1), 0)
		case monthMismatches != 0:
			d -= Day(values[dayOfMonth] - 1)
		case mismatches.has(isoWeek) && step > 0:
			d = d.getWeekStart(time.Monday) + 6
		case mismatches.has(isoWeek):
			d = d.getWeekStart(time.Monday)
		}
	}
	return 0, attemptCount, false
}
