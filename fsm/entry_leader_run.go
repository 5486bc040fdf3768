package fsm

// GetEntryLeaderRun returns the LogPosition.LeaderRun that a log entry will have
// once it is applied. It is zero for an entry of format 1.
func GetEntryLeaderRun(data []byte) (uint64, error) {
	parsed, err := parseEntry(data)
	return parsed.leaderRun, err
}
