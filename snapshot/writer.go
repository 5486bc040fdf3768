package snapshot

import (
	"bytes"
	"crypto/sha256"
	"encoding/binary"
	"encoding/json/v2"
	"fmt"
	"hash"
	"hash/crc32"
	"io"

	"github.com/klauspost/compress/zstd"
)

// Writer writes one stream. Until Close succeeds, readers refuse it as cut short.
type Writer struct {
	out     io.Writer // the destination and digest
	digest  hash.Hash
	encoder *zstd.Encoder
	block   []byte
	section []byte
	lastKey []byte
	started bool
}

// NewWriter starts a stream on w.
func NewWriter(w io.Writer, h Header) (*Writer, error) {
	header, err := json.Marshal(h)
	if err != nil {
		return nil, err
	}
	encoder, err := zstd.NewWriter(nil, zstd.WithEncoderLevel(zstd.SpeedFastest), zstd.WithEncoderConcurrency(1),
		zstd.WithWindowSize(blockBytes), zstd.WithEncoderCRC(false))
	if err != nil {
		return nil, err
	}
	digest := sha256.New()
	sw := &Writer{out: io.MultiWriter(w, digest), digest: digest, encoder: encoder}
	if _, err := sw.out.Write(binary.BigEndian.AppendUint16([]byte(magic), Format)); err != nil {
		return nil, err
	}
	sw.section = append(make([]byte, 4), header...)
	return sw, sw.writeSection()
}

// Add appends a pair, whose key must be above the last. It keeps neither slice.
func (w *Writer) Add(key, value []byte) error {
	if w.started && bytes.Compare(key, w.lastKey) <= 0 {
		return fmt.Errorf("snapshot: key %x does not follow %x", key, w.lastKey)
	}
	if size := len(key) + len(value); size > MaxPairBytes {
		return fmt.Errorf("snapshot: a pair of %d bytes is over the limit of %d", size, MaxPairBytes)
	}
	w.started, w.lastKey = true, append(w.lastKey[:0], key...)
	w.block = binary.AppendUvarint(w.block, uint64(len(key)))
	w.block = binary.AppendUvarint(w.block, uint64(len(value)))
	w.block = append(append(w.block, key...), value...)
	if len(w.block) < blockBytes {
		return nil
	}
	return w.flush()
}

// Close ends the stream. It does not close the destination.
func (w *Writer) Close() error {
	if err := w.flush(); err != nil {
		return err
	}
	w.section = w.section[:4]
	if err := w.writeSection(); err != nil {
		return err
	}
	_, err := w.out.Write(w.digest.Sum(nil))
	return err
}

func (w *Writer) flush() error {
	if len(w.block) == 0 {
		return nil
	}
	w.section = w.encoder.EncodeAll(w.block, w.section[:4])
	w.block = w.block[:0]
	return w.writeSection()
}

// writeSection frames w.section, whose first four bytes are kept for the length.
func (w *Writer) writeSection() error {
	binary.BigEndian.PutUint32(w.section, uint32(len(w.section)-4))
	w.section = binary.BigEndian.AppendUint32(w.section, crc32.Checksum(w.section, castagnoli))
	_, err := w.out.Write(w.section)
	return err
}
