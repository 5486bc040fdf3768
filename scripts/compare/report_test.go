//go:build linux

package main

import (
	"encoding/xml"
	"os"
	"slices"
	"strings"
	"testing"
	"time"
)

// newUniformResults returns every row of every contender at one rate.
func newUniformResults() results {
	all := results{}
	for _, c := range contenders {
		for _, r := range c.rows {
			all.addSample(c.name, r, sample{rate: 1000, p50: time.Millisecond, requestCount: 1})
		}
	}
	return all
}

func TestSummaryShowsEachPeersFastestVariant(t *testing.T) {
	all := newUniformResults()
	all.addSample("redis", row{"plain-waitaof", 64}, sample{rate: 3000})
	all.addSample("numero", pipelined, sample{rate: 7000})
	summary := all.formatSummary()
	for _, expected := range []string{
		"| HTTP, 64 connections | 1,000/s | 2,000/s | 1,000/s | 1,000/s | 1,000/s | 1,000/s |",
		"pipelining 128 | 4,000/s | 1,000/s |  |  |  | 1,000/s |",
		"linearizable read | 1.00 ms |  | 1.00 ms |  |  |  |",
	} {
		if !strings.Contains(summary, expected) {
			t.Errorf("expected %q in:\n%s", expected, summary)
		}
	}
}

func TestSummaryRunMeasuresEveryCellOfTheSummary(t *testing.T) {
	all, selected := newUniformResults(), newUniformResults()
	for name := range selected {
		selected[name] = slices.DeleteFunc(selected[name], func(s series) bool { return !isInSummary(name, s.row) })
	}
	if selected.formatSummary() != all.formatSummary() || selected.formatChart() != all.formatChart() {
		t.Errorf("--summary gives:\n%s\nexpected:\n%s", selected.formatSummary(), all.formatSummary())
	}
}

func TestChartHasABarForEachSystemAndLoad(t *testing.T) {
	var svg struct {
		Rects []struct{} `xml:"rect"`
	}
	const background, bars = 1, 7 + 8
	if err := xml.Unmarshal([]byte(newUniformResults().formatChart()), &svg); err != nil || len(svg.Rects) != background+bars {
		t.Errorf("got %d rectangles, %v; expected %d", len(svg.Rects), err, background+bars)
	}
}

func TestEachSectionOfThePageCanBeRewritten(t *testing.T) {
	page, err := os.ReadFile("../../docs/performance.md")
	if err != nil {
		t.Fatal(err)
	}
	for _, section := range []string{"summary", "peers", "large", "features"} {
		once, err := replaceSection(string(page), section, "stale figures\n")
		if err != nil {
			t.Fatal(err)
		}
		twice, err := replaceSection(once, section, "fresh figures\n")
		if expected := strings.Replace(once, "stale figures", "fresh figures", 1); err != nil || twice != expected || twice == once {
			t.Errorf("%s: a second rewrite changed more or less than the figures: %v", section, err)
		}
	}
	if _, err := replaceSection("<!-- begin peers -->", "peers", ""); err == nil {
		t.Error("a section with no end was accepted")
	}
}
