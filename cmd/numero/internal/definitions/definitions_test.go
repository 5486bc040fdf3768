package definitions

import (
	"reflect"
	"strings"
	"testing"

	"example.com/numero/httpapi/wire"
)

func TestEveryLayoutReadsAlike(t *testing.T) {
	expected := wire.Definition{Format: "{$a}/{seq}", Category: "007", Start: new(wire.Value(100)), Scoped: true, Per: []string{"a"}, FutureDays: new(0)}
	const fields = `format: "{$a}/{seq}", category: 007, start: 0100, scoped: yes, per: a, future_days: 0`
	for _, text := range []string{
		"sequences: {k: {" + fields + "}}",
		"\ufeffk: {" + fields + "}\r\n",
		"- {key: k, revision: 3, " + fields + "}",
		"---\n{key: k, " + fields + "}\n---\n",
		"x-base: &base {" + fields + "}\nsequences:\n  k:\n    <<: *base\n",
		"{\n\t" + `"k": {"Format": "{$a}\/{seq}", "category": "007", "start": "100", "scoped": true, "per": ["a"], "futureDays": 0, "max": null}}`,
	} {
		entries, err := Read(strings.NewReader(text))
		if err != nil || len(entries) != 1 || entries[0].Key != "k" || !reflect.DeepEqual(entries[0].Definition, expected) {
			t.Errorf("%q: got %+v, %v", text, entries, err)
		}
	}
}

func TestFaultsAreNamed(t *testing.T) {
	for text, expected := range map[string]string{
		"":                                         "no sequence",
		"k:\n  format: A{seq}\n  first: 1":         `line 3: unknown field "first"`,
		"k:\n  format: {seq}":                      "put quotes",
		"k:\n  format: A{seq}\n  max: 1e3":         "plain digits",
		"k:\n  name: x":                            `no "format"`,
		"k: {format: A}\nk: {format: B}":           "on line 1 already",
		"k:\n\tformat: A{seq}":                     "not tabs",
		"k:\n  format:\u00a0A{seq}\n  name: x":     "no-break",
		"```yaml\nk:\n  format: A{seq}\n```":       "backticks",
		"k: &k {format: A, vars: {a: {<<: *k}}}":   "line 1",
		"sequences:\n  k: {format: A}\nj: {a: b}":  "line 3",
		"k: {format: A, scoped: true, scoped: no}": "twice",
	} {
		if _, err := Read(strings.NewReader(text)); err == nil || !strings.Contains(err.Error(), expected) {
			t.Errorf("%q: got %v, expected %s", text, err, expected)
		}
	}
}

func TestExportKeepsAnyText(t *testing.T) {
	for _, text := range []string{"null", "~", "true", "1e3", "0x10", "a: b", "# c", " d ", "line\nbreak", "№ 🧾", "<&>", "\u2028", "\u0085", "\u007f", "<<", `\"`} {
		expected := wire.Definition{Format: text, Name: text, Start: new(wire.Value(1<<53 + 1)), Vars: map[string]wire.VarRule{"max": {Charset: text}}}
		var yaml strings.Builder
		if err := (File{map[string]wire.Definition{"007": expected}}).WriteYAML(&yaml); err != nil {
			t.Errorf("%q: %v", text, err)
			continue
		}
		if entries, err := Read(strings.NewReader(yaml.String())); err != nil || entries[0].Key != "007" || !reflect.DeepEqual(entries[0].Definition, expected) {
			t.Errorf("%q: got %+v, %v from\n%s", text, entries, err, &yaml)
		}
	}
}
