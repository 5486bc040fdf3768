package rule

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"time"

	"example.com/numero/internal/catalog"
)

// example is a text with two requests that both print it.
type example struct {
	text           string
	earlier, later exampleRequest
}

// exampleRequest contains all inputs that determine a text. A permuted body represents the value that
// the sequence's key maps to it.
type exampleRequest struct {
	rule *Rule
	at   Civil
	vars []Var
	body string
}

// sharedCharacter is one character of a shared text, and what each side reads it as.
type sharedCharacter struct {
	chars          charset
	earlier, later *edge
}

// characterCost is the work of trying one character of an example.
const characterCost = 24

// findExample looks for a real collision at the ambiguous nodes: first along the
// shortest path to each, then along other paths, chosen by a seeded generator.
func (o *overlap) findExample(work int) (example, bool) {
	o.remainingSteps = work
	choices := rand.New(rand.NewPCG(1, 1))
	for attempt := 0; o.remainingSteps > 0; attempt++ {
		ambiguousNode, round := o.ambiguousNodes[attempt%len(o.ambiguousNodes)], attempt/len(o.ambiguousNodes)
		pick := choices.IntN
		if round == 0 {
			pick = func(int) int { return 0 }
		}
		characters := o.tracePath(ambiguousNode, pick)
		o.remainingSteps -= characterCost * (len(characters) + 8)
		if e, ok := o.buildExample(characters, o.nodes[ambiguousNode].agreed != diverged, pick); ok {
			return e, true
		}
	}
	return example{}, false
}

// tracePath walks back from a final node. Where pick gives 0 it takes the shortest path.
func (o *overlap) tracePath(node int32, pick func(int) int) []sharedCharacter {
	var characters []sharedCharacter
	for node != 0 {
		incoming := o.transitions[o.nodes[node].firstTransition]
		if len(characters) < MaxNumberLength && pick(2) == 1 {
			for i, seen := o.nodes[node].lastTransition, 1; i >= 0; i, seen = o.transitions[i].previous, seen+1 {
				o.remainingSteps--
				if pick(seen) == 0 {
					incoming = o.transitions[i]
				}
			}
		}
		if a, b := &o.earlier.edges[incoming.earlier], &o.later.edges[incoming.later]; a.part != nil {
			characters = append(characters, sharedCharacter{a.chars.intersect(&b.chars), a, b})
		}
		node = max(incoming.from, 0)
	}
	slices.Reverse(characters)
	return characters
}

func getEarlierEdge(s sharedCharacter) *edge { return s.earlier }
func getLaterEdge(s sharedCharacter) *edge   { return s.later }

// buildExample chooses dates and characters for a path, and keeps the result only if
// both requests are valid, differ, and do print the same text.
func (o *overlap) buildExample(characters []sharedCharacter, periodsMustDiffer bool, pick func(int) int) (example, bool) {
	e := example{earlier: exampleRequest{rule: o.earlier.Rule}, later: exampleRequest{rule: o.later.Rule}}
	var ok bool
	e.earlier.at, e.later.at, ok = o.findDates(characters, periodsMustDiffer, pick)
	if !ok {
		return example{}, false
	}
	characters = e.later.rule.fixDateDigits(e.earlier.rule.fixDateDigits(characters, getEarlierEdge, e.earlier.at), getLaterEdge, e.later.at)
	text := make([]rune, len(characters))
	for i, s := range characters {
		// Vary the characters by index, so that two parts at different offsets get different texts.
		n := i
		if s.earlier.part.kind == seqPart && s.later.part.kind == seqPart {
			n = 0
		}
		text[i] = s.chars.getSample(n + pick(len(upperChars)))
	}
	// Each side puts its check digits in, and the other takes them as they are.
	for range 2 {
		text, ok = e.earlier.reprintText(text, characters, getEarlierEdge)
		if !ok {
			return example{}, false
		}
		e.text = string(text)
		text, ok = e.later.reprintText(text, characters, getLaterEdge)
		if !ok {
			return example{}, false
		}
		if string(text) == e.text {
			return e, o.anyText || !e.hasSameValue() || !e.hasSamePer() || !e.hasSamePeriod()
		}
	}
	return example{}, false
}

// reprintText sets the variables and body of d from text. It returns what d then prints, unless d is
// not a valid request.
func (d *exampleRequest) reprintText(text []rune, characters []sharedCharacter, side func(sharedCharacter) *edge) ([]rune, bool) {
	r := d.rule
	var given []Var
	for start, end := 0, 0; start < len(characters); start = end {
		p := side(characters[start]).part
		for end < len(characters) && side(characters[end]).part == p {
			end++
		}
		if p.isBody() {
			d.body = string(text[start:end])
		} else if p.kind == variablePart {
			v, err := NewVar(p.variable.name, string(text[start:end]))
			if err != nil {
				return nil, false
			}
			given = append(given, v)
		}
	}
	var err error
	d.vars, err = r.Bind(given)
	if err != nil {
		return nil, false
	}
	value, isValue := r.spec.Start, true
	if !r.IsPermuted() {
		value, isValue = r.body.parseValue(d.body)
	}
	if !isValue || value < r.spec.Start || value > r.limit || r.CheckPrintable(d.at, d.vars, value) != nil {
		return nil, false
	}
	printer := r.newFramePrinter(d.at, d.vars)
	var printed []byte
	if r.IsPermuted() {
		printed = printer.finishNumber(slices.Concat(printer.frame[:printer.bodyOffset], []byte(d.body)), 0)
	} else {
		printed = printer.Append(nil, value)
	}
	text = []rune(string(printed))
	return text, len(text) == len(characters)
}

func (e *example) hasSameValue() bool { return e.earlier.describeValue() == e.later.describeValue() }

func (e *example) hasSamePer() bool {
	sameKey := func(a, b Var) bool { return a.Key == b.Key }
	return slices.EqualFunc(e.earlier.rule.PerVars(e.earlier.vars), e.later.rule.PerVars(e.later.vars), sameKey)
}

func (e *example) hasSamePeriod() bool {
	return e.later.rule.GetPeriod(e.later.at) == e.later.rule.GetPeriod(e.earlier.at)
}

func (d *exampleRequest) describeValue() string {
	if d.rule.IsPermuted() {
		return "the value that " + d.rule.body.text + " prints as " + d.body
	}
	return fmt.Sprint("the value ", d.rule.ParseValue(d.body, Secret{}))
}

// describe returns the value and variables of d, with its date if that is printed or matters.
func (d *exampleRequest) describe(dateMatters bool) catalog.Message {
	message := catalog.ExampleRandomValue(d.rule.body.text, d.body)
	if !d.rule.IsPermuted() {
		message = catalog.ExampleValue(d.rule.ParseValue(d.body, Secret{}))
	}
	if dateMatters || d.rule.fields != 0 {
		message = catalog.ExampleOnDate(message, d.at.Day().String())
	}
	if d.rule.fields&clockFields != 0 || dateMatters && d.rule.reset == Hourly {
		message = catalog.ExampleAtTime(message, d.at.getTime().Format(time.TimeOnly))
	}
	var assignments []string
	for _, v := range d.vars {
		assignments = append(assignments, v.Name+` "`+v.Text+`"`)
	}
	if len(assignments) > 0 {
		message = catalog.ExampleWithVariables(message, strings.Join(assignments, ", "))
	}
	return message
}
