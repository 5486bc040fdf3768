package rule

import (
	"math"
	"slices"
	"strconv"
	"strings"
	"time"
	"unicode/utf8"

	"example.com/numero/internal/catalog"
)

// matcher reads a text from the left, and backtracks over parts whose length varies.
type matcher struct {
	*Rule
	text string
	// anyWidth accepts a {seq} part with any padding.
	anyWidth bool
	// checkInputStart is the offset at which the input of a check begins: 0, or the end of {check:rf}.
	checkInputStart int
	// checkBuffer is the text followed by two bytes for a check's result.
	checkBuffer []byte
	lowest      int64
	reading     Reading
	values      fieldValues
	seen        fieldSet
	steps       int
	// failedLocations holds the pairs of part index and offset from which the rest cannot fit, whatever came before.
	failedLocations map[[2]int]bool
	// contextFailureCount counts the failures that did depend on what came before.
	contextFailureCount int
	// furthest is the mismatch that is reported if the text does not match.
	furthest mismatch
}

type mismatch struct {
	part, offset int
	kind         mismatchKind
}

type mismatchKind uint8

const (
	wrongText mismatchKind = iota
	wrongPadding
	aboveMax
	wrongCheck
	noSuchDate
)

func (m *matcher) recordMismatch(part, at int, why mismatchKind) bool {
	if f := m.furthest; why > f.kind || why == f.kind && (part > f.part || part == f.part && at > f.offset) {
		m.furthest = mismatch{part, at, why}
	}
	return false
}

// matchParts reports whether the parts from i on print the text from `at` on.
func (m *matcher) matchParts(i, at int) bool {
	m.steps++
	if m.steps > maxReadSteps {
		return false
	}
	rest := m.text[at:]
	if i == len(m.parts) {
		if rest != "" {
			return m.recordMismatch(i, at, wrongText)
		}
		return m.findDates() || m.failDate(i, at)
	}
	p := &m.parts[i]
	switch {
	case p.kind == literalPart && strings.HasPrefix(rest, p.text):
		return m.matchParts(i+1, at+len(p.text))
	case p.kind == seqPart && p.mask == nil:
		return m.matchSeq(i, at)
	case p.kind == literalPart, len(rest) < p.width:
		return m.recordMismatch(i, at, wrongText)
	case p.kind == variablePart:
		return m.matchVariable(i, at)
	case p.mask != nil:
		return m.matchMask(i, at)
	case p.isBody():
		return m.matchPermuted(i, at)
	case p.kind == checkPart:
		return m.matchCheck(i, at)
	case p.spellings != nil:
		return m.matchSpelling(i, at)
	case !digits.containsAll(rest[:p.width]):
		return m.recordMismatch(i, at, wrongText)
	}
	value, _ := strconv.Atoi(rest[:p.width]) // at most four digits
	return m.matchDate(i, at, at+p.width, value)
}

func (m *matcher) matchCheck(i, at int) bool {
	method, inputStart := m.parts[i].check, m.checkInputStart
	end := at + method.getWidth()
	if strings.Trim(m.text[at:end], method.alphabet) != "" {
		return m.recordMismatch(i, at, wrongText)
	}
	if m.checkBuffer == nil {
		m.checkBuffer = []byte(m.text + "00")
	}
	input, expected := m.checkBuffer[inputStart:at], m.checkBuffer[len(m.text):][:end-at]
	if method.coversSuffix {
		input = m.checkBuffer[end:len(m.text)]
	}
	method.putResult(expected, input)
	if string(expected) != m.text[at:end] {
		if inputStart > 0 {
			m.contextFailureCount++
		}
		// A check of the preceding digits is the cause only where it ends the digits.
		if !method.coversSuffix && end < len(m.text) && digits.has(rune(m.text[end])) {
			return m.recordMismatch(i, at, wrongText)
		}
		return m.recordMismatch(i, at, wrongCheck)
	}
	if method.coversSuffix {
		m.checkInputStart = end
	}
	matched := m.matchParts(i+1, end)
	m.checkInputStart = inputStart
	return matched
}

