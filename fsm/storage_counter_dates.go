package fsm

import (
	"math"

	"example.com/numero/internal/catalog"
	"example.com/numero/internal/errorcode"
	"example.com/numero/rule"
)

// dayRange is an inclusive range of days. It is empty if first > last.
type dayRange struct{ first, last rule.Day }

var emptyDayRange = dayRange{first: math.MaxInt32, last: math.MinInt32}

func (c *Counter) extendDates(first, last rule.Day) {
	c.FirstDay, c.LastDay = min(c.FirstDay, first), max(c.LastDay, last)
}

// extendDatesToPeriod extends the counter's dates for values that another cluster or system issued on
// unknown dates.
func (c *counterUpdate) extendDatesToPeriod(until int64) {
	c.extendDates(c.period.First, min(c.period.Last, max(c.period.First, getLatestDate(until, c.seq.FutureDays))))
}

// addDocumentDate records the date of a number that is issued, held or imported.
func (c *Counter) addDocumentDate(day rule.Day) {
	c.extendDates(day, day)
	c.documentDays = dayRange{min(c.documentDays.first, day), max(c.documentDays.last, day)}
}

// GetDocumentDates returns the earliest and the latest date of the numbers that the
// counter has issued, held or imported with a date. ok is false if there is none.
// For the numbers of format 1 they are bounds, and first may be 0.
func (c *Counter) GetDocumentDates() (first, last rule.Day, ok bool) {
	if !c.hasTail {
		return c.FirstDay, c.LastDay, c.Issued > 0 && c.FirstDay <= c.LastDay
	}
	return c.documentDays.first, c.documentDays.last, c.documentDays.first <= c.documentDays.last
}

// checkChronological rejects a date before the latest that the counter has issued.
func (c *counterUpdate) checkChronological(day rule.Day) *CommandError {
	if !c.seq.Current.Chronological || day >= c.documentDays.last {
		return nil
	}
	return newError(errorcode.OutOfOrder, catalog.DateOutOfOrder(day.String(), c.documentDays.last.String())).withField("date")
}
