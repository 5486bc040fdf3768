package api

// PreviewRequest is the body of POST /v1/preview. With Sequence, the definition
// is checked as an edit of that sequence and continues its counters.
type PreviewRequest struct {
	// Restart previews the definition as PUT with restart=true would save it.
	Restart    bool       `json:"restart,omitzero"`
	Definition Definition `json:"definition"`
	Sequence   string     `json:"sequence,omitempty"`
	Draw
}

// Preview is what a reserve would give.
type Preview struct {
	Reservation
	ResolvedReset string      `json:"resolved_reset"`
	NextPeriod    *NextPeriod `json:"next_period,omitempty"`
}

// NextPeriod is the first number of the period after a preview's.
type NextPeriod struct {
	Period string `json:"period"`
	Starts string `json:"starts"`
	Number string `json:"number"`
}
