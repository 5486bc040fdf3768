// Package definitions reads, writes and compares files of sequence definitions.
package definitions

import (
	"bytes"
	"encoding/json/jsontext"
	"encoding/json/v2"
	"errors"
	"fmt"
	"io"
	"os"
	"reflect"
	"regexp"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"example.com/numero/cmd/numero/internal/usertext"
	"example.com/numero/httpapi/wire"
)

const (
	maxFileBytes = 32 << 20
	maxEntries   = 100_000
)

// Entry is one sequence of a file.
type Entry struct {
	Key string `json:"key"`
	wire.Definition
	Line int `json:"-"`
}

// Load is Read on a file.
func Load(path string) ([]Entry, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer func() { _ = file.Close() }()
	entries, err := Read(file)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	return entries, nil
}

// Read reads YAML or JSON: under "sequences" or at the top, either a map from
// key to definition or a list of definitions that each have a "key".
func Read(r io.Reader) ([]Entry, error) {
	text, err := usertext.Read(r, "", maxFileBytes)
	if err != nil {
		return nil, err
	}
	found := entries{lines: map[string]int{}}
	for decoder := yaml.NewDecoder(bytes.NewReader(jsonAsYAML(text))); ; {
		var document yaml.Node
		if err := decoder.Decode(&document); errors.Is(err, io.EOF) {
			break
		} else if err != nil {
			return nil, fmt.Errorf("%s; %s", strings.TrimPrefix(err.Error(), "yaml: "), syntaxHint(text))
		}
		if err := found.addDocument(resolve(document.Content[0])); err != nil {
			return nil, err
		}
	}
	if len(found.list) == 0 {
		return nil, errors.New(`the file defines no sequence; write it like: {sequences: {orders: {format: "ORD-{seq:6}"}}}`)
	}
	return found.list, nil
}

// syntaxHint names the likeliest cause of a file that does not parse.
func syntaxHint(text []byte) string {
	for _, suspect := range [][2]string{
		{`(?m)^\x60{3}`, "remove the lines of backticks"},
		{`(?m)^\s*//`, "start a comment with #, not //"},
		{`(?m)(^ *|:)\x{a0}`, "replace the no-break spaces, which copying from a web page leaves, with plain ones"},
		{`(?m)^ *\t`, "indent with spaces, not tabs"},
	} {
		if regexp.MustCompile(suspect[0]).Match(text) {
			return suspect[1]
		}
	}
	return `check the indentation, and put quotes around a format that starts with "{"`
}

var (
	jsonEscape  = regexp.MustCompile(`(?i)\\ud[89ab]..\\ud[c-f]..|\\.`)
	unprintable = regexp.MustCompile(`[\x{7f}-\x{9f}\x{fffe}\x{ffff}]`)
)

// jsonAsYAML rewrites the parts of JSON that the YAML parser refuses:
// surrogate pairs, escaped slashes, tabs and bare control characters.
func jsonAsYAML(text []byte) []byte {
	// The YAML parser reports a duplicate name or invalid text, with its line.
	if !jsontext.Value(text).IsValid(jsontext.AllowDuplicateNames(true), jsontext.AllowInvalidUTF8(true)) {
		return text
	}
	text = unprintable.ReplaceAllFunc(text, func(r []byte) []byte { return fmt.Appendf(nil, `\u%04x`, bytes.Runes(r)[0]) })
	return jsonEscape.ReplaceAllFunc(bytes.ReplaceAll(text, []byte("\t"), []byte(" ")), func(escape []byte) []byte {
		var plain string
		if (len(escape) > 2 || escape[1] == '/') && json.Unmarshal(fmt.Appendf(nil, `"%s"`, escape), &plain, jsontext.AllowInvalidUTF8(true)) == nil {
			return []byte(plain)
		}
		return escape
	})
}

type entries struct {
	list  []Entry
	lines map[string]int
}

func (e *entries) addDocument(top *yaml.Node) error {
	if top.Kind != yaml.MappingNode {
		return e.addAll(top)
	}
	fields, err := pairs(top)
	if err != nil {
		return err
	}
	if slices.ContainsFunc(fields, func(p pair) bool { return p.is("format") && p.value.Kind == yaml.ScalarNode }) {
		return e.add(pair{line: top.Line, value: top})
	}
	if !slices.ContainsFunc(fields, func(p pair) bool { return p.is("sequences") }) {
		return e.addAll(top)
	}
	for _, p := range fields {
		switch {
		case p.is("sequences"):
			err = e.addAll(p.value)
		case !strings.HasPrefix(p.name, "x-"):
			err = fmt.Errorf(`line %d: %q stands beside "sequences"; indent it if it is a sequence, or name it "x-%s" if it only holds anchors`, p.line, p.name, p.name)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func (e *entries) addAll(node *yaml.Node) error {
	var all []pair
	if node.Kind == yaml.SequenceNode {
		for _, item := range node.Content {
			all = append(all, pair{line: item.Line, value: resolve(item)})
		}
	} else {
		var err error
		all, err = pairs(node)
		if err != nil {
			return err
		}
	}
	for _, p := range all {
		if err := e.add(p); err != nil {
			return err
		}
	}
	return nil
}

func (e *entries) add(p pair) error {
	entry := Entry{Key: p.name, Line: p.line}
	if err := decodeStruct(p.value, reflect.ValueOf(&entry).Elem(), serverFields); err != nil {
		return err
	}
	switch first, seen := e.lines[entry.Key]; {
	case entry.Key == "":
		return fmt.Errorf(`line %d: the definition has no "key"`, p.line)
	case p.name != "" && entry.Key != p.name:
		return fmt.Errorf("line %d: %q has the key %q; remove one of them", p.line, p.name, entry.Key)
	case entry.Format == "":
		return fmt.Errorf(`line %d: %q has no "format"`, p.line, entry.Key)
	case seen:
		return fmt.Errorf("line %d: %q is defined on line %d already", p.line, entry.Key, first)
	case len(e.list) == maxEntries:
		return fmt.Errorf("the file defines more than %d sequences; split it", maxEntries)
	}
	e.lines[entry.Key] = p.line
	e.list = append(e.list, entry)
	return nil
}
