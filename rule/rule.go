// Package rule turns a definition into text and back, and decides whether a
// definition could ever print a text twice.
//
// It is pure: it has no clock, randomness or time zones. Only NewVar,
// CheckText, Spec.Normalized, Read and the collision checks depend on Unicode
// tables, so everything else gives the same answer on every node and build.
package rule

import (
	"math"
	"strings"
	"unicode/utf8"

	"example.com/numero/internal/catalog"
)

// Rule is a compiled Spec. It is immutable and safe for concurrent use.
type Rule struct {
	spec      Spec
	reset     Reset
	parts     []part
	body      *part
	variables []*variable
	// fields are printed; shortYears are those printed in two digits.
	fields, shortYears fieldSet
	// The format can print the dates from firstDay to lastDay.
	firstDay, lastDay Day
	// fixedWidth counts the characters of all but the body and the variables, with
	// each date part at its minimum width.
	fixedWidth int
	// hasVariableDateWidth is set if some date part can be wider than that.
	hasVariableDateWidth bool
	printsRange          bool
	limit                int64
	bounded              bool
}

// Compile parses and validates a normalized Spec. It does not look for
// collisions: see CheckSelf. Errors are *DefinitionError.
func Compile(spec Spec) (*Rule, error) {
	parts, err := parseFormat(spec.Format)
	if err != nil {
		return nil, err
	}
	r := &Rule{spec: spec, parts: parts, lastDay: LastDay}
	steps := []func() error{
		r.compileParts, r.compileAlphabet, r.checkCheckInputs, r.compileRanges, r.compileCalendar,
		r.compileCounter, r.checkValueLimits, r.compileVariables, r.checkMinimumLength,
	}
	for _, step := range steps {
		if err := step(); err != nil {
			return nil, err
		}
	}
	return r, nil
}

func (r *Rule) compileParts() error {
	for i := range r.parts {
		p := &r.parts[i]
		if p.isBody() {
			r.body = p
			continue
		}
		r.fixedWidth += p.width
		r.hasVariableDateWidth = r.hasVariableDateWidth || p.hasVariableWidth()
	}
	return nil
}

func (r *Rule) checkCalendarFields() error {
	spec := &r.spec
	if spec.FiscalStartMonth < 1 || spec.FiscalStartMonth > 12 {
		return newDefinitionError("fiscal_start_month", catalog.SpecInvalidFiscalMonth(spec.FiscalStartMonth))
	}
	const commonYear = 2001
	_, _, monthLength := DayOf(commonYear, r.getFiscalMonth()+1, 0).getDate()
	if spec.FiscalStartDay < 0 || spec.FiscalStartDay > monthLength {
		return newDefinitionError("fiscal_start_day", catalog.SpecInvalidFiscalDay(spec.FiscalStartDay, monthLength))
	}
	if spec.DayStartMinute < 0 || spec.DayStartMinute >= secondsPerDay/secondsPerMinute {
		return newDefinitionError("day_start", catalog.SpecInvalidDayStart(FormatDayStart(spec.DayStartMinute)))
	}
	return nil
}

func (r *Rule) compileCalendar() error {
	if err := r.checkCalendarFields(); err != nil {
		return err
	}
	for _, p := range r.parts {
		if p.kind != datePart {
			continue
		}
		r.fields |= 1 << p.field
		if p.field.isYear() && p.width == 2 {
			r.shortYears |= 1 << p.field
		}
	}
	for f := range (r.fields & yearFields).iterateFields() {
		low, high := r.getFieldRange(f)
		r.firstDay = max(r.firstDay, r.getYearStart(f, low))
		r.lastDay = min(r.lastDay, r.getYearStart(f, high+1)-1)
	}
	r.reset = r.spec.Reset
	switch {
	case r.reset > LastReset:
		return newDefinitionError("reset", catalog.SpecUnknownName(r.reset.String(), strings.Join(resetNames, ", ")))
	case r.reset == Auto && r.printsMinuteForMonth():
		return newFormatError(catalog.FormatMinuteForMonth())
	case r.spec.Ranges:
		r.reset = Never
	case r.reset == Auto:
		r.reset = r.resolveAutoReset()
	}
	return nil
}

// getFieldRange bounds the values that r prints for a field.
func (r *Rule) getFieldRange(f field) (low, high int) {
	if r.shortYears.has(f) {
		return century, century + 99
	}
	return fieldShapes[f].low, fieldShapes[f].high
}

