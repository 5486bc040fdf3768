package rule

import (
	"crypto/aes"
	"crypto/cipher"
	"crypto/hmac"
	"crypto/sha256"
	"encoding/binary"
	"math/bits"
	"strings"
)

// Issued numbers stay unique only while this file maps each value to the same text. Its output must
// never change.

// Secret picks one permutation of a random or UUID body.
type Secret struct {
	Key [32]byte
	// Tweak names the counter, so that no two counters run through the same order.
	Tweak []byte
}

const (
	// foreign marks the value of a text that no counter reaches.
	foreign  = 1 << 62
	rounds   = 10
	hexChars = digitChars + "abcdef"
	// In uuidLayout, x is a hex digit and v one of 8, 9, a and b. That leaves 122 free bits.
	uuidLayout   = "xxxxxxxx-xxxx-4xxx-vxxx-xxxxxxxxxxxx"
	uuidHalfBits = 61
)

// getAlphabetAt returns what a permuted body can print at an index.
func (p *part) getAlphabetAt(i int) string {
	switch {
	case p.kind == randomPart:
		return p.alphabet
	case uuidLayout[i] == 'x':
		return hexChars
	case uuidLayout[i] == 'v':
		return "89ab"
	default:
		return uuidLayout[i : i+1]
	}
}

// getCoreWidth returns how many characters of a random body are permuted. Each half
// must fit 63 bits, and a wide body's core must have at least 2^62 texts.
func (p *part) getCoreWidth() int {
	switch base := len(p.alphabet); {
	case base < 10:
		return min(p.width, 2*(62/bits.Len(uint(base-1))))
	case base <= 36:
		return min(p.width, 24)
	default:
		return min(p.width, 20)
	}
}

// getHalfSizes returns the sizes of the two halves that the Feistel network mixes.
func (p *part) getHalfSizes() (left, right uint64) {
	if p.kind == uuidPart {
		return 1 << uuidHalfBits, 1 << uuidHalfBits
	}
	left, right = 1, 1
	for range p.getCoreWidth() {
		left, right = right, left*uint64(len(p.alphabet))
	}
	return left, right
}

// getDomainSize counts the values, from 1, that a permuted body can print.
func (p *part) getDomainSize() int64 {
	high, size := bits.Mul64(p.getHalfSizes())
	if high != 0 || size >= foreign {
		return foreign - 1
	}
	return int64(size)
}

// permutation is a Feistel network over exactly the texts of one body, with AES
// as its round function. Each round adds to one half a function of the other,
// so it is a bijection whatever that function gives.
type permutation struct {
	body      *part
	alphabet  string
	coreWidth int
	sizes     [2]uint64
	block     cipher.Block
	// scratch lives here because a buffer handed to cipher.Block escapes.
	scratch [aes.BlockSize]byte
}

func newPermutation(body *part, secret Secret) *permutation {
	mac := hmac.New(sha256.New, secret.Key[:])
	mac.Write([]byte{byte(len(body.alphabet)), byte(body.width)})
	mac.Write(secret.Tweak)
	block, err := aes.NewCipher(mac.Sum(nil))
	if err != nil {
		panic(err) // a SHA-256 sum is a valid key
	}
	left, right := body.getHalfSizes()
	p := &permutation{body: body, alphabet: body.alphabet, coreWidth: body.getCoreWidth(), sizes: [2]uint64{left, right}, block: block}
	if body.width == 1 {
		// One character has no second half to mix with, so the rounds only rotate it.
		shuffled := []byte(p.alphabet)
		for i := range shuffled {
			j := p.computeRoundFunction(rounds, uint64(i), uint64(i+1))
			shuffled[i], shuffled[j] = shuffled[j], shuffled[i]
		}
		p.alphabet = string(shuffled)
	}
	return p
}

