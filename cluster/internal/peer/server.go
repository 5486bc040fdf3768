package peer

import (
	"crypto/tls"
	"errors"
	"io"
	"net"
	"time"
)

const (
	// maxHandshakes bounds the connections that have not proved the secret yet.
	maxHandshakes = 128
	// streamTimeoutFactor times Options.Timeout is how long a stream may make no progress.
	streamTimeoutFactor = 15
	acceptRetryInterval = 50 * time.Millisecond
)

// Request is one incoming RPC. The handler may keep Payload.
type Request struct {
	From    *NodeInfo
	Kind    Kind
	Payload []byte
	// Body is nil unless the RPC came from Transport.CallWithStream.
	Body io.Reader
}

// Handler returns the response to an RPC.
type Handler func(Request) ([]byte, *RemoteError)

// Listen binds addr and returns the bound address. Call Serve next.
func (t *Transport) Listen(addr string) (*net.TCPAddr, error) {
	listener, err := new(net.ListenConfig).Listen(t.ctx, "tcp", addr)
	if err != nil {
		return nil, err
	}
	t.listener = listener
	return listener.Addr().(*net.TCPAddr), nil
}

// Serve handles RPCs until Close.
func (t *Transport) Serve(handler Handler) {
	handshakes := make(chan struct{}, maxHandshakes)
	for {
		raw, err := t.listener.Accept()
		if errors.Is(err, net.ErrClosed) {
			return
		}
		if err != nil { // such as too many open files
			time.Sleep(acceptRetryInterval)
			continue
		}
		c := t.trackConn(raw, tls.Server)
		handshakes <- struct{}{}
		go func() {
			defer t.closeConn(c)
			isAccepted := t.acceptHandshake(c)
			<-handshakes
			if isAccepted {
				t.serveConn(c, handler)
			}
		}()
	}
}

// acceptHandshake sends this node's NodeInfo even to a dialer that it rejects, so
// that the dialer can report which node it reached.
func (t *Transport) acceptHandshake(c *conn) bool {
	c.setTimeout(t.options.Timeout)
	request, err := c.readHandshake()
	if err != nil {
		return false
	}
	local := t.options.GetLocalInfo()
	t.recordHandshake(local, request)
	if c.writeHandshake(t.newHandshake(local, "")) != nil || c.raw.SetDeadline(time.Time{}) != nil {
		return false
	}
	return request.To == local.ID && !local.InOtherCluster(request.From)
}

func (t *Transport) serveConn(c *conn, handler Handler) {
	for t.serveRequest(c, handler) == nil {
		continue
	}
	if c.remote.InSameCluster(t.options.GetLocalInfo()) {
		t.options.OnDisconnect(c.remote.ID)
	}
}

func (t *Transport) serveRequest(c *conn, handler Handler) error {
	tag, payload, err := c.readFrame()
	if err != nil {
		return err
	}
	request := Request{From: &c.remote, Kind: Kind(tag &^ streamFlag), Payload: payload}
	if tag&streamFlag != 0 {
		request.Body = &chunkReader{conn: c, timeout: streamTimeoutFactor * t.options.Timeout}
	}
	response, remoteError := handler(request)
	if request.Body != nil {
		if _, err := io.Copy(io.Discard, request.Body); err != nil {
			return err
		}
		if err := c.raw.SetDeadline(time.Time{}); err != nil {
			return err
		}
	}
	if remoteError != nil {
		return c.writeFrame(remoteError.Code, []byte(remoteError.Text))
	}
	return c.writeFrame(0, response)
}
