package api

import (
	"time"

	"example.com/numero/internal/errorcode"
)

// The error codes of the feed.
const (
	// CodeCursorExpired means that retention has deleted records after the cursor.
	CodeCursorExpired = errorcode.CursorExpired
	// CodeCursorDiverged means that the cursor is from another history, such as one that a restore lost.
	CodeCursorDiverged = errorcode.CursorDiverged
)

// MaxFeedWait is the longest wait that GET /v1/ledger accepts.
const MaxFeedWait = time.Minute

// FeedEnd is the value of after that starts a feed after the newest record.
const FeedEnd = "end"

// Feed is the response to GET /v1/ledger, which takes after, wait, sequence,
// expand and page_size: the records of a tenant in commit order.
type Feed struct {
	Items []Record `json:"items"`
	// NextCursor is the value of after that continues the feed. It is never empty.
	NextCursor string `json:"next_cursor"`
	// HasMore is true if more records may be ready at once.
	HasMore bool `json:"has_more"`
}

// AuditRecord is one item of GET /v1/audit-log, which takes action and order: an
// administrative action.
type AuditRecord struct {
	ID   string    `json:"id"`
	Time time.Time `json:"time"`
	// Action is a resource and a verb, such as token.create.
	Action string `json:"action"`
	// Caller is the name of the token, or "cluster" if the cluster acted by itself.
	Caller   string `json:"caller"`
	CallerID string `json:"caller_id,omitempty"`
	Source   string `json:"source,omitempty"`
	// Tenant is empty for an action on the whole cluster.
	Tenant string `json:"tenant,omitempty"`
	// Target is the sequence, token, tenant, member or cluster that was acted on.
	Target string `json:"target"`
	// Detail is a list of name=value pairs.
	Detail string `json:"detail,omitempty"`
}

// Checkpoint is one item of GET /v1/sequences/{key}/checkpoints?period=: the
// signed head of the tree of one period's records.
type Checkpoint struct {
	Period string `json:"period"`
	// Size is the number of records that it covers.
	Size int64     `json:"size"`
	Root string    `json:"root"`
	Time time.Time `json:"time"`
	// Reason is daily or close.
	Reason string `json:"reason"`
	// Signed is the checkpoint as a signed note, which audit.PublicKey opens.
	Signed string `json:"signed"`
}

// PublicKey is the response to GET /v1/audit-key: the key that verifies checkpoints.
type PublicKey struct {
	PublicKey string `json:"public_key"`
}
