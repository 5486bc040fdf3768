package main

import (
	"fmt"
	"io"
	"iter"
	"maps"
	"os"
	"slices"
	"strings"
	"time"

	"example.com/numero/cmd/numero/internal/terminal"
	"example.com/numero/httpapi/wire"
)

// printResult prints a result as JSON, or as one line.
func printResult[Result any](term *terminal.Terminal, asJSON bool, result Result, format string, args ...any) error {
	if asJSON {
		return term.JSON(result)
	}
	return term.Printf(format, args...)
}

// printList streams a list as a JSON array, or as a table under headings that spaces separate.
func printList[Item any](term *terminal.Terminal, asJSON bool, items iter.Seq2[Item, error], headings string, row func(Item) []string) error {
	if asJSON {
		return term.JSONArray(items)
	}
	table, empty := term.Table(strings.Fields(headings)...), true
	for item, err := range items {
		if err != nil {
			return err
		}
		table.Row(row(item)...)
		empty = false
	}
	if empty {
		term.Notef("There are none.")
		return nil
	}
	return table.Flush()
}

// iterateItems yields the items of a slice, each with a nil error.
func iterateItems[Item any](items []Item) iter.Seq2[Item, error] {
	return func(yield func(Item, error) bool) {
		for _, item := range items {
			if !yield(item, nil) {
				return
			}
		}
	}
}

// readInput reads a file, or for "-" standard input, and names it in an error.
func readInput[Content any](term *terminal.Terminal, path string, read func(io.Reader) (Content, error)) (content Content, err error) {
	in, name := term.In, "standard input"
	if path != "-" {
		file, err := os.Open(path)
		if err != nil {
			return content, err
		}
		defer file.Close()
		in, name = file, path
	}
	content, err = read(in)
	if err != nil {
		err = fmt.Errorf("%s: %w", name, err)
	}
	return content, err
}

func formatInstant(t time.Time) string {
	if t.IsZero() {
		return ""
	}
	return t.UTC().Format(time.RFC3339)
}

func formatSpan(first, last string) string {
	if last == "" || last == first {
		return first
	}
	return first + " to " + last
}

func formatOptionalValue(value *wire.Value) string {
	if value == nil {
		return ""
	}
	return value.String()
}

func formatPercent(share *float64) string {
	if share == nil {
		return ""
	}
	return fmt.Sprintf("%d%%", int(*share*100))
}

func yesNo(yes bool) string {
	if yes {
		return "yes"
	}
	return "no"
}

func formatVariables(vars map[string]string) string {
	var pairs []string
	for _, name := range slices.Sorted(maps.Keys(vars)) {
		pairs = append(pairs, name+"="+vars[name])
	}
	return strings.Join(pairs, ",")
}

// formatPlural returns count and noun, with an s unless count is 1.
func formatPlural[Count ~int | ~int64](count Count, noun string) string {
	if count == 1 {
		return "1 " + noun
	}
	return fmt.Sprintf("%d %ss", int64(count), noun)
}
