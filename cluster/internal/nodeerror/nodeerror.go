// Package nodeerror declares the errors that a node's components share. Package
// cluster exports and documents those that reach its callers.
package nodeerror

import (
	"errors"

	"example.com/numero/internal/catalog"
)

// The kinds of error, for errors.Is.
var (
	ErrNoLeader       = errors.New("the cluster has no leader; try again, and check that most of its nodes are up")
	ErrOutcomeUnknown = errors.New("the call may or may not have taken effect; retry it with the same idempotency key")
	ErrOverloaded     = errors.New("too many calls are waiting; try again shortly")
	ErrTooLarge       = errors.New("the call is too large; split it")
	ErrNoCluster      = errors.New("this node is in no cluster yet; run `numero cluster init` once, or `numero cluster join`")
	ErrRemoved        = errors.New("this node was removed from its cluster")
	ErrStopping       = errors.New("this node is stopping; call another")
	ErrUpgradePending = errors.New("a member runs a version too old for this call; finish upgrading every node")
	ErrCatchingUp     = errors.New("this node is still catching up with the leader; try again, or call another")
	ErrRefused        = errors.New("refused")
	ErrUnknownMember  = errors.New("no such member")
	// ErrNotLeader is returned by a node that did nothing because it is not the leader.
	ErrNotLeader = errors.New("not the leader")
)

// Error matches its kinds with errors.Is, and has its own message.
type Error struct {
	kinds   []error
	message catalog.Message
}

// New returns an error that matches each of kinds.
func New(message catalog.Message, kinds ...error) error {
	return &Error{kinds: kinds, message: message}
}

// NewRefusedError returns an error that matches ErrRefused and each of causes.
func NewRefusedError(message catalog.Message, causes ...error) error {
	return New(message, append(causes, ErrRefused)...)
}

func (e *Error) Error() string   { return e.message.String() }
func (e *Error) Unwrap() []error { return e.kinds }

// GetMessage returns the text in a form that can be localized.
func (e *Error) GetMessage() catalog.Message { return e.message }

// GetMessage returns the message of err, or its text if it has none.
func GetMessage(err error) catalog.Message {
	if described, ok := errors.AsType[*Error](err); ok {
		return described.message
	}
	return catalog.Verbatim(err.Error())
}

// Handler stops the node after an error from which it cannot recover. Its
// methods do not block, and only the first error is kept.
type Handler interface {
	// Stop stops the node with cause as the reason.
	Stop(cause error)
	// ReportStorageFailure stops the node because operation failed on its disk.
	ReportStorageFailure(operation string, err error)
}
