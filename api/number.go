package api

// ClaimRequest is the body of POST /v1/sequences/{key}/claim.
type ClaimRequest struct {
	Number string `json:"number"`
	Scope  string `json:"scope,omitempty"`
	// Date selects the period of a number that does not print it. It is today by default.
	Date string `json:"date,omitempty"`
	Attribution
}

// VoidRequest is the body of POST /v1/sequences/{key}/void.
type VoidRequest struct {
	Number string `json:"number"`
	Scope  string `json:"scope,omitempty"`
	Reason string `json:"reason,omitempty"`
	// Date selects the period of a number that does not print it. It is today by default.
	Date string `json:"date,omitempty"`
	Attribution
}

// Marked is the response to a claim or a void.
type Marked struct {
	Number string `json:"number"`
	Status Status `json:"status"`
	Value  Value  `json:"value"`
	Period string `json:"period"`
	// Changed is false if the number was voided already, or the claim is a replay.
	Changed bool `json:"changed"`
	// Warnings says if the number of a replayed claim has since been voided.
	Warnings []Warning `json:"warnings,omitempty"`
}
