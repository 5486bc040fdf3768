package catalog

// templates holds one fmt template for each language. Verbs have explicit
// argument indexes, as in %[2]q, because word order differs between languages.
// English names API fields. Chinese and Russian use the console's labels.
type templates struct{ en, zh, ru string }

func (t templates) selectTemplate(language Language) string {
	return [...]string{English: t.en, Chinese: t.zh, Russian: t.ru}[language]
}

type entry struct {
	templates templates
	// zeroArguments has the zero value of each parameter, so that a test can
	// check the verbs of the templates against the parameter types.
	zeroArguments []Argument
}

// entries is written only during package initialization.
var entries = map[string]entry{}

func registerEntry(id string, text templates, zeroArguments ...Argument) {
	if _, found := entries[id]; found {
		panic("catalog: duplicate message id " + id)
	}
	entries[id] = entry{templates: text, zeroArguments: zeroArguments}
}

// parameter is the set of types that a message can take as an argument.
type parameter interface {
	string | int | int64 | Message
}

func newArgument[T parameter](value T) Argument {
	switch typed := any(value).(type) {
	case int:
		return Argument{Integer: new(int64(typed))}
	case int64:
		return Argument{Integer: &typed}
	case Message:
		return Argument{Message: &typed}
	default:
		return Argument{Text: typed.(string)}
	}
}

func newZeroArgument[T parameter]() Argument {
	var zero T
	return newArgument(zero)
}

// define0 to define4 register a message with that many parameters, and return
// its constructor.
func define0(id string, text templates) func() Message {
	registerEntry(id, text)
	return func() Message { return Message{ID: id} }
}

func define1[A parameter](id string, text templates) func(A) Message {
	registerEntry(id, text, newZeroArgument[A]())
	return func(a A) Message {
		return Message{ID: id, Arguments: []Argument{newArgument(a)}}
	}
}

func define2[A, B parameter](id string, text templates) func(A, B) Message {
	registerEntry(id, text, newZeroArgument[A](), newZeroArgument[B]())
	return func(a A, b B) Message {
		return Message{ID: id, Arguments: []Argument{newArgument(a), newArgument(b)}}
	}
}

func define3[A, B, C parameter](id string, text templates) func(A, B, C) Message {
	registerEntry(id, text, newZeroArgument[A](), newZeroArgument[B](), newZeroArgument[C]())
	return func(a A, b B, c C) Message {
		return Message{ID: id, Arguments: []Argument{newArgument(a), newArgument(b), newArgument(c)}}
	}
}

func define4[A, B, C, D parameter](id string, text templates) func(A, B, C, D) Message {
	registerEntry(id, text, newZeroArgument[A](), newZeroArgument[B](), newZeroArgument[C](), newZeroArgument[D]())
	return func(a A, b B, c C, d D) Message {
		return Message{ID: id, Arguments: []Argument{newArgument(a), newArgument(b), newArgument(c), newArgument(d)}}
	}
}
