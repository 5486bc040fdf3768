package api

import "time"

// Status is what became of a number.
type Status string

// The statuses that explain gives.
const (
	StatusIssued   Status = "issued"
	StatusHeld     Status = "held"
	StatusExpired  Status = "expired"
	StatusVoided   Status = "voided"
	StatusClaimed  Status = "claimed"
	StatusImported Status = "imported"
	StatusSkipped  Status = "skipped"
	StatusUnissued Status = "unissued"
	StatusUnknown  Status = "unknown"
)

// Record is one item of GET /v1/sequences/{key}/ledger, which takes from and to
// (instants, or dates in the sequence's zone, both inclusive), period,
// date_from and date_to (which select by document date), scope, source,
// caller, actor, reference, kind, order (asc or desc), expand (true for a record
// to each number) and format (csv streams every match).
type Record struct {
	// ID never changes, and IDs sort in commit order. The numbers of a batch share one.
	ID string `json:"id"`
	// Sequence is set in the feed.
	Sequence string    `json:"sequence,omitempty"`
	Time     time.Time `json:"time"`
	// Kind is issued, held, confirmed, expired, voided, claimed, imported,
	// skipped, closed, scope or erased.
	Kind string `json:"kind"`
	// Number is the first of the record's Count numbers.
	Number     string            `json:"number,omitempty"`
	LastNumber string            `json:"last_number,omitempty"`
	Count      int64             `json:"count"`
	First      *Value            `json:"first,omitempty"`
	Last       *Value            `json:"last,omitempty"`
	Period     string            `json:"period,omitempty"`
	Date       string            `json:"date,omitempty"`
	Scope      string            `json:"scope,omitempty"`
	Vars       map[string]string `json:"vars,omitempty"`
	Reference  string            `json:"reference,omitempty"`
	Holder     string            `json:"holder,omitempty"`
	// Reason is a void's reason, a skip's cause, or what an event changed.
	Reason string `json:"reason,omitempty"`
	Caller string `json:"caller,omitempty"`
	// CallerID is the id of the token that Caller names. The root credential has none.
	CallerID string `json:"caller_id,omitempty"`
	Revision int    `json:"revision"`
	Erased   bool   `json:"erased,omitzero"`
	Attribution
}

// Gap is one item of GET /v1/sequences/{key}/gaps?scope=: values of one counter
// that no document bears.
type Gap struct {
	Scope  string            `json:"scope,omitempty"`
	Per    map[string]string `json:"per,omitempty"`
	Period string            `json:"period"`
	First  Value             `json:"first"`
	Last   Value             `json:"last"`
	// Cause is held, expired, voided, advance, import, start, reset or restore.
	Cause string    `json:"cause"`
	Time  time.Time `json:"time"`
	// Number is set for a gap of one number whose record is kept.
	Number string `json:"number,omitempty"`
	Reason string `json:"reason,omitempty"`
	Caller string `json:"caller,omitempty"`
}

// Refusal is one item of GET /v1/sequences/{key}/refusals: a reserve that was
// refused, newest first. The last 100 are kept, and up to 10,000 of the last 30 days.
type Refusal struct {
	Time      time.Time `json:"time"`
	Code      Code      `json:"code"`
	Detail    string    `json:"detail"`
	Scope     string    `json:"scope,omitempty"`
	Reference string    `json:"reference,omitempty"`
	Caller    string    `json:"caller"`
	CallerID  string    `json:"caller_id,omitempty"`
	Attribution
}

// Activity is one item of GET /v1/sequences/{key}/activity?from=&to=: the
// numbers issued in one hour, oldest first. Idle hours are left out.
type Activity struct {
	Hour   time.Time `json:"hour"`
	Issued int64     `json:"issued"`
}
