package rule

import (
	"example.com/numero/internal/catalog"
)

// Warning is advice about a counter that still works.
type Warning struct {
	Code    string
	Message catalog.Message
}

// The codes of warnings.
const (
	WarnWidthExceeded = "width_exceeded"
	WarnNearMax       = "near_max"
	WarnPastMax       = "past_max"
)

// Warnings returns what a caller should know once a counter has reached `highest`.
func (r *Rule) Warnings(highest int64) []Warning {
	var warnings []Warning
	warn := func(code string, message catalog.Message) {
		warnings = append(warnings, Warning{code, message})
	}
	// A plain {seq} promises no width.
	if r.body.width > 1 && r.body.getValueWidth(highest) > r.body.width {
		warn(WarnWidthExceeded, catalog.WarningWidthExceeded(highest, r.body.text))
	}
	ceiling := r.limit
	if r.spec.Max != nil {
		ceiling = *r.spec.Max
	}
	switch {
	case highest > ceiling:
		warn(WarnPastMax, catalog.WarningPastMax(highest, ceiling))
	case r.spec.Overflow == OverflowWrap, !r.bounded && r.spec.Max == nil:
	case ceiling-highest > (ceiling-max(r.spec.Start-1, 0))/10 && ceiling-highest >= r.spec.Step:
	case r.IsPermuted():
		warn(WarnNearMax, catalog.WarningRandomNearlyExhausted(highest, ceiling, r.body.text))
	default:
		warn(WarnNearMax, catalog.WarningNearMax(highest, ceiling))
	}
	return warnings
}
