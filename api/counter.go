package api

// Counter is one item of GET /v1/sequences/{key}/counters?scope=.
type Counter struct {
	// Range is set if the sequence issues from granted ranges, each of which has a counter.
	Range *RangeBounds `json:"range,omitempty"`
	// Restarts counts the sequence's restarts before the counter was made.
	Restarts int               `json:"restarts,omitzero"`
	Scope    string            `json:"scope,omitempty"`
	Per      map[string]string `json:"per,omitempty"`
	Period   string            `json:"period"`
	// PeriodStart is the first date of Period. It selects this counter in an AdvanceRequest.
	PeriodStart string `json:"period_start,omitempty"`
	Reset       string `json:"reset"`
	// Last is absent while the counter holds only claims.
	Last      *Value   `json:"last,omitempty"`
	Issued    Value    `json:"issued"`
	FirstDate string   `json:"first_date,omitempty"`
	LastDate  string   `json:"last_date,omitempty"`
	MaxUsed   *float64 `json:"max_used,omitempty"`
	Erased    bool     `json:"erased,omitzero"`
}

// AdvanceRequest is the body of POST /v1/sequences/{key}/advance. It names
// either Last, with what picks the counter, or a Number.
type AdvanceRequest struct {
	Last   *Value            `json:"last,omitempty"`
	Number string            `json:"number,omitempty"`
	Scope  string            `json:"scope,omitempty"`
	Vars   map[string]string `json:"vars,omitempty"`
	Date   string            `json:"date,omitempty"`
	DryRun bool              `json:"dry_run,omitzero"`
	Attribution
}

// Advance is the state of a counter after an AdvanceRequest.
type Advance struct {
	Changed  bool   `json:"changed"`
	Previous *Value `json:"previous,omitempty"`
	Last     Value  `json:"last"`
	Period   string `json:"period"`
}
