package rule

import (
	"iter"
	"slices"
)

// dayCost is the work of trying one day.
const dayCost = 4

// exampleYear is where the search for dates begins, so that examples look familiar.
const exampleYear = 2024

// findDates looks for a time for each side that prints what the characters allow.
func (o *overlap) findDates(characters []sharedCharacter, periodsMustDiffer bool, pick func(int) int) (earlier, later Civil, ok bool) {
	// A path without a valid date must leave steps for other paths.
	reserve := o.remainingSteps * 2 / 3
	if !periodsMustDiffer {
		reserve = o.remainingSteps * 7 / 8
	}
	search := dateSearch{remainingSteps: o.remainingSteps - reserve, pick: pick}
	defer func() { o.remainingSteps = reserve + search.remainingSteps }()
	tried := Period{First: -1, Last: -1}
	for earlier := range search.iterateTimes(o.earlier.Rule, characters, getEarlierEdge) {
		// Days with the same text and period have the same result, so only the first is tried.
		day := earlier.Day()
		if tried.contains(day) {
			continue
		}
		tried.First, tried.Last = day, o.earlier.getLastDayOfText(day, o.later.GetPeriod(earlier))
		search.remainingSteps -= len(characters) + 16*dayCost
		for later := range search.iterateTimes(o.later.Rule, o.earlier.fixDateDigits(characters, getEarlierEdge, earlier), getLaterEdge) {
			if !periodsMustDiffer || o.later.GetPeriod(later) != o.later.GetPeriod(earlier) {
				return earlier, later, true
			}
			if o.later.reset == Hourly && !o.later.fields.has(hour) {
				return earlier, moveToOtherHour(later), true
			}
			if o.later.reset == Hourly && !o.earlier.fields.has(hour) {
				return moveToOtherHour(earlier), later, true
			}
		}
	}
	return 0, 0, false
}

// moveToOtherHour returns a time in the next hour, or the first hour, of the same day.
func moveToOtherHour(at Civil) Civil { return at.Day().Civil() + (at+secondsPerHour)%secondsPerDay }

// fixDateDigits returns the characters with one side's date digits fixed to those of a time.
func (r *Rule) fixDateDigits(characters []sharedCharacter, side func(sharedCharacter) *edge, at Civil) []sharedCharacter {
	values := r.getFieldValues(at)
	characters = slices.Clone(characters)
	for i, s := range characters {
		if e := side(s); e.part.kind == datePart && e.fieldValue == 0 {
			var full [4]byte
			putDigits(full[:fieldShapes[e.part.field].width], uint64(values[e.part.field]))
			characters[i].chars = newSingleCharset(rune(full[e.digitIndex]))
		}
	}
	return characters
}

// datePattern has, for each digit of each field, a bit for each value that it may not take.
type datePattern [fieldCount][4]uint16

func (r *Rule) buildDatePattern(characters []sharedCharacter, side func(sharedCharacter) *edge) (pattern datePattern) {
	for _, s := range characters {
		if e := side(s); e.fieldValue != 0 {
			pattern[e.part.field][0] |= ^(uint16(1) << (e.fieldValue / 10))
			pattern[e.part.field][1] |= ^(uint16(1) << (e.fieldValue % 10))
		} else if e.part.kind == datePart {
			pattern[e.part.field][e.digitIndex] |= ^uint16(s.chars.ascii[0] >> '0')
		}
	}
	for f := range r.shortYears.iterateFields() {
		pattern[f][0] |= ^uint16(1 << (century / 1000))
		pattern[f][1] |= ^uint16(1 << (century / 100 % 10))
	}
	return pattern
}

func (p *datePattern) matchesField(f field, value int) bool {
	for digitIndex := fieldShapes[f].width - 1; digitIndex >= 0; digitIndex-- {
		if p[f][digitIndex]&(1<<(value%10)) != 0 {
			return false
		}
		value /= 10
	}
	return true
}

type dateSearch struct {
	remainingSteps int
	pick           func(int) int
}

// iterateTimes returns one time on each day that fits the characters, until no steps remain.
func (s *dateSearch) iterateTimes(r *Rule, characters []sharedCharacter, side func(sharedCharacter) *edge) iter.Seq[Civil] {
	return func(yield func(Civil) bool) {
		pattern := r.buildDatePattern(characters, side)
		clock, ok := s.findTimeOfDay(r, &pattern)
		if !ok {
			return
		}
		// scan reports whether to go on.
		scan := func(first, last Day) bool {
			for first, last = max(first, r.firstDay), min(last, r.lastDay); s.remainingSteps > 0; first++ {
				day, tried, found := r.findMatchingDay(first, last, 1, pattern.matchesField)
				s.remainingSteps -= dayCost * (tried + 1)
				if !found {
					return true
				}
				first = day
				if !yield(day.Civil() + clock) {
					break
				}
			}
			return false
		}
		if r.fields&yearFields == 0 {
			first := r.getYearStart(year, exampleYear) + Day(s.pick(366))
			scan(first, first+r.getCalendarCycle())
			return
		}
		f := r.fields.getFirstField()
		s.visitYears(pattern[f][:fieldShapes[f].width], 0, exampleYear+eraOffsets[f], func(y int) bool { return scan(r.getYearStart(f, y), r.getYearStart(f, y+1)-1) })
	}
}

// visitYears visits the years that begin with `head` and whose other digits fit.
func (s *dateSearch) visitYears(excludedDigits []uint16, head, preferredYear int, visit func(int) bool) bool {
	if len(excludedDigits) == 0 {
		return visit(head)
	}
	usual := preferredYear
	for range len(excludedDigits) - 1 {
		usual /= 10
	}
	// Vary only the last two digits, so that an example stays in this century if it can.
	if len(excludedDigits) <= 2 {
		usual += s.pick(10)
	}
	for i := range 10 {
		if digit := (usual + i) % 10; excludedDigits[0]&(1<<digit) == 0 && !s.visitYears(excludedDigits[1:], head*10+digit, preferredYear, visit) {
			return false
		}
	}
	return true
}

// findTimeOfDay returns a time of day that fits.
func (s *dateSearch) findTimeOfDay(r *Rule, pattern *datePattern) (Civil, bool) {
	var seconds Civil
	for _, f := range [...]field{hour, minute, second} {
		seconds *= 60
		if !r.fields.has(f) {
			continue
		}
		count := fieldShapes[f].high + 1
		value, tries := s.pick(count), count
		for ; tries > 0 && !pattern.matchesField(f, value); tries-- {
			value = (value + 1) % count
		}
		s.remainingSteps -= count - tries
		if tries == 0 {
			return 0, false
		}
		seconds += Civil(value)
	}
	return seconds, true
}
