package raftlog

import (
	"bytes"
	"encoding/binary"
	"errors"
	"flag"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"testing"

	"github.com/hashicorp/raft"
)

var everyBit = flag.Bool("every-bit", false, "flip each bit of the Bolt file in turn, not a sample")

// Entries have checksums, but the page headers and offsets around them do not.
func TestFlippedBitInBoltsTreeIsRefusedOrHarmless(t *testing.T) {
	d := &testDisk{t: t, kind: "bolt", dir: t.TempDir()}
	l := d.open()
	for index := uint64(1); index <= 40; index++ {
		requireNoError(t, l.StoreLogs(newEntries(index, index, 1)))
	}
	requireNoError(t, l.Close())
	data, refused := d.readFiles()["store"], 0
	for _, bit := range selectBitsToFlip(data) {
		t.Run(fmt.Sprint("bit", bit), func(t *testing.T) {
			d.t = t
			damaged := d.copyWithFlippedBit("store", data, bit)
			l, err := damaged.tryOpen(true)
			if err != nil {
				refused++
				return
			}
			// Some damage does harm only when its page is written again.
			requireNoError(t, l.StoreLogs(newEntries(41, 41, 1)))
			requireNoError(t, l.SaveSnapshot(Snapshot{Index: 3, Term: 1}))
			requireNoError(t, l.DeleteRange(1, 2))
			l = damaged.reopen(l)
			assertEntries(t, l, 3, 41)
			requireNoError(t, l.Close())
		})
	}
	if refused == 0 {
		t.Error("no flip did any damage")
	}
}

// selectBitsToFlip gives the first element of each branch page, and a sample of the start of the others.
func selectBitsToFlip(file []byte) (bits []int) {
	pageBytes, sample := os.Getpagesize(), rand.New(rand.NewPCG(1, 1))
	for page := 0; page < len(bytes.TrimRight(file, "\x00")); page += pageBytes {
		isBranch := binary.NativeEndian.Uint16(file[page+8:]) == branchPage
		for bit := range 8 * pageBytes {
			if *everyBit || isBranch && bit/8/headerBytes == 1 || bit < 8*128 && sample.IntN(64) == 0 {
				bits = append(bits, 8*page+bit)
			}
		}
	}
	return bits
}

func TestSoundBoltFileIsNeverRefused(t *testing.T) {
	d, random := &testDisk{t: t, kind: "bolt", dir: t.TempDir()}, rand.New(rand.NewPCG(1, 1))
	l := d.open()
	for range 15 {
		first, last := max(l.firstIndex.Load(), 1), l.lastIndex.Load()
		added := newEntries(last+1, last+100+random.Uint64N(400), 1)
		for _, entry := range added {
			entry.Data = make([]byte, random.IntN(1<<random.IntN(14)))
		}
		requireNoError(t, l.StoreLogs(added))
		l = d.reopen(l)
		compacted, truncated := first+random.Uint64N(50), l.lastIndex.Load()-random.Uint64N(40)
		requireNoError(t, l.SaveSnapshot(Snapshot{Index: compacted, Term: 1}))
		requireNoError(t, l.DeleteRange(first, compacted))
		requireNoError(t, l.DeleteRange(truncated, l.lastIndex.Load()))
		l = d.reopen(l)
		if l.firstIndex.Load() != compacted+1 || l.lastIndex.Load() != truncated-1 {
			t.Fatalf("it holds %d to %d, expected %d to %d", l.firstIndex.Load(), l.lastIndex.Load(), compacted+1, truncated-1)
		}
	}
	requireNoError(t, l.Close())
}

func TestPreallocationKeepsWhatBoltHolds(t *testing.T) {
	const size = 1 << 20
	path := filepath.Join(t.TempDir(), "raft.db")
	for index := uint64(1); index <= 2; index++ {
		store, err := OpenBolt(path, index > 1, size)
		if err != nil {
			t.Fatal(err)
		}
		err = store.StoreLogs([]*raft.Log{{Index: index, Data: make([]byte, size/8)}})
		if err := errors.Join(err, store.GetLog(1, new(raft.Log)), store.Close()); err != nil {
			t.Fatal(err)
		}
		if info, err := os.Stat(path); err != nil || info.Size() != size {
			t.Fatalf("the file is %v, %v; expected %d bytes", info, err, size)
		}
	}
}
