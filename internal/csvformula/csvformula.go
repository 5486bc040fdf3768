// Package csvformula escapes CSV cells that a spreadsheet would evaluate as a
// formula, and reverses that escape.
//
// A formula can start at the beginning of a cell, or after a character that is
// a separator in some locale. Escape inserts an apostrophe at each such
// position if the first character after any white space, quotes and apostrophes
// is a formula operator. An inserted apostrophe does not change that condition,
// so Unescape(Escape(text)) equals text for every text.
package csvformula

import (
	"strings"
	"unicode/utf8"
)

const (
	separators = ";\t\r\n"
	padding    = "'\" \t\r\n\f"
	operators  = "=+-@＝＋－＠"
)

// Escape returns text with an apostrophe before each possible formula.
func Escape(text string) string {
	if !mayContainFormula(text) {
		return text
	}
	return rewriteFormulas(text, func(segment string) string { return "'" + segment })
}

// Unescape removes the apostrophes that Escape inserts.
func Unescape(text string) string {
	if !strings.Contains(text, "'") {
		return text
	}
	return rewriteFormulas(text, func(segment string) string { return strings.TrimPrefix(segment, "'") })
}

// mayContainFormula runs for every cell of an export, so it decodes no ASCII.
func mayContainFormula(text string) bool {
	for index := range len(text) {
		if character := text[index]; character == ';' || character < ' ' { // every one of separators
			return true
		}
	}
	isAlphanumeric := text != "" && ('0' <= text[0] && text[0] <= '9' || 'a' <= text[0]|0x20 && text[0]|0x20 <= 'z')
	return text != "" && !isAlphanumeric && startsWithAny(text, padding+operators)
}

func startsWithAny(text, characters string) bool {
	first, size := utf8.DecodeRuneInString(text)
	return size > 0 && strings.ContainsRune(characters, first)
}

// rewriteFormulas splits text after each separator, and applies rewrite to each
// segment at which a formula could start. It takes linear time.
func rewriteFormulas(text string, rewrite func(segment string) string) string {
	var output strings.Builder
	// significant is the suffix of text from its first character that is not padding.
	significant := text
	for text != "" {
		if len(significant) >= len(text) {
			significant = strings.TrimLeft(text, padding)
		}
		segment := text
		if index := strings.IndexAny(text, separators); index >= 0 {
			segment = text[:index+1]
		}
		text = text[len(segment):]
		if startsWithAny(significant, operators) {
			segment = rewrite(segment)
		}
		output.WriteString(segment)
	}
	return output.String()
}
