package api

import (
	"net/http"

	"example.com/numero/internal/errorcode"
)

// Code is the stable name of a class of errors. It can be the target of
// errors.Is. Its Status method returns the HTTP status code, and Retryable
// reports whether the same request may succeed soon without a change.
type Code = errorcode.Code

// The error codes.
const (
	CodeInvalidRequest     = errorcode.InvalidRequest
	CodeUnauthenticated    = errorcode.Unauthenticated
	CodeForbidden          = errorcode.Forbidden
	CodeNotFound           = errorcode.NotFound
	CodeMethodNotAllowed   = errorcode.MethodNotAllowed
	CodeTimedOut           = errorcode.TimedOut
	CodeDisabled           = errorcode.Disabled
	CodeExhausted          = errorcode.Exhausted
	CodeConflict           = errorcode.Conflict
	CodePeriodClosed       = errorcode.PeriodClosed
	CodeOutOfOrder         = errorcode.OutOfOrder
	CodePreconditionFailed = errorcode.PreconditionFailed
	CodeTooLarge           = errorcode.TooLarge
	CodeInvalidDefinition  = errorcode.InvalidDefinition
	CodeUnsafeDefinition   = errorcode.UnsafeDefinition
	CodeKeyReused          = errorcode.KeyReused
	CodeOverloaded         = errorcode.Overloaded
	CodeRateLimited        = errorcode.RateLimited
	CodeInternal           = errorcode.Internal
	CodeNoLeader           = errorcode.NoLeader
	CodeSealed             = errorcode.Sealed
	CodeOutcomeUnknown     = errorcode.OutcomeUnknown
)

// Problem is an RFC 9457 error.
type Problem struct {
	Title     string `json:"title"`
	Status    int    `json:"status"`
	Code      Code   `json:"code"`
	Detail    string `json:"detail"`
	Retryable bool   `json:"retryable"`
	RequestID string `json:"request_id,omitempty"`
	// Field names the part of the request or definition that is at fault.
	Field string `json:"field,omitempty"`
	// Item is the index of the item or row that is at fault.
	Item *int `json:"item,omitempty"`
	// Numbers are those that the first use of a reused key got.
	Numbers   []string   `json:"numbers,omitempty"`
	Collision *Collision `json:"collision,omitempty"`
}

// Collision is a text that an unsafe definition could print twice, and the
// two reserves that print it, in words.
type Collision struct {
	Text   string `json:"text"`
	First  string `json:"first"`
	Second string `json:"second"`
}

// NewProblem fills in all that follows from the code.
func NewProblem(code Code, detail string) *Problem {
	status := code.Status()
	return &Problem{Title: http.StatusText(status), Status: status, Code: code, Detail: detail, Retryable: code.Retryable()}
}

func (p *Problem) Error() string { return p.Detail + " (" + string(p.Code) + ")" }

// Unwrap makes errors.Is match the problem's Code.
func (p *Problem) Unwrap() error { return p.Code }
