package fsm

import (
	"slices"
	"strings"
)

// LiftFloor lets new counters begin at start again. It leaves the floor on each
// existing sequence with scopes or per values that Sequences does not name.
type LiftFloor struct {
	// Sequences holds names of the form "tenant/key".
	Sequences []string `cbor:"1,keyasint,omitempty"`
}

func (*LiftFloor) opcode() opcode { return opLiftFloor }

func (op *LiftFloor) apply(s *state, _ *Command) Result {
	if s.meta.Seal != nil {
		return newErrorResult(s.meta.Seal.newSealedError())
	}
	if !s.meta.keepsFloorOnSeveralSeries() {
		s.meta.Floors = nil
		return Result{}
	}
	named := make([]*Sequence, len(op.Sequences))
	for index, name := range op.Sequences {
		tenant, sequence, _ := strings.Cut(name, "/")
		named[index] = s.sequences.findSequence(tenant, sequence)
		if named[index] == nil {
			return newErrorResult(newSequenceNotFoundError(tenant, sequence).withField("sequences"))
		}
	}
	s.meta.FloorLifts++
	s.meta.Floors = slices.Clone(s.meta.Floors)
	for index := range s.meta.Floors {
		if s.meta.Floors[index].Lift == 0 {
			s.meta.Floors[index].Lift = s.meta.FloorLifts
		}
	}
	for _, seq := range named {
		seq.FloorLift = s.meta.FloorLifts
		s.sequences.saveSequence(seq)
	}
	return Result{}
}
