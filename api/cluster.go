package api

import "time"

// Cluster is the response to GET /v1/cluster, and POST /v1/cluster/init, /join, /leave,
// /transfer, /seal and /lift-floor. GET /v1/snapshot streams a backup.
type Cluster struct {
	// ID is empty on a node that is in no cluster yet.
	ID string `json:"id"`
	// History is the id under which archives hold the cluster, if that is not ID:
	// an unseal after a rollback or a succession starts a new one.
	History string `json:"history,omitempty"`
	// Node is the name of the node that answered.
	Node    string   `json:"node"`
	Leader  string   `json:"leader"`
	Term    uint64   `json:"term"`
	Sealed  bool     `json:"sealed"`
	Seal    *Seal    `json:"seal,omitempty"`
	Floor   Value    `json:"floor,omitzero"`
	Members []Member `json:"members"`
	// FloorSequences lists, as "tenant/key", up to 1,000 sequences that keep a
	// floor. Only the response to lift-floor has it.
	FloorSequences []string `json:"floor_sequences,omitempty"`
	// LastBackup is the newest full backup in a member's archive, or that a member has served since it started.
	LastBackup time.Time `json:"last_backup,omitzero"`
}

// Member is one node of a cluster.
type Member struct {
	Name string `json:"name"`
	ID   string `json:"id"`
	// Role is leader, follower or learner.
	Role string `json:"role"`
	// Reachable means that the member responded to the node that served the request.
	Reachable bool `json:"reachable"`
	// Diverged means that it holds committed entries which the others lost in a rollback. Keep its data.
	Diverged bool   `json:"diverged,omitzero"`
	Healthy  bool   `json:"healthy"`
	URL      string `json:"url,omitempty"`
	Raft     string `json:"raft,omitempty"`
	Gossip   string `json:"gossip,omitempty"`
	Version  string `json:"version,omitempty"`
	// Lag is how many log entries the member is behind the leader.
	Lag         uint64 `json:"lag"`
	ClockSkewMS int64  `json:"clock_skew_ms"`
	// ArchiveLagMS is the age of the oldest log entry that the member's archive lacks. It is nil without an archive.
	ArchiveLagMS *int64 `json:"archive_lag_ms,omitempty"`
}

// InitRequest is the body of POST /v1/cluster/init.
type InitRequest struct {
	IfNeeded bool `json:"if_needed,omitzero"`
	// Force starts a cluster even if an archive holds another, or cannot be read.
	Force bool `json:"force,omitzero"`
}

// JoinRequest is the body of POST /v1/cluster/join.
type JoinRequest struct {
	Gossip string `json:"gossip"`
}

// MemberRequest is the body of POST /v1/cluster/leave and /transfer. A transfer
// without a name picks the follower that is furthest ahead.
type MemberRequest struct {
	Name string `json:"name,omitempty"`
}

// Verification is the response to POST /v1/cluster/verify.
type Verification struct {
	Index   uint64       `json:"index"`
	Equal   bool         `json:"equal"`
	Members []MemberHash `json:"members"`
}

// MemberHash is the hash of one member's state, or why there is none.
type MemberHash struct {
	Name  string `json:"name"`
	Hash  string `json:"hash,omitempty"`
	Error string `json:"error,omitempty"`
	// Diverged is as in Member.
	Diverged bool `json:"diverged,omitzero"`
}
