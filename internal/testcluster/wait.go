package testcluster

import (
	"context"
	"errors"
	"time"
)

// Timeout bounds every wait of this package. It is long enough for a loaded machine.
const Timeout = 60 * time.Second

const pollInterval = 10 * time.Millisecond

type permanentError struct{ error }

func (e permanentError) Unwrap() error { return e.error }

// MarkPermanent wraps err so that WaitUntil returns it without another attempt.
func MarkPermanent(err error) error { return permanentError{err} }

// WaitUntil calls check until it returns nil. After Timeout, or when ctx ends,
// it returns the last error of check.
func WaitUntil(ctx context.Context, check func() error) error {
	ctx, cancel := context.WithTimeout(ctx, Timeout)
	defer cancel()
	for {
		err := check()
		if _, isPermanent := errors.AsType[permanentError](err); err == nil || isPermanent {
			return err
		}
		select {
		case <-ctx.Done():
			return errors.Join(ctx.Err(), err)
		case <-time.After(pollInterval):
		}
	}
}
