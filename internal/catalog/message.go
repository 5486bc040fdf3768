// Package catalog holds the text of every error and warning, in each supported
// language. Code passes a Message, which is an id and typed arguments, and only
// the interface that answers a request formats it. So text is never replicated,
// and rewording it changes no state hash.
//
// Each messages_*.go file declares the messages of one topic. A message that
// the state machine returns is stored, so its id and the types of its arguments
// are part of the storage format.
package catalog

import (
	"fmt"
	"strconv"
	"strings"
)

// Message identifies a catalog entry and supplies its arguments.
type Message struct {
	ID        string     `cbor:"1,keyasint"`
	Arguments []Argument `cbor:"2,keyasint,omitempty"`
}

// Argument is an integer, a nested message or, if neither is set, a text.
type Argument struct {
	Text    string   `cbor:"1,keyasint,omitempty"`
	Integer *int64   `cbor:"2,keyasint,omitzero"`
	Message *Message `cbor:"3,keyasint,omitzero"`
}

// String returns the English text.
func (m Message) String() string { return m.Localize(English) }

// Localize returns the text in a language. A message that a newer build
// defined is shown as its id and arguments.
func (m Message) Localize(language Language) string {
	entry, found := entries[m.ID]
	if !found {
		return m.ID + m.formatArguments(language)
	}
	return m.Expand(entry.templates.selectTemplate(language), language)
}

// Expand substitutes the arguments into a fmt template. Nested messages are
// localized in the given language.
func (m Message) Expand(template string, language Language) string {
	operands := make([]any, len(m.Arguments))
	for index, argument := range m.Arguments {
		switch {
		case argument.Integer != nil:
			operands[index] = *argument.Integer
		case argument.Message != nil:
			operands[index] = argument.Message.Localize(language)
		default:
			operands[index] = argument.Text
		}
	}
	return fmt.Sprintf(template, operands...)
}

func (m Message) formatArguments(language Language) string {
	var template strings.Builder
	for index := range m.Arguments {
		template.WriteString(" %[" + strconv.Itoa(index+1) + "]v")
	}
	return m.Expand(template.String(), language)
}

// Verbatim wraps text that has no translation, such as an operating system
// error or an error that format 1 stored as text.
var Verbatim = define1[string]("verbatim", templates{en: "%[1]s", zh: "%[1]s", ru: "%[1]s"})

// GetVerbatimText returns the text of a message that Verbatim created.
func (m Message) GetVerbatimText() (text string, ok bool) {
	if m.ID != "verbatim" || len(m.Arguments) != 1 {
		return "", false
	}
	return m.Arguments[0].Text, true
}
