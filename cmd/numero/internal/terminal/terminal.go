// Package terminal is how commands talk to people: results go to standard
// output; notes, questions and progress go to standard error.
package terminal

import (
	"bufio"
	"context"
	"encoding/json/jsontext"
	"encoding/json/v2"
	"errors"
	"fmt"
	"io"
	"iter"
	"os"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/term"
)

// Terminal holds a command's three standard streams.
type Terminal struct {
	In       io.Reader
	Out, Err io.Writer
}

// New returns a Terminal on the given streams.
func New(in io.Reader, out, err io.Writer) *Terminal {
	return &Terminal{In: in, Out: out, Err: err}
}

func isTerminal[Stream any](stream Stream) bool {
	file, ok := any(stream).(*os.File)
	return ok && term.IsTerminal(int(file.Fd()))
}

// Printf writes one line of a result. Control characters in it are escaped.
func (t *Terminal) Printf(format string, args ...any) error {
	_, err := fmt.Fprintln(t.Out, Plain(fmt.Sprintf(format, args...)))
	return err
}

// Notef writes one line for the person at the keyboard. Control characters in it are escaped.
func (t *Terminal) Notef(format string, args ...any) {
	_, _ = fmt.Fprintln(t.Err, Plain(fmt.Sprintf(format, args...)))
}

// Hintf is Notef for what only a person needs. It is silent unless the result goes to a terminal.
func (t *Terminal) Hintf(format string, args ...any) {
	if t.Interactive() {
		t.Notef(format, args...)
	}
}

// Interactive reports whether results go to a terminal.
func (t *Terminal) Interactive() bool { return isTerminal(t.Out) }

// Aside returns a Terminal whose results go to standard error.
func (t *Terminal) Aside() *Terminal { return New(t.In, t.Err, t.Err) }

// Lines writes a result of many lines. Control characters in them are escaped.
func (t *Terminal) Lines(lines []string) error {
	out := bufio.NewWriter(t.Out)
	for _, line := range lines {
		_, _ = out.WriteString(Plain(line))
		_ = out.WriteByte('\n')
	}
	return out.Flush()
}

// A report may quote a line of a file that is not UTF-8.
var jsonOptions = json.JoinOptions(json.Deterministic(true), jsontext.AllowInvalidUTF8(true))

// JSONArray streams a list as JSON, an item to a line. After an error the array
// stays open, so that no reader takes it for whole.
func (t *Terminal) JSONArray[Item any](items iter.Seq2[Item, error]) error {
	return t.writeArray(items, func(out *bufio.Writer, item Item) error { return json.MarshalWrite(out, &item, jsonOptions) })
}

// EncodedJSONArray is JSONArray for items that are encoded already, each on one line.
func (t *Terminal) EncodedJSONArray(items iter.Seq2[jsontext.Value, error]) error {
	return t.writeArray(items, func(out *bufio.Writer, item jsontext.Value) error {
		_, err := out.Write(item)
		return err
	})
}

func (t *Terminal) writeArray[Item any](items iter.Seq2[Item, error], writeItem func(*bufio.Writer, Item) error) error {
	out := bufio.NewWriterSize(t.Out, 64<<10)
	before, end := "[\n  ", "[]\n"
	for item, err := range items {
		if err != nil {
			return err
		}
		_, _ = out.WriteString(before)
		if err := writeItem(out, item); err != nil {
			return err
		}
		before, end = ",\n  ", "\n]\n"
	}
	_, _ = out.WriteString(end)
	return out.Flush()
}

// JSON writes a result as indented JSON.
func (t *Terminal) JSON(result any) error {
	return json.MarshalEncode(jsontext.NewEncoder(t.Out, jsonOptions, jsontext.WithIndent("  ")), result)
}

// ErrDeclined reports a question that was not answered with yes.
var ErrDeclined = errors.New("not confirmed, so nothing was changed; answer yes, or pass --yes")

// Confirm asks a question, unless yes has answered it already.
func (t *Terminal) Confirm(ctx context.Context, yes bool, question string) error {
	if yes {
		return nil
	}
	_, _ = fmt.Fprintf(t.Err, "%s [y/N] ", Plain(question))
	answers := make(chan string, 1)
	go func() {
		line, _ := bufio.NewReader(io.LimitReader(t.In, 256)).ReadString('\n')
		answers <- line
	}()
	select {
	case <-ctx.Done():
		t.Notef("")
		return ctx.Err()
	case line := <-answers:
		if !isTerminal(t.In) || !strings.HasSuffix(line, "\n") {
			t.Notef("")
		}
		if answer := strings.ToLower(strings.TrimSpace(line)); answer != "y" && answer != "yes" {
			return ErrDeclined
		}
		return nil
	}
}

// Plain escapes what a terminal would obey rather than show.
func Plain(text string) string {
	if utf8.ValidString(text) && !strings.ContainsFunc(text, steers) {
		return text
	}
	var plain strings.Builder
	for _, r := range text {
		if steers(r) {
			plain.WriteString(strings.Trim(strconv.QuoteRuneToASCII(r), "'"))
		} else {
			plain.WriteRune(r)
		}
	}
	return plain.String()
}

func steers(r rune) bool {
	return unicode.IsControl(r) || r > unicode.MaxLatin1 && unicode.In(r, unicode.Bidi_Control, unicode.Zl, unicode.Zp)
}
