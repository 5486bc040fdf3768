package fsm

import (
	"errors"
	"fmt"

	"github.com/cockroachdb/pebble/v2"
	"github.com/fxamacker/cbor/v2"

	"example.com/numero/internal/lineage"
)

// meta is the one record about the state as a whole. Views and dry runs copy it by
// value, so replace its slices, maps and pointers instead of modifying their contents.
type meta struct {
	Format       int      `cbor:"1,keyasint"`
	Applied      uint64   `cbor:"2,keyasint"`
	Written      uint64   `cbor:"3,keyasint"` // the last entry that changed state visible to reads
	WrittenAt    int64    `cbor:"4,keyasint"`
	Seed         []byte   `cbor:"5,keyasint,omitempty"` // the root of every permutation key
	Zones        []string `cbor:"6,keyasint,omitempty"` // append-only; an entry lists their offsets in this order
	TenantCount  uint32   `cbor:"7,keyasint"`
	PageCount    int64    `cbor:"8,keyasint"`
	SessionCount int      `cbor:"9,keyasint"`
	TokenCount   int      `cbor:"10,keyasint"`
	Seal         *Seal    `cbor:"11,keyasint,omitempty"`
	Floors       []floor  `cbor:"12,keyasint,omitempty"`
	JobsStarted  int64    `cbor:"13,keyasint"`
	JobsDone     int64    `cbor:"14,keyasint"`
	// These are times of the replicated clock. Each is 0 while nothing is scheduled.
	NextExpiry      int64       `cbor:"15,keyasint"`
	NextSweep       int64       `cbor:"16,keyasint"`
	IdempotencyKeys generations `cbor:"17,keyasint"`

	// ClockMicros is the replicated clock. It started when PagesBeforeClock ledger
	// pages existed, and its last mark counts PagesAtClockMark.
	ClockMicros      int64 `cbor:"18,keyasint,omitempty"`
	PagesBeforeClock int64 `cbor:"19,keyasint,omitempty"`
	PagesAtClockMark int64 `cbor:"20,keyasint,omitempty"`
	// ZoneOffsets holds the offsets that an entry last gave for Zones.
	ZoneOffsets []int32 `cbor:"21,keyasint,omitempty"`
	// LeaderRun and LogHash are those of the LogPosition.
	LeaderRun uint64 `cbor:"22,keyasint,omitempty"`
	LogHash   Digest `cbor:"23,keyasint,omitzero"`
	// Lineage relates this cluster to those that it was restored from.
	Lineage lineage.Lineage `cbor:"24,keyasint,omitzero"`
	// LastJobQueue is the queue that the last tick served.
	LastJobQueue uint32        `cbor:"25,keyasint,omitempty"`
	Purge        purgeProgress `cbor:"26,keyasint,omitzero"`
	Audit        auditMeta     `cbor:"27,keyasint,omitzero"`
	// FloorLifts counts the LiftFloor commands of format 2.
	FloorLifts uint32 `cbor:"28,keyasint,omitempty"`
	// LookalikeCursor is the next key for indexLookalikes to read, or nil if none is left.
	LookalikeCursor []byte `cbor:"29,keyasint,omitempty"`
}

func loadMeta(r pebble.Reader) meta {
	// The format is read alone first, since a later one may have other fields.
	var version struct {
		Format int `cbor:"1,keyasint"`
	}
	data, closer, err := r.Get([]byte(tableMeta.getPrefix()))
	if errors.Is(err, pebble.ErrNotFound) {
		return meta{Format: Format1} // the log that fills an empty state may begin in format 1
	}
	check(err)
	defer func() { _ = closer.Close() }()
	check(cbor.Unmarshal(data, &version))
	if version.Format < Format1 || version.Format > Version {
		check(fmt.Errorf("format %d is not known to this numero, which reads up to format %d: upgrade it", version.Format, Version))
	}
	var m meta
	check(decode(data, &m))
	return m
}
