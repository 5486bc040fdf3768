package rule

import (
	"maps"
	"slices"
	"strings"
	"unicode/utf8"

	"example.com/numero/internal/catalog"
)

// variable is a {$name} token with what the definition says about it.
type variable struct {
	name string
	// index is its index among the rule's variables, which are sorted by name.
	index        int
	optional     bool
	defaultValue Var
	per          bool
	// A value that is not empty has from minLength to maxLength characters.
	minLength, maxLength int
	charsetName          string
	chars                charset
	// separator, unless 0, is left out of chars to show where the value begins.
	separator rune
	// values lists the allowed values in sorted order, unless it is nil.
	values []string
	// isRangeLabel is set for {range}.
	isRangeLabel bool
}

func (v *variable) mayBeEmpty() bool { return v.optional && v.defaultValue.Text == "" }

func (v *variable) hasFixedLength() bool { return v.minLength == v.maxLength && !v.mayBeEmpty() }

// compileVariables joins the format's variables with Vars and Per.
func (r *Rule) compileVariables() error {
	for _, p := range r.parts {
		if p.kind != variablePart {
			continue
		}
		if r.findVariable(p.variable.name) != nil {
			return newFormatError(catalog.FormatRepeatedVariable(p.variable.name))
		}
		if err := p.variable.configure(&r.spec); err != nil {
			return err
		}
		r.variables = append(r.variables, p.variable)
	}
	for _, name := range slices.Sorted(maps.Keys(r.spec.Vars)) {
		if r.findVariable(name) == nil {
			return newDefinitionError("vars", catalog.SpecUnknownVariable(name, r.describeVariables()))
		}
	}
	for _, name := range r.spec.Per {
		if r.findVariable(name) == nil {
			return newDefinitionError("per", catalog.MessageWithHint(catalog.SpecUnknownVariable(name, r.describeVariables()), catalog.HintUseScope()))
		}
	}
	r.reserveSeparators()
	slices.SortFunc(r.variables, func(a, b *variable) int { return strings.Compare(a.name, b.name) })
	for i, v := range r.variables {
		v.index = i
		if v.defaultValue.Text == "" {
			continue
		}
		if err := v.validateValue(v.defaultValue.Text); err != nil {
			return newFormatError(catalog.FormatInvalidDefault(v.name, err.Message))
		}
	}
	return nil
}

func (v *variable) configure(spec *Spec) error {
	limits, field := spec.Vars[v.name], "vars."+v.name
	chars, known := namedCharsets[limits.Charset]
	switch {
	case !known:
		return newDefinitionError(field, catalog.SpecUnknownCharset(limits.Charset, charsetNames))
	case min(limits.Length, limits.MaxLength) < 0 || max(limits.Length, limits.MaxLength) > MaxVarBytes:
		return newDefinitionError(field, catalog.SpecInvalidVariableLength(MaxVarBytes))
	case limits.Length > 0 && limits.MaxLength > 0 && limits.Length != limits.MaxLength:
		return newDefinitionError(field, catalog.SpecTwoVariableLengths())
	case limits.Length > 0:
		v.minLength, v.maxLength = limits.Length, limits.Length
	case limits.MaxLength > 0:
		v.minLength, v.maxLength = 1, limits.MaxLength
	default:
		v.minLength, v.maxLength = 1, MaxVarBytes
	}
	v.chars, v.charsetName, v.per = chars, limits.Charset, slices.Contains(spec.Per, v.name) || v.isRangeLabel
	if len(limits.Values) > 0 {
		if err := v.restrictToValues(limits.Values); err != nil {
			return err
		}
	}

	if isASCII(v.defaultValue.Text) {
		v.defaultValue.Text = strings.Trim(v.defaultValue.Text, " ")
		v.defaultValue.Key = lowerASCII(v.defaultValue.Text)
		return nil
	}
	folded, ok := findVar(spec.Defaults, v.name)
	if !ok {
		return newFormatError(catalog.FormatDefaultNotNormalized(v.name))
	}
	v.defaultValue = folded
	return nil
}

