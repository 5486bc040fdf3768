// Package lookalike maps texts that a reader cannot tell apart to one key.
//
// It uses Unicode tables, which differ between builds. The node that receives a
// request calls it and replicates the result; the state machine never calls it.
package lookalike

import (
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/cases"
	"golang.org/x/text/unicode/norm"
)

// Fold applies case folding and NFKC normalization to text, and removes its
// default-ignorable code points and the white space at its ends.
func Fold(text string) string {
	if isASCII(text) {
		return strings.ToLower(strings.TrimSpace(text))
	}
	decomposed := norm.NFKD.String(RemoveIgnorable(text))
	return strings.TrimSpace(norm.NFKC.String(cases.Fold().String(decomposed)))
}

// RemoveIgnorable removes the default-ignorable code points of text, and the
// white space at its ends. If text is in NFC, so is the result.
func RemoveIgnorable(text string) string {
	if isASCII(text) {
		return strings.TrimSpace(text)
	}
	visible := strings.Map(func(r rune) rune {
		if isDefaultIgnorable(r) {
			return -1
		}
		return r
	}, text)
	return strings.TrimSpace(norm.NFC.String(visible))
}

// isDefaultIgnorable derives the Unicode property Default_Ignorable_Code_Point,
// for which package unicode has no table.
func isDefaultIgnorable(r rune) bool {
	isInterlinearAnnotation := 0xFFF9 <= r && r <= 0xFFFB
	isHieroglyphFormat := 0x13430 <= r && r <= 0x13440
	if isInterlinearAnnotation || isHieroglyphFormat || unicode.Is(unicode.Prepended_Concatenation_Mark, r) {
		return false
	}
	return unicode.In(r, unicode.Cf, unicode.Other_Default_Ignorable_Code_Point, unicode.Variation_Selector)
}

func isASCII(text string) bool {
	for index := range len(text) {
		if text[index] >= utf8.RuneSelf {
			return false
		}
	}
	return true
}
