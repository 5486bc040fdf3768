package httpapi

import (
	"net/netip"
	"net/url"
	"strings"

	"example.com/numero/api"
	"example.com/numero/httpapi/wire"
	"example.com/numero/internal/catalog"
	"example.com/numero/service"
)

// The headers that a page of another origin may send and read.
const (
	corsAllowedHeaders = "Authorization, Content-Type, " + wire.HeaderTenant + ", " + wire.HeaderIdempotencyKey + ", " + wire.HeaderRequestID
	corsExposedHeaders = "Retry-After, " + wire.HeaderRequestID
)

// authenticateRequest sets c.principal from the request's headers.
func authenticateRequest(c *requestContext) (err error) {
	switch {
	case c.service.Authenticator.IsDisabled():
		err = checkLocalOrigin(c)
		if err != nil {
			return err
		}
	case c.route.permission.IsForBrowsers():
		c.response.setHeader("Access-Control-Allow-Origin", "*")
		c.response.setHeader("Access-Control-Expose-Headers", corsExposedHeaders)
	}
	credentials := service.Credentials{Tenant: c.getHeader(wire.HeaderTenant), Language: c.response.language}
	scheme, token, _ := strings.Cut(c.getHeader("Authorization"), " ")
	if strings.EqualFold(scheme, "Bearer") {
		credentials.Token = strings.TrimSpace(token)
	}
	c.principal, err = c.service.Authenticator.Authenticate(c.ctx, credentials)
	c.principal = c.principal.WithWarningHandler(&c.response)
	return err
}

// checkLocalOrigin protects a node that requires no token from web pages. The
// Host header reveals DNS rebinding, and Origin and Sec-Fetch-Site a cross-site request.
func checkLocalOrigin(c *requestContext) error {
	hostHeader := c.getHeader("Host")
	host := strings.ToLower((&url.URL{Host: hostHeader}).Hostname())
	address, _ := netip.ParseAddr(host)
	if !address.IsLoopback() && host != "localhost" && !strings.HasSuffix(host, ".localhost") {
		return service.NewError(api.CodeForbidden, "", catalog.HostNotLoopback(hostHeader))
	}
	origin, site := c.getHeader("Origin"), c.getHeader("Sec-Fetch-Site")
	_, originHost, _ := strings.Cut(origin, "://")
	if origin != "" && originHost != hostHeader || site == "cross-site" || site == "same-site" {
		return service.NewError(api.CodeForbidden, "", catalog.OriginForbidden())
	}
	return nil
}

// handlePreflight lets a page of any origin send its token. No cookie is ever accepted.
func handlePreflight(c *requestContext) error {
	c.response.setHeader("Access-Control-Allow-Origin", "*")
	c.response.setHeader("Access-Control-Allow-Headers", corsAllowedHeaders)
	c.response.setHeader("Access-Control-Max-Age", "7200")
	return c.response.sendNoContent(nil)
}
