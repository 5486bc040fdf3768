package fsm

import (
	"bytes"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"example.com/numero/internal/errorcode"
	"example.com/numero/rule"
)

// This file formats results and reads as text for the scenarios.

func describeError(err error) string {
	if c, ok := errors.AsType[*rule.Collision](err); ok {
		return fmt.Sprintf("unsafe_definition: %s: two draws print %q", c.Field, c.Text)
	}
	r, ok := errors.AsType[*CommandError](err)
	if !ok {
		r = convertRuleError(err)
	}
	return fmt.Sprintf("%s: %s", r.Code, r.Message)
}

func joinWords(parts ...string) string {
	return strings.Join(slices.DeleteFunc(parts, func(p string) bool { return p == "" || strings.HasSuffix(p, "=") }), " ")
}

func abbreviateNumbers(numbers []string) string {
	if n := len(numbers); n > 6 {
		return fmt.Sprintf("%s to %s (%d)", numbers[0], numbers[n-1], n)
	}
	return strings.Join(numbers, " ")
}

func (s *scenario) describeResult(op Operation, r Result) (out []string) {
	if r.Error != nil {
		out = []string{describeError(r.Error)}
		if reserve, ok := op.(*Reserve); ok && len(reserve.Items) > 1 && r.Error.Item != nil {
			out[0] += fmt.Sprintf(" (item %d)", *r.Error.Item)
		}
		if r.Error.Code != errorcode.KeyReused {
			return out
		}
	}
	switch op := op.(type) {
	case *Advance:
		output := must(DecodeOutput(op, r))
		return []string{fmt.Sprintf("from %d to %d", output.Previous, output.Last)}
	case *AddRange:
		output := must(DecodeOutput(op, r))
		return []string{fmt.Sprintf("created=%t remaining=%d skipped_by_floor=%d", output.Created, output.Status.Remaining, output.SkippedByFloor)}
	case *ReadCounter:
		output := must(DecodeOutput(op, r))
		return []string{fmt.Sprintf("is_used=%t last=%d", output.IsUsed, output.Last)}
	case *Import:
		return []string{fmt.Sprint(must(DecodeOutput(op, r)).Imported, " imported")}
	case *Define:
		if !must(DecodeOutput(op, r)).Changed {
			return []string{"unchanged"}
		}
	case *Reserve, *Hold, *Claim:
		for index, allocation := range r.Allocations {
			line := abbreviateNumbers(s.formatNumbers(&allocation))
			for _, warning := range must(s.FindRevision(&allocation)).ListWarnings(&allocation) {
				line += " (" + warning.Code + ")"
			}
			for _, warning := range r.Warnings {
				if warning.Index == index {
					line += " (" + warning.Message.String() + ")"
				}
			}
			if r.Replayed {
				line += " (replayed)"
			}
			if r.VoidedValues != nil && r.VoidedValues[index] != None {
				line += fmt.Sprintf(" (value %d is voided)", r.VoidedValues[index])
			}
			out = append(out, line)
		}
	}
	return out
}

func describeRecord(r *Record) string {
	var values string
	switch {
	case r.Kind.HasNumbers() && !r.Allocation.Erased:
		values = abbreviateNumbers(formatNumbers(r.Revision, &r.Allocation))
	case r.Kind.HasValues():
		values = fmt.Sprintf("%d..%d", r.Allocation.First, r.Allocation.Last)
	}
	line := joinWords(r.Kind.String(), values, "scope="+r.Scope, "reference="+r.Reference, "holder="+r.Holder, "actor="+r.Attribution.Actor, "source="+r.Attribution.Source, r.Reason)
	if r.Erased {
		line += " (erased)"
	}
	return line
}

func describeCounter(c ListedCounter) string {
	parts := []string{"scope=" + c.Scope, c.Period.String()}
	for _, v := range c.Per {
		parts = append(parts, "$"+v.Name+"="+v.Text)
	}
	return joinWords(parts...)
}

// listAllPages reads a list two items at a time, so every scenario tests paging.
func listAllPages[T any](list func(after Cursor, limit int) ([]T, Cursor, error), describe func(T) string) (out []string) {
	for after := Cursor(""); ; {
		items, next, err := list(after, 2)
		check(err)
		for _, item := range items {
			out = append(out, describe(item))
		}
		after = next
		if next == "" {
			return out
		}
	}
}

