package service

import (
	"example.com/numero/api"
	"example.com/numero/internal/catalog"
)

// WarningHandler receives the warnings that any write can have, whatever its result type.
type WarningHandler interface {
	// HandleWarning is called on the operation's goroutine, before the operation returns.
	HandleWarning(api.Warning)
}

// WithWarningHandler returns the principal with a handler for the warnings of its operations.
func (p Principal) WithWarningHandler(handler WarningHandler) Principal {
	p.warningHandler = handler
	return p
}

// waitForArchive delays the success of an operation that no skip could make up
// for until an archive has it. The operation is committed, so a timeout is only a warning.
func (e *execution) waitForArchive() {
	if !e.requiresArchive {
		return
	}
	err := e.node.WaitArchived(e.ctx, e.writtenIndex)
	if err != nil && e.principal.warningHandler != nil {
		e.principal.warningHandler.HandleWarning(e.principal.newWarning(api.WarningNotArchived, catalog.CommandNotArchived()))
	}
}
