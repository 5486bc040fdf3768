package fsm

import (
	"errors"

	"example.com/numero/internal/catalog"
	"example.com/numero/internal/errorcode"
	"example.com/numero/rule"
)

// CommandError is why a command was rejected. It is replicated state, so it holds
// a message id and arguments, and no formatted text.
type CommandError struct {
	Code    errorcode.Code
	Message catalog.Message
	// Field names the request field that caused the error, if any.
	Field string
	// Item is the index of the item or row that caused the error, if the command has a list.
	Item *int
}

// storedError is the encoding of a CommandError. It has either Text or Message.
type storedError struct {
	Code    errorcode.Code   `cbor:"1,keyasint"`
	Text    string           `cbor:"2,keyasint,omitempty"`
	Field   string           `cbor:"3,keyasint,omitempty"`
	Item    *int             `cbor:"4,keyasint,omitzero"`
	Message *catalog.Message `cbor:"5,keyasint,omitzero"`
}

// MarshalCBOR implements cbor.Marshaler.
func (e CommandError) MarshalCBOR() ([]byte, error) {
	stored := storedError{Code: e.Code, Field: e.Field, Item: e.Item, Message: &e.Message}
	if text, ok := e.Message.GetVerbatimText(); ok {
		stored.Text, stored.Message = text, nil
	}
	return cborEncoder.Marshal(stored)
}

// UnmarshalCBOR implements cbor.Unmarshaler.
func (e *CommandError) UnmarshalCBOR(data []byte) error {
	var stored storedError
	if err := cborDecoder.Unmarshal(data, &stored); err != nil {
		return err
	}
	*e = CommandError{Code: stored.Code, Message: catalog.Verbatim(stored.Text), Field: stored.Field, Item: stored.Item}
	if stored.Message != nil {
		e.Message = *stored.Message
	}
	return nil
}

// Error returns the English text. Apply must not call it.
func (e *CommandError) Error() string { return e.Message.String() }

// Unwrap makes errors.Is match the error's Code.
func (e *CommandError) Unwrap() error { return e.Code }

func newError(code errorcode.Code, message catalog.Message) *CommandError {
	return &CommandError{Code: code, Message: message}
}

func newStaleError() *CommandError { return newError(errorcode.Stale, catalog.CommandStale()) }

func (e *CommandError) withField(field string) *CommandError {
	e.Field = field
	return e
}

// convertRuleError converts an error of package rule. It returns nil for nil.
func convertRuleError(err error) *CommandError {
	if err == nil {
		return nil
	}
	if e, ok := errors.AsType[*rule.InputError](err); ok {
		return newError(errorcode.InvalidRequest, e.Message).withField(e.Field)
	}
	if e, ok := errors.AsType[*rule.DefinitionError](err); ok {
		return newError(errorcode.InvalidDefinition, e.Message).withField(e.Field)
	}
	return newError(errorcode.InvalidRequest, catalog.Verbatim(err.Error()))
}
