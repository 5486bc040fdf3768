package resp

import (
	"io"

	"github.com/tidwall/redcon"

	"example.com/numero/service"
)

const (
	// flushBytes is about the most that a connection buffers of its replies.
	flushBytes = 16 << 10
	// smallBatchCount is how many numbers a reply can have without a CPU slot.
	smallBatchCount = 100
)

// replyWriter encodes replies, and sends them whenever its buffer is full. So a
// client that does not read blocks its own connection, and holds no more memory.
type replyWriter struct {
	destination io.Writer
	isRESP3     bool
	buffer      []byte
	// lease has a CPU slot while a large batch is formatted.
	lease service.Lease
	// err is the first error of a write. Later replies are dropped.
	err          error
	numberBuffer []byte
}

func (w *replyWriter) flush() {
	w.lease.ReleaseCPU()
	if w.err == nil && len(w.buffer) > 0 {
		_, w.err = w.destination.Write(w.buffer)
	}
	w.buffer = w.buffer[:0]
}

func (w *replyWriter) flushIfFull() {
	if len(w.buffer) >= flushBytes {
		w.flush()
	}
}

// writeError replaces line breaks in text, so that a client's input cannot end the reply.
func (w *replyWriter) writeError(text string) {
	w.buffer = redcon.AppendError(w.buffer, text)
	w.flushIfFull()
}

func (w *replyWriter) writeInteger(value int64) { w.buffer = redcon.AppendInt(w.buffer, value) }

func (w *replyWriter) writeNumbers(reservation *service.Reservation) {
	count := reservation.CountNumbers()
	w.buffer = redcon.AppendArray(w.buffer, int(count))
	formatter := reservation.NewFormatter()
	for formatter.HasNext() && w.err == nil {
		if count > smallBatchCount {
			w.lease.AcquireCPU()
		}
		w.numberBuffer = formatter.AppendNext(w.numberBuffer[:0], "", 1)
		w.buffer = redcon.AppendBulk(w.buffer, w.numberBuffer)
		w.flushIfFull()
	}
}

func (w *replyWriter) appendNull(buffer []byte) []byte {
	if w.isRESP3 {
		return append(buffer, "_\r\n"...)
	}
	return redcon.AppendNull(buffer)
}

// appendMapHeader starts a map, which RESP2 sends as an array of keys and values.
func (w *replyWriter) appendMapHeader(buffer []byte, pairCount int) []byte {
	if !w.isRESP3 {
		return redcon.AppendArray(buffer, 2*pairCount)
	}
	start := len(buffer)
	buffer = redcon.AppendArray(buffer, pairCount)
	buffer[start] = '%'
	return buffer
}
