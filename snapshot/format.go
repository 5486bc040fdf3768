// Package snapshot reads and writes the stream that backups are made of and
// that catches up a follower: a header, then key/value pairs in ascending order.
//
//	stream  = magic format:u16 section(header) section(block)* section() sha256
//	section = length:u32 bytes crc32c:u32
//	header  = JSON
//	block   = zstd( (keyLength:uvarint valueLength:uvarint key value)+ )
//
// Integers are big-endian. A section's CRC covers its length too and is checked
// before its bytes are used. The SHA-256 covers all that precedes it.
package snapshot

import (
	"errors"
	"hash/crc32"
	"time"
)

// Format is the version of the stream that this build writes, and the newest it reads.
const Format = 1

const (
	magic = "NUMERO\x00S"

	// blockBytes of pairs are compressed at a time, which bounds memory on both sides.
	blockBytes = 256 << 10
	// MaxPairBytes limits a key and its value together.
	MaxPairBytes   = 32 << 20
	maxBlockBytes  = 2 * MaxPairBytes
	maxHeaderBytes = 64 << 10
)

// Reasons for which a stream is refused.
var (
	ErrNotSnapshot = errors.New("this is not a Numero backup")
	ErrTruncated   = errors.New("the backup is cut short; copy it again or use another")
	ErrDamaged     = errors.New("the backup is damaged or was altered; copy it again or use another")
	ErrTooNew      = errors.New("the backup was made by a newer Numero; upgrade this one")
)

var castagnoli = crc32.MakeTable(crc32.Castagnoli)

// Header says what a stream holds.
type Header struct {
	// StateVersion is the version of the keys and values.
	StateVersion int    `json:"state_version"`
	Cluster      string `json:"cluster"`
	// Index is the last log entry that the state reflects.
	Index uint64 `json:"index"`
	// Time is when the stream was made.
	Time time.Time `json:"time"`
	// Final says that the source was sealed first, and so issued nothing later.
	Final   bool    `json:"final"`
	Summary Summary `json:"summary"`
}

// Summary describes the state to a person who is choosing a backup.
type Summary struct {
	// AsOf is the time of the last write.
	AsOf      time.Time `json:"as_of"`
	Tenants   int64     `json:"tenants"`
	Sequences int64     `json:"sequences"`
	Tokens    int64     `json:"tokens"`
}
