package rule

import "slices"

// The vocabulary of storage format 1, which builds of that format can compile.
var (
	format1Tokens = []string{
		"{yyyy}", "{yy}", "{MM}", "{dd}", "{HH}", "{mm}", "{ss}", "{quarter}", "{isoyear}", "{isoweek}",
		"{fy}", "{fy:4}", "{fy:2}", "{fyend}", "{fyend:4}", "{fyend:2}", "{check:luhn}", "{check:gs1}", "{check:mod97}",
	}
	format1RandomAlphabets = []string{"", "digits", "alpha", "alnum"}
)

// FitsFormat1 reports whether a build of storage format 1 compiles the rule's Spec
// to the same rule.
func (r *Rule) FitsFormat1() bool {
	spec := &r.spec
	if spec.Reset == Hourly || spec.FiscalStartDay != 0 || spec.DayStartMinute != 0 || spec.Ranges {
		return false
	}
	return !slices.ContainsFunc(r.parts, func(p part) bool { return !p.fitsFormat1() })
}

func (p *part) fitsFormat1() bool {
	switch p.kind {
	case datePart, checkPart:
		return slices.Contains(format1Tokens, p.text)
	case variablePart:
		return p.variable.values == nil
	case seqPart:
		return p.mask == nil && p.alphabetName == ""
	case randomPart:
		return slices.Contains(format1RandomAlphabets, p.alphabetName)
	default:
		return true
	}
}
