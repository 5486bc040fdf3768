// Package client calls a Numero cluster.
//
//	c, err := client.New(client.Config{URLs: []string{"http://127.0.0.1:7400"}})
//	number, err := c.Reserve(ctx, "orders")
//
// A Client sends every reserve with an idempotency key and resends it to another
// node when one fails, so a dead or frozen node costs no error, duplicate or
// gap. Make one Client and share it: it batches concurrent reserves into one request.
package client

import (
	"cmp"
	"crypto/tls"
	"crypto/x509"
	"errors"
	"fmt"
	"net"
	"net/http"
	"net/url"
	"strings"
	"time"
	"unicode"

	"example.com/numero/httpapi/wire"
)

// Config says where a cluster is and how to call it. Only URLs is required.
type Config struct {
	// URLs are the HTTP addresses of the nodes, or of a load balancer before them.
	URLs []string
	// Token is the bearer token.
	Token string
	// Tenant overrides the token's own tenant, or "default".
	Tenant string
	// RootCAs replaces the system's certificate authorities.
	RootCAs *x509.CertPool
	// HTTPClient replaces the client's own, for a proxy, tracing or client certificates.
	HTTPClient *http.Client
	// RetryFor is how long after its start a call is still resent: 30 seconds
	// by default, and not at all if negative. A call's context can end it sooner.
	RetryFor time.Duration
	// FailFast gives a call up as soon as no node accepts a connection.
	FailFast bool
	// OnWarning receives the warnings that come with a reserve, such as a counter
	// that nears its max, and with an empty sequence those of any other write, such as
	// api.WarningNotArchived. It may be called from several goroutines at once.
	OnWarning func(sequence string, warning wire.Warning)
}

// Client is safe for concurrent use.
type Client struct {
	config  Config
	http    *http.Client
	nodes   *nodes
	batcher requestBatcher
}

// New checks the configuration. It does not connect.
func New(config Config) (*Client, error) {
	if len(config.URLs) == 0 {
		return nil, errors.New("no URL is given; name at least one node, such as http://127.0.0.1:7400")
	}
	if config.HTTPClient != nil && config.RootCAs != nil {
		return nil, errors.New("RootCAs has no effect on a given HTTPClient; set them on its transport")
	}
	config.Token = strings.TrimSpace(config.Token)
	if strings.ContainsFunc(config.Token+config.Tenant, unicode.IsControl) {
		return nil, errors.New("the token or tenant holds a line break or another control character")
	}
	urls := make([]string, len(config.URLs))
	for i, text := range config.URLs {
		var err error
		urls[i], err = baseURL(text)
		if err != nil {
			return nil, err
		}
	}
	config.RetryFor = cmp.Or(config.RetryFor, 30*time.Second)
	c := &Client{config: config, http: config.HTTPClient}
	if c.http == nil {
		c.http = newHTTPClient(config.RootCAs)
	}
	c.nodes = &nodes{urls: urls, http: c.http}
	c.batcher.client = c
	return c, nil
}

// Close drops the idle connections of the client's own HTTP client.
func (c *Client) Close() {
	if c.config.HTTPClient == nil {
		c.http.CloseIdleConnections()
	}
}

func baseURL(text string) (string, error) {
	if strings.Contains(text, "@") {
		return "", errors.New("a node's URL must not hold a user or password; give the token apart from it")
	}
	u, err := url.Parse(strings.TrimSpace(text))
	if err != nil || u.Scheme != "http" && u.Scheme != "https" || u.Hostname() == "" || u.RawQuery+u.Fragment != "" {
		return "", fmt.Errorf("%q is not a node's URL; write it like http://127.0.0.1:7400", text)
	}
	return strings.TrimRight(u.String(), "/?"), nil
}

func newHTTPClient(rootCAs *x509.CertPool) *http.Client {
	return &http.Client{
		Transport: &http.Transport{
			Proxy:               http.ProxyFromEnvironment,
			DialContext:         (&net.Dialer{Timeout: 5 * time.Second}).DialContext,
			TLSClientConfig:     &tls.Config{RootCAs: rootCAs, MinVersion: tls.VersionTLS12},
			TLSHandshakeTimeout: 5 * time.Second,
			MaxIdleConnsPerHost: 256,
			IdleConnTimeout:     time.Minute,
			DisableCompression:  true,
		},
		// Following a redirect would turn a POST into a GET.
		CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
	}
}
