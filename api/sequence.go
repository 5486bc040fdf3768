package api

import "time"

// Definition is the body of PUT /v1/sequences/{key}. An absent field takes its
// default. With ?dry_run=true the call is checked and nothing is saved.
type Definition struct {
	Format           string             `json:"format"`
	Name             string             `json:"name,omitempty"`
	Description      string             `json:"description,omitempty"`
	Category         string             `json:"category,omitempty"`
	Reset            string             `json:"reset,omitempty"`
	Timezone         string             `json:"timezone,omitempty"`
	WeekStart        string             `json:"week_start,omitempty"`
	FiscalStartMonth *int               `json:"fiscal_start_month,omitempty"`
	FiscalStartDay   *int               `json:"fiscal_start_day,omitempty"`
	DayStart         string             `json:"day_start,omitempty"`
	Alphabet         string             `json:"alphabet,omitempty"`
	Start            *Value             `json:"start,omitempty"`
	Step             *Value             `json:"step,omitempty"`
	Max              *Value             `json:"max,omitempty"`
	Overflow         string             `json:"overflow,omitempty"`
	AllowRepeats     bool               `json:"allow_repeats,omitzero"`
	Scoped           bool               `json:"scoped,omitzero"`
	NewScopes        string             `json:"new_scopes,omitempty"`
	ExactScopes      bool               `json:"exact_scopes,omitzero"`
	Vars             map[string]VarRule `json:"vars,omitempty"`
	Per              []string           `json:"per,omitempty"`
	Ranges           bool               `json:"ranges,omitzero"`
	Namespace        string             `json:"namespace,omitempty"`
	MaxLength        *int               `json:"max_length,omitempty"`
	FutureDays       *int               `json:"future_days,omitempty"`
	PastDays         *int               `json:"past_days,omitempty"`
	Chronological    bool               `json:"chronological,omitzero"`
	Enabled          *bool              `json:"enabled,omitempty"`
	Ledger           *bool              `json:"ledger,omitempty"`
	// Retention is "forever" or a number of days, such as "90d".
	Retention string `json:"retention,omitempty"`
}

// VarRule says what a variable may hold.
type VarRule struct {
	Length    int    `json:"length,omitzero"`
	MaxLength int    `json:"max_length,omitzero"`
	Charset   string `json:"charset,omitempty"`
	// Values lists the only values that are allowed, if it is not empty.
	Values []string `json:"values,omitempty"`
}

// Sequence is a definition with its defaults filled in, and what the server
// knows of it. PUT ignores the server's fields, so a Sequence can be sent back.
type Sequence struct {
	Key string `json:"key"`
	Definition
	// Revision is also the ETag, in quotes.
	Revision      int       `json:"revision"`
	ResolvedReset string    `json:"resolved_reset"`
	CreatedAt     time.Time `json:"created_at"`
	UpdatedAt     time.Time `json:"updated_at"`
	Used          bool      `json:"used"`
	Issued        Value     `json:"issued"`
	LastIssuedAt  time.Time `json:"last_issued_at,omitzero"`
	// Next is absent when it depends on a scope or a variable, or none is left.
	Next string `json:"next,omitempty"`
	// MaxUsed is the share of the values from start to max, 0 to 1, that the most recently used counter has used.
	MaxUsed *float64 `json:"max_used,omitempty"`
	// Floor is how many values a new counter skips since a restore.
	Floor Value `json:"floor,omitzero"`
	// ClosedThrough is the last date that was closed for all scopes.
	ClosedThrough string `json:"closed_through,omitempty"`
	// Restarts counts the edits with restart. A Counter with a lower count issues no more.
	Restarts int `json:"restarts,omitzero"`
	// Warnings are the unexpected effects of a PUT. Only its response has them.
	Warnings []Warning `json:"warnings,omitempty"`
}

// Revision is one item of GET /v1/sequences/{key}/revisions, newest first.
type Revision struct {
	Revision   int        `json:"revision"`
	Time       time.Time  `json:"time"`
	Caller     string     `json:"caller"`
	Deleted    bool       `json:"deleted,omitzero"`
	Definition Definition `json:"definition"`
	Attribution
}
