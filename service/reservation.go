package service

import (
	"time"

	"example.com/numero/api"
	"example.com/numero/cluster"
	"example.com/numero/fsm"
	"example.com/numero/internal/catalog"
	"example.com/numero/internal/errorcode"
	"example.com/numero/rule"
)

// warnVoided is the code of the warning that a replayed number has been voided.
const warnVoided = "voided"

// maxQuotedBytes bounds the numbers in an error with the code key_reused.
const maxQuotedBytes = 512 << 10

// Reservation is the values of one reserve, with the revision that formats them.
// It holds no text, so a protocol can stream a batch of any size in constant
// memory. Formatting depends neither on the clock nor on the current definition.
type Reservation struct {
	// Replayed is true if an earlier request with the same idempotency key or
	// reference got these numbers.
	Replayed bool
	// CurrentFor is api.Reservation.CurrentForMS, and 0 where that is absent.
	CurrentFor time.Duration

	allocation *fsm.Allocation
	revision   *fsm.Revision
	language   catalog.Language
	// voidedValue is the first value that was voided before a replay, or nil.
	voidedValue *int64
	// stateWarnings are the warnings that Apply gave the allocation.
	stateWarnings []fsm.AllocationWarning
}

// GetFirst returns the first value.
func (r *Reservation) GetFirst() int64 { return r.allocation.First }

// GetLast returns the last value.
func (r *Reservation) GetLast() int64 { return r.allocation.Last }

// CountNumbers returns how many numbers the reservation has.
func (r *Reservation) CountNumbers() int64 { return r.revision.CountValues(r.allocation) }

// GetPeriod returns the period of the counter.
func (r *Reservation) GetPeriod() rule.Period { return r.revision.GetPeriod(r.allocation.Counter) }

// FormatFirstNumber returns the number of the first value.
func (r *Reservation) FormatFirstNumber() string {
	return r.revision.FormatNumber(r.allocation, r.allocation.First)
}

// ListWarnings returns the warnings, in the principal's language.
func (r *Reservation) ListWarnings() []api.Warning {
	var warnings []api.Warning
	for _, warning := range r.revision.ListWarnings(r.allocation) {
		warnings = append(warnings, api.Warning{Code: warning.Code, Detail: warning.Message.Localize(r.language)})
	}
	for _, warning := range r.stateWarnings {
		warnings = append(warnings, api.Warning{Code: warning.Code, Detail: warning.Message.Localize(r.language)})
	}
	if r.voidedValue != nil {
		message := catalog.WarningReplayVoided(r.revision.FormatNumber(r.allocation, *r.voidedValue))
		warnings = append(warnings, api.Warning{Code: warnVoided, Detail: message.Localize(r.language)})
	}
	return warnings
}

// NumberFormatter formats the numbers of a Reservation in order, some at a time.
type NumberFormatter struct {
	printer fsm.Printer
	// next is the next value, and claimed lists the later values to leave out.
	next, step, remaining int64
	claimed               []int64
}

// NewFormatter returns a formatter that is at the first number.
func (r *Reservation) NewFormatter() NumberFormatter {
	return NumberFormatter{
		printer: r.revision.NewPrinter(r.allocation), next: r.allocation.First, step: r.revision.Spec.Step,
		remaining: r.CountNumbers(), claimed: r.allocation.Claimed,
	}
}

// HasNext reports whether a number remains.
func (f *NumberFormatter) HasNext() bool { return f.remaining > 0 }

// AppendNext appends between 1 and maxCount numbers to buffer, each preceded by
// prefix. HasNext must be true, and maxCount positive.
func (f *NumberFormatter) AppendNext(buffer []byte, prefix string, maxCount int64) []byte {
	for len(f.claimed) > 0 && f.claimed[0] <= f.next {
		f.next, f.claimed = f.claimed[0]+f.step, f.claimed[1:]
	}
	count := min(maxCount, f.remaining)
	if len(f.claimed) > 0 {
		count = min(count, (f.claimed[0]-f.next)/f.step)
	}
	buffer = f.printer.AppendRun(buffer, prefix, f.next, count)
	f.next += count * f.step
	f.remaining -= count
	return buffer
}

