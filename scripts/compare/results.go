//go:build linux

package main

import (
	"fmt"
	"slices"
	"time"
)

// series is one row's samples, one for each round.
type series struct {
	row
	samples []sample
}

// results has each contender's series by its name, in the order measured.
type results map[string][]series

func (all results) addSample(name string, r row, s sample) {
	index := slices.IndexFunc(all[name], func(s series) bool { return s.row == r })
	if index < 0 {
		index = len(all[name])
		all[name] = append(all[name], series{row: r})
	}
	all[name][index].samples = append(all[name][index].samples, s)
}

// computeMedian returns the middle value, the mean of the middle two, or 0 for no values.
func computeMedian[Value ~float64 | ~int64](values []Value) Value {
	if len(values) == 0 {
		return 0
	}
	sorted := slices.Sorted(slices.Values(values))
	return (sorted[len(sorted)/2] + sorted[(len(sorted)-1)/2]) / 2
}

func (s series) mapSamples[Value ~float64 | ~int64](get func(sample) Value) (values []Value) {
	for _, one := range s.samples {
		values = append(values, get(one))
	}
	return values
}

func (s series) listRates() []float64 { return s.mapSamples(func(s sample) float64 { return s.rate }) }

func (s series) getRate() float64 { return computeMedian(s.listRates()) }

func (s series) getP50() time.Duration {
	return computeMedian(s.mapSamples(func(s sample) time.Duration { return s.p50 }))
}

func (s series) getP99() time.Duration {
	return computeMedian(s.mapSamples(func(s sample) time.Duration { return s.p99 }))
}

// formatCPU formats the median of getCPU in microseconds a request.
func (s series) formatCPU(getCPU func(sample) time.Duration) string {
	return formatCount(computeMedian(s.mapSamples(func(s sample) float64 { return s.divideByRequests(getCPU(s)) })))
}

// getNoise returns how many cores other processes kept busy.
func (all results) getNoise() float64 {
	var otherCPU, elapsed time.Duration
	for _, rows := range all {
		for _, s := range rows {
			for _, one := range s.samples {
				otherCPU, elapsed = otherCPU+one.cpu.Others, elapsed+one.elapsed
			}
		}
	}
	return otherCPU.Seconds() / elapsed.Seconds()
}

func (all results) formatTable() string {
	t := newTable("System", "Workload", "Callers", "Numbers or reads a second", "Range of rounds", "p50", "p99", "CPU µs a request: leader, a follower, load")
	for _, c := range contenders {
		for _, s := range all[c.name] {
			p50, p99 := formatDuration(s.getP50()), formatDuration(s.getP99())
			cpu := fmt.Sprintf("%s; %s; %s", s.formatCPU(func(s sample) time.Duration { return s.cpu.Nodes[0] }),
				s.formatCPU(func(s sample) time.Duration { return (s.cpu.Nodes[1] + s.cpu.Nodes[2]) / 2 }),
				s.formatCPU(func(s sample) time.Duration { return s.cpu.Load }))
			if s.workload == prefetch.workload { // its calls are timed by the thousand
				p50, p99, cpu = "", "", ""
			}
			t.addRow(c.title, workloadTitles[s.workload], formatCount(s.callers), formatCount(s.getRate()),
				formatCount(slices.Min(s.listRates()))+" to "+formatCount(slices.Max(s.listRates())), p50, p99, cpu)
		}
	}
	return t.String()
}
