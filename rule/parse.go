package rule

import (
	"strconv"
	"strings"
	"unicode/utf8"

	"example.com/numero/internal/catalog"
)

type partKind uint8

const (
	literalPart partKind = iota
	datePart
	variablePart
	checkPart
	seqPart
	randomPart
	uuidPart
)

// part is a token of a format, or the text between two tokens.
type part struct {
	kind partKind
	// text is what a literal prints, or a token as it is written.
	text string
	// formatOffset is, for a body, the byte offset of its token in the format.
	formatOffset int
	// width counts characters. It is a minimum for seq and for spellings, and 0 for a variable.
	width int
	field field
	// spellings has the text of each value of field, from 1, unless that is zero-padded digits.
	spellings []string
	variable  *variable
	check     *checkMethod
	// alphabet has the characters of a random body, or of a seq without a mask.
	// alphabetName is as the token spells it, which may be empty.
	alphabet, alphabetName string
	mask                   *mask
}

// isBody reports whether the part prints the counter's value.
func (p *part) isBody() bool { return p.kind >= seqPart }

// parseFormat splits a format into its parts, exactly one of which is a body.
func parseFormat(format string) ([]part, error) {
	switch length := utf8.RuneCountInString(format); {
	case length == 0:
		return nil, newFormatError(catalog.FormatRequired())
	case length > MaxFormatLength:
		return nil, newFormatError(catalog.FormatTooLong(length, MaxFormatLength))
	case !utf8.ValidString(format):
		return nil, newFormatError(catalog.FormatInvalidUTF8())
	}
	var parts []part
	for rest := format; rest != ""; {
		brace := strings.IndexAny(rest, "{}")
		switch {
		case brace < 0:
			parts, rest = appendLiteral(parts, rest), ""
		case brace > 0:
			parts, rest = appendLiteral(parts, rest[:brace]), rest[brace:]
		case len(rest) > 1 && rest[1] == rest[0]:
			parts, rest = appendLiteral(parts, rest[:1]), rest[2:]
		case rest[0] == '}':
			return nil, newFormatError(catalog.FormatUnmatchedClosingBrace(getCharacterPosition(format, rest)))
		default:
			token, after, closed := strings.Cut(rest[1:], "}")
			if !closed || strings.Contains(token, "{") {
				return nil, newFormatError(catalog.FormatUnmatchedOpeningBrace(getCharacterPosition(format, rest)))
			}
			var err error
			parts, err = appendToken(parts, token)
			if err != nil {
				return nil, err
			}
			parts[len(parts)-1].formatOffset = len(format) - len(rest)
			rest = after
		}
	}
	return parts, checkOneBody(format, parts)
}

// getCharacterPosition returns the 1-based position, in characters, at which rest begins in text.
func getCharacterPosition(text, rest string) int {
	return utf8.RuneCountInString(text[:len(text)-len(rest)]) + 1
}

func checkOneBody(format string, parts []part) error {
	var bodies []string
	for _, p := range parts {
		if p.isBody() {
			bodies = append(bodies, p.text)
		}
	}
	switch len(bodies) {
	case 0:
		return newFormatError(describeMissingBody(format))
	case 1:
		return nil
	default:
		return newFormatError(catalog.FormatWithTwoBodies(bodies[0], bodies[1]))
	}
}

func appendLiteral(parts []part, text string) []part {
	if len(parts) == 0 || parts[len(parts)-1].kind != literalPart {
		parts = append(parts, part{kind: literalPart})
	}
	last := &parts[len(parts)-1]
	last.text += text
	last.width += utf8.RuneCountInString(text)
	return parts
}

// appendToken parses the text between a pair of braces.
func appendToken(parts []part, token string) ([]part, error) {
	p := part{text: "{" + token + "}"}
	var err error
	switch name, options, hasOptions := strings.Cut(token, ":"); {
	case strings.HasPrefix(token, "$"):
		p.kind = variablePart
		p.variable, err = parseVariable(token[1:])
	case token == RangeVariable:
		p.kind, p.variable = variablePart, &variable{name: RangeVariable, isRangeLabel: true}
	case name == "seq" && !hasOptions:
		p.kind, p.width, p.alphabet = seqPart, 1, digitChars
	case name == "seq" && isMask(options):
		p.kind, p.width = seqPart, len(options)
		p.mask, err = parseMask(p.text, options)
	case name == "seq":
		p.kind = seqPart
		err = p.parseWidthAndAlphabet(name, options, "{seq:6}")
	case name == "random":
		p.kind = randomPart
		err = p.parseWidthAndAlphabet(name, options, "{random:8}")
	case token == "uuid":
		p.kind, p.width = uuidPart, len(uuidLayout)
	case name == "check":
		p.kind, p.check = checkPart, checkMethods[options]
		if p.check == nil {
			return nil, newFormatError(describeUnknownCheckMethod(p.text, options))
		}
		p.width = p.check.getWidth()
	default:
		dated, ok := appendDates(parts, token)
		if !ok {
			return nil, newFormatError(catalog.MessageWithHint(catalog.FormatUnknownToken(p.text), suggestToken(token)))
		}
		return dated, nil
	}
	return append(parts, p), err
}

// parseWidthAndAlphabet reads the options WIDTH or WIDTH:ALPHABET of a body.
func (p *part) parseWidthAndAlphabet(tokenName, options, example string) (err error) {
	if suggestion, found := suggestBodyOptions(tokenName, options); found {
		return newFormatError(catalog.MessageWithHint(catalog.FormatUnknownToken(p.text), catalog.HintUseToken(suggestion)))
	}
	widthText, alphabetName, hasAlphabet := strings.Cut(options, ":")
	p.width, err = parseWidth(p.text, widthText, example)
	if err != nil {
		return err
	}
	// {random:8:} has always meant digits.
	if !hasAlphabet || alphabetName == "" && p.kind == randomPart {
		p.alphabet = digitChars
		return nil
	}
	alphabet, known := namedAlphabets[alphabetName]
	if !known {
		return newFormatError(describeUnknownAlphabet(p.text, tokenName+":"+widthText, alphabetName))
	}
	p.alphabet, p.alphabetName = alphabet, alphabetName
	return nil
}

func parseWidth(token, text, example string) (int, error) {
	width, err := strconv.Atoi(text)
	switch {
	case len(text) > 1 && (strings.Trim(text, "0") == "" || strings.Trim(text, "#") == ""):
		return 0, newFormatError(catalog.FormatWidthAsPattern(token, len(text), text))
	case err != nil || !digits.containsAll(text) || width < 1 || width > maxWidth:
		return 0, newFormatError(catalog.FormatInvalidWidth(token, maxWidth, example))
	}
	return width, nil
}

func parseVariable(text string) (*variable, error) {
	name, fallback, optional := strings.Cut(text, "|")
	if !isValidName(name) {
		return nil, newFormatError(catalog.FormatInvalidVariableName(text, maxNameLength))
	}
	return &variable{name: name, optional: optional, defaultValue: Var{Name: name, Text: fallback}}, nil
}
