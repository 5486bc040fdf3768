package api

import "time"

// HoldRequest is the body of POST /v1/sequences/{key}/holds.
type HoldRequest struct {
	Holder string            `json:"holder"`
	TTL    Duration          `json:"ttl,omitzero"`
	Scope  string            `json:"scope,omitempty"`
	Vars   map[string]string `json:"vars,omitempty"`
	Date   string            `json:"date,omitempty"`
	Attribution
}

// Hold is a number kept for one holder until it is confirmed or expires.
type Hold struct {
	Number    string    `json:"number"`
	ExpiresAt time.Time `json:"expires_at"`
}

// ConfirmRequest is the body of POST /v1/sequences/{key}/holds/confirm. The
// response is a Reservation.
type ConfirmRequest struct {
	Holder    string `json:"holder"`
	Number    string `json:"number"`
	Scope     string `json:"scope,omitempty"`
	Reference string `json:"reference,omitempty"`
	Attribution
}
