package service

import (
	"cmp"
	"context"
	"errors"
	"strconv"
	"strings"

	"example.com/numero/api"
	"example.com/numero/cluster"
	"example.com/numero/fsm"
)

// clusterName is the caller of an action that no token made, and the target of an
// action on the whole cluster.
const clusterName = "cluster"

// AuditLogQuery selects a page of the audit log.
type AuditLogQuery struct {
	// Action is an action such as token.create, a resource such as token, or empty for all.
	Action     string
	Descending bool
	PageRequest
}

// ListActions returns the audit log, oldest first. A principal that is bound to a
// tenant, or names one, gets only that tenant's actions.
func (a *Audit) ListActions(ctx context.Context, principal Principal, query AuditLogQuery) (api.Page[api.AuditRecord], error) {
	return a.executor.run(ctx, principal, PermissionReadAuditLog, func(e *execution) (api.Page[api.AuditRecord], error) {
		var tenant string
		if principal.token.Tenant != "" || principal.isTenantExplicit {
			tenant = principal.tenant
		}
		return readPage(e, query.PageRequest, func(view *fsm.View, page pageRange) ([]api.AuditRecord, pageCursor, error) {
			if query.Descending {
				view = view.Descending()
			}
			records, next, err := view.ListAuditLog(tenant, page.item, page.size, func(record *fsm.AuditRecord) bool {
				resource, _, _ := strings.Cut(string(record.Action), ".")
				return query.Action == "" || query.Action == resource || query.Action == string(record.Action)
			})
			return convertSlice(records, convertAuditRecord), pageCursor{item: next}, err
		})
	})
}

func convertAuditRecord(record fsm.AuditRecord) api.AuditRecord {
	return api.AuditRecord{
		ID: strconv.FormatInt(record.Serial, 10), Time: convertTime(record.Time), Action: string(record.Action),
		Caller: cmp.Or(record.Caller, clusterName), CallerID: record.TokenID.String(), Source: record.Source,
		Tenant: record.Tenant, Target: cmp.Or(record.Target, clusterName), Detail: record.Detail,
	}
}

// recordAction adds an action that is no command to the audit log. A cluster that
// is not yet upgraded has no audit log, and that is no error.
func (e *execution) recordAction(action fsm.Action, target string) error {
	_, err := e.submit(api.Attribution{}, &fsm.RecordAction{Action: action, Target: target})
	if errors.Is(err, cluster.ErrUpgradePending) {
		return nil
	}
	return err
}

// recordFinishedAction is recordAction for an action that has taken effect, so an
// error tells the client that the outcome is unknown.
func (e *execution) recordFinishedAction(action fsm.Action, target string) error {
	return markCommitted(e.recordAction(action, target))
}
