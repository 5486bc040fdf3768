package numberfile

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"time"
)

var (
	timeOfDay   = regexp.MustCompile(`(?i)[T ,]+(\d{1,2}:\d\d(?::\d\d(?:[.,]\d+)?)?) ?([ap]m)? ?(Z|UTC|GMT|[+-]\d\d(?::?\d\d)?)?$`)
	numericDate = regexp.MustCompile(`^(\d{1,4}) ?[-/.年] ?(\d{1,2}) ?[-/.月] ?(\d{1,4})[日.]?$`)
	ordinal     = regexp.MustCompile(`(\d)(st|nd|rd|th)\b`)
	punctuation = strings.NewReplacer(",", " ", "-", " ", "/", " ", ".", " ")

	// spelledLayouts can be read in one way only, once punctuation is turned to spaces.
	spelledLayouts = []string{
		"20060102", "2 Jan 2006", "2 January 2006", "Jan 2 2006", "January 2 2006", "2 Jan 06", "2006 Jan 2",
		"Mon 2 Jan 2006", "Monday 2 January 2006", "Mon Jan 2 2006", "Monday January 2 2006",
	}
	dateOrders = []string{"dmy", "mdy", "ymd"}
)

// resolveDates rewrites each date as the API takes it. Without a given order,
// 01/02/2024 is read in the one order that fits the file's other dates, if any does.
func (f *File) resolveDates(order string) {
	readings := map[string]map[string]string{}
	orders := slices.Clone(dateOrders)
	if order != "" {
		orders = []string{order}
	}
	for _, row := range f.Rows {
		if _, seen := readings[row.Date]; seen || row.Date == "" {
			continue
		}
		byOrder := readDate(row.Date)
		readings[row.Date] = byOrder
		if fitting := slices.DeleteFunc(slices.Clone(orders), func(o string) bool { return byOrder[o] == "" }); len(fitting) > 0 {
			orders = fitting
		}
	}
	kept := f.Rows[:0]
	for _, row := range f.Rows {
		var err error
		if row.Date != "" {
			row.Date, err = chooseDate(row.Date, readings[row.Date], orders)
		}
		if err != nil {
			f.Problems = append(f.Problems, Remark{row.Line, err.Error()})
		} else {
			kept = append(kept, row)
		}
	}
	f.Rows = kept
}

func chooseDate(text string, byOrder map[string]string, orders []string) (string, error) {
	chosen := ""
	for _, order := range orders {
		switch date := byOrder[order]; {
		case chosen == "":
			chosen = date
		case date != "" && date != chosen:
			return "", fmt.Errorf("the date %q may be %s or %s; say which with --date-order %s", text, chosen, date, strings.Join(orders, " or "))
		}
	}
	switch {
	case chosen != "":
		return chosen, nil
	case isTotalLabel(text):
		return "", errors.New(describeTotalRow(text))
	case len(byOrder) > 0:
		return "", fmt.Errorf("the date %q is not in the order of the others (%s); write it like 2024-03-15", text, strings.Join(orders, " or "))
	case len(text) >= 5 && allDigits(text[:5]) && (len(text) == 5 || text[5] == '.'):
		return "", fmt.Errorf("the date %q looks like a spreadsheet's count of days; format the column as a date and export it again", text)
	default:
		return "", fmt.Errorf("%.40q is not a date; write it like 2024-03-15", text)
	}
}

// readDate gives the date, or with a zone the instant, that the text means in each order.
func readDate(text string) map[string]string {
	day, instant := text, ""
	if clock := timeOfDay.FindStringSubmatch(text); clock != nil {
		day = text[:len(text)-len(clock[0])]
		if clock[3] != "" {
			instant = readClock(clock[1] + strings.ToUpper(clock[2]+clock[3]))
			if instant == "" {
				return nil
			}
		}
	}
	byOrder := map[string]string{}
	for _, order := range dateOrders {
		if date, ok := readDay(day, order); ok {
			byOrder[order] = date.Format(time.DateOnly) + instant
		}
	}
	return byOrder
}

var universalTime = strings.NewReplacer("UTC", "Z", "GMT", "Z")

func readClock(text string) string {
	for _, clock := range []string{"15:04:05", "15:04", "3:04:05PM", "3:04PM"} {
		for _, zone := range []string{"Z07:00", "Z0700", "Z07"} {
			if t, err := time.Parse(clock+zone, universalTime.Replace(text)); err == nil {
				return t.Format("T15:04:05Z07:00")
			}
		}
	}
	return ""
}

func readDay(text, order string) (time.Time, bool) {
	parts := numericDate.FindStringSubmatch(text)
	if parts == nil {
		words := strings.Join(strings.Fields(punctuation.Replace(ordinal.ReplaceAllString(text, "$1"))), " ")
		for _, layout := range spelledLayouts {
			if date, err := time.Parse(layout, words); err == nil {
				return date, true
			}
		}
		return time.Time{}, false
	}
	year, month, day := parts[3], parts[2], parts[1]
	switch {
	case len(parts[1]) == 4 || order == "ymd":
		year, day = day, year
	case order == "mdy":
		month, day = day, month
	}
	if len(year) == 2 {
		year = "20" + year
	}
	date, err := time.Parse("2006-1-2", year+"-"+month+"-"+day)
	return date, err == nil
}
