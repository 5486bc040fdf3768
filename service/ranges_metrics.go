package service

import (
	"math"

	"github.com/prometheus/client_golang/prometheus"

	"example.com/numero/cluster"
	"example.com/numero/fsm"
)

// Bounds on the work and the series of one scrape.
const (
	maxScrapedRanges          = 100_000
	maxScrapedRangedSequences = 1000
)

// rangeCollector reports what is left of each sequence's granted ranges, in its worst scope.
type rangeCollector struct {
	node                                      *cluster.Node
	remainingValues, usedRatio, remainingDays *prometheus.Desc
}

func newRangeCollector(node *cluster.Node) rangeCollector {
	labels := []string{"tenant", "sequence"}
	return rangeCollector{
		node:            node,
		remainingValues: prometheus.NewDesc("numero_range_remaining_values", "Values left in the unexpired ranges of the scope that has fewest.", labels, nil),
		usedRatio:       prometheus.NewDesc("numero_range_used_ratio", "Used share of the unexpired, unfinished ranges of the fullest scope; 1 if it has none.", labels, nil),
		remainingDays:   prometheus.NewDesc("numero_range_remaining_days", "Days until the first scope has no valid range with values left.", labels, nil),
	}
}

func (c rangeCollector) Describe(descriptions chan<- *prometheus.Desc) {
	descriptions <- c.remainingValues
	descriptions <- c.usedRatio
	descriptions <- c.remainingDays
}

func (c rangeCollector) Collect(metrics chan<- prometheus.Metric) {
	collected, err := readLocal(c.node, c.listMetrics)
	if err != nil {
		metrics <- prometheus.NewInvalidMetric(c.remainingValues, err)
	}
	for _, metric := range collected {
		metrics <- metric
	}
}

func issuesFromRanges(sequence *fsm.Sequence) bool {
	return sequence.Current.Spec.Ranges && !sequence.Current.Deleted && !sequence.Current.Disabled
}

func (c rangeCollector) listMetrics(view *fsm.View) (metrics []prometheus.Metric, err error) {
	tenants, _, err := view.ListTenants("", math.MaxInt, func(string) bool { return true })
	if err != nil {
		return nil, err
	}
	rangeBudget, sequenceBudget := maxScrapedRanges, maxScrapedRangedSequences
	for _, tenant := range tenants {
		if sequenceBudget <= 0 {
			break
		}
		sequences, _, err := view.ListSequences(tenant.Name, "", sequenceBudget, issuesFromRanges)
		if err != nil {
			return nil, err
		}
		sequenceBudget -= len(sequences)
		for _, sequence := range sequences {
			supply, found, err := view.GetRangeSupply(sequence, getToday(sequence.Current, c.node.Now()), &rangeBudget)
			if err != nil {
				return nil, err
			}
			if !found {
				continue
			}
			newGauge := func(description *prometheus.Desc, value float64) prometheus.Metric {
				return prometheus.MustNewConstMetric(description, prometheus.GaugeValue, value, tenant.Name, sequence.Current.Key)
			}
			metrics = append(metrics, newGauge(c.remainingValues, float64(supply.RemainingValues)),
				newGauge(c.usedRatio, supply.UsedRatio), newGauge(c.remainingDays, float64(supply.RemainingDays)))
		}
	}
	return metrics, nil
}
