package csvformula

import (
	"strings"
	"testing"
)

var escapedTexts = map[string]string{
	"":           "",
	"INV-1":      "INV-1",
	"O'Brien":    "O'Brien",
	"'007":       "'007",
	"@acme":      "'@acme",
	"'@acme":     "''@acme",
	`" =1+1`:     `'" =1+1`,
	"＝1":         "'＝1",
	"a;=1;b;-2":  "a;'=1;b;'-2",
	"\t=1":       "'\t'=1",
	"a\r\n@b\nc": "a\r'\n'@b\nc",
}

func TestEscape(t *testing.T) {
	for text, expected := range escapedTexts {
		if actual := Escape(text); actual != expected {
			t.Errorf("Escape(%q) = %q, expected %q", text, actual, expected)
		}
	}
}

func FuzzEscapeIsReversible(f *testing.F) {
	for text, escaped := range escapedTexts {
		f.Add(text)
		f.Add(escaped)
	}
	f.Fuzz(func(t *testing.T, text string) {
		escaped := Escape(text)
		if actual := Unescape(escaped); actual != text {
			t.Errorf("Unescape(%q) = %q, expected %q", escaped, actual, text)
		}
		for cell := range strings.FieldsFuncSeq(escaped, func(r rune) bool { return strings.ContainsRune(separators, r) }) {
			if startsWithAny(strings.TrimLeft(cell, `" `), operators) {
				t.Errorf("Escape(%q) leaves the formula %q", text, cell)
			}
		}
	})
}
