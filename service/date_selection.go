package service

import (
	"example.com/numero/audit"
	"example.com/numero/fsm"
	"example.com/numero/internal/catalog"
	"example.com/numero/rule"
)

// DateSelection selects by the dates of documents, whenever their records were
// written. Each field is optional, and together they select their intersection.
type DateSelection struct {
	// Period is the name of a period under any reset, such as 2026 or 2026-12.
	Period string
	// DateFrom and DateTo are inclusive days.
	DateFrom, DateTo string
}

// parse returns nil if nothing is selected.
func (s DateSelection) parse(sequence *fsm.Sequence) (*fsm.DateRange, error) {
	if s.Period == audit.AllTime {
		s.Period = ""
	}
	if s == (DateSelection{}) {
		return nil, nil
	}
	period := sequence.Current.Rule.GetPeriodForReset(rule.Never, 0)
	if s.Period != "" {
		named, found := sequence.Current.Rule.ParsePeriod(s.Period)
		if !found {
			return nil, NewInvalidError("period", catalog.PeriodNameInvalid(s.Period))
		}
		period = named
	}
	first, firstErr := parseDocumentDay("date_from", s.DateFrom, 0)
	last, lastErr := parseDocumentDay("date_to", s.DateTo, rule.LastDay)
	if err := findFirstError(firstErr, lastErr); err != nil {
		return nil, err
	}
	dates := &fsm.DateRange{From: max(period.GetStart(), first.Civil()), Through: min(period.GetEnd(), (last+1).Civil()-1)}
	if dates.From > dates.Through {
		return nil, NewInvalidError("date_from", catalog.DateSelectionEmpty())
	}
	return dates, nil
}

func parseDocumentDay(field, text string, defaultDay rule.Day) (rule.Day, error) {
	if text == "" {
		return defaultDay, nil
	}
	day, err := rule.ParseDay(text)
	if err != nil {
		return 0, NewInvalidError(field, catalog.DocumentDateInvalid(text))
	}
	return day, nil
}
