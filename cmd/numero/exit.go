package main

import (
	"context"
	"crypto/x509"
	"errors"
	"fmt"
	"slices"
	"strings"

	"example.com/numero/client"
	"example.com/numero/cmd/numero/internal/terminal"
)

const (
	exitFailed       = 1
	exitUsage        = 2
	exitUnauthorized = 3
	exitNotFound     = 4
	exitUnavailable  = 5
	exitUnknown      = 6
	exitInterrupted  = 130
)

// usageError is a fault in the arguments that the parser cannot see.
type usageError struct{ error }

func usagef(format string, args ...any) error { return usageError{fmt.Errorf(format, args...)} }

// reportError prints a command's error with its suggested fix, and returns the exit code.
func reportError(term *terminal.Terminal, err error) int {
	if err == nil {
		return 0
	}
	term.Notef("numero: %s", strings.ReplaceAll(err.Error(), context.Canceled.Error(), "interrupted"))
	problem, answered := errors.AsType[*client.Problem](err)
	switch {
	case errors.Is(err, client.ErrUnauthenticated):
		term.Notef("Give a token in NUMERO_TOKEN or --token, or the cluster's secret with --secret-file.")
	case errors.As(err, new(x509.UnknownAuthorityError)):
		term.Notef("Give the authority's certificate in NUMERO_TLS_CA or --tls-ca.")
	case errors.Is(err, client.ErrUnavailable) && !answered:
		term.Notef(`Name a running node in NUMERO_URL or --url. "numero dev" starts a local cluster.`)
	case answered && len(problem.Numbers) > 0:
		term.Notef("The first call got %s.", formatSpan(problem.Numbers[0], problem.Numbers[len(problem.Numbers)-1]))
	}
	return exitCode(err)
}

func exitCode(err error) int {
	is := func(targets ...error) bool {
		return slices.ContainsFunc(targets, func(target error) bool { return errors.Is(err, target) })
	}
	switch {
	case errors.As(err, new(usageError)):
		return exitUsage
	case is(context.Canceled):
		return exitInterrupted
	case is(client.ErrOutcomeUnknown):
		return exitUnknown
	case is(client.ErrUnauthenticated, client.ErrForbidden):
		return exitUnauthorized
	case is(client.ErrNotFound):
		return exitNotFound
	case is(client.ErrUnavailable, client.ErrSealed):
		return exitUnavailable
	default:
		return exitFailed
	}
}
