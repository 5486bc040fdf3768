package rule

import (
	"maps"
	"slices"
	"strings"
	"unicode/utf8"

	"example.com/numero/internal/catalog"
)

// Limits of VarSpec.Values.
const (
	MaxVarValues = 1000
	// MaxVarValueCharacters is the total for all variables of a definition.
	MaxVarValueCharacters = 4096
	// maxListedValues bounds the values that an error message shows.
	maxListedValues = 12
)

// normalizeVarSpecs returns a copy in which each allowed value is as NewVar returns it.
func normalizeVarSpecs(specs map[string]VarSpec) (map[string]VarSpec, error) {
	if len(specs) == 0 {
		return nil, nil
	}
	normalized := make(map[string]VarSpec, len(specs))
	for _, name := range slices.Sorted(maps.Keys(specs)) {
		spec := specs[name]
		if len(spec.Values) > MaxVarValues {
			return nil, newDefinitionError("vars", catalog.ValuesLimitExceeded(MaxVarValues, MaxVarValueCharacters))
		}
		values := spec.Values
		spec.Values = nil
		for _, text := range values {
			value, err := newVar(name, text)
			if err != nil {
				return nil, newDefinitionError(err.Field, err.Message)
			}
			spec.Values = append(spec.Values, value.Text)
		}
		normalized[name] = spec
	}
	return normalized, nil
}

func (r *Rule) checkValueLimits() error {
	characterCount := 0
	for _, spec := range r.spec.Vars {
		for _, value := range spec.Values {
			characterCount += utf8.RuneCountInString(value)
		}
	}
	if characterCount > MaxVarValueCharacters {
		return newDefinitionError("vars", catalog.ValuesLimitExceeded(MaxVarValues, MaxVarValueCharacters))
	}
	return nil
}

// restrictToValues limits v to a list, each value of which must satisfy v's length and charset.
func (v *variable) restrictToValues(values []string) error {
	field := "vars." + v.name
	sorted := slices.Sorted(slices.Values(values))
	minLength, maxLength := MaxVarBytes, 0
	for index, value := range sorted {
		if value == "" {
			return newDefinitionError(field, catalog.ValuesIncludeEmpty(v.name))
		}
		if index > 0 && value == sorted[index-1] {
			return newDefinitionError(field, catalog.ValuesIncludeDuplicate(value))
		}
		if err := v.validateValue(value); err != nil {
			return newDefinitionError(field, err.Message)
		}
		length := utf8.RuneCountInString(value)
		minLength, maxLength = min(minLength, length), max(maxLength, length)
	}
	v.values, v.minLength, v.maxLength = sorted, minLength, maxLength
	return nil
}

// isListed reports whether a text is one of v.values.
func (v *variable) isListed(text string) bool {
	_, found := slices.BinarySearch(v.values, text)
	return found
}

func (v *variable) listValues() string {
	if len(v.values) > maxListedValues {
		return strings.Join(v.values[:maxListedValues], ", ") + ", ..."
	}
	return strings.Join(v.values, ", ")
}

// mayContain reports whether some value of v has a character.
func (v *variable) mayContain(c rune) bool {
	if v.values == nil {
		return v.chars.has(c)
	}
	return slices.ContainsFunc(v.values, func(value string) bool { return strings.ContainsRune(value, c) })
}
