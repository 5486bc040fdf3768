package cluster

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/cockroachdb/pebble/v2"

	"example.com/numero/cluster/internal/datadir"
	"example.com/numero/cluster/internal/nodeerror"
	"example.com/numero/internal/catalog"
)

// Errors of a Node. After any but ErrOutcomeUnknown, a command was not applied and
// never will be. An error that has its own text also has the method
// GetMessage() catalog.Message.
var (
	ErrNoLeader       = nodeerror.ErrNoLeader
	ErrOutcomeUnknown = nodeerror.ErrOutcomeUnknown
	ErrOverloaded     = nodeerror.ErrOverloaded
	ErrTooLarge       = nodeerror.ErrTooLarge
	ErrNoCluster      = nodeerror.ErrNoCluster
	ErrRemoved        = nodeerror.ErrRemoved
	ErrStopping       = nodeerror.ErrStopping
	ErrUpgradePending = nodeerror.ErrUpgradePending
	// ErrCatchingUp means that this node's state lags too much to be read.
	ErrCatchingUp = nodeerror.ErrCatchingUp
	// ErrRefused matches an operator's request that is unsafe or cannot be met
	// in the cluster's current state. The error's text says why.
	ErrRefused = nodeerror.ErrRefused
	// ErrUnknownMember matches a request that names no member.
	ErrUnknownMember = nodeerror.ErrUnknownMember
)

// errStorage matches the error of a node that stopped because of its disk.
var errStorage = errors.New("storage failed")

// failureHandler is the nodeerror.Handler of a node.
type failureHandler struct {
	cancel    context.CancelCauseFunc
	directory *datadir.Dir
}

func (h failureHandler) Stop(cause error) { h.cancel(cause) }

func (h failureHandler) ReportStorageFailure(operation string, err error) {
	cause := fmt.Errorf("%s in %s failed: %w; check the disk's space and health, then start the node again", operation, h.directory.GetPath(), err)
	if pebble.IsCorruptionError(err) { // a restart would not help
		cause = newDamagedError(h.directory, "", err)
	}
	h.cancel(nodeerror.New(catalog.Verbatim(cause.Error()), errStorage))
}

// newDamagedError returns a one-line error about a file or subdirectory of the data directory.
func newDamagedError(directory *datadir.Dir, name string, cause error) error {
	return fmt.Errorf("%s is damaged: %s; move %s aside and start the node empty so that it rejoins, or restore a backup if it was the last",
		directory.GetPath(name), strings.Join(strings.Fields(cause.Error()), " "), directory.GetPath())
}
