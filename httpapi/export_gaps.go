package httpapi

import (
	"iter"

	"example.com/numero/api"
	"example.com/numero/internal/csvformula"
	"example.com/numero/service"
)

var gapColumns = []string{"scope", "per", "period", "first", "last", "cause", "number", "time", "caller", "reason"}

// iteratePages yields every page of a list from its start.
func iteratePages[T any](listPage func(service.PageRequest) (api.Page[T], error)) iter.Seq2[[]T, error] {
	return func(yield func([]T, error) bool) {
		request := service.PageRequest{PageSize: api.MaxPageSize}
		for {
			page, err := listPage(request)
			if !yield(page.Items, err) || page.NextPageToken == "" {
				return
			}
			request.PageToken = page.NextPageToken
		}
	}
}

func appendGapCells(cells []string, gap *api.Gap) []string {
	var perValues []byte
	if gap.Per != nil {
		perValues = appendJSON(nil, gap.Per)
	}
	escape := csvformula.Escape
	return append(cells,
		escape(gap.Scope), escape(string(perValues)), gap.Period, gap.First.String(), gap.Last.String(), gap.Cause,
		escape(gap.Number), gap.Time.Format("2006-01-02T15:04:05.000Z"), escape(gap.Caller), escape(gap.Reason))
}
