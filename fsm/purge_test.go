package fsm

import (
	"bytes"
	"context"
	"errors"
	"io"
	"strings"
	"testing"
	"time"

	"github.com/cockroachdb/pebble/v2/sstable"
)

// hasTextInTables reads every version of every key in the live table files.
func hasTextInTables(machine *testMachine, text string) bool {
	options := machine.options.buildPebbleOptions()
	options.EnsureDefaults()
	for _, level := range must(machine.store.db.SSTables()) {
		for _, info := range level {
			file := must(machine.fs.Open(machine.fs.PathJoin(machine.store.dir, info.FileNum.String()+".sst")))
			content := must(io.ReadAll(file))
			check(file.Close())
			reader := must(sstable.NewMemReader(content, sstable.ReaderOptions{KeySchemas: options.KeySchemas}))
			iterator := must(reader.NewIter(sstable.NoTransforms, nil, nil, sstable.AssertNoBlobHandles))
			found := false
			for pair := iterator.First(); pair != nil; pair = iterator.Next() {
				value, _, err := pair.Value(nil)
				check(err)
				found = found || bytes.Contains(value, []byte(text))
			}
			check(errors.Join(iterator.Close(), reader.Close()))
			if found {
				return true
			}
		}
	}
	return false
}

func TestPurgeRemovesErasedTextFromSessionsAndFiles(t *testing.T) {
	for _, command := range []string{"erase inv $customer=SECRET", "delete-tenant"} {
		t.Run(strings.Fields(command)[0], func(t *testing.T) {
			s := &scenario{testMachine: newTestMachine(t)}
			s.runLine("define inv {$customer}-{seq}")
			reserve := s.encodeOperation(&Reserve{Items: []ReserveItem{{Sequence: "inv", Count: 1, Vars: parseVars("customer=SECRET")}}})
			s.applyBatches(Batch{Session: SessionID{9}, Serial: 1, Commands: [][]byte{reserve}})
			olderView := must(s.OpenView())
			s.runLine(command)
			s.runDueTicks()
			assertEqual(t, "purge index before the delay", s.GetPurgeIndex(), 0)
			assertEqual(t, "an idle session has the text", s.runLine("stored SECRET")[0], "true")

			s.now = s.now.Add(purgeDelay * time.Millisecond)
			s.runDueTicks()
			assertEqual(t, "purge index", s.GetPurgeIndex(), s.GetAppliedIndex())
			assertEqual(t, "the state has the text", s.runLine("stored SECRET")[0], "false")

			// The view makes this compaction keep both versions in the last level.
			must(s.Sync())
			check(s.store.db.Compact(t.Context(), []byte{0}, []byte{0xff}, false))
			assertEqual(t, "the files have the text", hasTextInTables(s.testMachine, "SECRET"), true)
			cancelled, cancel := context.WithCancel(t.Context())
			cancel()
			assertEqual(t, "Compact waits for the view", errors.Is(s.Compact(cancelled), context.Canceled), true)
			check(olderView.Close())
			check(s.Compact(t.Context()))
			assertEqual(t, "the compacted files have the text", hasTextInTables(s.testMachine, "SECRET"), false)
		})
	}
}
