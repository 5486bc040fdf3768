package fsm

import (
	"example.com/numero/internal/catalog"
	"example.com/numero/rule"
)

// The codes of a DefinitionWarning.
const (
	WarnCounterAboveMax = "counter_above_max"
	WarnFloorExhausts   = "floor_exhausts"
	WarnFloorSkips      = "floor_skips"
	WarnResetContinues  = "reset_continues"
)

// DefinitionWarning is an effect of saving a definition that its author may not expect.
type DefinitionWarning struct {
	Code    string
	Message catalog.Message
}

// ListDefinitionWarnings predicts the effects of a Define that PlanDefine returned,
// at the given time in the sequence's zone. It reads every counter of the sequence
// if the edit changes the reset or leaves fewer values below max.
func (v *View) ListDefinitionWarnings(tenant string, op *Define, now rule.Civil) (warnings []DefinitionWarning, err error) {
	defer recoverStorageError(&err)
	s, spec := v.state, &op.Definition.Spec
	compiled, err := rule.Compile(*spec)
	if err != nil {
		return nil, err
	}
	edited := Sequence{FloorLift: s.meta.FloorLifts}
	skipsAgain, restartCount := false, uint8(0)
	now = compiled.ToDocumentTime(now)
	existing := s.sequences.findSequence(tenant, op.Key)
	if existing != nil {
		edited = *existing
		restartCount = s.sequences.getRestartCount(existing, op)
		isRestart := restartCount != existing.Current.RestartCount
		if !isRestart {
			warnings = s.counters.listCounterWarnings(existing, compiled, now)
		}
		s.counters.recordFloorEdit(&edited, spec, isRestart)
		skipsAgain = edited.FloorEdits.Count != existing.FloorEdits.Count
	}
	for _, warning := range compiled.ListFormatWarnings() {
		warnings = append(warnings, DefinitionWarning(warning))
	}
	edited.Current = &Revision{Definition: op.Definition, Tenant: tenant, Key: op.Key, Rule: compiled, RestartCount: restartCount}
	edited.FutureDays = max(edited.FutureDays, op.Definition.FutureDays)
	skip, _ := s.counters.getFloor(&edited, compiled.GetPeriod(now).First)
	if skip == 0 {
		return warnings, nil
	}
	limit, _ := compiled.GetLimit()
	next, fits := addSteps(max(spec.Start, edited.LostStart), skip, max(spec.Step, edited.LostStep))
	needsNewCounter := existing == nil || op.Definition.hasSeveralSeries() ||
		s.counters.getLastValue(existing, edited.Current.GetCounterID(&Position{At: now})) == None
	switch {
	case (!fits || next > limit) && (needsNewCounter || skipsAgain) && spec.Overflow != rule.OverflowWrap:
		warnings = append(warnings, DefinitionWarning{WarnFloorExhausts, catalog.WarningFloorExhausts(skip, limit)})
	case skipsAgain:
		warnings = append(warnings, DefinitionWarning{WarnFloorSkips, catalog.WarningFloorSkipsAgain(skip)})
	}
	return warnings, nil
}

func (s *counterStore) listCounterWarnings(seq *Sequence, edited *rule.Rule, now rule.Civil) (warnings []DefinitionWarning) {
	old, spec := seq.Current, edited.GetSpec()
	oldLimit, _ := old.Rule.GetLimit()
	limit, _ := edited.GetLimit()
	changesReset := edited.GetReset() != old.Rule.GetReset()
	if !changesReset && limit >= oldLimit && spec.Step <= old.Spec.Step && spec.Overflow == old.Spec.Overflow {
		return nil
	}
	period := edited.GetPeriod(now)
	exhaustedCount, highest, highestOfOtherResets := 0, int64(None), int64(None)
	for k, data := range s.scanPrefix(tableCounter.getSequencePrefix(seq.ID)) {
		counter, counterPeriod := parse[Counter](data), CounterID(k[sequencePrefixLen:]).getPeriod()
		last := counter.getHighestUsedValue()
		switch {
		case CounterID(k[sequencePrefixLen:]).getRestartCount() != old.RestartCount:
			continue
		case counterPeriod.Reset == period.Reset && counterPeriod.GetOrdinal() >= period.GetOrdinal():
		case counterPeriod.Reset != period.Reset && counter.overlapsPeriod(period):
			highestOfOtherResets = max(highestOfOtherResets, last)
		default:
			continue
		}
		if last != None && last > limit-spec.Step {
			exhaustedCount++
			highest = max(highest, last)
		}
	}
	if exhaustedCount > 0 && spec.Overflow != rule.OverflowWrap {
		warnings = append(warnings, DefinitionWarning{WarnCounterAboveMax, catalog.WarningCounterAboveMax(exhaustedCount, highest, limit)})
	}
	if changesReset && highestOfOtherResets >= spec.Start {
		warnings = append(warnings, DefinitionWarning{WarnResetContinues, catalog.WarningResetContinues(spec.Start, highestOfOtherResets)})
	}
	return warnings
}
