package rpc

import (
	"encoding/json/v2"
	"errors"

	"example.com/numero/cluster/internal/nodeerror"
	"example.com/numero/cluster/internal/peer"
	"example.com/numero/fsm"
	"example.com/numero/internal/catalog"
)

const (
	// codeOther is the code of an error that matches none of errorKinds.
	codeOther = 1
	// messageFlag is set in the code of an error whose text is a catalog.Message in JSON.
	messageFlag = 0x80
)

// errorKinds are the errors that keep their identity between nodes. The codes are part of the peer protocol.
var errorKinds = map[byte]error{
	2: nodeerror.ErrNotLeader,
	3: nodeerror.ErrOutcomeUnknown,
	4: nodeerror.ErrUpgradePending,
	5: nodeerror.ErrRefused,
	6: nodeerror.ErrUnknownMember,
	7: nodeerror.ErrStopping,
}

// encodeError sends English text to a caller whose build knows only format 1.
func encodeError(err error, callerFormat int) *peer.RemoteError {
	remoteError := &peer.RemoteError{Code: codeOther, Text: err.Error()}
	for code, kind := range errorKinds {
		if errors.Is(err, kind) {
			remoteError.Code = code
		}
	}
	described, hasMessage := errors.AsType[*nodeerror.Error](err)
	if !hasMessage || callerFormat <= fsm.Format1 {
		return remoteError
	}
	text, err := json.Marshal(described.GetMessage())
	if err != nil { // an argument is not valid UTF-8
		return remoteError
	}
	return &peer.RemoteError{Code: remoteError.Code | messageFlag, Text: string(text)}
}

// DecodeError returns the error that a peer's handler returned.
func DecodeError(remoteError *peer.RemoteError) error {
	var message catalog.Message
	if remoteError.Code&messageFlag == 0 || json.Unmarshal([]byte(remoteError.Text), &message) != nil {
		message = catalog.Verbatim(remoteError.Text)
	}
	kind, found := errorKinds[remoteError.Code&^messageFlag]
	if !found {
		return nodeerror.New(message)
	}
	return nodeerror.New(message, kind)
}
