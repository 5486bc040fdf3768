package fsm

import (
	"bytes"
	"context"
	"crypto/sha256"
	"errors"
	"slices"

	"example.com/numero/internal/catalog"
	"example.com/numero/internal/errorcode"
	"example.com/numero/rule"
)

// maxUsedRules bounds the rules that an edit is checked against.
const maxUsedRules = 200

// Define creates a sequence or replaces its definition. View.PlanDefine builds it: the collision
// analysis runs there, without blocking other commands, and Apply only checks that the inputs of the
// analysis are unchanged.
type Define struct {
	Key        string     `cbor:"1,keyasint"`
	Definition Definition `cbor:"2,keyasint"`
	Basis      editBasis  `cbor:"3,keyasint"`
	// Restart starts new counters, and so lets the fields change that used counters fix.
	Restart bool `cbor:"4,keyasint,omitempty"`
}

// editBasis identifies the state that the collision analysis of an edit depends on.
type editBasis struct {
	Revision  uint32        `cbor:"1,keyasint"`
	Used      int           `cbor:"2,keyasint"`
	Namespace uint64        `cbor:"3,keyasint"`
	Imported  importedRange `cbor:"4,keyasint,omitzero"`
	// LegacyImports is a digest of the sequence's OtherWidths and ForeignNumberCount, or zero if it has neither.
	LegacyImports Digest `cbor:"5,keyasint,omitzero"`
}

func (s *sequenceStore) getEditBasis(tenant string, seq *Sequence, namespace string) (b editBasis) {
	if seq != nil {
		b.Revision = seq.Revision
		b.Used = len(seq.Used)
		b.Imported = seq.ImportedBelowStart
	}
	if seq != nil && (seq.ForeignNumberCount > 0 || len(seq.OtherWidths) > 0) {
		b.LegacyImports = computeDigest(string(encode(encode(nil, &seq.ForeignNumberCount), &seq.OtherWidths)))
	}
	b.Namespace = s.namespaces.getNamespace(tenant, namespace).Version
	return b
}

func isSameEncoding[T any](a, b *T) bool { return bytes.Equal(encode(nil, a), encode(nil, b)) }

// PlanDefine validates a definition, and checks it for collisions with itself, the sequence's used
// rules and its namespace. A rejection is a *CommandError, *rule.DefinitionError or *rule.Collision.
// Once ctx is done, it returns ctx.Err() before the next comparison of two rules.
func (v *View) PlanDefine(ctx context.Context, tenant, name string, d Definition) (*Define, error) {
	return v.PlanEdit(ctx, tenant, name, d, false)
}

// PlanEdit is PlanDefine for a definition that may restart the sequence's counters.
func (v *View) PlanEdit(ctx context.Context, tenant, name string, d Definition, restart bool) (op *Define, err error) {
	defer recoverStorageError(&err)
	s := v.state
	compiled, err := rule.Compile(d.Spec)
	if err != nil {
		return nil, err
	}
	seq := s.sequences.findSequence(tenant, name)
	op = &Define{Key: name, Definition: d, Basis: s.sequences.getEditBasis(tenant, seq, d.Namespace), Restart: restart}
	if d.Spec.AllowRepeats && d.Namespace != "" {
		return nil, newError(errorcode.InvalidDefinition, catalog.RepeatsInNamespace()).withField("namespace")
	}
	// Every earlier edit in a namespace compared its rule with those of all other
	// members, so a sequence that stays there needs only its new rule compared.
	keepsNamespace := seq != nil && !seq.Current.Deleted && seq.Current.Namespace == d.Namespace
	if keepsNamespace && !restart && seq.Current.Scoped == d.Scoped && isSameEncoding(&seq.Current.Spec, &d.Spec) {
		return op, nil
	}
	if err := compiled.CheckSelf(); err != nil {
		return nil, err
	}
	rules := []*rule.Rule{compiled}
	if seq != nil {
		if err := s.sequences.checkEdit(ctx, seq, op, compiled); err != nil {
			return nil, err
		}
	}
	if seq != nil && !keepsNamespace {
		for _, serial := range seq.Used {
			rules = append(rules, s.sequences.getRevision(seq.ID, serial).Rule)
		}
	}
	if err := s.namespaces.checkNeighbours(ctx, tenant, name, d.Namespace, rules); err != nil {
		return nil, err
	}
	return op, s.namespaces.checkImportedRanges(ctx, tenant, name, seq, &d, compiled)
}

