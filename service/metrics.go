package service

import (
	"cmp"
	"math"
	"slices"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/promauto"

	"example.com/numero/cluster"
	"example.com/numero/fsm"
)

// maxUsageSeries bounds the series of numero_sequence_max_used_ratio.
const maxUsageSeries = 100

// registerStateMetrics registers the metrics that are read from the local state at each scrape.
func registerStateMetrics(node *cluster.Node, registerer prometheus.Registerer) {
	if registerer == nil {
		return
	}
	promauto.With(registerer).NewGaugeFunc(prometheus.GaugeOpts{Name: "numero_sealed", Help: "1 while the cluster refuses to issue."}, func() float64 {
		if _, sealed := node.GetState().GetSeal(); sealed {
			return 1
		}
		return 0
	})
	registerer.MustRegister(newRangeCollector(node))
	registerer.MustRegister(usageCollector{node, prometheus.NewDesc("numero_sequence_max_used_ratio",
		"Share of max used by the most recently used counter, for the 100 fullest sequences.", []string{"tenant", "sequence"}, nil)})
}

// usageCollector reports the sequences that are nearest to exhaustion.
type usageCollector struct {
	node        *cluster.Node
	description *prometheus.Desc
}

type sequenceUsage struct {
	tenant, key string
	ratio       float64
}

func (c usageCollector) Describe(descriptions chan<- *prometheus.Desc) { descriptions <- c.description }

func (c usageCollector) Collect(metrics chan<- prometheus.Metric) {
	usages, err := readLocal(c.node, func(view *fsm.View) ([]sequenceUsage, error) { return listSequenceUsages(view, c.node.Now()) })
	if err != nil {
		metrics <- prometheus.NewInvalidMetric(c.description, err)
	}
	slices.SortStableFunc(usages, func(a, b sequenceUsage) int { return cmp.Compare(b.ratio, a.ratio) })
	for _, usage := range usages[:min(len(usages), maxUsageSeries)] {
		metrics <- prometheus.MustNewConstMetric(c.description, prometheus.GaugeValue, usage.ratio, usage.tenant, usage.key)
	}
}

func canBeExhausted(sequence *fsm.Sequence) bool {
	revision := sequence.Current
	_, bounded := getRangeEnd(revision)
	return bounded && len(sequence.Used) > 0 && !revision.Deleted && !revision.Disabled && !revision.Spec.AllowRepeats
}

func listSequenceUsages(view *fsm.View, now time.Time) ([]sequenceUsage, error) {
	tenants, _, err := view.ListTenants("", math.MaxInt, func(string) bool { return true })
	if err != nil {
		return nil, err
	}
	var usages []sequenceUsage
	for _, tenant := range tenants {
		sequences, _, err := view.ListSequences(tenant.Name, "", math.MaxInt, canBeExhausted)
		if err != nil {
			return nil, err
		}
		for _, sequence := range sequences {
			progress, err := view.GetProgress(sequence, now, cluster.GetZoneOffset)
			if err != nil {
				return nil, err
			}
			usages = append(usages, sequenceUsage{tenant.Name, sequence.Current.Key, *computeMaxUsed(sequence.Current, progress.Last)})
		}
	}
	return usages, nil
}
