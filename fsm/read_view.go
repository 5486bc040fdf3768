package fsm

import (
	"crypto/sha256"
	"encoding/binary"
	"errors"
	"sync"
	"time"

	"github.com/cockroachdb/pebble/v2"
)

// View is a snapshot of the state at one index. It is not safe for concurrent use, and must be closed.
type View struct {
	state     *state
	store     *store
	snapshot  *pebble.Snapshot
	readers   *sync.WaitGroup
	backward  bool
	selection selection
}

// OpenView returns a snapshot of the current state.
func (m *Machine) OpenView() (v *View, err error) {
	err = m.runLocked(func() { v = m.newView() })
	return v, err
}

func (m *Machine) newView() *View {
	m.commit()
	m.readers.Add(1)
	snapshot := m.store.db.NewSnapshot()
	return &View{state: newState(snapshot, m.live.meta, m.revisions, nil), store: m.store.acquire(), snapshot: snapshot, readers: m.readers}
}

// Close releases the view.
func (v *View) Close() error {
	defer v.readers.Done()
	return errors.Join(v.snapshot.Close(), v.store.release())
}

// GetAppliedIndex returns the index of the last entry applied to the view.
func (v *View) GetAppliedIndex() uint64 { return v.state.meta.Applied }

// ScanState visits the whole state in key order. The slices are valid until f returns.
func (v *View) ScanState(f func(key, value []byte) error) (err error) {
	it, err := v.snapshot.NewIter(nil)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, it.Close()) }()
	for ok := it.First(); ok; ok = it.Next() {
		value, err := it.ValueAndErr()
		if err == nil {
			err = f(it.Key(), value)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// ComputeHash returns a hash of the state, which is equal on every node at one index.
func (v *View) ComputeHash() ([32]byte, error) {
	h := sha256.New()
	var lengths []byte
	err := v.ScanState(func(key, value []byte) error {
		lengths = binary.AppendUvarint(binary.AppendUvarint(lengths[:0], uint64(len(key))), uint64(len(value)))
		h.Write(lengths)
		h.Write(key)
		h.Write(value)
		return nil
	})
	return [32]byte(h.Sum(nil)), err
}

// Summary contains the totals of a state.
type Summary struct {
	AsOf                       time.Time
	Tenants, Sequences, Tokens int64
	Seal                       *Seal
}

// GetSummary returns the totals of the view.
func (v *View) GetSummary() (sum Summary, err error) {
	defer recoverStorageError(&err)
	s := v.state
	sum = Summary{AsOf: time.UnixMilli(s.meta.WrittenAt).UTC(), Tokens: int64(s.meta.TokenCount), Seal: s.meta.Seal}
	for _, data := range s.scanPrefix(tableTenant.getPrefix()) {
		if t := parse[Tenant](data); !t.Deleted {
			sum.Tenants++
			sum.Sequences += int64(t.Sequences)
		}
	}
	return sum, nil
}

// GetFormat returns the format of the state.
func (v *View) GetFormat() int { return v.state.meta.Format }

// GetSeal returns nil if the cluster is not sealed.
func (v *View) GetSeal() *Seal { return v.state.meta.Seal }

// GetFloor returns the number of values that a new counter skips, unless the unseal set another skip
// for its sequence. It excludes lifted floors, which ListSequencesUnderFloor reports.
func (v *View) GetFloor() (skip int64) {
	for _, f := range v.state.meta.Floors {
		if f.Lift == 0 {
			skip, _ = addSteps(skip, f.Skip, 1)
		}
	}
	return skip
}

// FindRevision returns the revision of allocation, or nil if this node has not yet applied it or its
// tenant is deleted.
func (m *Machine) FindRevision(allocation *Allocation) (r *Revision, err error) {
	if r, ok := m.revisions.Get(revisionKey{allocation.Sequence, allocation.Revision}); ok {
		return r, nil
	}
	err = m.runLocked(func() { r = m.live.sequences.findRevision(allocation.Sequence, allocation.Revision) })
	return r, err
}

// FindCurrentRevision returns a sequence's revision at this node's applied index, or nil.
func (m *Machine) FindCurrentRevision(tenant, name string) (r *Revision, err error) {
	err = m.runLocked(func() {
		if seq, failure := m.live.sequences.getLiveSequence(tenant, name); failure == nil {
			r = seq.Current
		}
	})
	return r, err
}
