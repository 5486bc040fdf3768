package rule

import (
	"slices"
	"strings"

	"example.com/numero/internal/catalog"
)

// checkCheckInputs refuses a check token that can cover no character. A check
// that follows {check:rf} covers only the text after that token, because rf covers it in turn.
func (r *Rule) checkCheckInputs() error {
	inputStart := 0
	for i, p := range r.parts {
		if p.kind != checkPart {
			continue
		}
		input, message := r.parts[inputStart:i], catalog.FormatCheckWithoutInput(p.text)
		if p.check.coversSuffix {
			if inputStart > 0 {
				return newFormatError(catalog.FormatRepeatedToken(p.text))
			}
			inputStart = i + 1
			input, message = r.parts[inputStart:], catalog.FormatCheckWithoutSuffix(p.text)
		}
		if !slices.ContainsFunc(input, func(covered part) bool { return covered.mayPrintInputOf(p.check) }) {
			return newFormatError(message)
		}
	}
	return nil
}

func (p *part) mayPrintInputOf(method *checkMethod) bool {
	covered := digitChars
	if method.coversLetters {
		covered = base36Chars + lowerChars
	}
	switch {
	case p.kind == literalPart:
		return strings.ContainsAny(p.text, covered)
	case p.mask != nil:
		return strings.ContainsAny(p.mask.pattern, covered)
	case p.spellings != nil:
		return strings.ContainsAny(p.spellings[0], covered)
	default:
		return p.alphabet == "" || strings.ContainsAny(p.alphabet, covered)
	}
}
