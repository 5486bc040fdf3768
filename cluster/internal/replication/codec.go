package replication

import (
	"encoding/binary"
	"errors"

	"github.com/hashicorp/raft"
)

// AppendEntries is the only frequent Raft RPC, so it has a fixed big-endian
// layout that is decoded without reflection or copying:
//
//	request  = term prevIndex prevTerm commit leaderCommit (u64 each) entry*
//	entry    = term:u64 type:u8 length:u32 data
//	response = term:u64 lastIndex:u64 flags:u8
//
// The sender's id comes from the handshake. Entries are numbered from prevIndex+1.
const (
	appendHeaderBytes   = 5 * 8
	entryHeaderBytes    = 8 + 1 + 4
	appendResponseBytes = 8 + 8 + 1

	flagSuccess   = 1
	flagNoBackoff = 2
)

var errMalformedAppend = errors.New("malformed AppendEntries message")

func encodeAppendRequest(buffer []byte, request *raft.AppendEntriesRequest, leaderCommit uint64) []byte {
	for _, field := range [...]uint64{request.Term, request.PrevLogEntry, request.PrevLogTerm, request.LeaderCommitIndex, leaderCommit} {
		buffer = binary.BigEndian.AppendUint64(buffer, field)
	}
	for _, entry := range request.Entries {
		buffer = append(binary.BigEndian.AppendUint64(buffer, entry.Term), byte(entry.Type))
		buffer = append(binary.BigEndian.AppendUint32(buffer, uint32(len(entry.Data))), entry.Data...)
	}
	return buffer
}

// decodeAppendRequest returns entries whose data aliases payload.
func decodeAppendRequest(leaderID string, payload []byte) (request *raft.AppendEntriesRequest, leaderCommit uint64, err error) {
	if len(payload) < appendHeaderBytes {
		return nil, 0, errMalformedAppend
	}
	id := []byte(leaderID)
	request = &raft.AppendEntriesRequest{ProtocolVersion: raft.ProtocolVersionMax, ID: id, Addr: id}
	for _, field := range [...]*uint64{&request.Term, &request.PrevLogEntry, &request.PrevLogTerm, &request.LeaderCommitIndex, &leaderCommit} {
		*field = binary.BigEndian.Uint64(payload)
		payload = payload[8:]
	}
	for index := request.PrevLogEntry + 1; len(payload) > 0; index++ {
		if len(payload) < entryHeaderBytes {
			return nil, 0, errMalformedAppend
		}
		end := entryHeaderBytes + uint64(binary.BigEndian.Uint32(payload[9:]))
		if end > uint64(len(payload)) {
			return nil, 0, errMalformedAppend
		}
		request.Entries = append(request.Entries, &raft.Log{
			Index: index, Term: binary.BigEndian.Uint64(payload), Type: raft.LogType(payload[8]), Data: payload[entryHeaderBytes:end:end],
		})
		payload = payload[end:]
	}
	return request, leaderCommit, nil
}

func encodeAppendResponse(response *raft.AppendEntriesResponse) []byte {
	var flags byte
	if response.Success {
		flags |= flagSuccess
	}
	if response.NoRetryBackoff {
		flags |= flagNoBackoff
	}
	payload := binary.BigEndian.AppendUint64(make([]byte, 0, appendResponseBytes), response.Term)
	return append(binary.BigEndian.AppendUint64(payload, response.LastLog), flags)
}

func decodeAppendResponse(payload []byte, response *raft.AppendEntriesResponse) error {
	if len(payload) != appendResponseBytes {
		return errMalformedAppend
	}
	*response = raft.AppendEntriesResponse{
		Term: binary.BigEndian.Uint64(payload), LastLog: binary.BigEndian.Uint64(payload[8:]),
		Success: payload[16]&flagSuccess != 0, NoRetryBackoff: payload[16]&flagNoBackoff != 0,
	}
	return nil
}
