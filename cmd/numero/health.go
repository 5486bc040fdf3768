package main

import (
	"context"
	"crypto/tls"
	"encoding/json/v2"
	"fmt"
	"io"
	"net"
	"net/http"
	"time"

	"example.com/numero/cmd/numero/internal/terminal"
	"example.com/numero/httpapi/wire"
)

type healthCommand struct {
	HTTP    string        `default:"127.0.0.1:7400" help:"The node's HTTP address."`
	TLSCert string        `placeholder:"FILE" predictor:"file" help:"If set, connect with TLS. The certificate is not checked."`
	Live    bool          `help:"Check only that the process answers."`
	Wait    time.Duration `default:"0s" help:"Keep trying for this long."`
}

func (*healthCommand) Help() string {
	return formatHelp("It prints nothing and exits with 0 if the node is ready. It needs no token, and reads the same variables as serve.",
		"numero health",
		"numero health --http 127.0.0.1:7410 --wait 2m")
}

func (c *healthCommand) Run(ctx context.Context, _ *terminal.Terminal) error {
	host, port, err := net.SplitHostPort(c.HTTP)
	if err != nil {
		return fmt.Errorf("--http takes host:port, such as 127.0.0.1:7400, not %q", c.HTTP)
	}
	if host == "" || net.ParseIP(host).IsUnspecified() {
		host = "127.0.0.1"
	}
	scheme, path := "http://", "/readyz"
	if c.TLSCert != "" {
		scheme = "https://"
	}
	if c.Live {
		path = "/livez"
	}
	for deadline := time.Now().Add(c.Wait); ; {
		err := probeHealth(ctx, scheme+net.JoinHostPort(host, port)+path)
		if err == nil || !time.Now().Before(deadline) {
			return err
		}
		select {
		case <-ctx.Done():
			return ctx.Err()
		case <-time.After(50 * time.Millisecond):
		}
	}
}

func probeHealth(ctx context.Context, url string) error {
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, url, nil)
	if err != nil {
		return err
	}
	// A certificate seldom names the loopback address, and the probe sends no secret.
	transport := &http.Transport{DisableKeepAlives: true, TLSClientConfig: &tls.Config{InsecureSkipVerify: true}}
	response, err := (&http.Client{Timeout: 4 * time.Second, Transport: transport}).Do(request)
	if err != nil {
		return fmt.Errorf("the node does not answer: %w", err)
	}
	defer response.Body.Close()
	if response.StatusCode == http.StatusOK {
		return nil
	}
	var problem wire.Problem
	if err := json.UnmarshalRead(io.LimitReader(response.Body, wire.MaxBodyBytes), &problem); err != nil || problem.Detail == "" {
		return fmt.Errorf("%s answers %s; if the node serves HTTPS, give --tls-cert", url, response.Status)
	}
	return fmt.Errorf("the node is not ready: %s", problem.Detail)
}