func (s *scenario) runRead(v *View, verb string, a args) (out []string) {
	if verb == "stored" {
		return []string{fmt.Sprint(s.isTextStored(v, a.words[0]))}
	}
	seq, err := v.GetSequence(s.tenant, a.words[0])
	if err != nil {
		return []string{describeError(err)}
	}
	scope := a.options["scope"]
	if a.hasWord("descending") {
		v = v.Descending()
	}
	switch verb {
	case "explain":
		for _, number := range a.words[1:] {
			numberStatus := must(v.ExplainNumber(seq, scope, number, s.getDateOrToday(a)))
			out = append(out, fmt.Sprintf("%s %s: %s", number, numberStatus.Status, numberStatus.Detail))
		}
	case "ledger":
		return listAllPages(newLedgerLister(v, seq, a), func(line string) string { return line })
	case "gaps":
		return listAllPages(func(after Cursor, limit int) ([]Gap, Cursor, error) { return v.ListGaps(seq, scope, after, limit) }, func(g Gap) string {
			return joinWords(describeCounter(g.Counter), fmt.Sprintf("%d..%d %s", g.First, g.Last, g.Cause))
		})
	case "counters":
		return listAllPages(func(after Cursor, limit int) ([]ListedCounter, Cursor, error) {
			return v.ListCounters(seq, scope, after, limit)
		}, func(c ListedCounter) string {
			return joinWords(describeCounter(c), fmt.Sprintf("last=%d issued=%d", c.Last, c.Issued))
		})
	case "scopes":
		return listAllPages(func(after Cursor, limit int) ([]Scope, Cursor, error) { return v.ListScopes(seq, scope, after, limit) }, func(sc Scope) string {
			return fmt.Sprintf("%q disabled=%t open_from=%s", sc.Text, sc.Disabled, seq.GetFirstOpenDay(&sc))
		})
	case "refusals":
		refusals, _, err := v.ListRefusals(seq, s.now.UnixMilli(), "", maxRefusals)
		check(err)
		for _, r := range refusals {
			out = append(out, joinWords(string(r.Error.Code), "scope="+r.Scope, "actor="+r.Attribution.Actor))
		}
	case "revisions":
		for _, r := range must(v.ListRevisions(seq, seq.Revision, 100)) {
			out = append(out, fmt.Sprintf("%d %s reset=%s deleted=%t by %s", r.Serial, r.Spec.Format, r.Rule.GetReset(), r.Deleted, r.Attribution.Caller))
		}
	case "progress":
		p := must(v.GetProgress(seq, s.now, getZoneOffset))
		return []string{fmt.Sprintf("issued=%d last=%d floor=%d next=%q", p.Issued, p.Last, p.Floor, p.Next)}
	}
	return out
}

// isTextStored reports whether any key or value contains text.
func (s *scenario) isTextStored(v *View, text string) (found bool) {
	check(v.ScanState(func(key, value []byte) error {
		found = found || bytes.Contains(key, []byte(text)) || bytes.Contains(value, []byte(text))
		return nil
	}))
	return found
}

func newLedgerLister(v *View, seq *Sequence, a args) func(Cursor, int) ([]string, Cursor, error) {
	o := a.options
	q := Query{
		Scope: o["scope"], Source: o["source"], Caller: o["caller"], Actor: o["actor"], Reference: o["reference"],
		Kind: Kind(slices.Index(KindNames[:], o["kind"])), Descending: a.hasWord("descending"),
	}
	for name, bound := range map[string]*int64{"from": &q.From, "through": &q.Through} {
		if o[name] != "" {
			*bound = must(time.Parse(time.RFC3339, o[name])).UnixMilli()
		}
	}
	return func(after Cursor, limit int) (lines []string, next Cursor, err error) {
		next, err = v.ScanLedger(seq, q, after, func(r *Record) bool {
			if len(lines) == limit {
				return false
			}
			lines = append(lines, describeRecord(r))
			return true
		})
		return lines, next, err
	}
}
