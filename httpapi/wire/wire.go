// Package wire holds the HTTP headers of the API, and aliases of the types and
// constants of package api under the import path that programs already use.
// Later additions to package api have no alias here.
package wire

import "example.com/numero/api"

// HTTP headers that the API reads or writes.
const (
	HeaderTenant         = "Numero-Tenant"
	HeaderIdempotencyKey = "Idempotency-Key"
	// HeaderReplayed is "true" on a response that repeats the result of an earlier request.
	HeaderReplayed = "Idempotent-Replayed"
	// HeaderForwarded is "true" on a reserve served by a node that is not the leader.
	HeaderForwarded = "Numero-Forwarded"
	// HeaderRequestTimeout, on /livez, is how many milliseconds the node waits for a leader before it fails a request.
	HeaderRequestTimeout = "Numero-Request-Timeout-Ms"
	// HeaderRequestID is echoed when sent, and generated for every error.
	HeaderRequestID = "X-Request-Id"
)

// Aliases of the types of package api, which documents them.
//
//nolint:revive // each type is documented at its declaration
type (
	Page[T any] = api.Page[T]

	Activity       = api.Activity
	Advance        = api.Advance
	AdvanceRequest = api.AdvanceRequest
	Attribution    = api.Attribution
	Call           = api.Call
	CallResult     = api.CallResult
	CallsRequest   = api.CallsRequest
	CallsResponse  = api.CallsResponse
	ClaimRequest   = api.ClaimRequest
	CloseRequest   = api.CloseRequest
	Cluster        = api.Cluster
	Code           = api.Code
	Collision      = api.Collision
	ConfirmRequest = api.ConfirmRequest
	Counter        = api.Counter
	Definition     = api.Definition
	Draw           = api.Draw
	Duration       = api.Duration
	EraseRequest   = api.EraseRequest
	Erasure        = api.Erasure
	Explanation    = api.Explanation
	Gap            = api.Gap
	Hold           = api.Hold
	HoldRequest    = api.HoldRequest
	Import         = api.Import
	ImportCounter  = api.ImportCounter
	ImportProblem  = api.ImportProblem
	ImportRequest  = api.ImportRequest
	ImportRow      = api.ImportRow
	InitRequest    = api.InitRequest
	Item           = api.Item
	ItemsRequest   = api.ItemsRequest
	ItemsResponse  = api.ItemsResponse
	JoinRequest    = api.JoinRequest
	Marked         = api.Marked
	Member         = api.Member
	MemberHash     = api.MemberHash
	MemberRequest  = api.MemberRequest
	NextPeriod     = api.NextPeriod
	Preview        = api.Preview
	PreviewRequest = api.PreviewRequest
	Problem        = api.Problem
	Record         = api.Record
	Refusal        = api.Refusal
	Reservation    = api.Reservation
	Revision       = api.Revision
	Role           = api.Role
	Scope          = api.Scope
	ScopeRequest   = api.ScopeRequest
	Seal           = api.Seal
	Sequence       = api.Sequence
	Status         = api.Status
	Tenant         = api.Tenant
	Token          = api.Token
	TokenRequest   = api.TokenRequest
	Unseal         = api.Unseal
	UnsealRequest  = api.UnsealRequest
	Value          = api.Value
	VarRule        = api.VarRule
	Verification   = api.Verification
	VoidRequest    = api.VoidRequest
	Warning        = api.Warning
)

// The error codes, statuses, roles, limits and defaults of package api.
const (
	CodeConflict           = api.CodeConflict
	CodeDisabled           = api.CodeDisabled
	CodeExhausted          = api.CodeExhausted
	CodeForbidden          = api.CodeForbidden
	CodeInternal           = api.CodeInternal
	CodeInvalidDefinition  = api.CodeInvalidDefinition
	CodeInvalidRequest     = api.CodeInvalidRequest
	CodeKeyReused          = api.CodeKeyReused
	CodeMethodNotAllowed   = api.CodeMethodNotAllowed
	CodeNoLeader           = api.CodeNoLeader
	CodeNotFound           = api.CodeNotFound
	CodeOutcomeUnknown     = api.CodeOutcomeUnknown
	CodeOverloaded         = api.CodeOverloaded
	CodePeriodClosed       = api.CodePeriodClosed
	CodePreconditionFailed = api.CodePreconditionFailed
	CodeRateLimited        = api.CodeRateLimited
	CodeSealed             = api.CodeSealed
	CodeTimedOut           = api.CodeTimedOut
	CodeTooLarge           = api.CodeTooLarge
	CodeUnauthenticated    = api.CodeUnauthenticated
	CodeUnsafeDefinition   = api.CodeUnsafeDefinition
	DefaultPageSize        = api.DefaultPageSize
	DefaultTenant          = api.DefaultTenant
	MaxBodyBytes           = api.MaxBodyBytes
	MaxCount               = api.MaxCount
	MaxImportRows          = api.MaxImportRows
	MaxItems               = api.MaxItems
	MaxPageSize            = api.MaxPageSize
	MaxTextBytes           = api.MaxTextBytes
	MaxTotalCount          = api.MaxTotalCount
	MaxVars                = api.MaxVars
	RoleAdmin              = api.RoleAdmin
	RoleHold               = api.RoleHold
	RoleManage             = api.RoleManage
	RoleRead               = api.RoleRead
	RoleReserve            = api.RoleReserve
	StatusClaimed          = api.StatusClaimed
	StatusExpired          = api.StatusExpired
	StatusHeld             = api.StatusHeld
	StatusImported         = api.StatusImported
	StatusIssued           = api.StatusIssued
	StatusSkipped          = api.StatusSkipped
	StatusUnissued         = api.StatusUnissued
	StatusUnknown          = api.StatusUnknown
	StatusVoided           = api.StatusVoided
)

// The parse errors of Duration and Value.
var (
	ErrDuration = api.ErrDuration
	ErrValue    = api.ErrValue
)

// NewProblem calls api.NewProblem.
func NewProblem(code Code, detail string) *Problem { return api.NewProblem(code, detail) }

// ParseDuration calls api.ParseDuration.
func ParseDuration(text string) (Duration, error) { return api.ParseDuration(text) }