// setCurrentFor computes how long after the reservation a new reserve prints the
// same date, rounded down. It applies only to a batch without an explicit date.
func (r *Reservation) setCurrentFor(item *fsm.ReserveItem, node *cluster.Node) {
	if item.Count == 1 || item.Date.Given {
		return
	}
	nextChange, changes := r.revision.Rule.NextChange(r.allocation.At)
	if !changes {
		return
	}
	r.CurrentFor = time.Millisecond
	zone, err := cluster.LoadZone(r.revision.Timezone)
	if err != nil {
		return
	}
	duration := time.Duration(nextChange-r.allocation.At-1) * time.Second // At is truncated to seconds
	now := node.Now().In(zone)
	_, offsetChange := now.ZoneBounds()
	if !offsetChange.IsZero() {
		duration = min(duration, offsetChange.Sub(now))
	}
	r.CurrentFor = max(duration, time.Millisecond)
}

// resolveAllocation finds the revision of a committed allocation. On a follower
// it may have to wait until that revision is applied.
func resolveAllocation(e *execution, allocation *fsm.Allocation) (Reservation, error) {
	revision, err := e.node.GetState().FindRevision(allocation)
	if revision == nil && err == nil {
		err = e.node.WaitUntilApplied(e.ctx, e.writtenIndex)
		if err == nil {
			revision, err = e.node.GetState().FindRevision(allocation)
		}
	}
	if revision == nil && err == nil {
		err = NewError(errorcode.NotFound, "", catalog.TenantDeletedDuringRequest(e.principal.tenant))
	}
	return Reservation{allocation: allocation, revision: revision, language: e.principal.language}, markCommitted(err)
}

// appendReservations appends a Reservation for each allocation of a committed
// result, or returns the result's error.
func appendReservations(e *execution, reservations []Reservation, result fsm.Result) ([]Reservation, error) {
	for index := range result.Allocations {
		reservation, err := resolveAllocation(e, &result.Allocations[index])
		if err != nil {
			return nil, err
		}
		reservation.Replayed = result.Replayed
		for len(result.Warnings) > 0 && result.Warnings[0].Index == index {
			reservation.stateWarnings, result.Warnings = append(reservation.stateWarnings, result.Warnings[0]), result.Warnings[1:]
		}
		if result.VoidedValues != nil && result.VoidedValues[index] != fsm.None {
			reservation.voidedValue = &result.VoidedValues[index]
		}
		reservations = append(reservations, reservation)
	}
	if result.Error != nil && result.Error.Code == errorcode.KeyReused {
		reused := ConvertError(result.Error)
		reused.Numbers = formatEarlierNumbers(e, reservations)
		return nil, reused
	}
	if result.Error != nil {
		return reservations, e.principal.redactError(result.Error)
	}
	return reservations, nil
}

// formatEarlierNumbers returns the numbers that the first use of an idempotency
// key got, or as many of them as maxQuotedBytes and the buffer quota allow.
func formatEarlierNumbers(e *execution, earlier []Reservation) []string {
	const copiesInMemory = 4
	maxBytes := min(maxQuotedBytes, max(FreeBufferBytes, e.admission.buffers.GetAvailable(e.principal.tenant)/copiesInMemory))
	var numbers []string
	for _, reservation := range earlier {
		// Keys belong to the tenant, so the first use may have been by another token.
		if !e.principal.canAccessSequence(reservation.revision.Key) || !e.principal.token.CoversAllocation(reservation.allocation) || reservation.allocation.Erased {
			continue
		}
		formatter := reservation.NewFormatter()
		for formatter.HasNext() {
			number := string(formatter.AppendNext(nil, "", 1))
			maxBytes -= int64(len(number))
			if maxBytes < 0 {
				return numbers
			}
			numbers = append(numbers, number)
		}
	}
	return numbers
}