// reserveSeparators keeps a separator out of a variable if an earlier variable
// may contain it too, and an ambiguous boundary between the two would make the
// counter or its value ambiguous. The text then reads back from the right.
func (r *Rule) reserveSeparators() {
	for j, later := range r.parts {
		if later.kind != variablePart || later.variable.hasFixedLength() || later.variable.values != nil {
			continue
		}
		separator := selectSeparator(r.parts[:j])
		if separator == 0 || !later.variable.chars.has(separator) {
			continue
		}
		matters := later.variable.per
		for _, p := range slices.Backward(r.parts[:j]) {
			isVariable := p.kind == variablePart
			matters = matters || p.isBody() || p.kind == datePart && r.reset != Never || isVariable && p.variable.per
			if matters && isVariable && !p.variable.hasFixedLength() && p.variable.mayContain(separator) {
				later.variable.separator = separator
				later.variable.chars = later.variable.chars.without(separator)
				break
			}
		}
	}
}

// selectSeparator selects, from the literals since the last variable, the character that a value is
// least likely to contain. It returns 0 if there is none.
func selectSeparator(parts []part) (separator rune) {
	best := 0
	for _, p := range slices.Backward(parts) {
		if p.kind == variablePart && !p.variable.hasFixedLength() {
			break
		}
		if p.kind != literalPart {
			continue
		}
		for _, c := range slices.Backward([]rune(p.text)) {
			rank := 3
			if alphanumerics.has(c) {
				rank = 1
			} else if c == ' ' {
				rank = 2
			}
			if rank > best {
				separator, best = c, rank
			}
		}
	}
	return separator
}

func (r *Rule) findVariable(name string) *variable {
	for _, v := range r.variables {
		if v.name == name {
			return v
		}
	}
	return nil
}

func (r *Rule) describeVariables() catalog.Message {
	if len(r.variables) == 0 {
		return catalog.NoVariables()
	}
	names := make([]string, len(r.variables))
	for i, v := range r.variables {
		names[i] = v.name
	}
	return catalog.Verbatim(strings.Join(names, ", "))
}

func findVar(vars []Var, name string) (Var, bool) {
	for _, v := range vars {
		if v.Name == name {
			return v, true
		}
	}
	return Var{}, false
}

// validateValue checks a value that is not empty.
func (v *variable) validateValue(text string) *InputError {
	var message catalog.Message
	switch length := utf8.RuneCountInString(text); {
	case v.values != nil && !v.isListed(text):
		message = catalog.VariableNotListed(text, v.name, v.listValues())
	case v.separator != 0 && strings.ContainsRune(text, v.separator):
		message = catalog.VariableContainsSeparator(text, string(v.separator), v.name)
	case !v.chars.containsAll(text):
		message = catalog.VariableOutsideCharset(text, catalog.ChoiceLabel(v.charsetName))
	case v.minLength == v.maxLength && length != v.maxLength:
		message = catalog.VariableWrongLength(text, describeLength(v.maxLength))
	case length > v.maxLength:
		message = catalog.VariableTooLong(text, describeLength(v.maxLength))
	default:
		return nil
	}
	return newInputError("vars."+v.name, message)
}

func (v *variable) bind(given []Var) (Var, error) {
	value, _ := findVar(given, v.name)
	switch {
	case value.Text != "":
		if err := v.validateValue(value.Text); err != nil {
			return Var{}, err
		}
		return value, nil
	case v.optional:
		return v.defaultValue, nil
	default:
		return Var{}, newInputError("vars."+v.name, catalog.VariableMissing(v.name))
	}
}

// Bind validates a caller's variables and returns the format's, sorted by name and with defaults filled in.
func (r *Rule) Bind(given []Var) ([]Var, error) {
	for _, v := range given {
		if r.findVariable(v.Name) == nil {
			return nil, newInputError("vars."+v.Name, catalog.VariableUnknown(v.Name, r.describeVariables()))
		}
	}
	return r.bindEach(given, false)
}

// BindPer is Bind for only the variables that split the counter. It ignores others.
func (r *Rule) BindPer(given []Var) ([]Var, error) { return r.bindEach(given, true) }

func (r *Rule) bindEach(given []Var, perOnly bool) ([]Var, error) {
	var bound []Var
	for _, v := range r.variables {
		if perOnly && !v.per {
			continue
		}
		value, err := v.bind(given)
		if err != nil {
			return nil, err
		}
		bound = append(bound, value)
	}
	return bound, nil
}

// PerVars picks the variables that split the counter, from any that BindPer
// accepts, and fills in their defaults.
func (r *Rule) PerVars(given []Var) []Var {
	var per []Var
	for _, v := range r.variables {
		if !v.per {
			continue
		}
		value, _ := findVar(given, v.name)
		if value.Text == "" {
			value = v.defaultValue
		}
		per = append(per, value)
	}
	return per
}
