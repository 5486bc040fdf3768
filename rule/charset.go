package rule

import (
	"math/bits"
	"unicode/utf8"
)

// charset is a set of characters. Beyond ASCII it holds none, one, all, or all
// but a few, which is all that literals, classes and separators need.
type charset struct {
	ascii [2]uint64
	// wide is 0 for none, anyWide, or the one character.
	wide rune
	// except lists what anyWide leaves out.
	except [2]rune
}

const anyWide rune = -1

var (
	digits        = newCharset(digitChars)
	alphanumerics = newCharset(digitChars + upperChars + lowerChars)
	nameChars     = newCharset(digitChars + upperChars + lowerChars + "_-")
	printable     = charset{ascii: [2]uint64{1<<64 - 1<<' ', 1<<63 - 1}, wide: anyWide}
)

// charsetNames lists the values of VarSpec.Charset.
const charsetNames = "digits, upper, lower, letters, upper_alnum, alnum, any"

var namedCharsets = map[string]charset{
	"": printable, "any": printable, "digits": digits, "alnum": alphanumerics,
	"upper": newCharset(upperChars), "lower": newCharset(lowerChars), "letters": newCharset(upperChars + lowerChars),
	"upper_alnum": newCharset(digitChars + upperChars),
}

func newSingleCharset(c rune) (s charset) {
	if c >= utf8.RuneSelf {
		return charset{wide: c}
	}
	s.ascii[c/64] = 1 << (c % 64)
	return s
}

func newCharset(ascii string) (s charset) {
	for _, c := range []byte(ascii) {
		s.ascii[c/64] |= 1 << (c % 64)
	}
	return s
}

func (s *charset) has(c rune) bool {
	if c < utf8.RuneSelf {
		return s.ascii[c/64]&(1<<(c%64)) != 0
	}
	return s.wide == c || s.wide == anyWide && c != s.except[0] && c != s.except[1]
}

func (s *charset) containsAll(text string) bool {
	for _, c := range text {
		if !s.has(c) {
			return false
		}
	}
	return true
}

func (s *charset) isEmpty() bool { return s.ascii[0]|s.ascii[1] == 0 && s.wide == 0 }

// without drops a character. At most one beyond ASCII may be dropped from a set.
func (s charset) without(c rune) charset {
	switch {
	case c < utf8.RuneSelf:
		s.ascii[c/64] &^= 1 << (c % 64)
	case s.wide == c:
		s.wide = 0
	default:
		s.except[0] = c
	}
	return s
}

// intersect intersects two sets, neither of which is itself an intersection that leaves characters out.
func (s *charset) intersect(t *charset) charset {
	both := charset{ascii: [2]uint64{s.ascii[0] & t.ascii[0], s.ascii[1] & t.ascii[1]}}
	switch {
	case s.wide == anyWide && t.wide == anyWide:
		both.wide, both.except = anyWide, [2]rune{s.except[0], t.except[0]}
	case s.wide > 0 && t.has(s.wide):
		both.wide = s.wide
	case t.wide > 0 && s.has(t.wide):
		both.wide = t.wide
	}
	return both
}

// getSample returns the nth of the set's capitals, modulo their count, or else of its digits or lower-case letters.
func (s *charset) getSample(n int) rune {
	for _, class := range [...]string{upperChars, digitChars, lowerChars} {
		members := make([]rune, 0, len(upperChars))
		for _, c := range class {
			if s.has(c) {
				members = append(members, c)
			}
		}
		if len(members) > 0 {
			return members[n%len(members)]
		}
	}
	switch {
	case s.ascii[0] != 0:
		return rune(bits.TrailingZeros64(s.ascii[0]))
	case s.ascii[1] != 0:
		return rune(64 + bits.TrailingZeros64(s.ascii[1]))
	default:
		return s.wide
	}
}

func isValidName(name string) bool {
	return name != "" && len(name) <= maxNameLength && nameChars.containsAll(name)
}

func isASCII(text string) bool {
	for i := range len(text) {
		if text[i] >= utf8.RuneSelf {
			return false
		}
	}
	return true
}

func lowerASCII(text string) string {
	lower := []byte(text)
	for i, c := range lower {
		if 'A' <= c && c <= 'Z' {
			lower[i] += 'a' - 'A'
		}
	}
	return string(lower)
}
