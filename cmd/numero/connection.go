package main

import (
	"cmp"
	"crypto/x509"
	"fmt"
	"os"
	"time"

	"example.com/numero/client"
	"example.com/numero/cluster"
	"example.com/numero/cmd/numero/internal/terminal"
	"example.com/numero/httpapi/wire"
)

// connection holds the flags of every command that calls a cluster.
type connection struct {
	URL        []string      `group:"Connection" default:"http://127.0.0.1:7400" placeholder:"URL" help:"One or more nodes; by default ${default}."`
	Token      string        `group:"Connection" help:"A bearer token. The variable keeps it out of the list of processes."`
	SecretFile string        `group:"Connection" placeholder:"FILE" predictor:"file" help:"Act as root, with the cluster's secret."`
	Tenant     string        `group:"Connection" placeholder:"NAME" help:"By default the token's own, or \"default\"."`
	TLSCA      string        `group:"Connection" name:"tls-ca" placeholder:"FILE" predictor:"file" help:"Trust these PEM certificates, not the system's."`
	RetryFor   time.Duration `group:"Connection" placeholder:"10s" help:"Resend a call for this long. If set, also wait for nodes that are down."`
	JSON       bool          `help:"Print JSON."`
}

// ProvideClient is called by the parser for a Run that takes a client.
func (c *connection) ProvideClient(term *terminal.Terminal) (*client.Client, error) {
	config, err := c.buildClientConfig()
	if err != nil {
		return nil, err
	}
	config.OnWarning = func(sequence string, warning wire.Warning) {
		if sequence != "" {
			warning.Detail = sequence + ": " + warning.Detail
		}
		term.Notef("warning: %s", warning.Detail)
	}
	return newClient(config)
}

func newClient(config client.Config) (*client.Client, error) {
	api, err := client.New(config)
	if err != nil {
		return nil, usageError{err}
	}
	return api, nil
}

func (c *connection) buildClientConfig() (client.Config, error) {
	config := client.Config{URLs: c.URL, Token: c.Token, Tenant: c.Tenant, RetryFor: cmp.Or(c.RetryFor, 10*time.Second), FailFast: c.RetryFor == 0}
	if c.actsAsRoot() {
		secrets, err := cluster.ReadSecrets(c.SecretFile)
		if err != nil {
			return config, err
		}
		config.Token = cluster.RootCredential(secrets[0])
	}
	if c.TLSCA != "" {
		certificates, err := os.ReadFile(c.TLSCA)
		if err != nil {
			return config, fmt.Errorf("--tls-ca: %w", err)
		}
		config.RootCAs = x509.NewCertPool()
		if !config.RootCAs.AppendCertsFromPEM(certificates) {
			return config, usagef("--tls-ca: %s holds no PEM certificate", c.TLSCA)
		}
	}
	return config, nil
}

// actsAsRoot prefers a flag to a variable, and otherwise the token, which is the narrower.
func (c *connection) actsAsRoot() bool {
	if c.SecretFile == "" || c.Token == "" {
		return c.SecretFile != ""
	}
	return c.Token == os.Getenv("NUMERO_TOKEN") && c.SecretFile != os.Getenv("NUMERO_SECRET_FILE")
}

// attribution holds the flags of every write that the ledger records.
type attribution struct {
	Actor  string `help:"The end user, for the ledger."`
	Source string `default:"cli" help:"The calling system, for the ledger."`
}

func (a attribution) toWire() wire.Attribution { return wire.Attribution(a) }

// consent holds the flag of every command that asks first.
type consent struct {
	Yes bool `short:"y" help:"Do not ask."`
}

// sequenceArg is the first argument of a command on one sequence.
type sequenceArg struct {
	Key string `arg:"" help:"The sequence."`
}
