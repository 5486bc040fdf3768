package fsm

import (
	"iter"
	"slices"
	"strings"

	"example.com/numero/rule"
)

// Allocation is a run of values of one counter, with the data that is needed to format them. A number
// is always formatted from an Allocation and the revision that it names.
type Allocation struct {
	Sequence SequenceID
	Revision uint32
	Counter  CounterID
	At       rule.Civil
	Vars     []rule.Var
	// The values run from First to Last by the revision's step, less Claimed.
	First, Last int64
	Claimed     []int64
	// Text is set for a foreign number that no value of the counter prints.
	Text string
	// Erased is set once the caller-supplied text of the numbers has been erased.
	Erased bool
}

// packValues omits the sequence id, which is part of the ledger page's key.
func (allocation *Allocation) packValues(p *packer) {
	p.Integer(&allocation.Revision)
	p.Text(&allocation.Counter)
	p.Integer(&allocation.At)
	p.packVars(&allocation.Vars)
	p.Integer(&allocation.First)
	span := allocation.Last - allocation.First
	p.Integer(&span)
	if p.Decoding {
		allocation.Last = allocation.First + span
	}
	for n := range p.List(&allocation.Claimed) {
		p.Integer(&allocation.Claimed[n])
	}
	p.Text(&allocation.Text)
	p.Flag(&allocation.Erased)
}

func (p *packer) packAllocations(v *[]Allocation) {
	for i := range p.List(v) {
		p.Integer(&(*v)[i].Sequence)
		(*v)[i].packValues(p)
	}
}

func (allocation *Allocation) hasCallerText() bool {
	return len(allocation.Vars) > 0 || allocation.Text != ""
}

// erase removes the caller-supplied text from the allocation.
func (allocation *Allocation) erase() {
	if allocation.hasCallerText() {
		allocation.Vars, allocation.Text, allocation.Erased = nil, "", true
	}
}

// CountValues returns the number of values in allocation.
func (r *Revision) CountValues(allocation *Allocation) int64 {
	return (allocation.Last-allocation.First)/r.Spec.Step + 1 - int64(len(allocation.Claimed))
}

// IterateRuns yields the first value and the count of each run of allocation between its claimed values.
func (r *Revision) IterateRuns(allocation *Allocation) iter.Seq2[int64, int64] {
	return func(yield func(first, count int64) bool) {
		first, step := allocation.First, r.Spec.Step
		for _, claim := range allocation.Claimed {
			if claim > first && !yield(first, (claim-first)/step) {
				return
			}
			first = claim + step
		}
		yield(first, (allocation.Last-first)/step+1) // Last is never claimed
	}
}

// IterateValues yields the allocation's values, ascending.
func (r *Revision) IterateValues(allocation *Allocation) iter.Seq[int64] {
	return func(yield func(int64) bool) {
		for first, count := range r.IterateRuns(allocation) {
			for n := range count {
				if !yield(first + n*r.Spec.Step) {
					return
				}
			}
		}
	}
}

func (r *Revision) containsValue(allocation *Allocation, value int64) bool {
	_, claimed := slices.BinarySearch(allocation.Claimed, value)
	return allocation.First <= value && value <= allocation.Last && (value-allocation.First)%r.Spec.Step == 0 && !claimed
}

func (r *Revision) getSecret(counter CounterID) rule.Secret {
	if !r.Rule.IsPermuted() {
		return rule.Secret{}
	}
	return rule.Secret{Key: r.Secret, Tweak: []byte(counter)}
}

// Printer formats the values of one Allocation.
type Printer struct {
	allocation *Allocation
	step       int64
	format     rule.Printer
}

// NewPrinter returns the printer of an allocation that was made under this revision.
func (r *Revision) NewPrinter(allocation *Allocation) Printer {
	if allocation.Erased || allocation.Text != "" {
		return Printer{allocation: allocation}
	}
	return Printer{allocation: allocation, step: r.Spec.Step, format: r.Rule.NewPrinter(allocation.At, allocation.Vars, r.getSecret(allocation.Counter))}
}

// Append appends a value's number, which is empty if the allocation is erased.
func (p *Printer) Append(dst []byte, value int64) []byte {
	if p.allocation.Erased || p.allocation.Text != "" {
		return append(dst, p.allocation.Text...)
	}
	return p.format.Append(dst, value)
}

// AppendRun appends the numbers of part of a run, with a separator before each.
func (p *Printer) AppendRun(dst []byte, separator string, first, count int64) []byte {
	if p.allocation.Erased || p.allocation.Text != "" {
		return append(dst, strings.Repeat(separator+p.allocation.Text, int(count))...)
	}
	return p.format.AppendRun(dst, separator, first, p.step, count)
}

// FormatNumber returns the number for one value of allocation.
func (r *Revision) FormatNumber(allocation *Allocation, value int64) string {
	p := r.NewPrinter(allocation)
	return string(p.Append(nil, value))
}

// GetPeriod returns the period of counter, which belongs to this revision's sequence.
func (*Revision) GetPeriod(counter CounterID) rule.Period { return counter.getPeriod() }

// ListWarnings returns the rule's warnings about an allocation's highest value. An
// imported number that the rule does not print has none.
func (r *Revision) ListWarnings(allocation *Allocation) []rule.Warning {
	if allocation.Text != "" {
		return nil
	}
	return r.Rule.Warnings(allocation.Last)
}
