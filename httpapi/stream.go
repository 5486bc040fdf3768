package httpapi

import (
	"errors"
	"io"
	"iter"
	"net"
	"net/http"
	"sync"

	"example.com/numero/service"
)

const (
	// chunkBytes is how much of a long response is sent at a time.
	chunkBytes = 64 << 10
	// bufferSlackBytes is left free in a buffer, so that one more number seldom makes it grow.
	bufferSlackBytes = 512
)

var (
	chunkPool = sync.Pool{New: func() any { return new([chunkBytes]byte) }}

	errClientDisconnected = errors.New("the client has disconnected")
)

// bodyStream is a response body that a coroutine produces while it is sent.
type bodyStream struct {
	yield      func([]byte) bool
	next       func() ([]byte, bool)
	stop       func()
	firstChunk []byte
	// isStarted is true if the producer has written a chunk.
	isStarted bool
	// producerErr is what the producer returned, and sendErr the same if it ended a response that had begun.
	producerErr, sendErr error
}

// streamBody runs produce up to its first Write, and the rest as the client
// reads. So an early error is still returned, and a short body is sent whole.
func (w *responseWriter) streamBody(produce func() error) error {
	stream := new(bodyStream)
	w.stream = stream
	stream.next, stream.stop = iter.Pull(func(yield func([]byte) bool) {
		stream.yield = yield
		stream.producerErr = runWithRecover(produce)
		w.lease.ReleaseCPU()
	})
	stream.firstChunk, stream.isStarted = stream.next()
	switch {
	case !stream.isStarted:
	case w.supportsChunks():
		w.http.Response.SetBodyStream(stream, unknownLength)
	default:
		w.http.HijackSetNoResponse(true)
		w.http.Hijack(w.sendUntilClose)
	}
	return stream.producerErr
}

// supportsChunks is false for a body to HTTP/1.0, which nginx's proxy uses by default.
func (w *responseWriter) supportsChunks() bool {
	return w.http.Request.Header.IsHTTP11() || w.http.IsHead()
}

// sendUntilClose sends the stream unframed, because fasthttp would send chunks even to HTTP/1.0.
func (w *responseWriter) sendUntilClose(conn net.Conn) {
	header := &w.http.Response.Header
	header.SetConnectionClose()
	if _, err := header.WriteTo(conn); err == nil {
		_, _ = w.stream.WriteTo(conn) // after an error the connection closes, as it does anyway
	}
}

// WriteTo returns the producer's error, on which fasthttp closes the connection
// without the final chunk, so that the client sees a truncated response.
func (s *bodyStream) WriteTo(connection io.Writer) (sentBytes int64, err error) {
	for chunk, ok := s.firstChunk, true; ok; chunk, ok = s.next() {
		byteCount, err := connection.Write(chunk)
		sentBytes += int64(byteCount)
		if err != nil {
			return sentBytes, err
		}
	}
	s.sendErr = s.producerErr
	return sentBytes, s.sendErr
}

// SupportsBodyWriteTo makes fasthttp call WriteTo, and never Read.
func (*bodyStream) SupportsBodyWriteTo() bool { return true }

func (*bodyStream) Read([]byte) (int, error) { return 0, errors.ErrUnsupported }

// Write sends a chunk of a streamed body. It releases the CPU slot first, so
// that a client that reads slowly delays no other request.
func (w *responseWriter) Write(chunk []byte) (int, error) {
	w.lease.ReleaseCPU()
	if !w.stream.yield(chunk) {
		return 0, errClientDisconnected
	}
	return len(chunk), nil
}

// sendFile streams an attachment. Without a Content-Length, an HTTP/1.0 client
// cannot detect truncation, so the file's own format must reveal it.
func (w *responseWriter) sendFile(contentType, name string, writeFile func(io.Writer) error) error {
	w.setStatusAndType(http.StatusOK, contentType)
	w.setHeader("Content-Disposition", `attachment; filename="`+name+`"`)
	return w.streamBody(func() error { return writeFile(w) })
}

// getAvailableBytes returns how much may be appended to w.buffer before flushIfFull.
func (w *responseWriter) getAvailableBytes() int {
	return max(service.FreeBufferBytes, cap(w.buffer)) - bufferSlackBytes - len(w.buffer)
}

// flushIfFull bounds w.buffer in a streamed response. Its numbers are issued
// already, so when memory is short it sends smaller chunks and never fails.
func (w *responseWriter) flushIfFull() {
	switch {
	case w.stream == nil || w.getAvailableBytes() > 0:
		return
	case !w.stream.isStarted && cap(w.buffer) < chunkBytes && w.lease.ReserveBufferBytes(chunkBytes) == nil:
		w.pooledChunk = chunkPool.Get().(*[chunkBytes]byte)
		w.buffer = append(w.pooledChunk[:0], w.buffer...)
	default:
		w.flushBuffer()
	}
	w.lease.AcquireCPU()
}

func (w *responseWriter) flushBuffer() {
	_, _ = w.Write(w.buffer) // fails only if the client has disconnected
	w.buffer = w.buffer[:0]
}

// beginJSON starts a body that is built in w.buffer. endJSON completes it.
func (w *responseWriter) beginJSON(head string) {
	w.http.SetContentType(jsonContentType)
	w.appendText(head)
}

func (w *responseWriter) appendText(text string) { w.buffer = append(w.buffer, text...) }

func (w *responseWriter) endJSON(tail string) error {
	w.buffer = append(append(w.buffer, tail...), '\n')
	if w.stream != nil && w.stream.isStarted {
		w.flushBuffer()
	} else {
		w.http.Response.SetBodyRaw(w.buffer)
	}
	return nil
}

// close stops the producer and releases the chunk. It returns the error that
// ended a response after its status was sent, if there was one.
func (w *responseWriter) close() (sendErr error) {
	if w.stream != nil {
		w.stream.stop()
		sendErr = w.stream.sendErr
	}
	if w.pooledChunk != nil {
		chunkPool.Put(w.pooledChunk)
	}
	return sendErr
}
