// Package errorcode declares the error codes of the API. The state machine, the
// service, every protocol and the client share them.
package errorcode

import "net/http"

// Code is the stable name of a class of errors.
type Code string

// The error codes. Their values are stored in the state and sent to clients.
const (
	InvalidRequest     Code = "invalid_request"
	Unauthenticated    Code = "unauthenticated"
	Forbidden          Code = "forbidden"
	NotFound           Code = "not_found"
	MethodNotAllowed   Code = "method_not_allowed"
	TimedOut           Code = "timed_out"
	Disabled           Code = "disabled"
	Exhausted          Code = "exhausted"
	Conflict           Code = "conflict"
	PeriodClosed       Code = "period_closed"
	CursorExpired      Code = "cursor_expired"
	CursorDiverged     Code = "cursor_diverged"
	OutOfOrder         Code = "out_of_order"
	PreconditionFailed Code = "precondition_failed"
	TooLarge           Code = "too_large"
	InvalidDefinition  Code = "invalid_definition"
	UnsafeDefinition   Code = "unsafe_definition"
	KeyReused          Code = "key_reused"
	Overloaded         Code = "overloaded"
	RateLimited        Code = "rate_limited"
	Internal           Code = "internal"
	NoLeader           Code = "no_leader"
	Sealed             Code = "sealed"
	OutcomeUnknown     Code = "outcome_unknown"

	// Stale means that a command was prepared against a state that has since
	// changed. The service prepares the command again, so no client receives it.
	Stale Code = "stale"
)

var httpStatuses = map[Code]int{
	InvalidRequest:     http.StatusBadRequest,
	Unauthenticated:    http.StatusUnauthorized,
	Forbidden:          http.StatusForbidden,
	NotFound:           http.StatusNotFound,
	MethodNotAllowed:   http.StatusMethodNotAllowed,
	TimedOut:           http.StatusRequestTimeout,
	Disabled:           http.StatusConflict,
	Exhausted:          http.StatusConflict,
	Conflict:           http.StatusConflict,
	PeriodClosed:       http.StatusConflict,
	CursorExpired:      http.StatusGone,
	CursorDiverged:     http.StatusConflict,
	OutOfOrder:         http.StatusConflict,
	PreconditionFailed: http.StatusPreconditionFailed,
	TooLarge:           http.StatusRequestEntityTooLarge,
	InvalidDefinition:  http.StatusUnprocessableEntity,
	UnsafeDefinition:   http.StatusUnprocessableEntity,
	KeyReused:          http.StatusUnprocessableEntity,
	Overloaded:         http.StatusTooManyRequests,
	RateLimited:        http.StatusTooManyRequests,
	Internal:           http.StatusInternalServerError,
	NoLeader:           http.StatusServiceUnavailable,
	Sealed:             http.StatusServiceUnavailable,
	OutcomeUnknown:     http.StatusServiceUnavailable,
}

// Error lets a Code be the target of errors.Is.
func (c Code) Error() string { return string(c) }

// Status returns the HTTP status code of c.
func (c Code) Status() int { return httpStatuses[c] }

// Retryable reports whether the same request may succeed soon without a change.
// Sealed is not retryable, because a sealed cluster waits for an operator.
func (c Code) Retryable() bool {
	return c == TimedOut || c == Overloaded || c == RateLimited || c == NoLeader || c == OutcomeUnknown
}
