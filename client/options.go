package client

import (
	"cmp"
	"crypto/rand"
	"maps"
	"strconv"
	"strings"
	"time"
	"unicode"

	"example.com/numero/httpapi/wire"
)

// An Option fills in one part of a reserve.
type Option interface{ apply(*wire.Call) }

type option func(*wire.Call)

func (o option) apply(call *wire.Call) { o(call) }

// Scope names the company, plant or product whose counter is used.
func Scope(scope string) Option { return option(func(c *wire.Call) { c.Scope = scope }) }

// Var gives a variable of the format, such as {$customer}, its text.
func Var(name, text string) Option {
	return option(func(c *wire.Call) {
		vars := map[string]string{}
		maps.Copy(vars, c.Vars) // the map may be the caller's
		vars[name] = text
		c.Vars = vars
	})
}

// Date dates the document with a calendar day, such as "2024-03-15".
func Date(day string) Option { return option(func(c *wire.Call) { c.Date = day }) }

// At dates the document with an instant, which is read in the sequence's zone.
func At(instant time.Time) Option { return Date(instant.UTC().Format(time.RFC3339)) }

// Reference names the document. The same reference gets the same numbers for good.
func Reference(id string) Option { return option(func(c *wire.Call) { c.Reference = id }) }

// Actor names the end user in the ledger.
func Actor(actor string) Option { return option(func(c *wire.Call) { c.Actor = actor }) }

// Source names the calling system in the ledger.
func Source(source string) Option { return option(func(c *wire.Call) { c.Source = source }) }

// IdempotencyKey replaces the key that the client makes up for each call, so
// that a repeat from another process, within 24 hours, gets the same numbers.
// It is an Option.
type IdempotencyKey string

func (k IdempotencyKey) apply(call *wire.Call) { call.IdempotencyKey = string(k) }

// withKey gives the request the caller's idempotency key, or a new one.
func (r *request) withKey(given ...IdempotencyKey) *request {
	var key string
	if len(given) > 0 {
		key = string(given[len(given)-1])
	}
	r.err = cmp.Or(r.err, checkKey(key))
	if key == "" {
		key = rand.Text()
	}
	return r.withKind(keyed).setHeader(wire.HeaderIdempotencyKey, key)
}

// checkKey refuses a key that a header would not carry unchanged.
func checkKey(key string) error {
	if len(key) > wire.MaxTextBytes || key != strings.TrimSpace(key) || strings.ContainsFunc(key, unicode.IsControl) {
		return newInvalidError("an idempotency key takes up to %d bytes, with no control characters and no space at either end", wire.MaxTextBytes)
	}
	return nil
}

// batchKey is the idempotency key of a reserve that was first sent in a
// batch. The stem is generated for each request, not each process: a cloned
// virtual machine would repeat a process's keys, and get another caller's numbers.
// A node stores keys of the form STEM.INDEX together.
type batchKey struct {
	stem  string
	index int
}

func (k batchKey) appendTo(out []byte) []byte {
	return strconv.AppendInt(append(append(out, k.stem...), '.'), int64(k.index), 10)
}

// String is empty for the zero key.
func (k batchKey) String() string {
	if k.stem == "" {
		return ""
	}
	return string(k.appendTo(nil))
}
