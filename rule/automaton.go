package rule

import (
	"slices"
	"strings"
	"unicode/utf8"
)

// automaton accepts every text that a rule can print, followed by endMark. It over-approximates: it
// treats the fields of a date, and check digits, as independent of each other and of the rest.
type automaton struct {
	*Rule
	edges []edge
	start state
	// loose replaces each repetition that has only an upper bound with a loop, which accepts more texts
	// with far fewer states.
	loose bool
}

// state names the first edge of a list. States that can do what another can
// share its list as their tail, so there are no empty moves. The limits on a
// format's length and on a variable's length and values leave fewer than 2^16 edges.
type state uint16

// finished has no edges: it follows endMark, and ends each list.
const finished state = 0

// endMark is a control character, which no number holds.
const endMark = 0

// edge reads one character of a part.
type edge struct {
	chars       charset
	to, sibling state
	// part is nil on the edge that reads endMark.
	part *part
	// digitIndex is, in a date field, which digit of its full width this is.
	digitIndex uint8
	// fieldValue is, in a date part with spellings, the value that the edge helps to spell.
	fieldValue uint8
	// beforeBody is set if the body is still to come.
	beforeBody bool
}

func newAutomaton(r *Rule, loose bool) *automaton {
	a := &automaton{Rule: r, loose: loose, edges: make([]edge, 1, 2*len(r.spec.Format)+16)}
	a.start = a.add(edge{chars: newSingleCharset(endMark)})
	beforeBody := false
	for i := range slices.Backward(r.parts) {
		p := &r.parts[i]
		a.start = a.addPart(edge{part: p, beforeBody: beforeBody}, a.start)
		beforeBody = beforeBody || p.isBody()
	}
	return a
}

func (a *automaton) add(e edge) state {
	a.edges = append(a.edges, e)
	return state(len(a.edges) - 1)
}

// prependEdge prepends a copy of e to the edge list sibling.
func (a *automaton) prependEdge(e edge, chars charset, to, sibling state) state {
	e.chars, e.to, e.sibling = chars, to, sibling
	return a.add(e)
}

// addLoop adds a state that reads any number of chars and then continues as next does.
func (a *automaton) addLoop(e edge, chars charset, next state) state {
	return a.prependEdge(e, chars, state(len(a.edges)), next)
}

// addPart builds, backwards, the states that read e's part and go on to next.
func (a *automaton) addPart(e edge, next state) state {
	switch p := e.part; p.kind {
	case literalPart:
		for _, c := range slices.Backward([]rune(p.text)) {
			next = a.prependEdge(e, newSingleCharset(c), next, finished)
		}
	case datePart:
		return a.addDate(e, next)
	case checkPart:
		return newRangeBuilder(a, e, next).prependRange(p.check.lowest, p.check.highest, finished)
	case variablePart:
		return a.addVariable(e, next)
	case seqPart:
		return a.addSeq(e, next)
	default:
		for i := p.width - 1; i >= 0; i-- {
			next = a.prependEdge(e, newCharset(p.getAlphabetAt(i)), next, finished)
		}
	}
	return next
}

func (a *automaton) addDate(e edge, next state) state {
	p := e.part
	if p.spellings != nil {
		return a.addSpellings(e, next)
	}
	e.digitIndex = uint8(fieldShapes[p.field].width)
	ranges, list := newRangeBuilder(a, e, next), finished
	low, high := a.getFieldRange(p.field)
	if low < century && high >= century {
		// The years from 2000 go first, so that examples use them.
		low, list = century, ranges.prependRange(formatPadded(int64(low), p.width), formatPadded(century-1, p.width), list)
	}
	return ranges.prependRange(formatPadded(int64(low), p.width), formatPadded(int64(high), p.width), list)
}

// addSpellings adds one chain of edges for each value of a date part.
func (a *automaton) addSpellings(e edge, next state) state {
	list := finished
	for index, spelling := range slices.Backward(e.part.spellings) {
		e.fieldValue = uint8(index + 1)
		rest := next
		for _, c := range slices.Backward([]byte(spelling[1:])) {
			rest = a.prependEdge(e, newSingleCharset(rune(c)), rest, finished)
		}
		list = a.prependEdge(e, newSingleCharset(rune(spelling[0])), rest, list)
	}
	return list
}

// addTrie reads the rest of any of the sorted texts, which share their first prefixSize bytes.
func (a *automaton) addTrie(e edge, texts []string, prefixSize int, next state) state {
	list := finished
	if len(texts[0]) == prefixSize {
		list, texts = next, texts[1:]
	}
	for len(texts) > 0 {
		c, size := utf8.DecodeRuneInString(texts[0][prefixSize:])
		prefix, count := texts[0][:prefixSize+size], 1
		for count < len(texts) && strings.HasPrefix(texts[count], prefix) {
			count++
		}
		list = a.prependEdge(e, newSingleCharset(c), a.addTrie(e, texts[:count], len(prefix), next), list)
		texts = texts[count:]
	}
	return list
}

