package fsm

import (
	"fmt"

	"github.com/fxamacker/cbor/v2"

	"example.com/numero/internal/codec"
	"example.com/numero/rule"
)

// Records are canonical CBOR, except those on the path of every reserve, which
// implement packable. Both decoders reject fields that they do not know.
var (
	cborEncoder = must(cbor.CoreDetEncOptions().EncMode())
	cborDecoder = must(cbor.DecOptions{
		ExtraReturnErrors: cbor.ExtraDecErrorUnknownField,
		DupMapKey:         cbor.DupMapKeyEnforcedAPF,
		UTF8:              cbor.UTF8DecodeInvalid, // whatever encodes must decode
	}.DecMode())
)

// packable is a record whose pack method both encodes and decodes it.
type packable interface{ pack(p *packer) }

// packer adds the types of this package to a codec.Codec.
type packer struct {
	codec.Codec
	// isFormat1Command is set for a command of format 1, which omits later fields.
	isFormat1Command bool
}

func newEncoder(dst []byte) packer { return packer{Codec: codec.Codec{Output: dst}} }

func newDecoder(data []byte) packer {
	return packer{Codec: codec.Codec{Decoding: true, Input: string(data)}}
}

func encode[T any](dst []byte, v *T) []byte {
	if record, ok := any(v).(packable); ok {
		p := newEncoder(dst)
		record.pack(&p)
		return p.Output
	}
	return append(dst, must(cborEncoder.Marshal(v))...)
}

func decode[T any](data []byte, v *T) error {
	record, ok := any(v).(packable)
	if !ok {
		return cborDecoder.Unmarshal(data, v)
	}
	p := newDecoder(data)
	record.pack(&p)
	if err := p.CheckEnd(); err != nil {
		return fmt.Errorf("%w: %T", err, v)
	}
	return nil
}

// parse decodes a stored record. A failure is a storage error.
func parse[T any](data []byte) (v T) {
	check(decode(data, &v))
	return v
}

// packOptional nests a record of either encoding that may be nil.
func (p *packer) packOptional[T any](v **T) {
	isPresent := *v != nil
	p.Flag(&isPresent)
	if !isPresent {
		return
	}
	var data []byte
	if !p.Decoding {
		data = encode(nil, *v)
	}
	p.Bytes(&data)
	if p.Decoding {
		*v = new(T)
		p.Failed = p.Failed || decode(data, *v) != nil
	}
}

func (p *packer) packVars(vars *[]rule.Var) {
	for index := range p.List(vars) {
		p.Text(&(*vars)[index].Name)
		p.Text(&(*vars)[index].Text)
		p.Text(&(*vars)[index].Key)
	}
}
