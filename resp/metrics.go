package resp

import (
	"sync"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/promauto"

	"example.com/numero/internal/listener"
)

const successCode = "ok"

type metrics struct {
	commandsTotal   *prometheus.CounterVec
	pipelineSeconds prometheus.Histogram
	// getSuccessCounter caches each command's series, which is created at its first use.
	getSuccessCounter map[string]func() prometheus.Counter
}

func newMetrics(registerer prometheus.Registerer, port *listener.Listener) *metrics {
	factory := promauto.With(registerer)
	factory.NewGaugeFunc(prometheus.GaugeOpts{Name: "numero_resp_connections", Help: "Open Redis protocol connections."},
		func() float64 { return float64(port.CountConnections()) })
	factory.NewCounterFunc(prometheus.CounterOpts{Name: "numero_resp_connections_evicted_total", Help: "Redis protocol connections closed to make room for new ones."},
		func() float64 { return float64(port.CountEvictions()) })
	m := &metrics{
		commandsTotal: factory.NewCounterVec(prometheus.CounterOpts{
			Name: "numero_resp_commands_total", Help: "Redis protocol commands, by command and error code.",
		}, []string{"command", "code"}),
		pipelineSeconds: factory.NewHistogram(prometheus.HistogramOpts{
			Name: "numero_resp_pipeline_duration_seconds", Help: "Time to execute the commands that arrived together on a connection.",
			Buckets: prometheus.ExponentialBuckets(0.00025, 2, 16),
		}),
		getSuccessCounter: map[string]func() prometheus.Counter{},
	}
	for name := range commandsByName {
		m.getSuccessCounter[name] = sync.OnceValue(func() prometheus.Counter { return m.commandsTotal.WithLabelValues(name, successCode) })
	}
	return m
}

func (m *metrics) countCommands(name, code string, count int) {
	if code == successCode {
		m.getSuccessCounter[name]().Add(float64(count))
		return
	}
	m.commandsTotal.WithLabelValues(name, code).Add(float64(count))
}
