package definitions

import (
	"cmp"
	"encoding/json/jsontext"
	"encoding/json/v2"
	"fmt"
	"io"
	"reflect"
	"slices"

	"go.yaml.in/yaml/v3"

	"example.com/numero/httpapi/wire"
)

// File is the form in which definitions are exported.
type File struct {
	Sequences map[string]wire.Definition `json:"sequences"`
}

// WriteYAML writes the file with its sequences sorted by key.
func (f File) WriteYAML(w io.Writer) error {
	data, err := json.Marshal(f, json.Deterministic(true), jsontext.EscapeForJS(true)) // YAML reads U+2028 as a line break
	if err != nil {
		return err
	}
	var document yaml.Node
	if err := yaml.Unmarshal(jsonAsYAML(data), &document); err != nil {
		return err
	}
	restyle(&document)
	encoder := yaml.NewEncoder(w)
	encoder.SetIndent(2)
	if err := encoder.Encode(&document); err != nil {
		return err
	}
	return encoder.Close()
}

// restyle drops JSON's braces and quotes, and writes counter values as numbers.
func restyle(node *yaml.Node) {
	node.Style = 0
	for i, child := range node.Content {
		restyle(child)
		if node.Kind == yaml.MappingNode && i%2 == 1 && child.Kind == yaml.ScalarNode &&
			slices.Contains([]string{"start", "step", "max"}, node.Content[i-1].Value) {
			child.Tag = "!!int"
		}
	}
}

// Change is a field in which two definitions differ. An absent value is empty.
type Change struct {
	Field string `json:"field"`
	Old   string `json:"old,omitempty"`
	New   string `json:"new,omitempty"`
}

func (c Change) String() string {
	return c.Field + ": " + cmp.Or(c.Old, "(none)") + " -> " + cmp.Or(c.New, "(none)")
}

// defaults are what a node fills in.
var defaults = wire.Definition{
	Reset: "auto", Timezone: "UTC", WeekStart: "monday", FiscalStartMonth: new(1), FiscalStartDay: new(1), DayStart: "00:00",
	Start: new(wire.Value(1)), Step: new(wire.Value(1)),
	Overflow: "error", NewScopes: "allow", MaxLength: new(128), FutureDays: new(1), Enabled: new(true), Ledger: new(true), Retention: "forever",
}

// WithoutDefaults clears the fields that are at their defaults.
func WithoutDefaults(definition wire.Definition) wire.Definition {
	for _, f := range definitionFields {
		if value := reflect.ValueOf(&definition).Elem().FieldByIndex(f.index); show(value) == show(reflect.ValueOf(defaults).FieldByIndex(f.index)) {
			value.SetZero()
		}
	}
	return definition
}

// Diff lists what changes from one definition to the next, in the order of the fields.
func Diff(from, to wire.Definition) []Change {
	var changes []Change
	for _, f := range definitionFields {
		change := Change{f.name, show(reflect.ValueOf(from).FieldByIndex(f.index)), show(reflect.ValueOf(to).FieldByIndex(f.index))}
		if change.Old != change.New {
			changes = append(changes, change)
		}
	}
	return changes
}

func show(value reflect.Value) string {
	switch {
	case value.IsZero():
		return ""
	case value.Kind() != reflect.Map && value.Kind() != reflect.Slice:
		return fmt.Sprint(reflect.Indirect(value).Interface())
	case value.Len() == 0:
		return ""
	default:
		data, _ := json.Marshal(value.Interface(), json.Deterministic(true)) // strings and numbers always encode
		return string(data)
	}
}
