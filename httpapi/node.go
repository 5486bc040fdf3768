package httpapi

import (
	_ "embed"
	"net/http"
	"net/http/pprof"
	"net/url"
	"strconv"

	"github.com/valyala/fasthttp/fasthttpadaptor"

	"example.com/numero/httpapi/console"
	"example.com/numero/httpapi/wire"
	"example.com/numero/internal/catalog"
	"example.com/numero/service"
)

// A profile is recorded even after its client disconnects, and is held in memory until it ends.
const (
	maxProfileSeconds = 60
	maxTraceSeconds   = 5
)

//go:embed openapi.yaml
var spec []byte

func checkLiveness(c *requestContext) error {
	c.response.setHeader(wire.HeaderRequestTimeout, strconv.FormatInt(c.service.Health.GetRequestTimeout().Milliseconds(), 10))
	c.response.sendBytes(http.StatusOK, "text/plain; charset=utf-8", []byte("ok\n"))
	return nil
}

func checkReadiness(c *requestContext) error {
	if err := c.service.Health.CheckReady(); err != nil {
		return err
	}
	return checkLiveness(c)
}

func getSpec(c *requestContext) error {
	c.response.sendBytes(http.StatusOK, "application/yaml", spec)
	return nil
}

func getConsoleFile(c *requestContext) error { return delegateRequest(c, console.Handler()) }

func getMetrics(c *requestContext) error {
	if err := c.service.Authenticator.Revalidate(c.ctx, c.principal, c.route.permission); err != nil {
		return err
	}
	return delegateRequest(c, c.metrics.handler)
}

// getProfile omits pprof's cmdline, because an argument can hold a token.
func getProfile(c *requestContext) error {
	if err := c.service.Authenticator.Revalidate(c.ctx, c.principal, c.route.permission); err != nil {
		return err
	}
	handler, maxSeconds := pprof.Index, maxProfileSeconds
	switch c.pathValue {
	case "profile":
		handler = pprof.Profile
	case "trace":
		handler, maxSeconds = pprof.Trace, maxTraceSeconds
	}
	query, err := url.ParseQuery(string(c.http.URI().QueryString()))
	seconds, _ := strconv.ParseFloat(query.Get("seconds"), 64)
	if err != nil || seconds > float64(maxSeconds) {
		return service.NewInvalidError("seconds", catalog.ProfileSecondsInvalid(maxSeconds))
	}
	return delegateRequest(c, http.HandlerFunc(handler))
}

// delegateRequest passes the request to a net/http handler, without its body.
func delegateRequest(c *requestContext, handler http.Handler) error {
	c.http.Request.ResetBody() // the adaptor would read all of it, however long
	fasthttpadaptor.NewFastHTTPHandler(handler)(c.http)
	return nil
}