func (r *Rule) compileCounter() error {
	s := &r.spec
	switch {
	case s.Start < 0:
		return newDefinitionError("start", catalog.SpecNegativeStart(s.Start))
	case s.Step < 1:
		return newDefinitionError("step", catalog.SpecInvalidStep(s.Step))
	case s.Overflow > OverflowWrap:
		return newDefinitionError("overflow", catalog.SpecUnknownName(s.Overflow.String(), strings.Join(overflowNames, ", ")))
	case r.IsPermuted():
		r.limit, r.bounded = r.body.getDomainSize(), true
		return r.checkPermutedFields()
	case s.Max != nil && *s.Max < s.Start:
		return newDefinitionError("max", catalog.SpecMaxBelowStart(*s.Max, s.Start))
	case s.Overflow == OverflowWrap && !s.AllowRepeats:
		return newDefinitionError("overflow", catalog.SpecWrapWithoutRepeats())
	case s.Overflow == OverflowWrap && s.Max == nil:
		return newDefinitionError("overflow", catalog.SpecWrapWithoutMax())
	case s.Max != nil && s.Overflow != OverflowExtend:
		r.limit, r.bounded = *s.Max, true
	default:
		r.limit = math.MaxInt64
	}
	return r.limitToMask()
}

// limitToMask keeps the counter within the values that a mask can print.
func (r *Rule) limitToMask() error {
	m, spec := r.body.mask, &r.spec
	switch {
	case m == nil:
		return nil
	case spec.Start < m.firstValue || spec.Start > m.lastValue:
		return newDefinitionError("start", catalog.MaskValueOutOfRange(r.body.text, m.firstValue, m.lastValue, spec.Start))
	case spec.Max != nil && *spec.Max > m.lastValue:
		return newDefinitionError("max", catalog.MaskValueOutOfRange(r.body.text, m.firstValue, m.lastValue, *spec.Max))
	}
	r.limit, r.bounded = min(r.limit, m.lastValue), true
	return nil
}

// checkPermutedFields rejects settings that do not apply to a permuted body.
func (r *Rule) checkPermutedFields() error {
	var field string
	var label catalog.Message
	switch s := &r.spec; {
	case s.Start != 1:
		field, label = "start", catalog.SpecFieldStart()
	case s.Step != 1:
		field, label = "step", catalog.SpecFieldStep()
	case s.Max != nil:
		field, label = "max", catalog.SpecFieldMax()
	case s.Overflow != OverflowError:
		field, label = "overflow", catalog.SpecFieldOverflow()
	default:
		return nil
	}
	return newDefinitionError(field, catalog.SpecFieldNotApplicable(r.body.text, label))
}

func (r *Rule) checkMinimumLength() error {
	if r.spec.MaxLength < 1 || r.spec.MaxLength > MaxNumberLength {
		return newDefinitionError("max_length", catalog.SpecInvalidMaxLength(r.spec.MaxLength, MaxNumberLength))
	}
	shortest := r.fixedWidth + r.body.getValueWidth(r.spec.Start)
	for _, v := range r.variables {
		if !v.mayBeEmpty() {
			shortest += v.minLength
		}
	}
	if shortest > r.spec.MaxLength {
		return newDefinitionError("max_length", catalog.SpecShortestNumberTooLong(describeLength(shortest), r.spec.MaxLength))
	}
	return nil
}

// GetSpec returns what r was compiled from. Its map and slices must not be changed.
func (r *Rule) GetSpec() Spec { return r.spec }

// GetReset returns the reset period, never Auto.
func (r *Rule) GetReset() Reset { return r.reset }

// GetLimit returns the highest value that may be issued, and whether that is any
// less than all that an int64 holds.
func (r *Rule) GetLimit() (highest int64, bounded bool) { return r.limit, r.bounded }

// IsPermuted reports whether the body is random or a UUID, and so needs a Secret.
func (r *Rule) IsPermuted() bool { return r.body.kind != seqPart }

// HasMask reports whether the body is a mask, which cannot grow past its last text.
func (r *Rule) HasMask() bool { return r.body.mask != nil }

// countExtraDateCharacters returns how much longer the date parts are at a time than at their minimum widths.
func (r *Rule) countExtraDateCharacters(at Civil) int {
	values, extraCount := r.getFieldValues(at), 0
	for i := range r.parts {
		if p := &r.parts[i]; p.spellings != nil {
			extraCount += len(p.spellings[values[p.field]-1]) - p.width
		}
	}
	return extraCount
}

// CheckPrintable reports whether values up to `highest` can be printed at a time
// and with these variables. Errors are *InputError.
func (r *Rule) CheckPrintable(at Civil, bound []Var, highest int64) error {
	if at < r.firstDay.Civil() || at >= (r.lastDay+1).Civil() {
		if r.shortYears != 0 {
			return newInputError("date", catalog.DateOutsideCentury(r.firstDay.String(), r.lastDay.String()))
		}
		return newInputError("date", catalog.DateOutsideFormatRange(r.firstDay.String(), r.lastDay.String()))
	}
	length := r.fixedWidth + r.body.getValueWidth(highest)
	if r.hasVariableDateWidth {
		length += r.countExtraDateCharacters(at)
	}
	for _, v := range bound {
		length += utf8.RuneCountInString(v.Text)
	}
	switch {
	case length <= r.spec.MaxLength:
		return nil
	case len(bound) > 0:
		return newInputError("vars", catalog.PrintedVariablesTooLong(describeLength(length), r.spec.MaxLength))
	default:
		return newInputError("max_length", catalog.PrintedNumberTooLong(describeLength(length), r.spec.MaxLength))
	}
}
