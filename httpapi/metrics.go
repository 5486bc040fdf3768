package httpapi

import (
	"net/http"
	"strconv"
	"sync"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/promauto"
	"github.com/prometheus/client_golang/prometheus/promhttp"
)

type metrics struct {
	requestsTotal   *prometheus.CounterVec
	durationSeconds *prometheus.HistogramVec
	// handler serves /metrics.
	handler http.Handler
}

func newMetrics(registry *prometheus.Registry) *metrics {
	factory := promauto.With(registry)
	return &metrics{
		requestsTotal: factory.NewCounterVec(prometheus.CounterOpts{
			Name: "numero_http_requests_total", Help: "Requests other than health probes, by route and status.",
		}, []string{"route", "code"}),
		durationSeconds: factory.NewHistogramVec(prometheus.HistogramOpts{
			Name: "numero_http_request_duration_seconds", Help: "Time to answer a request.", Buckets: prometheus.ExponentialBuckets(0.00025, 2, 16),
		}, []string{"route"}),
		handler: promhttp.HandlerFor(registry, promhttp.HandlerOpts{ErrorHandling: promhttp.ContinueOnError}),
	}
}

// routeMeter caches the series of a route, which it creates at their first use.
// A nil meter records nothing.
type routeMeter struct {
	getRequestCounter func(status int) prometheus.Counter
	getSuccessCounter func() prometheus.Counter
	getDurations      func() prometheus.Observer
}

func (m *metrics) newRouteMeter(route string) *routeMeter {
	getRequestCounter := func(status int) prometheus.Counter {
		return m.requestsTotal.WithLabelValues(route, strconv.Itoa(status))
	}
	return &routeMeter{
		getRequestCounter: getRequestCounter,
		getSuccessCounter: sync.OnceValue(func() prometheus.Counter { return getRequestCounter(http.StatusOK) }),
		getDurations:      sync.OnceValue(func() prometheus.Observer { return m.durationSeconds.WithLabelValues(route) }),
	}
}

func (m *routeMeter) observe(status int, duration time.Duration) {
	if m == nil {
		return
	}
	if status == http.StatusOK {
		m.getSuccessCounter().Inc()
	} else {
		m.getRequestCounter(status).Inc()
	}
	m.getDurations().Observe(duration.Seconds())
}
