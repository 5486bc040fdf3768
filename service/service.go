// Package service implements each operation of Numero once, for every protocol:
// authentication, authorization, validation, rate limits, admission, retries on
// a stale revision, linearizable reads and the formatting of numbers.
//
// An operation is a method of a resource type such as Sequences. It takes a
// context, the Principal that Authenticator returned, the key of the sequence if
// the request does not hold it, and the request. Methods are safe for concurrent
// use. ConvertError turns any of their errors into an *Error. If the context
// ends after a command was submitted, the error has the code outcome_unknown.
package service

import (
	"github.com/prometheus/client_golang/prometheus"

	"example.com/numero/cluster"
)

// Options configure a Service. With the zero value every request needs a token.
type Options struct {
	// NoAuth gives every request the rights of root, without a token.
	NoAuth bool
	// DevToken is accepted as root, in addition to the cluster's root credentials.
	DevToken string
	// Metrics may be nil.
	Metrics prometheus.Registerer
}

// Service holds the operations of one node, grouped by resource.
type Service struct {
	Authenticator *Authenticator
	Admission     *Admission
	Health        *Health

	Reserves     *Reserves
	Pipelines    *Pipelines
	Holds        *Holds
	Previews     *Previews
	Numbers      *Numbers
	Sequences    *Sequences
	Counters     *Counters
	Scopes       *Scopes
	Ranges       *Ranges
	Imports      *Imports
	Ledger       *Ledger
	Audit        *Audit
	Explanations *Explanations
	Tokens       *Tokens
	Tenants      *Tenants
	Cluster      *Cluster
	Seals        *Seals
	Backups      *Backups
}

// New returns the service of a running node, and registers its metrics.
func New(node *cluster.Node, options Options) *Service {
	shared := &executor{node: node, admission: newAdmission(), rateLimits: newRateLimits()}
	registerStateMetrics(node, options.Metrics)
	reserves := newReserves(shared, options.Metrics)
	return &Service{
		Authenticator: &Authenticator{executor: shared, disabled: options.NoAuth, devToken: options.DevToken},
		Admission:     shared.admission,
		Health:        &Health{node},

		Reserves:     reserves,
		Pipelines:    &Pipelines{shared, reserves},
		Holds:        &Holds{shared},
		Previews:     &Previews{shared},
		Numbers:      &Numbers{shared},
		Sequences:    newSequences(shared),
		Counters:     &Counters{shared},
		Scopes:       &Scopes{shared},
		Ranges:       &Ranges{shared},
		Imports:      &Imports{shared},
		Ledger:       &Ledger{shared},
		Audit:        newAudit(shared),
		Explanations: &Explanations{shared},
		Tokens:       &Tokens{shared},
		Tenants:      &Tenants{shared},
		Cluster:      &Cluster{shared},
		Seals:        &Seals{shared},
		Backups:      newBackups(shared),
	}
}
