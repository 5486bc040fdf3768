package httpapi

import (
	"context"
	"net/url"
	"strings"
	"sync"
	"time"

	"github.com/valyala/fasthttp"

	"example.com/numero/httpapi/wire"
	"example.com/numero/internal/catalog"
	"example.com/numero/service"
)

// requestContext is one request and its response.
type requestContext struct {
	*API
	http  *fasthttp.RequestCtx
	route *boundRoute
	// ctx does not end at a drain, which lets requests finish, and fasthttp
	// does not report that a client has disconnected.
	ctx context.Context

	principal service.Principal
	lease     service.Lease
	// pathValue is the variable of the route's path, most often a sequence's key.
	pathValue  string
	query      queryParameters
	body       []byte
	isBodyRead bool

	response responseWriter
}

var requestContextPool = sync.Pool{New: func() any { return new(requestContext) }}

// requestContextKey stores the requestContext in its request, so that fasthttp
// calls Close after the response is sent.
type requestContextKey struct{}

func (a *API) newRequestContext(request *fasthttp.RequestCtx) *requestContext {
	c := requestContextPool.Get().(*requestContext)
	c.API, c.http, c.ctx = a, request, context.Background()
	c.route, c.pathValue = a.router.matchRoute(request)
	c.response.http, c.response.lease, c.response.language = request, &c.lease, negotiateLanguage(request)
	request.SetUserValue(requestContextKey{}, c)
	return c
}

// Close records the request in the metrics and releases its resources.
func (c *requestContext) Close() error {
	streamErr := c.response.close()
	if streamErr != nil {
		_ = reportError(c, streamErr) // the status was sent already, so it is only logged
	}
	c.route.meter.observe(c.http.Response.StatusCode(), time.Since(c.http.Time()))
	c.lease.Close()
	*c = requestContext{body: service.ResetBuffer(c.body), response: responseWriter{buffer: service.ResetBuffer(c.response.buffer)}}
	requestContextPool.Put(c)
	return nil
}

// dispatch checks everything but the body, and calls the route's handler.
func (c *requestContext) dispatch() error {
	if id := getRequestID(c); id != "" {
		c.response.setHeader(wire.HeaderRequestID, id)
	}
	if c.route.permission == public {
		return c.route.handle(c)
	}
	err := authenticateRequest(c)
	if err != nil {
		return err
	}
	c.lease = c.service.Admission.NewLease(c.principal)
	c.pathValue, err = url.PathUnescape(c.pathValue)
	if err != nil {
		return service.NewInvalidError("", catalog.PathInvalid(err.Error()))
	}
	// The service authorizes every operation itself. Asking it here first means
	// that the body of an unauthorized request is never read.
	err = c.principal.Authorize(c.route.permission)
	if err == nil && strings.HasPrefix(c.route.path, sequencePath) {
		err = c.principal.AuthorizeSequence("key", c.pathValue)
	}
	if err != nil {
		return err
	}
	c.query, err = parseQuery(c.http.URI().QueryString(), c.route.query)
	if err != nil {
		return err
	}
	return c.route.handle(c)
}

func (c *requestContext) getHeader(name string) string {
	return string(c.http.Request.Header.Peek(name))
}

// getIdempotencyKey returns "" if the request has no Idempotency-Key header.
func (c *requestContext) getIdempotencyKey() (string, error) {
	values := c.http.Request.Header.PeekAll(wire.HeaderIdempotencyKey)
	if len(values) == 0 {
		return "", nil
	}
	if len(values) > 1 || len(values[0]) == 0 {
		return "", service.NewInvalidError(wire.HeaderIdempotencyKey, catalog.IdempotencyKeyInvalid())
	}
	return string(values[0]), nil
}

func negotiateLanguage(request *fasthttp.RequestCtx) catalog.Language {
	accepted := request.Request.Header.Peek(fasthttp.HeaderAcceptLanguage)
	if len(accepted) == 0 || string(accepted) == "*" { // the default of Node.js
		return catalog.English
	}
	return catalog.MatchLanguage(string(accepted))
}

// handleRequest serves an operation whose request is the JSON body.
func handleRequest[Request, Result any](c *requestContext, operation func(context.Context, service.Principal, Request) (Result, error)) error {
	request, err := decodeBody[Request](c)
	if err != nil {
		return err
	}
	return c.response.sendResult(operation(c.ctx, c.principal, request))
}

// handleSequenceRequest is handleRequest for an operation on the path's sequence.
func handleSequenceRequest[Request, Result any](c *requestContext, operation func(context.Context, service.Principal, string, Request) (Result, error)) error {
	request, err := decodeBody[Request](c)
	if err != nil {
		return err
	}
	return c.response.sendResult(operation(c.ctx, c.principal, c.pathValue, request))
}
