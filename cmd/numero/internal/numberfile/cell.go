package numberfile

import (
	"fmt"
	"regexp"
	"strconv"
	"strings"
	"unicode"

	"example.com/numero/api"
)

func trim(text string) string {
	return strings.TrimFunc(text, func(r rune) bool { return unicode.IsSpace(r) || r == '\ufeff' || r == '\u200b' })
}

// cell undoes ="007", by which exports keep a spreadsheet from dropping zeros.
func cell(text string) string {
	text = trim(text)
	if inner, ok := strings.CutPrefix(text, `="`); ok && strings.HasSuffix(inner, `"`) {
		return trim(inner[:len(inner)-1])
	}
	return text
}

// numberCell also undoes the apostrophe that is typed for the same purpose.
func numberCell(text string) string {
	text = cell(text)
	if len(text) > 1 && text[0] == '\'' && isDigit(rune(text[1])) {
		return text[1:]
	}
	return text
}

var (
	scientific   = regexp.MustCompile(`^\d+([.,]\d+)?[eE]\+?\d+$`)
	zeroFraction = regexp.MustCompile(`[.,]00?$`)
	// Thousands, and the Indian lakhs and crores.
	grouped = regexp.MustCompile(`^[1-9]\d{0,2}([.,'’ \x{a0}\x{202f}]\d{2,3})*[.,'’ \x{a0}\x{202f}]\d{3}$`)
	// 5.000 is five to a program that prints three decimals.
	fiveOrFiveThousand = regexp.MustCompile(`^\d+[.,]000$`)
)

const formatAsText = "format the column as text and export it again"

func isDigit(r rune) bool { return '0' <= r && r <= '9' }

func allDigits(text string) bool {
	return text != "" && !strings.ContainsFunc(text, func(r rune) bool { return !isDigit(r) })
}

// parseLast reads a counter's value. It is whole, so 1.234 can only be 1234.
func parseLast(text string) (api.Value, error) {
	digits := text
	if !allDigits(text) {
		if scientific.MatchString(text) {
			return 0, fmt.Errorf("last is %q, which a spreadsheet has rounded; %s", text, formatAsText)
		}
		if fiveOrFiveThousand.MatchString(text) {
			return 0, fmt.Errorf("last is %q, which may be %s or %[2]s000; write it in plain digits", text, text[:len(text)-4])
		}
		digits = zeroFraction.ReplaceAllString(text, "")
		if grouped.MatchString(digits) {
			digits = strings.Join(strings.FieldsFunc(digits, func(r rune) bool { return !isDigit(r) }), "")
		}
	}
	value, err := strconv.ParseUint(digits, 10, 63)
	if err != nil {
		return 0, fmt.Errorf(`last is %.40q; %w, or a whole document number in a column "number"`, text, api.ErrValue)
	}
	return api.Value(value), nil
}

// ExplainRejection adds the likely cause in the file to the server's reason for rejecting a row.
func (f *File) ExplainRejection(row *Row, reason string) string {
	if label := row.findTotalLabel(); label != "" && (label == row.Number || row.Scope == "") {
		return describeTotalRow(label)
	}
	if hint := f.guessDamage(row.Number); hint != "" && !f.IsLedgerExport {
		return reason + " (" + hint + ")"
	}
	return reason
}

// FindDamage returns why a number that matches no format is unlikely to be one at
// all, or "". Digits alone may be another system's serial number.
func (f *File) FindDamage(number string) string {
	if allDigits(number) || f.IsLedgerExport {
		return ""
	}
	return f.guessDamage(number)
}

// guessDamage says how a number that does not fit its format may have been damaged.
func (f *File) guessDamage(number string) string {
	switch {
	case scientific.MatchString(number):
		return "a spreadsheet seems to have rounded it; " + formatAsText
	case allDigits(number):
		return "if a spreadsheet dropped its leading zeros, " + formatAsText
	case zeroFraction.MatchString(number) || grouped.MatchString(number):
		return "a spreadsheet seems to have taken it for an amount; " + formatAsText
	case f.Bare && (strings.ContainsAny(number, ",;\t|") || !strings.ContainsFunc(number, isDigit)):
		return `no header with a "number" or "last" column was found; add one, or pass --column number=HEADING`
	default:
		return ""
	}
}

// spreadsheetDigits is how many digits a spreadsheet keeps. It turns the rest to zeros.
const spreadsheetDigits = 15

func (f *File) warnOfRounding() {
	first := 0
	for _, row := range f.Rows {
		digits := row.Number
		if row.Last != nil {
			digits = row.Last.String()
		}
		if len(digits) <= spreadsheetDigits || !allDigits(digits) || digits[0] == '0' {
			continue
		}
		if strings.Trim(digits[spreadsheetDigits:], "0") != "" {
			return
		}
		if first == 0 {
			first = row.Line
		}
	}
	if first != 0 {
		f.Warnings = append(f.Warnings, fmt.Sprintf(
			"from line %d, every long value ends in zeros after its 15th digit, as when a spreadsheet has rounded it; if so, %s", first, formatAsText))
	}
}
