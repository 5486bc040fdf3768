package wire

import (
	"strings"
	"testing"
	"unicode"

	"example.com/numero/api"
)

func TestWarningHeaderIsPrintableASCIIAndReadsBack(t *testing.T) {
	for _, detail := range []string{"plain: text", strings.Repeat("归档 архив ", 20), "two\r\nlines"} {
		warning := api.Warning{Code: api.WarningNotArchived, Detail: detail}
		value := FormatWarning(warning)
		if strings.ContainsFunc(value, func(r rune) bool { return r > unicode.MaxASCII || unicode.IsControl(r) }) || ParseWarning(value) != warning {
			t.Errorf("%q is sent as %q, and read as %q", detail, value, ParseWarning(value).Detail)
		}
	}
}
