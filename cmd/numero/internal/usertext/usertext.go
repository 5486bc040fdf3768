// Package usertext reads a text file as editors and spreadsheets save it.
package usertext

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"unicode/utf8"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/htmlindex"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// ErrEncoding reports bytes that are not text in the expected encoding.
var ErrEncoding = errors.New("save the file as UTF-8")

// Read returns up to limit bytes as UTF-8 with LF line ends. A byte order mark
// overrides the charset, which is UTF-8 if empty.
func Read(r io.Reader, charset string, limit int) ([]byte, error) {
	decoder := encoding.Nop
	if charset != "" {
		var err error
		decoder, err = htmlindex.Get(charset)
		if err != nil {
			return nil, fmt.Errorf("%q is not a known encoding; use a name such as windows-1251, gbk or shift_jis", charset)
		}
	}
	raw, err := io.ReadAll(io.LimitReader(r, int64(limit)+1))
	if err != nil {
		return nil, err
	}
	if len(raw) > limit {
		return nil, fmt.Errorf("the file is larger than %d MiB; split it", limit>>20)
	}
	if bytes.HasPrefix(raw, []byte("PK\x03\x04")) || bytes.HasPrefix(raw, []byte("\xd0\xcf\x11\xe0")) || bytes.HasPrefix(raw, []byte("\x1f\x8b")) {
		return nil, errors.New("the file is a workbook or an archive, not text; unpack it, or save it as CSV UTF-8")
	}
	text, _, err := transform.Bytes(unicode.BOMOverride(decoder.NewDecoder()), raw)
	if err != nil {
		return nil, err
	}
	if bytes.IndexByte(text, '\r') >= 0 {
		text = bytes.ReplaceAll(bytes.ReplaceAll(text, []byte("\r\n"), []byte("\n")), []byte("\r"), []byte("\n"))
	}
	// U+FFFD is a decoding error, unless the file is valid UTF-8 that holds it.
	isValidUTF8 := charset == "" && utf8.Valid(raw)
	if at := bytes.IndexFunc(text, func(r rune) bool { return r == utf8.RuneError && !isValidUTF8 || r == 0 }); at >= 0 {
		line := bytes.Count(text[:at], []byte("\n")) + 1
		if text[at] == 0 {
			return nil, fmt.Errorf("line %d holds a NUL byte; remove it, or %w", line, ErrEncoding)
		}
		return nil, fmt.Errorf("line %d is not %s text; %w", line, cmp.Or(charset, "UTF-8"), ErrEncoding)
	}
	return text, nil
}
