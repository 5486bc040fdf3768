package fsm

import (
	"bytes"
	"cmp"
	"slices"

	"example.com/numero/internal/catalog"
	"example.com/numero/internal/errorcode"
	"example.com/numero/rule"
)

// foreignValues is the first of the values that represent imported random texts. No counter reaches it.
const foreignValues = 1 << 62

// Position is a value of one counter, with the scope, date and variables that format it. Parsing a
// number folds text by Unicode tables, so the node that receives the request does it, not Apply.
type Position struct {
	Scope string
	At    rule.Civil
	Vars  []rule.Var
	Value int64
	Text  string // as in Allocation
	// latestDay is the latest date that the document can have, or 0 for the end of its period.
	latestDay rule.Day
	folded    *foldedText
}

// getLatestDay is the date that decides whether the position lies in a closed period.
func (pos *Position) getLatestDay(period rule.Period) rule.Day {
	return cmp.Or(pos.latestDay, period.Last)
}

func (pos *Position) pack(p *packer) {
	p.Text(&pos.Scope)
	p.Integer(&pos.At)
	p.packVars(&pos.Vars)
	p.Integer(&pos.Value)
	p.Text(&pos.Text)
	if !p.isFormat1Command {
		p.Integer(&pos.latestDay)
	}
	p.packFoldedText(&pos.folded, pos.Scope, pos.Vars)
}

// LocateNumber parses a number with the revision's format. If date is Given,
// the format must print the number on it, and the position has that date. Otherwise
// date.At is the current time: a number that fits several periods, as allow_repeats
// permits, lies in the latest of them up to that time.
func (r *Revision) LocateNumber(scope, number string, date Date) (Position, *CommandError) {
	if failure := r.CheckScope(scope); failure != nil {
		return Position{}, failure
	}
	reading, err := r.Rule.Read(number)
	if err != nil {
		return Position{}, convertRuleError(err).withField("number")
	}
	return r.locateReading(scope, number, date, &reading)
}

// GetDocumentTime returns a date's document time. An instant and the current time
// are on the wall clock, and a day without a time is a document date already.
func (r *Revision) GetDocumentTime(date Date) rule.Civil {
	if date.Given && date.Zone == "" {
		return date.At
	}
	return r.Rule.ToDocumentTime(date.At)
}

func (r *Revision) locateReading(scope, number string, date Date, reading *rule.Reading) (Position, *CommandError) {
	date.At = r.GetDocumentTime(date)
	pos := Position{Scope: scope, At: reading.At, Vars: reading.Vars, latestDay: reading.Last}
	if date.Given || reading.PeriodUnknown {
		at, found := r.findDocumentTime(reading, date)
		if found {
			pos.At, pos.latestDay = at, at.Day()
		} else if date.Given {
			return Position{}, newError(errorcode.InvalidRequest, catalog.DateContradictsNumber(number, date.At.Day().String())).withField("date")
		}
	}
	var secret rule.Secret
	if r.Rule.IsPermuted() {
		secret = r.getSecret(r.GetCounterID(&pos))
	}
	pos.Value = reading.GetValue(secret)
	if r.Rule.IsPermuted() && pos.Value >= foreignValues {
		pos.Text = number
	}
	return pos, nil
}

// findDocumentTime returns a time at which the format prints what it read: on the
// given date or, if none is given, on the latest day up to date.At. That search
// tries each day of the last year, and one day in each of the nine years before.
func (r *Revision) findDocumentTime(reading *rule.Reading, date Date) (rule.Civil, bool) {
	const daysPerYear, maxDaysBack = 365, 3660
	day := date.At.Day()
	switch {
	case reading.PeriodUnknown:
	case day < reading.First || day > reading.Last:
		return 0, false
	case day == reading.First:
		return reading.At, true
	}
	if nextChange, changes := r.Rule.NextChange(reading.At); reading.At <= date.At && (!changes || date.At < nextChange) {
		return date.At, true
	}
	var expectedBuffer, actualBuffer [64]byte
	printer := r.Rule.NewPrinter(reading.At, reading.Vars, rule.Secret{})
	expected := printer.Append(expectedBuffer[:0], r.Spec.Start)
	printedTimeOfDay := reading.At - reading.At.Day().Civil()
	for daysBack := rule.Day(0); daysBack <= maxDaysBack && day-daysBack >= reading.First; daysBack++ {
		for _, at := range [...]rule.Civil{date.At - daysBack.Civil(), (day - daysBack).Civil() + printedTimeOfDay} {
			printer = r.Rule.NewPrinter(at, reading.Vars, rule.Secret{})
			if bytes.Equal(printer.Append(actualBuffer[:0], r.Spec.Start), expected) {
				return at, true
			}
		}
		if date.Given {
			break
		}
		if daysBack > daysPerYear {
			daysBack += daysPerYear - 1
		}
	}
	return 0, false
}

