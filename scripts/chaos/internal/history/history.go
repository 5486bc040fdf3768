// Package history holds what callers saw and what the cluster recorded, and
// checks the promises against the two.
//
// Every write carries its Operation's ID as the actor. So the ledger says which calls
// with an unknown outcome took effect, and the checks have nothing to guess.
package history

import (
	"fmt"
	"strconv"
	"time"

	"example.com/numero/api"
)

// Kind is what an Operation asked for.
type Kind string

// The kinds of Operation.
const (
	Reserve        Kind = "reserve"
	Hold           Kind = "hold"
	Confirm        Kind = "confirm"
	Void           Kind = "void"
	Advance        Kind = "advance"
	Edit           Kind = "edit"
	ReadCounter    Kind = "read counter"
	ReadDefinition Kind = "read definition"
)

// Outcome is what a caller may conclude from its answer.
type Outcome string

// The outcomes.
const (
	Succeeded Outcome = "succeeded"
	Rejected  Outcome = "rejected" // it surely took no effect
	Unknown   Outcome = "unknown"
)

// Counter names one counter.
type Counter struct {
	Sequence string `json:"sequence"`
	Scope    string `json:"scope,omitempty"`
	Period   string `json:"period,omitempty"`
}

func (c Counter) String() string {
	return fmt.Sprintf("%s (scope %q, period %q)", c.Sequence, c.Scope, c.Period)
}

// Part is what an Operation asked of one counter, and what it got.
type Part struct {
	Counter
	Count int `json:"count,omitzero"`
	// First and Last are a reserve's values. A read has only Last, and an advance its target.
	First    int64    `json:"first,omitzero"`
	Last     int64    `json:"last,omitzero"`
	Revision int      `json:"revision,omitzero"`
	Numbers  []string `json:"numbers,omitempty"`
}

// Operation is one HTTP request or Redis command. A retry is another Operation with the same Key.
type Operation struct {
	ID     int    `json:"id"`
	Caller int    `json:"caller"`
	Node   string `json:"node"`
	Kind   Kind   `json:"kind"`
	// Key is an idempotency key or a reference.
	Key      string        `json:"key,omitempty"`
	Call     time.Duration `json:"call"`
	Return   time.Duration `json:"return"`
	Outcome  Outcome       `json:"outcome"`
	Code     api.Code      `json:"code,omitempty"`
	Detail   string        `json:"detail,omitempty"`
	Replayed bool          `json:"replayed,omitzero"`
	Parts    []Part        `json:"parts"`
	// Anonymous is set if the request names no actor.
	Anonymous bool `json:"anonymous,omitzero"`
	// PipelinedAfter is the ID of the previous command of the same pipeline, on the same counter.
	PipelinedAfter *int `json:"pipelined_after,omitzero"`
	// MayBeLost is set on what came between a backup and its restore.
	MayBeLost bool `json:"may_be_lost,omitzero"`
}

// Actor is what the ledger calls the Operation.
func (op *Operation) Actor() string { return strconv.Itoa(op.ID) }

// issuedNumbers reports whether the Operation gave its caller numbers that nobody had before.
func (op *Operation) issuedNumbers() bool {
	return op.Outcome == Succeeded && (op.Kind == Reserve || op.Kind == Hold)
}

// SequenceRecords are the cluster's own account of one sequence, read while it is idle.
type SequenceRecords struct {
	Counters  []api.Counter  `json:"counters"`
	Gaps      []api.Gap      `json:"gaps"`
	Revisions []api.Revision `json:"revisions"`
	Ledger    []api.Record   `json:"ledger"`
}

// Interval is a span of time on the scale of Operation.Call and Operation.Return.
type Interval struct{ Start, End time.Duration }

func (i Interval) overlaps(op *Operation) bool { return op.Call <= i.End && op.Return >= i.Start }

// History is all that is checked.
type History struct {
	Operations []*Operation
	// Records is by sequence. It is nil if the cluster could not be read.
	Records map[string]SequenceRecords
	// SealedIntervals are those in which a disaster explains the error sealed.
	SealedIntervals []Interval
	// Dates, if set, are the periods that a daily counter may use until DatesKnownUntil.
	Dates           []string
	DatesKnownUntil time.Duration
}

// CountNumbers counts the distinct numbers that callers were given.
func (h History) CountNumbers() (count int) {
	keys := map[string]bool{}
	for _, op := range h.Operations {
		if !op.issuedNumbers() || op.Key != "" && keys[op.Key] {
			continue
		}
		keys[op.Key] = true
		for _, part := range op.Parts {
			count += len(part.Numbers)
		}
	}
	return count
}

// Check names a promise.
type Check string

// The checks. Whoever runs the cluster makes the last four, and a part of NoFalseSeal.
const (
	NoTextTwice        Check = "no text twice"
	NothingLost        Check = "no acknowledged write lost"
	AppliedOnce        Check = "applied at most once"
	KeyReplays         Check = "a key replays its first response"
	AllAccounted       Check = "every value accounted for"
	Linearizable       Check = "linearizable"
	DocumentedResponse Check = "only documented responses"
	CorrectDate        Check = "correct date"
	NoFalseSeal        Check = "no false seal"
	SealsOnEvidence    Check = "seals on evidence"
	OneStateHash       Check = "one state hash"
	NoCrash            Check = "no crash"
	Recovers           Check = "recovers when the faults end"
)

// Violation is a broken promise.
type Violation struct {
	Check  Check
	Detail string
}

func (v Violation) String() string { return string(v.Check) + ": " + v.Detail }

// examplesPerCheck keeps one bug's thousands of symptoms from hiding another check's.
const examplesPerCheck = 5

// Findings collects the first few violations of each check.
type Findings []Violation

// Add notes a violation.
func (f *Findings) Add(check Check, format string, args ...any) {
	examples := 0
	for _, v := range *f {
		if v.Check == check {
			examples++
		}
	}
	if examples < examplesPerCheck {
		*f = append(*f, Violation{check, fmt.Sprintf(format, args...)})
	}
}

// Verify makes every check that the history allows. A counter that is not
// linearizable is drawn as a page in dir.
func (h History) Verify(dir string) (f Findings) {
	h.checkResponses(&f)
	h.checkTexts(&f)
	h.checkKeys(&f)
	h.checkSeals(&f)
	h.checkDates(&f)
	h.checkPipelineOrder(&f)
	if h.Records != nil {
		effects := h.effects(&f)
		h.checkNothingLost(effects, &f)
		h.checkAccounts(&f)
		h.checkLinearizable(effects, dir, &f)
	}
	return f
}
