package resp

import (
	"context"
	"errors"
	"io"
	"net"
	"os"
	"runtime/debug"
	"time"

	"example.com/numero/internal/catalog"
	"example.com/numero/internal/errorcode"
	"example.com/numero/service"
)

const (
	// inputTimeout bounds the time to authenticate, and to finish a command once it has begun.
	inputTimeout = 10 * time.Second
	// restOfPipelineTimeout bounds the wait for input that did not fit in the base buffer.
	restOfPipelineTimeout = time.Millisecond
	// lingerTimeout is how long input is discarded before a connection is closed.
	lingerTimeout = 250 * time.Millisecond
)

// errQuit ends a connection after its replies are sent.
var errQuit = errors.New("the client sent QUIT")

// connection is one client. One goroutine reads all commands that have arrived,
// executes them as one pipeline, and writes their replies in order.
type connection struct {
	server     *Server
	operations *service.Service
	conn       net.Conn

	id              int64
	clientName      string
	principal       service.Principal
	isAuthenticated bool

	reader commandReader
	// inputDeadline is when AUTH or a partial command times out, and readDeadline
	// what was last set on conn.
	inputDeadline, readDeadline time.Time
	pipeline                    pipeline
	// transaction is nil outside MULTI.
	transaction *transaction
	writer      replyWriter
}

func newConnection(server *Server, operations *service.Service, conn net.Conn) *connection {
	c := &connection{server: server, operations: operations, conn: conn, id: server.lastConnectionID.Add(1)}
	c.writer.destination = conn
	return c
}

func (c *connection) serve() {
	defer c.close()
	stopInterrupt := context.AfterFunc(c.server.accepting, func() { _ = c.conn.SetReadDeadline(time.Now()) })
	defer stopInterrupt()
	if c.operations.Authenticator.IsDisabled() {
		_ = c.authenticate(service.Credentials{}) // cannot fail without a tenant
	}
	var err error
	for err == nil && c.writer.err == nil {
		err = c.readInput()
		if err == nil {
			err = c.queueCommands()
		}
		c.executePipeline()
		c.writer.flush()
	}
	if _, isRejection := errors.AsType[*service.Error](err); isRejection {
		c.writeError(unknownCommandName, err, 1)
		c.writer.flush()
	}
	if errors.Is(c.writer.err, os.ErrDeadlineExceeded) {
		c.server.options.Logger.Warn("closed a Redis connection whose client does not read its replies", "client", c.conn.RemoteAddr())
	}
}

func (c *connection) close() {
	if cause := recover(); cause != nil {
		c.server.options.Logger.Error("a Redis connection failed", "error", cause, "stack", "panic: "+string(debug.Stack()))
	}
	c.reader.lease.Close()
	c.writer.lease.Close()
	c.discardTransaction()
	// Closing with unread input resets the connection, which can drop the last replies.
	_ = c.conn.SetReadDeadline(time.Now().Add(lingerTimeout))
	_, _ = io.Copy(io.Discard, c.conn)
	c.conn.Close()
}

// readInput blocks until there is more input. It returns a *service.Error if the
// client should be told why the connection ends.
func (c *connection) readInput() error {
	if c.isAuthenticated && !c.reader.hasPartialCommand() {
		c.inputDeadline = time.Time{}
	} else if c.inputDeadline.IsZero() {
		c.inputDeadline = time.Now().Add(inputTimeout)
	}
	c.setReadDeadline(c.inputDeadline)
	if err := c.server.accepting.Err(); err != nil {
		return err
	}
	err := c.reader.fill(c.conn)
	if errors.Is(err, os.ErrDeadlineExceeded) && c.server.accepting.Err() == nil {
		return service.NewError(errorcode.TimedOut, "", catalog.RedisInputTimeout(int(inputTimeout.Seconds())))
	}
	if err == nil && c.isAuthenticated && c.reader.hasFilledBase() && c.reader.grow(c.newLease()) {
		// The rest of a long pipeline has most likely arrived, and can share its log entry.
		c.setReadDeadline(time.Now().Add(restOfPipelineTimeout))
		_ = c.reader.read(c.conn) // any error but the timeout recurs in the next read
	}
	return err
}

func (c *connection) setReadDeadline(deadline time.Time) {
	if !deadline.Equal(c.readDeadline) {
		c.readDeadline = deadline
		_ = c.conn.SetReadDeadline(deadline) // on a closed connection the read fails too
	}
}

func (c *connection) newLease() service.Lease { return c.operations.Admission.NewLease(c.principal) }

// queueCommands adds every complete command of the input to the pipeline.
func (c *connection) queueCommands() error {
	canRepeat := false
	for c.writer.err == nil {
		if canRepeat && c.reader.hasRepeat() && c.pipeline.repeatLastStep(c.principal) {
			c.reader.skipRepeat()
			continue
		}
		arguments, isComplete, err := c.reader.readCommand()
		if !isComplete {
			return err
		}
		if c.isAuthenticated {
			c.inputDeadline = time.Time{} // the next partial command gets its own
		}
		canRepeat = false
		if len(arguments) == 0 {
			continue
		}
		canRepeat, err = c.dispatchCommand(arguments)
		if err != nil {
			return err
		}
	}
	return nil
}

// authenticate changes the principal only if it succeeds. The pipeline must be empty.
func (c *connection) authenticate(credentials service.Credentials) error {
	principal, err := c.operations.Authenticator.Authenticate(context.Background(), credentials)
	if err != nil {
		return err
	}
	c.principal, c.isAuthenticated = principal, true
	c.writer.lease = c.newLease()
	return nil
}
