package api

// RangeRequest is the body of POST /v1/sequences/{key}/ranges. Sending the same
// range again changes nothing.
type RangeRequest struct {
	Scope string `json:"scope,omitempty"`
	// Label is what {range} prints.
	Label string `json:"label,omitempty"`
	// First and Last are inclusive, and both are required.
	First *Value `json:"first"`
	Last  *Value `json:"last"`
	// ValidFrom and ValidThrough are inclusive document dates. Each is optional.
	ValidFrom    string `json:"valid_from,omitempty"`
	ValidThrough string `json:"valid_through,omitempty"`
	Attribution
}

// RangeStatus says whether a range can issue a number that is dated today.
type RangeStatus string

// The statuses of a range.
const (
	RangeActive    RangeStatus = "active"
	RangePending   RangeStatus = "pending"
	RangeExpired   RangeStatus = "expired"
	RangeExhausted RangeStatus = "exhausted"
)

// Range is a granted range of values, with its position.
type Range struct {
	Scope        string      `json:"scope,omitempty"`
	Label        string      `json:"label,omitempty"`
	First        Value       `json:"first"`
	Last         Value       `json:"last"`
	ValidFrom    string      `json:"valid_from,omitempty"`
	ValidThrough string      `json:"valid_through,omitempty"`
	Status       RangeStatus `json:"status"`
	// Next is the lowest value that the range has not passed. It is absent if none remains.
	Next      *Value `json:"next,omitempty"`
	Remaining Value  `json:"remaining"`
	// Warnings is set only in the response that adds the range.
	Warnings []Warning `json:"warnings,omitempty"`
}

// RangeBounds identifies the range that a counter belongs to.
type RangeBounds struct {
	First Value `json:"first"`
	Last  Value `json:"last"`
}
