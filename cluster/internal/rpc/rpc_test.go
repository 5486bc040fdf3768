package rpc

import (
	"context"
	"errors"
	"testing"
	"time"

	"example.com/numero/cluster/internal/nodeerror"
	"example.com/numero/cluster/internal/peer"
	"example.com/numero/fsm"
	"example.com/numero/internal/catalog"
)

// directCaller dispatches each RPC to a Router in the same process.
type directCaller struct {
	from   peer.NodeInfo
	router *Router
}

func (c directCaller) Call(_ context.Context, _ string, kind peer.Kind, payload []byte, _ time.Duration) ([]byte, error) {
	response, remoteError := c.router.Dispatch(peer.Request{From: &c.from, Kind: kind, Payload: payload})
	if remoteError != nil {
		return nil, remoteError
	}
	return response, nil
}

func TestErrorKeepsItsKindAndMessageBetweenNodes(t *testing.T) {
	const method = Method[string, Empty](KindRemoveMember)
	message := catalog.RemovalWouldLoseQuorum("n1", 1, 2)
	router := NewRouter(func() string { return "c" })
	method.Register(router, func(*peer.NodeInfo, string) (Empty, error) { return Empty{}, nodeerror.NewRefusedError(message) })
	for format, expected := range map[int]string{fsm.Format1: message.String(), fsm.Version: message.Localize(catalog.Russian)} {
		_, err := method.Call(t.Context(), directCaller{peer.NodeInfo{ClusterID: "c", Format: format}, router}, "", "n1", 0)
		actual := nodeerror.GetMessage(err).Localize(catalog.Russian)
		if !errors.Is(err, nodeerror.ErrRefused) || actual != expected {
			t.Errorf("format %d: error = %v, in Russian %q, expected %q", format, err, actual, expected)
		}
	}
}

func TestOnlyFormationRPCsCrossTheClusterBoundary(t *testing.T) {
	for kind, isAllowed := range map[peer.Kind]bool{KindRequestVote: false, KindAppendEntries: false, KindGetStatus: true} {
		router := NewRouter(func() string { return "" })
		router.Register(kind, func(peer.Request) ([]byte, error) { return nil, nil })
		_, remoteError := router.Dispatch(peer.Request{From: &peer.NodeInfo{}, Kind: kind})
		if (remoteError == nil) != isAllowed {
			t.Errorf("kind %d between nodes in no cluster: error = %v", kind, remoteError)
		}
	}
}
