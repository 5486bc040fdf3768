package loadgen

import (
	"context"
	"errors"
	"fmt"
	"net"
	"slices"
	"time"
)

const (
	minReadBytes     = 1024
	maxResponseBytes = 64 << 20
)

// errIncomplete is returned by Protocol.ParseResponse for a prefix of a response.
var errIncomplete = errors.New("the response is incomplete")

// Protocol writes requests and parses responses without a client library, which
// would use as much CPU as the server. A Protocol serves one goroutine.
type Protocol interface {
	// AppendRequest appends the request with serial to buffer, and sets response.Counter.
	AppendRequest(buffer []byte, serial int64, response *Response) []byte
	// ParseResponse adds the numbers in data to response, or returns errIncomplete and adds none.
	ParseResponse(data []byte, response *Response) error
}

// Endpoint is a server, and the protocol in which one caller speaks to it.
type Endpoint struct {
	Dial     func(context.Context) (net.Conn, error)
	Protocol Protocol
}

// NewConnectionDriver runs one caller with its own connection for each of
// endpoints. It reconnects after a failure, and never resends a request.
func NewConnectionDriver(endpoints []Endpoint) Driver {
	return func(ctx context.Context, recorder *Recorder) error {
		connections := make([]connection, len(endpoints))
		for i := range connections {
			connections[i].Endpoint = endpoints[i]
			defer connections[i].close()
		}
		return NewGoroutineDriver(len(endpoints), func(ctx context.Context, callerIndex int, serial int64, response *Response) error {
			return connections[callerIndex].send(ctx, serial, response)
		})(ctx, recorder)
	}
}

type connection struct {
	Endpoint
	// conn is nil while disconnected.
	conn              net.Conn
	stopClosingOnDone func() bool
	buffer            []byte
}

func (c *connection) send(ctx context.Context, serial int64, response *Response) error {
	if c.conn == nil {
		dialCtx, cancel := context.WithTimeout(ctx, requestTimeout)
		defer cancel()
		conn, err := c.Dial(dialCtx)
		if err != nil {
			return err
		}
		c.conn, c.stopClosingOnDone = conn, context.AfterFunc(ctx, func() { _ = conn.Close() })
	}
	err := c.roundTrip(serial, response)
	if response.closeConnection {
		c.close()
	}
	return err
}

func (c *connection) roundTrip(serial int64, response *Response) error {
	c.buffer = c.Protocol.AppendRequest(c.buffer[:0], serial, response)
	_ = c.conn.SetDeadline(time.Now().Add(requestTimeout)) // fails only on a closed connection, as Write then does
	_, err := c.conn.Write(c.buffer)
	c.buffer = c.buffer[:0]
	for err == nil {
		c.buffer = slices.Grow(c.buffer, minReadBytes)
		var byteCount int
		byteCount, err = c.conn.Read(c.buffer[len(c.buffer):cap(c.buffer)])
		c.buffer = c.buffer[:len(c.buffer)+byteCount]
		if parseErr := c.Protocol.ParseResponse(c.buffer, response); !errors.Is(parseErr, errIncomplete) {
			return parseErr
		}
		if len(c.buffer) > maxResponseBytes {
			err = fmt.Errorf("a response exceeds %d bytes", maxResponseBytes)
		}
	}
	response.closeConnection = true
	return err
}

func (c *connection) close() {
	if c.conn != nil {
		c.stopClosingOnDone()
		_ = c.conn.Close()
		c.conn = nil
	}
}
