package fsm

import (
	"crypto/sha256"
	"slices"
	"testing"

	"example.com/numero/internal/errorcode"
	"example.com/numero/internal/lineage"
)

func (machine *testMachine) unsealWithSkip(skip int64) {
	machine.tb.Helper()
	if failure := machine.applyOperation(&Unseal{Skip: skip}).Error; failure != nil {
		machine.tb.Fatal(failure)
	}
	machine.runDueTicks()
}

func (machine *testMachine) getSealReason() SealReason {
	seal, _ := machine.GetSeal()
	return seal.Reason
}

func TestSuccessionBeginsAtUnseal(t *testing.T) {
	machine := newOrders(t)
	original := machine.GetLineage("original").GetSuccession()
	machine.restore(dumpState(machine.Machine))
	assertEqual(t, "supersedes while sealed", machine.GetLineage("").GetSuccession().Supersedes(original), false)
	machine.unsealWithSkip(10)
	assertEqual(t, "supersedes once unsealed", machine.GetLineage("").GetSuccession().Supersedes(original), true)
	machine.checkReplica(func(*Machine) {})
}

func TestSealOnEvidenceIgnoresEvidenceThatDoesNotApply(t *testing.T) {
	machine := newOrders(t)
	machine.restore(dumpState(machine.Machine))
	machine.unsealWithSkip(0)
	own := machine.GetLineage("").GetSuccession()
	for name, op := range map[string]*SealOnEvidence{
		"another history":   {Reason: SealRollback, History: "original"},
		"an index now past": {Reason: SealRollback, History: own.History, UnlessPast: machine.GetAppliedIndex()},
		"an older sibling":  {Reason: SealSuperseded, History: own.History, Successor: lineage.Succession{Family: own.Family, History: "x", Epoch: own.Epoch - 1}},
		"another family":    {Reason: SealSuperseded, History: own.History, Successor: lineage.Succession{Family: "y", History: "x", Epoch: own.Epoch + 1}},
	} {
		machine.applyOperation(op)
		assertEqual(t, "seal after "+name, machine.getSealReason(), "")
	}
	machine.applyOperation(&SealOnEvidence{Reason: SealRollback, History: own.History, UnlessPast: machine.GetAppliedIndex() + 1})
	assertEqual(t, "seal after an index that is used again", machine.getSealReason(), SealRollback)
}

func TestUnsealAfterEvidenceStartsANewHistory(t *testing.T) {
	machine := newOrders(t)
	farFuture := epoch.AddDate(10, 0, 0).UnixMilli()
	successor := lineage.Succession{Family: "original", History: "successor", Epoch: farFuture}
	evidence := []*SealOnEvidence{
		{Reason: SealSuperseded, History: "original", Successor: successor},
		{Reason: SealRollback, History: "original", Member: "n3"},
	}
	for _, op := range evidence {
		machine.applyOperation(op)
		assertEqual(t, "seal", machine.getSealReason(), op.Reason)
		assertEqual(t, "code of a reserve", machine.applyOperation(newSingleReserve("orders")).Error.Code, errorcode.Sealed)
		assertEqual(t, "code of an edit", machine.applyOperation(&DeleteTenant{}).Error.Code, errorcode.Sealed)
	}
	seal, _ := machine.GetSeal()
	assertEqual(t, "member", seal.Member, "n3")
	assertEqual(t, "both branches are unknown", slices.Equal(seal.UnknownHistories, []string{"original", "successor"}), true)

	machine.unsealWithSkip(100)
	for _, op := range evidence {
		machine.applyOperation(op)
	}
	assertEqual(t, "number", machine.reserveNext("orders"), "A101")
	assertEqual(t, "supersedes a successor with a later clock", machine.GetLineage("original").GetSuccession().Supersedes(successor), true)
	machine.checkReplica(func(*Machine) {})
}

func TestOnlyRootCreatesTokensWhileSealed(t *testing.T) {
	s := &scenario{testMachine: newOrders(t), tokens: map[string]TokenHash{}}
	s.runLine("token admin")
	s.restore(dumpState(s.Machine))
	byAdmin := Command{Token: s.tokens["admin"].ID(), Operation: &CreateToken{Token: Token{Hash: sha256.Sum256([]byte("by admin"))}}}
	assertEqual(t, "code while sealed", s.applyCommands(byAdmin.Encode(Version))[0].Error.Code, errorcode.Sealed)
	assertEqual(t, "error of root", s.applyOperation(&CreateToken{Token: Token{Hash: sha256.Sum256([]byte("by root"))}}).Error, nil)
	s.unsealWithSkip(0)
	assertEqual(t, "error once unsealed", s.applyCommands(byAdmin.Encode(Version))[0].Error, nil)
}

func TestMovementCountsEachMoveAndASkipOnce(t *testing.T) {
	s := &scenario{testMachine: newOrders(t)}
	for _, step := range []struct {
		command  string
		movement int64
	}{
		{"define scoped S{seq} scoped start=100", 0},
		{"reserve orders count=3", 3},
		{"reserve scoped scope=a", 4},
		{"advance orders last=53", 54},
		{"define tax F{seq} ranges", 54},
		{"range tax first=5000001 last=5900000", 54},
		{"reserve tax count=2", 56},
		{"seal", 56},
		{"unseal skip=1000", 1056},
		{"tick", 1056},
		{"reserve scoped scope=b", 1057},
		{"reserve orders; orders; orders count=2", 1061},
		{"advance orders last=9000000000000000000", 1061 + lineage.MaxMove},
	} {
		s.runLine(step.command)
		assertEqual(t, "movement after "+step.command, s.GetLineage("").Movement, step.movement)
	}
}