// computeRoundFunction returns a number below `size` that only the key's holder can tell from random.
func (p *permutation) computeRoundFunction(round int, input, size uint64) uint64 {
	binary.BigEndian.PutUint64(p.scratch[:8], uint64(round))
	binary.BigEndian.PutUint64(p.scratch[8:], input)
	p.block.Encrypt(p.scratch[:], p.scratch[:])
	// Scale the 128-bit fraction, which is unbiased and needs no division.
	whole, fraction := bits.Mul64(binary.BigEndian.Uint64(p.scratch[:8]), size)
	lower, _ := bits.Mul64(binary.BigEndian.Uint64(p.scratch[8:]), size)
	_, carry := bits.Add64(fraction, lower, 0)
	return whole + carry
}

// runRound runs one round, forward or back.
func (p *permutation) runRound(halves *[2]uint64, round int, back bool) {
	side := round % 2
	size := p.sizes[side]
	offset := p.computeRoundFunction(round, halves[1-side], size)
	if back {
		offset = size - offset
	}
	halves[side] += offset
	if halves[side] >= size {
		halves[side] -= size
	}
}

func (p *permutation) appendText(dst []byte, value int64) []byte {
	index := uint64(value - 1)
	halves := [2]uint64{index / p.sizes[1] % p.sizes[0], index % p.sizes[1]}
	for round := range rounds {
		p.runRound(&halves, round, false)
	}
	if p.body.kind == uuidPart {
		return appendUUID(dst, halves)
	}
	alphabet, core := p.alphabet, p.coreWidth
	base := uint64(len(alphabet))
	for side, count := range [2]int{core / 2, core - core/2} {
		for range count {
			dst = append(dst, alphabet[halves[side]%base])
			halves[side] /= base
		}
	}
	// The core is unique already, so the rest need only look random.
	for i := core; i < p.body.width; i++ {
		dst = append(dst, alphabet[p.computeRoundFunction(i, index, base)])
	}
	return dst
}

func appendUUID(dst []byte, halves [2]uint64) []byte {
	low, high := halves[0]|halves[1]<<uuidHalfBits, halves[1]>>(64-uuidHalfBits)
	for _, c := range []byte(uuidLayout) {
		switch c {
		case 'x':
			c, low, high = hexChars[low&15], low>>4|high<<60, high>>4
		case 'v':
			c, low, high = hexChars[8|low&3], low>>2|high<<62, high>>2
		}
		dst = append(dst, c)
	}
	return dst
}

// parseHalves undoes the printing of the two halves.
func (p *permutation) parseHalves(text string) (halves [2]uint64) {
	if p.body.kind == uuidPart {
		var low, high uint64
		for i := len(text) - 1; i >= 0; i-- {
			alphabet := p.body.getAlphabetAt(i)
			shift := bits.TrailingZeros(uint(len(alphabet)))
			low, high = low<<shift|uint64(strings.IndexByte(alphabet, text[i])), high<<shift|low>>(64-shift)
		}
		return [2]uint64{low % (1 << uuidHalfBits), low>>uuidHalfBits | high<<(64-uuidHalfBits)}
	}
	alphabet, core := p.alphabet, p.coreWidth
	for i := core - 1; i >= 0; i-- {
		half := &halves[1]
		if i < core/2 {
			half = &halves[0]
		}
		*half = *half*uint64(len(alphabet)) + uint64(strings.IndexByte(alphabet, text[i]))
	}
	return halves
}

// parseValue is the inverse of appendText, for a text of the body's shape.
func (p *permutation) parseValue(text string) int64 {
	halves := p.parseHalves(text)
	for round := rounds - 1; round >= 0; round-- {
		p.runRound(&halves, round, true)
	}
	high, index := bits.Mul64(halves[0], p.sizes[1])
	if high == 0 && index < foreign && index+halves[1] < foreign-1 {
		value := int64(index + halves[1] + 1)
		if p.body.kind == uuidPart || p.body.width == p.coreWidth || string(p.appendText(nil, value)) == text {
			return value
		}
	}
	sum := sha256.Sum256([]byte(text))
	return foreign | int64(binary.BigEndian.Uint64(sum[:])>>2)
}
