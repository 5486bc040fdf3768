package rule

import "example.com/numero/internal/catalog"

// DefinitionError reports an invalid definition, or an invalid edit of one.
type DefinitionError struct {
	Field   string
	Message catalog.Message
}

func (e *DefinitionError) Error() string { return e.Field + ": " + e.Message.String() }

// InputError reports a caller's variable, date or number that a rule does not accept.
type InputError struct {
	Field   string
	Message catalog.Message
}

func (e *InputError) Error() string { return e.Field + ": " + e.Message.String() }

// Collision reports that a definition could print a number twice.
type Collision struct {
	Field string
	// Message includes the example and the advice.
	Message catalog.Message
	// Text is a number that two requests print, and Requests describes them. Both
	// are zero if the analysis found neither a proof of safety nor an example.
	Text     string
	Requests [2]catalog.Message
}

func (e *Collision) Error() string { return e.Field + ": " + e.Message.String() }

func newDefinitionError(field string, message catalog.Message) error {
	return &DefinitionError{Field: field, Message: message}
}

func newFormatError(message catalog.Message) error { return newDefinitionError("format", message) }

func newInputError(field string, message catalog.Message) *InputError {
	return &InputError{Field: field, Message: message}
}

func newCollision(field string, message catalog.Message) *Collision {
	return &Collision{Field: field, Message: message}
}

func describeLength(characterCount int) catalog.Message {
	if characterCount == 1 {
		return catalog.OneCharacter()
	}
	return catalog.CharacterCount(characterCount)
}
