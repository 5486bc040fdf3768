package client

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"iter"
	"net/http"
	"net/url"
	"strconv"
	"strings"

	"example.com/numero/httpapi/wire"
)

// kind says how long a request may take and whether it may be sent twice.
type kind int

const (
	// ordinary requests are reads, and writes that are idempotent by nature.
	ordinary kind = iota
	// keyed requests carry an idempotency key.
	keyed
	// long requests are ordinary ones that may run for minutes.
	long
	// once requests may run for minutes, and are not resent if a node may have received them.
	once
)

type request struct {
	kind         kind
	method, path string
	body         []byte
	header       http.Header
	// reportsLeader is set on the routes whose response says whether the node is the leader.
	reportsLeader bool
	readOnly      bool
	// err is what was wrong with the caller's arguments.
	err error
	// outcomeUnknown is set once an attempt may have taken effect.
	outcomeUnknown bool
}

// newRequest fills each {} of the route with a name.
func newRequest(method, route string, names ...string) *request {
	r := &request{kind: ordinary, method: method, path: route}
	for _, name := range names {
		r.err = cmp.Or(r.err, checkName(name))
		r.path = strings.Replace(r.path, "{}", url.PathEscape(name), 1)
	}
	return r
}

// checkName refuses a name that would change the route.
func checkName(name string) error {
	if name == "" || name == "." || name == ".." || strings.Contains(name, "/") {
		return newInvalidError("%q is not a valid key or name: start with a letter or digit, and use no slash", name)
	}
	return nil
}

func get(route string, names ...string) *request {
	return newRequest(http.MethodGet, route, names...).markReadOnly()
}

func post[Body any](body Body, route string, names ...string) *request {
	return newRequest(http.MethodPost, route, names...).withBody(body)
}

func (r *request) withBody[Body any](body Body) *request {
	if r.err == nil {
		r.body, r.err = encode(body)
	}
	return r
}

func (r *request) withKind(k kind) *request {
	r.kind = k
	return r
}

func (r *request) markReadOnly() *request {
	r.readOnly = true
	return r
}

// withParameter adds a query parameter, unless it is empty.
func (r *request) withParameter(name, value string) *request {
	if value != "" {
		separator := "?"
		if strings.Contains(r.path, "?") {
			separator = "&"
		}
		r.path += separator + name + "=" + url.QueryEscape(value)
	}
	return r
}

func (r *request) withFlag(name string, set bool) *request {
	if set {
		r.withParameter(name, "true")
	}
	return r
}

func (r *request) setHeader(name, value string) *request {
	if r.header == nil {
		r.header = http.Header{}
	}
	r.header.Set(name, value)
	return r
}

// wrapFinalError marks the error of a write that may have taken effect.
func (r *request) wrapFinalError(err error) error {
	if !r.outcomeUnknown || r.readOnly || errors.Is(err, ErrOutcomeUnknown) {
		return err
	}
	return fmt.Errorf("%w; the call may have taken effect (%w)", err, ErrOutcomeUnknown)
}

// sendWithRetries sends a request until it gets a final response.
func (c *Client) sendWithRetries(ctx context.Context, r *request, read func(*response) error) error {
	if r.err != nil {
		return r.err
	}
	return c.retry(ctx, r, func(timeout attemptTimeout) *failure { return c.attempt(ctx, r, timeout, read) })
}

func (c *Client) sendAndDecode[Result any](ctx context.Context, r *request) (Result, error) {
	var result Result
	err := c.sendWithRetries(ctx, r, func(res *response) (err error) {
		result, err = res.decode[Result]()
		return err
	})
	return result, err
}

func (c *Client) sendDelete(ctx context.Context, r *request) error {
	err := c.sendWithRetries(ctx, r, func(*response) error { return nil })
	if r.outcomeUnknown && errors.Is(err, ErrNotFound) {
		return nil // an earlier attempt removed it
	}
	return err
}

// streamResponse copies a response to w. It cannot start again once it has written.
func (c *Client) streamResponse(ctx context.Context, r *request, w io.Writer) error {
	var copyErr error
	err := c.sendWithRetries(ctx, r.withKind(long), func(res *response) error {
		_, copyErr = io.Copy(w, res)
		return nil
	})
	if copyErr != nil {
		return fmt.Errorf("the download is incomplete: %w", copyErr)
	}
	return err
}

// iteratePages yields the items of every page. An error is the last thing that it yields.
func (c *Client) iteratePages[Item any](ctx context.Context, r *request) iter.Seq2[Item, error] {
	return func(yield func(Item, error) bool) {
		// A small first page keeps a look at the first few items cheap.
		for size, token := wire.DefaultPageSize, ""; ; size = wire.MaxPageSize {
			next := *r
			page, err := c.sendAndDecode[wire.Page[Item]](ctx, next.withParameter("page_size", strconv.Itoa(size)).withParameter("page_token", token))
			if err != nil {
				yield(*new(Item), err)
				return
			}
			for _, item := range page.Items {
				if !yield(item, nil) {
					return
				}
			}
			token = page.NextPageToken
			if token == "" {
				return
			}
		}
	}
}

// Collect gathers a whole list.
func Collect[Item any](items iter.Seq2[Item, error]) ([]Item, error) {
	all := []Item{}
	for item, err := range items {
		if err != nil {
			return nil, err
		}
		all = append(all, item)
	}
	return all, nil
}
