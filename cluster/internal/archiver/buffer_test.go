package archiver

import (
	"testing"
	"testing/synctest"
	"time"

	"example.com/numero/fsm"
)

func newPosition(index uint64) fsm.LogPosition {
	return fsm.LogPosition{Index: index, Hash: fsm.Digest{1}}
}

func TestBufferReportsAGapOnceItOverflows(t *testing.T) {
	buffer := newEntryBuffer(newPosition(0))
	entry := make([]byte, maxBufferBytes/4)
	for index := range uint64(5) {
		buffer.append(newPosition(index+1), entry)
	}
	if _, ok := buffer.getEntriesAfter(1, 0, 1); ok || buffer.byteCount > maxBufferBytes {
		t.Fatalf("the buffer holds %d bytes, and claims to have entry 2", buffer.byteCount)
	}
	if entries, ok := buffer.getEntriesAfter(2, 0, 1); !ok || len(entries) != 1 || entries[0].position.Index != 3 {
		t.Fatalf("got %d entries after index 2", len(entries))
	}
}

func TestLagIsTheAgeOfTheOldestUnarchivedEntry(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		buffer := newEntryBuffer(newPosition(10))
		assertLag := func(expected time.Duration) {
			t.Helper()
			if lag := buffer.getLag(); lag != expected {
				t.Fatalf("the lag is %s, expected %s", lag, expected)
			}
		}
		for _, index := range []uint64{9, 11, 13} { // Raft replays entry 9
			buffer.append(newPosition(index), nil)
			time.Sleep(time.Minute)
		}
		assertLag(2 * time.Minute)
		buffer.markArchived(11)
		assertLag(time.Minute)

		// Entries that a snapshot replaced stay unarchived until a full backup has them.
		buffer.reset(newPosition(20))
		buffer.markArchived(13)
		assertLag(time.Minute)
		buffer.markArchived(20)
		assertLag(0)
	})
}
