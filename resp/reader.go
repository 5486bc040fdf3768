package resp

import (
	"bytes"
	"fmt"
	"io"

	"github.com/tidwall/redcon"

	"example.com/numero/internal/catalog"
	"example.com/numero/internal/errorcode"
	"example.com/numero/service"
)

const (
	// baseInputBytes is the buffer that every connection has. Before AUTH it is
	// also the limit of a command.
	baseInputBytes = 8 << 10
	// maxCommandBytes is the limit of a command, and the size of the buffer that a
	// connection borrows when its input fills the base one.
	maxCommandBytes = 64 << 10
)

// commandReader splits a connection's input into commands.
type commandReader struct {
	base []byte
	// buffer is base or a larger one. Its unread part starts at offset.
	buffer []byte
	offset int
	// lease accounts for a borrowed buffer, and growErr is why there was none to borrow.
	lease   service.Lease
	growErr error
	// arguments and previous are the last command, parsed and as it was sent.
	arguments [][]byte
	previous  []byte
}

func (r *commandReader) hasPartialCommand() bool { return r.offset < len(r.buffer) }

// fill blocks until more input has arrived. It invalidates the last command.
func (r *commandReader) fill(source io.Reader) error {
	if r.base == nil {
		r.base = make([]byte, 0, baseInputBytes)
	}
	unread := r.buffer[r.offset:]
	switch {
	case len(unread) < baseInputBytes:
		r.lease.Close()
		r.buffer = r.base
	case len(unread) == cap(r.buffer) && r.growErr != nil:
		return r.growErr
	case len(unread) == cap(r.buffer):
		return service.NewError(errorcode.TooLarge, "", catalog.RedisCommandTooLarge(len(unread)))
	}
	r.growErr = nil
	r.buffer, r.offset, r.previous = append(r.buffer[:0], unread...), 0, nil
	return r.read(source)
}

func (r *commandReader) read(source io.Reader) error {
	byteCount, err := source.Read(r.buffer[len(r.buffer):cap(r.buffer)])
	r.buffer = r.buffer[:len(r.buffer)+byteCount]
	if byteCount > 0 {
		return nil
	}
	return err
}

func (r *commandReader) hasFilledBase() bool {
	return len(r.buffer) == baseInputBytes && cap(r.buffer) == baseInputBytes
}

// grow moves the input to a borrowed buffer, and reports whether the lease allowed it.
func (r *commandReader) grow(lease service.Lease) bool {
	r.lease = lease
	r.growErr = r.lease.ReserveBufferBytes(maxCommandBytes)
	if r.growErr == nil {
		r.buffer = append(make([]byte, 0, maxCommandBytes), r.buffer...)
	}
	return r.growErr == nil
}

// hasRepeat reports whether the next command is byte for byte the last one.
func (r *commandReader) hasRepeat() bool {
	return len(r.previous) > 0 && bytes.HasPrefix(r.buffer[r.offset:], r.previous)
}

// skipRepeat consumes the command that hasRepeat found.
func (r *commandReader) skipRepeat() { r.offset += len(r.previous) }

// readCommand returns the next complete command, whose arguments are valid until
// the next call. After an error the rest of the input cannot be framed.
func (r *commandReader) readCommand() (arguments [][]byte, isComplete bool, err error) {
	unread := r.buffer[r.offset:len(r.buffer):len(r.buffer)]
	defer func() {
		// The parser does not check a bulk length for a sign or an overflow.
		if cause := recover(); cause != nil {
			isComplete, err = false, newProtocolError("invalid bulk length")
		}
	}()
	if len(unread) > 0 && unread[0] == '$' { // the parser would take it for another product's protocol
		return nil, false, newProtocolError("expected '*', got '$'")
	}
	isComplete, arguments, _, rest, err := redcon.ReadNextCommand(unread, r.arguments)
	if err != nil {
		return nil, false, newProtocolError(fmt.Sprintf("%.100q", err.Error()))
	}
	r.arguments = arguments
	r.previous = unread[:len(unread)-len(rest)]
	r.offset += len(r.previous)
	return arguments, isComplete, nil
}

func newProtocolError(cause string) error {
	return service.NewInvalidError("", catalog.RedisProtocolError(cause))
}
