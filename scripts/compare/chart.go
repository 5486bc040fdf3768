//go:build linux

package main

import (
	"fmt"
	"html"
	"slices"
	"strings"
)

// The chart's measures, in pixels.
const (
	chartWidth = 760
	labelWidth = 250
	longestBar = 420
	lineHeight = 24
)

const (
	numeroColour     = "#2563eb"
	peerColour       = "#6b7280"
	unsafePeerColour = "#d1d5db"
)

type bar struct {
	label, colour string
	rate          float64
}

// formatChart draws the rate of each system at one number a call. All panels share one scale, from zero.
func (all results) formatChart() string {
	rows := []row{plain64, plain256}
	panels, highest := make([][]bar, len(rows)), 0.0
	for i, r := range rows {
		bars := []bar{
			{"Numero, Go client", numeroColour, all.findFastest("numero", row{sharedClient.workload, r.callers}).getRate()},
			{"Numero, Redis protocol", numeroColour, all.findFastest("numero", row{"resp", r.callers}).getRate()},
			{"Numero, HTTP", numeroColour, all.findFastest("numero", r).getRate()},
		}
		for _, c := range contenders {
			if !slices.Contains(summaryPeers, c.name) {
				continue
			}
			colour := peerColour
			if c.isUnsafe {
				colour = unsafePeerColour
			}
			bars = append(bars, bar{c.title, colour, all.findFastest(c.name, r).getRate()})
		}
		panels[i] = slices.DeleteFunc(bars, func(b bar) bool { return b.rate == 0 })
		for _, b := range panels[i] {
			highest = max(highest, b.rate)
		}
	}
	var body strings.Builder
	y := 0
	for i, r := range rows {
		y += lineHeight * 3 / 2
		fmt.Fprintf(&body, `<text x="16" y="%d" font-weight="bold">Numbers a second: %d callers, one number a call, three nodes</text>`+"\n", y, r.callers)
		y += lineHeight / 4
		for _, b := range panels[i] {
			y += lineHeight
			length := longestBar * b.rate / highest
			fmt.Fprintf(&body, `<text x="%d" y="%d" text-anchor="end">%s</text>`, labelWidth-8, y, html.EscapeString(b.label))
			fmt.Fprintf(&body, `<rect x="%d" y="%d" width="%.1f" height="16" fill="%s"/>`, labelWidth, y-13, length, b.colour)
			fmt.Fprintf(&body, `<text x="%.1f" y="%d">%s</text>`+"\n", labelWidth+length+6, y, formatCount(b.rate))
		}
	}
	return fmt.Sprintf(`<svg xmlns="http://www.w3.org/2000/svg" width="%d" height="%d" viewBox="0 0 %[1]d %[2]d" role="img" font-family="sans-serif" font-size="14" fill="#111827">
<title>Numbers a second of Numero and its peers</title>
<rect width="100%%" height="100%%" fill="#fff"/>
%s</svg>
`, chartWidth, y+lineHeight, body.String())
}
