package api

import "time"

// Seal says why a cluster refuses to issue.
type Seal struct {
	// Reason is restore, recover, final, rollback or superseded.
	Reason string `json:"reason"`
	// AsOf is the time of the last write that the state holds.
	AsOf time.Time `json:"as_of"`
	// Member names the member that holds the entries which a rollback lost. Keep its data.
	Member string `json:"member,omitempty"`
	// Archive is the archive that holds them, or that the cluster was restored from.
	Archive string `json:"archive,omitempty"`
	// Successor is the id of the cluster that superseded this one.
	Successor string `json:"successor,omitempty"`
}

// UnsealRequest is the body of POST /v1/cluster/unseal. A dry run needs neither
// Skip nor OldClusterStopped.
type UnsealRequest struct {
	Skip *Value `json:"skip,omitempty"`
	// Sequences gives other skips, by "key" or "tenant/key".
	Sequences         map[string]Value `json:"sequences,omitempty"`
	OldClusterStopped bool             `json:"old_cluster_stopped,omitzero"`
	DryRun            bool             `json:"dry_run,omitzero"`
	// SourceStayedSealed confirms that the source of a final backup has issued nothing since, so that 0 is suggested.
	SourceStayedSealed bool `json:"source_stayed_sealed,omitzero"`
}

// Unseal is what an UnsealRequest did, or would do.
type Unseal struct {
	Seal Seal  `json:"seal"`
	Skip Value `json:"skip"`
	// SuggestedSkip is nil if no skip is known to be enough. Warnings then says why.
	SuggestedSkip *Value `json:"suggested_skip,omitempty"`
	// Estimate is set if no archive backs SuggestedSkip.
	Estimate bool `json:"estimate,omitzero"`
	// Fork is set for a cluster that does not replace its source. It needs no OldClusterStopped.
	Fork bool `json:"fork,omitzero"`
	// BusiestHour is the most numbers that one sequence has issued in an hour.
	BusiestHour int64 `json:"busiest_hour"`
	Sequences   int64 `json:"sequences"`
	Counters    int64 `json:"counters"`
	// Tokens work again, even if they were revoked after the backup.
	Tokens   []Token  `json:"tokens"`
	Warnings []string `json:"warnings"`
}

// LiftFloorRequest is the body of POST /v1/cluster/lift-floor.
type LiftFloorRequest struct {
	// Sequences names, by "key" or "tenant/key", the sequences with scopes or per
	// values that lose their floor too.
	Sequences []string `json:"sequences,omitempty"`
}
