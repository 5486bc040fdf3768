package replica

import (
	"encoding/hex"
	"errors"
	"slices"
	"sync"
	"time"

	"example.com/numero/fsm"
)

// A view pins files that compaction would delete, so few are kept, and briefly.
const (
	maxVerificationViews     = 8
	verificationViewLifetime = time.Minute
)

// verificationViews holds the state as of recent verify commands. Each is hashed
// only on request, so replaying the log hashes nothing.
type verificationViews struct {
	mutex sync.Mutex
	views []*verificationView // oldest first
}

type verificationView struct {
	index     uint64
	createdAt time.Time
	view      *fsm.View
	// Once isRequested is set, computeHash closes the view.
	isRequested bool
	computeHash func() (string, error)
}

// HashState returns the hash of the state as of the verify command at index, which must have been applied.
func (r *Replica) HashState(index uint64) (string, error) {
	view := r.views.requestView(index)
	if view == nil {
		return "", errors.New("it no longer has the state at that index; verify again")
	}
	return view.computeHash()
}

// ExpireViews closes the views of old verify commands. Call it periodically.
func (r *Replica) ExpireViews() { r.views.expireViews(time.Now().Add(-verificationViewLifetime)) }

// CloseViews closes all views. Call it before the state is closed.
func (r *Replica) CloseViews() { r.views.expireViews(time.Now().Add(verificationViewLifetime)) }

func (v *verificationViews) addView(index uint64, view *fsm.View) {
	v.mutex.Lock()
	defer v.mutex.Unlock()
	if len(v.views) == maxVerificationViews {
		v.removeOldest()
	}
	computeHash := sync.OnceValues(func() (string, error) {
		defer view.Close()
		hash, err := view.ComputeHash()
		if err != nil {
			return "", err
		}
		return hex.EncodeToString(hash[:]), nil
	})
	v.views = append(v.views, &verificationView{index: index, createdAt: time.Now(), view: view, computeHash: computeHash})
}

func (v *verificationViews) expireViews(cutoff time.Time) {
	v.mutex.Lock()
	defer v.mutex.Unlock()
	for len(v.views) > 0 && v.views[0].createdAt.Before(cutoff) {
		v.removeOldest()
	}
}

func (v *verificationViews) removeOldest() {
	if oldest := v.views[0]; !oldest.isRequested {
		oldest.view.Close()
	}
	v.views = slices.Delete(v.views, 0, 1)
}

func (v *verificationViews) requestView(index uint64) *verificationView {
	v.mutex.Lock()
	defer v.mutex.Unlock()
	for _, view := range v.views {
		if view.index == index {
			view.isRequested = true
			return view
		}
	}
	return nil
}
