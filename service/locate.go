package service

import (
	"time"

	"example.com/numero/api"
	"example.com/numero/fsm"
	"example.com/numero/internal/catalog"
)

// rowLocator finds the counters and values that the rows of one request name.
type rowLocator struct {
	revision *fsm.Revision
	now      time.Time
	// hasCounts is api.ImportRequest.Counts.
	hasCounts bool
	// keepsUnmatched is api.ImportRequest.KeepUnmatched.
	keepsUnmatched bool
	// The previous row's scope and date, as given and as parsed. Most rows repeat them.
	scopeText, scope string
	dateText         string
	date             fsm.Date
}

func newRowLocator(revision *fsm.Revision, now time.Time, hasCounts bool) *rowLocator {
	today, _ := parseDateOrToday("", revision, now) // the empty text is valid
	return &rowLocator{revision: revision, now: now, hasCounts: hasCounts, date: today}
}

// locateRow finds a row's counter and value: by its number, or by its last value
// with the scope, variables and date that select the counter.
func (l *rowLocator) locateRow(row *api.ImportRow) (fsm.Position, error) {
	err := l.parseScopeAndDate(row)
	switch {
	case err != nil:
		return fsm.Position{}, err
	case (row.Last == nil) == (row.Number == ""):
		return fsm.Position{}, NewInvalidError("last", catalog.LastOrNumberRequired())
	case row.Last == nil:
		return locateNumber(l.revision, l.scope, row.Number, l.date)
	case l.revision.Rule.IsPermuted():
		return fsm.Position{}, newRandomSequenceError(l.revision)
	}
	vars, err := parseVars(row.Vars)
	if err != nil {
		return fsm.Position{}, err
	}
	position, commandError := l.revision.LocateLast(l.scope, vars, l.revision.GetDocumentTime(l.date), int64(*row.Last), l.hasCounts)
	if commandError != nil {
		return position, commandError
	}
	return position, nil
}

// locateImportRow is locateRow, but also accepts the numbers that only an import can record.
func (l *rowLocator) locateImportRow(row *api.ImportRow) (fsm.ImportRow, error) {
	if row.Last != nil || row.Number == "" {
		position, err := l.locateRow(row)
		return fsm.ImportRow{Position: position, IsLast: true}, err
	}
	err := findFirstError(l.parseScopeAndDate(row), validateNumber(row.Number))
	if err != nil {
		return fsm.ImportRow{}, err
	}
	located, commandError := l.revision.LocateImportedNumber(l.scope, row.Number, l.date, l.keepsUnmatched)
	if commandError != nil {
		return located, commandError
	}
	return located, nil
}

func (l *rowLocator) parseScopeAndDate(row *api.ImportRow) error {
	if row.Scope != l.scopeText {
		scope, err := parseScope(row.Scope)
		if err != nil {
			return err
		}
		l.scopeText, l.scope = row.Scope, scope
	}
	if row.Date != l.dateText {
		date, err := parseDateOrToday(row.Date, l.revision, l.now)
		if err != nil {
			return err
		}
		l.dateText, l.date = row.Date, date
	}
	return nil
}

func locateNumber(revision *fsm.Revision, scope, number string, date fsm.Date) (fsm.Position, error) {
	err := validateNumber(number)
	if err != nil {
		return fsm.Position{}, err
	}
	position, commandError := revision.LocateNumber(scope, number, date)
	if commandError != nil {
		return position, commandError
	}
	return position, nil
}

// checkNeighbourNumbers returns an error for each row of operation whose number
// another sequence of the namespace can issue, and prepares operation for Apply.
func checkNeighbourNumbers(e *execution, revision *fsm.Revision, operation *fsm.Import) ([]*fsm.CommandError, error) {
	if revision.Namespace == "" {
		return nil, nil
	}
	return e.readLiveSequence(func(view *fsm.View, sequence *fsm.Sequence) ([]*fsm.CommandError, error) {
		return view.CheckNeighbourNumbers(sequence, operation)
	})
}

func newRandomSequenceError(revision *fsm.Revision) error {
	return NewInvalidError("last", catalog.RandomSequenceHasNoLast(revision.Key))
}
