package service

import (
	"cmp"
	"encoding/base64"
	"strconv"
	"strings"

	"example.com/numero/api"
	"example.com/numero/fsm"
	"example.com/numero/internal/catalog"
)

// PageRequest selects one page of a list. The zero value is the first page, with
// api.DefaultPageSize items.
type PageRequest struct {
	PageSize int
	// PageToken is the NextPageToken of the previous page.
	PageToken string
}

// pageCursor is the position at which a list continues: at an item, and within
// that item if it has parts. The zero value is both the start and the end.
type pageCursor struct{ item, part fsm.Cursor }

func (c pageCursor) encodeToken() string {
	if c == (pageCursor{}) {
		return ""
	}
	return base64.RawURLEncoding.EncodeToString([]byte(c.item)) + "." + base64.RawURLEncoding.EncodeToString([]byte(c.part))
}

func encodeOffset(offset int) fsm.Cursor {
	if offset == 0 {
		return ""
	}
	return fsm.Cursor(strconv.Itoa(offset))
}

func decodeOffset(cursor fsm.Cursor) int {
	offset, _ := strconv.Atoi(string(cursor))
	return max(offset, 0)
}

// pageRange is a validated PageRequest.
type pageRange struct {
	pageCursor
	size int
}

func (r PageRequest) parse() (pageRange, error) {
	page := pageRange{size: cmp.Or(r.PageSize, api.DefaultPageSize)}
	if page.size < 1 || page.size > api.MaxPageSize {
		return page, NewInvalidError("page_size", catalog.FieldOutsideRange(catalog.FieldLabel("page_size"), 1, api.MaxPageSize))
	}
	if r.PageToken == "" {
		return page, nil
	}
	encodedItem, encodedPart, found := strings.Cut(r.PageToken, ".")
	item, itemErr := base64.RawURLEncoding.DecodeString(encodedItem)
	part, partErr := base64.RawURLEncoding.DecodeString(encodedPart)
	if !found || itemErr != nil || partErr != nil {
		return page, NewInvalidError("page_token", catalog.PageTokenInvalid())
	}
	page.pageCursor = pageCursor{fsm.Cursor(item), fsm.Cursor(part)}
	return page, nil
}

// readPage reads one page of a list. listItems returns the items and the cursor
// of the next page.
func readPage[T any](e *execution, request PageRequest, listItems func(*fsm.View, pageRange) ([]T, pageCursor, error)) (api.Page[T], error) {
	page, err := request.parse()
	if err != nil {
		return api.Page[T]{}, err
	}
	return e.read(func(view *fsm.View) (api.Page[T], error) {
		items, next, err := listItems(view, page)
		return api.Page[T]{Items: items, NextPageToken: next.encodeToken()}, err
	})
}

// readSequencePage is readPage for a list of the operation's sequence, deleted or not.
func readSequencePage[T any](e *execution, request PageRequest, listItems func(*fsm.View, *fsm.Sequence, pageRange) ([]T, pageCursor, error)) (api.Page[T], error) {
	return readPage(e, request, func(view *fsm.View, page pageRange) ([]T, pageCursor, error) {
		sequence, err := view.GetSequence(e.principal.tenant, e.key)
		if err != nil {
			return nil, pageCursor{}, err
		}
		return listItems(view, sequence, page)
	})
}

// CounterQuery selects a page of a list that is ordered by counter.
type CounterQuery struct {
	// Scope is empty for all scopes.
	Scope      string
	Descending bool
	DateSelection
	PageRequest
}

// readCounterPage is readSequencePage for a list that is ordered by counter.
func readCounterPage[T any](e *execution, query CounterQuery, listItems func(view *fsm.View, sequence *fsm.Sequence, scope string, page pageRange) ([]T, pageCursor, error)) (api.Page[T], error) {
	scope, err := parseScope(query.Scope)
	if err != nil {
		return api.Page[T]{}, err
	}
	return readSequencePage(e, query.PageRequest, func(view *fsm.View, sequence *fsm.Sequence, page pageRange) ([]T, pageCursor, error) {
		if query.Descending {
			view = view.Descending()
		}
		dates, err := query.DateSelection.parse(sequence)
		if err != nil {
			return nil, pageCursor{}, err
		}
		return listItems(view.SelectDates(dates), sequence, scope, page)
	})
}

// slicePage returns one page of a list that is short enough to be read whole.
func slicePage[T any](items []T, page pageRange) ([]T, pageCursor) {
	start := min(decodeOffset(page.item), len(items))
	end := start + page.size
	if end < len(items) {
		return items[start:end], pageCursor{item: encodeOffset(end)}
	}
	return items[start:], pageCursor{}
}
