package cluster

import (
	"errors"
	"time"

	"github.com/prometheus/client_golang/prometheus"
)

type archiveMetrics struct{ timeouts prometheus.Counter }

func (s *archiveService) registerMetrics() error {
	s.metrics.timeouts = prometheus.NewCounter(prometheus.CounterOpts{
		Name: "numero_archive_timeouts_total", Help: "Commands that were acknowledged with a warning because no archive had them in time.",
	})
	registerer := s.node.config.Metrics
	if registerer == nil {
		return nil
	}
	errs := []error{registerer.Register(s.metrics.timeouts)}
	if s.local == nil {
		return errs[0]
	}
	addGauge := func(name, help string, read func() float64) {
		errs = append(errs, registerer.Register(prometheus.NewGaugeFunc(prometheus.GaugeOpts{Name: name, Help: help}, read)))
	}
	addCounter := func(name, help string, read func() int64) {
		counter := prometheus.NewCounterFunc(prometheus.CounterOpts{Name: name, Help: help}, func() float64 { return float64(read()) })
		errs = append(errs, registerer.Register(counter))
	}
	startedAt := time.Now()
	addGauge("numero_archive_lag_seconds", "Age of the oldest applied log entry that a restore from this node's archive would lack.",
		func() float64 { return s.local.GetLag().Seconds() })
	addGauge("numero_archive_unchecked", "1 while the node serves and has not yet compared its archive with the cluster.", func() float64 {
		if s.startGate.isOpen.Load() && !s.local.IsChecked() {
			return 1
		}
		return 0
	})
	addGauge("numero_backup_age_seconds", "Age of the cluster's newest full backup in this node's archive, or of the process while there is none.",
		func() float64 {
			if last := s.local.GetLastBackupTime(); !last.IsZero() {
				return time.Since(last).Seconds()
			}
			return time.Since(startedAt).Seconds()
		})
	addGauge("numero_backup_interval_seconds", "The time between full backups.", s.node.config.Backup.Interval.Seconds)
	addCounter("numero_archive_failures_total", "Failed attempts to read the archive or to upload log entries.", s.local.GetUploadFailureCount)
	addCounter("numero_backup_failures_total", "Full backups that failed.", s.local.GetBackupFailureCount)
	return errors.Join(errs...)
}
