package fsm

import "fmt"

// Action names an administrative action, as RESOURCE.VERB. The names are stored and shown.
type Action string

// The actions that are not commands of their own. Each command names its action in describeAction.
const (
	ActionDownloadBackup     Action = "backup.download"
	ActionInitCluster        Action = "cluster.init"
	ActionAddMember          Action = "member.add"
	ActionRemoveMember       Action = "member.remove"
	ActionJoinCluster        Action = "cluster.join"
	ActionLeaveCluster       Action = "cluster.leave"
	ActionTransferLeadership Action = "cluster.transfer"
	actionCreateTenant       Action = "tenant.create"
)

// AuditRecord is one line of the audit log. It is never changed or deleted, so it
// holds no text that erasure would have to remove: no scope, reference or actor.
type AuditRecord struct {
	Action Action `cbor:"1,keyasint"`
	// Tenant is empty for an action on the cluster as a whole.
	Tenant string `cbor:"2,keyasint,omitempty"`
	Target string `cbor:"3,keyasint,omitempty"`
	// Detail is a list of name=value pairs.
	Detail string `cbor:"4,keyasint,omitempty"`

	// These are filled in when the record is appended. Serial counts the cluster's records.
	Serial  int64   `cbor:"-"`
	Time    int64   `cbor:"5,keyasint"`
	Caller  string  `cbor:"6,keyasint,omitempty"`
	TokenID TokenID `cbor:"7,keyasint,omitempty"`
	Source  string  `cbor:"8,keyasint,omitempty"`
}

// auditLog holds the record of administrative actions. It outlives tenants.
//
//	tableAuditLog        serial                          ->  AuditRecord
//	tableTenantAuditLog  digest of tenant name | serial  ->  nothing
type auditLog struct {
	*state
}

func getTenantAuditLogPrefix(tenant string) key {
	return tableTenantAuditLog.getPrefix().appendDigest(computeDigest(tenant))
}

func (s *auditLog) appendAction(record AuditRecord, attribution Attribution) {
	if !s.meta.keepsAuditLog() {
		return
	}
	s.meta.Audit.ActionCount++
	if record.Time == 0 {
		record.Time = s.now
	}
	record.Caller, record.TokenID, record.Source = attribution.Caller, attribution.TokenID, attribution.Source
	s.save(tableAuditLog.getPrefix().appendInt64(s.meta.Audit.ActionCount), &record)
	if record.Tenant != "" {
		s.put(getTenantAuditLogPrefix(record.Tenant).appendInt64(s.meta.Audit.ActionCount), nil)
	}
}

// recordReseal adds a restore or a recovery, which runs offline and has no clock,
// with the time of the state that it kept.
func (s *auditLog) recordReseal(seal *Seal, options ResealOptions) {
	s.appendAction(AuditRecord{
		Action: "cluster." + Action(options.Reason),
		Time:   seal.AsOf,
		Target: options.Cluster,
		Detail: fmt.Sprintf("source=%s complete=%t fork=%t", options.SourceCluster, seal.Complete, options.Independent),
	}, Attribution{})
}

// ListAuditLog lists the actions that keep accepts, oldest first: a tenant's or,
// if tenant is empty, all.
func (v *View) ListAuditLog(tenant string, after Cursor, limit int, keep func(*AuditRecord) bool) ([]AuditRecord, Cursor, error) {
	prefix := tableAuditLog.getPrefix()
	if tenant != "" {
		prefix = getTenantAuditLogPrefix(tenant)
	}
	return v.listPage(prefix, after, limit, func(k key, _ []byte) (AuditRecord, bool) {
		record, _ := v.state.load[AuditRecord](tableAuditLog.getPrefix().appendInt64(k.parseLastInt64()))
		record.Serial = k.parseLastInt64()
		return record, keep(&record)
	})
}
