package rule

import (
	"slices"
	"strconv"
	"strings"

	"example.com/numero/internal/catalog"
)

// The analysis assumes that a rule prints only values from its Start to its limit, for requests that
// Bind and CheckPrintable accept.

// CheckSelf returns a *Collision if two requests that differ in period, per
// variables or value can print the same text.
func (r *Rule) CheckSelf() error {
	if r.spec.AllowRepeats {
		return nil
	}
	switch e, verdict := compareRules(r, r, false); {
	case verdict == safe:
		return nil
	case verdict != collides && !r.identifiesPeriod(r.fields, r.reset):
		return newCollision("reset", catalog.CollisionPeriodNotPrinted(r.adviseReset()))
	case verdict != collides:
		return newUnprovenError("format", verdict, catalog.CollisionClaimUnambiguous(r.spec.Format))
	case e.hasSamePer() && e.hasSameValue():
		return e.toCollision("reset", e.describeRequests(), r.adviseReset())
	default:
		return e.toCollision("format", e.describeRequests(), r.adviseFixedBoundaries())
	}
}

// CheckEdit reports whether r may follow a revision that has issued numbers.
// A text that both can print must have the same value and per variables, and
// the date that `used` printed it for must lie in the period that r prints it
// for. Errors are *Collision or *DefinitionError.
func (r *Rule) CheckEdit(used *Rule) error {
	if err := r.checkFixedFields(used); err != nil || r.spec.AllowRepeats {
		return err
	}
	switch e, verdict := compareRules(used, r, false); verdict {
	case safe:
		return nil
	case collides:
		requests := e.describeRequests()
		requests[0] = catalog.ExampleUnderEarlierFormat(used.spec.Format, requests[0])
		requests[1] = catalog.ExampleUnderNewFormat(requests[1])
		return e.toCollision("format", requests, adviseDistinctFormat(used, r))
	default:
		return newUnprovenError("format", verdict, catalog.CollisionClaimEditSafe(r.spec.Format, used.spec.Format))
	}
}

// CheckRestart returns a *Collision if r can print any text of a revision that
// issued numbers before the sequence's counters were restarted.
func (r *Rule) CheckRestart(used *Rule) error {
	switch e, verdict := compareRules(used, r, true); verdict {
	case safe:
		return nil
	case collides:
		requests := [2]catalog.Message{
			catalog.ExampleUnderEarlierFormat(used.spec.Format, e.earlier.describe(false)),
			catalog.ExampleUnderNewFormat(e.later.describe(false)),
		}
		return e.toCollision("format", requests, catalog.AdviceAfterRestart(adviseDistinctFormat(used, r)))
	default:
		return newUnprovenError("format", verdict, catalog.CollisionClaimEditSafe(r.spec.Format, used.spec.Format))
	}
}

// CheckNeighbour returns a *Collision if two rules can print the same text.
func (r *Rule) CheckNeighbour(other *Rule) error {
	switch e, verdict := compareRules(other, r, true); verdict {
	case safe:
		return nil
	case collides:
		requests := [2]catalog.Message{
			catalog.ExampleUnderFormat(other.spec.Format, e.earlier.describe(false)),
			catalog.ExampleUnderFormat(r.spec.Format, e.later.describe(false)),
		}
		return e.toCollision("namespace", requests, adviseDistinctFormat(other, r))
	default:
		return newUnprovenError("namespace", verdict, catalog.CollisionClaimDisjoint(r.spec.Format, other.spec.Format))
	}
}

func (r *Rule) checkFixedFields(used *Rule) error {
	switch {
	case r.spec.AllowRepeats != used.spec.AllowRepeats:
		return newDefinitionError("allow_repeats", catalog.EditRepeatsFixed())
	case r.spec.Ranges != used.spec.Ranges:
		return newDefinitionError("ranges", catalog.EditFieldFixed(catalog.SpecFieldRanges(), catalog.ChoiceLabel(strconv.FormatBool(used.spec.Ranges))))
	case r.printsRange != used.printsRange:
		return newFormatError(catalog.EditRangeTokenFixed())
	case !slices.Equal(r.listPerNames(), used.listPerNames()):
		return newDefinitionError("per", catalog.EditFieldFixed(catalog.SpecFieldPer(), catalog.ChoiceLabel("["+strings.Join(used.listPerNames(), ", ")+"]")))
	case r.spec.SundayWeeks != used.spec.SundayWeeks:
		return newDefinitionError("week_start", catalog.EditFieldFixed(catalog.SpecFieldWeekStart(), catalog.ChoiceLabel(strings.ToLower(used.getWeekStart().String()))))
	case r.spec.FiscalStartMonth != used.spec.FiscalStartMonth:
		return newDefinitionError("fiscal_start_month", catalog.EditFieldFixed(catalog.SpecFieldFiscalStartMonth(), catalog.ChoiceLabel(strconv.Itoa(used.spec.FiscalStartMonth))))
	case r.getFiscalDay() != used.getFiscalDay():
		return newDefinitionError("fiscal_start_day", catalog.EditFieldFixed(catalog.SpecFieldFiscalStartDay(), catalog.ChoiceLabel(strconv.Itoa(used.getFiscalDay()))))
	case !used.IsPermuted():
		return nil
	case r.body.kind != used.body.kind || r.body.alphabet != used.body.alphabet || r.body.width < used.body.width:
		return newFormatError(catalog.EditRandomBodyFixed(used.body.text, r.body.text))
	case r.reset != used.reset:
		return newDefinitionError("reset", catalog.EditRandomResetFixed(used.body.text, catalog.ChoiceLabel(used.reset.String())))
	default:
		return nil
	}
}

