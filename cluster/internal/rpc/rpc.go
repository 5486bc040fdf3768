// Package rpc lists the RPCs between nodes, routes them to handlers, and encodes
// their JSON payloads and their errors.
package rpc

import (
	"context"
	"encoding/json/v2"
	"errors"
	"fmt"
	"time"

	"example.com/numero/cluster/internal/peer"
)

// The kinds of RPC. The numbers are part of the peer protocol.
const (
	KindAppendEntries      peer.Kind = 1
	KindForwardBatch       peer.Kind = 2
	KindInstallSnapshot    peer.Kind = 3
	KindRequestVote        peer.Kind = 4
	KindRequestPreVote     peer.Kind = 5
	KindTimeoutNow         peer.Kind = 6
	KindPollVoter          peer.Kind = 7
	KindNotifyRemoval      peer.Kind = 8
	KindRemoveMember       peer.Kind = 9
	KindTransferLeadership peer.Kind = 10
	KindHashState          peer.Kind = 11
	KindGetStatus          peer.Kind = 12
	KindInviteNode         peer.Kind = 13
	KindRejectNode         peer.Kind = 14
	KindCompareHistory     peer.Kind = 15
	KindReportConflict     peer.Kind = 16
	KindGetReadIndex       peer.Kind = 17
	KindGetTerm            peer.Kind = 18

	KindWaitArchived        peer.Kind = 20
	KindInspectArchive      peer.Kind = 21
	KindFindArchivedCluster peer.Kind = 22
)

// isOpenToNonMembers reports whether a node in no cluster may send or receive an RPC. Raft's
// RPCs must stay within a cluster: they name none, and a node with an empty log grants any vote.
func isOpenToNonMembers(kind peer.Kind) bool {
	return kind == KindGetStatus || kind == KindInviteNode || kind == KindRejectNode || kind == KindFindArchivedCluster
}

// Caller sends RPCs, as peer.Transport does.
type Caller interface {
	Call(ctx context.Context, id string, kind peer.Kind, payload []byte, timeout time.Duration) ([]byte, error)
}

// GetTransferTimeout returns the time that a payload adds to an RPC's timeout, at 1 MB/s.
func GetTransferTimeout(payloadBytes int) time.Duration {
	return time.Duration(payloadBytes) * time.Microsecond
}

// Empty is a request or response without fields.
type Empty struct{}

// Method is a peer.Kind whose request and response are JSON.
type Method[Request, Response any] peer.Kind

// Call sends request to the node with the given id. An error of its handler keeps its kind.
func (m Method[Request, Response]) Call(ctx context.Context, caller Caller, id string, request Request, timeout time.Duration) (response Response, err error) {
	payload, err := json.Marshal(request)
	if err != nil {
		return response, err
	}
	payload, err = caller.Call(ctx, id, peer.Kind(m), payload, timeout)
	if remoteError, isRemote := errors.AsType[*peer.RemoteError](err); isRemote {
		return response, DecodeError(remoteError)
	}
	if err != nil {
		return response, err
	}
	err = json.Unmarshal(payload, &response)
	return response, err
}

// Register sets the method's handler.
func (m Method[Request, Response]) Register(router *Router, handler func(from *peer.NodeInfo, request Request) (Response, error)) {
	router.Register(peer.Kind(m), func(incoming peer.Request) ([]byte, error) {
		var request Request
		if err := json.Unmarshal(incoming.Payload, &request); err != nil {
			return nil, err
		}
		response, err := handler(incoming.From, request)
		if err != nil {
			return nil, err
		}
		return json.Marshal(response)
	})
}

// Router dispatches incoming RPCs by kind.
type Router struct {
	getClusterID func() string
	handlers     map[peer.Kind]func(peer.Request) ([]byte, error)
}

// NewRouter returns a Router for a node whose cluster id, or "", getClusterID returns.
func NewRouter(getClusterID func() string) *Router {
	return &Router{getClusterID: getClusterID, handlers: map[peer.Kind]func(peer.Request) ([]byte, error){}}
}

// Register sets the handler of a kind. It must not be called after the first Dispatch.
func (r *Router) Register(kind peer.Kind, handler func(peer.Request) ([]byte, error)) {
	r.handlers[kind] = handler
}

// Dispatch is a peer.Handler.
func (r *Router) Dispatch(request peer.Request) ([]byte, *peer.RemoteError) {
	response, err := r.callHandler(request)
	if err != nil {
		return nil, encodeError(err, request.From.Format)
	}
	return response, nil
}

func (r *Router) callHandler(request peer.Request) ([]byte, error) {
	if !isOpenToNonMembers(request.Kind) && !request.From.InSameCluster(peer.NodeInfo{ClusterID: r.getClusterID()}) {
		return nil, errors.New("the two nodes are not in one cluster")
	}
	handler, found := r.handlers[request.Kind]
	if !found {
		return nil, fmt.Errorf("this build has no RPC of kind %d", request.Kind)
	}
	return handler(request)
}