// checkEdit compares a definition with all that a sequence has issued or imported.
func (s *sequenceStore) checkEdit(ctx context.Context, seq *Sequence, op *Define, compiled *rule.Rule) error {
	old := seq.Current
	d := &op.Definition
	restartCount := s.getRestartCount(seq, op)
	keepsUsedCounters := s.hasUsedCounters(seq) && restartCount == old.RestartCount
	switch {
	case (keepsUsedCounters || !old.Deleted && !op.Restart) && d.Spec.AllowRepeats != old.Spec.AllowRepeats:
		return newError(errorcode.UnsafeDefinition, catalog.AllowRepeatsFixed()).withField("allow_repeats")
	case keepsUsedCounters && d.Scoped != old.Scoped:
		return newError(errorcode.UnsafeDefinition, catalog.MessageWithHint(catalog.ScopedFixed(), catalog.HintRestart())).withField("scoped")
	case len(seq.Used) >= maxUsedRules && !s.isRuleUsed(seq, &d.Spec):
		return newError(errorcode.InvalidDefinition, catalog.TooManyUsedRules(maxUsedRules))
	}
	checkEarlierRule := func(earlier *rule.Rule, serial uint32) error {
		if err := ctx.Err(); err != nil {
			return err
		}
		if s.getRevision(seq.ID, serial).RestartCount < restartCount {
			return compiled.CheckRestart(earlier)
		}
		err := compiled.CheckEdit(earlier)
		if fixed, ok := errors.AsType[*rule.DefinitionError](err); ok {
			return newError(errorcode.UnsafeDefinition, catalog.MessageWithHint(fixed.Message, catalog.HintRestart())).withField(fixed.Field)
		}
		return err
	}
	for _, serial := range slices.Backward(seq.Used) {
		if err := checkEarlierRule(s.getRevision(seq.ID, serial).Rule, serial); err != nil {
			return err
		}
	}
	if restartCount == old.RestartCount && isSameEncoding(&old.Spec, &d.Spec) {
		return nil
	}
	for _, values := range append(slices.Clip(seq.OtherWidths), seq.ImportedBelowStart) {
		for _, imported := range s.compileImportedRange(seq.ID, values) {
			if err := checkEarlierRule(imported, values.Revision); err != nil {
				return err
			}
		}
	}
	return s.checkForeignNumbers(ctx, seq, []*rule.Rule{compiled}, true)
}

func (s *sequenceStore) isRuleUsed(seq *Sequence, spec *rule.Spec) bool {
	return slices.ContainsFunc(seq.Used, func(serial uint32) bool { return isSameEncoding(&s.getRevision(seq.ID, serial).Spec, spec) })
}

// DefineResult says whether the definition differed from the current one.
type DefineResult struct {
	Changed bool `cbor:"1,keyasint,omitempty"`
}

func (*Define) newResult() DefineResult { return DefineResult{} }

func (*Define) opcode() opcode { return opDefine }

func (op *Define) apply(s *state, c *Command) Result {
	d := &op.Definition
	compiled, err := rule.Compile(d.Spec)
	if err != nil {
		return newErrorResult(convertRuleError(err))
	}
	seq := s.sequences.findSequence(c.Tenant, op.Key)
	if op.Basis != s.sequences.getEditBasis(c.Tenant, seq, d.Namespace) {
		return newErrorResult(newStaleError())
	}
	restartCount := s.sequences.getRestartCount(seq, op)
	isRestart := seq != nil && restartCount != seq.Current.RestartCount
	if seq != nil && !seq.Current.Deleted && !isRestart && isSameEncoding(&seq.Current.Definition, d) {
		return newOutputResult(op, DefineResult{})
	}
	resetEdit := seq != nil && !isRestart && s.sequences.hasUsedCounters(seq) && compiled.GetReset() != seq.Current.Rule.GetReset()
	if resetEdit && s.claims.hasCurrentClaim(seq) {
		return newErrorResult(newError(errorcode.UnsafeDefinition, catalog.ResetEditWithClaimAhead()).withField("reset"))
	}
	tenant, failure := s.tenants.ensureTenant(c.Tenant)
	if failure != nil {
		return newErrorResult(failure)
	}
	if seq == nil {
		tenant.Made++
		seq = &Sequence{ID: SequenceID(tenant.ID)<<32 | SequenceID(tenant.Made), CreatedAt: s.now, FloorLift: s.meta.FloorLifts, key: tableSequence.getTenantPrefix(tenant.ID) + key(op.Key)}
	}
	if seq.Current == nil || seq.Current.Deleted {
		tenant.Sequences++
	}
	if seq.ImportedBelowStart.Revision != 0 && (isRestart || !isSameEncoding(&seq.Current.Spec, &d.Spec)) {
		// A later import would give these values another revision.
		seq.OtherWidths, seq.ImportedBelowStart = append(slices.Clip(seq.OtherWidths), seq.ImportedBelowStart), importedRange{}
	}
	if resetEdit {
		seq.ResetEdits++
	}
	seq.Zone = slices.Index(s.meta.Zones, d.Timezone)
	if seq.Zone < 0 {
		seq.Zone, s.meta.Zones = len(s.meta.Zones), append(slices.Clip(s.meta.Zones), d.Timezone)
	}
	s.counters.recordFloorEdit(seq, &d.Spec, isRestart)
	seq.FutureDays = max(seq.FutureDays, d.FutureDays)
	seq.CurrentUsed = s.sequences.isRuleUsed(seq, &d.Spec)
	s.retention.setRetention(seq.ID, d.RetentionDays)
	s.sequences.addRevision(seq, c, &Revision{Definition: *d, Key: op.Key, Rule: compiled, RestartCount: restartCount, IsRestart: isRestart})
	s.tenants.saveTenant(c.Tenant, tenant)
	return newOutputResult(op, DefineResult{Changed: true})
}

func (s *sequenceStore) addRevision(seq *Sequence, c *Command, r *Revision) {
	seq.Revision++
	r.Serial = seq.Revision
	r.Tenant = c.Tenant
	r.Time = s.now
	r.Attribution = c.Attribution
	// The key is derived, so that it is the same for a sequence that is created again after a restore from
	// a backup that predates it.
	name := computeDigest(r.Tenant, r.Key)
	r.Secret = sha256.Sum256(slices.Concat(s.meta.Seed, name[:]))
	s.save(tableRevision.getSequencePrefix(seq.ID).appendUint32(r.Serial), r)
	s.revisions.Add(revisionKey{seq.ID, r.Serial}, r)
	s.namespaces.moveNamespace(seq, r)
	seq.Current = r
	s.saveSequence(seq)
}
