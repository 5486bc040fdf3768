// Package textsearch matches the words that a user typed against the fields of
// a record. It depends on Unicode tables, so Apply must not use it.
package textsearch

import (
	"slices"
	"strings"
	"unicode"

	"golang.org/x/text/unicode/norm"
)

// Normalize returns text in NFKC, without format characters such as the
// zero-width space, and with every dash as an ASCII hyphen.
func Normalize(text string) string {
	if !strings.ContainsFunc(text, func(character rune) bool { return character > unicode.MaxASCII }) {
		return text
	}
	return strings.Map(normalizeCharacter, norm.NFKC.String(text))
}

func normalizeCharacter(character rune) rune {
	const minusSign = '\u2212'
	switch {
	case unicode.Is(unicode.Cf, character):
		return -1
	case unicode.Is(unicode.Pd, character) || character == minusSign:
		return '-'
	default:
		return character
	}
}

// Fold returns the normalized text in lower case.
func Fold(text string) string { return strings.ToLower(Normalize(text)) }

// Query is a list of folded words. The empty Query matches every record.
type Query []string

// ParseQuery splits text at white space.
func ParseQuery(text string) Query { return strings.Fields(Fold(text)) }

// Matches reports whether each word is a substring of some field, after Fold.
func (q Query) Matches(fields ...string) bool {
	if len(q) == 0 {
		return true
	}
	text := foldFields(fields)
	return !slices.ContainsFunc(q, func(word string) bool { return !strings.Contains(text, word) })
}

// FindMissingWords returns the words that are a substring of no field.
func (q Query) FindMissingWords(fields ...string) Query {
	if len(q) == 0 {
		return nil
	}
	text := foldFields(fields)
	return slices.DeleteFunc(slices.Clone(q), func(word string) bool { return strings.Contains(text, word) })
}

// foldFields separates the fields with white space, which no word contains.
func foldFields(fields []string) string { return Fold(strings.Join(fields, " ")) }
