package catalog

import (
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"
	"unicode"
)

var (
	indexedVerb  = regexp.MustCompile(`%[.\d]*\[(\d+)\][a-zA-Z]`)
	englishWords = regexp.MustCompile(`[A-Za-z]{3}`)
)

func listArgumentIndexes(template string) []int {
	indexes := map[int]bool{}
	for _, match := range indexedVerb.FindAllStringSubmatch(template, -1) {
		index, _ := strconv.Atoi(match[1])
		indexes[index] = true
	}
	return slices.Sorted(maps.Keys(indexes))
}

func TestEveryTemplateUsesEveryArgumentWithAMatchingVerb(t *testing.T) {
	for id, entry := range entries {
		var expected []int
		for index := range entry.zeroArguments {
			expected = append(expected, index+1)
		}
		for _, language := range []Language{English, Chinese, Russian} {
			template := entry.templates.selectTemplate(language)
			actual := listArgumentIndexes(template)
			if !slices.Equal(actual, expected) {
				t.Errorf("%s (%s) uses arguments %v, expected %v", id, language, actual, expected)
			}
			text := Message{ID: id, Arguments: entry.zeroArguments}.Localize(language)
			if template == "" || strings.Contains(text, "%!") {
				t.Errorf("%s (%s) is formatted as %q", id, language, text)
			}
		}
	}
}

func TestEveryMessageIsTranslated(t *testing.T) {
	scripts := map[Language]*unicode.RangeTable{Chinese: unicode.Han, Russian: unicode.Cyrillic}
	for id, entry := range entries {
		if !englishWords.MatchString(entry.templates.en) {
			continue
		}
		for language, script := range scripts {
			template := entry.templates.selectTemplate(language)
			if !strings.ContainsFunc(template, func(r rune) bool { return unicode.Is(script, r) }) {
				t.Errorf("%s has no %s translation: %q", id, language, template)
			}
		}
	}
}

func TestUnknownMessageShowsItsIDAndArguments(t *testing.T) {
	message := Message{ID: "from_a_newer_build", Arguments: []Argument{newArgument("a"), newArgument(7), newArgument(Verbatim("100%"))}}
	actual := message.Localize(Russian)
	if actual != "from_a_newer_build a 7 100%" {
		t.Errorf("text = %q", actual)
	}
}

func TestMatchLanguage(t *testing.T) {
	for header, expected := range map[string]Language{
		"": English, "de-DE": English, "!!": English, "zh-CN,en;q=0.8": Chinese, "zh": Chinese, "de, ru;q=0.9, en;q=0.5": Russian, "en, ru;q=0.5": English,
	} {
		actual := MatchLanguage(header)
		if actual != expected {
			t.Errorf("MatchLanguage(%q) = %s, expected %s", header, actual, expected)
		}
	}
}
