package snapshot

import (
	"bufio"
	"bytes"
	"context"
	"encoding/json/v2"
	"errors"
	"fmt"
	"hash/crc32"
	"io"
	"time"

	"example.com/numero/internal/lineage"
)

// maxRecordBytes limits a manifest or another record. A lineage of 5,000 restores fits.
const maxRecordBytes = 1 << 20

// Position identifies a log entry together with all entries before it.
type Position struct {
	Index uint64 `json:"index"`
	// LeaderRun identifies the process that proposed the entry.
	LeaderRun uint64 `json:"leader_run,omitzero,string"`
	// Hash is the running hash of the entries, in hexadecimal. It is empty in state format 1.
	Hash string `json:"hash,omitempty"`
}

// Manifest describes a segment or a full backup. It is never encrypted, so that
// nodes can read it without an identity, and it holds no tenant's data.
type Manifest struct {
	// Node is the name of the writer, and Time its wall clock.
	Node string    `json:"node"`
	Time time.Time `json:"time"`
	// Last is the position of the last entry that the object holds.
	Last Position `json:"last"`
	// After is the position of the entry before a segment's first.
	After Position `json:"after,omitzero"`
	// ChainStart is the index after which a segment and its predecessors have no
	// gap. A full backup at or after that index makes them restorable.
	ChainStart uint64 `json:"chain_start,omitzero"`
	// Lineage and Sealed describe the state at Last, or slightly later.
	Lineage lineage.Lineage `json:"lineage"`
	Sealed  bool            `json:"sealed,omitzero"`
}

// encodeRecord returns two lines: value as JSON, and the CRC-32C of that line.
func encodeRecord[T any](value T) ([]byte, error) {
	line, err := json.Marshal(value)
	if err != nil {
		return nil, err
	}
	line = append(line, '\n')
	return append(line, formatChecksumLine(line)...), nil
}

func formatChecksumLine(line []byte) []byte {
	return fmt.Appendf(nil, "%08x\n", crc32.Checksum(line, castagnoli))
}

// decodeRecord reads what encodeRecord wrote, and returns the input that follows it.
func decodeRecord[T any](input io.Reader) (value T, rest io.Reader, err error) {
	buffered := bufio.NewReader(io.LimitReader(input, maxRecordBytes))
	var lines [2][]byte
	for index := range lines {
		lines[index], err = buffered.ReadBytes('\n')
		if errors.Is(err, io.EOF) {
			return value, nil, fmt.Errorf("%w (incomplete manifest)", ErrDamaged)
		}
		if err != nil {
			return value, nil, err
		}
	}
	if !bytes.Equal(lines[1], formatChecksumLine(lines[0])) || json.Unmarshal(lines[0], &value) != nil {
		return value, nil, fmt.Errorf("%w (wrong manifest checksum)", ErrDamaged)
	}
	return value, io.MultiReader(buffered, input), nil
}

func (a *Archive) createRecord[T any](ctx context.Context, name string, value T) error {
	record, err := encodeRecord(value)
	if err != nil {
		return err
	}
	return a.storage.Create(ctx, name, bytes.NewReader(record))
}

// readRecord returns the record at the start of an object.
func (a *Archive) readRecord[T any](ctx context.Context, name string) (value T, err error) {
	object, err := a.storage.Open(ctx, name)
	if err != nil {
		return value, err
	}
	defer object.Close()
	value, _, err = decodeRecord[T](object)
	return value, a.wrapError(name, err)
}
