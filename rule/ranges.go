package rule

import (
	"slices"
	"strings"

	"example.com/numero/internal/catalog"
)

// RangeVariable is the name of the variable that {range} prints. Its value is the
// label of a granted range, and it splits the counter as a per variable does.
const RangeVariable = "range"

// PrintsRange reports whether the format has {range}.
func (r *Rule) PrintsRange() bool { return r.printsRange }

// compileRanges refuses the fields that contradict issuing each granted value once, in order.
func (r *Rule) compileRanges() error {
	spec := &r.spec
	r.printsRange = slices.ContainsFunc(r.parts, func(p part) bool { return p.kind == variablePart && p.variable.isRangeLabel })
	switch {
	case !spec.Ranges && r.printsRange:
		return newDefinitionError("ranges", catalog.RangeTokenWithoutRanges())
	case !spec.Ranges:
		return nil
	case r.IsPermuted():
		return newFormatError(catalog.RangesNeedSeq(r.body.text))
	case spec.Reset != Auto && spec.Reset != Never:
		return newDefinitionError("reset", catalog.RangesExcludeField(catalog.SpecFieldReset()))
	case len(spec.Per) > 0:
		return newDefinitionError("per", catalog.RangesExcludeField(catalog.SpecFieldPer()))
	case spec.Step != 1:
		return newDefinitionError("step", catalog.RangesExcludeField(catalog.SpecFieldStep()))
	case spec.AllowRepeats:
		return newDefinitionError("allow_repeats", catalog.RangesExcludeField(catalog.SpecFieldAllowRepeats()))
	case spec.Overflow != OverflowError:
		return newDefinitionError("overflow", catalog.RangesExcludeField(catalog.SpecFieldOverflow()))
	default:
		return nil
	}
}

// GetSampleRangeLabel returns a label that {range} accepts, for a preview of a sequence that has no range.
func (r *Rule) GetSampleRangeLabel() Var {
	v := r.findVariable(RangeVariable)
	switch {
	case !r.printsRange:
		return Var{Name: RangeVariable}
	case v.values != nil:
		return foldVar(RangeVariable, v.values[0])
	default:
		return foldVar(RangeVariable, strings.Repeat(string(v.chars.getSample(0)), v.minLength))
	}
}
