package rule

import (
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"example.com/numero/internal/textsearch"
)

// nearMatchFilters remove progressively more from both a typed number and the
// literals of a format, before the two are compared. Each is a strings.Map function.
var nearMatchFilters = [...]func(rune) rune{
	func(character rune) rune { return character },
	func(character rune) rune { return removeIf(unicode.IsSpace(character), character) },
	func(character rune) rune {
		return removeIf(!unicode.In(character, unicode.Letter, unicode.Digit, unicode.Mark), character)
	},
}

func removeIf(condition bool, character rune) rune {
	if condition {
		return -1
	}
	return character
}

// TypedNumber is a number as a person typed or pasted it, prepared for FindNearTexts.
type TypedNumber struct {
	// filtered has the text after each of nearMatchFilters.
	filtered [len(nearMatchFilters)][]rune
}

// NewTypedNumber normalizes text, and removes the quotes, brackets and sentence punctuation around it.
func NewTypedNumber(text string) *TypedNumber {
	text = strings.Trim(textsearch.Normalize(text), " \t.,;:!?。、\"'«»“”‘’()[]")
	var typed TypedNumber
	for index, filter := range nearMatchFilters {
		typed.filtered[index] = []rune(strings.Map(filter, text))
	}
	return &typed
}

// FindNearTexts returns the distinct texts that the rule can print and that
// differ from typed at most in letter case, white space, punctuation, character
// width and invisible characters. The closest come first.
func (r *Rule) FindNearTexts(typed *TypedNumber) []string {
	var texts []string
	for index, filter := range nearMatchFilters {
		segments, found := r.splitAtLiterals(typed.filtered[index], filter)
		if !found {
			continue
		}
		for _, convertCase := range []func(string) string{strings.Clone, strings.ToUpper, strings.ToLower} {
			text := r.joinWithLiterals(segments, convertCase)
			if slices.Contains(texts, text) {
				continue
			}
			if _, err := r.Read(text); err == nil {
				texts = append(texts, text)
			}
		}
	}
	return texts
}

// splitAtLiterals finds each literal of the format in text, at the first offset
// that leaves room for the tokens before it. It returns the text before each
// literal, and the text after the last.
func (r *Rule) splitAtLiterals(text []rune, filter func(rune) rune) (segments []string, found bool) {
	minOffset := 0
	for index := range r.parts {
		p := &r.parts[index]
		if p.kind != literalPart {
			minOffset += p.width
			continue
		}
		literal := strings.Map(filter, textsearch.Normalize(p.text))
		length := utf8.RuneCountInString(literal)
		offset, maxOffset := minOffset, len(text)-length
		switch index {
		case 0:
			maxOffset = min(maxOffset, 0)
		case len(r.parts) - 1:
			offset = max(offset, maxOffset)
		}
		for offset <= maxOffset && !strings.EqualFold(string(text[offset:offset+length]), literal) {
			offset++
		}
		if offset > maxOffset {
			return nil, false
		}
		segments = append(segments, string(text[:offset]))
		text = text[offset+length:]
		minOffset = 0
	}
	return append(segments, string(text)), true
}

// joinWithLiterals reverses splitAtLiterals, with the literals as the format prints them.
func (r *Rule) joinWithLiterals(segments []string, convertCase func(string) string) string {
	var text strings.Builder
	for index := range r.parts {
		if r.parts[index].kind == literalPart {
			text.WriteString(convertCase(segments[0]))
			text.WriteString(r.parts[index].text)
			segments = segments[1:]
		}
	}
	text.WriteString(convertCase(segments[0]))
	return text.String()
}
