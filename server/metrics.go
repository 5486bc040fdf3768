package server

import (
	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/collectors"
	"github.com/prometheus/client_golang/prometheus/promauto"
)

// newRegistry returns a registry with the process metrics. The node's components add theirs.
func newRegistry(c Config) *prometheus.Registry {
	registry := prometheus.NewRegistry()
	registry.MustRegister(collectors.NewGoCollector(), collectors.NewProcessCollector(collectors.ProcessCollectorOpts{}))
	metrics := promauto.With(registry)
	metrics.NewGauge(prometheus.GaugeOpts{
		Name: "numero_build_info", Help: "Always 1.", ConstLabels: prometheus.Labels{"version": c.Cluster.Version},
	}).Set(1)
	return registry
}
