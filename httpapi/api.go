// Package httpapi is Numero's HTTP interface. routes.go lists every route. A
// handler decodes the request, calls package service and encodes the result.
package httpapi

import (
	"fmt"
	"log/slog"
	"runtime/debug"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/valyala/fasthttp"

	"example.com/numero/service"
)

// Options configure an API. Both fields may be nil.
type Options struct {
	Logger *slog.Logger
	// Registry receives the API's metrics, and is what /metrics shows.
	Registry *prometheus.Registry
}

// API serves the operations of one node over HTTP.
type API struct {
	service *service.Service
	logger  *slog.Logger
	metrics *metrics
	router  *router
}

// New returns the HTTP interface of a service.
func New(operations *service.Service, options Options) *API {
	if options.Logger == nil {
		options.Logger = slog.New(slog.DiscardHandler)
	}
	if options.Registry == nil {
		options.Registry = prometheus.NewRegistry()
	}
	requestMetrics := newMetrics(options.Registry)
	return &API{
		service: operations, logger: options.Logger, metrics: requestMetrics,
		router: newRouter(requestMetrics, !operations.Authenticator.IsDisabled()),
	}
}

// serveRequest handles one request. A streamed response continues after it returns.
func (a *API) serveRequest(request *fasthttp.RequestCtx) {
	c := a.newRequestContext(request)
	err := runWithRecover(c.dispatch)
	if err != nil {
		c.response.sendProblem(reportError(c, err))
	}
	c.lease.ReleaseCPU()
	length := request.Request.Header.ContentLength()
	if !c.isBodyRead && (length == unknownLength || length > service.FreeBufferBytes) {
		closeAfterResponse(request)
	}
}

// runWithRecover returns a panic as an error, so that one request cannot stop the node.
func runWithRecover(work func() error) (err error) {
	defer func() {
		if cause := recover(); cause != nil {
			err = fmt.Errorf("panic: %v\n%s", cause, debug.Stack())
		}
	}()
	return work()
}
