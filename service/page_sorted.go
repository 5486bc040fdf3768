package service

import (
	"encoding/binary"
	"slices"
	"strings"

	"example.com/numero/api"
	"example.com/numero/fsm"
	"example.com/numero/internal/catalog"
	"example.com/numero/internal/textsearch"
)

// Search narrows and sorts a list that is stored in hash order. With the zero
// value the list stays in that order, and a page costs time in proportion to its
// size. Otherwise each page scans the whole list.
type Search struct {
	// Text holds words that an item must all contain, in any letter case.
	Text string
	// Sort is one of the api.SortBy constants. With Text it defaults to api.SortByName.
	Sort string
}

func (s Search) isSorted() bool { return s != Search{} }

// parse returns the words of Text, or an error if Sort is set and not in allowedSorts.
func (s Search) parse(allowedSorts ...string) (textsearch.Query, error) {
	if s.Sort != "" && !slices.Contains(allowedSorts, s.Sort) {
		return nil, NewInvalidError("sort", catalog.FieldNotOneOf(catalog.FieldLabel("sort"), strings.Join(allowedSorts, ", ")))
	}
	return parseSearchText(s.Text)
}

func parseSearchText(text string) (textsearch.Query, error) {
	words := textsearch.ParseQuery(text)
	return words, validateText("q", strings.Join(words, " "), api.MaxSearchBytes)
}

// buildNameSortKey orders by name without regard to letter case, and then by id.
// The ids of one list must have equal lengths, so that no key is a prefix of another.
func buildNameSortKey(name, id string) string { return textsearch.Fold(name) + "\x00" + id }

func encodeSortableInteger(value uint64) string {
	return string(binary.BigEndian.AppendUint64(nil, value))
}

// pageSorter selects one page from items that arrive in any order, with memory
// in proportion to the page's size. Its cursor is the sort key of a page's last item.
type pageSorter[T any] struct {
	page       pageRange
	descending bool
	entries    []sortEntry[T]
	// cutoffKey is empty until entries overflows. No item at or after it is on the page.
	cutoffKey string
}

type sortEntry[T any] struct {
	key  string
	item T
}

func (s *pageSorter[T]) compareKeys(a, b string) int {
	if s.descending {
		return strings.Compare(b, a)
	}
	return strings.Compare(a, b)
}

// overlapsPage reports whether a key between first and last, in the list's order, can be on the page.
func (s *pageSorter[T]) overlapsPage(first, last string) bool {
	isAfterCursor := s.page.item == "" || s.compareKeys(last, string(s.page.item)) > 0
	return isAfterCursor && (s.cutoffKey == "" || s.compareKeys(first, s.cutoffKey) < 0)
}

// acceptsPrefix reports whether a key that continues prefix with a zero byte can be on the page.
func (s *pageSorter[T]) acceptsPrefix(prefix string) bool {
	if s.descending {
		return s.overlapsPage(prefix+"\x01", prefix)
	}
	return s.overlapsPage(prefix, prefix+"\x01")
}

// addItem offers an item. Its key must be unique and not empty.
func (s *pageSorter[T]) addItem(key string, item T) {
	if !s.overlapsPage(key, key) {
		return
	}
	s.entries = append(s.entries, sortEntry[T]{key, item})
	if len(s.entries) > 2*s.page.size {
		s.truncateToPage()
	}
}

func (s *pageSorter[T]) truncateToPage() {
	slices.SortFunc(s.entries, func(a, b sortEntry[T]) int { return s.compareKeys(a.key, b.key) })
	if len(s.entries) > s.page.size {
		s.cutoffKey = s.entries[s.page.size].key
		s.entries = s.entries[:s.page.size]
	}
}

// getPage returns the page's items in order, and the cursor of the next page.
func (s *pageSorter[T]) getPage() ([]T, fsm.Cursor) {
	s.truncateToPage()
	items := convertSlice(s.entries, func(entry sortEntry[T]) T { return entry.item })
	if s.cutoffKey == "" {
		return items, ""
	}
	return items, fsm.Cursor(s.entries[len(s.entries)-1].key)
}
