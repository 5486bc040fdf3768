package service

import (
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"

	"example.com/numero/api"
	"example.com/numero/fsm"
	"example.com/numero/internal/catalog"
	"example.com/numero/internal/errorcode"
	"example.com/numero/rule"
)

const maxNameBytes = 128

// IsValidName reports whether text can be a sequence's key, a tenant or a namespace.
func IsValidName(text string) bool {
	for index, char := range []byte(text) {
		alphanumeric := 'a' <= char && char <= 'z' || 'A' <= char && char <= 'Z' || '0' <= char && char <= '9'
		if !alphanumeric && (index == 0 || char != '.' && char != '_' && char != ':' && char != '-') {
			return false
		}
	}
	return text != "" && len(text) <= maxNameBytes
}

func newInvalidNameError(field, text string) error {
	return NewInvalidError(field, catalog.NameInvalid(catalog.FieldLabel(field), text, maxNameBytes))
}

// validateText checks text that is only recorded, and so may hold tabs and line breaks.
func validateText(field, text string, maxBytes int) error {
	switch {
	case text == "":
	case len(text) > maxBytes:
		return NewInvalidError(field, catalog.FieldTooLong(catalog.FieldLabel(field), len(text), maxBytes))
	case !utf8.ValidString(text):
		return NewInvalidError(field, catalog.FieldNotUTF8(catalog.FieldLabel(field)))
	case strings.ContainsFunc(text, func(r rune) bool { return unicode.IsControl(r) && !unicode.IsSpace(r) }):
		return NewInvalidError(field, catalog.FieldHasControlCharacter(catalog.FieldLabel(field)))
	}
	return nil
}

func validateShortText(field, text string) error { return validateText(field, text, api.MaxTextBytes) }

func validateRequiredText(field, text string, maxBytes int) error {
	if text == "" {
		return NewInvalidError(field, catalog.FieldRequired(catalog.FieldLabel(field)))
	}
	return validateText(field, text, maxBytes)
}

func validateNumber(number string) error {
	return validateRequiredText("number", number, utf8.UTFMax*rule.MaxNumberLength)
}

func validateAttribution(attribution api.Attribution) error {
	return findFirstError(validateShortText("actor", attribution.Actor), validateShortText("source", attribution.Source))
}

func validateListLength(field string, length, maxLength int) error {
	if length > maxLength {
		return NewError(errorcode.TooLarge, field, catalog.ListTooLong(length, field, maxLength))
	}
	return nil
}

func findFirstError(errs ...error) error {
	for _, err := range errs {
		if err != nil {
			return err
		}
	}
	return nil
}

// parseScope returns the scope in NFC. It is strict, because a scope that only
// looks like another has its own counter, and so repeats the other's numbers.
func parseScope(scope string) (string, error) {
	if scope == "" {
		return "", nil
	}
	err := validateShortText("scope", scope)
	if err != nil {
		return "", err
	}
	err = rule.CheckText(scope)
	if err != nil {
		return "", setErrorField("scope", err)
	}
	if strings.TrimSpace(scope) != scope {
		return "", NewInvalidError("scope", catalog.ScopeHasOuterSpace(scope))
	}
	return norm.NFC.String(scope), nil
}

// parseVars returns the variables sorted by name, in the form that Apply takes.
func parseVars(texts map[string]string) ([]rule.Var, error) {
	if len(texts) == 0 {
		return nil, nil
	}
	if len(texts) > api.MaxVars {
		return nil, NewInvalidError("vars", catalog.TooManyVariables(len(texts), api.MaxVars))
	}
	vars := make([]rule.Var, 0, len(texts))
	for name, text := range texts {
		variable, err := rule.NewVar(name, text)
		if err != nil {
			return nil, err
		}
		vars = append(vars, variable)
	}
	slices.SortFunc(vars, func(a, b rule.Var) int { return strings.Compare(a.Name, b.Name) })
	return vars, nil
}

// The names of the idempotency key in errors: as a header, and in a list of calls.
const (
	idempotencyKeyHeader = "Idempotency-Key"
	idempotencyKeyField  = "idempotency_key"
)

var structuredStringUnescaper = strings.NewReplacer(`\"`, `"`, `\\`, `\`)

// parseIdempotencyKey accepts a key bare or as an RFC 9651 string in quotes.
// Both spellings are one key, on every route and protocol.
func parseIdempotencyKey(field, key string) (fsm.IdempotencyKey, error) {
	if len(key) >= 2 && key[0] == '"' && key[len(key)-1] == '"' {
		key = structuredStringUnescaper.Replace(key[1 : len(key)-1])
		if key == "" {
			return fsm.IdempotencyKey{}, NewInvalidError(field, catalog.IdempotencyKeyInvalid())
		}
	}
	return fsm.NewIdempotencyKey(key), validateShortText(field, key)
}