func (r *Rule) listPerNames() (names []string) {
	for _, v := range r.variables {
		if v.per {
			names = append(names, v.name)
		}
	}
	return names
}

type verdict uint8

const (
	safe verdict = iota
	collides
	// undecided means that a text may be ambiguous, but no example was found.
	undecided
	tooComplex
)

// Bounds on the work of one comparison, for each of its two passes. They count
// steps and not time, so that every node gives the same verdict.
const (
	maxTraversalSteps = 100_000
	maxExampleSteps   = 100_000
)

// compareRules tries the small, loose automata first. They decide nearly every case.
func compareRules(earlier, later *Rule, anyText bool) (example, verdict) {
	if haveDifferentAffixes(earlier, later) {
		return example{}, safe
	}
	var outcome verdict
	for _, loose := range []bool{true, false} {
		o := overlap{earlier: newAutomaton(earlier, loose), later: newAutomaton(later, loose), anyText: anyText, remainingSteps: maxTraversalSteps}
		o.traverse()
		outcome = undecided
		if o.remainingSteps < 0 {
			outcome = tooComplex
		}
		if len(o.ambiguousNodes) > 0 {
			if e, ok := o.findExample(maxExampleSteps); ok {
				return e, collides
			}
		} else if outcome != tooComplex {
			return example{}, safe
		}
	}
	return example{}, outcome
}

// haveDifferentAffixes decides the common case without automata: a different prefix or suffix.
func haveDifferentAffixes(a, b *Rule) bool {
	clash := func(p, q *part, has func(text, affix string) bool) bool {
		return p.kind == literalPart && q.kind == literalPart && !has(p.text, q.text) && !has(q.text, p.text)
	}
	return clash(&a.parts[0], &b.parts[0], strings.HasPrefix) ||
		clash(&a.parts[len(a.parts)-1], &b.parts[len(b.parts)-1], strings.HasSuffix)
}

func (e *example) describeRequests() [2]catalog.Message {
	dateMatters := !e.hasSamePeriod()
	return [2]catalog.Message{e.earlier.describe(dateMatters), e.later.describe(dateMatters)}
}

func (e *example) toCollision(field string, requests [2]catalog.Message, advice catalog.Message) error {
	collision := newCollision(field, catalog.CollisionExample(e.text, requests[0], requests[1], advice))
	collision.Text, collision.Requests = e.text, requests
	return collision
}

func newUnprovenError(field string, v verdict, claim catalog.Message) error {
	if v == tooComplex {
		return newCollision(field, catalog.CollisionWorkLimitExceeded(claim))
	}
	return newCollision(field, catalog.CollisionUnproven(claim))
}

func adviseDistinctFormat(other, r *Rule) catalog.Message {
	if other.parts[0].kind == variablePart || r.parts[0].kind == variablePart {
		return catalog.AdviceChangeSuffix()
	}
	return catalog.AdviceChangeAffix()
}

func (r *Rule) adviseFixedBoundaries() catalog.Message {
	if r.hasVariableDateWidth && len(r.variables) == 0 {
		return catalog.AdvicePadDate()
	}
	if !r.IsPermuted() && r.body.getValueWidth(r.limit) > r.body.getValueWidth(r.spec.Start) {
		return catalog.AdviceOrSetMax(catalog.AdviceAddSeparator(), r.body.text)
	}
	return catalog.AdviceAddSeparator()
}

// resetTokens has, for each reset, tokens that identify its period.
var resetTokens = [...]catalog.Message{
	Daily:        catalog.Verbatim("{yyyyMMdd}"),
	Weekly:       catalog.AdviceBothTokens("{isoyear}", "{isoweek}"),
	Monthly:      catalog.Verbatim("{yyyyMM}"),
	Quarterly:    catalog.AdviceBothTokens("{yyyy}", "{quarter}"),
	Yearly:       catalog.Verbatim("{yyyy}"),
	FiscalYearly: catalog.Verbatim("{fy}"),
	Hourly:       catalog.Verbatim("{yyyyMMddHH}"),
}

func (r *Rule) adviseReset() catalog.Message {
	tokens := resetTokens[r.reset]
	switch {
	case r.identifiesPeriod(r.fields, r.reset):
		return r.adviseFixedBoundaries()
	case r.printsMinuteForMonth():
		return catalog.AdviceMinuteForMonth()
	case r.reset == Weekly && r.spec.SundayWeeks:
		tokens = catalog.AdviceFullDateForSundayWeeks()
	}
	return catalog.AdvicePrintPeriod(catalog.ChoiceLabel(r.reset.String()), tokens)
}
