package terminal

import (
	"errors"
	"io"
	"strings"
	"testing"
)

func TestTableAlignsWideTextAndEscapesControls(t *testing.T) {
	var out strings.Builder
	table := New(nil, &out, io.Discard).Table("A", "UNUSED?", "USED?", "B")
	table.Row("发票", "", "x", "\x1b[2J")
	table.Row("abc", "", "", "a\nb\u202e")
	expected := "A     USED  B\n发票  x     \\x1b[2J\nabc   -     a\\nb\\u202e\n"
	if err := table.Flush(); err != nil || out.String() != expected {
		t.Errorf("got\n%s, %v", &out, err)
	}
}

func TestConfirmTakesOnlyYes(t *testing.T) {
	for answer, expected := range map[string]error{"y\n": nil, "YES\r\n": nil, "": ErrDeclined, "\n": ErrDeclined, "no\nyes\n": ErrDeclined} {
		if err := New(strings.NewReader(answer), io.Discard, io.Discard).Confirm(t.Context(), false, "Sure?"); !errors.Is(err, expected) {
			t.Errorf("%q gave %v", answer, err)
		}
	}
}