// matchSpelling tries the higher values first, because their texts extend those of lower ones.
func (m *matcher) matchSpelling(i, at int) bool {
	for index, spelling := range slices.Backward(m.parts[i].spellings) {
		if strings.HasPrefix(m.text[at:], spelling) && m.matchDate(i, at, at+len(spelling), index+1) {
			return true
		}
	}
	return m.recordMismatch(i, at, wrongText)
}

func (m *matcher) failDate(i, at int) bool {
	m.contextFailureCount++
	return m.recordMismatch(i, at, noSuchDate)
}

func (m *matcher) matchDate(i, at, end, value int) bool {
	p := &m.parts[i]
	if p.field.isYear() && p.width == 2 {
		value += century
	}
	if low, high := m.getFieldRange(p.field); value < low || value > high {
		return m.recordMismatch(i, at, wrongText)
	}
	if m.seen.has(p.field) && m.values[p.field] != value {
		return m.failDate(i, at)
	}
	before := m.seen
	m.values[p.field] = value
	m.seen |= 1 << p.field
	matched := m.matchParts(i+1, end)
	m.seen = before
	return matched
}

func (m *matcher) matchSeq(i, at int) bool {
	alphabet := m.body.alphabet
	minWidth, maxValueWidth := m.body.width, m.body.getValueWidth(math.MaxInt64)
	if m.anyWidth {
		minWidth, maxValueWidth = 1, maxWidth
	}
	end := at
	for end < len(m.text) && end-at < maxValueWidth && strings.IndexByte(alphabet, m.text[end]) >= 0 {
		end++
	}
	m.recordMismatch(i, at, wrongText)
	for whole := true; end-at >= minWidth; end, whole = end-1, false {
		body := m.text[at:end]
		value, isValue := m.body.parseValue(body)
		why := wrongPadding
		switch {
		case len(body) > minWidth && body[0] == alphabet[0] && !m.anyWidth:
		case !isValue || value > m.limit:
			why = aboveMax
		case value >= m.lowest && m.matchParts(i+1, end):
			m.reading.Body = body
			return true
		default:
			continue
		}
		// The value is the cause only if the digits are all its own.
		if whole && len(m.variables) == 0 && (i+1 == len(m.parts) || m.parts[i+1].kind == literalPart) {
			m.recordMismatch(i, at, why)
		}
	}
	return false
}

func (m *matcher) matchMask(i, at int) bool {
	m.reading.Body = m.text[at : at+m.body.width]
	value, isValue := m.body.parseValue(m.reading.Body)
	switch {
	case !isValue || value < m.lowest:
		return m.recordMismatch(i, at, wrongText)
	case value > m.limit:
		return m.recordMismatch(i, at, aboveMax)
	default:
		return m.matchParts(i+1, at+m.body.width)
	}
}

func (m *matcher) matchPermuted(i, at int) bool {
	body := m.text[at : at+m.body.width]
	for k := range len(body) {
		if strings.IndexByte(m.body.getAlphabetAt(k), body[k]) < 0 {
			return m.recordMismatch(i, at, wrongText)
		}
	}
	m.reading.Body = body
	return m.matchParts(i+1, at+len(body))
}

func (m *matcher) matchVariable(i, at int) bool {
	location, failureCount := [2]int{i, at}, m.contextFailureCount
	if m.failedLocations[location] {
		return false
	}
	v := m.parts[i].variable
	for end, length := at, 0; length <= v.maxLength && end-at <= MaxVarBytes; length++ {
		text := m.text[at:end]
		if (length >= v.minLength || length == 0 && v.mayBeEmpty()) && m.mayEndAt(i, end) && (v.values == nil || text == "" || v.isListed(text)) && isNormal(text) && m.matchParts(i+1, end) {
			m.reading.Vars[v.index] = Var{Name: v.name, Text: text}
			return true
		}
		c, size := utf8.DecodeRuneInString(m.text[end:])
		if size == 0 || !v.chars.has(c) || m.steps > maxReadSteps {
			break
		}
		end += size
	}
	if m.contextFailureCount == failureCount && len(m.variables) > 1 {
		if m.failedLocations == nil {
			m.failedLocations = map[[2]int]bool{}
		}
		m.failedLocations[location] = true
	}
	return m.recordMismatch(i, at, wrongText)
}

