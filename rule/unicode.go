package rule

import (
	"fmt"
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/cases"
	"golang.org/x/text/unicode/norm"

	"example.com/numero/internal/catalog"
)

// Only this file uses Unicode tables. They change between builds, so the node
// that receives a call runs it, and replicates what comes out.

// MaxVarBytes bounds the text of a variable.
const MaxVarBytes = 255

// Var is a caller's variable.
type Var struct {
	Name string `cbor:"1,keyasint,omitempty"`
	// Text is printed.
	Text string `cbor:"2,keyasint,omitempty"`
	// Key is Text with its case folded. Values with one Key share a counter.
	Key string `cbor:"3,keyasint,omitempty"`
}

// NewVar checks, trims, normalizes and folds a caller's variable.
func NewVar(name, text string) (Var, error) {
	v, err := newVar(name, text)
	if err != nil {
		return Var{}, err
	}
	return v, nil
}

func newVar(name, text string) (Var, *InputError) {
	if !isValidName(name) {
		return Var{}, newInputError("vars", catalog.VariableInvalidName(name, maxNameLength))
	}
	v := foldVar(name, text)
	if message, found := findInvalidCharacter(v.Text); found {
		return Var{}, newInputError("vars."+name, message)
	}
	if len(v.Text) > MaxVarBytes {
		return Var{}, newInputError("vars."+name, catalog.VariableTooManyBytes(len(v.Text), MaxVarBytes))
	}
	return v, nil
}

func foldVar(name, text string) Var {
	text = strings.TrimSpace(text)
	if isASCII(text) || !utf8.ValidString(text) {
		return Var{Name: name, Text: text, Key: lowerASCII(text)}
	}
	folded := cases.Fold().String(norm.NFD.String(text))
	return Var{Name: name, Text: norm.NFC.String(text), Key: norm.NFC.String(folded)}
}

// CheckText refuses invalid UTF-8, control characters and unassigned code
// points. The caller names the field of the *InputError.
func CheckText(text string) error {
	if message, found := findInvalidCharacter(text); found {
		return newInputError("text", message)
	}
	return nil
}

// findInvalidCharacter describes the first character that CheckText refuses.
func findInvalidCharacter(text string) (message catalog.Message, found bool) {
	for offset, c := range text {
		switch {
		case ' ' <= c && c <= '~':
		case c == utf8.RuneError:
			return catalog.TextInvalidUTF8(getCharacterPosition(text, text[offset:])), true
		case unicode.In(c, unicode.Cc, unicode.Zl, unicode.Zp):
			return catalog.TextControlCharacter(getCharacterPosition(text, text[offset:]), fmt.Sprintf("%U", c)), true
		case unicode.Is(unicode.Cn, c):
			return catalog.TextUnassignedCodePoint(getCharacterPosition(text, text[offset:]), fmt.Sprintf("%U", c), unicode.Version), true
		}
	}
	return catalog.Message{}, false
}

// isNormal reports whether NewVar would leave a text as it is.
func isNormal(text string) bool {
	return len(strings.TrimSpace(text)) == len(text) && (isASCII(text) || norm.NFC.IsNormalString(text))
}
