package httpapi

import (
	"cmp"
	"net/url"
	"slices"
	"strconv"
	"strings"

	"example.com/numero/api"
	"example.com/numero/internal/catalog"
	"example.com/numero/service"
)

// queryParameters holds parameters that the route accepts, each at most once.
type queryParameters struct{ url.Values }

// parseQuery rejects a parameter that is not among the space-separated accepted
// names, because it is more likely a mistyped dry_run or filter than harmless.
func parseQuery(rawQuery []byte, accepted string) (queryParameters, error) {
	if len(rawQuery) == 0 || accepted == anyQuery {
		return queryParameters{}, nil
	}
	parameters, err := url.ParseQuery(string(rawQuery))
	if err != nil {
		return queryParameters{}, service.NewInvalidError("", catalog.QueryInvalid(err.Error()))
	}
	names := strings.Fields(accepted)
	for name, values := range parameters {
		switch {
		case len(names) == 0:
			return queryParameters{}, service.NewInvalidError("", catalog.QueryNotAccepted(name))
		case !slices.Contains(names, name):
			return queryParameters{}, service.NewInvalidError("", catalog.QueryParameterUnknown(name, strings.Join(names, ", ")))
		case len(values) > 1:
			return queryParameters{}, service.NewInvalidError(name, catalog.QueryParameterRepeated(name))
		}
	}
	return queryParameters{parameters}, nil
}

func (q queryParameters) getBool(name string, defaultValue bool) (bool, error) {
	if !q.Has(name) {
		return defaultValue, nil
	}
	value, err := strconv.ParseBool(q.Get(name))
	if err != nil {
		return false, service.NewInvalidError(name, catalog.QueryParameterNotEither(name, "true", "false"))
	}
	return value, nil
}

// getChoice returns the value of a parameter that is first, second or absent.
func (q queryParameters) getChoice(name, first, second string) (string, error) {
	value := q.Get(name)
	if value != "" && value != first && value != second {
		return "", service.NewInvalidError(name, catalog.QueryParameterNotEither(name, first, second))
	}
	return value, nil
}

func (q queryParameters) isDescending() (bool, error) {
	order, err := q.getChoice("order", "asc", "desc")
	return order == "desc", err
}

// getPage converts a page_size that is not a positive integer to -1, which the
// service rejects like any other size out of range.
func (q queryParameters) getPage() service.PageRequest {
	page := service.PageRequest{PageToken: q.Get("page_token")}
	if text := q.Get("page_size"); text != "" {
		size, _ := strconv.Atoi(text)
		page.PageSize = cmp.Or(size, -1)
	}
	return page
}

func (q queryParameters) getCounterQuery() (service.CounterQuery, error) {
	descending, err := q.isDescending()
	return service.CounterQuery{Scope: q.Get("scope"), Descending: descending, DateSelection: q.getDateSelection(), PageRequest: q.getPage()}, err
}

func (q queryParameters) getDateSelection() service.DateSelection {
	return service.DateSelection{Period: q.Get("period"), DateFrom: q.Get("date_from"), DateTo: q.Get("date_to")}
}

func (q queryParameters) getSearch() service.Search {
	return service.Search{Text: q.Get("q"), Sort: q.Get("sort")}
}

func (q queryParameters) getCounterSearch() (service.CounterSearch, error) {
	counterQuery, err := q.getCounterQuery()
	return service.CounterSearch{CounterQuery: counterQuery, Search: q.getSearch()}, err
}

// getTimeRange restores the + of a zone offset, which arrives as a space unless it is escaped.
func (q queryParameters) getTimeRange() service.TimeRange {
	return service.TimeRange{From: strings.ReplaceAll(q.Get("from"), " ", "+"), To: strings.ReplaceAll(q.Get("to"), " ", "+")}
}

// mergeAttribution fills in from the query the fields that the body leaves empty.
func (q queryParameters) mergeAttribution(body api.Attribution) api.Attribution {
	return api.Attribution{Actor: cmp.Or(body.Actor, q.Get("actor")), Source: cmp.Or(body.Source, q.Get("source"))}
}
