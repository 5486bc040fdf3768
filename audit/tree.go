package audit

import (
	"fmt"
	"math/bits"

	"golang.org/x/mod/sumdb/tlog"
)

// Hash is the SHA-256 hash of a leaf, a subtree or a file.
type Hash = tlog.Hash

// Subtree is a complete subtree. Size is a power of two, and Index, the index of
// its first leaf, is a multiple of Size.
type Subtree struct {
	_     struct{} `cbor:",toarray"`
	Index int64
	Size  int64
	Hash  Hash
}

func (s Subtree) isAligned() bool {
	return s.Size > 0 && s.Size&(s.Size-1) == 0 && s.Index%s.Size == 0
}

func (s Subtree) getStoredHashIndex() int64 {
	return tlog.StoredHashIndex(bits.TrailingZeros64(uint64(s.Size)), s.Index/s.Size)
}

// Range is the shortest list of complete subtrees that covers consecutive
// leaves. It has at most two subtrees for each bit of its leaf count.
type Range []Subtree

// GetEnd returns the index after the last leaf, or 0 for an empty Range.
func (r Range) GetEnd() int64 {
	if len(r) == 0 {
		return 0
	}
	last := r[len(r)-1]
	return last.Index + last.Size
}

// Append adds subtrees that continue the Range, and merges siblings.
func (r *Range) Append(subtrees ...Subtree) {
	for _, subtree := range subtrees {
		r.appendSubtree(subtree, nil)
	}
}

// appendSubtree stores the hash of the subtree, and of each parent that it
// completes, in nodes unless that is nil.
func (r *Range) appendSubtree(right Subtree, nodes nodeHashes) {
	subtrees := *r
	for {
		if nodes != nil {
			nodes[right.getStoredHashIndex()] = right.Hash
		}
		if len(subtrees) == 0 {
			break
		}
		left := subtrees[len(subtrees)-1]
		if left.Size != right.Size || left.Index&left.Size != 0 {
			break
		}
		right = Subtree{Index: left.Index, Size: 2 * left.Size, Hash: tlog.NodeHash(left.Hash, right.Hash)}
		subtrees = subtrees[:len(subtrees)-1]
	}
	subtrees = append(subtrees, right)
	*r = subtrees
}

// ComputeRoot returns the root hash of a Range that starts at leaf 0.
func (r Range) ComputeRoot() (Hash, error) {
	nodes := make(nodeHashes, len(r))
	for _, subtree := range r {
		nodes[subtree.getStoredHashIndex()] = subtree.Hash
	}
	return tlog.TreeHash(r.GetEnd(), nodes)
}

// nodeHashes holds hashes by their tlog.StoredHashIndex.
type nodeHashes map[int64]Hash

// ReadHashes implements tlog.HashReader.
func (nodes nodeHashes) ReadHashes(indexes []int64) ([]Hash, error) {
	hashes := make([]Hash, len(indexes))
	for i, index := range indexes {
		hash, found := nodes[index]
		if !found {
			return nil, fmt.Errorf("the tree has no hash with stored index %d", index)
		}
		hashes[i] = hash
	}
	return hashes, nil
}
