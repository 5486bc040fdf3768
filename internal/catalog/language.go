package catalog

import "golang.org/x/text/language"

// Language is a language in which every message has a text.
type Language int

// The supported languages. English is the default.
const (
	English Language = iota
	Chinese
	Russian
)

// languageTags is indexed by Language.
var languageTags = []language.Tag{language.English, language.Chinese, language.Russian}

var languageMatcher = language.NewMatcher(languageTags)

// MatchLanguage returns the best supported language for an Accept-Language
// header, or English if the header is empty, malformed or matches none.
func MatchLanguage(acceptLanguage string) Language {
	_, index := language.MatchStrings(languageMatcher, acceptLanguage)
	return Language(index)
}

// String returns the BCP 47 tag, for a Content-Language header.
func (l Language) String() string { return languageTags[l].String() }
