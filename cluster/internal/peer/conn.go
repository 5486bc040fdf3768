package peer

import (
	"crypto/tls"
	"encoding/binary"
	"encoding/json/v2"
	"fmt"
	"io"
	"net"
	"time"

	"example.com/numero/internal/lineage"
)

// Kind identifies an RPC. It must be below 128.
type Kind byte

// A frame is length:u32 tag:u8 payload. A request's tag is its Kind. A response's
// tag is zero, or the Code of a RemoteError whose text is the payload.
const (
	frameHeaderBytes = 5
	// streamFlag marks a request that is followed by chunks, of which the last is empty.
	streamFlag = 0x80
	// MaxPayloadBytes limits a request and a response.
	MaxPayloadBytes = 64 << 20
	// maxCopiedBytes of a payload are copied so that they share a write with the header.
	maxCopiedBytes = 64 << 10
)

// RemoteError is an error that a peer's Handler returned. The connection stays usable.
type RemoteError struct {
	Code byte // not zero
	Text string
}

func (e *RemoteError) Error() string { return e.Text }

// conn carries one RPC at a time.
type conn struct {
	tls    *tls.Conn
	raw    net.Conn
	remote NodeInfo
	// isReusable is false if either end was in no cluster, because remote will soon be stale.
	isReusable  bool
	header      [frameHeaderBytes]byte
	writeBuffer []byte
}

func (c *conn) setTimeout(timeout time.Duration) {
	_ = c.raw.SetDeadline(time.Now().Add(timeout)) // fails only when closed, which the next use reports
}

// close skips TLS's close_notify, which can block. Framing already detects truncation.
func (c *conn) close() { _ = c.raw.Close() }

func (c *conn) writeFrame(tag byte, payload []byte) error {
	c.writeBuffer = append(binary.BigEndian.AppendUint32(c.writeBuffer[:0], uint32(len(payload))), tag)
	copiedBytes := min(len(payload), maxCopiedBytes)
	c.writeBuffer = append(c.writeBuffer, payload[:copiedBytes]...)
	_, err := c.tls.Write(c.writeBuffer)
	if err == nil && copiedBytes < len(payload) {
		_, err = c.tls.Write(payload[copiedBytes:])
	}
	return err
}

// readFrame returns a payload that the caller may keep.
func (c *conn) readFrame() (tag byte, payload []byte, err error) {
	if _, err := io.ReadFull(c.tls, c.header[:]); err != nil {
		return 0, nil, err
	}
	length := binary.BigEndian.Uint32(c.header[:])
	if length > MaxPayloadBytes {
		return 0, nil, fmt.Errorf("frame of %d bytes exceeds the limit of %d", length, MaxPayloadBytes)
	}
	payload = make([]byte, length)
	_, err = io.ReadFull(c.tls, payload)
	return c.header[4], payload, err
}

// handshake is the first frame in each direction.
type handshake struct {
	From NodeInfo `json:"from"`
	// To is the id of the node that the dialer expects.
	To string `json:"to,omitzero"`
	// Run is the sender's NodeInfo.Run.
	Run        uint64             `json:"run,omitzero"`
	Succession lineage.Succession `json:"succession,omitzero"`
}

func (c *conn) writeHandshake(message handshake) error {
	payload, err := json.Marshal(message)
	if err != nil {
		return err
	}
	return c.writeFrame(0, payload)
}

func (c *conn) readHandshake() (message handshake, err error) {
	_, payload, err := c.readFrame()
	if err == nil {
		err = json.Unmarshal(payload, &message)
	}
	c.remote = message.From
	c.remote.Run = message.Run
	return message, err
}

// chunkWriter sends a stream. The timeout applies to each chunk.
type chunkWriter struct {
	conn    *conn
	timeout time.Duration
}

func (w chunkWriter) Write(chunk []byte) (int, error) {
	if len(chunk) == 0 {
		return 0, nil
	}
	w.conn.setTimeout(w.timeout)
	if err := w.conn.writeFrame(0, chunk); err != nil {
		return 0, err
	}
	return len(chunk), nil
}

// chunkReader receives a stream. It returns io.EOF only after the sender's last chunk.
type chunkReader struct {
	conn    *conn
	timeout time.Duration
	chunk   []byte
	err     error
}

func (r *chunkReader) Read(buffer []byte) (int, error) {
	if len(r.chunk) == 0 && r.err == nil {
		r.chunk, r.err = r.readChunk()
	}
	if r.err != nil {
		return 0, r.err
	}
	count := copy(buffer, r.chunk)
	r.chunk = r.chunk[count:]
	return count, nil
}

func (r *chunkReader) readChunk() ([]byte, error) {
	r.conn.setTimeout(r.timeout)
	_, chunk, err := r.conn.readFrame()
	switch {
	case err != nil:
		return nil, fmt.Errorf("the stream was interrupted: %s", err.Error()) // must not match io.EOF
	case len(chunk) == 0:
		return nil, io.EOF
	}
	return chunk, nil
}
