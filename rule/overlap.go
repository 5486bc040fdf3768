package rule

// overlap traverses the product of two automata, which covers every text that both accept, and
// tracks whether the two readings of the text must mean the same request. Since
// the automata accept all that their rules print, finding no ambiguous node proves
// the pair safe. An ambiguous node proves nothing until an example is built from it.
type overlap struct {
	// The date that `earlier` prints a text for must lie in the period that `later` prints it for.
	earlier, later *automaton
	// anyText makes every shared text a collision, whatever it means.
	anyText bool
	// remainingSteps is what is left of the bound; below zero the walk is incomplete.
	remainingSteps int

	nodes       []overlapNode
	transitions []transition
	index       map[[2]uint64]int32
	// ambiguousNodes are the final nodes at which the readings may differ.
	ambiguousNodes []int32
}

type overlapNode struct {
	earlier, later state
	agreed         agreement
	// length counts the characters of the shortest path to the node, which is firstTransition's.
	length                          int32
	firstTransition, lastTransition int32
}

// transition is one step into a node. Those of a node form a list, through `previous`.
type transition struct {
	from, previous int32
	earlier, later state
}

// agreement has a bit for each digit of a date that both readings share.
type agreement uint64

// diverged replaces an agreement once the values or per variables may differ.
const diverged = ^agreement(0)

func getDigitMask(f field, digitIndex uint8) agreement { return 1 << (4*uint8(f) + digitIndex) }

// getFieldBits returns the bits of all digits of a field.
func getFieldBits(f field) agreement {
	return getDigitMask(f, uint8(fieldShapes[f].width)) - getDigitMask(f, 0)
}

// getAgreedFields returns the fields in which every digit agrees.
func (g agreement) getAgreedFields() (whole fieldSet) {
	for f := range minute {
		if all := getFieldBits(f); g&all == all {
			whole |= 1 << f
		}
	}
	return whole
}

// The cost of the walk's steps, in units of comparing two edges.
const (
	transitionCost = 2
	nodeCost       = 10
)

func (o *overlap) traverse() {
	o.index = map[[2]uint64]int32{}
	o.addTransition(transition{from: -1}, overlapNode{earlier: o.earlier.start, later: o.later.start, agreed: o.initialAgreement()})
	longest := int32(min(o.earlier.spec.MaxLength, o.later.spec.MaxLength))
	for i := int32(0); int(i) < len(o.nodes) && o.remainingSteps >= 0; i++ {
		switch n := o.nodes[i]; {
		case n.earlier == finished:
			if n.agreed == diverged || !o.later.identifiesPeriod(n.agreed.getAgreedFields(), o.later.reset) {
				o.ambiguousNodes = append(o.ambiguousNodes, i)
			}
		case n.length <= longest: // breadth first, so no shorter path is missed
			o.expandNode(i, n)
		}
	}
}

func (o *overlap) initialAgreement() (agreed agreement) {
	if o.anyText || !o.earlier.body.hasSameNumerals(o.later.body) {
		return diverged
	}
	for f := range (o.earlier.getShortYearFields() & o.later.getShortYearFields()).iterateFields() {
		agreed |= getDigitMask(f, 0) | getDigitMask(f, 1)
	}
	return agreed
}

func (o *overlap) expandNode(i int32, n overlapNode) {
	for x := n.earlier; x != finished; x = o.earlier.edges[x].sibling {
		a := &o.earlier.edges[x]
		for y := n.later; y != finished; y = o.later.edges[y].sibling {
			b := &o.later.edges[y]
			o.remainingSteps--
			if chars := a.chars.intersect(&b.chars); !chars.isEmpty() {
				next := overlapNode{earlier: a.to, later: b.to, agreed: o.updateAgreement(n.agreed, a, b, chars), length: n.length + 1}
				o.addTransition(transition{from: i, earlier: x, later: y}, next)
			}
		}
	}
}

func (o *overlap) addTransition(incoming transition, n overlapNode) {
	o.remainingSteps -= transitionCost
	key := [2]uint64{uint64(n.earlier)<<16 | uint64(n.later), uint64(n.agreed)}
	i, known := o.index[key]
	if !known {
		o.remainingSteps -= nodeCost
		i, n.firstTransition, n.lastTransition = int32(len(o.nodes)), int32(len(o.transitions)), -1
		o.index[key] = i
		o.nodes = append(o.nodes, n)
	}
	incoming.previous, o.nodes[i].lastTransition = o.nodes[i].lastTransition, int32(len(o.transitions))
	o.transitions = append(o.transitions, incoming)
}

// updateAgreement returns the agreement after both sides read one of `chars`.
func (o *overlap) updateAgreement(agreed agreement, a, b *edge, chars charset) agreement {
	if agreed == diverged || a.part == nil {
		return agreed
	}
	if a.part.perName() != b.part.perName() {
		return diverged
	}
	if a.part.isBody() != b.part.isBody() {
		// Zeros in front of the other side's seq leave the value as it is.
		body := o.later.body
		padding := body.kind == seqPart && body.mask == nil && chars == newSingleCharset(rune(body.alphabet[0])) && (a.beforeBody || b.beforeBody)
		if !padding {
			return diverged
		}
	}
	if o.later.reset == Never {
		return agreed
	}
	bitA, bitB := o.earlier.getDigitBit(a), o.later.getDigitBit(b)
	shared := bitA&bitB | bitA&o.later.getImpliedBits(b, chars) | bitB&o.earlier.getImpliedBits(a, chars)
	if a.fieldValue != 0 && a.fieldValue == b.fieldValue && a.part.field == b.part.field {
		shared |= getFieldBits(a.part.field)
	}
	if o.later.reset != Hourly {
		shared &^= getFieldBits(hour)
	}
	return agreed | shared
}

func (p *part) perName() string {
	if p.kind == variablePart && p.variable.per {
		return p.variable.name
	}
	return ""
}

// getCanonicalField returns one name to the kinds of year that never differ.
func (r *Rule) getCanonicalField(f field) field {
	if r.isFiscalYearCalendarYear() && fiscalFields.has(f) {
		return year
	}
	return f
}

// getDigitBit returns the bit of the date digit that an edge reads, if it reads one.
func (r *Rule) getDigitBit(e *edge) agreement {
	if e.part.kind != datePart || e.fieldValue != 0 || e.part.field > hour || e.part.field == yearDigit {
		return 0
	}
	return getDigitMask(r.getCanonicalField(e.part.field), e.digitIndex)
}

// getShortYearFields returns the kinds of year that r keeps within 2000 to 2099.
func (r *Rule) getShortYearFields() (s fieldSet) {
	for f := range r.shortYears.iterateFields() {
		s |= 1 << r.getCanonicalField(f)
	}
	return s
}

// getImpliedBits returns the bits of the date digits that r does not print at an
// edge, but that are known there to equal chars: the century of a two-digit year,
// so that 20{yy} agrees with {yyyy}, and the digits of a spelled value, so that {M} agrees with {MM}.
func (r *Rule) getImpliedBits(e *edge, chars charset) (bits agreement) {
	if e.fieldValue != 0 {
		for digitIndex, digit := range [2]uint8{e.fieldValue / 10, e.fieldValue % 10} {
			if chars == newSingleCharset(rune('0'+digit)) {
				bits |= getDigitMask(e.part.field, uint8(digitIndex))
			}
		}
	}
	for f := range r.getShortYearFields().iterateFields() {
		switch chars {
		case newSingleCharset('2'):
			bits |= getDigitMask(f, 0)
		case newSingleCharset('0'):
			bits |= getDigitMask(f, 1)
		}
	}
	return bits
}
