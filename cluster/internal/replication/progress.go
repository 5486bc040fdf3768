package replication

import (
	"context"
	"sync"
	"sync/atomic"
	"time"

	"example.com/numero/cluster/internal/consensus"
	"example.com/numero/cluster/internal/wait"
)

// delayDisabledDuration is how long after DisableAppendDelay a follower gets each entry at once.
const delayDisabledDuration = 50 * time.Millisecond

// Progress is what the leader has seen of a follower. Raft tracks the same, but does not export it.
type Progress struct {
	// MatchIndex is the last entry that the follower is known to hold.
	MatchIndex uint64
	// SnapshotIndex is the index of the snapshot that it is being sent, or zero.
	SnapshotIndex uint64
	// Silence is the time since its last response. It is wait.Forever if it has never responded.
	Silence time.Duration
	// IsAppending is set while Raft sends it entries.
	IsAppending bool
}

// follower is the leader's state for one member.
type follower struct {
	id            string
	matchIndex    atomic.Uint64
	snapshotIndex atomic.Uint64

	lastResponse, lastDelayDisabled timestamp
	responded, delayDisabled        wait.Signal

	mutex sync.Mutex
	// isAppending is set while Raft sends it entries. isClosed is set once the leadership has ended.
	isAppending, isClosed bool
	earlyAppend           earlyAppend
}

// followerSet holds the followers of one period of leadership.
type followerSet struct {
	leadership *consensus.Leadership
	mutex      sync.Mutex
	followers  []*follower // append-only
}

func (t *Transport) getFollowerSet() *followerSet {
	t.followerSetMutex.Lock()
	defer t.followerSetMutex.Unlock()
	leadership := t.group.GetLeadership()
	if t.followerSet == nil || t.followerSet.leadership != leadership {
		t.followerSet = &followerSet{leadership: leadership}
		context.AfterFunc(leadership.Context, t.followerSet.closeFollowers)
	}
	return t.followerSet
}

// GetProgress returns what this node has seen of a member while it is the leader.
func (t *Transport) GetProgress(id string) Progress {
	f := t.getFollowerSet().getFollower(id)
	f.mutex.Lock()
	defer f.mutex.Unlock()
	return Progress{MatchIndex: f.matchIndex.Load(), SnapshotIndex: f.snapshotIndex.Load(), Silence: f.lastResponse.getAge(), IsAppending: f.isAppending}
}

// DisableAppendDelay has a follower sent each entry at once for a while, because someone waits for it.
func (t *Transport) DisableAppendDelay(id string) {
	f := t.getFollowerSet().getFollower(id)
	f.lastDelayDisabled.setToNow()
	f.delayDisabled.Notify()
}

func (s *followerSet) getFollower(id string) *follower {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	for _, f := range s.followers {
		if f.id == id {
			return f
		}
	}
	f := &follower{id: id, responded: wait.NewSignal(), delayDisabled: wait.NewSignal(), isClosed: s.leadership.Context.Err() != nil}
	s.followers = append(s.followers, f)
	return f
}

func (s *followerSet) listFollowers() []*follower {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	return s.followers
}

func (s *followerSet) closeFollowers() {
	for _, f := range s.listFollowers() {
		f.mutex.Lock()
		if f.earlyAppend.call != nil {
			f.earlyAppend.call.Cancel()
		}
		f.earlyAppend = earlyAppend{}
		f.isClosed = true
		f.mutex.Unlock()
	}
}

func (f *follower) recordResponse() {
	f.lastResponse.setToNow()
	f.responded.Notify()
}

// startAppend blocks early appends until finishAppend, and returns the one that is pending, if any.
func (f *follower) startAppend() earlyAppend {
	f.mutex.Lock()
	defer f.mutex.Unlock()
	pending := f.earlyAppend
	f.earlyAppend = earlyAppend{}
	f.isAppending = true
	return pending
}

func (f *follower) finishAppend() {
	f.mutex.Lock()
	defer f.mutex.Unlock()
	f.isAppending = false
}

// timestamp is an instant on the monotonic clock. The zero value is unset.
type timestamp struct{ sinceProcessStart atomic.Int64 }

var processStart = time.Now()

func (t *timestamp) setToNow() { t.sinceProcessStart.Store(max(1, int64(time.Since(processStart)))) }

// getAge returns wait.Forever if the timestamp is unset.
func (t *timestamp) getAge() time.Duration {
	sinceProcessStart := time.Duration(t.sinceProcessStart.Load())
	if sinceProcessStart == 0 {
		return wait.Forever
	}
	return time.Since(processStart) - sinceProcessStart
}
