package snapshot

import (
	"bytes"
	"crypto/sha256"
	"encoding/binary"
	"encoding/hex"
	"encoding/json/v2"
	"errors"
	"fmt"
	"hash"
	"hash/crc32"
	"io"

	"github.com/klauspost/compress/zstd"
)

// Reader reads one stream. Trust its pairs only once Next has returned io.EOF.
type Reader struct {
	in      io.Reader
	digest  hash.Hash
	offset  int64
	format  int
	header  Header
	decoder *zstd.Decoder
	section bytes.Buffer
	block   []byte
	unread  []byte // the tail of block
	lastKey []byte
	pairs   int64
	err     error
}

// NewReader reads and checks the header.
func NewReader(in io.Reader) (*Reader, error) {
	digest := sha256.New()
	r := &Reader{in: io.TeeReader(in, digest), digest: digest}
	err := r.read(len(magic) + 2)
	start := r.section.Bytes()
	if seen := min(len(start), len(magic)); string(start[:seen]) != magic[:seen] {
		return nil, ErrNotSnapshot
	}
	if err != nil {
		return nil, err
	}
	switch r.format = int(binary.BigEndian.Uint16(start[len(magic):])); {
	case r.format == 0:
		return nil, r.damaged("format 0")
	case r.format > Format:
		return nil, fmt.Errorf("%w (its format is %d, and this build reads up to %d)", ErrTooNew, r.format, Format)
	}
	header, err := r.readSection(maxHeaderBytes)
	if err != nil {
		return nil, err
	}
	if err := json.Unmarshal(header, &r.header); err != nil {
		return nil, r.damaged("unreadable header")
	}
	r.decoder, err = zstd.NewReader(nil, zstd.WithDecoderConcurrency(1), zstd.WithDecoderMaxMemory(maxBlockBytes))
	return r, err
}

// Header is the stream's header.
func (r *Reader) Header() Header { return r.header }

// Readable returns ErrTooNew if the state is newer than the given version.
func (h Header) Readable(stateVersion int) error {
	if h.StateVersion > stateVersion {
		return fmt.Errorf("%w (its state version is %d, and this build reads up to %d)", ErrTooNew, h.StateVersion, stateVersion)
	}
	return nil
}

// Next returns the next pair, valid until the next call, or io.EOF once the
// whole stream has proved intact.
func (r *Reader) Next() (key, value []byte, err error) {
	for r.err == nil && len(r.unread) == 0 {
		r.err = r.readBlock()
	}
	if r.err == nil {
		key, value, r.err = r.cutPair()
	}
	return key, value, r.err
}

func (r *Reader) cutPair() (key, value []byte, err error) {
	rest := r.unread
	var lengths [2]uint64
	for i := range lengths {
		length, n := binary.Uvarint(rest)
		if n <= 0 || length > MaxPairBytes {
			return nil, nil, r.damaged("bad length")
		}
		lengths[i], rest = length, rest[n:]
	}
	split, end := lengths[0], lengths[0]+lengths[1]
	if end > uint64(len(rest)) {
		return nil, nil, r.damaged("bad length")
	}
	key, value, r.unread = rest[:split:split], rest[split:end:end], rest[end:]
	if r.pairs > 0 && bytes.Compare(key, r.lastKey) <= 0 {
		return nil, nil, r.damaged("keys out of order")
	}
	r.lastKey = append(r.lastKey[:0], key...)
	r.pairs++
	return key, value, nil
}

func (r *Reader) readBlock() error {
	compressed, err := r.readSection(maxBlockBytes)
	if err != nil {
		return err
	}
	if len(compressed) == 0 {
		return r.readEnd()
	}
	r.block, err = r.decoder.DecodeAll(compressed, r.block[:0])
	if err != nil {
		return r.damaged(err.Error())
	}
	r.unread = r.block
	return nil
}

func (r *Reader) readEnd() error {
	expectedDigest := r.digest.Sum(nil)
	r.section.Reset()
	if err := r.read(len(expectedDigest)); err != nil {
		return err
	}
	if !bytes.Equal(r.section.Bytes(), expectedDigest) {
		return r.damaged("wrong SHA-256")
	}
	switch err := r.read(1); {
	case err == nil:
		return r.damaged("data after the end")
	case errors.Is(err, ErrTruncated):
		return io.EOF
	default:
		return err
	}
}

func (r *Reader) readSection(limit uint32) ([]byte, error) {
	r.section.Reset()
	if err := r.read(4); err != nil {
		return nil, err
	}
	length := binary.BigEndian.Uint32(r.section.Bytes())
	if length > limit {
		return nil, r.damaged("bad length")
	}
	if err := r.read(int(length) + 4); err != nil {
		return nil, err
	}
	covered, crc := r.section.Bytes()[:4+length], r.section.Bytes()[4+length:]
	if crc32.Checksum(covered, castagnoli) != binary.BigEndian.Uint32(crc) {
		return nil, r.damaged("wrong checksum")
	}
	return covered[4:], nil
}

// read appends n bytes to r.section, which grows only as they arrive.
func (r *Reader) read(n int) error {
	got, err := io.CopyN(&r.section, r.in, int64(n))
	r.offset += got
	if errors.Is(err, io.EOF) {
		return fmt.Errorf("%w (it ends after %d bytes)", ErrTruncated, r.offset)
	}
	return err
}

func (r *Reader) damaged(how string) error {
	return fmt.Errorf("%w (%s before byte %d)", ErrDamaged, how, r.offset)
}

// Info describes a stream that is intact.
type Info struct {
	Header
	Format int   `json:"format"`
	Pairs  int64 `json:"pairs"`
	Bytes  int64 `json:"bytes"`
	// SHA256 is of the whole stream, as sha256sum prints it.
	SHA256 string `json:"sha256"`
}

// Inspect reads a stream to its end and verifies all of it.
func Inspect(in io.Reader) (Info, error) {
	r, err := NewReader(in)
	if err != nil {
		return Info{}, err
	}
	if err := r.skipToEnd(); err != nil {
		return Info{}, err
	}
	return r.getInfo(), nil
}

// getInfo is valid once Next has returned io.EOF.
func (r *Reader) getInfo() Info {
	return Info{Header: r.header, Format: r.format, Pairs: r.pairs, Bytes: r.offset, SHA256: hex.EncodeToString(r.digest.Sum(nil))}
}

// skipToEnd verifies the rest of the stream.
func (r *Reader) skipToEnd() error {
	for {
		_, _, err := r.Next()
		if errors.Is(err, io.EOF) {
			return nil
		}
		if err != nil {
			return err
		}
	}
}
