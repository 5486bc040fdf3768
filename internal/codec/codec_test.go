package codec

import (
	"errors"
	"reflect"
	"testing"
)

type record struct {
	small uint8
	text  string
	flag  bool
	fixed [2]byte
	blobs [][]byte
	tail  int64
}

func (r *record) pack(c *Codec) {
	c.Integer(&r.small)
	c.Text(&r.text)
	c.Flag(&r.flag)
	c.Fixed(r.fixed[:])
	c.Blobs(&r.blobs)
	if c.HasTail(r.tail != 0) {
		c.Integer(&r.tail)
	}
}

func decodeRecord(input string) (record, error) {
	var decoded record
	decoder := Codec{Decoding: true, Input: input}
	decoded.pack(&decoder)
	return decoded, decoder.CheckEnd()
}

func TestRoundTripWithAndWithoutTail(t *testing.T) {
	for _, tail := range []int64{0, -1 << 62} {
		expected := record{small: 200, text: "é", flag: true, fixed: [2]byte{1, 2}, blobs: [][]byte{{7}, {8, 9}}, tail: tail}
		var encoder Codec
		expected.pack(&encoder)
		actual, err := decodeRecord(string(encoder.Output))
		if err != nil || !reflect.DeepEqual(actual, expected) {
			t.Errorf("decoded %+v with error %v, expected %+v", actual, err, expected)
		}
	}
}

func TestMalformedInputIsRejected(t *testing.T) {
	for name, input := range map[string]string{
		"truncated":          "\x02\x00\x00a",
		"integer overflow":   "\x80\x04\x00\x00ab\x00",
		"length beyond end":  "\x02\x7e\x00ab\x00",
		"negative length":    "\x02\x01\x00ab\x00",
		"flag that is not 1": "\x02\x00\x04ab\x00",
		"extra bytes":        "\x02\x00\x00ab\x00\x02\x02",
	} {
		_, err := decodeRecord(input)
		if !errors.Is(err, ErrMalformed) {
			t.Errorf("%s: error = %v, expected ErrMalformed", name, err)
		}
	}
}
