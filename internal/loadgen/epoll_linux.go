package loadgen

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/netip"
	"slices"
	"time"

	"golang.org/x/sys/unix"
)

// pollTimeout bounds how long the event loop ignores the end of its context.
const pollTimeout = 100 * time.Millisecond

// NewEpollDriver is NewConnectionDriver for a server on the same cores: one
// event loop serves all connections, with one write and one read for each request.
// address is an IPv4 address and a port. handshake, unless nil, runs once on each
// connection. The first failure of a connection ends the run.
func NewEpollDriver(address string, connectionCount int, protocol Protocol, handshake func(io.ReadWriter) error) Driver {
	return func(ctx context.Context, recorder *Recorder) error {
		server, err := netip.ParseAddrPort(address)
		if err != nil {
			return err
		}
		poller, err := unix.EpollCreate1(unix.EPOLL_CLOEXEC)
		if err != nil {
			return err
		}
		defer unix.Close(poller)
		loop := eventLoop{protocol: protocol, recorder: recorder, poller: poller, connections: make([]epollConnection, connectionCount)}
		for i := range loop.connections {
			fd, err := unix.Socket(unix.AF_INET, unix.SOCK_STREAM|unix.SOCK_CLOEXEC, 0)
			if err != nil {
				return err
			}
			defer unix.Close(fd)
			loop.connections[i].socket = socket(fd)
			err = errors.Join(
				unix.SetsockoptInt(fd, unix.IPPROTO_TCP, unix.TCP_NODELAY, 1),
				unix.Connect(fd, &unix.SockaddrInet4{Addr: server.Addr().As4(), Port: int(server.Port())}),
				unix.EpollCtl(poller, unix.EPOLL_CTL_ADD, fd, &unix.EpollEvent{Events: unix.EPOLLIN, Fd: int32(i)}),
			)
			if err == nil && handshake != nil {
				err = handshake(socket(fd))
			}
			if err != nil {
				return fmt.Errorf("cannot connect to %s: %w", address, err)
			}
		}
		return loop.run(ctx)
	}
}

// socket is a blocking file descriptor.
type socket int

func (s socket) Read(buffer []byte) (int, error) {
	byteCount, err := unix.Read(int(s), buffer)
	if byteCount == 0 {
		err = io.ErrUnexpectedEOF
	}
	return max(byteCount, 0), err
}

func (s socket) Write(data []byte) (written int, err error) {
	for written < len(data) {
		byteCount, err := unix.Write(int(s), data[written:])
		if err != nil {
			return written, err
		}
		written += byteCount
	}
	return written, nil
}

type epollConnection struct {
	socket   socket
	sent     time.Time
	received []byte
	response Response
}

type eventLoop struct {
	protocol      Protocol
	recorder      *Recorder
	poller        int
	connections   []epollConnection
	inFlightCount int
	request       []byte
}

func (l *eventLoop) run(ctx context.Context) error {
	l.recorder.start()
	for i := range l.connections {
		if err := l.sendRequest(&l.connections[i]); err != nil {
			return err
		}
	}
	events := make([]unix.EpollEvent, len(l.connections))
	for l.inFlightCount > 0 && ctx.Err() == nil {
		readyCount, err := unix.EpollWait(l.poller, events, int(pollTimeout.Milliseconds()))
		if errors.Is(err, unix.EINTR) {
			continue
		}
		if err != nil {
			return err
		}
		for _, event := range events[:readyCount] {
			if err := l.readResponse(&l.connections[event.Fd]); err != nil {
				return err
			}
		}
	}
	return nil
}

// sendRequest does nothing once the run has ended.
func (l *eventLoop) sendRequest(c *epollConnection) error {
	serial, ok := l.recorder.nextSerial()
	if !ok {
		return nil
	}
	c.response.reset()
	l.request = l.protocol.AppendRequest(l.request[:0], serial, &c.response)
	c.received, c.sent = c.received[:0], time.Now()
	l.inFlightCount++
	if _, err := c.socket.Write(l.request); err != nil {
		return fmt.Errorf("cannot send a request: %w", err)
	}
	return nil
}

func (l *eventLoop) readResponse(c *epollConnection) error {
	c.received = slices.Grow(c.received, minReadBytes)
	byteCount, err := c.socket.Read(c.received[len(c.received):cap(c.received)])
	if err != nil {
		return fmt.Errorf("cannot read a response: %w", err)
	}
	c.received = c.received[:len(c.received)+byteCount]
	receivedAt := time.Now()
	err = l.protocol.ParseResponse(c.received, &c.response)
	if errors.Is(err, errIncomplete) {
		return nil
	}
	l.inFlightCount--
	l.recorder.record(c.sent, receivedAt, &c.response, err)
	return l.sendRequest(c)
}
