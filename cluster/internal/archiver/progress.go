package archiver

import (
	"context"
	"sync"
	"time"
)

// progressState is what the archive holds of one history.
type progressState struct {
	// history is empty while the archive is not known to agree with the cluster.
	history string
	// The segments cover the entries after chainStart, through chainEnd.
	chainStart, chainEnd uint64
	// backupIndex and backupTime describe the newest full backup.
	backupIndex uint64
	backupTime  time.Time
}

// needsBaseBackup reports whether the segments are of no use until a full backup is made.
func (s *progressState) needsBaseBackup() bool { return s.backupIndex < s.chainStart }

// getArchivedIndex returns the last entry that a restore would include.
func (s *progressState) getArchivedIndex() uint64 {
	if s.needsBaseBackup() {
		return s.backupIndex
	}
	return max(s.backupIndex, s.chainEnd)
}

// progress is shared by the uploader, the backup schedule and those who wait for the archive.
type progress struct {
	mu             sync.Mutex
	state          progressState
	requestedIndex uint64
	// changed is closed and replaced at each update.
	changed chan struct{}
}

func newProgress() *progress { return &progress{changed: make(chan struct{})} }

func (p *progress) get() progressState {
	p.mu.Lock()
	defer p.mu.Unlock()
	return p.state
}

// selectHistory forgets the state if it is of another history.
func (p *progress) selectHistory(history string) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.state.history != history {
		p.state = progressState{history: history}
	}
}

// update applies change if history is the selected one, and returns the archived index.
func (p *progress) update(history string, change func(*progressState)) uint64 {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.state.history == history {
		change(&p.state)
		close(p.changed)
		p.changed = make(chan struct{})
	}
	return p.state.getArchivedIndex()
}

func (p *progress) requestIndex(index uint64) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.requestedIndex = max(p.requestedIndex, index)
}

func (p *progress) getRequestedIndex() uint64 {
	p.mu.Lock()
	defer p.mu.Unlock()
	return p.requestedIndex
}

func (p *progress) waitForIndex(ctx context.Context, history string, index uint64) error {
	for {
		p.mu.Lock()
		state, changed := p.state, p.changed
		p.mu.Unlock()
		if state.history == history && state.getArchivedIndex() >= index {
			return nil
		}
		select {
		case <-changed:
		case <-ctx.Done():
			return ctx.Err()
		}
	}
}
