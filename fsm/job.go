package fsm

const (
	// stepBudget is the number of records that one tick may visit for one task, which bounds it to a few
	// milliseconds.
	stepBudget = 1000
)

// Job is work too long for one entry. Each tick does one step of one job.
type Job struct {
	// At most one of these is set. A finished job has none, so it retains no text.
	Erase  *erasure `cbor:"1,keyasint,omitempty"`
	Unseal *floor   `cbor:"2,keyasint,omitempty"`
	Sweep  bool     `cbor:"3,keyasint,omitempty"`

	Attribution Attribution `cbor:"4,keyasint"`
	Phase       int         `cbor:"5,keyasint,omitempty"`
	Cursor      []byte      `cbor:"6,keyasint,omitempty"`
	Records     int64       `cbor:"7,keyasint,omitempty"`
	Counters    int64       `cbor:"8,keyasint,omitempty"`
	Done        bool        `cbor:"9,keyasint,omitempty"`
	Page        []byte      `cbor:"10,keyasint,omitempty"` // where a sweep resumes, after the pages that it deleted
	// Queue is the id of the tenant that the job works for, or clusterQueue or sweepQueue.
	Queue uint32 `cbor:"11,keyasint,omitempty"`
	// Close is an alternative to Erase, Unseal and Sweep.
	Close *closeJob `cbor:"12,keyasint,omitempty"`
	// PurgeScope is another alternative.
	PurgeScope *erasure `cbor:"13,keyasint,omitempty"`
}

func getJobKey(number int64) key { return tableJob.getPrefix().appendInt64(number) }

// phase visits the records under a prefix. The visitor returns its work in units of stepBudget.
type phase struct {
	prefix key
	visit  func(k key, data []byte) int
}

// step does a bounded part of the job, and reports whether the job is finished.
func (j *Job) step(s *state, number int64) bool {
	switch {
	case j.Erase != nil:
		return s.eraser.stepErase(j)
	case j.PurgeScope != nil:
		return s.eraser.stepPurgeScope(j)
	case j.Close != nil:
		return s.closer.stepClose(j)
	case j.Unseal != nil:
		return s.stepUnseal(j, number)
	default:
		return s.retention.stepSweep(j)
	}
}

// runPhases runs one step of the job's phases, and reports whether the job is done.
func (j *Job) runPhases(s *state, phases ...phase) bool {
	budget := stepBudget
	for ; j.Phase < len(phases); j.Phase, j.Cursor = j.Phase+1, nil {
		p := phases[j.Phase]
		s.flushPendingWrites()
		for k, data := range s.scanPrefixAfter(p.prefix, key(j.Cursor)) {
			if budget <= 0 {
				return false
			}
			budget -= max(p.visit(k, data), 1)
			j.Cursor = []byte(k[len(p.prefix):])
		}
	}
	return true
}
