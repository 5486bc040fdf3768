package rule

import (
	"maps"
	"math"
	"math/bits"
	"slices"
	"strconv"
	"strings"

	"example.com/numero/internal/catalog"
)

// This file converts between a value and the text of a {seq} token.

const (
	digitChars  = "0123456789"
	upperChars  = "ABCDEFGHIJKLMNOPQRSTUVWXYZ"
	lowerChars  = "abcdefghijklmnopqrstuvwxyz"
	base36Chars = digitChars + upperChars
)

// customAlphabet is the name that selects Spec.Alphabet.
const customAlphabet = "custom"

// namedAlphabets lists the characters of each alphabet in the order of their
// values. Compile fills in the custom one.
var namedAlphabets = map[string]string{
	"digits": digitChars, "alpha": upperChars, "alnum": base36Chars, "base36": base36Chars,
	"hex": digitChars + "ABCDEF", "crockford": digitChars + "ABCDEFGHJKMNPQRSTVWXYZ", customAlphabet: "",
}

func listAlphabets() string { return strings.Join(slices.Sorted(maps.Keys(namedAlphabets)), ", ") }

// compileAlphabet validates Spec.Alphabet, and gives it to a body that selects it.
func (r *Rule) compileAlphabet() error {
	alphabet, isCustom := r.spec.Alphabet, r.body.alphabetName == customAlphabet
	switch {
	case !isCustom && alphabet == "":
		return nil
	case !isCustom:
		return newDefinitionError("alphabet", catalog.AlphabetUnused())
	case len(alphabet) < 2 || !nameChars.containsAll(alphabet):
		return newDefinitionError("alphabet", catalog.AlphabetInvalid(r.body.text))
	}
	for index := range len(alphabet) {
		if strings.IndexByte(alphabet, alphabet[index]) < index {
			return newDefinitionError("alphabet", catalog.AlphabetRepeatsCharacter(alphabet[index:index+1]))
		}
	}
	r.body.alphabet = alphabet
	return nil
}

// isDecimal reports whether the part is a {seq} in decimal digits.
func (p *part) isDecimal() bool { return p.kind == seqPart && p.alphabet == digitChars }

// hasSameNumerals reports whether two bodies read a text as the same value, ignoring padding.
func (p *part) hasSameNumerals(other *part) bool {
	if p.mask != nil || other.mask != nil {
		return p.text == other.text
	}
	return p.kind == other.kind && (p.kind != seqPart || p.alphabet == other.alphabet)
}

// getValueWidth returns the number of characters that a body prints for a value.
func (p *part) getValueWidth(value int64) int {
	if p.kind != seqPart || p.mask != nil {
		return p.width
	}
	base, digitCount := uint64(len(p.alphabet)), 1
	for power := base; value > 0 && power <= uint64(value); digitCount++ {
		overflow, next := bits.Mul64(power, base)
		power = next
		if overflow != 0 {
			power = math.MaxUint64
		}
	}
	return max(p.width, digitCount)
}

// appendValue appends the text of a {seq} token.
func (p *part) appendValue(dst []byte, value int64) []byte {
	start, width := len(dst), p.getValueWidth(value)
	dst = slices.Grow(dst, width)[:start+width]
	switch {
	case p.mask != nil:
		p.mask.putValue(dst[start:], value)
	case p.isDecimal():
		putDigits(dst[start:], uint64(value))
	default:
		putNumeral(dst[start:], uint64(value), p.alphabet)
	}
	return dst
}

// parseValue is the inverse of appendValue. It accepts any padding, and returns
// false for a text that is no value or is above the highest int64.
func (p *part) parseValue(text string) (int64, bool) {
	if p.mask != nil {
		return p.mask.parseValue(text)
	}
	return parseNumeral(text, p.alphabet)
}

// getDigitAlphabet returns the characters that a {seq} token can print at a rank, where 0 is its last character.
func (p *part) getDigitAlphabet(rank int) string {
	if p.mask != nil {
		return getMaskAlphabet(p.mask.pattern[p.width-1-rank])
	}
	return p.alphabet
}

// putNumeral fills dst with the lowest digits of a value, in the base of an alphabet.
func putNumeral(dst []byte, value uint64, alphabet string) {
	base := uint64(len(alphabet))
	for index := len(dst) - 1; index >= 0; index-- {
		dst[index] = alphabet[value%base]
		value /= base
	}
}

func parseNumeral(text, alphabet string) (int64, bool) {
	value, base := int64(0), int64(len(alphabet))
	for index := range len(text) {
		digit := int64(strings.IndexByte(alphabet, text[index]))
		if digit < 0 || value > (math.MaxInt64-digit)/base {
			return 0, false
		}
		value = value*base + digit
	}
	return value, true
}

// GetMinimumWidth returns the width to which the body is padded.
func (r *Rule) GetMinimumWidth() int { return r.body.width }

// WithWidth returns r's Spec with a positional {seq} padded to another width.
func (r *Rule) WithWidth(width int) Spec {
	token := "{seq:" + strconv.Itoa(width) + strings.TrimSuffix(":"+r.body.alphabetName, ":") + "}"
	spec := r.spec
	spec.Format = spec.Format[:r.body.formatOffset] + token + spec.Format[r.body.formatOffset+len(r.body.text):]
	return spec
}
