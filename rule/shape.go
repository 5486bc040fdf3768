package rule

import (
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"
)

// Shape is what remains of a text without its content: each ASCII digit is shapeDigit,
// ASCII punctuation and spaces are unchanged, and every other character is shapeLetter.
type Shape string

const (
	shapeDigit  = '0'
	shapeLetter = 'A'
)

// GetShape returns the shape of a text.
func GetShape(text string) Shape {
	return Shape(strings.Map(func(character rune) rune {
		switch {
		case character >= utf8.RuneSelf || unicode.IsLetter(character):
			return shapeLetter
		case digits.has(character):
			return shapeDigit
		}
		return character
	}, text))
}

// NewShapeMatcher returns a function that is true for the shape of every text that the
// rule can print. It can be true for other shapes too.
func (r *Rule) NewShapeMatcher() func(Shape) bool {
	a := newAutomaton(r, false)
	letters := newCharset(upperChars + lowerChars)
	letters.wide = anyWide
	return func(shape Shape) bool {
		states := []state{a.start}
		for _, character := range string(shape) + string(rune(endMark)) {
			chars := newSingleCharset(character)
			switch character {
			case shapeDigit:
				chars = digits
			case shapeLetter:
				chars = letters
			}
			states = a.listSuccessors(states, &chars)
		}
		return len(states) > 0
	}
}

// listSuccessors returns the distinct states that follow any of states on any of chars.
func (a *automaton) listSuccessors(states []state, chars *charset) (successors []state) {
	for _, from := range states {
		for index := from; index != finished; index = a.edges[index].sibling {
			common := a.edges[index].chars.intersect(chars)
			if !common.isEmpty() {
				successors = append(successors, a.edges[index].to)
			}
		}
	}
	slices.Sort(successors)
	return slices.Compact(successors)
}
