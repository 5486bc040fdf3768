package fsm

import (
	"fmt"
	"strings"
	"testing"

	"example.com/numero/rule"
)

// A command that format 1 cannot express is encoded in a later format, which a cluster of format 1 rejects.
func TestFormatAdditionsRequireFormat2(t *testing.T) {
	newDefine := func(line string) *Define {
		d := parseArgs(line).parseDefinition()
		d.Spec = must(d.Spec.Normalized())
		return &Define{Definition: d}
	}
	getFormat := func(op Operation) int { return GetCommandFormat((&Command{Operation: op}).Encode(Format1)) }
	assertEqual(t, "format of a released definition", getFormat(newDefine("s {fy}{$a}-{random:4:alnum}{check:luhn} fiscal=4 fiscal_day=1 day_start=00:00")), Format1)
	restart := newDefine("s {seq}")
	restart.Restart = true
	for _, op := range []Operation{
		newDefine("s {MMM}{seq}"), newDefine("s {seq:2:hex}"), newDefine("s {seq}{check:damm}"), newDefine("s {seq} day_start=04:00"),
		newDefine("s {seq} fiscal_day=2"), newDefine("s {seq} ranges"), newDefine("s {$a}-{seq} values=a:X"), newDefine("s {yyMMddHH}{seq} reset=hourly"),
		restart, &AddRange{}, &DeleteScope{}, &Import{Rows: []ImportRow{{Width: 5}}}, &Import{Rows: []ImportRow{{IsForeign: true}}},
	} {
		assertEqual(t, fmt.Sprintf("format of %+v", op), getFormat(op), Version)
	}
}

func TestIntegerCountersWithRangesAndRestarts(t *testing.T) {
	s := &scenario{testMachine: newTestMachine(t)}
	for _, line := range []string{
		"define plain P{seq} ranges", "range plain first=50 last=59", "range plain first=1 last=9", "reserve plain count=2",
		"define labelled {range}-{seq} ranges", "define restarted A{seq}", "reserve restarted", "define restarted B{seq} restart",
	} {
		s.runLine(line)
	}
	for sequence, expected := range map[string]string{"plain": "last=51", "labelled": "{range}", "restarted": "restart"} {
		operation := &ReadCounter{CounterKey: CounterKey{Sequence: sequence}}
		output, err := DecodeOutput(operation, s.applyOperation(operation))
		actual := strings.ReplaceAll(fmt.Sprintf("last=%d %v", output.Last, err), sequence, "")
		if !strings.Contains(actual, expected) {
			t.Errorf("%s reads as %q, expected %q", sequence, actual, expected)
		}
	}
}

// setFormatOptions reads the scenario options alphabet, fiscal_day, day_start, ranges and values=NAME:A,B.
func (a args) setFormatOptions(spec *rule.Spec) {
	spec.Alphabet, spec.FiscalStartDay, spec.Ranges = a.options["alphabet"], int(a.getInteger("fiscal_day", 1)), a.hasWord("ranges")
	spec.DayStartMinute = must(rule.ParseDayStart(a.options["day_start"]))
	if name, values, found := strings.Cut(a.options["values"], ":"); found {
		spec.Vars = map[string]rule.VarSpec{name: {Values: strings.Split(values, ",")}}
	}
}

// parseAddRange reads "SEQUENCE first=N last=N", with the options scope, label, from and through.
func parseAddRange(a args) *AddRange {
	added := Range{Label: must(rule.NewVar(rule.RangeVariable, a.options["label"])), First: a.getInteger("first", 0), Last: a.getInteger("last", 0), ValidThrough: rule.LastDay}
	if from := a.options["from"]; from != "" {
		added.ValidFrom = must(rule.ParseDay(from))
	}
	if through := a.options["through"]; through != "" {
		added.ValidThrough = must(rule.ParseDay(through))
	}
	return &AddRange{Sequence: a.words[0], Scope: a.options["scope"], Range: added}
}

func (s *scenario) listRanges(a args) []string {
	return readView(s.Machine, func(v *View) []string {
		seq := must(v.GetSequence(s.tenant, a.words[0]))
		return listAllPages(func(after Cursor, limit int) ([]RangeStatus, Cursor, error) {
			return v.ListRanges(seq, a.options["scope"], after, limit)
		}, func(status RangeStatus) string {
			return joinWords("scope="+status.Scope, "label="+status.Range.Label.Text, fmt.Sprintf("%d..%d remaining=%d", status.Range.First, status.Range.Last, status.Remaining))
		})
	})
}
