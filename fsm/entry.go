package fsm

import (
	"encoding/binary"
	"errors"
	"fmt"
	"hash/crc32"
	"io"
	"math"
	"slices"
	"sync"
	"time"
)

// entry is one Raft log entry: batches, and all that Apply may know of the
// outside world. It is stored as its format byte, its fields and a CRC-32C.
type entry struct {
	format int
	now    int64
	// offsets is empty if the state's stored offsets are still right.
	offsets       []int32
	seed          []byte
	batches       []Batch
	elapsedMicros int64
	leaderRun     uint64
}

func (e *entry) pack(p *packer) {
	p.Integer(&e.now)
	for index := range p.List(&e.offsets) {
		p.Integer(&e.offsets[index])
	}
	p.Bytes(&e.seed)
	for index := range p.List(&e.batches) {
		e.batches[index].pack(p)
	}
	if e.format != Format1 {
		p.Integer(&e.elapsedMicros)
		p.Integer(&e.leaderRun)
	}
}

const (
	seedLen = 32
	// unknownOffset marks a zone that the leader's zone table lacks.
	unknownOffset = math.MinInt32
)

var castagnoli = crc32.MakeTable(crc32.Castagnoli)

// ZoneOffset returns a zone's seconds east of UTC at an instant.
type ZoneOffset func(zone string, at time.Time) (seconds int, ok bool)

// zoneOffsetCache holds the offsets of the state's zones for one minute, since no
// zone changes its offset within one. It keeps the cost of an entry independent
// of how many zones are in use.
type zoneOffsetCache struct {
	mutex   sync.Mutex
	minute  int64
	offsets []int32
}

// getOffsets returns a slice that the caller must not modify.
func (c *zoneOffsetCache) getOffsets(now time.Time, zones []string, getOffset ZoneOffset) []int32 {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	minute := now.Unix() / 60
	if minute != c.minute || len(zones) != len(c.offsets) {
		c.minute = minute
		c.offsets = getZoneOffsets(now, zones, getOffset)
	}
	return c.offsets
}

func getZoneOffsets(now time.Time, zones []string, getOffset ZoneOffset) []int32 {
	offsets := make([]int32, len(zones))
	for index, zone := range zones {
		offsets[index] = unknownOffset
		if seconds, ok := getOffset(zone, now); ok {
			offsets[index] = int32(seconds)
		}
	}
	return offsets
}

// EntryContext is what the leader adds to the batches of a log entry.
type EntryContext struct {
	// Format is the highest format that every member can apply. An entry of a
	// higher format than the state's upgrades the state.
	Format int
	// Now is the wall clock.
	Now time.Time
	// Elapsed is the monotonic time since the previous entry, or any lower bound of it.
	Elapsed time.Duration
	// Leader is the leader's own session.
	Leader     SessionID
	ZoneOffset ZoneOffset
	// Entropy is read once, for the seed of an empty state.
	Entropy io.Reader
}

// EncodeEntry returns the log entry for some batches. The leader calls it.
func (m *Machine) EncodeEntry(context EntryContext, batches []Batch) ([]byte, error) {
	var current meta
	if err := m.runLocked(func() { current = m.live.meta }); err != nil {
		return nil, err
	}
	e := entry{
		format:        max(context.Format, current.Format),
		now:           context.Now.UnixMilli(),
		offsets:       m.zoneOffsets.getOffsets(context.Now, current.Zones, context.ZoneOffset),
		batches:       batches,
		elapsedMicros: context.Elapsed.Microseconds(),
		leaderRun:     context.Leader.GetLeaderRun(),
	}
	if slices.Equal(e.offsets, current.ZoneOffsets) {
		e.offsets = nil
	}
	if current.Seed == nil {
		e.seed = make([]byte, seedLen)
		if _, err := io.ReadFull(context.Entropy, e.seed); err != nil {
			return nil, err
		}
	}
	size := 96 + 4*len(e.offsets)
	for _, batch := range batches {
		size += 32
		for _, command := range batch.Commands {
			size += 3 + len(command)
			e.format = max(e.format, min(GetCommandFormat(command), Version))
		}
	}
	data := encode(append(make([]byte, 0, size), byte(e.format)), &e)
	return binary.BigEndian.AppendUint32(data, crc32.Checksum(data, castagnoli)), nil
}

func parseEntry(data []byte) (e entry, err error) {
	end := len(data) - crc32.Size
	if end < 1 || crc32.Checksum(data[:end], castagnoli) != binary.BigEndian.Uint32(data[end:]) {
		return e, errors.New("the entry fails its checksum, so this node's log is damaged: empty its data directory and let it rejoin")
	}
	e.format = int(data[0])
	if e.format < Format1 || e.format > Version {
		return e, fmt.Errorf("entry format %d is not known to this numero: upgrade it", e.format)
	}
	err = decode(data[1:end], &e)
	return e, err
}
