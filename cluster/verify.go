package cluster

import (
	"cmp"
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"slices"
	"time"

	"example.com/numero/cluster/internal/rpc"
	"example.com/numero/cluster/internal/wait"
	"example.com/numero/fsm"
)

const (
	hashStateRPC = rpc.Method[uint64, string](rpc.KindHashState)
	// hashTimeout allows for a large state.
	hashTimeout = 30 * time.Minute
)

// Verification compares the members' states at one log index.
type Verification struct {
	Index uint64
	// Equal means that every member returned a hash, and all returned the same.
	Equal   bool
	Members []MemberHash
}

// MemberHash is the hash of one member's state, or why there is none.
type MemberHash struct {
	Name, Hash, Error string
	// Diverged is as in Member. Such a member has no hash, and its data must be kept.
	Diverged bool
}

// VerifyState has every member hash its whole state as of one new log entry.
func (n *Node) VerifyState(ctx context.Context) (Verification, error) {
	if err := n.checkServing(); err != nil {
		return Verification{}, err
	}
	results, _, err := n.batcher.Submit(ctx, fsm.EncodeVerify())
	if err != nil {
		return Verification{}, err
	}
	if len(results[0]) != 8 {
		return Verification{}, fmt.Errorf("the verify command returned %x, expected an index", results[0])
	}
	verification := Verification{Index: binary.BigEndian.Uint64(results[0]), Equal: true}
	memberIDs := n.group.ListMemberIDs()
	statuses := n.monitor.CollectStatuses(ctx, memberIDs)
	seal, _ := n.machine.GetSeal()
	hashMember := func(id string) (string, error) {
		if id == n.group.LocalID {
			return n.hashState(ctx, verification.Index)
		}
		if _, isReachable := statuses[id]; !isReachable {
			return "", errors.New("it does not answer")
		}
		return hashStateRPC.Call(ctx, n.peers, id, verification.Index, hashTimeout)
	}
	hashes := wait.CallAll(memberIDs, func(id string) (MemberHash, error) {
		member, _ := n.group.FindMember(id)
		if status, isReachable := statuses[id]; status.HasDiverged || !isReachable && seal.Member == string(member.Address) {
			return MemberHash{Name: string(member.Address), Error: "it holds committed entries that the others lost; keep its data", Diverged: true}, nil
		}
		hash, err := hashMember(id)
		if err != nil {
			return MemberHash{Name: string(member.Address), Error: err.Error()}, nil
		}
		return MemberHash{Name: string(member.Address), Hash: hash}, nil
	})
	for _, member := range hashes {
		verification.Members = append(verification.Members, member)
		verification.Equal = verification.Equal && member.Error == "" && member.Hash == verification.Members[0].Hash
	}
	slices.SortFunc(verification.Members, func(a, b MemberHash) int { return cmp.Compare(a.Name, b.Name) })
	return verification, ctx.Err()
}

func (n *Node) hashState(ctx context.Context, index uint64) (string, error) {
	if err := n.WaitUntilApplied(ctx, index); err != nil {
		return "", err
	}
	return n.replica.HashState(index)
}
