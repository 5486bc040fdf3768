package httpapi

import (
	"bytes"
	"cmp"
	"maps"
	"net/http"
	"net/url"
	"slices"
	"strings"

	"github.com/gorilla/mux"
	"github.com/valyala/fasthttp"

	"example.com/numero/api"
	"example.com/numero/internal/catalog"
	"example.com/numero/service"
)

// boundRoute is a route with the metrics of one API.
type boundRoute struct {
	route
	meter *routeMeter
}

// bindRoute gives health probes no meter, so that a node that is not ready does
// not appear to fail requests.
func bindRoute(unbound route, requestMetrics *metrics) *boundRoute {
	if unbound.path == livenessPath || unbound.path == readinessPath {
		return &boundRoute{route: unbound}
	}
	return &boundRoute{unbound, requestMetrics.newRouteMeter(strings.TrimSpace(unbound.method + " " + unbound.path))}
}

// pathRoutes are the routes of one path, stored in mux as that path's handler.
type pathRoutes struct {
	http.Handler // never called, because mux only matches
	byMethod     map[string]*boundRoute
	wrongMethod  *boundRoute
}

type router struct {
	paths                      *mux.Router
	reserveRoute, unknownRoute *boundRoute
}

// newRouter adds CORS preflight routes if allowsOtherOrigins is set.
func newRouter(requestMetrics *metrics, allowsOtherOrigins bool) *router {
	paths := mux.NewRouter().UseEncodedPath()
	byPath := map[string]map[string]*boundRoute{}
	for _, listed := range listRoutes() {
		byMethod := byPath[listed.path]
		if byMethod == nil {
			byMethod = map[string]*boundRoute{}
			byPath[listed.path] = byMethod
			paths.Handle(listed.path, pathRoutes{byMethod: byMethod, wrongMethod: bindRoute(newWrongMethodRoute(byMethod), requestMetrics)})
		}
		byMethod[listed.method] = bindRoute(listed, requestMetrics)
		if listed.method == get {
			byMethod[http.MethodHead] = byMethod[get]
		}
		if listed.permission.IsForBrowsers() && allowsOtherOrigins {
			byMethod[http.MethodOptions] = bindRoute(route{http.MethodOptions, listed.path, public, handlePreflight, anyQuery}, requestMetrics)
		}
	}
	return &router{
		paths:        paths,
		reserveRoute: byPath[sequencePath+"/reserve"][post],
		unknownRoute: bindRoute(route{"", "unknown", public, rejectUnknownPath, anyQuery}, requestMetrics),
	}
}

// matchRoute returns a request's route and the variable of its path, still
// escaped. The path is matched as it was sent, and never cleaned.
func (r *router) matchRoute(request *fasthttp.RequestCtx) (matched *boundRoute, pathValue string) {
	// The reserve route is the hot path, so it bypasses the regular expressions of mux.
	path := request.URI().PathOriginal()
	rest, hasPrefix := bytes.CutPrefix(path, []byte("/v1/sequences/"))
	keyBytes, hasSuffix := bytes.CutSuffix(rest, []byte("/reserve"))
	if hasPrefix && hasSuffix && request.IsPost() {
		if key := string(keyBytes); service.IsValidName(key) {
			return r.reserveRoute, key
		}
	}
	var match mux.RouteMatch
	target, err := url.ParseRequestURI(string(path))
	if err != nil || !r.paths.Match(&http.Request{URL: target}, &match) {
		return r.unknownRoute, ""
	}
	for name, value := range match.Vars {
		if name != "scope" { // the only second variable, which deleteScope reads
			pathValue = value
		}
	}
	candidates := match.Handler.(pathRoutes)
	return cmp.Or(candidates.byMethod[string(request.Method())], candidates.wrongMethod), pathValue
}

func newWrongMethodRoute(byMethod map[string]*boundRoute) route {
	return route{"", "unknown", public, func(c *requestContext) error {
		allowed := strings.Join(slices.Sorted(maps.Keys(byMethod)), ", ")
		c.response.setHeader("Allow", allowed)
		return service.NewError(api.CodeMethodNotAllowed, "", catalog.MethodNotAllowed(string(c.http.Method()), allowed))
	}, anyQuery}
}

func rejectUnknownPath(c *requestContext) error {
	return service.NewError(api.CodeNotFound, "", catalog.RouteUnknown(string(c.http.URI().PathOriginal())))
}
