package definitions

import (
	"fmt"
	"reflect"
	"slices"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v3"

	"example.com/numero/httpapi/wire"
	"example.com/numero/rule"
)

// The field's type, not YAML's guess, decides how a value is read: "start: 0100"
// is a hundred and "category: 007" keeps its zeros.

// field is a struct field under its name in the API.
type field struct {
	name  string
	index []int
}

func fieldsOf(t reflect.Type) []field {
	var fields []field
	for _, f := range reflect.VisibleFields(t) {
		if name, _, _ := strings.Cut(f.Tag.Get("json"), ","); name != "" && name != "-" {
			fields = append(fields, field{name, f.Index})
		}
	}
	return fields
}

var definitionFields = fieldsOf(reflect.TypeFor[wire.Definition]())

// serverFields are passed over, so that the output of "sequence get --json" can be applied.
var serverFields = fieldsOf(reflect.TypeFor[wire.Sequence]())

func findField(fields []field, name string) (field, bool) {
	i := slices.IndexFunc(fields, func(f field) bool { return sameName(f.name, name) })
	if i < 0 {
		return field{}, false
	}
	return fields[i], true
}

func fieldNames(fields []field) string {
	names := make([]string, len(fields))
	for i, f := range fields {
		names[i] = f.name
	}
	return strings.Join(names, ", ")
}

var separators = strings.NewReplacer("_", "", "-", "", " ", "")

func sameName(a, b string) bool {
	return a == b || strings.EqualFold(separators.Replace(a), separators.Replace(b))
}

type pair struct {
	name  string
	line  int
	value *yaml.Node
}

func (p pair) is(name string) bool { return sameName(p.name, name) }

func resolve(node *yaml.Node) *yaml.Node {
	if node.Kind == yaml.AliasNode {
		return node.Alias
	}
	return node
}

func isNull(node *yaml.Node) bool { return node.Kind == yaml.ScalarNode && node.ShortTag() == "!!null" }

// pairs lists a map's entries, with "<<" merged in.
func pairs(node *yaml.Node) ([]pair, error) {
	if isNull(node) {
		return nil, nil
	}
	if node.Kind != yaml.MappingNode {
		return nil, fmt.Errorf(`line %d: expected "name: value" pairs here`, node.Line)
	}
	var list []pair
	for entry := range slices.Chunk(node.Content, 2) {
		if entry[0].ShortTag() == "!!merge" {
			return mergedPairs(node)
		}
		list = append(list, pair{resolve(entry[0]).Value, entry[0].Line, resolve(entry[1])})
	}
	return list, nil
}

func mergedPairs(node *yaml.Node) ([]pair, error) {
	var merged map[string]yaml.Node
	if err := node.Decode(&merged); err != nil {
		return nil, fmt.Errorf("line %d: %s", node.Line, strings.Join(strings.Fields(err.Error()), " "))
	}
	var list []pair
	for name, value := range merged {
		list = append(list, pair{name, value.Line, resolve(&value)})
	}
	slices.SortFunc(list, func(a, b pair) int { return strings.Compare(a.name, b.name) })
	return list, nil
}

func decodeStruct(node *yaml.Node, into reflect.Value, ignored []field) error {
	given, err := pairs(node)
	if err != nil {
		return err
	}
	fields, seen := fieldsOf(into.Type()), map[string]bool{}
	for _, p := range given {
		f, known := findField(fields, p.name)
		if !known {
			if _, ok := findField(ignored, p.name); ok {
				continue
			}
			return fmt.Errorf("line %d: unknown field %q; use one of %s", p.line, p.name, fieldNames(fields))
		}
		if seen[f.name] {
			return fmt.Errorf("line %d: %s is given twice", p.line, f.name)
		}
		seen[f.name] = true
		if err := decodeValue(f.name, p.value, into.FieldByIndex(f.index)); err != nil {
			return err
		}
	}
	return nil
}

func decodeValue(name string, node *yaml.Node, into reflect.Value) error {
	if isNull(node) {
		return nil
	}
	switch into.Kind() {
	case reflect.Pointer:
		into.Set(reflect.New(into.Type().Elem()))
		return decodeValue(name, node, into.Elem())
	case reflect.Struct:
		return decodeStruct(node, into, nil)
	case reflect.Map:
		return decodeMap(name, node, into)
	case reflect.Slice:
		items := node.Content
		if node.Kind != yaml.SequenceNode {
			items = []*yaml.Node{node}
		}
		maxItems := wire.MaxVars
		if name == "values" {
			maxItems = rule.MaxVarValues
		}
		if len(items) > maxItems {
			return fmt.Errorf("line %d: %s takes at most %d names", node.Line, name, maxItems)
		}
		into.Set(reflect.MakeSlice(into.Type(), len(items), len(items)))
		for i, item := range items {
			if err := decodeValue(name, resolve(item), into.Index(i)); err != nil {
				return err
			}
		}
		return nil
	default:
		return decodeScalar(name, node, into)
	}
}

func decodeMap(name string, node *yaml.Node, into reflect.Value) error {
	given, err := pairs(node)
	if err != nil {
		return err
	}
	if len(given) > wire.MaxVars {
		return fmt.Errorf("line %d: %s takes at most %d names", node.Line, name, wire.MaxVars)
	}
	into.Set(reflect.MakeMap(into.Type()))
	for _, p := range given {
		key, value := reflect.ValueOf(p.name), reflect.New(into.Type().Elem()).Elem()
		if into.MapIndex(key).IsValid() {
			return fmt.Errorf("line %d: %s.%s is given twice", p.line, name, p.name)
		}
		if err := decodeValue(p.name, p.value, value); err != nil {
			return err
		}
		into.SetMapIndex(key, value)
	}
	return nil
}

func decodeScalar(name string, node *yaml.Node, into reflect.Value) error {
	if node.Kind != yaml.ScalarNode {
		return fmt.Errorf(`line %d: %s takes a single value; put quotes around one that starts with "{" or "["`, node.Line, name)
	}
	switch into.Kind() {
	case reflect.String:
		into.SetString(node.Value)
	case reflect.Bool:
		switch strings.ToLower(strings.TrimSpace(node.Value)) {
		case "true", "yes", "on":
			into.SetBool(true)
		case "false", "no", "off":
			into.SetBool(false)
		default:
			return fmt.Errorf("line %d: %s is %q; expected true or false", node.Line, name, node.Value)
		}
	default:
		digits := strings.TrimSuffix(strings.ReplaceAll(strings.TrimSpace(node.Value), "_", ""), ".0")
		n, err := strconv.ParseInt(digits, 10, into.Type().Bits())
		if err != nil {
			return fmt.Errorf("line %d: %s is %q; %w, in plain digits", node.Line, name, node.Value, wire.ErrValue)
		}
		into.SetInt(n)
	}
	return nil
}

// Unset puts a field of a definition back to its default.
func Unset(definition *wire.Definition, name string) error {
	f, ok := findField(definitionFields, name)
	if !ok {
		return fmt.Errorf("unknown field %q; use one of %s", name, fieldNames(definitionFields))
	}
	reflect.ValueOf(definition).Elem().FieldByIndex(f.index).SetZero()
	return nil
}
