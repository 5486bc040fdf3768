package api

// Draw is the body of POST /v1/sequences/{key}/reserve and /preview.
type Draw struct {
	Count *int              `json:"count,omitempty"`
	Scope string            `json:"scope,omitempty"`
	Vars  map[string]string `json:"vars,omitempty"`
	// Date is 2024-03-15, or an RFC 3339 instant read in the sequence's zone.
	Date      string `json:"date,omitempty"`
	Reference string `json:"reference,omitempty"`
	Attribution
}

// Reservation is the result of a reserve or a confirm.
type Reservation struct {
	Numbers []string `json:"numbers"`
	First   Value    `json:"first"`
	Last    Value    `json:"last"`
	// Period is empty for a counter that never resets.
	Period   string    `json:"period"`
	Warnings []Warning `json:"warnings"`
	// CurrentForMS is how long after they were issued a new reserve would still
	// print the same date. It is set on an undated batch that prints a date.
	CurrentForMS int64 `json:"current_for_ms,omitzero"`
}

// Item is a reserve or, with Holder and Number, the confirm of a hold.
type Item struct {
	Sequence string `json:"sequence"`
	Draw
	Holder string `json:"holder,omitempty"`
	Number string `json:"number,omitempty"`
}

// ItemsRequest is the body of POST /v1/reserve: all items succeed, or none.
// Its Attribution serves the items that have none.
type ItemsRequest struct {
	Items []Item `json:"items"`
	Attribution
}

// ItemsResponse is the response to an ItemsRequest, in order.
type ItemsResponse struct {
	Items []Reservation `json:"items"`
}

// Call is one independent reserve of a CallsRequest.
type Call struct {
	Sequence       string `json:"sequence"`
	IdempotencyKey string `json:"idempotency_key,omitempty"`
	Draw
}

// CallsRequest is the body of POST /v1/reserve/each: every call succeeds or
// fails alone, exactly as if it had been a request of its own.
type CallsRequest struct {
	Calls []Call `json:"calls"`
}

// CallResult holds either a reservation or an error.
type CallResult struct {
	Reservation *Reservation `json:"reservation,omitempty"`
	Replayed    bool         `json:"replayed,omitzero"`
	Error       *Problem     `json:"error,omitempty"`
}

// CallsResponse is the response to a CallsRequest, in order.
type CallsResponse struct {
	Results []CallResult `json:"results"`
}