// mayEndAt skips a value's costlier checks where its rest is known not to fit.
func (m *matcher) mayEndAt(i, end int) bool {
	m.steps++
	return !m.failedLocations[[2]int{i + 1, end}]
}

// getCalendarCycle returns a number of days in which every combination of the
// printed fields occurs, unless one of them identifies a year.
func (r *Rule) getCalendarCycle() Day {
	if r.fields.has(yearDigit) {
		return 400 * 366
	}
	return 40 * 366
}

// findDates finds the first and last day that print the fields as they were read.
func (m *matcher) findDates() bool {
	v := &m.values
	first, last := m.firstDay, m.lastDay
	narrow := func(from, to Day) { first, last = max(first, from), min(last, to) }
	for f := range (m.fields & yearFields).iterateFields() {
		narrow(m.getYearStart(f, v[f]), m.getYearStart(f, v[f]+1)-1)
	}
	if printed := m.fields & calendarYearFields; printed != 0 {
		calendarYear := v[printed.getFirstField()] - eraOffsets[printed.getFirstField()]
		switch {
		case m.fields.has(dayOfYear):
			day := DayOf(calendarYear, time.January, v[dayOfYear])
			narrow(day, day)
		case m.fields.has(month) && m.fields.has(dayOfMonth):
			day := DayOf(calendarYear, time.Month(v[month]), v[dayOfMonth])
			narrow(day, day)
		case m.fields.has(month):
			narrow(DayOf(calendarYear, time.Month(v[month]), 1), DayOf(calendarYear, time.Month(v[month]+1), 0))
		}
	}
	if m.fields.has(isoYear) && m.fields.has(isoWeek) {
		monday := m.getYearStart(isoYear, v[isoYear]) + Day(7*(v[isoWeek]-1))
		narrow(monday, monday+6)
	}
	fits := func(f field, value int) bool { return v[f] == value }
	first, tried, ok := m.findMatchingDay(first, min(last, first+m.getCalendarCycle()), 1, fits)
	m.steps += tried
	if ok && first < last {
		last, _, _ = m.findMatchingDay(last, first, -1, fits)
	}
	m.reading.First, m.reading.Last = first, last
	m.reading.At = first.Civil() + Civil(v[hour]*3600+v[minute]*60+v[second])
	return ok
}

func (m *matcher) describeMismatch() catalog.Message {
	f := m.furthest
	characterIndex := getCharacterPosition(m.text, m.text[f.offset:])
	location := catalog.ReadAtCharacter(characterIndex)
	if f.offset == len(m.text) {
		location = catalog.ReadAtEnd()
	}
	switch {
	case m.steps > maxReadSteps:
		return catalog.ReadStepLimitExceeded()
	case f.kind == noSuchDate:
		return catalog.ReadInvalidDate()
	case f.kind == wrongCheck:
		return catalog.ReadWrongCheckDigit(location)
	case f.kind == aboveMax:
		return catalog.ReadAboveMax(location, m.limit)
	case f.kind == wrongPadding:
		return catalog.ReadExcessPadding(location, m.body.text)
	case f.part == len(m.parts):
		return catalog.ReadTrailingText(characterIndex)
	case m.parts[f.part].kind == literalPart:
		return catalog.ReadExpectedLiteral(m.parts[f.part].text, location)
	default:
		return catalog.ReadExpectedToken(m.parts[f.part].text, location)
	}
}
