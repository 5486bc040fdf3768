package fsm

import (
	"example.com/numero/internal/catalog"
	"example.com/numero/internal/errorcode"
)

// Unseal starts the job that advances every counter by the skip and then removes the seal.
type Unseal struct {
	Skip      int64            `cbor:"1,keyasint,omitempty"`
	Sequences map[string]int64 `cbor:"2,keyasint,omitempty"` // other skips, by "tenant/key"
	// MinEpoch is above the epoch of every related history that the receiving node knows of.
	MinEpoch int64 `cbor:"3,keyasint,omitempty"`
}

// UnsealResult names the job that unseals, for View.GetJob.
type UnsealResult struct {
	Job int64 `cbor:"5,keyasint,omitempty"`
}

func (*Unseal) newResult() UnsealResult { return UnsealResult{} }

func (*Unseal) opcode() opcode { return opUnseal }

func (op *Unseal) apply(s *state, c *Command) Result {
	lowest, highest := op.Skip, op.Skip
	for _, skip := range op.Sequences {
		lowest, highest = min(lowest, skip), max(highest, skip)
	}
	switch seal := s.meta.Seal; {
	case seal == nil:
		return newErrorResult(newError(errorcode.Conflict, catalog.ClusterNotSealed()))
	case seal.Job != 0:
		return newErrorResult(newError(errorcode.Conflict, catalog.UnsealInProgress()))
	case lowest < 0:
		return newErrorResult(newError(errorcode.InvalidRequest, catalog.SkipNegative()).withField("skip"))
	}
	// The lost cluster may have confirmed any hold.
	f := floor{Skip: op.Skip, Sequences: op.Sequences, Time: s.now, KeepHolds: s.meta.Seal.Complete && highest == 0}
	number, failure := s.jobs.startJob(&Job{Unseal: &f, Attribution: c.Attribution})
	if failure != nil {
		return newErrorResult(failure)
	}
	s.beginSuccession(op.MinEpoch)
	s.addMovement(highest)
	if highest > 0 && s.meta.marksUsedAtUnseal() {
		s.sequences.markAllUsed()
	}
	seal := *s.meta.Seal
	seal.Job = number
	s.meta.Seal = &seal
	if highest > 0 {
		s.meta.Floors = append(s.meta.Floors, f)
	}
	return newOutputResult(op, UnsealResult{Job: number})
}

func (s *state) stepUnseal(j *Job, number int64) bool {
	done := j.runPhases(s,
		phase{tableHold.getPrefix(), func(k key, _ []byte) int {
			if !j.Unseal.KeepHolds {
				s.holds.expireHold(s.holds.findHold(k))
			}
			return 1
		}},
		phase{tableCounter.getPrefix(), func(k key, data []byte) int {
			c := s.counters.openStoredCounter(s.sequences.findSequenceByID(k.parseSequenceID()), k, data)
			if skip := j.Unseal.getSkip(c.seq.Current); skip > 0 {
				s.counters.skipStoredCounter(&c, skip, j.Unseal.Time, j.Attribution)
				j.Counters++
			}
			return 1
		}},
	)
	// A backup taken during the job is restored under a seal of its own.
	if done && s.meta.Seal != nil && s.meta.Seal.Job == number {
		s.meta.Seal = nil
	}
	return done
}