// LocateLast returns the position of a counter whose last value another system
// reports. If isCount is set, last is the count of numbers that it issued.
func (r *Revision) LocateLast(scope string, vars []rule.Var, at rule.Civil, last int64, isCount bool) (Position, *CommandError) {
	pos := Position{Scope: scope, At: at, Vars: vars, Value: last}
	if isCount && last > 0 {
		pos.Value, _ = addSteps(r.Spec.Start, last-1, r.Spec.Step)
	}
	if failure := r.checkCounterPosition(&pos); failure != nil {
		return pos, failure
	}
	if 0 < pos.Value && pos.Value < r.Spec.Start {
		return pos, newError(errorcode.InvalidRequest, catalog.LastBelowStart(pos.Value, r.Spec.Start)).withField("last")
	}
	var err error
	pos.Vars, err = r.Rule.BindPer(vars)
	return pos, convertRuleError(err)
}

// GetCounterID returns the id of the counter that contains pos under this revision.
func (r *Revision) GetCounterID(pos *Position) CounterID {
	return r.newCounterID(getScopeID(pos.Scope), r.Rule.PerVars(pos.Vars), r.Rule.GetPeriod(pos.At))
}

func (r *Revision) newAllocation(id SequenceID, pos *Position, counter CounterID) Allocation {
	return Allocation{Sequence: id, Revision: r.Serial, Counter: counter, At: pos.At, Vars: pos.Vars, First: pos.Value, Last: pos.Value, Text: pos.Text}
}

// checkCounterPosition returns an error if pos is not a valid position of a counter.
func (r *Revision) checkCounterPosition(pos *Position) *CommandError {
	_, err := r.Rule.BindPer(pos.Vars)
	return cmp.Or(r.CheckScope(pos.Scope), checkDate(pos.At), convertRuleError(err), r.CheckLast(pos.Value))
}

// checkNumber rejects a position that LocateNumber never returns, so that every position in the ledger
// can be formatted.
func (r *Revision) checkNumber(pos *Position) *CommandError {
	var err error
	pos.Vars, err = r.Rule.Bind(pos.Vars)
	failure := cmp.Or(r.CheckScope(pos.Scope), checkDate(pos.At), convertRuleError(err))
	if foreign := r.Rule.IsPermuted() && pos.Value >= foreignValues && pos.Text != ""; foreign {
		return failure
	}
	return cmp.Or(failure, r.CheckLast(pos.Value))
}

func checkDate(at rule.Civil) *CommandError {
	if at < 0 || at >= (rule.LastDay+1).Civil() {
		return newError(errorcode.InvalidRequest, catalog.DateOutOfRange()).withField("date")
	}
	return nil
}

func (s *counterStore) openCounterAt(seq *Sequence, pos *Position) counterUpdate {
	c := s.openCounter(seq, pos.Scope, getScopeID(pos.Scope), pos.At, pos.Vars, s.ranges.findRangeOfPosition(seq.ID, seq.Current, pos))
	c.folded = pos.folded
	return c
}

// checkWritable rejects a claim, advance or import at a value that lies in a deleted scope or outside every range.
func (s *counterStore) checkWritable(c *counterUpdate, value int64) *CommandError {
	return cmp.Or(s.scopes.checkNotDeleted(c.seq, c.id.getScopeID()), c.checkInRange(value))
}

// candidate is a value that some revision of a sequence formats as a given number.
type candidate struct {
	Revision uint32     `cbor:"1,keyasint"`
	Counter  []byte     `cbor:"2,keyasint"`
	Value    int64      `cbor:"3,keyasint"`
	At       rule.Civil `cbor:"4,keyasint"`
	Vars     []rule.Var `cbor:"5,keyasint,omitempty"`
	// LatestDay is Position.latestDay.
	LatestDay rule.Day `cbor:"6,keyasint,omitempty"`
}

// listCandidates parses number with the current format and with each used one.
func (s *numberExplainer) listCandidates(seq *Sequence, scope, number string, date Date) (found []candidate, mismatch *CommandError) {
	serials := seq.Used
	if !seq.CurrentUsed {
		serials = append(slices.Clone(serials), seq.Revision)
	}
	for _, serial := range slices.Backward(serials) {
		r := s.sequences.getRevision(seq.ID, serial)
		pos, failure := r.LocateNumber(scope, number, date)
		if failure != nil && len(seq.OtherWidths) > 0 {
			if row, _ := r.LocateImportedNumber(scope, number, date, true); row.Width != 0 {
				pos, failure = row.Position, nil
			}
		}
		if failure == nil {
			found = append(found, candidate{Revision: serial, Counter: []byte(s.ranges.resolveCounterID(seq.ID, r, &pos)), Value: pos.Value, At: pos.At, Vars: pos.Vars, LatestDay: pos.latestDay})
		} else if mismatch == nil {
			mismatch = failure
		}
	}
	if foreign, isForeign := s.findForeignCandidate(seq, scope, number); isForeign {
		found = append(found, foreign)
	}
	if found != nil {
		return found, nil
	}
	return nil, mismatch
}
