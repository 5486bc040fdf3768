package raftlog

import (
	"encoding/binary"
	"fmt"
	"hash/crc32"
	"os"
	"sync"

	"example.com/numero/fsm"
)

// progress is how far a log has advanced. Only a truncation lowers any of it.
type progress struct{ term, voteTerm, snapshotIndex, lastIndex uint64 }

// The mark's file holds two records of four big-endian words and a CRC-32C:
//
//	offset 0:  term voteTerm snapshotIndex lastIndex
//	offset 64: index leaderRun hash[0:8] hash[8:16], the position of the last applied entry
const (
	progressOffset = 0
	positionOffset = 64
	markWordsBytes = 4 * 8
)

type (
	markWords  [4]uint64
	markRecord [markWordsBytes + crc32.Size]byte
)

// highWaterMark is a file of lower bounds, so it needs no sync and may be lost. It
// survives a crash of the process, because the kernel holds what was written.
//
// A store treats damage to its last write as a torn write, and silently drops it
// although it was acknowledged. The progress record distinguishes the two. The
// position record proves what was committed before the log is replayed.
type highWaterMark struct {
	file           *os.File   // nil for no mark
	progressBuffer markRecord // guarded by Log.writeMutex

	positionMutex  sync.Mutex
	position       fsm.LogPosition
	positionBuffer markRecord
}

// open fails if the store's actual progress is below the recorded one.
func (m *highWaterMark) open(path string, actual progress) (err error) {
	if path == "" {
		return nil
	}
	m.file, err = os.OpenFile(path, os.O_RDWR|os.O_CREATE, 0o600)
	if err != nil {
		return err
	}
	words := m.readRecord(progressOffset)
	recorded := progress{words[0], words[1], words[2], words[3]}
	if actual.term < recorded.term || actual.voteTerm < recorded.voteTerm || actual.snapshotIndex < recorded.snapshotIndex || actual.lastIndex < recorded.lastIndex {
		return fmt.Errorf("it has lost its last writes (it ends at entry %d in term %d, and had reached entry %d in term %d)",
			actual.lastIndex, actual.term, recorded.lastIndex, recorded.term)
	}
	words = m.readRecord(positionOffset)
	m.position = fsm.LogPosition{Index: words[0], LeaderRun: words[1]}
	binary.BigEndian.PutUint64(m.position.Hash[:8], words[2])
	binary.BigEndian.PutUint64(m.position.Hash[8:], words[3])
	return m.saveProgress(actual)
}

// readRecord returns zeros for a record that is missing or damaged.
func (m *highWaterMark) readRecord(offset int64) (words markWords) {
	var record markRecord
	_, err := m.file.ReadAt(record[:], offset)
	if err != nil || crc32.Checksum(record[:markWordsBytes], castagnoli) != binary.BigEndian.Uint32(record[markWordsBytes:]) {
		return words
	}
	for index := range words {
		words[index] = binary.BigEndian.Uint64(record[8*index:])
	}
	return words
}

func (m *highWaterMark) writeRecord(offset int64, buffer *markRecord, words markWords) error {
	if m.file == nil {
		return nil
	}
	record := buffer[:0]
	for _, word := range words {
		record = binary.BigEndian.AppendUint64(record, word)
	}
	_, err := m.file.WriteAt(binary.BigEndian.AppendUint32(record, crc32.Checksum(record, castagnoli)), offset)
	return err
}

func (m *highWaterMark) saveProgress(p progress) error {
	return m.writeRecord(progressOffset, &m.progressBuffer, markWords{p.term, p.voteTerm, p.snapshotIndex, p.lastIndex})
}

// lowerProgress must be called before the store is truncated to p.
func (m *highWaterMark) lowerProgress(p progress) error {
	if err := m.saveProgress(p); err != nil || m.file == nil {
		return err
	}
	return m.file.Sync()
}

func (m *highWaterMark) close() error {
	if m.file == nil {
		return nil
	}
	return m.file.Close()
}

// SaveAppliedPosition records that the entry at position is committed, unless a later one is recorded.
func (l *Log) SaveAppliedPosition(position fsm.LogPosition) error {
	m := &l.mark
	m.positionMutex.Lock()
	defer m.positionMutex.Unlock()
	if position.Index <= m.position.Index {
		return nil
	}
	m.position = position
	hash := position.Hash
	return m.writeRecord(positionOffset, &m.positionBuffer, markWords{position.Index, position.LeaderRun, binary.BigEndian.Uint64(hash[:8]), binary.BigEndian.Uint64(hash[8:])})
}

// GetAppliedPosition returns the last position that was saved, in this or an earlier run.
func (l *Log) GetAppliedPosition() fsm.LogPosition {
	l.mark.positionMutex.Lock()
	defer l.mark.positionMutex.Unlock()
	return l.mark.position
}
