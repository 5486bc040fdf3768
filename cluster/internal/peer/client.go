package peer

import (
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"io"
	"net"
	"os"
	"slices"
	"time"
)

// Errors of an RPC, which may wrap ErrWrongSecret too.
var (
	// ErrNotSent means that the peer cannot have received the RPC.
	ErrNotSent = errors.New("cannot reach the peer")
	// ErrNotRunning means that the peer's host responds but the peer does not run there.
	ErrNotRunning = errors.New("it is not running there")
)

// ResentError is the RemoteError of an RPC's second attempt. The first may have taken effect.
type ResentError struct{ *RemoteError }

func (e *ResentError) Unwrap() error { return e.RemoteError }

// Call sends payload to the node with the given id and returns its response. It
// returns early when ctx ends. The peer may receive an RPC twice: one that fails on
// a pooled connection, which may have been dead already, is resent on a new one.
func (t *Transport) Call(ctx context.Context, id string, kind Kind, payload []byte, timeout time.Duration) ([]byte, error) {
	writeRequest := func(c *conn) error { return c.writeFrame(byte(kind), payload) }
	var pooledErr error
	if c := t.acquireIdleConn(id); c != nil {
		response, err := t.roundTrip(ctx, c, timeout, writeRequest)
		_, isRemote := errors.AsType[*RemoteError](err)
		if err == nil || isRemote || ctx.Err() != nil || errors.Is(err, os.ErrDeadlineExceeded) {
			return response, err
		}
		pooledErr = err
	}
	c, err := t.dialNode(ctx, id, timeout)
	if err != nil {
		if pooledErr != nil {
			return nil, pooledErr
		}
		return nil, err
	}
	response, err := t.roundTrip(ctx, c, timeout, writeRequest)
	if remoteError, isRemote := errors.AsType[*RemoteError](err); isRemote && pooledErr != nil {
		return nil, &ResentError{remoteError}
	}
	return response, err
}

// PendingCall is an RPC that has been sent. Call either ReadResponse or Cancel.
type PendingCall struct {
	transport *Transport
	conn      *conn
}

// StartCall sends an RPC without waiting for its response. It never dials: it returns
// nil if no connection is idle, or if payload cannot be written within timeout.
func (t *Transport) StartCall(id string, kind Kind, payload []byte, timeout time.Duration) *PendingCall {
	c := t.acquireIdleConn(id)
	if c == nil {
		return nil
	}
	c.setTimeout(timeout)
	if c.writeFrame(byte(kind), payload) != nil {
		t.closeConn(c)
		return nil
	}
	return &PendingCall{t, c}
}

// ReadResponse waits for the response.
func (p *PendingCall) ReadResponse(timeout time.Duration) ([]byte, error) {
	return p.transport.roundTrip(context.Background(), p.conn, timeout, func(*conn) error { return nil })
}

// Cancel discards the response. The RPC may still take effect.
func (p *PendingCall) Cancel() { p.transport.closeConn(p.conn) }

// CallWithStream is a Call followed by the output of writeBody, on a new connection.
func (t *Transport) CallWithStream(ctx context.Context, id string, kind Kind, payload []byte, writeBody func(io.Writer) error) ([]byte, error) {
	c, err := t.dialNode(ctx, id, t.options.Timeout)
	if err != nil {
		return nil, err
	}
	timeout := streamTimeoutFactor * t.options.Timeout
	return t.roundTrip(ctx, c, timeout, func(c *conn) error {
		if err := c.writeFrame(byte(kind)|streamFlag, payload); err != nil {
			return err
		}
		if err := writeBody(chunkWriter{c, timeout}); err != nil {
			return err
		}
		return c.writeFrame(0, nil)
	})
}

// IsStopped dials a node and reports whether it has certainly stopped. A node that
// times out may only be slow or partitioned, so the result is then false.
func (t *Transport) IsStopped(ctx context.Context, id string, timeout time.Duration) bool {
	c, err := t.dialNode(ctx, id, timeout)
	if err == nil {
		t.releaseConn(c, true) // closing it would make the peer suspect this node
	}
	return errors.Is(err, ErrNotRunning)
}

