package rule

import (
	"strconv"
	"strings"
	"unicode/utf8"
)

// dateToken says how a token prints a field: in width decimal digits or, if it has
// spellings, as spellings[value-1].
type dateToken struct {
	field     field
	width     int
	spellings []string
}

var dateTokens = map[string]dateToken{
	"yyyy": {field: year, width: 4}, "yy": {field: year, width: 2}, "y": {field: yearDigit, width: 1},
	"year:buddhist": {field: buddhistYear, width: 4}, "year:minguo": {field: minguoYear, width: 3},
	"fy": {field: fiscalYear, width: 4}, "fy:4": {field: fiscalYear, width: 4}, "fy:2": {field: fiscalYear, width: 2},
	"fyend": {field: fiscalEnd, width: 4}, "fyend:4": {field: fiscalEnd, width: 4}, "fyend:2": {field: fiscalEnd, width: 2},
	"quarter": {field: quarter, width: 1}, "isoyear": {field: isoYear, width: 4}, "isoweek": {field: isoWeek, width: 2},
	"MM": {field: month, width: 2}, "M": {field: month, width: 1, spellings: listUnpaddedNumbers(12)},
	"MMM":          {field: month, width: 3, spellings: strings.Fields("JAN FEB MAR APR MAY JUN JUL AUG SEP OCT NOV DEC")},
	"month:roman":  {field: month, width: 1, spellings: strings.Fields("I II III IV V VI VII VIII IX X XI XII")},
	"month:letter": {field: month, width: 1, spellings: strings.Fields("A B C D E F G H I J K L")},
	"dd":           {field: dayOfMonth, width: 2}, "d": {field: dayOfMonth, width: 1, spellings: listUnpaddedNumbers(31)},
	"doy": {field: dayOfYear, width: 3},
	"HH":  {field: hour, width: 2}, "mm": {field: minute, width: 2}, "ss": {field: second, width: 2},
}

func listUnpaddedNumbers(highest int) []string {
	numbers := make([]string, highest)
	for index := range numbers {
		numbers[index] = strconv.Itoa(index + 1)
	}
	return numbers
}

// appendDates adds a date token, or a run of them with punctuation between.
func appendDates(parts []part, token string) (_ []part, ok bool) {
	if _, single := dateTokens[token]; single {
		return appendDate(parts, token), true
	}
	for token != "" {
		run := getLeadingRun(token)
		if _, known := dateTokens[run]; known {
			parts, ok = appendDate(parts, run), true
		} else if alphanumerics.has(rune(run[0])) || run[0] == '%' || run[0] == '$' {
			return nil, false
		} else {
			parts = appendLiteral(parts, run)
		}
		token = token[len(run):]
	}
	return parts, ok
}

func appendDate(parts []part, name string) []part {
	token := dateTokens[name]
	return append(parts, part{kind: datePart, text: "{" + name + "}", field: token.field, width: token.width, spellings: token.spellings})
}

// getLeadingRun returns a text's first character with its repeats.
func getLeadingRun(text string) string {
	_, size := utf8.DecodeRuneInString(text)
	return text[:len(text)-len(strings.TrimLeft(text, text[:size]))]
}

// hasVariableWidth reports whether a date part's text is longer for some values than for others.
func (p *part) hasVariableWidth() bool {
	return p.spellings != nil && len(p.spellings[len(p.spellings)-1]) > p.width
}

// appendField appends the text of a date part.
func (p *part) appendField(dst []byte, value int) []byte {
	if p.spellings != nil {
		return append(dst, p.spellings[value-1]...)
	}
	return appendDigits(dst, uint64(value), p.width)
}
