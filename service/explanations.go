package service

import (
	"context"
	"slices"
	"time"

	"example.com/numero/api"
	"example.com/numero/fsm"
	"example.com/numero/rule"
)

// maxScopesSearched bounds the work of one page of Find.
const maxScopesSearched = 10_000

// Explanations reports the status of a number.
type Explanations struct{ executor *executor }

// ExplainRequest names a number and, for a scoped sequence, its scope. Date
// selects the period of a number that does not print it, and is today by default.
type ExplainRequest struct{ Number, Scope, Date string }

// prepareExplain validates request, returns its scope, and expires due holds.
func prepareExplain(e *execution, request ExplainRequest) (scope string, err error) {
	scope, err = parseScope(request.Scope)
	_, dateErr := parseDate("date", request.Date, func() string { return "UTC" })
	err = findFirstError(validateNumber(request.Number), err, dateErr)
	if err != nil {
		return "", err
	}
	return scope, e.expireDueHolds()
}

// Explain returns the status and the records of a number in one sequence.
func (x *Explanations) Explain(ctx context.Context, principal Principal, key string, request ExplainRequest) (api.Explanation, error) {
	return x.executor.runOnSequence(ctx, principal, PermissionRead, key, func(e *execution) (api.Explanation, error) {
		scope, err := prepareExplain(e, request)
		if err != nil {
			return api.Explanation{}, err
		}
		return e.readSequence(func(view *fsm.View, sequence *fsm.Sequence) (api.Explanation, error) {
			date, err := parseDateOrToday(request.Date, sequence.Current, e.node.Now())
			if err != nil {
				return api.Explanation{}, err
			}
			return explainNumber(principal, view, sequence, scope, request.Number, date)
		})
	})
}

// explainNumber leaves Value nil if no format of the sequence prints number.
func explainNumber(principal Principal, view *fsm.View, sequence *fsm.Sequence, scope, number string, date fsm.Date) (api.Explanation, error) {
	status, err := view.ExplainNumber(sequence, scope, number, date)
	explanation := api.Explanation{
		Sequence: sequence.Current.Key, Number: number, Scope: scope,
		Status: api.Status(status.Status.String()), Detail: status.Detail.Localize(principal.language),
	}
	if err != nil || status.Allocation.Counter == "" {
		return explanation, err
	}
	value := status.Allocation.First
	explanation.Value, explanation.Period = convertValue(value), sequence.Current.GetPeriod(status.Allocation.Counter).String()
	for _, record := range status.Records {
		converted := convertRecord(record)
		if record.Kind.HasNumbers() {
			converted = selectRecordNumber(converted, record.Revision.FormatNumber(&record.Allocation, value), explanation.Value)
		}
		explanation.Records = append(explanation.Records, converted)
	}
	return explanation, nil
}

// FindQuery selects a page of the explanations of a number.
type FindQuery struct {
	ExplainRequest
	// Near also matches the numbers that rule.Rule.FindNearTexts suggests.
	Near bool
	PageRequest
}

// Find explains a number in each sequence that can print it. Without a scope, it
// does so for each scope in which the number is not unissued.
func (x *Explanations) Find(ctx context.Context, principal Principal, query FindQuery) (api.Page[api.Explanation], error) {
	return x.executor.run(ctx, principal, PermissionRead, func(e *execution) (api.Page[api.Explanation], error) {
		scope, err := prepareExplain(e, query.ExplainRequest)
		if err != nil {
			return api.Page[api.Explanation]{}, err
		}
		return readPage(e, query.PageRequest, func(view *fsm.View, page pageRange) ([]api.Explanation, pageCursor, error) {
			search := numberSearch{dateText: query.Date, now: e.node.Now(), principal: principal, view: view, number: query.Number, scope: scope, remainingScopes: maxScopesSearched}
			if query.Near {
				search.typed = rule.NewTypedNumber(query.Number)
			}
			next, err := search.fillPage(page)
			return search.found, next, err
		})
	})
}

