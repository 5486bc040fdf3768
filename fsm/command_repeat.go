package fsm

import (
	"encoding/binary"
	"math"
	"slices"

	"example.com/numero/internal/codec"
	"example.com/numero/internal/errorcode"
)

// A repeat command represents several equal reserves, and is applied as if they
// were separate commands:
//
//	format  opRepeat  count:u16  command
//
// If their values are contiguous, it costs one update of the counter and one
// stored ledger record. Its result is a list of ResultRuns.

const (
	// opRepeat wraps another command, and so has no entry in operationKinds.
	opRepeat opcode = 127
	// MaxRepeatCount is the most reserves that one repeat command represents.
	MaxRepeatCount    = 1024
	repeatHeaderBytes = 4
)

// AppendRepeat appends the command for count copies of an encoded reserve, which
// must be of format 2 or later and repeatable. Count is 1 to MaxRepeatCount.
func AppendRepeat(dst, reserve []byte, count int) []byte {
	dst = binary.BigEndian.AppendUint16(append(dst, Version, byte(opRepeat)), uint16(count))
	return append(dst, reserve...)
}

// splitRepeat returns the command that is repeated and its count. Any other
// command is returned as it is, with a count of 1.
func splitRepeat(command []byte) (repeated []byte, count int, isRepeat bool) {
	if len(command) < repeatHeaderBytes || opcode(command[1]) != opRepeat {
		return command, 1, false
	}
	return command[repeatHeaderBytes:], int(binary.BigEndian.Uint16(command[2:])), true
}

// CountRequests returns how many requests an encoded command represents.
func CountRequests(command []byte) int {
	_, count, _ := splitRepeat(command)
	return count
}

// IsRepeatable reports whether each copy of the reserve would take new values.
func (op *Reserve) IsRepeatable() bool {
	return !op.Key.Given && len(op.Items) == 1 && op.Items[0].Reference == "" && op.Items[0].Number == ""
}

// ResultRun is the outcome of Count consecutive copies of a repeated reserve.
// Result is the first copy's. If it succeeded, each further copy has the same
// allocation with all values higher by Stride.
type ResultRun struct {
	Count  int
	Stride int64
	Result Result
}

// skipCopies drops the first copies of the run.
func (run *ResultRun) skipCopies(count int) {
	run.Count -= count
	for index := range run.Result.Allocations {
		run.Result.Allocations[index].First += int64(count) * run.Stride
		run.Result.Allocations[index].Last += int64(count) * run.Stride
	}
}

// appendTo appends the run. The result of a repeat command is its runs in order.
func (run *ResultRun) appendTo(dst []byte) []byte {
	result := newEncoder(make([]byte, 0, 64))
	run.Result.pack(&result)
	p := newEncoder(dst)
	p.Integer(&run.Count)
	p.Integer(&run.Stride)
	p.Bytes(&result.Output)
	return p.Output
}

// ParseResultRuns decodes the result of a repeat command.
func ParseResultRuns(data []byte) (runs []ResultRun, err error) {
	p := newDecoder(data)
	for p.Input != "" && !p.Failed {
		var run ResultRun
		var result packer
		p.Integer(&run.Count)
		p.Integer(&run.Stride)
		p.Text(&result.Input)
		result.Decoding = true
		run.Result.pack(&result)
		p.Failed = p.Failed || result.CheckEnd() != nil || run.Count < 1
		runs = append(runs, run)
	}
	return runs, p.CheckEnd()
}

// applyRepeat applies count copies of a reserve, and appends their runs to dst.
func (s *state) applyRepeat(dst []byte, c *Command, count int) []byte {
	op, isReserve := c.Operation.(*Reserve)
	if !isReserve || !op.IsRepeatable() || count > MaxRepeatCount {
		check(codec.ErrMalformed)
	}
	rejectionCount := 0
	op.visitedByMerges = 0
	for count > 0 {
		op.copyCount, op.stride = count, 0
		run := ResultRun{Count: 1, Result: s.applyCommand(c)}
		if run.Result.Error != nil {
			rejectionCount++
		}
		switch {
		case op.stride > 0:
			run.Count, run.Stride = count, op.stride
		case rejectionCount == maxRefusals: // the refusal log is full of this rejection
			run.Count = count
		case run.Result.Error != nil && run.Result.Error.Code == errorcode.TooLarge: // each copy would exceed the work limit
			run.Count = count
		}
		dst = run.appendTo(dst)
		count -= run.Count
	}
	op.copyCount = 0
	return dst
}

// commitCopies commits all copies of a repeated reserve at once, given the plan of
// the first. It changes nothing and returns false unless their values are contiguous.
// Each attempt reads the claims of all remaining copies, so the attempts share one work limit.
func (s *reservePlanner) commitCopies(c *Command, op *Reserve, first *reservePlan) bool {
	item := op.Items[0]
	copyCount := int64(op.copyCount)
	if item.Count > math.MaxInt64/copyCount || op.visitedByMerges > maxVisitedRecords {
		return false
	}
	item.Count *= copyCount
	var all reservePlan
	failure := s.planItem(c, &item, pendingChanges{}, &all)
	op.visitedByMerges += s.counters.work.visitedRecords
	if failure != nil {
		return false
	}
	isContiguous := all.allocation.Counter == first.allocation.Counter && all.allocation.First == first.allocation.First &&
		len(all.allocation.Claimed) == 0 && all.counter.wrapped == first.counter.wrapped
	// A run has one result, and WarnRangeLow counts the values that remain after each copy.
	isRangeLow := slices.ContainsFunc(s.ranges.appendWarnings(nil, 0, &all.counter, all.allocation.At.Day()), func(warning AllocationWarning) bool {
		return warning.Code == WarnRangeLow
	})
	if !isContiguous || isRangeLow {
		return false
	}
	op.stride = op.Items[0].Count * first.counter.seq.Current.Spec.Step
	all.run = recordRun{count: op.copyCount, stride: op.stride}
	s.commitPlan(c, &item, &all)
	return true
}
