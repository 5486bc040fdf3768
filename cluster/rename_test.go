//go:build !race

package cluster

import "testing"

// Raft v1.7.3 rewrites a renamed follower's record while updateLastAppended reads
// its id without the lock. The id does not change, but the race detector reports it.
func TestFollowerReturnsUnderANewName(t *testing.T) { assertRename(t, 3) }
