// Package codec is a compact binary encoding without reflection. A record lists
// its fields to a Codec in one method, which both encodes and decodes it, so the
// two directions cannot disagree.
//
// An integer is a zigzag varint. A string, byte slice or list is its length
// followed by its contents. Field names and tags are not stored.
package codec

import (
	"encoding/binary"
	"errors"
)

// ErrMalformed reports input that is truncated, out of range or followed by extra bytes.
var ErrMalformed = errors.New("malformed record")

// Codec appends fields to Output or, if Decoding is set, consumes them from Input.
type Codec struct {
	Decoding bool
	Output   []byte
	// Input is the unread input. Decoded strings share its memory.
	Input string
	// Failed is set by the first decoding error. Later fields are then meaningless.
	Failed bool
}

// CheckEnd returns ErrMalformed unless all input was decoded without an error.
func (c *Codec) CheckEnd() error {
	if c.Failed || c.Input != "" {
		return ErrMalformed
	}
	return nil
}

// Integer encodes or decodes an integer. A value that overflows T is an error.
func (c *Codec) Integer[T ~int | ~int32 | ~int64 | ~uint8 | ~uint32 | ~uint64](value *T) {
	if !c.Decoding {
		c.Output = binary.AppendVarint(c.Output, int64(*value))
		return
	}
	decoded := c.readVarint()
	*value = T(decoded)
	c.Failed = c.Failed || int64(*value) != decoded
}

func (c *Codec) readVarint() int64 {
	if len(c.Input) > 0 && c.Input[0] < 0x80 { // fast path: most varints have one byte
		first := c.Input[0]
		c.Input = c.Input[1:]
		return int64(first>>1) ^ -int64(first&1)
	}
	value, size := binary.Varint([]byte(c.Input[:min(len(c.Input), binary.MaxVarintLen64)]))
	c.Input = c.Input[max(size, 0):]
	c.Failed = c.Failed || size <= 0
	return value
}

// Length encodes length, or returns the decoded one. Each element must occupy at
// least one byte, so a damaged length cannot cause a large allocation.
func (c *Codec) Length(length int) int {
	if !c.Decoding {
		c.Output = binary.AppendVarint(c.Output, int64(length))
		return length
	}
	decoded := c.readVarint()
	c.Failed = c.Failed || decoded < 0 || decoded > int64(len(c.Input))
	if c.Failed {
		return 0
	}
	return int(decoded)
}

// Text encodes or decodes a string.
func (c *Codec) Text[T ~string](value *T) {
	if !c.Decoding {
		c.Output = binary.AppendVarint(c.Output, int64(len(*value)))
		c.Output = append(c.Output, *value...)
		return
	}
	length := c.Length(0)
	*value = T(c.Input[:length])
	c.Input = c.Input[length:]
}

// Bytes encodes or decodes a byte slice. The decoded slice is a copy.
func (c *Codec) Bytes(value *[]byte) {
	length := c.Length(len(*value))
	if !c.Decoding {
		c.Output = append(c.Output, *value...)
		return
	}
	*value = []byte(c.Input[:length])
	c.Input = c.Input[length:]
}

// Fixed encodes or decodes exactly len(value) bytes, without a length.
func (c *Codec) Fixed(value []byte) {
	if !c.Decoding {
		c.Output = append(c.Output, value...)
		return
	}
	copied := copy(value, c.Input)
	c.Input = c.Input[copied:]
	c.Failed = c.Failed || copied < len(value)
}

// Flag encodes or decodes a bool.
func (c *Codec) Flag(value *bool) {
	encoded := 0
	if *value {
		encoded = 1
	}
	c.Integer(&encoded)
	if c.Decoding {
		*value = encoded == 1
		c.Failed = c.Failed || encoded&^1 != 0
	}
}

// List encodes or decodes the length of a slice, and returns the slice. The
// caller then passes each element to the Codec.
func (c *Codec) List[T any](value *[]T) []T {
	length := c.Length(len(*value))
	if c.Decoding {
		*value = nil
		if length > 0 {
			*value = make([]T, length)
		}
	}
	return *value
}

// Blobs encodes or decodes a list of byte slices. Decoded slices share few allocations.
func (c *Codec) Blobs(value *[][]byte) {
	var arena []byte
	for index := range c.List(value) {
		length := c.Length(len((*value)[index]))
		if !c.Decoding {
			c.Output = append(c.Output, (*value)[index]...)
			continue
		}
		if cap(arena)-len(arena) < length {
			arena = make([]byte, 0, min(len(c.Input), 2*length*(len(*value)-index)))
		}
		arena = append(arena, c.Input[:length]...)
		(*value)[index] = arena[len(arena)-length : len(arena) : len(arena)]
		c.Input = c.Input[length:]
	}
}

// HasTail reports whether the optional fields at the end of a record are to be
// passed to the Codec: when encoding, if isSet; when decoding, if input remains.
// It lets a record gain fields while its earlier encoding stays valid, but only
// a record that nothing follows in its buffer.
func (c *Codec) HasTail(isSet bool) bool {
	if c.Decoding {
		return c.Input != ""
	}
	return isSet
}
