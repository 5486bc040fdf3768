package fsm

import (
	"cmp"

	"example.com/numero/internal/catalog"
	"example.com/numero/internal/errorcode"
	"example.com/numero/internal/lineage"
)

// SealReason is the reason why a cluster rejects reserves.
type SealReason string

// The reasons for a seal.
const (
	SealRestore SealReason = "restore"
	SealRecover SealReason = "recover"
	SealFinal   SealReason = "final"
	// SealRollback means that a member or an archive holds committed entries that the cluster lacks.
	SealRollback SealReason = "rollback"
	// SealSuperseded means that a cluster restored from this one's data was unsealed.
	SealSuperseded SealReason = "superseded"
)

// Seal prevents a cluster from issuing numbers until an operator unseals it.
type Seal struct {
	Reason SealReason `cbor:"1,keyasint"`
	// AsOf is the time of the last write before the seal, in Unix milliseconds.
	AsOf int64 `cbor:"2,keyasint"`
	// Complete is set if the source was sealed before this state was taken.
	Complete bool `cbor:"3,keyasint,omitempty"`
	// Job is the job that is lifting the seal, if one is.
	Job int64 `cbor:"4,keyasint,omitempty"`

	// History is the id of the history that SealOnEvidence sealed.
	History string `cbor:"5,keyasint,omitempty"`
	// Member names the member that holds the entries which a rollback lost.
	Member string `cbor:"6,keyasint,omitempty"`
	// Archive is the location of the archive that holds them, or that was restored.
	Archive string `cbor:"7,keyasint,omitempty"`
	// Successor is the history that superseded this one.
	Successor lineage.Succession `cbor:"8,keyasint,omitzero"`
	// ExcessMovement bounds how far a counter is ahead in the branches that the archive held.
	ExcessMovement int64 `cbor:"9,keyasint,omitempty"`
	// UnknownHistories lists branches that may have issued numbers, and that ExcessMovement does not cover.
	UnknownHistories []string `cbor:"10,keyasint,omitempty"`
}

// rejectsRepairs reports whether the cluster is to be replaced, so that an edit or an import would be lost.
func (seal *Seal) rejectsRepairs() bool {
	return seal.Reason != SealRestore && seal.Reason != SealRecover
}

func (seal *Seal) newSealedError() *CommandError {
	switch seal.Reason {
	case SealFinal:
		return newError(errorcode.Sealed, catalog.SealedForFinalBackup())
	case SealRollback:
		return newError(errorcode.Sealed, catalog.SealedAfterRollback())
	case SealSuperseded:
		return newError(errorcode.Sealed, catalog.SealedBySuccessor(seal.Successor.History))
	default:
		return newError(errorcode.Sealed, catalog.SealedUntilUnseal(catalog.ChoiceLabel(string(seal.Reason))))
	}
}

// GetSeal returns the seal at this node's applied index.
func (m *Machine) GetSeal() (seal Seal, sealed bool) {
	_ = m.runLocked(func() { // a failed machine issues nothing, sealed or not
		sealed = m.live.meta.Seal != nil
		if sealed {
			seal = *m.live.meta.Seal
		}
	})
	return seal, sealed
}

// SealForFinalBackup stops all writes, so that the next backup is complete. It does not change an existing seal.
type SealForFinalBackup struct{}

func (*SealForFinalBackup) opcode() opcode { return opSealFinal }

func (*SealForFinalBackup) apply(s *state, _ *Command) Result {
	switch seal := s.meta.Seal; {
	case seal == nil:
		s.meta.Seal = &Seal{Reason: SealFinal, AsOf: s.now, Complete: true}
	case seal.Job != 0:
		return newErrorResult(newError(errorcode.Conflict, catalog.SealDuringUnseal()))
	}
	return Result{}
}

// SealOnEvidence seals the cluster because another branch of its history has
// issued numbers, or may. It replaces any other seal, and cancels an unseal that
// is in progress; a second rollback only adds its evidence to the first. It never
// fails: evidence that no longer applies changes nothing.
type SealOnEvidence struct {
	// Reason is SealRollback or SealSuperseded.
	Reason SealReason `cbor:"1,keyasint"`
	// History is the id of the history that the evidence is against. It must be the current one.
	History string `cbor:"2,keyasint"`
	// UnlessPast, if not 0, is an index that was committed before the command was
	// submitted. The command seals only if its own index is not greater, which
	// proves that the log was rolled back.
	UnlessPast uint64 `cbor:"3,keyasint,omitempty"`
	// Member and Archive say where the lost entries are. ArchivedMovement is the
	// archive's lineage.Lineage.Movement.
	Member           string `cbor:"4,keyasint,omitempty"`
	Archive          string `cbor:"5,keyasint,omitempty"`
	ArchivedMovement int64  `cbor:"6,keyasint,omitempty"`
	// Successor must supersede the current history, for SealSuperseded.
	Successor lineage.Succession `cbor:"7,keyasint,omitzero"`
}

func (*SealOnEvidence) opcode() opcode { return opSealOnEvidence }

func (op *SealOnEvidence) apply(s *state, _ *Command) Result {
	current := s.meta.Lineage.WithDefaultHistory(op.History)
	if current.History != op.History || op.UnlessPast != 0 && s.meta.Applied > op.UnlessPast {
		return Result{}
	}
	seal := Seal{AsOf: s.now}
	if earlier := s.meta.Seal; earlier != nil && earlier.History == op.History {
		seal = *earlier
	} else if earlier != nil {
		seal.AsOf = earlier.AsOf
	}
	seal.History = op.History
	switch {
	case op.Reason == SealRollback:
		seal.Reason = SealRollback
		seal.Member, seal.Archive = cmp.Or(seal.Member, op.Member), cmp.Or(seal.Archive, op.Archive)
		seal.ExcessMovement = max(seal.ExcessMovement, op.ArchivedMovement-current.GetInitialMovement())
	case op.Successor.Supersedes(current.GetSuccession()):
		seal.Reason = cmp.Or(seal.Reason, SealSuperseded)
		if op.Successor.Epoch > seal.Successor.Epoch {
			seal.Successor = op.Successor
		}
	default:
		return Result{}
	}
	seal.UnknownHistories = nil
	if seal.Reason == SealRollback && seal.Archive == "" {
		seal.UnknownHistories = append(seal.UnknownHistories, seal.History)
	}
	if seal.Successor.History != "" {
		seal.UnknownHistories = append(seal.UnknownHistories, seal.Successor.History)
	}
	if s.meta.Seal == nil || s.meta.Seal.Reason != seal.Reason {
		s.auditLog.appendAction(AuditRecord{Action: "cluster.seal", Detail: "reason=" + string(seal.Reason)}, Attribution{})
	}
	s.meta.Seal = &seal
	return Result{}
}
