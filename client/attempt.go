package client

import (
	"bytes"
	"context"
	"crypto/tls"
	"encoding/json/v2"
	"errors"
	"fmt"
	"io"
	"maps"
	"net"
	"net/http"
	"net/url"
	"strconv"
	"sync"
	"time"

	"example.com/numero/httpapi/wire"
)

// maxResponseBytes is above the largest response: 100,000 numbers of the greatest length.
const maxResponseBytes = 256 << 20

var (
	errTimeout   = errors.New("no answer in time")
	errNotNumero = errors.New("the answer is not Numero's; check the URL")
)

// response is a successful HTTP response. A Read fails if the node sends nothing for readTimeout.
type response struct {
	*http.Response
	timer       *time.Timer
	readTimeout time.Duration
}

func (res *response) Read(p []byte) (int, error) {
	res.timer.Reset(res.readTimeout)
	defer res.timer.Stop()
	return res.Body.Read(p)
}

// A large response has no Content-Length, and growing a buffer for it costs as much as parsing it.
var bodyBufferPool = sync.Pool{New: func() any { return new(bytes.Buffer) }}

// parseBody passes the whole body to parse, which must not retain it.
func (res *response) parseBody(parse func(body []byte) error) error {
	body := bodyBufferPool.Get().(*bytes.Buffer)
	defer bodyBufferPool.Put(body)
	body.Reset()
	if _, err := body.ReadFrom(io.LimitReader(res, maxResponseBytes)); err != nil {
		return err
	}
	return parse(body.Bytes())
}

func (res *response) isReplayed() bool { return res.Header.Get(wire.HeaderReplayed) == "true" }

func (res *response) decode[Result any]() (Result, error) {
	var result Result
	err := res.parseBody(func(body []byte) error {
		if err := json.Unmarshal(body, &result); err != nil {
			return fmt.Errorf("%w: %w", errNotNumero, err)
		}
		return nil
	})
	return result, err
}

// attempt sends a request to one node, and switches to the next node if that one caused the failure.
func (c *Client) attempt(ctx context.Context, r *request, timeout attemptTimeout, read func(*response) error) *failure {
	node := c.nodes.pickNode()
	if r.kind == long || r.kind == once {
		node = c.nodes.pickLiveNode(ctx)
	}
	f := c.sendRequest(ctx, node, r, timeout, read)
	if f != nil && f.isNodeFault() && !errors.Is(ctx.Err(), context.Canceled) {
		c.nodes.leaveNode(node)
	}
	return f
}

func (c *Client) sendRequest(ctx context.Context, node int, r *request, timeout attemptTimeout, read func(*response) error) *failure {
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	timer := time.AfterFunc(timeout.duration, func() {
		c.waitForNodeTimeout(ctx, node, timeout)
		cancel(errTimeout)
	})
	defer timer.Stop()

	base := c.nodes.urls[node]
	req, err := http.NewRequestWithContext(ctx, r.method, base+r.path, bytes.NewReader(r.body))
	if err != nil {
		return &failure{err: err}
	}
	maps.Copy(req.Header, r.header)
	req.Header.Set("User-Agent", "numero-go")
	if r.body != nil {
		req.Header.Set("Content-Type", "application/json")
	}
	if c.config.Token != "" {
		req.Header.Set("Authorization", "Bearer "+c.config.Token)
	}
	if c.config.Tenant != "" {
		req.Header.Set(wire.HeaderTenant, c.config.Tenant)
	}
	resp, err := c.http.Do(req)
	if err != nil {
		return classifyTransportError(ctx, base, err)
	}
	defer func() { _ = resp.Body.Close() }()
	if resp.StatusCode >= http.StatusMultipleChoices {
		return classifyErrorStatus(base, resp)
	}
	if err := read(&response{resp, timer, timeout.duration}); err != nil {
		return classifyTransportError(ctx, base, err)
	}
	if warning := resp.Header.Get(wire.HeaderWarning); warning != "" && c.config.OnWarning != nil {
		c.config.OnWarning("", wire.ParseWarning(warning))
	}
	if r.reportsLeader {
		c.nodes.recordLeaderHint(node, resp.Header)
	}
	return nil
}

// classifyTransportError classifies a request that did not end with a complete response.
func classifyTransportError(ctx context.Context, base string, err error) *failure {
	if wrapped, ok := errors.AsType[*url.Error](err); ok {
		err = wrapped.Err // its URL may hold a caller's text
	}
	if errors.Is(context.Cause(ctx), errTimeout) {
		err = errTimeout
	}
	op, isOp := errors.AsType[*net.OpError](err)
	_, untrusted := errors.AsType[*tls.CertificateVerificationError](err)
	f := &failure{err: fmt.Errorf("%s: %w", base, err), transient: !errors.Is(err, errNotNumero)}
	f.misconfigured = untrusted || errors.Is(err, http.ErrSchemeMismatch)
	f.unreachable = f.misconfigured || isOp && op.Op == "dial"
	f.outcomeUnknown = f.transient && !f.unreachable
	return f
}

// classifyErrorStatus classifies an error status, from a node or from a proxy before it.
func classifyErrorStatus(base string, resp *http.Response) *failure {
	body, _ := io.ReadAll(io.LimitReader(resp.Body, 16<<20)) // a truncated body does not parse
	var f *failure
	if problem := new(Problem); json.Unmarshal(body, problem) == nil && problem.Code != "" && problem.Status == resp.StatusCode {
		f = newProblemFailure(problem)
	} else {
		f = &failure{
			err:            fmt.Errorf("%s answered %s, which is not a Numero error; check the URL: %.100q", base, resp.Status, bytes.TrimSpace(body)),
			outcomeUnknown: resp.StatusCode >= http.StatusInternalServerError,
			throttled:      resp.StatusCode == http.StatusTooManyRequests,
		}
		f.transient = f.outcomeUnknown || f.throttled
	}
	f.status = resp.StatusCode
	after := resp.Header.Get("Retry-After")
	if seconds, err := strconv.ParseUint(after, 10, 31); err == nil {
		f.retryAfter = time.Duration(seconds) * time.Second
	} else if at, err := http.ParseTime(after); err == nil {
		f.retryAfter = max(time.Until(at), 0)
	}
	return f
}

func newProblemFailure(p *Problem) *failure {
	return &failure{
		err:            p,
		transient:      p.Retryable,
		outcomeUnknown: p.Code == wire.CodeOutcomeUnknown,
		throttled:      p.Status == http.StatusTooManyRequests,
	}
}
