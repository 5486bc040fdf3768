package service

import (
	"context"
	"errors"

	"example.com/numero/api"
	"example.com/numero/cluster"
	"example.com/numero/fsm"
	"example.com/numero/internal/catalog"
	"example.com/numero/internal/errorcode"
	"example.com/numero/rule"
)

// Error is the failure of an operation, independent of protocol and language.
type Error struct {
	Code    api.Code
	Message catalog.Message
	// Field, Item and Numbers are those of api.Problem.
	Field     string
	Item      *int
	Numbers   []string
	collision *rule.Collision
}

// NewError returns an error about a field of the request, which may be empty.
func NewError(code api.Code, field string, message catalog.Message) *Error {
	return &Error{Code: code, Field: field, Message: message}
}

func (e *Error) Error() string { return e.Message.String() + " (" + string(e.Code) + ")" }

// Unwrap makes errors.Is match the error's Code.
func (e *Error) Unwrap() error { return e.Code }

// Localize returns the error as a problem with title and detail in language.
func (e *Error) Localize(language catalog.Language) *api.Problem {
	problem := api.NewProblem(e.Code, e.Message.Localize(language))
	problem.Title = catalog.GetStatusTitle(problem.Status, language)
	problem.Field, problem.Item, problem.Numbers = e.Field, e.Item, e.Numbers
	if e.collision != nil {
		requests := e.collision.Requests
		problem.Collision = &api.Collision{Text: e.collision.Text, First: requests[0].Localize(language), Second: requests[1].Localize(language)}
	}
	return problem
}

// NewInvalidError returns an error with the code invalid_request.
func NewInvalidError(field string, message catalog.Message) error {
	return NewError(errorcode.InvalidRequest, field, message)
}

func newForbiddenError(message catalog.Message) error {
	return NewError(errorcode.Forbidden, "", message)
}

func newUnauthenticatedError(message catalog.Message) error {
	return NewError(errorcode.Unauthenticated, "", message)
}

// nodeErrors gives the code of each sentinel error of the lower layers, and its
// message unless every instance has its own.
var nodeErrors = []struct {
	sentinel error
	code     api.Code
	message  catalog.Message
}{
	{cluster.ErrOutcomeUnknown, errorcode.OutcomeUnknown, catalog.NodeOutcomeUnknown()},
	{cluster.ErrOverloaded, errorcode.Overloaded, catalog.NodeQueueFull()},
	{cluster.ErrTooLarge, errorcode.TooLarge, catalog.NodeCommandTooLarge()},
	{cluster.ErrRefused, errorcode.Conflict, catalog.Message{}},
	{cluster.ErrUpgradePending, errorcode.Conflict, catalog.NodeUpgradePending()},
	{cluster.ErrUnknownMember, errorcode.NotFound, catalog.Message{}},
	{cluster.ErrNoLeader, errorcode.NoLeader, catalog.NodeHasNoLeader()},
	{cluster.ErrNoCluster, errorcode.NoLeader, catalog.NodeHasNoCluster()},
	{cluster.ErrRemoved, errorcode.NoLeader, catalog.NodeRemoved()},
	{cluster.ErrStopping, errorcode.NoLeader, catalog.NodeStopping()},
	{cluster.ErrCatchingUp, errorcode.NoLeader, catalog.NodeCatchingUp()},
	{fsm.ErrClosed, errorcode.NoLeader, catalog.NodeStopping()},
	{context.DeadlineExceeded, errorcode.OutcomeUnknown, catalog.NodeOutcomeUnknown()},
	{context.Canceled, errorcode.TimedOut, catalog.RequestCanceled()},
}

// messageError is an error of a lower layer that has a catalog message.
type messageError interface {
	error
	GetMessage() catalog.Message
}

// ConvertError returns the *Error that stands for err, which must not be nil.
// An unexpected error gets the code internal and a message that hides its text,
// so the caller should log err.
func ConvertError(err error) *Error {
	if converted, ok := errors.AsType[*Error](err); ok {
		return converted
	}
	if commandError, ok := errors.AsType[*fsm.CommandError](err); ok {
		return &Error{Code: commandError.Code, Message: commandError.Message, Field: commandError.Field, Item: commandError.Item}
	}
	if converted := convertRuleError(err); converted != nil {
		return converted
	}
	for _, known := range nodeErrors {
		if errors.Is(err, known.sentinel) {
			return NewError(known.code, "", selectMessage(err, known.sentinel, known.message))
		}
	}
	return NewError(errorcode.Internal, "", catalog.InternalError())
}

// selectMessage returns sentinelMessage only if err adds no text to sentinel.
func selectMessage(err, sentinel error, sentinelMessage catalog.Message) catalog.Message {
	if described, ok := errors.AsType[messageError](err); ok {
		return described.GetMessage()
	}
	if sentinelMessage.ID != "" && err.Error() == sentinel.Error() {
		return sentinelMessage
	}
	return catalog.Verbatim(err.Error())
}

// convertRuleError returns nil unless err is an error of package rule.
func convertRuleError(err error) *Error {
	if input, ok := errors.AsType[*rule.InputError](err); ok {
		return newFieldError(errorcode.InvalidRequest, input.Field, input.Message)
	}
	if definition, ok := errors.AsType[*rule.DefinitionError](err); ok {
		return newFieldError(errorcode.InvalidDefinition, definition.Field, definition.Message)
	}
	collision, ok := errors.AsType[*rule.Collision](err)
	if !ok {
		return nil
	}
	converted := NewError(errorcode.UnsafeDefinition, collision.Field, collision.Message)
	if collision.Text != "" {
		converted.collision = collision
	}
	return converted
}

// newFieldError prefixes message with the label of field.
func newFieldError(code api.Code, field string, message catalog.Message) *Error {
	return NewError(code, field, catalog.FieldError(catalog.FieldLabel(field), message))
}

func hasCode(err error, code api.Code) bool { return err != nil && ConvertError(err).Code == code }

// setItemIndex attributes err to one item of a list in the request.
func setItemIndex(index int, err error) error {
	converted := ConvertError(err)
	converted.Item = &index
	return converted
}

// clearItemIndex removes the item index from the error of a request that has no list.
func clearItemIndex(err error) error {
	converted := ConvertError(err)
	if converted.Item == nil {
		return err
	}
	converted.Item = nil
	return converted
}

// markCommitted converts an error that occurred after the commit of a command,
// so that the client does not conclude that the command had no effect.
func markCommitted(err error) error {
	if hasCode(err, errorcode.NoLeader) || errors.Is(err, context.Canceled) {
		return cluster.ErrOutcomeUnknown
	}
	return err
}

// setErrorField attributes a *rule.InputError to field.
func setErrorField(field string, err error) error {
	if input, ok := errors.AsType[*rule.InputError](err); ok {
		input.Field = field
	}
	return err
}
