package archiver

import (
	"encoding/hex"

	"example.com/numero/fsm"
	"example.com/numero/snapshot"
)

// EncodePosition returns a position as a manifest holds it.
func EncodePosition(position fsm.LogPosition) snapshot.Position {
	encoded := snapshot.Position{Index: position.Index, LeaderRun: position.LeaderRun}
	if position.Hash != (fsm.Digest{}) {
		encoded.Hash = hex.EncodeToString(position.Hash[:])
	}
	return encoded
}

// decodePosition is the inverse of EncodePosition. A malformed hash becomes zero, which proves nothing.
func decodePosition(encoded snapshot.Position) fsm.LogPosition {
	position := fsm.LogPosition{Index: encoded.Index, LeaderRun: encoded.LeaderRun}
	if hash, err := hex.DecodeString(encoded.Hash); err == nil && len(hash) == len(position.Hash) {
		position.Hash = fsm.Digest(hash)
	}
	return position
}
