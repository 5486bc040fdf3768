package rule

import (
	"math"
	"strings"

	"example.com/numero/internal/catalog"
)

// mask is the pattern of a token such as {seq:AA000}: A is a letter, 0 a digit,
// and punctuation is printed as it is. A run of digits that ends in 1 counts from
// 1, so {seq:AA001} follows AA999 with AB001. The pattern is itself the text of
// the first value.
type mask struct {
	pattern string
	groups  []maskGroup
	// firstValue is 1 if any group counts from 1, and otherwise 0.
	firstValue, lastValue int64
}

// maskGroup is a run of characters with one alphabet, and one digit of a mixed-radix number.
type maskGroup struct {
	start, end int
	alphabet   string
	// The group prints the valueCount numerals from lowest on.
	lowest, valueCount int64
}

const maskPunctuation = "-./ "

var maskChars = newCharset("A01" + maskPunctuation)

func isMask(option string) bool {
	return strings.Contains(option, "A") && maskChars.containsAll(option)
}

func getMaskAlphabet(patternCharacter byte) string {
	switch patternCharacter {
	case 'A':
		return upperChars
	case '0', '1':
		return digitChars
	default:
		index := strings.IndexByte(maskPunctuation, patternCharacter)
		return maskPunctuation[index : index+1]
	}
}

// parseMask compiles a pattern for which isMask is true.
func parseMask(token, pattern string) (*mask, error) {
	if len(pattern) > maxWidth {
		return nil, newFormatError(catalog.MaskTooLarge(token, maxWidth))
	}
	m := &mask{pattern: pattern}
	textCount := int64(1)
	for start := 0; start < len(pattern); {
		group := maskGroup{start: start, end: start, alphabet: getMaskAlphabet(pattern[start]), valueCount: 1}
		base := int64(len(group.alphabet))
		for ; group.end < len(pattern) && getMaskAlphabet(pattern[group.end]) == group.alphabet; group.end++ {
			if group.lowest != 0 {
				return nil, newFormatError(catalog.MaskMisplacedOne(token))
			}
			if group.valueCount > math.MaxInt64/textCount/base {
				return nil, newFormatError(catalog.MaskTooLarge(token, maxWidth))
			}
			group.valueCount *= base
			if pattern[group.end] == '1' {
				group.lowest, m.firstValue = 1, 1
			}
		}
		group.valueCount -= group.lowest
		textCount *= group.valueCount
		m.groups = append(m.groups, group)
		start = group.end
	}
	m.lastValue = m.firstValue + textCount - 1
	return m, nil
}

// putValue writes the text of a value from firstValue to lastValue.
func (m *mask) putValue(dst []byte, value int64) {
	index := max(value-m.firstValue, 0)
	for groupIndex := len(m.groups) - 1; groupIndex >= 0; groupIndex-- {
		group := &m.groups[groupIndex]
		putNumeral(dst[group.start:group.end], uint64(group.lowest+index%group.valueCount), group.alphabet)
		index /= group.valueCount
	}
}

func (m *mask) parseValue(text string) (int64, bool) {
	if len(text) != len(m.pattern) {
		return 0, false
	}
	index := int64(0)
	for _, group := range m.groups {
		numeral, ok := parseNumeral(text[group.start:group.end], group.alphabet)
		if !ok || numeral < group.lowest {
			return 0, false
		}
		index = index*group.valueCount + numeral - group.lowest
	}
	return m.firstValue + index, true
}