// ExchangeHandshake connects to a node of another cluster, so that both ends learn each
// other's lineage.Succession. It ignores a failure.
func (t *Transport) ExchangeHandshake(ctx context.Context, info NodeInfo) {
	ctx, cancel := context.WithTimeout(ctx, t.options.Timeout)
	defer cancel()
	if c, err := t.openConn(ctx, info); err == nil {
		t.closeConn(c)
	}
}

func (t *Transport) roundTrip(ctx context.Context, c *conn, timeout time.Duration, writeRequest func(*conn) error) ([]byte, error) {
	c.setTimeout(timeout)
	stopCancellation := func() bool { return true }
	if ctx.Done() != nil {
		stopCancellation = context.AfterFunc(ctx, c.close)
	}
	var code byte
	var response []byte
	err := writeRequest(c)
	if err == nil {
		code, response, err = c.readFrame()
	}
	isCanceled := !stopCancellation()
	t.releaseConn(c, !isCanceled && err == nil)
	switch {
	case err != nil:
		if !isCanceled {
			t.closeIdleConns(c.remote.ID) // they have the same age and route as this one
		}
		return nil, err
	case code != 0:
		return nil, &RemoteError{Code: code, Text: string(response)}
	}
	return response, nil
}

func (t *Transport) dialNode(ctx context.Context, id string, timeout time.Duration) (*conn, error) {
	info, found := t.options.Registry.Find(id)
	if !found {
		return nil, fmt.Errorf("%w %s: its address is not known yet", ErrNotSent, id)
	}
	ctx, cancel := context.WithTimeout(ctx, min(timeout, t.options.Timeout))
	defer cancel()
	defer context.AfterFunc(t.ctx, cancel)()
	c, err := t.openConn(ctx, info)
	if err == nil {
		return c, nil
	}
	if ctx.Err() != nil {
		err = ctx.Err()
	} else if isConnectionRefused(err) {
		err = fmt.Errorf("%w (%w)", ErrNotRunning, err)
	}
	return nil, fmt.Errorf("%w %s at %s: %w", ErrNotSent, info.Name, info.RaftAddr, err)
}

func (t *Transport) openConn(ctx context.Context, info NodeInfo) (*conn, error) {
	raw, err := new(net.Dialer).DialContext(ctx, "tcp", info.RaftAddr)
	if err != nil {
		return nil, err
	}
	c := t.trackConn(raw, tls.Client)
	stopCancellation := context.AfterFunc(ctx, c.close)
	err = t.initiateHandshake(c, info.ID)
	if !stopCancellation() {
		err = ctx.Err()
	}
	if err != nil {
		t.closeConn(c)
		return nil, err
	}
	return c, nil
}

func (t *Transport) initiateHandshake(c *conn, id string) error {
	local := t.options.GetLocalInfo()
	var response handshake
	err := c.writeHandshake(t.newHandshake(local, id))
	if err == nil {
		response, err = c.readHandshake()
	}
	if alert, ok := errors.AsType[*net.OpError](err); ok && alert.Op == "remote error" {
		return ErrWrongSecret // this node accepts the peer's key, but not the reverse
	}
	if err != nil {
		return err
	}
	t.recordHandshake(local, response)
	switch {
	case c.remote.ID != id:
		return fmt.Errorf("%w (node %s, id %s, is)", ErrNotRunning, c.remote.Name, c.remote.ID)
	case local.InOtherCluster(c.remote):
		return fmt.Errorf("it belongs to cluster %s, not %s", c.remote.ClusterID, local.ClusterID)
	}
	c.isReusable = local.InSameCluster(c.remote)
	return nil
}

// isConnectionRefused includes a close during the handshake, which is how a proxy refuses.
func isConnectionRefused(err error) bool {
	matches := func(target error) bool { return errors.Is(err, target) }
	return matches(io.EOF) || matches(io.ErrUnexpectedEOF) || slices.ContainsFunc(refusalErrors, matches)
}