// numberSearch collects one page of Find.
type numberSearch struct {
	principal       Principal
	view            *fsm.View
	number, scope   string
	found           []api.Explanation
	remainingScopes int
	// dateText is ExplainRequest.Date, which prepareExplain has validated.
	dateText string
	now      time.Time
	// typed is nil unless near matches are requested.
	typed *rule.TypedNumber
}

func (s *numberSearch) getDate(sequence *fsm.Sequence) fsm.Date {
	date, _ := parseDateOrToday(s.dateText, sequence.Current, s.now) // a date that is out of range in this zone matches no number
	return date
}

// fillPage returns a cursor whose item is a sequence and whose part is a scope.
func (s *numberSearch) fillPage(page pageRange) (pageCursor, error) {
	for len(s.found) < page.size && s.remainingScopes > 0 {
		candidates, nextItem, err := s.view.ListSequences(s.principal.tenant, page.item, 1, s.canPrintNumber)
		if err != nil || len(candidates) == 0 {
			return pageCursor{}, err
		}
		page.part, err = s.searchSequence(candidates[0], page)
		if err != nil {
			return pageCursor{}, err
		}
		if page.part == "" {
			page.item = nextItem
			if nextItem == "" {
				break
			}
		}
	}
	return page.pageCursor, nil
}

func (s *numberSearch) canPrintNumber(sequence *fsm.Sequence) bool {
	if !s.principal.canAccessSequence(sequence.Current.Key) {
		return false
	}
	spellings, err := s.listSpellings(sequence)
	return err != nil || len(spellings) > 0 // searchSequence reports the error
}

// listSpellings returns the number if the sequence can print it, followed by its near matches.
func (s *numberSearch) listSpellings(sequence *fsm.Sequence) ([]string, error) {
	scope := ""
	if sequence.Current.Scoped {
		scope = "any" // a scope is not printed, so any that the principal may use will do
		if scopes := s.principal.token.Scopes; len(scopes) > 0 {
			scope = scopes[0]
		}
	}
	var spellings []string
	status, err := s.view.ExplainNumber(sequence, scope, s.number, s.getDate(sequence))
	// A foreign number is recorded by scope, so each scope must be asked.
	if status.Allocation.Counter != "" || sequence.Current.Scoped && sequence.ForeignNumberCount > 0 {
		spellings = append(spellings, s.number)
	}
	if err != nil || s.typed == nil {
		return spellings, err
	}
	rules, err := s.view.ListPrintingRules(sequence)
	for _, printingRule := range rules {
		spellings = append(spellings, printingRule.FindNearTexts(s.typed)...)
	}
	return slices.Compact(spellings), err
}

// explainBestSpelling explains the first of spellings that is not unissued, or else the first.
func (s *numberSearch) explainBestSpelling(sequence *fsm.Sequence, scope string, spellings []string) (best api.Explanation, err error) {
	for index, number := range spellings {
		explanation, err := explainNumber(s.principal, s.view, sequence, scope, number, s.getDate(sequence))
		if err != nil || explanation.Status != api.StatusUnissued {
			return explanation, err
		}
		if index == 0 {
			best = explanation
		}
	}
	return best, nil
}

// searchSequence explains the number in one sequence, or in the next of its
// scopes. It returns the cursor of the scopes that remain.
func (s *numberSearch) searchSequence(sequence *fsm.Sequence, page pageRange) (fsm.Cursor, error) {
	spellings, err := s.listSpellings(sequence)
	if err != nil {
		return "", err
	}
	if !sequence.Current.Scoped || s.scope != "" {
		scope := s.scope
		if !sequence.Current.Scoped {
			scope = ""
		}
		explanation, err := s.explainBestSpelling(sequence, scope, spellings)
		s.found = append(s.found, explanation)
		return "", err
	}
	scopes, next, err := s.view.ListScopes(sequence, "", page.part, page.size-len(s.found))
	s.remainingScopes -= len(scopes)
	for _, scope := range scopes {
		if scope.Text == "" {
			continue
		}
		explanation, err := s.explainBestSpelling(sequence, scope.Text, spellings)
		if err != nil {
			return "", err
		}
		if explanation.Status != api.StatusUnissued {
			s.found = append(s.found, explanation)
		}
	}
	return next, err
}
