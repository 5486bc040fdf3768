// Package api declares the requests, results, limits and error codes of
// Numero's operations, with their JSON encoding. The service, its protocols and
// the client share it, and it imports none of them.
package api

import (
	"bytes"
	"errors"
	"strconv"
)

// Limits on a request.
const (
	MaxBodyBytes    = 1 << 20
	MaxCount        = 10_000  // numbers in one reserve
	MaxItems        = 1_000   // reserves in one request
	MaxTotalCount   = 100_000 // numbers in one request
	MaxImportRows   = 10_000
	MaxTextBytes    = 255 // a scope, variable, key, reference, holder, actor, source or reason
	MaxVars         = 16
	MaxPageSize     = 1_000
	DefaultPageSize = 100
)

// DefaultTenant is used when neither the token nor a header names one.
const DefaultTenant = "default"

// Value is a counter value. It is written as a string, because it may pass
// 2^53, and read from a string or a number.
type Value int64

// ErrValue reports a Value that is not a whole 64-bit number.
var ErrValue = errors.New("expected a whole number up to 9223372036854775807")

// String gives the value in decimal.
func (v Value) String() string { return strconv.FormatInt(int64(v), 10) }

// MarshalJSON writes the value as a string.
func (v Value) MarshalJSON() ([]byte, error) {
	out := append(make([]byte, 0, 22), '"')
	return append(strconv.AppendInt(out, int64(v), 10), '"'), nil
}

// UnmarshalJSON reads a string or a number.
func (v *Value) UnmarshalJSON(data []byte) error {
	n, err := strconv.ParseInt(string(bytes.Trim(data, `"`)), 10, 64)
	if err != nil {
		return ErrValue
	}
	*v = Value(n)
	return nil
}

// Page is one page of any list, asked for with page_size and page_token.
// A filtered page may be short or empty and still have a next one.
type Page[T any] struct {
	Items         []T    `json:"items"`
	NextPageToken string `json:"next_page_token,omitempty"`
}

// Attribution says on whose behalf a write is made. It goes to the ledger.
type Attribution struct {
	Actor  string `json:"actor,omitempty"`
	Source string `json:"source,omitempty"`
}

// Warning is advice that comes with a success.
type Warning struct {
	Code   string `json:"code"`
	Detail string `json:"detail"`
}
