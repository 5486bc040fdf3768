package snapshot

import (
	"bytes"
	"crypto/sha256"
	"errors"
	"flag"
	"fmt"
	"io"
	"os"
	"reflect"
	"slices"
	"testing"
	"testing/iotest"
	"time"
)

var rewriteGolden = flag.Bool("rewrite-golden", false, "write the golden stream of the current format")

type pair struct{ key, value string }

var (
	sampleHeader = Header{
		StateVersion: 1, Cluster: "0123456789abcdef01234567", Index: 42, Time: time.Date(2024, 3, 15, 9, 30, 0, 0, time.UTC), Final: true,
		Summary: Summary{AsOf: time.Date(2024, 3, 15, 9, 29, 0, 0, time.UTC), Tenants: 1, Sequences: 2, Tokens: 3},
	}
	samplePairs = []pair{{"", "under the empty key"}, {"a", ""}, {"a\x00", "\xff\x00binary"}, {"b", "text"}}
)

func writeStream(t testing.TB, pairs []pair) []byte {
	t.Helper()
	var stream bytes.Buffer
	w, err := NewWriter(&stream, sampleHeader)
	for _, p := range pairs {
		err = errors.Join(err, w.Add([]byte(p.key), []byte(p.value)))
	}
	if err := errors.Join(err, w.Close()); err != nil {
		t.Fatal(err)
	}
	return stream.Bytes()
}

func readStream(in io.Reader) (Header, []pair, error) {
	r, err := NewReader(in)
	if err != nil {
		return Header{}, nil, err
	}
	var pairs []pair
	for {
		key, value, err := r.Next()
		if errors.Is(err, io.EOF) {
			return r.Header(), pairs, nil
		} else if err != nil {
			return Header{}, nil, err
		}
		pairs = append(pairs, pair{string(key), string(value)})
	}
}

// The compressor may change its output, so the golden streams are read, not compared.
func TestEveryFormatStillReads(t *testing.T) {
	path := func(format int) string { return fmt.Sprintf("testdata/format-%d.snapshot", format) }
	if *rewriteGolden {
		if err := os.WriteFile(path(Format), writeStream(t, samplePairs), 0o644); err != nil {
			t.Fatal(err)
		}
	}
	for format := 1; format <= Format; format++ {
		stream, err := os.ReadFile(path(format))
		if err != nil {
			t.Fatal(err)
		}
		header, pairs, err := readStream(bytes.NewReader(stream))
		if err != nil || !reflect.DeepEqual(header, sampleHeader) || !slices.Equal(pairs, samplePairs) {
			t.Errorf("format %d gave %+v, %q, %v", format, header, pairs, err)
		}
		info, err := Inspect(bytes.NewReader(stream))
		expected := Info{sampleHeader, format, int64(len(samplePairs)), int64(len(stream)), fmt.Sprintf("%x", sha256.Sum256(stream))}
		if err != nil || !reflect.DeepEqual(info, expected) {
			t.Errorf("Inspect = %+v, %v; want %+v", info, err, expected)
		}
	}
}

func manyBlocks() (pairs []pair) {
	for i := range 5 {
		pairs = append(pairs, pair{fmt.Sprint("key", i), string(bytes.Repeat([]byte{byte(i)}, blockBytes))})
	}
	return pairs
}

func TestStreamReadsBack(t *testing.T) {
	for name, expected := range map[string][]pair{"empty": nil, "one block": samplePairs, "many blocks": manyBlocks()} {
		_, got, err := readStream(iotest.OneByteReader(bytes.NewReader(writeStream(t, expected))))
		if err != nil || !slices.Equal(got, expected) {
			t.Errorf("%s: %d of %d pairs, %v", name, len(got), len(expected), err)
		}
	}
}

func TestEveryCutIsRefused(t *testing.T) {
	stream := writeStream(t, samplePairs)
	for length := range stream {
		if _, err := Inspect(bytes.NewReader(stream[:length])); !errors.Is(err, ErrTruncated) {
			t.Fatalf("%d of %d bytes gave %v", length, len(stream), err)
		}
	}
}

func isStreamError(err error) bool {
	return errors.Is(err, ErrDamaged) || errors.Is(err, ErrTruncated) || errors.Is(err, ErrNotSnapshot) || errors.Is(err, ErrTooNew)
}

