package service

import (
	"math"
	"strings"
	"time"

	"example.com/numero/cluster"
	"example.com/numero/fsm"
	"example.com/numero/internal/catalog"
	"example.com/numero/rule"
)

// parseDayOrInstant reads a day such as 2024-03-15, which it returns as midnight
// UTC, or an RFC 3339 instant, whose seconds are optional.
func parseDayOrInstant(field, text string) (parsed time.Time, isInstant bool, err error) {
	for _, layout := range []string{time.DateOnly, time.RFC3339, "2006-01-02T15:04Z07:00"} {
		parsed, err = time.Parse(layout, strings.ToUpper(text))
		if err == nil {
			return parsed, layout != time.DateOnly, nil
		}
	}
	return parsed, false, NewInvalidError(field, catalog.DateMalformed(catalog.FieldLabel(field), text))
}

// parseDate reads an optional document date. It calls getZone only for an
// instant, which it converts to the civil time of that zone.
func parseDate(field, text string, getZone func() string) (fsm.Date, error) {
	if text == "" {
		return fsm.Date{}, nil
	}
	parsed, isInstant, err := parseDayOrInstant(field, text)
	if err != nil {
		return fsm.Date{}, err
	}
	date := fsm.Date{Given: true, At: rule.Civil(parsed.Unix())}
	if isInstant {
		date.Zone, date.Instant = getZone(), parsed.Unix()
		date.At = convertToCivil(parsed, date.Zone)
	}
	if date.At < 0 || date.At.Day() > rule.LastDay {
		return date, NewInvalidError(field, catalog.DateOutsideYears(catalog.FieldLabel(field), text))
	}
	return date, nil
}

// parseDateOrToday reads the date of a number that is read back. Without a text,
// the result is not Given and holds now, as fsm.Revision.LocateNumber expects.
func parseDateOrToday(text string, revision *fsm.Revision, now time.Time) (fsm.Date, error) {
	if text == "" {
		return fsm.Date{At: convertToCivil(now, revision.Timezone)}, nil
	}
	return parseDate("date", text, func() string { return revision.Timezone })
}

func convertToCivil(instant time.Time, zone string) rule.Civil {
	offset, _ := cluster.GetZoneOffset(zone, instant)
	return rule.Civil(instant.Unix() + int64(offset))
}

// TimeRange selects records by the time at which they were written. Each bound is
// optional and inclusive, and is an instant or a day in the sequence's time zone.
type TimeRange struct{ From, To string }

// parse returns the bounds in Unix milliseconds.
func (r TimeRange) parse(zoneName string) (from, through int64, err error) {
	zone, err := cluster.LoadZone(zoneName)
	if err != nil {
		return 0, 0, err
	}
	from, through = 0, math.MaxInt64
	if r.From != "" {
		from, _, err = parseInterval("from", r.From, zone)
	}
	if r.To != "" && err == nil {
		_, through, err = parseInterval("to", r.To, zone)
	}
	return max(from, 0), max(through, 1), err
}

// parseInterval returns the first and last Unix millisecond of a day in zone,
// or twice that of an instant.
func parseInterval(field, text string, zone *time.Location) (first, last int64, err error) {
	parsed, isInstant, err := parseDayOrInstant(field, text)
	if err != nil || isInstant {
		return parsed.UnixMilli(), parsed.UnixMilli(), err
	}
	year, month, day := parsed.Date()
	start := time.Date(year, month, day, 0, 0, 0, 0, zone)
	return start.UnixMilli(), time.Date(year, month, day+1, 0, 0, 0, 0, zone).UnixMilli() - 1, nil
}
