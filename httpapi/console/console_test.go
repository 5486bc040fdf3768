package console

import (
	"net/http"
	"net/http/httptest"
	"path"
	"regexp"
	"slices"
	"strings"
	"testing"

	"example.com/numero/internal/catalog"
)

func sendGet(target string) *httptest.ResponseRecorder {
	response := httptest.NewRecorder()
	Handler().ServeHTTP(response, httptest.NewRequest(http.MethodGet, target, nil))
	return response
}

func TestPageLinksOnlyToEmbeddedFiles(t *testing.T) {
	page := sendGet("/")
	if policy := page.Header().Get("Content-Security-Policy"); !strings.Contains(policy, "default-src 'none'") || strings.Contains(policy, "unsafe") {
		t.Errorf("the policy is not strict: %q", policy)
	}
	links := regexp.MustCompile(`(?:href|src)="([^"]+)"`).FindAllStringSubmatch(page.Body.String(), -1)
	if len(links) == 0 {
		t.Fatalf("the page links to nothing:\n%s", page.Body)
	}
	for _, link := range links {
		file := sendGet("/" + link[1])
		if file.Code != http.StatusOK || file.Header().Get("Content-Type") == "" || !strings.Contains(file.Header().Get("Cache-Control"), "immutable") {
			t.Errorf("%s: %d %v", link[1], file.Code, file.Header())
		}
	}
}

func TestOtherPaths(t *testing.T) {
	for target, expected := range map[string]int{
		"/console/":                      http.StatusFound,
		"/console/another-build/main.js": http.StatusOK,
		"/console/another-build/none.js": http.StatusNotFound,
		"/console/another-build/ui":      http.StatusNotFound,
	} {
		if response := sendGet(target); response.Code != expected || response.Header().Get("Cache-Control") == "max-age=31536000, immutable" {
			t.Errorf("%s: %d %v, expected %d and no caching", target, response.Code, response.Header(), expected)
		}
	}
}

const quotedText = `"((?:[^"\\]|\\.)*)"`

// readTranslations returns a language's texts by their English text.
func readTranslations(t *testing.T, language string) map[string]string {
	entry := regexp.MustCompile(`(?m)^  ` + quotedText + `: ` + quotedText + `,$`)
	translations := map[string]string{}
	for _, match := range entry.FindAllStringSubmatch(string(loadSite().files[path.Join("lang", language+".js")]), -1) {
		if translations[match[1]] != "" {
			t.Errorf("%s has %q twice", language, match[1])
		}
		translations[match[1]] = match[2]
	}
	return translations
}

func TestEveryLanguageHasEveryMessage(t *testing.T) {
	translateCall, placeholder := regexp.MustCompile(`\bt\(`+quotedText), regexp.MustCompile(`\{\w+\}`)
	listPlaceholders := func(text string) []string {
		return slices.Compact(slices.Sorted(slices.Values(placeholder.FindAllString(text, -1))))
	}
	messages := map[string]bool{}
	for _, name := range loadSite().Modules {
		for _, match := range translateCall.FindAllSubmatch(loadSite().files[name], -1) {
			messages[string(match[1])] = true
		}
	}
	for _, language := range []string{"zh", "ru"} {
		translations := readTranslations(t, language)
		for message := range messages {
			translation := translations[message]
			if translation == "" || translation == message || !slices.Equal(listPlaceholders(message), listPlaceholders(translation)) {
				t.Errorf("%s: %q does not translate %q", language, translation, message)
			}
			delete(translations, message)
		}
		for message := range translations {
			t.Errorf("%s: %q is unused", language, message)
		}
	}
}

// The server's errors name fields and choices, which the user must find in the form under the same label.
func TestCatalogUsesTheLabelsOfTheForm(t *testing.T) {
	labelEntry := regexp.MustCompile(`(\w+): t\(` + quotedText)
	source := string(loadSite().files["definition.js"]) + string(loadSite().files["words.js"])
	for table, getLabel := range map[string]func(string) catalog.Message{
		"labels": catalog.FieldLabel, "resets": catalog.ChoiceLabel, "charsets": catalog.ChoiceLabel,
	} {
		_, body, _ := strings.Cut(source, "export const "+table+" = {")
		body, _, _ = strings.Cut(body, "};")
		entries := labelEntry.FindAllStringSubmatch(body, -1)
		if len(entries) == 0 {
			t.Errorf("the table %s has no entries", table)
		}
		for _, language := range []catalog.Language{catalog.Chinese, catalog.Russian} {
			translations := readTranslations(t, language.String())
			for _, entry := range entries {
				name, formLabel := entry[1], translations[entry[2]]
				catalogLabel := getLabel(name).Localize(language)
				if !strings.HasPrefix(formLabel, catalogLabel) && (catalogLabel != name || table != "labels") {
					t.Errorf("%s in %s: the catalog has %q, and the form %q", name, language, catalogLabel, formLabel)
				}
			}
		}
	}
}
