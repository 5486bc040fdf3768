package fsm

import (
	"slices"

	"example.com/numero/internal/catalog"
	"example.com/numero/rule"
)

// This file and format1_errors.go hold all that differs in format 1. A cluster
// stays in format 1 while any member runs a build that knows no later format,
// and every node must then produce that build's commands, results and state byte
// for byte. The first log entry of format 2 upgrades the state.
//
// To change what Apply does:
//
//   - Add a predicate here that is false in format 1, and branch on it.
//   - Give a new field of a CBOR record the omitempty option. Put a new field of a
//     packed record behind Codec.HasTail, and of a packed command behind
//     packer.isFormat1Command. Leave each at its zero value in format 1.
//   - List an operation's new fields in convertToFormat1. A new opcode needs no entry.
//   - Start a migration in upgradeToFormat2. One that scans must be a job.

// Format1 is the oldest format. Every build can apply its commands.
const Format1 = 1

// lastFormat1Opcode is the highest opcode that format 1 has.
const lastFormat1Opcode = opLiftFloor

func (m *meta) isFormat1() bool { return m.Format == Format1 }

// hasReplicatedClock reports whether expiry uses meta.ClockMicros as well as the wall clock.
func (m *meta) hasReplicatedClock() bool { return !m.isFormat1() }

// hasLogPosition reports whether the state keeps a running hash of its entries.
func (m *meta) hasLogPosition() bool { return !m.isFormat1() }

// storesZoneOffsets reports whether an entry may omit offsets that have not changed.
func (m *meta) storesZoneOffsets() bool { return !m.isFormat1() }

// tracksMovement reports whether meta.Lineage sums the moves of counters.
func (m *meta) tracksMovement() bool { return !m.isFormat1() }

// restrictsTokensWhileSealed reports whether a sealed cluster lets only the root credential create tokens.
func (m *meta) restrictsTokensWhileSealed() bool { return !m.isFormat1() }

// marksUsedAtUnseal reports whether an unseal that skips marks every sequence as
// used, which Reseal does not do for a final backup.
func (m *meta) marksUsedAtUnseal() bool { return !m.isFormat1() }

// hasJobQueues reports whether each tenant has its own queue of jobs.
func (m *meta) hasJobQueues() bool { return !m.isFormat1() }

// limitsTokensPerTenant reports whether maxTokens applies to each tenant, and not to the cluster.
func (m *meta) limitsTokensPerTenant() bool { return !m.isFormat1() }

// erasesEveryCopy reports whether an erasure also reaches holders, idempotency
// records, revisions and the disks, and erases no more than a named actor.
func (m *meta) erasesEveryCopy() bool { return !m.isFormat1() }

// recordsTokenIDs reports whether an Attribution has the id of its token.
func (m *meta) recordsTokenIDs() bool { return !m.isFormat1() }

// indexesLedgerPages reports whether ledger pages enter the date index, the feed and the audit trees.
func (m *meta) indexesLedgerPages() bool { return !m.isFormat1() }

// keepsAuditLog reports whether administrative actions are recorded.
func (m *meta) keepsAuditLog() bool { return !m.isFormat1() }

// keepsRefusalsByTime reports whether a rejected reserve has its reference, and outlasts minRefusals later ones.
func (m *meta) keepsRefusalsByTime() bool { return !m.isFormat1() }

// storesCounterTail reports whether a counter stores the fields behind Counter.hasTail.
func (m *meta) storesCounterTail() bool { return !m.isFormat1() }

// skipsAfterFloorEdits reports whether counters skip again after start or step is raised under a floor.
func (m *meta) skipsAfterFloorEdits() bool { return !m.isFormat1() }

// keepsFloorOnSeveralSeries reports whether LiftFloor leaves the floor on sequences with scopes or per values.
func (m *meta) keepsFloorOnSeveralSeries() bool { return !m.isFormat1() }

// rejectsLookalikes reports whether a new look-alike scope or per value is rejected.
func (m *meta) rejectsLookalikes() bool { return !m.isFormat1() }

