package fsm

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"
)

// auditedOperation is an Operation that the audit log records if it succeeds. To
// have an operation recorded, give it this method.
type auditedOperation interface {
	// describeAction is called before apply, and must change nothing. It sets the
	// record's Action, Tenant, Target and Detail, or no Action if the operation
	// will have no effect. Its text is stored, so it must be the same in every build.
	describeAction(s *state, c *Command) AuditRecord
}

// applyAudited applies an operation and records it.
func (s *state) applyAudited(op auditedOperation, c *Command) Result {
	record := op.describeAction(s, c)
	tenantCount := s.meta.TenantCount
	result := c.Operation.apply(s, c)
	if s.meta.TenantCount != tenantCount {
		s.auditLog.appendAction(AuditRecord{Action: actionCreateTenant, Tenant: record.Tenant, Target: record.Tenant}, c.Attribution)
	}
	if result.Error == nil && !result.Replayed && record.Action != "" {
		s.auditLog.appendAction(record, c.Attribution)
	}
	return result
}

// RecordAction adds to the audit log an action on the cluster that is no command
// of its own, such as the download of a backup.
type RecordAction struct {
	Action Action `cbor:"1,keyasint"`
	Target string `cbor:"2,keyasint,omitempty"`
	Detail string `cbor:"3,keyasint,omitempty"`
}

func (*RecordAction) opcode() opcode { return opRecordAction }

func (*RecordAction) apply(*state, *Command) Result { return Result{} }

func (op *RecordAction) describeAction(*state, *Command) AuditRecord {
	return AuditRecord{Action: op.Action, Target: op.Target, Detail: op.Detail}
}

func (op *Define) describeAction(s *state, c *Command) AuditRecord {
	record := AuditRecord{Action: "sequence.create", Tenant: c.Tenant, Target: op.Key, Detail: fmt.Sprint("revision=", op.Basis.Revision+1)}
	if seq := s.sequences.findSequence(c.Tenant, op.Key); seq != nil && !seq.Current.Deleted {
		record.Action = "sequence.update"
		if isSameEncoding(&seq.Current.Definition, &op.Definition) {
			record.Action = ""
		}
		if s.sequences.getRestartCount(seq, op) != seq.Current.RestartCount {
			record.Action = "sequence.restart"
		}
	}
	return record
}

func (op *Delete) describeAction(_ *state, c *Command) AuditRecord {
	return AuditRecord{Action: "sequence.delete", Tenant: c.Tenant, Target: op.Key, Detail: fmt.Sprint("force=", op.Force)}
}

func (op *Close) describeAction(s *state, c *Command) AuditRecord {
	record := AuditRecord{Action: "period.close", Tenant: c.Tenant, Target: op.Sequence}
	record.Detail = fmt.Sprintf("through=%s all_scopes=%t", op.Through, op.Scope == "")
	seq := s.sequences.findSequence(c.Tenant, op.Sequence)
	if seq != nil && op.Through+1 < op.getFirstOpenDay(s, seq) {
		record.Action = "period.reopen"
	}
	return record
}

func (op *Erase) describeAction(_ *state, c *Command) AuditRecord {
	match := &op.Match
	detail := fmt.Sprintf("by_scope=%t by_vars=%t by_reference=%t by_actor=%t", match.Scope != nil, match.Vars != nil, match.Reference != nil, match.Actor != nil)
	return AuditRecord{Action: "ledger.erase", Tenant: c.Tenant, Target: op.Sequence, Detail: detail}
}

func (op *CreateToken) describeAction(*state, *Command) AuditRecord {
	return describeTokenAction("token.create", &op.Token)
}

func (op *RevokeToken) describeAction(s *state, _ *Command) AuditRecord {
	token := s.tokens.set.get(op.ID)
	if token == nil {
		return AuditRecord{}
	}
	return describeTokenAction("token.revoke", token)
}

func describeTokenAction(action Action, token *Token) AuditRecord {
	detail := fmt.Sprintf("id=%s role=%s", token.Hash.ID(), token.Role)
	if token.Sequence != "" {
		detail += " sequence=" + token.Sequence
	}
	if len(token.Scopes) > 0 {
		detail += fmt.Sprint(" scope_count=", len(token.Scopes))
	}
	if token.ExpiresAt != 0 {
		detail += " expires_at=" + time.UnixMilli(token.ExpiresAt).UTC().Format(time.RFC3339)
	}
	return AuditRecord{Action: action, Tenant: token.Tenant, Target: token.Name, Detail: detail}
}

func (*DeleteTenant) describeAction(_ *state, c *Command) AuditRecord {
	return AuditRecord{Action: "tenant.delete", Tenant: c.Tenant, Target: c.Tenant}
}

func (*SealForFinalBackup) describeAction(s *state, _ *Command) AuditRecord {
	if s.meta.Seal != nil {
		return AuditRecord{}
	}
	return AuditRecord{Action: "cluster.seal", Detail: "reason=" + string(SealFinal)}
}

func (op *Unseal) describeAction(*state, *Command) AuditRecord {
	details := []string{fmt.Sprint("skip=", op.Skip)}
	for _, sequence := range slices.Sorted(maps.Keys(op.Sequences)) {
		details = append(details, fmt.Sprint(sequence, "=", op.Sequences[sequence]))
	}
	return AuditRecord{Action: "cluster.unseal", Detail: strings.Join(details, " ")}
}

func (op *LiftFloor) describeAction(*state, *Command) AuditRecord {
	return AuditRecord{Action: "cluster.lift_floor", Detail: strings.Join(op.Sequences, " ")}
}
