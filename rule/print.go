package rule

import "slices"

// Printer prints the numbers of one allocation. It is not safe for concurrent use.
type Printer struct {
	// frame is the text without its body, and with placeholders for check characters.
	frame       []byte
	bodyOffset  int
	body        *part
	checks      []checkSlot
	permutation *permutation
}

type checkSlot struct {
	method *checkMethod
	// offset is an offset into the frame.
	offset int
}

// NewPrinter returns the printer for a time and variables that CheckPrintable has accepted.
func (r *Rule) NewPrinter(at Civil, bound []Var, s Secret) Printer {
	p := r.newFramePrinter(at, bound)
	if r.IsPermuted() {
		p.permutation = newPermutation(r.body, s)
	}
	return p
}

func (r *Rule) newFramePrinter(at Civil, bound []Var) Printer {
	size := len(r.spec.Format)
	for _, v := range bound {
		size += len(v.Text)
	}
	p := Printer{frame: make([]byte, 0, size), body: r.body}
	values := r.getFieldValues(at)
	for i := range r.parts {
		switch part := &r.parts[i]; part.kind {
		case literalPart:
			p.frame = append(p.frame, part.text...)
		case datePart:
			p.frame = part.appendField(p.frame, values[part.field])
		case variablePart:
			p.frame = append(p.frame, bound[part.variable.index].Text...)
		case checkPart:
			p.checks = append(p.checks, checkSlot{part.check, len(p.frame)})
			p.frame = appendDigits(p.frame, 0, part.width)
		default:
			p.bodyOffset = len(p.frame)
		}
	}
	return p
}

// Append adds the number of a value, which lies within the rule's limit.
func (p *Printer) Append(dst []byte, value int64) []byte {
	start := len(dst)
	dst = append(dst, p.frame[:p.bodyOffset]...)
	if p.permutation != nil {
		dst = p.permutation.appendText(dst, value)
	} else {
		dst = p.body.appendValue(dst, value)
	}
	return p.finishNumber(dst, start)
}

// AppendRun adds the numbers of count values, a step apart, with a separator before each.
func (p *Printer) AppendRun(dst []byte, separator string, value, step, count int64) []byte {
	for count > 0 {
		start := len(dst)
		dst = p.Append(append(dst, separator...), value)
		copyCount := int64(1)
		if p.body.isDecimal() && len(p.checks) == 0 && (value >= 10 || p.body.width > 1) {
			// Numbers within one hundred differ only in their last two digits.
			size, digitsEnd := len(dst)-start, len(dst)-len(p.frame[p.bodyOffset:])
			copyCount = min(count, (99-value%100)/step+1)
			for end := start + int(copyCount)*size; len(dst) < end; {
				dst = append(dst, dst[start:min(len(dst), start+end-len(dst))]...)
			}
			for i := range copyCount {
				at, pair := digitsEnd+int(i)*size, byte(value%100+i*step)
				dst[at-2], dst[at-1] = '0'+pair/10, '0'+pair%10
			}
		}
		value, count = value+copyCount*step, count-copyCount
	}
	return dst
}

// finishNumber completes a number that begins at `start` and is printed up to its body's end.
func (p *Printer) finishNumber(dst []byte, start int) []byte {
	dst = append(dst, p.frame[p.bodyOffset:]...)
	if len(p.checks) > 0 {
		p.putChecks(dst[start:])
	}
	return dst
}

// putChecks computes the check characters of a number from left to right, and those of {check:rf} last.
func (p *Printer) putChecks(number []byte) {
	var suffixMethod *checkMethod
	inputStart := 0
	for _, slot := range p.checks {
		start := slot.offset
		if start >= p.bodyOffset {
			start += len(number) - len(p.frame)
		}
		end := start + slot.method.getWidth()
		if slot.method.coversSuffix {
			suffixMethod, inputStart = slot.method, end
			continue
		}
		slot.method.putResult(number[start:end], number[inputStart:start])
	}
	if suffixMethod != nil {
		suffixMethod.putResult(number[inputStart-suffixMethod.getWidth():inputStart], number[inputStart:])
	}
}

// appendDigits adds the last `width` digits of a value.
func appendDigits(dst []byte, value uint64, width int) []byte {
	start := len(dst)
	dst = slices.Grow(dst, width)[:start+width]
	putDigits(dst[start:], value)
	return dst
}

// putDigits takes two digits a step, since each step waits for the division before it.
func putDigits(dst []byte, value uint64) {
	end := len(dst)
	for ; end >= 2; end -= 2 {
		pair := byte(value % 100)
		dst[end-2], dst[end-1] = '0'+pair/10, '0'+pair%10
		value /= 100
	}
	if end == 1 {
		dst[0] = '0' + byte(value%10)
	}
}
