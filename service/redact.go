package service

import (
	"example.com/numero/internal/catalog"
)

// canListScopes reports whether the principal may learn the scopes of its sequences.
func (p Principal) canListScopes() bool { return p.Authorize(PermissionAudit) == nil }

// redactError removes from an error of the state machine the name of a scope or
// sequence that the principal may not see. It returns any other error unchanged.
func (p Principal) redactError(err error) error {
	if err == nil {
		return nil
	}
	redacted := *ConvertError(err)
	arguments := redacted.Message.Arguments
	switch {
	case redacted.Message.ID == catalog.NumberOfNeighbour("", "", "").ID && !p.canAccessSequence(arguments[1].Text):
		redacted.Message = catalog.NumberOfHiddenNeighbour(arguments[0].Text, arguments[2].Text)
	case redacted.Message.ID == catalog.ScopeLooksLike("", "").ID && !p.canListScopes():
		redacted.Message = catalog.ScopeLooksLikeUnnamed(arguments[0].Text)
	default:
		return err
	}
	return &redacted
}
