package cluster

import (
	"fmt"

	"github.com/prometheus/client_golang/prometheus"
)

type metrics struct {
	batchCommands prometheus.Histogram
	syncSeconds   prometheus.Histogram
	leaderChanges prometheus.Counter
	snapshots     prometheus.Counter
}

func newMetrics() *metrics {
	return &metrics{
		batchCommands: prometheus.NewHistogram(prometheus.HistogramOpts{
			Name: "numero_batch_calls", Help: "Calls in each log entry that this node committed as leader.",
			Buckets: prometheus.ExponentialBuckets(1, 2, 13),
		}),
		syncSeconds: prometheus.NewHistogram(prometheus.HistogramOpts{
			Name: "numero_log_sync_duration_seconds", Help: "Time to append to the log and sync it.",
			Buckets: prometheus.ExponentialBuckets(0.000125, 2, 16),
		}),
		leaderChanges: prometheus.NewCounter(prometheus.CounterOpts{
			Name: "numero_leader_changes_total", Help: "Times that this node has learned of a new leader.",
		}),
		snapshots: prometheus.NewCounter(prometheus.CounterOpts{
			Name: "numero_snapshots_total", Help: "Times that this node has synced its state and compacted its log.",
		}),
	}
}

func (m *metrics) registerCollectors(n *Node) error {
	if n.config.Metrics == nil {
		return nil
	}
	newGauge := func(name, help string, labels prometheus.Labels, read func() float64) prometheus.Collector {
		return prometheus.NewGaugeFunc(prometheus.GaugeOpts{Name: name, Help: help, ConstLabels: labels}, read)
	}
	newMemberGauge := func(state string, healthy bool) prometheus.Collector {
		return newGauge("numero_members", "Members of the cluster, as this node last found them.", prometheus.Labels{"state": state}, func() (count float64) {
			for _, member := range n.buildStatus(n.monitor.GetLastStatuses()).Members {
				count += convertToGaugeValue(member.Healthy == healthy)
			}
			return count
		})
	}
	for _, collector := range []prometheus.Collector{
		m.batchCommands, m.syncSeconds, m.leaderChanges, m.snapshots, newMemberGauge("healthy", true), newMemberGauge("unhealthy", false),
		newGauge("numero_has_leader", "1 if this node knows of a leader.", nil, func() float64 { return convertToGaugeValue(n.group.GetLeadership().LeaderID != "") }),
		newGauge("numero_is_leader", "1 if this node leads.", nil, func() float64 { return convertToGaugeValue(n.IsLeader()) }),
		newGauge("numero_replication_lag_entries", "Committed log entries that this node has yet to apply.", nil, func() float64 {
			return float64(n.getReplicationLag())
		}),
		newGauge("numero_clock_skew_seconds", "How far this node's clock is ahead of the median of the members'.", nil, func() float64 {
			return (-n.monitor.GetLastStatuses().GetMedianClockOffset()).Seconds()
		}),
	} {
		if err := n.config.Metrics.Register(collector); err != nil {
			return fmt.Errorf("cannot register the cluster's metrics: %w", err)
		}
	}
	return nil
}

func convertToGaugeValue(condition bool) float64 {
	if condition {
		return 1
	}
	return 0
}
