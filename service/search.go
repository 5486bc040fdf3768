package service

import (
	"cmp"
	"math"
	"strings"
	"time"
	"unicode"

	"example.com/numero/api"
	"example.com/numero/cluster"
	"example.com/numero/fsm"
	"example.com/numero/internal/textsearch"
	"example.com/numero/rule"
)

// CounterSearch selects a page of scopes or counters.
type CounterSearch struct {
	CounterQuery
	Search
}

// listSearch reads one sorted page of a list from a view.
type listSearch struct {
	principal  Principal
	view       *fsm.View
	words      textsearch.Query
	page       pageRange
	descending bool
}

// readCounterSearchPage reads a page of scopes or counters: through listStored
// if query has no Search, and otherwise through searchSorted.
func readCounterSearchPage[Stored, Item any](
	e *execution, query CounterSearch,
	listStored func(*fsm.View, *fsm.Sequence, string, fsm.Cursor, int) ([]Stored, fsm.Cursor, error),
	searchSorted func(listSearch, *fsm.Sequence, string) ([]Stored, fsm.Cursor, error),
	convert func(*fsm.Sequence, Stored) Item,
) (api.Page[Item], error) {
	words, err := query.parse(api.SortByName)
	if err != nil {
		return api.Page[Item]{}, err
	}
	return readCounterPage(e, query.CounterQuery, func(view *fsm.View, sequence *fsm.Sequence, scope string, page pageRange) (_ []Item, next pageCursor, err error) {
		var stored []Stored
		if query.isSorted() {
			stored, next.item, err = searchSorted(listSearch{e.principal, view, words, page, query.Descending}, sequence, scope)
		} else {
			stored, next.item, err = listStored(view, sequence, scope, page.item, page.size)
		}
		return convertSlice(stored, func(item Stored) Item { return convert(sequence, item) }), next, err
	})
}

// searchScopes sorts by name. With onlyScope set it reads that scope alone.
func (s listSearch) searchScopes(sequence *fsm.Sequence, onlyScope string) ([]fsm.Scope, fsm.Cursor, error) {
	if !sequence.Current.Scoped {
		return nil, "", nil
	}
	sorter := pageSorter[fsm.Scope]{page: s.page, descending: s.descending}
	err := s.view.ScanScopes(sequence, onlyScope, func(scope fsm.ScannedScope) error {
		if s.words.Matches(scope.Text) {
			sorter.addItem(buildNameSortKey(scope.Text, scope.ID), scope.Scope)
		}
		return nil
	})
	scopes, next := sorter.getPage()
	return scopes, next, err
}

// searchCounters sorts by scope, then by per values, and then from the newest
// period. It reads the counters of only those scopes that can be on the page.
func (s listSearch) searchCounters(sequence *fsm.Sequence, onlyScope string) ([]fsm.ListedCounter, fsm.Cursor, error) {
	sorter := pageSorter[fsm.ListedCounter]{page: s.page, descending: s.descending}
	hasPerValues := len(sequence.Current.Spec.Per) > 0
	err := s.view.ScanScopes(sequence, onlyScope, func(scope fsm.ScannedScope) error {
		if !hasPerValues && !s.words.Matches(scope.Text) {
			return nil
		}
		scopeKey := buildNameSortKey(scope.Text, scope.ID)
		if !sorter.acceptsPrefix(scopeKey) {
			return nil
		}
		return s.view.ScanCounters(sequence, scope, func(id fsm.CounterID, counter fsm.ListedCounter) {
			perValues := strings.Join(convertSlice(counter.Per, func(variable rule.Var) string { return variable.Text }), " ")
			if s.words.Matches(scope.Text, perValues) {
				startTime := uint64(counter.Period.First.Civil()) + uint64(counter.Period.Hour)
				sorter.addItem(scopeKey+"\x00"+buildNameSortKey(perValues, encodeSortableInteger(math.MaxInt64-startTime)+string(id)), counter)
			}
		})
	})
	counters, next := sorter.getPage()
	return counters, next, err
}

// searchTokens matches a token's name, id, role, tenant, sequence pattern and creator.
func (s listSearch) searchTokens(sortBy string) ([]*fsm.Token, fsm.Cursor, error) {
	sorter := pageSorter[*fsm.Token]{page: s.page, descending: s.descending}
	_, _, err := s.view.ListTokens("", 1, func(token *fsm.Token) bool {
		id := token.Hash.ID().String()
		if s.principal.coversToken(token) && s.words.Matches(token.Name, id, token.Role, token.Tenant, token.Sequence, token.CreatedBy) {
			sorter.addItem(buildTokenSortKey(token, id, sortBy), token)
		}
		return false // so that the list visits every token
	})
	tokens, next := sorter.getPage()
	return tokens, next, err
}

func buildTokenSortKey(token *fsm.Token, id, sortBy string) string {
	switch sortBy {
	case api.SortByCreated:
		return encodeSortableInteger(uint64(token.CreatedAt)) + id
	case api.SortByExpires:
		return encodeSortableInteger(uint64(cmp.Or(token.ExpiresAt, math.MaxInt64))) + id
	default:
		return buildNameSortKey(token.Name, id)
	}
}

// matchesSequence reports whether each word is in the sequence's key, name,
// description, category or format, is in its next number, or is a number that it can print.
func matchesSequence(view *fsm.View, sequence *fsm.Sequence, words textsearch.Query, now time.Time) bool {
	revision := sequence.Current
	missingWords := words.FindMissingWords(revision.Key, revision.Name, revision.Description, revision.Category, revision.Spec.Format)
	if len(missingWords) == 0 {
		return true
	}
	// Nearly every number contains one or two given digits, and computing the next number is costly.
	const minNumberLength = 3
	number := strings.Join(missingWords, " ")
	if len(number) < minNumberLength || !strings.ContainsFunc(number, unicode.IsDigit) {
		return false
	}
	for _, spelling := range []string{strings.ToUpper(number), number} {
		if _, err := revision.Rule.Read(spelling); err == nil {
			return true
		}
	}
	progress, err := view.GetProgress(sequence, now, cluster.GetZoneOffset)
	return err != nil || missingWords.Matches(progress.Next) // describeSequence reports the error
}
