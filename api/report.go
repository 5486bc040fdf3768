package api

// ReportItem is one item of GET /v1/sequences/{key}/report, which takes period,
// date_from, date_to, scope, order and format: what became of one counter's
// values on the selected dates.
type ReportItem struct {
	Scope  string            `json:"scope,omitempty"`
	Per    map[string]string `json:"per,omitempty"`
	Period string            `json:"period"`
	// First and Last are the lowest and the highest value that Counts includes.
	First *Value `json:"first,omitempty"`
	Last  *Value `json:"last,omitempty"`
	// FirstNumber and LastNumber are the lowest and the highest number on record.
	FirstNumber string       `json:"first_number,omitempty"`
	LastNumber  string       `json:"last_number,omitempty"`
	Counts      StatusCounts `json:"counts"`
	// ClosedThrough is the last closed date of the counter's scope, if it has one.
	ClosedThrough string `json:"closed_through,omitempty"`
	Erased        bool   `json:"erased,omitzero"`
}

// StatusCounts is how many values have each Status now. A voided number counts
// only as voided.
type StatusCounts struct {
	Issued   int64 `json:"issued"`
	Imported int64 `json:"imported"`
	Claimed  int64 `json:"claimed"`
	Held     int64 `json:"held"`
	Expired  int64 `json:"expired"`
	Voided   int64 `json:"voided"`
	Skipped  int64 `json:"skipped"`
	Unknown  int64 `json:"unknown"`
}