// hasImmutableClosedPeriods reports whether a closed period rejects every change, and not only reserves.
func (m *meta) hasImmutableClosedPeriods() bool { return !m.isFormat1() }

// checksImportsAgainstState reports whether an import is sorted, and checked against the ledger and closed periods.
func (m *meta) checksImportsAgainstState() bool { return !m.isFormat1() }

// recordsPerValuesOfSkips reports whether the record of a skip holds its counter's per values.
func (m *meta) recordsPerValuesOfSkips() bool { return !m.isFormat1() }

// reportsVoids reports whether a result says that a number was voided earlier.
func (m *meta) reportsVoids() bool { return !m.isFormat1() }

// voidsOnlyOwnHold reports whether a void leaves a hold on the same text in another period.
func (m *meta) voidsOnlyOwnHold() bool { return !m.isFormat1() }

// limitsCommandWork reports whether maxVisitedRecords applies.
func (m *meta) limitsCommandWork() bool { return !m.isFormat1() }

// upgradeToFormat2 runs at the start of the first entry of format 2.
func (s *state) upgradeToFormat2() {
	s.meta.Format = 2
	s.startReplicatedClock()
	s.jobs.enqueueFormat1Jobs()
	s.meta.Audit.IsBackfilling = s.meta.PageCount > 0
	s.lookalikes.startMigration()
	s.meta.Written = s.meta.Applied // so that a read waits for the upgrade
}

// convertToFormat1 returns the operation as format 1 encodes it, without fields
// that format 1 can do without. It returns false if the operation needs format 2.
// It must not modify its argument.
func convertToFormat1(op Operation) (converted Operation, ok bool) {
	switch op := op.(type) {
	case *Define:
		compiled, err := rule.Compile(op.Definition.Spec)
		usesNewFields := op.Definition.ExactScopes || op.Definition.Chronological || op.Definition.PastDays != nil
		return op, !usesNewFields && !op.Restart && (err != nil || compiled.FitsFormat1())
	case *Reserve:
		return op, len(op.Items) != 1 || !op.Items[0].IsInteger
	case *Import:
		return op, !op.hasLegacyRows()
	case *Close:
		return &Close{Sequence: op.Sequence, Scope: op.Scope, Through: op.Through}, true
	case *SetScope:
		return &SetScope{Sequence: op.Sequence, Scope: op.Scope, Disabled: op.Disabled}, true
	case *LiftFloor:
		return &LiftFloor{}, true
	case *CreateToken:
		token := op.Token
		token.Derivation = nil
		return &CreateToken{Token: token}, token.Scopes == nil
	case *Unseal:
		return &Unseal{Skip: op.Skip, Sequences: op.Sequences}, true
	case *Void:
		void := *op
		void.Candidates = slices.Clone(op.Candidates)
		for index := range void.Candidates {
			void.Candidates[index].Vars, void.Candidates[index].LatestDay = nil, 0
		}
		return &void, true
	}
	return op, op.opcode() <= lastFormat1Opcode
}

// isPreparedForFormat1 reports whether a command that reaches a later format lacks
// what its node would now send with it. A tick has no fields to lack.
func (s *state) isPreparedForFormat1(c *Command, commandFormat int) bool {
	return commandFormat == Format1 && !s.meta.isFormat1() && c.Operation.opcode() != opTick
}

// convertErrorForStorage returns the error as the state's format stores it:
// format 1 stores text.
func (s *state) convertErrorForStorage(failure *CommandError) *CommandError {
	if failure == nil || !s.meta.isFormat1() {
		return failure
	}
	converted := *failure
	converted.Message = convertMessageToFormat1(failure.Message)
	return &converted
}

func convertMessageToFormat1(message catalog.Message) catalog.Message {
	template, found := format1ErrorTexts[message.ID]
	if !found {
		return catalog.Verbatim(message.String())
	}
	message.Arguments = slices.Clone(message.Arguments)
	for index, argument := range message.Arguments {
		if argument.Message != nil {
			message.Arguments[index].Message = new(convertMessageToFormat1(*argument.Message))
		}
	}
	return catalog.Verbatim(message.Expand(template, catalog.English))
}
