package api

import "time"

// Role is what a token may do. Read, reserve, manage and admin each include
// those before; hold may only preview and take holds.
type Role string

// The roles.
const (
	RoleHold    Role = "hold"
	RoleRead    Role = "read"
	RoleReserve Role = "reserve"
	RoleManage  Role = "manage"
	RoleAdmin   Role = "admin"
)

// Limits of a token with the role hold, which anyone who opens its page can read.
const (
	// DefaultHoldTokenRate applies if the token has no rate of its own.
	DefaultHoldTokenRate = 10
	MaxHoldTokenTTL      = time.Hour
	// MaxHoldTokenLiveHolds bounds the holds of one token that are neither confirmed nor expired.
	MaxHoldTokenLiveHolds = 1_000
)

// The codes of the warnings of a new token that inherits a bound from its creator.
const (
	WarningExpiryInherited = "expiry_inherited"
	WarningRateInherited   = "rate_inherited"
)

// MaxTokenScopes bounds the scopes of one token.
const MaxTokenScopes = 100

// TokenRequest is the body of POST /v1/tokens. DELETE /v1/tokens/{id} revokes.
type TokenRequest struct {
	Name   string `json:"name"`
	Role   Role   `json:"role"`
	Tenant string `json:"tenant,omitempty"`
	// Sequence is a pattern of keys, in which * stands for any text.
	Sequence string `json:"sequence,omitempty"`
	// Scopes lists the only scopes that the token may use. It then has no access to a sequence without scopes.
	Scopes []string `json:"scopes,omitzero"`
	TTL    Duration `json:"ttl,omitzero"`
	// Rate limits the token to so many numbers a second at each node.
	Rate int `json:"rate,omitzero"`
}

// Token is one item of GET /v1/tokens, and the response to GET /v1/whoami.
type Token struct {
	ID        string    `json:"id"`
	Name      string    `json:"name"`
	Role      Role      `json:"role"`
	Tenant    string    `json:"tenant,omitempty"`
	Sequence  string    `json:"sequence,omitempty"`
	Scopes    []string  `json:"scopes,omitempty"`
	Rate      int       `json:"rate,omitzero"`
	CreatedAt time.Time `json:"created_at,omitzero"`
	CreatedBy string    `json:"created_by,omitempty"`
	// CreatedByID is the id of the token that CreatedBy names. The root credential has none.
	CreatedByID string    `json:"created_by_id,omitempty"`
	ExpiresAt   time.Time `json:"expires_at,omitzero"`
	// Token is the secret, shown only when it is made.
	Token string `json:"token,omitempty"`
	// Warnings is set only in the response that creates the token.
	Warnings []Warning `json:"warnings,omitempty"`
}
