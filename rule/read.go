package rule

import (
	"slices"
	"strings"
	"unicode/utf8"

	"example.com/numero/internal/catalog"
)

// Reading is what a number says about the request that printed it.
type Reading struct {
	Period Period
	// PeriodUnknown is set if the text fits several periods, as only a rule that
	// allows repeats can. Period is then the earliest.
	PeriodUnknown bool
	// First and Last bound the dates on which the text can be printed.
	First, Last Day
	// At is the earliest time that prints it.
	At Civil
	// Vars is one way to read the variables, as Bind gives them. Those that split
	// the counter can be read in no other way.
	Vars []Var
	// Body is the part of the text that prints the value.
	Body string

	rule *Rule
}

// GetValue returns the counter's value: see Rule.ParseValue.
func (g Reading) GetValue(s Secret) int64 { return g.rule.ParseValue(g.Body, s) }

// ParseValue returns the counter's value for the Body of one of r's readings. A
// permuted body that no counter reaches, such as another system's UUID, gives
// 2^62 plus a 62-bit hash of it.
func (r *Rule) ParseValue(body string, s Secret) int64 {
	if r.IsPermuted() {
		return newPermutation(r.body, s).parseValue(body)
	}
	value, _ := r.body.parseValue(body) // Read has checked it
	return value
}

// maxReadSteps bounds the work of Read. Only a text built for a format with many
// adjacent variables and dates comes near it.
const maxReadSteps = 1 << 18

// Read parses a number. It accepts values below Start, which an older system may have issued. Errors
// are *InputError.
func (r *Rule) Read(text string) (Reading, error) { return r.read(text, false) }

// ReadAnyWidth is Read for a number whose {seq} part may have other padding than
// the format prints, as after another system widened its series. It accepts that
// only if the value's boundaries do not depend on its width.
func (r *Rule) ReadAnyWidth(text string) (Reading, error) {
	reading, err := r.read(text, false)
	if err == nil || !r.isBodyDelimited() {
		return reading, err
	}
	reading, anyWidthError := r.read(text, true)
	if anyWidthError != nil {
		return Reading{}, err
	}
	return reading, nil
}

// isBodyDelimited reports whether the body is a positional {seq} that, on each
// side, has either only fixed-width parts or a character outside its alphabet.
func (r *Rule) isBodyDelimited() bool {
	if r.body.kind != seqPart || r.body.mask != nil {
		return false
	}
	bodyIndex := slices.IndexFunc(r.parts, func(p part) bool { return p.isBody() })
	before, after := r.parts[:bodyIndex], r.parts[bodyIndex+1:]
	isVariableWidth := func(p part) bool {
		return p.hasVariableWidth() || p.kind == variablePart && !p.variable.hasFixedLength()
	}
	isDelimiter := func(p part) bool { return p.kind == literalPart && !strings.ContainsAny(p.text, r.body.alphabet) }
	return (!slices.ContainsFunc(before, isVariableWidth) || isDelimiter(before[len(before)-1])) &&
		(!slices.ContainsFunc(after, isVariableWidth) || isDelimiter(after[0]))
}

func (r *Rule) read(text string, anyWidth bool) (Reading, error) {
	if length := utf8.RuneCountInString(text); length > r.spec.MaxLength {
		return Reading{}, newInputError("number", catalog.ReadNumberTooLong(describeLength(length), r.spec.MaxLength))
	}
	if message, found := findInvalidCharacter(text); found {
		return Reading{}, newInputError("number", message)
	}
	m := matcher{Rule: r, text: text, anyWidth: anyWidth, reading: Reading{rule: r}}
	if len(r.variables) > 0 {
		m.reading.Vars = make([]Var, len(r.variables))
	}
	if len(r.variables) > 0 || r.hasVariableDateWidth {
		// Only values from Start on are guaranteed to be unambiguous, so they are tried first.
		m.lowest = r.spec.Start
	}
	matched := m.matchParts(0, 0)
	if !matched && m.lowest > 0 {
		m.lowest, m.failedLocations = 0, nil
		matched = m.matchParts(0, 0)
	}
	if !matched {
		return Reading{}, newInputError("number", catalog.ReadMismatch(text, r.spec.Format, m.describeMismatch()))
	}
	g := m.reading
	for i, v := range g.Vars {
		g.Vars[i] = foldVar(v.Name, v.Text)
	}
	g.Period = r.GetPeriod(g.At)
	if g.Last > g.Period.Last {
		g.PeriodUnknown, g.Last = true, g.Period.Last
	}
	if r.reset == Hourly && !r.fields.has(hour) {
		g.PeriodUnknown = true
	}
	return g, nil
}