func (a *automaton) addVariable(e edge, next state) state {
	v := e.part.variable
	if v.values != nil && v.mayBeEmpty() {
		return a.addTrie(e, append([]string{""}, v.values...), 0, next)
	}
	if v.values != nil {
		return a.addTrie(e, v.values, 0, next)
	}
	rest := next
	if v.minLength < v.maxLength && (a.loose || v.maxLength >= min(MaxVarBytes, a.spec.MaxLength)) {
		rest = a.addLoop(e, v.chars, next)
	} else {
		for range v.maxLength - v.minLength {
			rest = a.prependEdge(e, v.chars, rest, next)
		}
	}
	for range v.minLength - 1 {
		rest = a.prependEdge(e, v.chars, rest, finished)
	}
	if v.mayBeEmpty() {
		return a.prependEdge(e, v.chars, rest, next)
	}
	return a.prependEdge(e, v.chars, rest, finished)
}

// addSeq reads the values from start to the limit, one length at a time.
func (a *automaton) addSeq(e edge, next state) state {
	p := e.part
	lowest, highest := string(p.appendValue(nil, a.spec.Start)), string(p.appendValue(nil, a.limit))
	builder, list := newRangeBuilder(a, e, next), finished
	for length := len(lowest); length <= len(highest); length++ {
		low, high := lowest, highest
		if length < len(highest) {
			high = builder.getHighest(length)
		}
		if length > len(lowest) {
			low = p.alphabet[1:2] + builder.getLowest(length-1)
			if a.loose && !a.bounded {
				return newRangeBuilder(a, e, a.addLoop(e, newCharset(p.alphabet), next)).prependRange(low, builder.getHighest(length), list)
			}
		}
		list = builder.prependRange(low, high, list)
	}
	return list
}

func formatPadded(value int64, width int) string {
	return string(appendDigits(nil, uint64(value), width))
}

// rangeBuilder builds the states that read ranges of numerals. A digit's rank is
// the number of digits that follow it.
type rangeBuilder struct {
	*automaton
	template edge
	// anyDigits[n] reads any n digits and goes on.
	anyDigits []state
}

func newRangeBuilder(a *automaton, template edge, next state) *rangeBuilder {
	return &rangeBuilder{automaton: a, template: template, anyDigits: []state{next}}
}

func (b *rangeBuilder) getAlphabet(rank int) string {
	switch p := b.template.part; p.kind {
	case seqPart:
		return p.getDigitAlphabet(rank)
	case checkPart:
		return p.check.alphabet
	default:
		return digitChars
	}
}

// getLowest and getHighest return the extreme numerals of a length.
func (b *rangeBuilder) getLowest(length int) string {
	numeral := make([]byte, length)
	for rank := range length {
		numeral[length-1-rank] = b.getAlphabet(rank)[0]
	}
	return string(numeral)
}

func (b *rangeBuilder) getHighest(length int) string {
	numeral := make([]byte, length)
	for rank := range length {
		alphabet := b.getAlphabet(rank)
		numeral[length-1-rank] = alphabet[len(alphabet)-1]
	}
	return string(numeral)
}

// prependRange prepends to list the edges that read the texts from low to high, which have equal length.
func (b *rangeBuilder) prependRange(low, high string, list state) state {
	rank := len(low) - 1
	if rank < 0 {
		return b.anyDigits[0]
	}
	if low[0] == high[0] {
		return b.addDigit(low[:1], rank, b.prependRange(low[1:], high[1:], finished), list)
	}
	alphabet, lowestRest, highestRest := b.getAlphabet(rank), b.getLowest(rank), b.getHighest(rank)
	// Any rest may follow the digits of unconstrained.
	unconstrained := alphabet[strings.IndexByte(alphabet, low[0]) : strings.IndexByte(alphabet, high[0])+1]
	if high[1:] != highestRest {
		list = b.addDigit(high[:1], rank, b.prependRange(lowestRest, high[1:], finished), list)
		unconstrained = unconstrained[:len(unconstrained)-1]
	}
	isLowConstrained := low[1:] != lowestRest
	if isLowConstrained {
		unconstrained = unconstrained[1:]
	}
	if unconstrained != "" {
		for restRank := len(b.anyDigits) - 1; restRank < rank; restRank++ {
			b.anyDigits = append(b.anyDigits, b.addDigit(b.getAlphabet(restRank), restRank, b.anyDigits[restRank], finished))
		}
		list = b.addDigit(unconstrained, rank, b.anyDigits[rank], list)
	}
	if isLowConstrained {
		list = b.addDigit(low[:1], rank, b.prependRange(low[1:], highestRest, finished), list)
	}
	return list
}

// addDigit adds an edge that reads one of chars.
func (b *rangeBuilder) addDigit(chars string, rank int, to, sibling state) state {
	e := b.template
	e.digitIndex -= uint8(rank + 1)
	return b.prependEdge(e, newCharset(chars), to, sibling)
}
