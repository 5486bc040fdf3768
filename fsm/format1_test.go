package fsm

import (
	"bytes"
	"compress/gzip"
	"encoding/json/jsontext"
	"encoding/json/v2"
	"errors"
	"hash/crc32"
	"io"
	"os"
	"testing"

	"example.com/numero/internal/errorcode"
)

// recordedLog is a log that the last build of format 1 applied, with what that
// build gave: the CRC-32 of each entry's batch results, and the final state hash.
type recordedLog struct {
	Name            string      `json:"name"`
	InitialState    [][2][]byte `json:"initial_state"`
	Entries         [][]byte    `json:"entries"`
	ResultChecksums []uint32    `json:"result_checksums"`
	StateHash       [32]byte    `json:"state_hash"`
}

func readRecordedLogs(t *testing.T) (logs []recordedLog) {
	compressed := bytes.NewReader(must(os.ReadFile("testdata/format-1-logs.jsonl.gz")))
	decoder := jsontext.NewDecoder(must(gzip.NewReader(compressed)))
	for {
		var log recordedLog
		err := json.UnmarshalDecode(decoder, &log)
		if errors.Is(err, io.EOF) && len(logs) > 0 {
			return logs
		}
		if err != nil {
			t.Fatal(err)
		}
		logs = append(logs, log)
	}
}

func (log *recordedLog) replay(t *testing.T) *testMachine {
	machine := newTestMachine(t)
	for _, record := range log.InitialState {
		machine.base = append(machine.base, pair{record[0], record[1]})
	}
	check(machine.Replace(newPairReader(machine.base, io.EOF)))
	for index, entry := range log.Entries {
		batchResults := must(machine.Apply(machine.GetAppliedIndex()+1, entry)).BatchResults
		var encoded []byte
		for _, batchResult := range batchResults {
			encoded = batchResult.AppendTo(encoded)
			machine.serial = max(machine.serial, batchResult.Serial)
		}
		if crc32.ChecksumIEEE(encoded) != log.ResultChecksums[index] {
			t.Fatalf("entry %d has other results than in format 1: %q", index, encoded)
		}
	}
	machine.log = log.Entries
	return machine
}

func TestFormat1LogsReplayExactly(t *testing.T) {
	for _, log := range readRecordedLogs(t) {
		t.Run(log.Name, func(t *testing.T) {
			machine := log.replay(t)
			assertEqual(t, "state hash", computeHash(machine.Machine), log.StateHash)
			for _, encoded := range extractCommands(log.Entries) {
				command := must(new(commandDecoder).decodeCommand(encoded))
				if again := command.Encode(Format1); !bytes.Equal(again, encoded) {
					t.Fatalf("%T is encoded as %x, and was %x in format 1", command.Operation, again, encoded)
				}
			}
		})
	}
}

func TestFormat1StatesUpgradeAndStayReadable(t *testing.T) {
	for _, log := range readRecordedLogs(t) {
		t.Run(log.Name, func(t *testing.T) {
			machine := log.replay(t)
			machine.applyCommands(EncodeTick())
			assertEqual(t, "format", machine.GetFormat(), Version)
			machine.runDueTicks()
			check(machine.RunDryRun(machine.now, getZoneOffset, func(dryRun *DryRun) { readAllRecords(dryRun.state) }))
			machine.checkReplica(func(*Machine) {})
		})
	}
}

func TestFormat1CommandIsStaleAfterTheUpgrade(t *testing.T) {
	machine := newTestMachine(t)
	machine.format = Format1
	check(machine.defineSequence("orders", newDefinition("A{seq}")))
	assertEqual(t, "number in format 1", machine.reserveNext("orders"), "A1")
	assertEqual(t, "format before the upgrade", machine.GetFormat(), Format1)

	inFlight := machine.encodeOperation(newSingleReserve("orders"))
	machine.format = Version
	assertEqual(t, "code", machine.applyCommands(inFlight)[0].Error.Code, errorcode.Stale)
	assertEqual(t, "number in format 2", machine.reserveNext("orders"), "A2")
}

func TestErrorTextIsNotStored(t *testing.T) {
	s := &scenario{testMachine: newOrders(t)}
	failure := s.applyOperation(&Reserve{Items: []ReserveItem{{Sequence: "orders", Count: 1, Scope: "x"}}}).Error
	assertEqual(t, "text", failure.Error(), `sequence "orders" is not scoped: leave out the scope`)
	assertEqual(t, "the id is stored", s.runLine("stored scope_not_allowed")[0], "true")
	assertEqual(t, "the text is stored", s.runLine("stored leave")[0], "false")
}
