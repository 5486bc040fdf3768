package fsm

import "encoding/binary"

// SessionID identifies one process start of one node.
type SessionID [16]byte

// GetLeaderRun returns the LogPosition.LeaderRun of the entries that the process proposes. It is never 0.
func (id SessionID) GetLeaderRun() uint64 { return binary.BigEndian.Uint64(id[:]) | 1 }

// Batch contains the commands that one session queued while its previous batch was in flight.
type Batch struct {
	Session  SessionID
	Serial   uint64
	Commands [][]byte
}

func (b *Batch) pack(p *packer) {
	p.Fixed(b.Session[:])
	p.Integer(&b.Serial)
	p.Blobs(&b.Commands)
}

// AppendTo appends what ParseBatch reads.
func (b Batch) AppendTo(dst []byte) []byte { return encode(dst, &b) }

// ParseBatch reads a forwarded batch. The result does not share data's memory.
func ParseBatch(data []byte) (b Batch, err error) {
	err = decode(data, &b)
	return b, err
}

// BatchResult is the response to a Batch.
type BatchResult struct {
	Session SessionID
	Serial  uint64
	// Dropped is set if a later batch of the session had already been applied.
	Dropped bool
	Results [][]byte
	// Written is the index of the last entry that changed state visible to reads.
	Written uint64
}

func (r *BatchResult) pack(p *packer) {
	p.Fixed(r.Session[:])
	p.Integer(&r.Serial)
	p.Flag(&r.Dropped)
	p.Blobs(&r.Results)
	p.Integer(&r.Written)
}

// AppendTo appends the encoding that ParseBatchResult reads.
func (r BatchResult) AppendTo(dst []byte) []byte { return encode(dst, &r) }

// ParseBatchResult reads a batch result. The result does not share data's memory.
func ParseBatchResult(data []byte) (r BatchResult, err error) {
	err = decode(data, &r)
	return r, err
}