func TestEveryFlippedBitIsRefused(t *testing.T) {
	stream := writeStream(t, samplePairs)
	for bit := range 8 * len(stream) {
		altered := bytes.Clone(stream)
		altered[bit/8] ^= 1 << (bit % 8)
		if _, err := Inspect(bytes.NewReader(altered)); !isStreamError(err) {
			t.Fatalf("bit %d gave %v", bit, err)
		}
	}
}

// sections keeps each write apart, and so each section.
type sections [][]byte

func (s *sections) Write(p []byte) (int, error) {
	*s = append(*s, bytes.Clone(p))
	return len(p), nil
}

func TestRearrangedStreamIsRefused(t *testing.T) {
	var s sections
	w, err := NewWriter(&s, sampleHeader)
	for _, p := range manyBlocks() {
		err = errors.Join(err, w.Add([]byte(p.key), []byte(p.value)))
	}
	if err := errors.Join(err, w.Close()); err != nil {
		t.Fatal(err)
	}
	for name, parts := range map[string]sections{
		"a block missing":    slices.Concat(s[:3], s[4:]),
		"a block twice":      slices.Concat(s[:4], s[3:]),
		"two blocks swapped": slices.Concat(s[:3], s[4:5], s[3:4], s[5:]),
		"a byte appended":    slices.Concat(s, sections{{0}}),
	} {
		if _, err := Inspect(bytes.NewReader(bytes.Join(parts, nil))); !errors.Is(err, ErrDamaged) {
			t.Errorf("%s gave %v", name, err)
		}
	}
}

func TestNewerAndForeignStreamsAreNamed(t *testing.T) {
	newer := writeStream(t, samplePairs)
	newer[len(magic)+1] = Format + 1
	for expected, stream := range map[error][]byte{ErrTooNew: newer, ErrNotSnapshot: []byte("number,date\n")} {
		if _, err := Inspect(bytes.NewReader(stream)); !errors.Is(err, expected) {
			t.Errorf("got %v, expected %v", err, expected)
		}
	}
	if header := (Header{StateVersion: 2}); !errors.Is(header.Readable(1), ErrTooNew) || header.Readable(2) != nil {
		t.Error("the state's version is not checked")
	}
}

func TestReadErrorIsNotCalledDamage(t *testing.T) {
	broken := errors.New("the disk failed")
	stream := writeStream(t, samplePairs)
	if _, err := Inspect(io.MultiReader(bytes.NewReader(stream[:len(stream)-40]), iotest.ErrReader(broken))); !errors.Is(err, broken) {
		t.Errorf("got %v", err)
	}
}

func TestWriterRefusesWhatNoReaderWouldTake(t *testing.T) {
	w, err := NewWriter(io.Discard, sampleHeader)
	if err := errors.Join(err, w.Add([]byte("b"), nil)); err != nil {
		t.Fatal(err)
	}
	if w.Add([]byte("b"), nil) == nil || w.Add([]byte("a"), nil) == nil || w.Add([]byte("c"), make([]byte, MaxPairBytes)) == nil {
		t.Error("a repeated key, a lower key or a huge pair was taken")
	}
}

// FuzzReader reads its input as a stream, and as the content of a block, which
// the checksums would otherwise keep from the parser.
func FuzzReader(f *testing.F) {
	f.Add(writeStream(f, samplePairs))
	f.Add([]byte("\x01\x02abc\x01\x00b"))
	f.Fuzz(func(t *testing.T, input []byte) {
		var wrapped bytes.Buffer
		w, err := NewWriter(&wrapped, sampleHeader)
		if err != nil {
			t.Fatal(err)
		}
		w.block = bytes.Clone(input)
		if err := w.Close(); err != nil {
			t.Fatal(err)
		}
		for _, stream := range [][]byte{input, wrapped.Bytes()} {
			_, pairs, err := readStream(bytes.NewReader(stream))
			if err != nil {
				if !isStreamError(err) {
					t.Fatalf("an error without a kind: %v", err)
				}
			} else if _, again, err := readStream(bytes.NewReader(writeStream(t, pairs))); err != nil || !slices.Equal(again, pairs) {
				t.Fatalf("%q read back as %q, %v", pairs, again, err)
			}
		}
	})
}
