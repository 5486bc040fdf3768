package service

import (
	"time"

	"example.com/numero/cluster"
	"example.com/numero/internal/catalog"
	"example.com/numero/internal/errorcode"
)

// Health reports the state of this node. Its methods need no principal and never block.
type Health struct{ node *cluster.Node }

// CheckReady returns an error with the code no_leader unless the node votes in a
// cluster that has a leader, and has caught up with it.
func (h *Health) CheckReady() error {
	err := h.node.CheckReady()
	if err == nil {
		return nil
	}
	converted := ConvertError(err)
	if converted.Code == errorcode.Internal {
		converted.Message = catalog.Verbatim(err.Error())
	}
	return NewError(errorcode.NoLeader, "", converted.Message)
}

// GetRequestTimeout returns how long a request waits for a leader before it fails.
func (h *Health) GetRequestTimeout() time.Duration { return h.node.GetRequestTimeout() }

// IsLeader reports whether the node believes that it is the leader. It is only a routing hint.
func (h *Health) IsLeader() bool { return h.node.IsLeader() }

// GetQuorumSize returns how many nodes sync each write before it is acknowledged.
func (h *Health) GetQuorumSize() int { return h.node.GetQuorumSize() }
