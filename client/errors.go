package client

import (
	"errors"
	"fmt"

	"example.com/numero/api"
	"example.com/numero/httpapi/wire"
)

// Problem is an error response, with its cause and fix. Extract it with errors.As.
type Problem = wire.Problem

// Targets for errors.Is, one for each code of the API.
const (
	ErrInvalidRequest     = wire.CodeInvalidRequest
	ErrUnauthenticated    = wire.CodeUnauthenticated
	ErrForbidden          = wire.CodeForbidden
	ErrNotFound           = wire.CodeNotFound
	ErrTimedOut           = wire.CodeTimedOut
	ErrDisabled           = wire.CodeDisabled
	ErrExhausted          = wire.CodeExhausted
	ErrConflict           = wire.CodeConflict
	ErrPeriodClosed       = wire.CodePeriodClosed
	ErrOutOfOrder         = api.CodeOutOfOrder
	ErrPreconditionFailed = wire.CodePreconditionFailed
	ErrTooLarge           = wire.CodeTooLarge
	ErrInvalidDefinition  = wire.CodeInvalidDefinition
	ErrUnsafeDefinition   = wire.CodeUnsafeDefinition
	ErrKeyReused          = wire.CodeKeyReused
	ErrOverloaded         = wire.CodeOverloaded
	ErrRateLimited        = wire.CodeRateLimited
	ErrInternal           = wire.CodeInternal
	ErrNoLeader           = wire.CodeNoLeader
	ErrSealed             = wire.CodeSealed
	ErrCursorExpired      = api.CodeCursorExpired
	ErrCursorDiverged     = api.CodeCursorDiverged
	// ErrOutcomeUnknown also matches any write that was given up, or whose
	// context ended, after a node may have received it.
	ErrOutcomeUnknown = wire.CodeOutcomeUnknown
)

// ErrUnavailable matches a call that was given up because no node could serve
// it. The error also wraps the last failure.
var ErrUnavailable = errors.New("the cluster is unavailable")

func newInvalidError(format string, args ...any) error {
	return wire.NewProblem(wire.CodeInvalidRequest, fmt.Sprintf(format, args...))
}
