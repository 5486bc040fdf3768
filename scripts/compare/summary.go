//go:build linux

package main

import (
	"fmt"
	"slices"

	"example.com/numero/scripts/compare/internal/system"
)

// summaryLine is one line of the short table at the top of the page.
type summaryLine struct {
	title string
	// numeroRow is Numero's row. peerRow is the peers' equivalent, or zero if they have none.
	numeroRow, peerRow row
	// showsLatency reports the median latency instead of the rate.
	showsLatency bool
}

var summaryLines = []summaryLine{
	{title: fmt.Sprintf("Redis protocol, %d connections pipelining %d", pipelined.callers, system.PipelineDepth), numeroRow: pipelined, peerRow: pipelined},
	{title: "Redis protocol, 64 connections", numeroRow: row{"resp", 64}, peerRow: plain64},
	{title: "Redis protocol, 256 connections", numeroRow: row{"resp", 256}, peerRow: plain256},
	{title: "HTTP, 64 connections", numeroRow: plain64, peerRow: plain64},
	{title: "HTTP, 256 connections", numeroRow: plain256, peerRow: plain256},
	{title: "One Go client, 256 goroutines", numeroRow: sharedClient, peerRow: plain256},
	{title: "HTTP, 64 connections, " + formatCount(system.BatchSize) + " numbers a request", numeroRow: row{"batch", 64}},
	{title: "One caller's median, Redis protocol", numeroRow: row{"resp", 1}, peerRow: plain1, showsLatency: true},
	{title: "One caller's median, HTTP", numeroRow: plain1, peerRow: plain1, showsLatency: true},
	{title: "One caller's median, linearizable read", numeroRow: row{"get", 1}, peerRow: row{"get", 1}, showsLatency: true},
}

// summaryPeers are the contenders with a column beside Numero's.
var summaryPeers = []string{"redis", "etcd", "nats", "postgres", "redis-unsafe"}

// isInSummary reports whether the short table or the chart uses the row r of the contender name.
func isInSummary(name string, r row) bool {
	return slices.ContainsFunc(summaryLines, func(line summaryLine) bool {
		if name == "numero" {
			return r == line.numeroRow
		}
		return slices.Contains(summaryPeers, name) && r.getBaseRow() == line.peerRow
	})
}

// findFastest returns the series with the highest rate among r and its variants.
func (all results) findFastest(name string, r row) (fastest series) {
	for _, s := range all[name] {
		if s.getBaseRow() == r && s.getRate() > fastest.getRate() {
			fastest = s
		}
	}
	return fastest
}

// formatSummary leaves out the lines whose row was not measured on Numero.
func (all results) formatSummary() string {
	headings := []string{"Load", "Numero"}
	for _, name := range summaryPeers {
		headings = append(headings, getTitle(name))
	}
	t := newTable(headings...)
	for _, line := range summaryLines {
		numeroCell := line.formatCell(all.findFastest("numero", line.numeroRow))
		if numeroCell == "" {
			continue
		}
		cells := []string{line.title, numeroCell}
		for _, name := range summaryPeers {
			cells = append(cells, line.formatCell(all.findFastest(name, line.peerRow)))
		}
		t.addRow(cells...)
	}
	return t.String()
}

func (line summaryLine) formatCell(s series) string {
	switch {
	case len(s.samples) == 0:
		return ""
	case line.showsLatency:
		return formatDuration(s.getP50())
	default:
		return formatCount(s.getRate()) + "/s"
	}
}
