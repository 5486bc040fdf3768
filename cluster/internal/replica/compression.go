package replica

import (
	"bytes"
	"fmt"

	"github.com/hashicorp/raft"
	"github.com/klauspost/compress/s2"
)

// maxDecompressedBytes is above the largest entry. It keeps a corrupt length from exhausting memory.
const maxDecompressedBytes = 16 << 20

// Compressor converts between the state's entries and the log's, which are
// compressed with Snappy. It is not safe for concurrent use.
type Compressor struct{ buffer []byte }

// CompressEntry returns the log's form of entry in a new slice.
func (c *Compressor) CompressEntry(entry []byte) []byte {
	c.buffer = s2.EncodeSnappy(c.buffer, entry)
	return bytes.Clone(c.buffer)
}

// DecompressEntry returns the state's form of entry, which is valid until the next call.
func (c *Compressor) DecompressEntry(entry *raft.Log) ([]byte, error) {
	size, err := s2.DecodedLen(entry.Data)
	if err == nil && size <= maxDecompressedBytes {
		c.buffer, err = s2.Decode(c.buffer, entry.Data)
		if err == nil {
			return c.buffer, nil
		}
	}
	return nil, fmt.Errorf("log entry %d cannot be decompressed, so this node's log is damaged: empty its data directory and let it rejoin", entry.Index)
}
